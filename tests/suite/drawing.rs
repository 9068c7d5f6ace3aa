//! In any drawn diagnostic, the header, the margin and the underline agree with its span.

use dicevm_compiler::render::Renderer;
use dicevm_compiler::{Analysis, Code, Diagnostic, Options, Span};
use dicevm_harness::config;
use dicevm_harness::drawing::assert_points_at;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::diagnostics::{ERRORS, WARNINGS};

fn check(source: &str, diagnostic: &Diagnostic) {
    let index = dicevm_compiler::Lines::new(source);
    let draw = |colour| Renderer::new("a:1:1 │ b.dice", source, &index, colour).render(diagnostic);
    let (plain, coloured) = (draw(false), draw(true));
    if let Some(span) = diagnostic.span {
        assert_points_at(source, span.range(), &plain);
    }
    assert_ne!(coloured, plain);
    let stripped = anstream::adapter::strip_str(&coloured).to_string();
    assert!(stripped.lines().map(str::trim_end).eq(plain.lines()), "{stripped}\n{plain}");
}

#[test]
fn every_kind_of_diagnostic_on_any_line() {
    for (blank, lines) in [("\n", 0), ("// é\n", 8), ("\r\n", 11), ("\r", 98), ("\n", 1000)] {
        for mistake in ERRORS.iter().chain(WARNINGS) {
            let source = blank.repeat(lines) + mistake;
            let analysis = Analysis::new(&source, &Options::default());
            analysis.diagnostics.iter().for_each(|diagnostic| check(&source, diagnostic));
        }
    }
}

/// Text with all that upsets a count of lines or columns.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "2d6",
        " + ",
        "max(",
        "é",
        "😀",
        "骰子",
        "e\u{301}",
        "\u{200b}",
        "\u{3000}",
        "\t",
        "\n",
        "\r\n",
        "\r",
        "\u{b}",
        "\u{85}",
        "\u{2028}",
        "\u{1b}[31m",
        "9 │ ",
        "…",
        "╰─┬◌",
        "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789",
    ];
    let piece = prop_oneof![4 => select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn any_span_of_any_text(
        lines_before in select(vec![0, 7, 8, 97, 998]),
        text in awkward_text(),
        ends: [Index; 2],
        related: Option<[Index; 2]>,
    ) {
        let source = "\n".repeat(lines_before) + &text;
        let places: Vec<_> =
            (lines_before..=source.len()).filter(|&at| source.is_char_boundary(at)).collect();
        let span = |ends: [Index; 2]| {
            let [a, b] = ends.map(|end| *end.get(&places));
            Span::new(a.min(b), a.max(b))
        };
        let mut diagnostic = Diagnostic::new(Code::Expected, span(ends), "see a:1:1 │ b.dice:1:1 ]");
        if let Some(ends) = related {
            diagnostic = diagnostic.related(span(ends), "it starts");
        }
        check(&source, &diagnostic.hint("1 │ 2"));
    }
}
