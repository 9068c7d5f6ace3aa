//! Groups. Their sort changes no value, so it is left to the text.

use super::arguments::Evaluated;
use super::hoist::{Hoist, HoistedTerm};
use super::{Checker, INVALID};
use crate::desugar::{Argument, Scores, Steps};
use crate::diagnostic::quote;
use crate::ir::*;
use crate::syntax::{self, ExprId, Rule};
use crate::{Code, Diagnostic, LoneMember, Span};

/// The steps of a group with one member that have yet to be lowered, and their numbers.
pub(super) struct LoneSteps<'a> {
    pub written: &'a mut Vec<Step<Argument>>,
    pub evaluated: &'a Evaluated,
    pub bindings: &'a mut Vec<Binding>,
}

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn group(
        &mut self,
        id: ExprId,
        members: &[ExprId],
        modifiers: &[syntax::Modifier],
    ) -> NodeId {
        let span = self.tree[id].span;
        let mut bindings = Vec::new();
        let evaluated = self.evaluate(modifiers, &mut bindings);
        let sound = self.check_group_modifiers(modifiers) && self.check_together(modifiers);
        let Steps { list: mut written, mut scores, .. } =
            Steps::of_group(if sound { modifiers } else { &[] }, self.tree, self.options);
        written.retain(|step| !step.is_sort());

        let mut values = match *members {
            [only] if !written.is_empty() && self.tree.reaches_dice(members) => {
                let mut steps = LoneSteps {
                    written: &mut written,
                    evaluated: &evaluated,
                    bindings: &mut bindings,
                };
                vec![self.lone_member(only, &mut steps, &mut scores)]
            }
            _ => members.iter().map(|&member| self.number(member)).collect(),
        };
        if !sound || values.iter().any(|&value| self.ty(value) == Type::Unknown) {
            return INVALID;
        }
        let real = evaluated.needs_reals || values.iter().any(|&value| self.is_real(value));
        if real {
            for value in &mut values {
                *value = self.real(*value);
            }
        }
        let steps: Vec<_> = written
            .into_iter()
            .map(|step| self.step(step, &evaluated, real, &mut bindings))
            .collect();
        self.linter().selections(&steps, Some(members.len()), "member");

        let scored = if steps.iter().any(Step::is_target) { Scored::Yes } else { Scored::No };
        let ty = Type::Pool(if real { Kind::Real } else { Kind::Integer }, scored);
        let mut node = self.ir.add(NodeKind::Members(values), ty, span);
        if !steps.is_empty() {
            node = self.ir.add(NodeKind::Modify(node, steps), ty, span);
        }
        self.showing(node, id);
        let value =
            scores.map_or(node, |scores| self.scored_total(node, &scores, &evaluated, span));
        self.block(bindings, value, span)
    }

    /// The value of a group's only member. It takes the steps that work on the dice inside.
    fn lone_member(
        &mut self,
        member: ExprId,
        steps: &mut LoneSteps<'_>,
        scores: &mut Option<Box<Scores>>,
    ) -> NodeId {
        let at = steps.written[0].span;
        let selections = steps.written.iter().take_while(|step| !step.is_target()).count();
        let mut rules = Vec::new();
        for step in steps.written.drain(..selections) {
            if let Modifier::Select(rule) =
                self.step(step, steps.evaluated, false, steps.bindings).modifier
            {
                rules.push(rule);
            }
        }
        if self.tree.rules.lone_member == LoneMember::EachDie && !steps.written.is_empty() {
            self.test_each_die(member, rules, steps, scores.take())
        } else if rules.is_empty() {
            self.number(member)
        } else {
            self.select_across(member, rules, at)
        }
    }

    fn check_group_modifiers(&mut self, modifiers: &[syntax::Modifier]) -> bool {
        let allowed = |modifier: &&syntax::Modifier| {
            matches!(
                modifier.rule,
                Rule::Select { .. } | Rule::Target { .. } | Rule::Sort(_) | Rule::Pick { .. }
            )
        };
        let Some(wrong) = modifiers.iter().find(|modifier| !allowed(modifier)) else { return true };
        let text = wrong.span.text(self.source);
        let refusal = Diagnostic::new(
            Code::MisplacedModifier,
            wrong.span,
            format!("a group cannot take {}", quote(text)),
        )
        .hint("a group takes keep, drop, target and sort; put other modifiers on the dice inside");
        self.report(match text.strip_prefix("!=") {
            Some(number) => {
                refusal.fix("for \"not equal\"", &[(wrong.span, &format!("<>{number}"))])
            }
            None => refusal,
        });
        false
    }

    /// Rolls every term of a member, keeps across all their dice, and then does its arithmetic.
    fn select_across(&mut self, member: ExprId, rules: Vec<Select>, modifier: Span) -> NodeId {
        let span = self.tree[member].span;
        let (hoist, terms_before) =
            (Hoist { selecting: Some(modifier), ..Hoist::default() }, self.dice_terms);
        let (value, Hoist { mut rolled, derived, terms, .. }) =
            self.with_hoist(Some(hoist), |this| this.number(member));
        if self.dice_terms == terms_before && self.ty(value) != Type::Unknown {
            let hint = "for a named pool use `highest(@pool, 2)`; to rank totals, give two or more \
                        members";
            return self.refuse(
                Diagnostic::new(Code::NoDice, span, "this member has no dice to keep or drop")
                    .related(modifier, "every die of the only member is ranked")
                    .hint(hint),
            );
        }
        rolled.push(self.selection(&terms, rules, modifier));
        rolled.extend(derived);
        self.block(rolled, value, span)
    }

    /// Keeps and drops across some hoisted terms.
    pub(super) fn selection(
        &mut self,
        terms: &[HoistedTerm],
        rules: Vec<Select>,
        span: Span,
    ) -> Binding {
        // The terms are shown as they are after the selection, not as they were rolled.
        for term in terms {
            let dice = self.dice_inside(term.value);
            self.ir.node_mut(dice).shows = None;
        }
        let pools = terms.iter().map(|term| (term.shelf, term.expr)).collect();
        Binding::SelectAcross { pools, rules, span }
    }

    /// A term without the bindings of its numbers.
    pub(super) fn dice_inside(&self, term: NodeId) -> NodeId {
        if let NodeKind::Block(_, dice) = self.ir[term].kind { dice } else { term }
    }
}
