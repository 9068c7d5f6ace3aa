//! Collects diagnostics, each once, and only so many.

use foldhash::HashSet;

use super::{Code, Diagnostic, Severity};
use crate::Span;

#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    list: Vec<Diagnostic>,
    /// A `def` is checked at every use.
    seen: Option<HashSet<(Code, Option<Span>)>>,
    counts: [usize; 2],
}

impl Diagnostics {
    const MOST: usize = 1000;

    pub fn push(&mut self, diagnostic: Diagnostic) {
        let count = &mut self.counts[diagnostic.code.severity() as usize];
        let key = (diagnostic.code, diagnostic.span);
        if *count > Self::MOST
            || (key.1.is_some() && !self.seen.get_or_insert_default().insert(key))
        {
            return;
        }
        *count += 1;
        let (code, plural) = match diagnostic.code.severity() {
            Severity::Error => (Code::Limit, "errors"),
            Severity::Warning => (Code::ManyWarnings, "warnings"),
        };
        self.list.push(if *count > Self::MOST {
            let message = format!("past the limit of {} {plural}, no more are listed", Self::MOST);
            Diagnostic::new(code, diagnostic.span, message)
        } else {
            diagnostic
        });
    }

    pub fn errors(&self) -> usize {
        self.counts[Severity::Error as usize]
    }

    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.list.sort_by_key(|diagnostic| diagnostic.span.map(|span| span.start));
        self.list
    }
}
