//! The formatter. It changes only the space between tokens, and keeps line breaks and comments.
//!
//! The parser lists each token with the part that it plays. The formatter visits the gap before
//! each token, and after the last. A gap with a line break in it keeps the break, and is indented as
//! `indent` says. Any other gap is decided by the two tokens beside it. So in
//! `3d6>=4+ 1`, nothing parts the modifier `>=4` from its dice, and the infix `+` gets a space on
//! each side: `3d6>=4 + 1`.

mod indent;

use self::indent::Indenter;
use crate::document::{self, Snippet};
use crate::syntax::{Class, Classified, Rank, Tree};
use crate::text::line_ending;
use crate::{Diagnostic, Edit, Options, Span};

const INDENT: &str = "  ";
/// Deeper lines are indented no further, so that the output stays in proportion to the input.
const MAX_INDENTS: usize = 16;
/// Two line breaks make one blank line.
const MAX_LINE_BREAKS: usize = 2;

/// A program, or a Markdown document with each of its programs, formatted; or else its errors.
pub fn formatted(
    text: &str,
    is_markdown: bool,
    options: &Options,
) -> Result<String, Vec<Diagnostic>> {
    let options = Options { for_editor: true, ..options.clone() };
    let (programs, mut errors) = document::analyse(text, is_markdown, &options);
    errors.retain(Diagnostic::is_error);
    if !errors.is_empty() {
        return Err(errors);
    }
    let all = programs.iter().flat_map(|(snippet, analysis)| edits(text, snippet, &analysis.tree));
    Ok(Edit::apply_all(text, all))
}

/// The edits that format one program of a document, in order, with their places in the document.
/// The tree must have been made [for an editor](Options::for_editor), and must have no errors.
pub fn edits<'a>(
    document: &'a str,
    snippet: &'a Snippet,
    tree: &'a Tree,
) -> impl Iterator<Item = Edit> {
    let source = &snippet.source;
    gaps(source, tree).filter_map(move |gap| {
        if gap.text == gap.span.text(source)
            || (snippet.inline && !is_beside_arithmetic(source, gap.span, tree))
        {
            return None;
        }
        let span = snippet.to_document(gap.span);
        // In Markdown, the starts of lines belong to the lists and quotes around the program.
        if !snippet.is_whole_document() {
            let is_at_edge = gap.span.start == 0 || gap.span.range().end == source.len();
            if is_at_edge || span.text(document).contains(['\n', '\r']) {
                return None;
            }
        }
        Some(Edit { span, text: gap.text })
    })
}

/// Obsidian's Dice Roller reads inline rolls too. It agrees that spaces beside these tokens mean
/// nothing, but elsewhere it has notation of its own, such as `1d[3,5]`.
fn is_beside_arithmetic(source: &str, gap: Span, tree: &Tree) -> bool {
    let next = tree.tokens.partition_point(|token| token.span.start < gap.end);
    let neighbours = &tree.tokens[next.saturating_sub(1)..tree.tokens.len().min(next + 1)];
    let is_arithmetic = |token: &Classified| {
        matches!(token.span.text(source), "+" | "-" | "*" | "/" | "^" | "(" | ")" | "," | ";")
            || matches!(token.class, Class::Keyword | Class::Define | Class::Label)
    };
    let is_words = |token: &Classified| matches!(token.class, Class::Description | Class::Comment);
    neighbours.iter().any(is_arithmetic) && !neighbours.last().is_some_and(is_words)
}

/// What belongs before each token, and after the last.
fn gaps<'a>(source: &'a str, tree: &'a Tree) -> impl Iterator<Item = Edit> {
    let mut layout = Layout {
        source,
        line_ending: line_ending(source),
        has_formulas: tree.rules.formulas.is_some(),
        indenter: Indenter::new(source, tree),
    };
    let tokens = || tree.tokens.iter().copied().map(Some);
    let neighbours = [None].into_iter().chain(tokens()).zip(tokens().chain([None]));
    neighbours.map(move |(before, after)| layout.gap(before, after))
}

struct Layout<'a> {
    source: &'a str,
    line_ending: &'a str,
    has_formulas: bool,
    indenter: Indenter<'a>,
}

impl Layout<'_> {
    /// Lays out the next gap. `None` stands for the start or the end of the text.
    fn gap(&mut self, before: Option<Classified>, after: Option<Classified>) -> Edit {
        let start = before.map_or(0, |token| token.span.range().end);
        let end = after.map_or(self.source.len(), |token| token.span.range().start);
        let old = &self.source[start..end];
        let line_breaks = old.matches('\n').count().max(old.matches('\r').count());
        let level = after.map_or(0, |token| self.indenter.level_of(token, line_breaks > 0));
        let text = match (before, after) {
            (None, _) => String::new(),
            (_, None) => self.line_ending.into(),
            _ if line_breaks > 0 => {
                self.line_ending.repeat(line_breaks.min(MAX_LINE_BREAKS))
                    + &INDENT.repeat(level.min(MAX_INDENTS))
            }
            // A formula goes back to its chat tool, which has rules of its own for spaces.
            _ if self.has_formulas => old.into(),
            (Some(before), Some(after)) => self.within_line(before, old, after).into(),
        };
        Edit { span: Span::new(start, end), text }
    }

    /// The space between two tokens on one line. Where touching has a meaning, it stays as it was.
    fn within_line<'g>(&self, before: Classified, old: &'g str, after: Classified) -> &'g str {
        use Class::*;
        let as_it_was = if old.contains(char::is_whitespace) { " " } else { old };
        // The `>=` of `count(6d6, >= 5)` is a prefix too, but is spaced as a comparison is.
        let is_test = || before.span.text(self.source).contains(['<', '>', '=', '≤', '≥', '≠']);
        match (before.class, after.class) {
            (Comment, _) | (_, Comment | Description) => " ",
            (_, Comma | Semicolon | Close | Colon | Range) | (Open | Function | Range, _) => "",
            (Repeat, _) | (_, Repeat) => as_it_was,
            (Prefix, _) if is_test() => " ",
            (Infix(Rank::Power) | Prefix, _) | (_, Infix(Rank::Power)) => "",
            (Comma | Semicolon | Colon | Label | Keyword | Block(_) | Define | Infix(_), _)
            | (_, Keyword | Block(_) | Define | Infix(_)) => " ",
            _ => as_it_was,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_formatted_or_its_errors_are_given() {
        let program = |text| formatted(text, false, &Options::default());
        assert_eq!(program("3d6>=4+ 1").unwrap(), "3d6>=4 + 1\n");
        // The unused name is only a warning.
        assert_eq!(program("let @a=1;d6").unwrap(), "let @a = 1; d6\n");
        let errors = program("d66\n2d6+").unwrap_err();
        assert!(matches!(&errors[..], [only] if only.is_error()), "{errors:?}");
    }

    #[test]
    fn markdown_keeps_its_prose_and_the_starts_of_its_lines() {
        let markdown = |text| formatted(text, true, &Options::default());
        let formatted = markdown("Say  `dice: 2d6+1`.\n\n> ```dice\n> d6+\n>     1\n> ```");
        assert_eq!(
            formatted.unwrap(),
            "Say  `dice: 2d6 + 1`.\n\n> ```dice\n> d6 +\n>     1\n> ```"
        );
        let errors = markdown("Say `dice: d0`.").unwrap_err();
        assert!(errors[0].span.is_some_and(|span| span.start >= 11), "{errors:?}");
    }
}
