//! Dice terms.

use super::budget::Exprs;
use super::chain::Forms;
use super::{Checker, INVALID};
use crate::desugar::Steps;
use crate::ir::*;
use crate::syntax::{self, Dice, ExprId, FaceRange, Rule, Sides};
use crate::{Code, Diagnostic, Span, ZeroSides};

/// A list of faces up to this long is stored face by face, which is the quickest to draw from.
const MAX_EXPANDED_FACES: u64 = 256;

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn dice(&mut self, id: ExprId, dice: &Dice) -> NodeId {
        let (span, limits) = (self.tree[id].span, self.options.limits);
        let mut bindings = Vec::new();
        self.dice_terms += 1;
        let (count, die) = self.count_and_die(dice, span, &mut bindings);
        let mut evaluated = self.evaluate(&dice.modifiers, &mut bindings);
        if !self.check_together(&dice.modifiers) || !self.check_die(dice, count) {
            return INVALID;
        }
        if let Die::Numbered(sides) = die {
            evaluated.sides = Some(sides);
        }

        let real = evaluated.needs_reals;
        let Steps { list, each_round, scores } = Steps::of_term(dice, self.tree, self.options);
        if !self.check_steps(&list, scores.as_deref()) {
            return INVALID;
        }
        let mut steps: Vec<_> =
            list.into_iter().map(|step| self.step(step, &evaluated, real, &mut bindings)).collect();
        if real {
            steps.insert(0, Step { modifier: Modifier::Widen, span });
        }
        let rounds = each_round.map(|len| (len + usize::from(real), Cap(limits.iterations)));
        let shows_sides = self.tree.has_computed_sides(dice).then_some(id);
        let term = Term { count, die, shows_sides, head: dice.head, steps, rounds };
        self.warn_of_order(&dice.modifiers);
        self.linter().term(&term, dice);

        let ty = Type::Pool(if real { Kind::Real } else { Kind::Integer }, scored(&term));
        let node = self.ir.add(NodeKind::Dice(Box::new(term)), ty, span);
        self.showing(node, id);
        let value =
            scores.map_or(node, |scores| self.scored_total(node, &scores, &evaluated, span));
        self.block(bindings, value, span)
    }

    fn count_and_die(
        &mut self,
        dice: &Dice,
        span: Span,
        bindings: &mut Vec<Binding>,
    ) -> (Arg, Die) {
        let (limits, zero_sides) = (self.options.limits, self.tree.rules.zero_sides);
        let count = dice.count.map_or(Arg::Integer(1), |count| {
            self.bounded_with(count, Self::size, |count| limits.check_count(count).err(), bindings)
        });
        let may_have_none = match zero_sides {
            ZeroSides::Error => false,
            ZeroSides::ErrorIfRolled => count == Arg::Integer(0),
            ZeroSides::Nothing => true,
        };
        let (&Sides::Written(id), true) = (&dice.sides, may_have_none) else {
            return (count, self.die(&dice.sides, span, bindings));
        };
        let fault = |sides| limits.check_sides(sides).err().filter(|_| sides != 0);
        match self.bounded_with(id, Self::size, fault, bindings) {
            Arg::Integer(0) => (Arg::Integer(0), Die::Numbered(Arg::Integer(1))),
            Arg::Local(sides) => self.unless_no_sides(count, sides, span, bindings),
            sides @ (Arg::Integer(_) | Arg::Real(_)) => (count, Die::Numbered(sides)),
        }
    }

    /// A count and a die that become `0d1` if the sides turn out to be 0.
    fn unless_no_sides(
        &mut self,
        count: Arg,
        sides: Local,
        span: Span,
        bindings: &mut Vec<Binding>,
    ) -> (Arg, Die) {
        let mut with_test = |number: Arg, forms: Forms, compare: Compare| {
            let [number, sides] =
                [number, Arg::Local(sides)].map(|arg| self.read(arg, false, span));
            let zero = self.integer(0, span);
            let test =
                self.apply(Forms::by_order(Binary::Compare(compare)), sides.into(), zero, span);
            let changed = self.apply(forms, number.into(), test.node, span);
            self.arg(changed.node, bindings)
        };
        let count = with_test(count, Forms::MULTIPLY, Compare::NotEqual);
        (count, Die::Numbered(with_test(Arg::Local(sides), Forms::ADD, Compare::Equal)))
    }

    /// A count or a number of sides.
    fn size(&mut self, id: ExprId) -> NodeId {
        match self.tree.rules.rounds_terms {
            true => self.rounded_half_up(id, self.tree[id].span),
            false => self.whole(id),
        }
    }

    pub(super) fn die(&mut self, sides: &Sides, span: Span, bindings: &mut Vec<Binding>) -> Die {
        let limits = self.options.limits;
        if let Sides::Written(id) = *sides {
            return Die::Numbered(self.bounded(
                id,
                |sides| limits.check_sides(sides).err(),
                bindings,
            ));
        }
        let Sides::Listed(written) = sides else {
            return sides.fixed_die().expect("only written sides have to be evaluated");
        };
        let faces = written.iter().fold(0, |sum: u64, run| sum.saturating_add(run.count()));
        // Code that is not emitted has no limit on its size, so it gets no more than was written.
        let is_short = faces <= MAX_EXPANDED_FACES && self.context.is_emitted;
        let is_listed = is_short || faces == written.len() as u64;
        // Each use of a `def` copies its faces.
        let size = if is_listed { faces as usize } else { written.len() };
        let die = if !self.spend_if_expanding(Exprs(size / 2), span) {
            None
        } else if is_listed {
            Some(Die::Listed(written.iter().flat_map(|run| run.expanded()).collect()))
        } else {
            let run = |&FaceRange { first, last, copies, .. }| FaceRun { first, last, copies };
            let runs = FaceRuns::new(written.iter().map(run).collect::<Vec<_>>());
            runs.map(|runs| Die::Ranged(Box::new(runs)))
        };
        // Past the budget or the limit on sides nothing is emitted, so any die will do.
        die.unwrap_or(Die::Weighted(Weights::Digits))
    }

    fn check_die(&mut self, dice: &Dice, count: Arg) -> bool {
        let thresholds = |modifier: &&syntax::Modifier| {
            matches!(modifier.rule, Rule::Threshold { .. } | Rule::Implode { .. })
        };
        match (&dice.sides, dice.modifiers.iter().find(thresholds)) {
            (Sides::Fudge(_), Some(modifier)) => self.report(
                Diagnostic::new(
                    Code::MisplacedModifier,
                    modifier.span,
                    "Fudge dice cannot take `e` or `i`",
                )
                .hint("`!` explodes a Fudge die on +1"),
            ),
            (Sides::WithCheckDigit, _) if !matches!(count, Arg::Integer(0 | 1)) => self.report(
                Diagnostic::new(
                    Code::NotInDialect,
                    dice.head,
                    "`d666` is one roll of three dice, and takes no count",
                )
                .hint("`2#d666` rolls it twice"),
            ),
            _ => return true,
        }
        false
    }
}

fn scored(term: &Term) -> Scored {
    if !term.steps.iter().any(Step::is_target) {
        Scored::No
    } else if term.count == Arg::Integer(1) && !term.can_grow() {
        Scored::OneDie
    } else {
        Scored::Yes
    }
}
