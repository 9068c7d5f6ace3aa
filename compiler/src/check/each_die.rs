//! A target that tests each die of a group's only member, with the member's arithmetic applied to
//! the die. `{3d20+@bonus}>21` becomes:
//!
//! ```text
//! let %0 = 3d20
//! let $0 = @bonus
//! total(map(%0, $1 => $1 + $0) with the target >=21)
//! ```

use super::group::LoneSteps;
use super::hoist::Hoist;
use super::names::Bound;
use super::{Checker, INVALID};
use crate::desugar::Scores;
use crate::ir::*;
use crate::syntax::ExprId;
use crate::{Code, Diagnostic, Span};

impl Checker<'_> {
    /// The number of successes. `rules` are the group's keeps and drops, and `steps` its target.
    pub(super) fn test_each_die(
        &mut self,
        member: ExprId,
        rules: Vec<Select>,
        steps: &mut LoneSteps<'_>,
        scores: Option<Box<Scores>>,
    ) -> NodeId {
        let (span, written) = (self.tree[member].span, std::mem::take(steps.written));
        let [term] = self.tree.own_terms(member)[..] else {
            return self.refuse(several_terms(span, written[0].span));
        };
        // A term that stands alone takes the steps itself, so that its dice are marked.
        let is_alone = self.tree.unbracketed(member) == term && !steps.evaluated.needs_reals;
        let (mut pool, rolled, mut own_steps) = if is_alone {
            let select = |rule| Step { modifier: Modifier::Select(rule), span };
            (self.lower(member), Vec::new(), rules.into_iter().map(select).collect())
        } else {
            let (pool, rolled) = self.with_arithmetic(member, term, rules);
            (
                if steps.evaluated.needs_reals { self.widened(pool) } else { pool },
                rolled,
                Vec::new(),
            )
        };
        if self.ty(pool) == Type::Unknown {
            return INVALID;
        }
        let (real, ty) = (self.is_real(pool), Type::Pool(self.ty(pool).kind(), Scored::Yes));
        own_steps.extend(
            written.into_iter().map(|step| self.step(step, steps.evaluated, real, steps.bindings)),
        );
        let dice = self.dice_inside(pool);
        if let NodeKind::Dice(term) = &mut self.ir.node_mut(dice).kind {
            term.steps.extend(own_steps);
            (self.ir.node_mut(dice).ty, self.ir.node_mut(pool).ty) = (ty, ty);
        } else {
            pool = self.ir.add(NodeKind::Modify(pool, own_steps), ty, span);
        }
        let total = self.scored_total(pool, &scores.unwrap_or_default(), steps.evaluated, span);
        self.block(rolled, total, span)
    }

    /// The member's value for each kept die of its term, and the bindings that have to come first.
    fn with_arithmetic(
        &mut self,
        member: ExprId,
        term: ExprId,
        rules: Vec<Select>,
    ) -> (NodeId, Vec<Binding>) {
        let (span, die) = (self.tree[member].span, self.new_local());
        let hoist = Hoist { each_die: Some((term, die)), ..Hoist::default() };
        let (body, Hoist { mut rolled, terms, .. }) =
            self.with_hoist(Some(hoist), |this| this.number(member));
        let Some(&term) = terms.iter().find(|hoisted| hoisted.expr == term) else {
            return (INVALID, rolled);
        };
        if !rules.is_empty() {
            rolled.push(self.selection(&[term], rules, span));
        }
        let dice = self.load(Bound::Pool(term.shelf, self.ty(term.value)), span);
        (self.mapped(dice, die, body, span), rolled)
    }
}

fn several_terms(member: Span, target: Span) -> Diagnostic {
    Diagnostic::new(
        Code::Ambiguous,
        member,
        "this may test each die, or the total of several terms",
    )
    .related(target, "the target is")
    .fix_around("to test the total", "[[", member, "]]")
}
