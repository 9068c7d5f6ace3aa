//! A file as an editor or `dice check` sees it: one program, or Markdown that holds many.

mod markdown;
mod snippet;

use std::sync::atomic::AtomicBool;

pub use markdown::{is_markdown, snippets};
pub use snippet::Snippet;

use crate::diagnostic::Diagnostics;
use crate::{Analysis, Code, Diagnostic, Options, Span};

/// What a program counts for besides its expressions and its nodes.
const OVERHEAD: usize = 16;

/// Each program of a document, and all their diagnostics, with their places in the document.
pub type Analysed = (Vec<(Snippet, Analysis)>, Vec<Diagnostic>);

/// `None` only if it has given up because `cancel` is set.
pub fn analyse(
    text: &str,
    is_markdown: bool,
    options: &Options,
    cancel: &AtomicBool,
) -> Option<Analysed> {
    // Read as one program, a text that is too long gets the error that says so.
    let snippets = match is_markdown && text.len() <= options.limits.source_bytes {
        true => snippets(text),
        false => vec![Snippet::whole(text)],
    };
    let (mut programs, mut all, mut size) = (Vec::new(), Diagnostics::default(), 0);
    for snippet in snippets {
        if size > options.limits.code_bytes / 2 {
            all.push(too_many(snippet.to_document(Span::default()), options));
            break;
        }
        let analysis = Analysis::unless_cancelled(&snippet.source, options, cancel)?;
        for mut diagnostic in
            analysis.diagnostics.iter().cloned().chain(too_large(&snippet, &analysis))
        {
            diagnostic.map_spans(|span| snippet.to_document(span));
            all.push(diagnostic);
        }
        let expressions = analysis.tree.exprs.len() + analysis.ir.nodes.len();
        size += OVERHEAD * (1 + analysis.diagnostics.len()) + expressions + analysis.ir.expanded;
        programs.push((snippet, analysis));
    }
    Some((programs, all.into_sorted()))
}

fn too_many(from: Span, options: &Options) -> Diagnostic {
    let limit = options.limits.code_bytes;
    let message =
        format!("together, the rolls of this document pass the limit of {limit} bytes of code");
    Diagnostic::new(Code::Limit, from, message).hint("no more are checked; split the document")
}

fn too_large(snippet: &Snippet, analysis: &Analysis) -> Option<Diagnostic> {
    // Only a long text, or `def`s, can make too much code.
    let large = analysis.ir.expanded + snippet.source.len() > analysis.ir.limits.code_bytes / 64;
    (large && !analysis.has_errors()).then(|| crate::emit::check_size(&analysis.ir)).flatten()
}
