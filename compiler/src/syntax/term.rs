//! Dice terms and modifiers, as they are written.

use dicevm_vm::arithmetic::Compare;
use dicevm_vm::rules::{Arg, ArgRole, Die, End, Weights};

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
    /// Never empty, and no longer in all than the limit on sides, unless it is written out.
    Listed(Vec<FaceRange>),
    /// `d66`, in a dialect that reads it as tens and units.
    Digits,
    /// `d666` in such a dialect: the sum of two dice, and a check digit.
    WithCheckDigit,
    /// 0 for tails, and 1 for heads.
    Coin,
    /// 0, 10 and so on to 90.
    Tens,
}

/// An item in a list of faces: `5`, `1..3` or `1..13:4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FaceRange {
    pub first: i64,
    /// Not below `first`.
    pub last: i64,
    /// How many faces have each value: 1 or more.
    pub copies: u32,
    pub span: Span,
}

impl FaceRange {
    pub fn count(self) -> u64 {
        self.last.abs_diff(self.first).saturating_add(1).saturating_mul(self.copies.into())
    }

    /// Each face in turn.
    pub fn expanded(self) -> impl Iterator<Item = i64> {
        (self.first..=self.last)
            .flat_map(move |face| std::iter::repeat_n(face, self.copies as usize))
    }
}

impl Sides {
    /// The die, unless its sides are written and have to be evaluated.
    pub fn fixed_die(&self) -> Option<Die> {
        Some(match self {
            Self::Written(_) => return None,
            Self::Implied(sides) => Die::Numbered(Arg::Integer((*sides).into())),
            Self::Fudge(1) => Die::Listed([-1, 0, 0, 0, 0, 1].into()),
            Self::Fudge(_) => Die::Listed([-1, 0, 1].into()),
            Self::Listed(runs) => Die::Listed(runs.iter().flat_map(|run| run.expanded()).collect()),
            Self::Digits => Die::Weighted(Weights::Digits),
            Self::WithCheckDigit => Die::Weighted(Weights::SumAndCheckDigit),
            Self::Coin => Die::Listed([0, 1].into()),
            Self::Tens => Die::Listed((0..100).step_by(10).collect()),
        })
    }

    /// The lowest and the highest face of a [fixed die](Sides::fixed_die).
    pub fn extreme_faces(&self) -> Option<(i64, i64)> {
        if let Self::Listed(runs) = self {
            let lowest = runs.iter().map(|run| run.first).min()?;
            return Some((lowest, runs.iter().map(|run| run.last).max()?));
        }
        let die = self.fixed_die()?;
        if let Die::Numbered(sides) = die {
            return Some((1, sides.constant()?));
        }
        let values = die.listed_values()?;
        Some((*values.first()?, *values.last()?))
    }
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
    /// A reroll or an explosion that may stop after one face for each die, or at a quota for the
    /// whole term.
    Redraw {
        adds_dice: bool,
        once: bool,
        quota: Option<ExprId>,
        point: Option<Point>,
    },
    /// An operation on the entries that a selector picks. A run with the same operation is one
    /// modifier, which works on all that any of them picks.
    Pick {
        operation: Operation,
        selector: Selector,
        /// Whether a bracket parts it from the modifier before, so that it starts a run.
        is_apart: bool,
    },
    Score(Score),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Keep,
    Drop,
    Reroll,
    RerollOnce,
    Explode,
    AddOne,
}

#[derive(Debug, Clone, Copy)]
pub enum Selector {
    /// `None` stands for the bottom face.
    Value(Option<Point>),
    Rank(End, ExprId),
}

/// A way to make a total, other than to add the values or to count by a target.
#[derive(Debug, Clone, Copy)]
pub enum Score {
    Parity {
        odd: bool,
    },
    /// A match is worth -1. `None` stands for every die that missed the target.
    Deduct(Option<Point>),
    /// A match is worth minus its face.
    SubtractFace(Point),
    /// The total less the number, or the other way round for a roll that aims under it.
    Margin {
        number: ExprId,
        is_under: bool,
    },
    /// Finds the values that `size` dice show. Unless it `counts` them, it changes nothing.
    Matches {
        counts: bool,
        size: Option<ExprId>,
        point: Option<Point>,
    },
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
        self.arguments_with_roles().map(|(id, _)| id)
    }

    pub fn arguments_with_roles(self) -> impl Iterator<Item = (ExprId, ArgRole)> {
        let with_role = |id: Option<ExprId>, role| id.map(|id| (id, role));
        let value = |id| with_role(id, ArgRole::Value);
        let threshold = |id| with_role(id, ArgRole::Threshold);
        let compared = |point: Option<Point>| threshold(point.map(|point| point.value));
        let arguments = match self {
            Self::Min(bound) | Self::Max(bound) => [value(Some(bound)), None],
            Self::Explode { point, .. } | Self::Reroll { point, .. } => [compared(point), None],
            Self::Unique { point, .. } | Self::Critical { point, .. } => [compared(point), None],
            Self::Threshold { from: face, cap } | Self::Implode { up_to: face, cap } => {
                [threshold(face), with_role(cap, ArgRole::Cap)]
            }
            Self::Select { count, .. } => [with_role(count, ArgRole::Count), None],
            Self::Target { success, failure } => [compared(Some(success)), compared(failure)],
            Self::Redraw { quota, point, .. } => {
                [with_role(quota, ArgRole::Count), compared(point)]
            }
            Self::Pick { selector: Selector::Value(point), .. } => [compared(point), None],
            Self::Pick { selector: Selector::Rank(_, count), .. } => {
                [with_role(Some(count), ArgRole::Count), None]
            }
            Self::Score(Score::Deduct(point)) => [compared(point), None],
            Self::Score(Score::SubtractFace(point)) => [compared(Some(point)), None],
            Self::Score(Score::Margin { number, .. }) => [threshold(Some(number)), None],
            Self::Score(Score::Matches { size, point, .. }) => {
                [with_role(size, ArgRole::SetSize), compared(point)]
            }
            Self::Score(Score::Parity { .. }) => [None, None],
            Self::RollOver | Self::Botch | Self::Sort(_) => [None, None],
        };
        arguments.into_iter().flatten()
    }

    /// Whether it makes the total a count.
    pub fn counts(self) -> bool {
        matches!(
            self,
            Self::Target { .. }
                | Self::Score(Score::Parity { .. } | Score::Matches { counts: true, .. })
        )
    }

    /// The operator of a target with no failure, if it is written. With spaces around it, it would
    /// compare the total instead.
    pub fn lone_target_operator(self) -> Option<Span> {
        let Self::Target { success: Point { operator, .. }, failure: None } = self else {
            return None;
        };
        (operator.start < operator.end).then_some(operator)
    }

    /// The modifier's word in the [catalog](crate::catalog). Those of chat tools have none.
    pub fn word(self) -> Option<&'static str> {
        Some(match self {
            Self::Redraw { .. } | Self::Pick { .. } | Self::Score(_) => return None,
            Self::Min(_) => "min",
            Self::Max(_) => "max",
            Self::Explode { compound: false, penetrate: false, .. } => "!",
            Self::Explode { compound: false, penetrate: true, .. } => "!p",
            Self::Explode { compound: true, penetrate: false, .. } => "!!",
            Self::Explode { compound: true, penetrate: true, .. } => "!!p",
            Self::Threshold { .. } => "e",
            Self::Implode { .. } => "i",
            Self::RollOver => "aro",
            Self::Reroll { once: false, .. } => "r",
            Self::Reroll { once: true, .. } => "ro",
            Self::Unique { once: false, .. } => "u",
            Self::Unique { once: true, .. } => "uo",
            Self::Select { keep: true, end: End::Lowest, .. } => "kl",
            Self::Select { keep: true, end: End::Highest, .. } => "kh",
            Self::Select { keep: false, end: End::Lowest, .. } => "dl",
            Self::Select { keep: false, end: End::Highest, .. } => "dh",
            Self::Target { success, .. } => success.compare.symbol(),
            Self::Critical { end: End::Highest, .. } => "cs",
            Self::Critical { end: End::Lowest, .. } | Self::Botch => "cf",
            Self::Sort(Some(End::Lowest)) => "sa",
            Self::Sort(Some(End::Highest)) => "sd",
            Self::Sort(None) => "ns",
        })
    }
}
