//! Dice terms and modifiers, as they are written.

use dicevm_vm::arithmetic::Compare;
use dicevm_vm::rules::End;

use super::ExprId;
use crate::Span;

/// A dice term. Shorthands such as `B4` and `8k6` are spelt out in it.
#[derive(Debug)]
pub struct Dice {
    pub count: Option<ExprId>,
    pub sides: Sides,
    /// The count and the kind of die.
    pub head: Span,
    /// As written, after those that a shorthand implies.
    pub modifiers: Vec<Modifier>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sides {
    /// Implied by `d`, `d%` or a shorthand.
    Implied(u32),
    Written(ExprId),
    /// `dF.1` has one face of each sign, and `dF.2` two.
    Fudge(u8),
    Listed(Vec<i64>),
    /// `d66` in `classic`.
    Digits,
    /// `d666` in `classic`.
    Checked,
}

#[derive(Debug, Clone, Copy)]
pub struct Modifier {
    pub rule: Rule,
    pub span: Span,
}

#[derive(Debug, Clone, Copy)]
pub enum Rule {
    Min(ExprId),
    Max(ExprId),
    Explode {
        compound: bool,
        penetrate: bool,
        point: Option<Point>,
    },
    /// `e`: compounds from a face up.
    Threshold {
        from: Option<ExprId>,
        cap: Option<ExprId>,
    },
    Implode {
        up_to: Option<ExprId>,
        cap: Option<ExprId>,
    },
    RollOver,
    Reroll {
        once: bool,
        point: Option<Point>,
    },
    Unique {
        once: bool,
        point: Option<Point>,
    },
    Select {
        keep: bool,
        end: End,
        count: Option<ExprId>,
    },
    Target {
        success: Point,
        failure: Option<Point>,
    },
    Critical {
        end: End,
        point: Option<Point>,
    },
    /// The mark that a stress die puts on a first face of 1.
    Botch,
    /// With the end that comes first, or `None` for `ns`.
    Sort(Option<End>),
}

/// A compare point.
#[derive(Debug, Clone, Copy)]
pub struct Point {
    pub compare: Compare,
    pub value: ExprId,
    /// Empty where the operator is implied.
    pub operator: Span,
}

impl Rule {
    /// The modifier's numbers, in written order.
    pub fn arguments(self) -> impl Iterator<Item = ExprId> {
        let value = |point: Option<Point>| point.map(|point| point.value);
        let arguments = match self {
            Self::Min(bound) | Self::Max(bound) => [Some(bound), None],
            Self::Explode { point, .. } | Self::Reroll { point, .. } => [value(point), None],
            Self::Unique { point, .. } | Self::Critical { point, .. } => [value(point), None],
            Self::Threshold { from: face, cap } | Self::Implode { up_to: face, cap } => [face, cap],
            Self::Select { count, .. } => [count, None],
            Self::Target { success, failure } => [Some(success.value), value(failure)],
            Self::RollOver | Self::Botch | Self::Sort(_) => [None, None],
        };
        arguments.into_iter().flatten()
    }

    /// The modifier's word in the [catalog](crate::catalog).
    pub fn word(self) -> &'static str {
        match self {
            Self::Min(_) => "min",
            Self::Max(_) => "max",
            Self::Explode { compound: false, penetrate, .. } => ["!", "!p"][usize::from(penetrate)],
            Self::Explode { compound: true, penetrate, .. } => {
                ["!!", "!!p"][usize::from(penetrate)]
            }
            Self::Threshold { .. } => "e",
            Self::Implode { .. } => "i",
            Self::RollOver => "aro",
            Self::Reroll { once, .. } => ["r", "ro"][usize::from(once)],
            Self::Unique { once, .. } => ["u", "uo"][usize::from(once)],
            Self::Select { keep: true, end, .. } => ["kl", "kh"][end as usize],
            Self::Select { keep: false, end, .. } => ["dl", "dh"][end as usize],
            Self::Target { success, .. } => success.compare.symbol(),
            Self::Critical { end, .. } => ["cf", "cs"][end as usize],
            Self::Botch => "cf",
            Self::Sort(first) => first.map_or("ns", |first| ["sa", "sd"][first as usize]),
        }
    }
}
