//! A text as an editor or a checker sees it: one program, or Markdown that holds many.

mod markdown;
mod obsidian;
mod snippet;

use std::sync::atomic::AtomicBool;

pub use markdown::snippets;
pub use snippet::Snippet;

use crate::diagnostic::Diagnostics;
use crate::{Allowance, Analysis, Code, Diagnostic, Options, Span};

/// Each program of a document, and all their diagnostics, with their places in the document.
pub type Analysed = (Vec<(Snippet, Analysis)>, Vec<Diagnostic>);

/// Analyses the programs of a document, which share one limit on their size.
pub fn analyse(text: &str, is_markdown: bool, options: &Options) -> Analysed {
    analyse_unless_cancelled(text, is_markdown, options, &AtomicBool::new(false))
        .expect("nothing sets the flag")
}

/// As [`analyse`], but gives up soon after the flag is set.
pub fn analyse_unless_cancelled(
    text: &str,
    is_markdown: bool,
    options: &Options,
    cancel: &AtomicBool,
) -> Option<Analysed> {
    // A text that is too long is read as one program, so that it gets the error that says so.
    let snippets = if is_markdown && text.len() <= options.limits.source_bytes {
        snippets(text)
    } else {
        vec![Snippet::whole(text)]
    };
    let max_nodes = options.limits.code_bytes / 2;
    let (mut programs, mut diagnostics, mut nodes) = (Vec::new(), Diagnostics::default(), 0);
    let mut allowance = Allowance::default();
    for snippet in snippets {
        if nodes > max_nodes {
            diagnostics.push(too_many_programs(snippet.to_document(Span::default()), options));
            break;
        }
        let analysis =
            Analysis::unless_cancelled(&snippet.source, options, &mut allowance, cancel)?;
        let own = analysis.diagnostics.iter().cloned().chain(too_much_code(&snippet, &analysis));
        for mut diagnostic in own {
            for edit in diagnostic.fixes.iter_mut().flat_map(|fix| &mut fix.edits) {
                edit.text = snippet.with_margins(text, edit);
            }
            diagnostic.map_spans(|span| snippet.to_document(span));
            diagnostics.push(diagnostic);
        }
        nodes += analysis.size_in_nodes();
        programs.push((snippet, analysis));
    }
    Some((programs, diagnostics.into_sorted()))
}

fn too_many_programs(first_unchecked: Span, options: &Options) -> Diagnostic {
    let limit = options.limits.code_bytes;
    let message =
        format!("together, the rolls of this document pass the limit of {limit} bytes of code");
    Diagnostic::new(Code::Limit, first_unchecked, message)
        .hint("no more are checked; split the document")
}

/// Only emitting a program shows whether its code passes the limit. That takes time, so it is done
/// only where the text is long or its `def`s expand far.
fn too_much_code(snippet: &Snippet, analysis: &Analysis) -> Option<Diagnostic> {
    let is_large =
        analysis.ir.expanded_exprs + snippet.source.len() > analysis.ir.limits.code_bytes / 64;
    if is_large && !analysis.has_errors() { crate::emit::check_size(&analysis.ir) } else { None }
}
