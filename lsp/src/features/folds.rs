//! The parts of a document that an editor can fold.

use dicevm_compiler::Span;
use dicevm_compiler::syntax::{Class, Edge};

use crate::Document;
use crate::program::Program;

/// Its first line stays in view, and the others are hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fold {
    pub span: Span,
    pub is_comment: bool,
}

/// The bodies, brackets, statements and runs of comments that span lines, in order. No two start on
/// one line. A fold stops before its `end`, `else` or closing bracket, so that those stay in view.
pub fn folds(document: &Document) -> Vec<Fold> {
    let line = |offset: usize| document.lines.locate(&document.text, offset).0;
    let mut folds = Vec::new();
    for program in &document.programs {
        let statements = program.analysis.tree.all_statements().map(|statement| statement.span);
        let code = enclosed(program).into_iter().chain(statements);
        let all = code
            .map(|span| (span, false))
            .chain(comments(program).into_iter().map(|span| (span, true)));
        let spans_lines =
            |&(span, _): &(Span, bool)| span.text(program.source()).contains(['\n', '\r']);
        folds.extend(
            all.filter(spans_lines)
                .map(|(span, is_comment)| Fold { span: program.in_document(span), is_comment }),
        );
    }
    // The sort is stable, so a body or a bracket wins over the statement that starts on its line.
    folds.sort_by_cached_key(|fold| line(fold.span.range().start));
    folds.dedup_by_key(|fold| line(fold.span.range().start));
    folds
}

/// From each `do`, `else` or opening bracket to the last token before what closes it.
fn enclosed(program: &Program) -> Vec<Span> {
    let (mut spans, mut open) = (Vec::<Span>::new(), Vec::new());
    let mut previous = Span::default();
    for token in &program.analysis.tree.tokens {
        if matches!(token.class, Class::Close | Class::Block(Edge::Middle | Edge::Close))
            && let Some(index) = open.pop()
        {
            spans[index] = previous.to(spans[index]);
        }
        if matches!(token.class, Class::Open | Class::Block(Edge::Open | Edge::Middle)) {
            open.push(spans.len());
            spans.push(token.span);
        }
        previous = token.span;
    }
    spans
}

/// Each run of comments that start their lines, with no blank line between them.
fn comments(program: &Program) -> Vec<Span> {
    let (mut runs, mut previous) = (Vec::<Span>::new(), None::<Span>);
    for token in &program.analysis.tree.tokens {
        let before = previous.replace(token.span);
        if token.class != Class::Comment {
            continue;
        }
        let gap = before.map_or("\n", |before| before.until(token.span).text(program.source()));
        let line_breaks = gap.matches('\n').count().max(gap.matches('\r').count());
        match runs.last_mut() {
            Some(run) if line_breaks == 1 && before.is_some_and(|one| one.end == run.end) => {
                *run = run.to(token.span)
            }
            _ if line_breaks > 0 => runs.push(token.span),
            _ => {}
        }
    }
    runs
}
