//! Stops the checker once the code is sure to pass its limit, before the IR fills the memory.

use super::Checker;
use crate::Span;
use crate::ir::Ir;

/// How many expressions one `def`, and all of them together, may expand to for an editor's sake.
const PREVIEW: usize = 500;
const ALL_PREVIEWS: usize = 500_000;

pub(super) struct Budget {
    /// How many more expressions `def`s may expand to. Folding may leave no code of them.
    expansion: usize,
    previews: usize,
    /// Whether a `def` is being checked on its own, outside any call.
    previewing: bool,
    exceeded: bool,
}

impl Budget {
    pub fn new(code_bytes: usize) -> Self {
        Self {
            expansion: code_bytes / 2,
            previews: ALL_PREVIEWS,
            previewing: false,
            exceeded: false,
        }
    }
}

impl Checker<'_> {
    /// Whether to go on to one more expression.
    pub(super) fn has_room(&mut self, span: Span) -> bool {
        if self.ir.least_code > self.options.limits.code_bytes {
            self.exceed(span);
        }
        self.spend_expansion(1, span)
    }

    /// Counts code that is written once and emitted many times. Returns whether it is in bounds.
    pub(super) fn spend_expansion(&mut self, size: usize, span: Span) -> bool {
        if self.calls == 0 { !self.budget.exceeded } else { self.spend_code(size, span) }
    }

    pub(super) fn spend_code(&mut self, size: usize, span: Span) -> bool {
        self.budget.expansion = self.budget.expansion.saturating_sub(size);
        self.ir.expanded += size;
        if self.budget.expansion == 0 && !self.budget.previewing {
            self.exceed(span);
        }
        self.budget.expansion > 0 && !self.budget.exceeded
    }

    fn exceed(&mut self, span: Span) {
        if !std::mem::replace(&mut self.budget.exceeded, true) {
            self.report(crate::emit::too_much_code(self.options.limits.code_bytes, span));
        }
    }

    /// An IR that passed the limit is unfinished and huge, so only its size is kept.
    pub(super) fn finish(self) -> Ir {
        let Ir { limits, expanded, .. } = self.ir;
        match self.budget.exceeded {
            true => Ir { limits, expanded: expanded + self.ir.nodes.len(), ..Ir::default() },
            false => self.ir,
        }
    }

    /// Checks what will not be emitted. Only an editor wants its value, so the `def`s that it uses
    /// get little room or none.
    pub(super) fn preview(&mut self, wanted: bool, check: impl FnOnce(&mut Self)) {
        let room = if wanted { PREVIEW.min(self.budget.previews) } else { 0 };
        let before = (std::mem::replace(&mut self.budget.expansion, room), self.ir.least_code);
        self.budget.previewing = true;
        self.maybe(check);
        self.budget.previewing = false;
        self.budget.previews -= room - self.budget.expansion;
        (self.budget.expansion, self.ir.least_code) = before;
    }
}
