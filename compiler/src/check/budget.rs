//! Stops the checker once the code is sure to pass its limit, before the IR fills the memory.
//!
//! Without `def`s the IR is in proportion to the source, and it is enough to watch the least code
//! that its nodes will take. But 40 `def`s that each use the one before twice expand to 2^40
//! expressions, and folding may leave no code of them. So expansion has a budget of its own.

use super::{Checker, Context};
use crate::Span;
use crate::ir::Ir;

/// An amount of syntax, in expressions. Other parts, such as modifiers, count as a few.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Exprs(pub usize);

impl Exprs {
    const NONE: Self = Self(0);

    /// Takes as much of `wanted` as there is.
    fn take(&mut self, wanted: Self) -> Self {
        let taken = wanted.min(*self);
        self.0 -= taken.0;
        taken
    }
}

/// How far one `def`, and all of them together, may expand for an editor's sake.
const PER_PREVIEW: Exprs = Exprs(500);
const ALL_PREVIEWS: Exprs = Exprs(500_000);

pub(super) struct Budget {
    /// What `def`s may still expand to.
    expansion: Exprs,
    previews: Exprs,
    /// How many more times blocks may list a `var`, whether or not their code is emitted.
    listed_vars: usize,
    /// Whether the limit on code has been passed, and reported.
    exceeded: bool,
}

impl Budget {
    pub fn new(code_bytes: usize) -> Self {
        // An expression that is not folded away takes about two bytes at least.
        let expansion = Exprs(code_bytes / 2);
        Self { expansion, previews: ALL_PREVIEWS, listed_vars: code_bytes, exceeded: false }
    }
}

impl Checker<'_> {
    /// Whether to go on to one more expression.
    pub(super) fn has_room(&mut self, span: Span) -> bool {
        if self.ir.min_code_bytes > self.options.limits.code_bytes {
            self.exceed(span);
        }
        self.spend_if_expanding(Exprs(1), span)
    }

    /// Counts some syntax if it is a copy from a `def`. Returns whether to go on.
    pub(super) fn spend_if_expanding(&mut self, size: Exprs, span: Span) -> bool {
        if self.context.def_depth == 0 { !self.budget.exceeded } else { self.spend(size, span) }
    }

    /// Counts syntax that is written once and emitted many times. Returns whether to go on.
    pub(super) fn spend(&mut self, size: Exprs, span: Span) -> bool {
        self.budget.expansion.take(size);
        self.ir.expanded_exprs += size.0;
        let is_spent = self.budget.expansion == Exprs::NONE;
        // A preview that runs out just ends.
        if is_spent && self.context.is_emitted {
            self.exceed(span);
        }
        !is_spent && !self.budget.exceeded
    }

    /// Counts the times that the code of a block lists a `var`. Nested blocks and long chains of
    /// `else if` make that grow as the square of the text. Returns whether to go on.
    pub(super) fn spend_on_vars(&mut self, times: usize, span: Span) -> bool {
        if !self.spend_if_expanding(Exprs(times), span) {
            return false;
        }
        match self.budget.listed_vars.checked_sub(times) {
            Some(left) => self.budget.listed_vars = left,
            None => self.exceed(span),
        }
        self.ir.min_code_bytes = self.ir.min_code_bytes.saturating_add(times.saturating_mul(2));
        self.has_room(span)
    }

    fn exceed(&mut self, span: Span) {
        if !self.budget.exceeded {
            self.budget.exceeded = true;
            self.report(crate::emit::too_much_code(self.options.limits.code_bytes, span));
        }
    }

    /// An IR that passed the limit is unfinished and huge, so only its size is kept.
    pub(super) fn finish(self) -> Ir {
        if !self.budget.exceeded {
            return self.ir;
        }
        let Ir { limits, expanded_exprs, .. } = self.ir;
        Ir { limits, expanded_exprs: expanded_exprs + self.ir.nodes.len(), ..Ir::default() }
    }

    /// Checks what will not be emitted, at no cost to the program's own budget. Only an editor
    /// wants its value, so the `def`s that it uses get little room or none.
    pub(super) fn preview(&mut self, value_is_wanted: bool, check: impl FnOnce(&mut Self)) {
        let room =
            self.budget.previews.take(if value_is_wanted { PER_PREVIEW } else { Exprs::NONE });
        let (expansion, min_code_bytes) = (self.budget.expansion, self.ir.min_code_bytes);
        self.budget.expansion = room;
        let context = Context { is_emitted: false, ..self.under_condition() };
        self.within(context, check);
        self.budget.previews.0 += self.budget.expansion.0;
        (self.budget.expansion, self.ir.min_code_bytes) = (expansion, min_code_bytes);
    }
}
