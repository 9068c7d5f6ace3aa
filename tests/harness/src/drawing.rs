//! Reads a drawn diagnostic back as a person would, and checks it against its span.
//!
//! Lines and columns are counted here afresh, so that a fault in the compiler's own index shows.

use std::ops::Range;

use dicevm_compiler::text::visible;
use unicode_width::UnicodeWidthChar;

/// Checks the header, the margin and the underline of one diagnostic, drawn without colour.
pub fn assert_points_at(source: &str, span: Range<usize>, drawn: &str) {
    // A line break at the end of a span has nothing to show.
    let span = span.start..span.start + source[span].trim_end_matches(['\n', '\r']).len();
    let lines = split_lines(source);
    let line_of = |offset| lines.iter().rposition(|line| line.start <= offset).unwrap();
    let first = line_of(span.start);
    let line = &source[lines[first].clone()];
    let start = (span.start - lines[first].start).min(line.len());

    // The first row is the message, and the last one closes the frame.
    let rows: Vec<&str> = drawn.lines().skip(1).collect();
    let place = format!(":{}:{} ]", first + 1, line[..start].chars().count() + 1);
    assert!(rows[0].ends_with(&place), "the header is not at {place}\n{drawn}");

    let frame = rows[0].chars().position(|c| c == '╭').expect(drawn);
    let mut numbered = Vec::new();
    for (index, row) in rows.iter().enumerate().skip(1) {
        let (at, bar) = row.char_indices().nth(frame).expect(drawn);
        assert!("│┆╯".contains(bar), "the frame is crooked\n{drawn}");
        if let Ok(number) = row[..at].trim().parse::<usize>() {
            numbered.push((number - 1, index));
        }
    }
    let inside_frame = |index: usize| rows[index].chars().skip(frame + 2).collect::<String>();

    let last = line_of(span.end.saturating_sub(1).max(span.start));
    assert_eq!(numbered.first().map(|row| row.0), Some(first), "the margin is wrong\n{drawn}");
    for &(number, index) in &numbered {
        assert!(number <= last, "the margin runs past the span\n{drawn}");
        let shown = ink(&inside_frame(index));
        // A span of several lines has its arrows in front of the text.
        let shown = shown.trim_start_matches(|c| last > first && "╭├│─▶".contains(c));
        let whole = ink(&source[lines[number].clone()]);
        assert!(whole.contains(shown.trim_matches('…')), "this is another line\n{drawn}");
    }
    if last > first {
        let is_cut = drawn.contains('…');
        assert!(is_cut || numbered[numbered.len() - 1].0 == last, "the span ends early\n{drawn}");
    } else {
        let index = numbered[0].1;
        let end = (span.end - lines[first].start).min(line.len());
        let underline = inside_frame(index + 1);
        assert_underlines(line, start..end, &inside_frame(index), &underline, drawn);
    }
}

/// The underline starts below the span's first character and ends below its last one.
fn assert_underlines(line: &str, span: Range<usize>, shown: &str, underline: &str, drawn: &str) {
    let marks: Vec<bool> = underline.chars().map(|c| "─┬".contains(c)).collect();
    let starts = (0..marks.len()).filter(|&at| marks[at] && (at == 0 || !marks[at - 1]));
    let mut runs = starts.map(|at| at..at + marks[at..].iter().take_while(|&&on| on).count());

    let (before, own) = (ink(&line[..span.start]), ink(&line[span.clone()]));
    // A related place has an underline too, which may touch this one.
    let is_alone = drawn.matches('╰').count() == 1;
    let fits = |run: Range<usize>| {
        let (left, above) = (ink(&cells(shown, 0..run.start)), ink(&cells(shown, run)));
        if !is_alone {
            return above.contains(&own) || above.ends_with('…');
        }
        let covers = match own.is_empty() {
            // An empty span marks the character that follows it.
            true => above.chars().count() <= 1,
            false => above == own || above.strip_suffix('…').is_some_and(|a| own.starts_with(a)),
        };
        covers && (before == left || left.strip_prefix('…').is_some_and(|l| before.ends_with(l)))
    };
    assert!(runs.any(fits), "the underline is not below {:?}\n{drawn}", &line[span]);
}

/// Each line without its ending, which is LF, CRLF or CR.
fn split_lines(source: &str) -> Vec<Range<usize>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while let Some(len) = source[start..].find(['\n', '\r']) {
        lines.push(start..start + len);
        start += len + if source[start + len..].starts_with("\r\n") { 2 } else { 1 };
    }
    lines.push(start..source.len());
    lines
}

/// What can be seen of a text: no spaces, nothing without a width, and stand-ins for controls.
fn ink(text: &str) -> String {
    let shown = text.chars().map(|c| if c == '\t' { ' ' } else { visible(c) });
    shown.filter(|&c| !c.is_whitespace() && c != '◌' && c.width() != Some(0)).collect()
}

/// The characters that start in these columns of a terminal.
fn cells(row: &str, columns: Range<usize>) -> String {
    let mut column = 0;
    let is_within = |c: &char| {
        let start = column;
        column += c.width().unwrap_or(1);
        columns.contains(&start)
    };
    row.chars().filter(is_within).collect()
}
