//! The numbers in a term's modifiers.
//!
//! They are evaluated in written order, before any die is drawn. Only then is it known whether the
//! pool has to hold reals, so they are converted to the kind of its entries in a second step. In
//! `4d6r1min2.5`, the 2.5 makes a pool of reals, and so the 1 becomes 1.0. In `4d6>=2.5` the pool
//! stays whole, and the test becomes `>2`.

use dicevm_vm::word::to_real;
use smallvec::SmallVec;

use super::budget::Exprs;
use super::{Checker, Context};
use crate::Span;
use crate::desugar::Argument;
use crate::ir::*;
use crate::syntax::{self, ExprId, ExprKind};

/// A number of a step that has been evaluated, and not yet converted.
#[derive(Debug, Clone, Copy)]
struct Number {
    arg: Arg,
    real: bool,
    span: Span,
}

impl Number {
    /// Whether the pool has to hold reals for its sake.
    fn needs_reals(self, role: ArgRole) -> bool {
        let suits_integers = |word| role == ArgRole::Threshold || to_real(word).fract() == 0.0;
        self.real && !self.arg.constant().is_some_and(suits_integers)
    }
}

/// The numbers that are written in the modifiers of one term or group.
#[derive(Default)]
pub(super) struct Evaluated {
    /// In the order of their expressions.
    numbers: SmallVec<[(ExprId, Number); 4]>,
    /// Whether the pool has to hold reals for their sake.
    pub needs_reals: bool,
    /// The term's number of sides, if that is written.
    pub sides: Option<Arg>,
}

impl Evaluated {
    fn number(&self, argument: Argument, modifier: Span) -> Number {
        let arg = match argument {
            Argument::Written(id) => {
                return self.numbers[self.numbers.partition_point(|&(other, _)| other < id)].1;
            }
            Argument::Default(word) => Arg::Integer(word),
            Argument::TopFace(_) => {
                self.sides.expect("a die with written sides has evaluated them")
            }
        };
        Number { arg, real: false, span: modifier }
    }
}

impl Checker<'_> {
    pub(super) fn evaluate(
        &mut self,
        modifiers: &[syntax::Modifier],
        bindings: &mut Vec<Binding>,
    ) -> Evaluated {
        let limits = self.options.limits;
        let mut evaluated = Evaluated::default();
        for modifier in modifiers {
            self.spend_if_expanding(Exprs(2), modifier.span);
            for (id, role) in modifier.rule.arguments_with_roles() {
                let number = match role {
                    ArgRole::Value | ArgRole::Threshold => {
                        let node = self.number(id);
                        let (real, span) = (self.is_real(node), self.ir[node].span);
                        Number { arg: self.arg(node, bindings), real, span }
                    }
                    ArgRole::Count | ArgRole::Rank | ArgRole::Cap | ArgRole::SetSize => {
                        let arg =
                            self.bounded(id, |word| role.check(word, &limits).err(), bindings);
                        Number { arg, real: false, span: self.tree[id].span }
                    }
                };
                evaluated.needs_reals |= number.needs_reals(role);
                evaluated.numbers.push((id, number));
            }
        }
        // A failure belongs to its target, and may be written after other modifiers.
        evaluated.numbers.sort_unstable_by_key(|&(id, _)| id);
        evaluated
    }

    /// A node that reads one of the numbers.
    pub(super) fn argument(
        &mut self,
        argument: Argument,
        evaluated: &Evaluated,
        span: Span,
    ) -> NodeId {
        let Number { arg, real, .. } = evaluated.number(argument, span);
        self.read(arg, real, span)
    }

    pub(super) fn read(&mut self, arg: Arg, real: bool, span: Span) -> NodeId {
        let kind = match arg {
            Arg::Integer(word) | Arg::Real(word) => NodeKind::Constant(word),
            Arg::Local(local) => NodeKind::Load(local),
        };
        self.ir.add(kind, if real { Type::REAL } else { Type::INTEGER }, span)
    }

    /// A whole number of a term, which `fault` says is out of bounds or not.
    pub(super) fn bounded(
        &mut self,
        id: ExprId,
        fault: impl Fn(i64) -> Option<Fault>,
        bindings: &mut Vec<Binding>,
    ) -> Arg {
        self.bounded_with(id, Self::whole, fault, bindings)
    }

    /// The same, where `lower` makes the number.
    pub(super) fn bounded_with(
        &mut self,
        id: ExprId,
        lower: impl FnOnce(&mut Self, ExprId) -> NodeId,
        fault: impl Fn(i64) -> Option<Fault>,
        bindings: &mut Vec<Binding>,
    ) -> Arg {
        let expr = &self.tree[id];
        // A bad literal is a mistake in the text, even where it might not be reached.
        let is_literal = matches!(expr.kind, ExprKind::Integer(_) | ExprKind::Real(_));
        let context =
            Context { always_runs: self.context.always_runs || is_literal, ..self.context };
        let (number, fault) = self.within(context, |this| {
            let number = lower(this, id);
            let fault = this.ir.constant(number).and_then(fault);
            if let Some(fault) = fault {
                this.report_certain_fault(fault, expr.span);
            }
            (number, fault)
        });
        if fault.is_none() {
            return self.arg(number, bindings);
        }
        // The verifier would refuse the bad constant, and the warnings would trust it. In a local,
        // it is only an error if the term is reached.
        let local = self.new_local();
        bindings.push(Binding::Number(local, number));
        Arg::Local(local)
    }

    /// A step with its numbers filled in, for a pool of reals or of integers.
    pub(super) fn step(
        &mut self,
        Step { modifier, span }: Step<Argument>,
        evaluated: &Evaluated,
        real: bool,
        bindings: &mut Vec<Binding>,
    ) -> Step {
        if !real && evaluated.numbers.iter().all(|(_, number)| !number.real) {
            let modifier = modifier.map(|argument, _| evaluated.number(argument, span).arg);
            return Step { modifier, span };
        }
        let mut modifier = modifier.map(|argument, _| evaluated.number(argument, span));
        if !real {
            modifier.for_each_test(|test| {
                if let Arg::Real(word) = test.against.arg {
                    let Test { compare, against } = test_on_integers(test.compare, to_real(word));
                    test.compare = compare;
                    test.against =
                        Number { arg: Arg::Integer(against), real: false, ..test.against };
                }
            });
        }
        let modifier = modifier.map(|number, role| match role {
            ArgRole::Value | ArgRole::Threshold => self.as_entry(number, real, bindings),
            ArgRole::Count | ArgRole::Rank | ArgRole::Cap | ArgRole::SetSize => number.arg,
        });
        Step { modifier, span }
    }

    /// A number as the kind of the pool's entries. If those are integers, it is whole.
    fn as_entry(&mut self, number: Number, real: bool, bindings: &mut Vec<Binding>) -> Arg {
        match number.arg {
            Arg::Integer(integer) if real => Arg::Real(from_real(integer as f64)),
            Arg::Real(word) if !real => Arg::Integer(to_real(word) as i64),
            Arg::Local(local) if real && !number.real => {
                let integer = self.ir.add(NodeKind::Load(local), Type::INTEGER, number.span);
                let converted = self.real(integer);
                self.arg(converted, bindings)
            }
            Arg::Integer(_) | Arg::Real(_) | Arg::Local(_) => number.arg,
        }
    }
}

/// The test that the same integers pass as pass this comparison with a real.
pub(super) fn test_on_integers(compare: Compare, against: f64) -> Test<Word> {
    let below = against.floor() as i64;
    let (compare, against) = match compare {
        _ if against.fract() == 0.0 => (compare, below),
        Compare::Greater | Compare::AtLeast => (Compare::Greater, below),
        Compare::Less | Compare::AtMost => (Compare::AtMost, below),
        // No integer equals a fraction, and none is below the lowest.
        Compare::Equal => (Compare::Less, i64::MIN),
        Compare::NotEqual => (Compare::AtLeast, i64::MIN),
    };
    Test { compare, against }
}
