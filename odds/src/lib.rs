//! Exact distributions of typed IR. It knows nothing of bytecode or random numbers.
//!
//! This is an inner crate: only `dicevm` promises a stable API.

#![deny(clippy::wildcard_enum_match_arm)]

mod budget;
mod context;
mod dist;
mod distribution;
mod fraction;
mod intern;
mod pool;
mod solve;
mod tree;
mod weight;

use std::sync::atomic::AtomicBool;

use dicevm_compiler::ir::{Fault, Ir, NodeId};
use dicevm_compiler::{Code, Diagnostic, Span};
pub use distribution::Distribution;
pub use fraction::Fraction;
pub use weight::Weight;

use crate::budget::Memory;
use crate::context::Context;
use crate::tree::{Statements, Tree};

/// Steps that take a few seconds.
pub const DEFAULT_BUDGET: u64 = 60_000_000;

/// The most that is ever left out of endless tails.
const MAX_TRUNCATED: f64 = 1e-15;

/// How many more times a tail is followed for the sake of a value that decides the mean.
const EXTRA_CUTS: usize = 2;

/// What an answer takes, besides its rows.
const OUTPUT_MEMORY: Memory = Memory::words(64);
const ROW_MEMORY: Memory = Memory::words(4);

/// What to work out, and how much may be spent on it.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub ir: &'a Ir,
    /// Empty for the defaults.
    pub inputs: &'a [i64],
    pub budget: u64,
    pub cancel: Option<&'a AtomicBool>,
}

/// Why there is no answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    /// The roll can fail, with this chance if it is known.
    Fails {
        fault: Fault,
        span: Span,
        chance: Option<f64>,
    },
    /// Fractions were asked of an endless tail.
    Endless(Span),
    TooCostly(Span),
    /// The odds have no method for this, which no notation gives.
    Unsupported {
        what: &'static str,
        span: Span,
    },
    Cancelled,
    /// The IR has an error in it.
    Invalid,
}

impl Request<'_> {
    /// The distribution of each output. One budget covers them all.
    pub fn outputs<W: Weight>(&self) -> Result<Vec<Distribution<W>>, Refusal> {
        let outputs: Vec<NodeId> = self.ir.outputs().map(|output| output.value).collect();
        let (cx, statements) = (&mut Context::new(self), &Statements::new(self.ir));
        let mut memory = Memory::default();
        let answers = outputs.iter().enumerate().map(|(index, &output)| {
            cx.span = self.ir[output].span;
            // Once is enough to find the faults of `let`s that no output uses.
            let tree = match index {
                0 => Tree::of_trial(cx, statements, &[output])?,
                _ => Tree::of_node(cx, statements, output)?,
            };
            let answer = self.distribution(cx, &tree, output)?;
            memory = memory + OUTPUT_MEMORY + ROW_MEMORY * answer.pmf.len();
            cx.check_memory(memory).map(|()| answer)
        });
        let answers: Result<_, _> = answers.collect();
        match answers {
            // A trial fails if any of its outputs does.
            Err(Refusal::Fails { fault, span, chance }) if outputs.len() > 1 => {
                let all = Tree::of_trial(cx, statements, &outputs)
                    .and_then(|tree| solve::solve::<f64>(cx, &tree));
                Err(Refusal::Fails {
                    fault,
                    span,
                    chance: chance.and(all.ok()).map(|all| all.failed),
                })
            }
            answers => answers,
        }
    }

    /// The distribution of each node on its own, as if it were always reached. Each has the whole
    /// budget.
    pub fn nodes<W: Weight>(
        self,
        nodes: impl Iterator<Item = NodeId>,
    ) -> impl Iterator<Item = Result<Distribution<W>, Refusal>> {
        let statements = Statements::new(self.ir);
        nodes.map(move |node| {
            let cx = &mut Context::new(&self);
            let tree = Tree::of_node(cx, &statements, node)?;
            self.distribution(cx, &tree, node)
        })
    }

    fn distribution<W: Weight>(
        &self,
        cx: &mut Context<'_>,
        tree: &Tree,
        node: NodeId,
    ) -> Result<Distribution<W>, Refusal> {
        let kind = self.ir[node].ty.kind();
        let solve = |cx: &mut Context<'_>, negligible: f64| {
            (cx.negligible, cx.truncated) = (negligible, 0.0);
            let words = solve::solve::<W>(cx, tree)?;
            // Long fractions take longer to reduce and print than to find.
            cx.spend(W::loop_cost(8 * words.len(), words.weight_memory()))?;
            match cx.fault {
                Some((fault, span)) => Err(Refusal::Fails {
                    fault,
                    span,
                    chance: Some(words.failed).filter(|chance| *chance > 0.0),
                }),
                None => Ok(words.map(|&word| kind.key(word))),
            }
        };
        let mut negligible = 1e-20;
        let mut coarse = solve(cx, negligible)?;
        if cx.truncated == 0.0 {
            return Ok(Distribution::new(kind, coarse, |_, _| true, 0.0));
        }
        // Near where a tail is cut, chances are too low. So cut at two depths, and keep a chance
        // that is far above all that was cut, or that the deeper cut did not change.
        let mut cut_deeper = |cx: &mut Context<'_>| {
            negligible *= 1e-11;
            let fine = solve(cx, negligible)?;
            let settled = |key: i128, chance: f64| {
                let before = coarse.get(&key).map_or(0.0, W::to_f64);
                chance > cx.truncated * 1e10
                    || (coarse.get(&key).is_some() && (chance - before).abs() <= chance * 1e-11)
            };
            let answer = Distribution::new(kind, fine.clone(), settled, cx.truncated);
            coarse = fine;
            Ok(answer)
        };
        let mut answer = cut_deeper(cx)?;
        while answer.truncated > MAX_TRUNCATED {
            answer = cut_deeper(cx)?;
        }

        // In `d6!! > 200` the whole mean lies in a value that is not yet settled. It is worth
        // looking further, but no reason to refuse if that fails.
        for _ in 0..EXTRA_CUTS {
            if answer.is_consistent() {
                break;
            }
            match cx.attempt(&mut cut_deeper) {
                Ok(deeper) if deeper.truncated <= MAX_TRUNCATED => answer = deeper,
                Err(Refusal::Cancelled) => return Err(Refusal::Cancelled),
                Ok(_) | Err(_) => break,
            }
        }
        if !answer.is_consistent() {
            answer.drop_unlisted_from_moments();
        }
        Ok(answer)
    }
}

impl Refusal {
    pub fn diagnostic(self) -> Diagnostic {
        let simulate = "a simulation estimates the odds of any roll";
        match self {
            Self::Fails { fault, span, chance } => {
                let chance = match chance {
                    Some(chance @ 1e-6..) => {
                        format!(" with a chance of {} ({:.4}%)", rounded(chance), chance * 100.0)
                    }
                    Some(chance) => format!(" with a chance of {chance:.5e}"),
                    None => String::new(),
                };
                Diagnostic {
                    message: format!("this roll can fail{chance}: {fault}"),
                    ..Diagnostic::from_fault(fault, span)
                }
            }
            Self::Endless(span) => Diagnostic::new(
                Code::EndlessTail,
                span,
                "this has an endless tail, so it has no table of fractions",
            )
            .hint("do without fractions, or limit the extra faces, as in `e6,3`")
            .remedy("use-floats"),
            Self::TooCostly(span) => Diagnostic::new(
                Code::TooCostly,
                span,
                "the exact odds of this pass the limit on work or memory",
            )
            .hint(simulate)
            .remedy("simulate"),
            Self::Unsupported { what, span } => {
                Diagnostic::new(Code::TooCostly, span, format!("there are no exact odds of {what}"))
                    .hint(simulate)
                    .remedy("simulate")
            }
            Self::Cancelled => {
                Diagnostic::new(Code::TooCostly, None, "the calculation was cancelled")
                    .hint(simulate)
                    .remedy("simulate")
            }
            Self::Invalid => Diagnostic::new(Code::WrongType, None, "this has no odds of its own"),
        }
    }
}

fn rounded(chance: f64) -> f64 {
    (chance * 1e9).round() / 1e9
}
