//! Actions, and the blocks that hold them: `while`, `for`, `if … do` and `do … end`.
//!
//! A loop moves each `var` that it assigns to a new local before its body is lowered, and leaves it
//! there afterwards. A branch starts each path from the same locals, and moves the `var`s to new
//! ones where the paths meet. [`ir::Loop`](Loop) and [`Branch`] hold the result.

use super::Checker;
use super::assignments::Assignments;
use super::names::Bound;
use super::vars::Assign;
use crate::ir::*;
use crate::syntax::{Body, ExprId, ExprKind, Name, Statement, StatementKind};
use crate::{Code, Diagnostic, Span};

impl Checker<'_> {
    /// `None` after an error.
    pub(super) fn action(&mut self, statement: &Statement) -> Option<Binding> {
        let span = statement.span;
        match statement.kind {
            StatementKind::Let { ref name, value: expr } => {
                let value = self.lower(expr);
                self.bind_statement(name, expr, value)
            }
            StatementKind::Var { ref name, value } => self.declare(name, value),
            StatementKind::Assign { ref name, operator, value, .. } => {
                self.assign(Assign { name, operator, value }, span)
            }
            StatementKind::While { condition, ref body } => self.while_loop(condition, body, span),
            StatementKind::For { ref counter, first, last, ref body } => {
                self.for_loop(counter, [first, last], body, span)
            }
            StatementKind::If { ref arms, ref otherwise } => {
                self.branch(arms, otherwise.as_ref(), span)
            }
            // The parser has reported these, since they stand only at the top level.
            StatementKind::Setting
            | StatementKind::Input { .. }
            | StatementKind::Def { .. }
            | StatementKind::Output { .. }
            | StatementKind::Given(_) => None,
        }
    }

    /// Binds the value of a `let` or a `var`, and ties it to its statement.
    pub(super) fn bind_statement(
        &mut self,
        name: &Name,
        expr: ExprId,
        value: NodeId,
    ) -> Option<Binding> {
        crate::push_growing_slowly(&mut self.ir.statements, Named { expr, value });
        self.bind_name(name, value)
    }

    fn actions(&mut self, statements: &[Statement]) -> Vec<Binding> {
        let mut bindings = Vec::new();
        for statement in statements {
            if !self.has_room(statement.span) {
                break;
            }
            bindings.extend(crate::recurse(|| self.action(statement)));
        }
        bindings
    }

    #[inline(never)]
    pub(super) fn do_block(&mut self, body: &Body, value: ExprId, span: Span) -> NodeId {
        let bindings = self.actions(&body.statements);
        let value = self.lower(value);
        self.block(bindings, value, span)
    }

    /// The outer `var`s that a block assigns, as they are before it. Its code lists them `times`
    /// times, so there is no answer if that passes the limit.
    fn assigned(&mut self, block: Span, times: usize) -> Option<Vec<Version>> {
        let (tree, names) = (self.tree, self.names);
        let vars =
            self.assignments.get_or_insert_with(|| Assignments::new(tree, names)).within(block);
        self.spend_on_vars(vars.len().saturating_mul(times), block)
            .then(|| vars.iter().filter_map(|&var| self.version(var)).collect())
    }

    /// Lowers actions that may not run, and then puts the `var`s back as they were before them.
    fn path(&mut self, statements: &[Statement], vars: &[Version]) -> Path {
        let bindings = self.conditionally(|this| this.actions(statements));
        let mut results = Vec::with_capacity(vars.len());
        for &before in vars {
            results.push(self.version(before.symbol).unwrap_or(before).local);
            self.set_version(before);
        }
        Path { bindings, results }
    }

    fn new_versions(&mut self, vars: &[Version]) -> Vec<Version> {
        vars.iter().map(|&var| self.new_version(var)).collect()
    }

    fn while_loop(&mut self, expr: ExprId, body: &Body, block: Span) -> Option<Binding> {
        let before = self.assigned(block, 2)?;
        let carried = self.new_versions(&before);
        let (reads_before, terms_before) = (self.reads, self.dice_terms);
        let condition = self.condition(expr);
        if self.dice_terms == terms_before && self.ty(condition) != Type::Unknown {
            self.warn_unless_read_since(reads_before, block, expr);
        }
        let turns = Turns::While { condition, cap: Cap(self.options.limits.iterations) };
        let (body, span) = (self.path(&body.statements, &carried), self.head(block, expr));
        let initial = before.iter().map(|var| var.local).collect();
        Some(Binding::Loop(Box::new(Loop { turns, carried, initial, body, expr, span })))
    }

    /// Warns of a `while` if none of the `var`s that it assigns is among the latest names read.
    fn warn_unless_read_since(&mut self, reads_before: usize, block: Span, condition: ExprId) {
        let Some(assignments) = &mut self.assignments else { return };
        let is_read = |var: &crate::SymbolId| self.history[var.0 as usize].read_at > reads_before;
        // A `def` that is checked on its own does not expand the `def`s that it uses.
        if assignments.within(block).iter().any(is_read) || !self.context.is_emitted {
            return;
        }
        let message = format!(
            "nothing in the loop changes this condition, so it stops at once or at the {}-turn cap",
            self.options.limits.iterations
        );
        let hint = "test a `var` that the loop assigns, or roll in the condition; a `let` is \
                    rolled only once";
        self.report(
            Diagnostic::new(Code::EndlessLoop, self.tree[condition].span, message).hint(hint),
        );
    }

    fn for_loop(
        &mut self,
        name: &Name,
        bounds: [ExprId; 2],
        body: &Body,
        block: Span,
    ) -> Option<Binding> {
        let ([first, last], span) = (bounds.map(|id| self.whole(id)), self.head(block, bounds[1]));
        if let (Some(first), Some(last)) = (self.ir.constant(first), self.ir.constant(last))
            && let Err(fault) = self.options.limits.check_turns(first, last)
        {
            self.report_certain_fault(fault, span);
        }
        self.warn_of_backward_range(bounds);
        let before = self.assigned(block, 2)?;
        let (carried, counter) = (self.new_versions(&before), self.new_local());
        self.set_name(name, Bound::Number(counter, Kind::Integer));
        let (turns, body) =
            (Turns::For { counter, first, last }, self.path(&body.statements, &carried));
        let (initial, expr) = (before.iter().map(|var| var.local).collect(), bounds[0]);
        Some(Binding::Loop(Box::new(Loop { turns, carried, initial, body, expr, span })))
    }

    /// Only numbers that are written out count. With a name or a roll, no turns may be what is meant.
    fn warn_of_backward_range(&mut self, bounds: [ExprId; 2]) {
        let [first, last] = bounds.map(|id| &self.tree[id]);
        if let (ExprKind::Integer(from), ExprKind::Integer(to)) = (&first.kind, &last.kind)
            && to < from
        {
            let message = "this range runs backwards, so the loop never turns";
            self.report(
                Diagnostic::new(Code::NoEffect, first.span.to(last.span), message)
                    .hint("a `for` counts up; to count down, subtract its name from a number")
                    .fix(
                        "turn it round",
                        &[(first.span, &to.to_string()), (last.span, &from.to_string())],
                    ),
            );
        }
    }

    fn branch(
        &mut self,
        written: &[(ExprId, Body)],
        otherwise: Option<&Body>,
        block: Span,
    ) -> Option<Binding> {
        let span = self.head(block, written.first()?.0);
        let before = self.assigned(block, written.len() + 1)?;
        let mut arms = Vec::new();
        for &(expr, ref body) in written {
            if !self.has_room(self.tree[expr].span) {
                break;
            }
            let condition = if arms.is_empty() {
                self.condition(expr)
            } else {
                self.conditionally(|this| this.condition(expr))
            };
            arms.push(BranchArm { condition, expr, path: self.path(&body.statements, &before) });
        }
        let otherwise = self.path(otherwise.map_or(&[], |body| &body.statements), &before);
        let merged = self.new_versions(&before);
        Some(Binding::Branch(Box::new(Branch { arms, otherwise, merged, span })))
    }

    /// A block from its keyword to the end of an expression.
    fn head(&self, block: Span, last: ExprId) -> Span {
        block.before().to(self.tree[last].span)
    }
}
