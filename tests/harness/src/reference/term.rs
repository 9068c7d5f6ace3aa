//! Dice terms and groups, one modifier at a time.

use dicevm_compiler::ir::{Compare, End, Select};
use dicevm_compiler::syntax::{Dice, ExprId, ExprKind, Modifier, Rule, Sides};
use dicevm_vm::rules::{FaceRun, FaceRuns};
use dicevm_vm::{FaceSource, Faces};

use super::order::{Step, in_run_order};
use super::pool::{Die, Pool, Run, Target, Test};
use super::{IN_FORMULAS, Result, Stop, Value, Walker, checked, count};

enum OwnFaces {
    Numbered(u32),
    Listed(Vec<i64>),
    /// Only for a list that is too long to write out.
    Ranged(FaceRuns),
}

/// A list with more faces is not written out.
const MAX_LISTED: u64 = 2000;

/// Each value from `first` to `last`, `copies` times.
pub(super) struct Cards {
    pub first: i64,
    last: i64,
    pub copies: i64,
}

impl Cards {
    pub fn len(&self) -> i64 {
        (self.last - self.first + 1) * self.copies
    }
}

/// A kind of die. Its value is the sum of some draws, each times its weight.
pub(super) struct DieKind {
    faces: OwnFaces,
    weights: &'static [i64],
    bottom: f64,
    top: f64,
}

impl DieKind {
    /// The deck that has a card for each face.
    pub fn cards(&self) -> Vec<Cards> {
        let run = |first, last| Cards { first, last, copies: 1 };
        match &self.faces {
            _ if self.weights.len() > 1 => {
                (1..=6).map(|tens| run(10 * tens + 1, 10 * tens + 6)).collect()
            }
            OwnFaces::Numbered(sides) => vec![run(1, (*sides).into())],
            OwnFaces::Listed(faces) => faces.iter().map(|&face| run(face, face)).collect(),
            OwnFaces::Ranged(faces) => (faces.runs().iter())
                .map(|one| Cards { copies: one.copies.into(), ..run(one.first, one.last) })
                .collect(),
        }
    }
}

impl<'a, S: FaceSource> Walker<'a, '_, S> {
    pub(super) fn roll(&mut self, term: &'a Dice) -> Result<Pool> {
        let len = count(term.count.map_or(Ok(1.0), |id| self.total(id))?)?;
        let kind = self.die_kind(&term.sides)?;
        let mut steps = self.steps(&term.modifiers)?;
        if let Some(usual) = self.rules.order {
            let setting = self.tree.order.as_ref().map(ToString::to_string).unwrap_or_default();
            steps = in_run_order(steps, usual, &setting);
        }

        // A roll-over rolls the term again, with the steps before it, while all the dice are equal.
        let roll_over = steps.iter().position(|step| matches!(step.rule, Rule::RollOver));
        let (each_round, extra_rounds) = roll_over.map_or((0, 0), |at| (at, self.cap));
        let mut pool = Pool::default();
        for _ in 0..=extra_rounds {
            let dice: Vec<_> =
                (0..len).map(|_| self.draw(&kind).map(Die::new)).collect::<Result<_>>()?;
            let all_equal = len >= 2 && dice.iter().all(|die| die.value == dice[0].value);
            let mut round = Pool::of(dice);
            for at in 0..each_round {
                self.modify(&mut round, &steps[at], &steps[..at], &kind)?;
            }
            pool.dice.extend(round.dice);
            pool.target = round.target;
            if !all_equal {
                break;
            }
        }
        for at in each_round..steps.len() {
            self.modify(&mut pool, &steps[at], &steps[..at], &kind)?;
        }

        let has_sort = steps.iter().any(|step| matches!(step.rule, Rule::Sort(_)));
        if self.rules.sorts_highest_first && !has_sort && roll_over.is_none() {
            pool.sort(End::Highest);
        }
        for step in &steps {
            if let Rule::Sort(Some(first)) = step.rule {
                pool.sort(first);
            }
        }
        Ok(pool)
    }

    pub(super) fn die_kind(&mut self, sides: &'a Sides) -> Result<DieKind> {
        let numbered = |sides: u32| (OwnFaces::Numbered(sides), &[1][..], 1, sides.into());
        let listed = |faces: &[i64]| {
            let (bottom, top) = (faces.iter().min().unwrap(), faces.iter().max().unwrap());
            (OwnFaces::Listed(faces.to_vec()), &[1][..], *bottom, *top)
        };
        let (faces, weights, bottom, top) = match sides {
            Sides::Implied(sides) => numbered(*sides),
            Sides::Written(id) => match u32::try_from(count(self.total(*id)?)?) {
                Ok(sides @ 1..) => numbered(sides),
                _ => return Err(Stop::Fails),
            },
            Sides::Fudge(1) => listed(&[-1, 0, 0, 0, 0, 1]),
            Sides::Fudge(_) => listed(&[-1, 0, 1]),
            Sides::Listed(runs) if runs.iter().map(|run| run.count()).sum::<u64>() > MAX_LISTED => {
                let runs = runs.iter().map(|run| FaceRun {
                    first: run.first,
                    last: run.last,
                    copies: run.copies,
                });
                let (bottom, top) = (
                    runs.clone().map(|run| run.first).min(),
                    runs.clone().map(|run| run.last).max(),
                );
                let faces = FaceRuns::new(Vec::from_iter(runs)).unwrap();
                (OwnFaces::Ranged(faces), &[1][..], bottom.unwrap(), top.unwrap())
            }
            Sides::Listed(runs) => {
                listed(&runs.iter().flat_map(|run| run.expanded()).collect::<Vec<_>>())
            }
            Sides::Digits => (OwnFaces::Numbered(6), &[10, 1][..], 11, 66),
            Sides::WithCheckDigit => (OwnFaces::Numbered(6), &[1, 1, 0][..], 2, 12),
            Sides::Coin | Sides::Tens => unreachable!("{IN_FORMULAS}"),
        };
        Ok(DieKind { faces, weights, bottom: checked(bottom as f64)?, top: checked(top as f64)? })
    }

    fn draw(&mut self, kind: &DieKind) -> Result<f64> {
        let faces = match &kind.faces {
            OwnFaces::Numbered(sides) => Faces::Numbered(*sides),
            OwnFaces::Listed(faces) => Faces::Listed(faces),
            OwnFaces::Ranged(faces) => Faces::Ranged(faces),
        };
        let mut sum = 0;
        for weight in kind.weights {
            self.source.draw(faces, 1, |face| sum += face * weight).map_err(|_| Stop::Fails)?;
        }
        Ok(sum as f64)
    }

    fn steps(&mut self, modifiers: &[Modifier]) -> Result<Vec<Step>> {
        let step = |&Modifier { rule, .. }| {
            let numbers = rule.arguments().map(|id| self.total(id)).collect::<Result<_>>()?;
            Ok(Step { rule, numbers })
        };
        modifiers.iter().map(step).collect()
    }

    fn modify(
        &mut self,
        pool: &mut Pool,
        step: &Step,
        earlier: &[Step],
        kind: &DieKind,
    ) -> Result<()> {
        let dice = &mut pool.dice;
        match step.rule {
            Rule::Min(_) => {
                dice.iter_mut().for_each(|die| die.value = die.value.max(step.numbers[0]))
            }
            Rule::Max(_) => {
                dice.iter_mut().for_each(|die| die.value = die.value.min(step.numbers[0]))
            }
            Rule::Explode { .. } | Rule::Threshold { .. } => {
                self.explode(dice, step, earlier, kind)?
            }
            Rule::Implode { .. } => self.implode(dice, step, kind)?,
            Rule::Reroll { .. } => {
                for die in dice.iter_mut().filter(|die| !die.dropped) {
                    die.value = self.reroll(die.value, step, kind)?;
                }
            }
            Rule::Unique { once, point } => {
                let test = step.test_or(point, Test(Compare::AtLeast, f64::MIN));
                self.unique(dice, test, if once { self.cap.min(1) } else { self.cap }, kind)?;
            }
            Rule::Select { .. } | Rule::Target { .. } => return self.select_or_score(pool, step),
            // Flags change no result, and `roll` sees to sorts and the roll-over.
            Rule::Critical { .. } | Rule::Botch | Rule::Sort(_) | Rule::RollOver => return Ok(()),
            Rule::Redraw { .. } | Rule::Pick { .. } | Rule::Score(_) => {
                unreachable!("{IN_FORMULAS}")
            }
        }
        // Values may have changed, so the next keep or drop starts afresh.
        pool.run = Run::default();
        Ok(())
    }

    /// The second number of `e` or `i`, or else the iteration cap.
    fn own_cap(&self, step: &Step) -> Result<usize> {
        let cap = step.numbers.get(1).map_or(Ok(self.cap as usize), |&cap| count(cap))?;
        if cap <= self.cap as usize { Ok(cap) } else { Err(Stop::Fails) }
    }

    fn reroll(&mut self, mut value: f64, step: &Step, kind: &DieKind) -> Result<f64> {
        let Rule::Reroll { once, point } = step.rule else { unreachable!("this is no reroll") };
        let test = step.test_or(point, Test(Compare::Equal, kind.bottom));
        for _ in 0..self.cap.min(if once { 1 } else { self.rules.max_rerolls }) {
            if !test.passes(value) {
                break;
            }
            value = self.draw(kind)?;
        }
        Ok(value)
    }

    fn unique(&mut self, dice: &mut [Die], test: Test, cap: u32, kind: &DieKind) -> Result<()> {
        for index in 0..dice.len() {
            for _ in 0..cap {
                let Die { value, dropped, .. } = dice[index];
                let repeats = || dice[..index].iter().any(|left| left.value == value);
                if dropped || !test.passes(value) || !repeats() {
                    break;
                }
                dice[index].value = self.draw(kind)?;
            }
        }
        Ok(())
    }

    fn implode(&mut self, dice: &mut [Die], step: &Step, kind: &DieKind) -> Result<()> {
        let (up_to, cap) = (step.first_or(1.0), self.own_cap(step)?);
        for die in dice.iter_mut().filter(|die| !die.dropped && !die.exploded) {
            let mut newest = die.value;
            for _ in 0..cap {
                if newest > up_to {
                    break;
                }
                newest = self.draw(kind)?;
                die.value = checked(die.value - newest)?;
            }
        }
        Ok(())
    }

    fn explode(
        &mut self,
        dice: &mut Vec<Die>,
        step: &Step,
        earlier: &[Step],
        kind: &DieKind,
    ) -> Result<()> {
        let (compound, penetrate, test) = match step.rule {
            Rule::Explode { compound, penetrate, point } => {
                (compound, penetrate, step.test_or(point, Test(Compare::Equal, kind.top)))
            }
            _ => (true, false, Test(Compare::AtLeast, step.first_or(kind.top))),
        };
        let cap = self.own_cap(step)?;
        let last_reroll = earlier.iter().rfind(|step| matches!(step.rule, Rule::Reroll { .. }));
        for mut die in std::mem::take(dice) {
            let (mut extras, mut tested) = (Vec::new(), die.value);
            while !die.dropped && test.passes(tested) && extras.len() < cap {
                tested = self.draw(kind)?;
                if self.rules.rerolls_extra_faces
                    && let Some(reroll) = last_reroll
                {
                    tested = self.reroll(tested, reroll, kind)?;
                }
                extras.push(tested - f64::from(penetrate));
                die.exploded = true;
            }
            if compound {
                die.value = checked(extras.drain(..).fold(die.value, |sum, extra| sum + extra))?;
            }
            dice.push(die);
            dice.extend(extras.into_iter().map(|value| Die { value, ..die }));
        }
        Ok(())
    }

    fn select_or_score(&self, pool: &mut Pool, step: &Step) -> Result<()> {
        if let Rule::Target { success, failure } = step.rule {
            pool.target = Some(Target {
                success: Test(success.compare, step.numbers[0]),
                failure: failure.map(|failure| Test(failure.compare, step.numbers[1])),
            });
        }
        self.select(&mut pool.run, &mut pool.dice, step)
    }

    fn select<'d>(
        &self,
        run: &mut Run,
        dice: impl IntoIterator<Item = &'d mut Die>,
        step: &Step,
    ) -> Result<()> {
        if let Rule::Select { keep, end, .. } = step.rule {
            let (count, ranking) = (count(step.first_or(1.0))?, self.rules.ranking(keep, end));
            run.select(dice, Select { keep, end, count, ranking });
        }
        Ok(())
    }

    pub(super) fn group(&mut self, members: &[ExprId], modifiers: &[Modifier]) -> Result<Value> {
        let mut steps = self.steps(modifiers)?;
        let selects = |step: &Step| matches!(step.rule, Rule::Select { .. });
        // The keeps and drops of a group with one member rank all the dice inside that member.
        if members.len() == 1 && steps.iter().any(selects) {
            let (mut terms, mut run) = (Vec::new(), Run::default());
            self.roll_ahead(members[0], &mut terms)?;
            for step in steps.extract_if(.., |step| selects(step)) {
                self.select(
                    &mut run,
                    terms.iter_mut().flat_map(|(_, pool)| &mut pool.dice),
                    &step,
                )?;
            }
            self.rolled_ahead.extend(terms);
        }
        let dice = members.iter().map(|&id| self.total(id).map(Die::new)).collect::<Result<_>>()?;
        let mut pool = Pool::of(dice);
        steps.iter().try_for_each(|step| self.select_or_score(&mut pool, step))?;
        pool.value()
    }

    /// Rolls every term in an expression, from the left.
    fn roll_ahead(&mut self, id: ExprId, terms: &mut Vec<(ExprId, Pool)>) -> Result<()> {
        if let ExprKind::Dice(term) = &self.tree[id].kind {
            terms.push((id, self.roll(term)?));
            return Ok(());
        }
        // The die of a deck is no term.
        if matches!(&self.tree[id].kind, ExprKind::Call { function, .. } if function.doc.word == "deal")
        {
            return Err(Stop::Abstains);
        }
        let mut children = Vec::new();
        self.tree[id].for_each_child(|child| children.push(child));
        children.into_iter().try_for_each(|child| self.roll_ahead(child, terms))
    }
}
