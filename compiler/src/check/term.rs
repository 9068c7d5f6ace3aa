//! Dice terms: their numbers, and their modifiers as explicit steps.

use dicevm_vm::Fault;
use dicevm_vm::word::{from_real, to_real};

use super::{Checker, INVALID};
use crate::ir::*;
use crate::syntax::{self, Dice, ExprId, ExprKind, Point, Rule, Sides};
use crate::{Code, Diagnostic, Span};

/// A number of a step, before it is known whether the pool holds reals.
#[derive(Debug, Clone, Copy)]
pub(super) struct Operand {
    arg: Arg,
    real: bool,
    span: Span,
}

impl Operand {
    /// Whether a pool has to hold reals to be compared with this. A constant can be rounded instead.
    pub fn needs_reals(self) -> bool {
        self.real && self.arg.constant().is_none()
    }

    fn is_fractional(self) -> bool {
        self.real && self.arg.constant().is_none_or(|word| to_real(word).fract() != 0.0)
    }
}

/// A modifier whose numbers have been evaluated.
pub(super) struct Evaluated {
    pub modifier: syntax::Modifier,
    numbers: [Option<Operand>; 2],
}

impl Evaluated {
    pub fn needs_reals(&self) -> bool {
        let clamps = matches!(self.modifier.rule, Rule::Min(_) | Rule::Max(_));
        self.numbers
            .iter()
            .flatten()
            .any(|number| if clamps { number.is_fractional() } else { number.needs_reals() })
    }
}

/// What the defaults of a term's modifiers refer to.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub bottom: Arg,
    pub top: Arg,
}

impl Checker<'_> {
    pub(super) fn dice(&mut self, id: ExprId, dice: &Dice) -> NodeId {
        let (span, limits) = (self.tree[id].span, self.options.limits);
        let mut bindings = Vec::new();
        self.dice_terms += 1;
        let count = dice.count.map_or(Arg::Integer(1), |count| {
            self.bounded(count, |count| limits.check_count(count).err(), &mut bindings)
        });
        let (die, ends) = self.die(&dice.sides, span, &mut bindings);
        let mut modifiers = self.evaluate(&dice.modifiers, &mut bindings);
        if !self.check_together(&dice.modifiers) || !self.check_die(dice, count) {
            return INVALID;
        }
        self.tree.sort_to_run(&dice.modifiers, &mut modifiers, |evaluated| evaluated.modifier.rule);
        let real = modifiers.iter().any(Evaluated::needs_reals);

        let steps = Vec::with_capacity(modifiers.len());
        let mut term = Term { count, die, head: dice.head, steps, rounds: None };
        term.steps.extend(real.then_some(Step { modifier: Modifier::Widen, span }));
        for evaluated in &modifiers {
            match self.effect(evaluated, ends, real, &mut bindings) {
                Some(effect) => {
                    term.steps.push(Step { modifier: effect, span: evaluated.modifier.span })
                }
                None if matches!(evaluated.modifier.rule, Rule::RollOver) => {
                    term.rounds = Some((term.steps.len(), Cap(limits.iterations)));
                }
                None => {}
            }
        }
        self.follow_dialect(&mut term, dice);
        self.warn_of_order(&dice.modifiers);
        self.lint(&term, dice);

        let ty = Type::Pool(if real { Kind::Real } else { Kind::Integer }, scored(&term));
        let node = self.ir.add(NodeKind::Dice(Box::new(term)), ty, span);
        self.showing(node, id);
        self.block(bindings, node, span)
    }

    /// A whole number of a term. A bad literal is an error even where it might not be reached.
    fn bounded(
        &mut self,
        id: ExprId,
        fault: impl Fn(i64) -> Option<Fault>,
        bindings: &mut Vec<Binding>,
    ) -> Arg {
        let expr = &self.tree[id];
        let conditional = self.conditional;
        self.conditional &= !matches!(expr.kind, ExprKind::Integer(_) | ExprKind::Real(_));
        let number = self.whole(id);
        let fault = self.ir.constant(number).and_then(fault);
        fault.into_iter().for_each(|fault| self.foresee(fault, expr.span));
        self.conditional = conditional;
        if fault.is_none() {
            return self.arg(number, bindings);
        }
        // From a local, it fails when it runs, and does not upset the verifier or the warnings.
        let local = self.new_local();
        bindings.push(Binding::Number(local, number));
        Arg::Local(local)
    }

    fn die(&mut self, sides: &Sides, span: Span, bindings: &mut Vec<Binding>) -> (Die, Ends) {
        let limits = self.options.limits;
        let die = match sides {
            Sides::Implied(sides) => Die::Numbered(Arg::Integer((*sides).into())),
            Sides::Written(id) => {
                Die::Numbered(self.bounded(*id, |sides| limits.check_sides(sides).err(), bindings))
            }
            Sides::Fudge(1) => Die::Listed([-1, 0, 0, 0, 0, 1].into()),
            Sides::Fudge(_) => Die::Listed([-1, 0, 1].into()),
            Sides::Listed(faces) if self.spend_expansion(faces.len() / 2, span) => {
                Die::Listed(faces[..].into())
            }
            Sides::Listed(_) | Sides::Digits => Die::Weighted(Weights::Digits),
            Sides::Checked => Die::Weighted(Weights::SumAndCheckDigit),
        };
        let ends = match (&die, die.listed_values().as_deref()) {
            (_, Some(values @ [bottom, ..])) => {
                [*bottom, values[values.len() - 1]].map(Arg::Integer)
            }
            (Die::Numbered(sides), _) => [Arg::Integer(1), *sides],
            _ => [Arg::Integer(1); 2],
        };
        (die, Ends { bottom: ends[0], top: ends[1] })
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
            (Sides::Checked, _) if !matches!(count, Arg::Integer(0 | 1)) => self.report(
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

    pub(super) fn operand_of_step(
        &mut self,
        number: NodeId,
        bindings: &mut Vec<Binding>,
    ) -> Operand {
        Operand {
            real: self.is_real(number),
            span: self.ir[number].span,
            arg: self.arg(number, bindings),
        }
    }

    /// Evaluates the numbers of modifiers, in written order.
    pub(super) fn evaluate(
        &mut self,
        modifiers: &[syntax::Modifier],
        bindings: &mut Vec<Binding>,
    ) -> Vec<Evaluated> {
        let limits = self.options.limits;
        let evaluate = |&modifier: &syntax::Modifier| {
            self.spend_expansion(2, modifier.span);
            let mut numbers = [None; 2];
            for (index, id) in modifier.rule.arguments().enumerate() {
                let span = self.tree[id].span;
                let whole = |arg| Operand { arg, real: false, span };
                numbers[index] = Some(match (modifier.rule, index) {
                    (Rule::Select { .. }, _) => {
                        whole(self.bounded(id, |n| Fault::unless_negative(n).err(), bindings))
                    }
                    (Rule::Threshold { .. } | Rule::Implode { .. }, 1) => {
                        whole(self.bounded(id, |cap| limits.check_cap(cap).err(), bindings))
                    }
                    _ => {
                        let number = self.number(id);
                        self.operand_of_step(number, bindings)
                    }
                });
            }
            Evaluated { modifier, numbers }
        };
        modifiers.iter().map(evaluate).collect()
    }

    /// An operand as a value of a pool. One for a pool of integers is whole.
    fn convert(&mut self, operand: Operand, real: bool, bindings: &mut Vec<Binding>) -> Arg {
        match operand.arg {
            Arg::Integer(integer) if real => Arg::Real(from_real(integer as f64)),
            Arg::Real(word) if !real => Arg::Integer(to_real(word) as i64),
            Arg::Local(local) if real && !operand.real => {
                let integer = self.ir.add(NodeKind::Load(local), Type::INTEGER, operand.span);
                let converted = self.real(integer);
                self.arg(converted, bindings)
            }
            arg => arg,
        }
    }

    pub(super) fn test(
        &mut self,
        compare: Compare,
        against: Operand,
        real: bool,
        bindings: &mut Vec<Binding>,
    ) -> Test {
        let (false, Arg::Real(word), true) = (real, against.arg, against.is_fractional()) else {
            return Test { compare, against: self.convert(against, real, bindings) };
        };
        let below = to_real(word).floor() as i64;
        let (compare, against) = match compare {
            Compare::Greater | Compare::AtLeast => (Compare::Greater, below),
            Compare::Less | Compare::AtMost => (Compare::AtMost, below),
            Compare::Equal => (Compare::Less, i64::MIN),
            Compare::NotEqual => (Compare::AtLeast, i64::MIN),
        };
        Test { compare, against: Arg::Integer(against) }
    }

    /// The step for a modifier, with its defaults filled in. Roll-over and `ns` have none.
    pub(super) fn effect(
        &mut self,
        evaluated: &Evaluated,
        ends: Ends,
        real: bool,
        bindings: &mut Vec<Binding>,
    ) -> Option<Modifier> {
        let Evaluated { modifier: syntax::Modifier { rule, span }, numbers: [first, second] } =
            *evaluated;
        let iterations = self.options.limits.iterations;
        let rerolls = self.options.max_reroll.or(self.tree.rules.reroll_cap).unwrap_or(iterations);
        let ranking = self.tree.rules.ranking;
        let cap =
            |once: bool, cap: u32| Arg::Integer(if once { 1 } else { cap }.min(iterations).into());
        let own_cap = second.map_or(cap(false, iterations), |cap| cap.arg);

        let mut test = |compare, number: Option<Operand>, default| {
            self.test(
                compare,
                number.unwrap_or(Operand { arg: default, real: false, span }),
                real,
                bindings,
            )
        };
        let written = |point: Option<Point>, default| point.map_or(default, |point| point.compare);
        Some(match rule {
            Rule::Min(_) => Modifier::Min(test(Compare::Equal, first, ends.bottom).against),
            Rule::Max(_) => Modifier::Max(test(Compare::Equal, first, ends.top).against),
            Rule::Explode { compound, penetrate, point } => {
                let redraw = Redraw {
                    test: test(written(point, Compare::Equal), first, ends.top),
                    cap: own_cap,
                };
                Modifier::Explode(Explode { redraw, compound, penetrate, reroll: None })
            }
            Rule::Threshold { .. } => {
                let redraw = Redraw { test: test(Compare::AtLeast, first, ends.top), cap: own_cap };
                Modifier::Explode(Explode {
                    redraw,
                    compound: true,
                    penetrate: false,
                    reroll: None,
                })
            }
            Rule::Implode { .. } => Modifier::Implode(Redraw {
                test: test(Compare::AtMost, first, Arg::Integer(1)),
                cap: own_cap,
            }),
            Rule::Reroll { once, point } => Modifier::Reroll(Redraw {
                test: test(written(point, Compare::Equal), first, ends.bottom),
                cap: cap(once, rerolls),
            }),
            Rule::Unique { once, point } => {
                let test = test(written(point, Compare::AtLeast), first, Arg::Integer(i64::MIN));
                Modifier::Unique(Redraw { test, cap: cap(once, iterations) })
            }
            Rule::Select { keep, end, .. } => Modifier::Select(Select {
                keep,
                end,
                count: first.map_or(Arg::Integer(1), |count| count.arg),
                ranking,
            }),
            Rule::Target { success, failure } => Modifier::Target(Target {
                success: test(success.compare, first, ends.top),
                failure: failure.map(|failure| test(failure.compare, second, ends.bottom)),
            }),
            Rule::Critical { end, point } => {
                let default = if end == End::Highest { ends.top } else { ends.bottom };
                Modifier::Critical(end, test(written(point, Compare::Equal), first, default))
            }
            Rule::Botch => Modifier::Critical(End::Lowest, test(Compare::Equal, None, ends.bottom)),
            Rule::Sort(first) => Modifier::Sort(first?),
            Rule::RollOver => return None,
        })
    }

    fn follow_dialect(&self, term: &mut Term, dice: &Dice) {
        let keeps_order =
            |modifier: &syntax::Modifier| matches!(modifier.rule, Rule::Sort(_) | Rule::RollOver);
        if let Some(first) = self.tree.rules.default_sort
            && !dice.modifiers.iter().any(keeps_order)
        {
            term.steps.reserve_exact(1);
            term.steps.push(Step { modifier: Modifier::Sort(first), span: dice.head });
        }
        if !self.tree.rules.rerolls_extra_faces {
            return;
        }
        let mut earlier_reroll = None;
        for step in &mut term.steps {
            match &mut step.modifier {
                Modifier::Reroll(reroll) => earlier_reroll = Some(*reroll),
                Modifier::Explode(explode) => explode.reroll = earlier_reroll,
                _ => {}
            }
        }
    }
}

fn scored(term: &Term) -> Scored {
    let effects = || term.steps.iter().map(|step| step.modifier);
    let grows = term.rounds.is_some() || effects().any(|effect| effect.adds_dice());
    match effects().any(|effect| matches!(effect, Modifier::Target(_))) {
        false => Scored::No,
        true if term.count == Arg::Integer(1) && !grows => Scored::OneDie,
        true => Scored::Yes,
    }
}
