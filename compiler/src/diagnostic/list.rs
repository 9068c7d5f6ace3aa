//! Collects diagnostics, each once, and only so many.

use foldhash::HashSet;

use super::{Code, Diagnostic, Severity};
use crate::Span;

const MAX_PER_SEVERITY: usize = 1000;

#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    list: Vec<Diagnostic>,
    /// A `def` is checked at every use, so the same mistake can be reported many times.
    seen: Option<HashSet<(Code, Option<Span>)>>,
    errors: usize,
    warnings: usize,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let (count, limit_code, plural) = match diagnostic.code.severity() {
            Severity::Error => (&mut self.errors, Code::Limit, "errors"),
            Severity::Warning => (&mut self.warnings, Code::ManyWarnings, "warnings"),
        };
        if *count > MAX_PER_SEVERITY {
            return;
        }
        let is_repeat = diagnostic.span.is_some()
            && !self.seen.get_or_insert_default().insert((diagnostic.code, diagnostic.span));
        if is_repeat {
            return;
        }
        *count += 1;
        if *count <= MAX_PER_SEVERITY {
            self.list.push(diagnostic);
        } else {
            let message =
                format!("past the limit of {MAX_PER_SEVERITY} {plural}, no more are listed");
            self.list.push(Diagnostic::new(limit_code, diagnostic.span, message));
        }
    }

    #[inline]
    pub fn extend(&mut self, diagnostic: Option<Diagnostic>) {
        if let Some(diagnostic) = diagnostic {
            self.push(diagnostic);
        }
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.list.sort_by_key(|diagnostic| diagnostic.span.map(|span| span.start));
        self.list
    }
}
