//! Writes a group. In `standard`, the keeps of a group with one member rank the dice inside it, and
//! a target tests its total.

use super::modifiers::Pool;
use super::{Place, Translator, Written};
use crate::desugar::{Argument, Steps};
use crate::ir::{Modifier, Step};
use crate::syntax::{self, ExprId, ExprKind, Link, Operator, Rule};
use crate::{DialectRules, LoneMember};

impl Translator<'_> {
    pub(super) fn group(
        &mut self,
        id: ExprId,
        members: &[ExprId],
        modifiers: &[syntax::Modifier],
    ) -> Written {
        let steps = Steps::of_group(modifiers, self.tree, self.options);
        let has_steps = steps.list.iter().any(|step| !step.is_sort());
        if !has_steps {
            return Ok(format!("{{{}}}", self.list(members)?));
        }
        self.at(Place::Plain, |this| this.with_lets(|this| this.modified_group(id, members, steps)))
    }

    fn modified_group(&mut self, id: ExprId, members: &[ExprId], mut steps: Steps) -> Written {
        let (span, scores) = (self.tree[id].span, steps.scores.take());
        let group = |text: String, len| Pool {
            head: format!("{{{text}}}"),
            die: None,
            len,
            top: None,
            is_folded: false,
        };
        if !self.tree.reaches_dice(members) {
            let pool = group(self.list(members)?, Some(members.len() as i64));
            return self.with_steps(pool, &steps, scores.as_deref());
        }
        let (member, each_die) = (members[0], self.tree.rules.lone_member == LoneMember::EachDie);
        let inner = self.tree.unbracketed(member);
        if let (ExprKind::Dice(dice), true) = (&self.tree[inner].kind, each_die) {
            return self.term(dice, &steps.list, scores);
        }
        if each_die && let Some(target) = steps.list.iter().position(Step::is_target) {
            let (selects, target) = steps.list.split_at(target);
            let pool = self.each_die(member, selects)?;
            return self.total(pool, target, scores.as_deref());
        }
        let ranks = steps.list.iter().any(|step| matches!(step.modifier, Modifier::Select(_)));
        if ranks && self.tree.rules.ranking != DialectRules::USUAL.ranking && self.has_drops(member)
        {
            return self.refuse(span, "such ranking of dice that have been dropped already");
        }
        let has_other_ties = self.tree.rules.ranking.ties != DialectRules::USUAL.ranking.ties;
        if ranks && has_other_ties && !self.treats_terms_alike(member) {
            return self.refuse(span, "such rule for ties between the dice of different terms");
        }
        let text =
            self.at(if ranks { Place::Pooled } else { Place::Plain }, |this| this.expr(member))?;
        self.with_steps(group(text, None), &steps, scores.as_deref())
    }

    /// The member's value for each die of its term that some keeps and drops leave.
    fn each_die(&mut self, member: ExprId, selects: &[Step<Argument>]) -> Written {
        let term = self.tree.own_terms(member)[0];
        let ExprKind::Dice(dice) = &self.tree[term].kind else { unreachable!("it is a term") };
        let pool = self.at(Place::Pooled, |this| this.term(dice, selects, None))?;
        let die = self.names.fresh("x");
        let outer = std::mem::replace(&mut self.die, die);
        let body = self.at(Place::Repeated(term), |this| this.expr(member))?;
        Ok(format!("map({pool}, {} => {body})", std::mem::replace(&mut self.die, outer)))
    }

    /// Whether its value is the same, whichever of two equal dice is dropped.
    fn treats_terms_alike(&self, member: ExprId) -> bool {
        let (tree, member) = (self.tree, self.tree.unbracketed(member));
        let is_term_or_number = |id: ExprId| {
            let expr = &tree[id];
            let is_summed = !expr.modifiers().iter().any(|one| one.rule.counts());
            is_summed && matches!(expr.kind, ExprKind::Dice(_) | ExprKind::Integer(_))
        };
        let ExprKind::Chain(first, links) = &tree[member].kind else {
            return matches!(tree[member].kind, ExprKind::Dice(_));
        };
        let is_added = |link: &Link| {
            let is_number = tree.literal(link.operand).is_some();
            is_number || (link.operator == Operator::Add && is_term_or_number(link.operand))
        };
        is_term_or_number(*first) && links.iter().all(is_added)
    }

    /// Whether any term in it keeps or drops.
    fn has_drops(&self, id: ExprId) -> bool {
        let expr = &self.tree[id];
        let mut drops = matches!(expr.kind, ExprKind::Dice(_))
            && expr.modifiers().iter().any(|one| matches!(one.rule, Rule::Select { .. }));
        if !matches!(expr.kind, ExprKind::Inline(_)) {
            expr.for_each_child(|part| drops = drops || crate::recurse(|| self.has_drops(part)));
        }
        drops
    }
}
