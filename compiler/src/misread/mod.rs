//! Text from books and notes, which means something else to a reader than to the grammar.
//!
//! Where such text is valid it rolls as the grammar says, and gets a warning: `2-12` is -10. Where
//! it is not, the parser's error seldom names the cause, so a better explanation is looked for:
//! `2d6 x 1,000` has a thousands mark, and not just a stray comma. Each fix here is only a guess,
//! until `advice` has tried it.

mod averages;
mod characters;
mod dice;
mod numbers;
mod scan;
mod slashes;
mod words;

use self::scan::Site;
use crate::diagnostic::Diagnostics;
use crate::syntax::{ExprKind, Statement, Tree};
use crate::{Code, Diagnostic, Span};

/// Warns of the valid expressions that were most likely meant in another way.
pub(crate) fn warn(source: &str, tree: &Tree, diagnostics: &mut Diagnostics) {
    let valid = Valid { source, tree };
    for expr in &tree.exprs {
        match &expr.kind {
            ExprKind::Dice(term) => diagnostics.extend(valid.term(expr, term)),
            ExprKind::Real(_) => diagnostics.extend(valid.dotted_thousands(expr.span)),
            ExprKind::Call { arguments: items, .. }
            | ExprKind::Group { members: items, .. }
            | ExprKind::Name { arguments: Some(items), .. } => {
                diagnostics.extend(valid.split_thousands(items));
            }
            ExprKind::Chain(first, links) => {
                diagnostics.extend(valid.slash(*first, links));
                diagnostics.extend(valid.bracketed_note(expr, *first, links));
            }
            _ => {}
        }
    }
    for value in tree.statements.iter().filter_map(Statement::expr) {
        diagnostics.extend(valid.range(value).or_else(|| valid.either_or(value)));
    }
}

/// A source, and its tree.
struct Valid<'a> {
    source: &'a str,
    tree: &'a Tree,
}

impl Valid<'_> {
    fn text(&self, span: Span) -> &str {
        span.text(self.source)
    }

    fn before(&self, span: Span) -> &str {
        &self.source[..span.range().start]
    }

    fn after(&self, span: Span) -> &str {
        &self.source[span.range().end..]
    }
}

fn misread(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Misread, span, message)
}

/// Other accounts of an error, the likeliest first. `line` is the text around it.
pub(crate) fn explanations(source: &str, line: Span, error: &Diagnostic) -> Vec<Diagnostic> {
    let Some(site) = Site::new(source, line, error) else { return Vec::new() };
    let explainers = [
        characters::look_alike,
        dice::half_die,
        numbers::marks,
        numbers::full_stop,
        dice::percentile,
        dice::other_letter,
        dice::name_as_count,
        words::advantage,
        words::target,
        words::modifier,
        averages::spaced,
        slashes::multiplier,
    ];
    explainers.iter().filter_map(|explain| explain(&site)).collect()
}
