//! Makes a prepared term from its instructions, and works out its worst case.
//!
//! The worst case is for one initial die. With a cap of 1000, a die of `5d10!kh3` may become 1001
//! entries. It then takes 1001 draws, one visit by the explosion, and 1001 each by the keep and the
//! query: 3004 steps of work. So the term cannot fail while 15,020 are left.

use smallvec::SmallVec;

use super::die::RangeDie;
use super::reading::{Keeps, Reading};
use super::stage::{Action, RollOver, Stage};
use super::term::{Route, Term};
use crate::rules::{Arg, Die, Local, Modifier, Query, Scoring};
use crate::word::Word;
use crate::{Limits, Op, Program};

/// A term with more modifiers is not prepared. So its lists are inline, and to prepare it again for
/// other arguments allocates nothing.
pub(super) const MAX_MODIFIERS: usize = 6;

/// Neither the sum of a term nor its offset is further from 0 than this, so together they fit.
const MAX_MAGNITUDE: u64 = 1 << 61;

/// Prepares the term that starts `at`, with these values of the locals, and gives the
/// instruction after it. `None` if there is no term there, if it has a rule that needs the tray,
/// or if an argument is at fault.
pub(super) fn prepare(
    program: &Program,
    at: usize,
    local: &mut dyn FnMut(Local) -> Word,
) -> Option<(Term, usize)> {
    let (ops, limits) = (program.ops(), program.limits());
    let mut word = |arg| match arg {
        Arg::Integer(word) | Arg::Real(word) => word,
        Arg::Local(slot) => local(slot),
    };
    if let Op::RollSum(count, sides) = ops[at] {
        let die = RangeDie::new(&Die::Numbered(Arg::Integer(sides.0.into())), limits, word)?;
        let builder = Builder::new(Arg::Integer(count.into()), die, limits);
        return builder.finish(Query::Total, ops, at + 1);
    }
    let Op::Roll(count, die) = &ops[at] else { return None };
    let mut builder = Builder::new(*count, RangeDie::new(die, limits, &mut word)?, limits);
    let mut first = at + 1;
    if let [Op::Rounds(cap), Op::EndRounds, ..] = ops[first..] {
        builder.roll_over(cap.0);
        first += 2;
    }
    for (at, op) in ops.iter().enumerate().skip(first).take(MAX_MODIFIERS + 1) {
        if let Op::Query(query) = op {
            return builder.finish(query.resolve(limits, word).ok()?, ops, at + 1);
        }
        let Op::Modify(modifier) = op else { break };
        builder.modify(modifier.resolve(limits, &mut word).ok()?)?;
    }
    None
}

/// Passes over the instruction at `next` if it adds a constant that cannot make a term overflow,
/// and gives that constant.
pub(super) fn take_offset(ops: &[Op], next: &mut usize) -> Word {
    let Some(&Op::Offset(by)) = ops.get(*next) else { return 0 };
    if by.unsigned_abs() > MAX_MAGNITUDE {
        return 0;
    }
    *next += 1;
    by
}

/// A term whose modifiers are being read.
struct Builder<'a> {
    limits: &'a Limits,
    count: Arg,
    die: RangeDie,
    roll_over: Option<RollOver>,
    stages: SmallVec<[Stage; MAX_MODIFIERS]>,
    keeps: Keeps,
    scoring: Option<Scoring>,
    /// How many modifiers have visited the entries since the last stage.
    visits: u64,
    worst: WorstCase,
}

/// The most that can come of one initial die. The arithmetic saturates.
struct WorstCase {
    entries: u64,
    work: u64,
    /// How far from 0 the value of an entry can be.
    magnitude: u64,
}

impl<'a> Builder<'a> {
    fn new(count: Arg, die: RangeDie, limits: &'a Limits) -> Self {
        let worst = WorstCase { entries: 1, work: 1, magnitude: die.magnitude() };
        let (stages, keeps) = Default::default();
        Self { limits, count, die, roll_over: None, stages, keeps, scoring: None, visits: 0, worst }
    }

    /// Each modifier, and the query, costs a step for every entry.
    fn visit(&mut self) {
        self.visits += 1;
        self.worst.work = self.worst.work.saturating_add(self.worst.entries);
    }

    fn roll_over(&mut self, cap: u32) {
        self.roll_over = Some(RollOver::new(cap, self.limits));
        let rounds = 1 + u64::from(cap);
        (self.worst.entries, self.worst.work) = (rounds, rounds);
    }

    fn modify(&mut self, modifier: Modifier<Word>) -> Option<()> {
        self.visit();
        let action = match modifier {
            Modifier::Min(floor) => Action::Clamp(floor, Word::MAX),
            Modifier::Max(ceiling) => Action::Clamp(Word::MIN, ceiling),
            Modifier::Reroll(rule) => Action::reroll(rule, self.limits)?,
            Modifier::Explode(rule) => Action::explode(rule, self.limits)?,
            Modifier::Select(rule) => return self.keeps.push(rule),
            Modifier::Target(rule) => {
                self.scoring = Some(rule.scoring());
                return Some(());
            }
            // Only a detailed roll shows these.
            Modifier::Critical(..) | Modifier::Sort(_) => return Some(()),
            Modifier::Widen | Modifier::Implode(_) | Modifier::Unique(_) | Modifier::Adjust(..) => {
                return None;
            }
            Modifier::Pick(_) | Modifier::Act(_) | Modifier::Quota(_) => return None,
        };
        // The buffer marks no drops, and has its extra dice at the end and not in their places.
        if !self.keeps.is_empty() || (action.depends_on_order() && self.adds_dice()) {
            return None;
        }
        self.allow_for(action);
        self.stages.push(Stage { action, visits: std::mem::take(&mut self.visits) });
        Some(())
    }

    fn adds_dice(&self) -> bool {
        self.worst.entries > 1
    }

    fn allow_for(&mut self, action: Action) {
        let WorstCase { entries, work, magnitude } = &mut self.worst;
        let draws = entries.saturating_mul(action.max_draws());
        *work = work.saturating_add(draws);
        match action {
            Action::Clamp(floor, ceiling) => {
                let moved = [floor.max(0), ceiling.min(0)].map(Word::unsigned_abs);
                *magnitude = moved.into_iter().fold(*magnitude, u64::max);
            }
            Action::Reroll(_) => {}
            Action::Explode(..) => *entries = entries.saturating_add(draws),
            Action::Compound(..) => *magnitude = magnitude.saturating_mul(1 + action.max_draws()),
        }
    }

    /// `next` is the instruction after the query.
    fn finish(mut self, query: Query<Word>, ops: &[Op], mut next: usize) -> Option<(Term, usize)> {
        self.visit();
        let WorstCase { entries, work, magnitude } = self.worst;
        let max_count = (self.limits.dice as u64 / entries)
            .min(MAX_MAGNITUDE / magnitude.saturating_mul(entries))
            .min(u64::MAX / work);
        let len = self.count.constant().filter(|_| !self.adds_dice());
        let len = len.map(|len| self.limits.check_count(len)).transpose().ok()?;
        let reading = Reading::new(self.keeps, self.scoring, query, len)?;
        let offset = take_offset(ops, &mut next);
        let Self { count, die, roll_over, stages, visits: last_visits, .. } = self;
        let route = Route::new(roll_over, &stages, &reading);
        let term = Term {
            route,
            count,
            die,
            roll_over,
            stages,
            last_visits,
            reading,
            offset,
            max_count,
            max_work: work,
        };
        Some((term, next))
    }
}
