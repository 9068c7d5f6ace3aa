//! Why there are no odds, and how to say so.

use dicevm_compiler::ir::Fault;
use dicevm_compiler::{Code, Diagnostic, Remedy, Span};

use crate::tails::MIN_KEPT;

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
    /// Fractions were asked of a `while` that can reach its cap.
    EndlessLoop(Span),
    /// The conditions keep no trial, or too few for floats.
    NeverGiven {
        span: Span,
        in_floats: bool,
    },
    TooCostly(Span),
    /// The odds have no method for this.
    Unsupported {
        what: &'static str,
        span: Span,
    },
    /// Something failed that was worked out before it was known to be needed. This never leaves the
    /// crate, since the work is then done again in order.
    TooEager,
    Cancelled,
    /// The IR has an error in it.
    Invalid,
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
            .remedy(Remedy::UseFloats),
            Self::EndlessLoop(span) => Diagnostic::new(
                Code::EndlessTail,
                span,
                "this loop can go on until its cap, so it has no table of fractions",
            )
            .hint("do without fractions, or end the loop after a number of turns")
            .remedy(Remedy::UseFloats),
            Self::NeverGiven { span, in_floats } => {
                let never =
                    Diagnostic::new(Code::NeverGiven, span, "no trial meets the conditions");
                match in_floats {
                    true => never.hint(format!(
                        "a chance below {MIN_KEPT:e} counts as none, except in fractions"
                    )),
                    false => never,
                }
            }
            Self::TooCostly(span) => Diagnostic::new(
                Code::TooCostly,
                span,
                "the exact odds of this pass the limit on work or memory",
            )
            .hint(simulate)
            .remedy(Remedy::Simulate),
            Self::Unsupported { what, span } => {
                Diagnostic::new(Code::TooCostly, span, format!("there are no exact odds of {what}"))
                    .hint(simulate)
                    .remedy(Remedy::Simulate)
            }
            Self::Cancelled => {
                Diagnostic::new(Code::TooCostly, None, "the calculation was cancelled")
                    .hint(simulate)
                    .remedy(Remedy::Simulate)
            }
            Self::TooEager | Self::Invalid => {
                Diagnostic::new(Code::WrongType, None, "this has no odds of its own")
            }
        }
    }
}

fn rounded(chance: f64) -> f64 {
    (chance * 1e9).round() / 1e9
}
