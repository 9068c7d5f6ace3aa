//! A term as the lifter describes it, and as `expand` writes it out.

use super::contents::Change;
use super::faces::FaceValues;
use super::kept::Entry;
use super::loop_bound::LoopBound;
use super::range::Range;
use super::value::{Bounded, Form};
use crate::rules::{Selector, Test};

/// How to roll a term: take each die, pass it through the stages, and feed it to the pool.
#[derive(Debug)]
pub(in crate::batch) struct TermPlan {
    pub(super) dice: Dice,
    /// The die of every draw that a stage makes.
    pub(super) die: FaceValues,
    pub(super) stages: Vec<Stage>,
    /// The bound on the extra rounds, if the term rolls over.
    pub(super) roll_over: Option<LoopBound>,
    /// The lanes that roll the term.
    pub(super) live: Bounded,
    /// The instruction that a failure is reported at.
    pub(super) at: usize,
    /// Every number that the fields above refer to.
    pub(super) operands: Vec<Bounded>,
}

impl TermPlan {
    /// Whether one die may well be drawn again many times.
    pub(super) fn may_redraw_long(&self) -> bool {
        let of_stage = |stage: &Stage| match *stage {
            Stage::Change(_) | Stage::Filter { .. } | Stage::Ranked(_) => [None, None],
            Stage::Picked(Picked { bound, .. }) => [Some(bound), None],
            Stage::Reroll(Reroll { again, .. })
            | Stage::Unique(again)
            | Stage::Implode { extra: again, .. } => [Some(again.bound), None],
            Stage::Explode(Explosion { extra, ref reroll, .. }) => {
                [Some(extra.bound), reroll.as_ref().map(|reroll| reroll.again.bound)]
            }
        };
        let bounds = self.stages.iter().flat_map(of_stage).flatten();
        bounds.chain(self.roll_over).any(LoopBound::is_long)
    }
}

/// The dice that a term starts with.
#[derive(Debug)]
pub(super) enum Dice {
    /// Their die lacks some faces of the term's if a reroll is folded into it.
    Drawn { count: Bounded, die: FaceValues },
    /// The kept entries of another pool.
    Given { entries: Vec<Entry>, form: Form },
}

/// A modifier that is applied to each die as it is drawn.
#[derive(Debug, Clone)]
pub(super) enum Stage {
    Change(Change),
    Reroll(Reroll),
    Unique(Redraws),
    /// `values` is the range of a die afterwards.
    Implode {
        extra: Redraws,
        values: Range,
    },
    Explode(Explosion),
    /// Keeps the dice that pass any of the tests, or drops them.
    Filter {
        tests: Vec<Test<Bounded>>,
        keep: bool,
    },
    Picked(Picked),
    Ranked(Ranked),
}

/// An act on dice that are picked by rank. Each die waits here until all the others have come.
#[derive(Debug, Clone)]
pub(super) struct Ranked {
    pub selectors: Vec<Selector<Bounded>>,
    pub act: SingleAct,
}

/// An [`Act`](crate::rules::Act) that picks only once.
#[derive(Debug, Clone, Copy)]
pub(super) enum SingleAct {
    Filter { keep: bool },
    Reroll,
    AddOne,
}

/// A reroll or an explosion that has several tests, or a quota.
#[derive(Debug, Clone)]
pub(super) struct Picked {
    /// A die draws again while it passes any of these.
    pub tests: Vec<Test<Bounded>>,
    /// On the draws for one die.
    pub bound: LoopBound,
    /// On the draws for the whole term.
    pub quota: Option<Bounded>,
    pub adds_dice: bool,
}

/// Draws for as long as a value passes the test.
#[derive(Debug, Clone, Copy)]
pub(super) struct Redraws {
    pub test: Test<Bounded>,
    /// On the draws for one die.
    pub bound: LoopBound,
}

/// Replaces a value with a draw of `die`.
#[derive(Debug, Clone)]
pub(super) struct Reroll {
    pub again: Redraws,
    pub die: FaceValues,
}

/// Draws extra faces. Those that are extra dice go through the later stages only.
#[derive(Debug, Clone)]
pub(super) struct Explosion {
    pub extra: Redraws,
    /// The range of a die afterwards, if the faces are added to it.
    pub compound: Option<Range>,
    pub penetrate: bool,
    pub reroll: Option<Reroll>,
    /// The most dice that can start it.
    pub max_dice: i64,
    /// The bound on the extra faces of the whole term, if no die can reach its cap.
    pub term_bound: Option<LoopBound>,
}
