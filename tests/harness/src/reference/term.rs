//! Dice terms and groups, a modifier at a time.

use dicevm_compiler::Dialect;
use dicevm_compiler::ir::{Compare, End};
use dicevm_compiler::syntax::*;
use dicevm_vm::{FaceSource, Faces};

use super::pool::{Die, Pool, Test, select};
use super::{Result, Stop, Value, Walker, checked, count};

/// A modifier, and its numbers in written order.
struct Step(Rule, Vec<f64>);

impl Step {
    /// Its `nth` compare point, or else the default.
    fn test(&self, point: Option<Point>, nth: usize, default: Test) -> Test {
        point.map_or(default, |point| Test(point.compare, self.1[nth]))
    }

    fn first_or(&self, default: f64) -> f64 {
        self.1.first().copied().unwrap_or(default)
    }

    /// Its kind, and its place among modifiers of that kind.
    fn kind(&self) -> (&'static str, usize) {
        match self.0 {
            Rule::Min(_) => ("min", 0),
            Rule::Max(_) => ("max", 0),
            Rule::Explode { .. } | Rule::Threshold { .. } => ("explode", 0),
            Rule::Implode { .. } => ("explode", 1),
            Rule::RollOver => ("explode", 2),
            Rule::Reroll { .. } => ("reroll", 0),
            Rule::Unique { .. } => ("unique", 0),
            Rule::Select { keep, .. } => (if keep { "keep" } else { "drop" }, 0),
            _ => ("last", 0),
        }
    }
}

/// A kind of die: the sum of some draws, each with a weight.
struct Kind<'a> {
    faces: Faces<'a>,
    weights: &'static [i64],
    bottom: f64,
    top: f64,
}

impl<'a, S: FaceSource> Walker<'a, S> {
    pub(super) fn roll(&mut self, term: &'a Dice) -> Result<Pool> {
        let len = count(term.count.map_or(Ok(1.0), |id| self.total(id))?)?;
        let kind = self.kind(&term.sides)?;
        let mut steps = self.steps(&term.modifiers)?;
        self.put_in_run_order(&mut steps);
        let roll_over = steps.iter().position(|step| matches!(step.0, Rule::RollOver));

        let mut pool = Pool::default();
        for _ in 0..=roll_over.map_or(0, |_| self.cap) {
            let dice: Vec<_> =
                (0..len).map(|_| self.draw(&kind).map(Die::new)).collect::<Result<_>>()?;
            let all_equal = len >= 2 && dice.iter().all(|die| die.value == dice[0].value);
            let mut round = Pool { dice, target: None };
            for done in 0..roll_over.unwrap_or(0) {
                self.modify(&mut round, &steps[..=done], &kind)?;
            }
            pool.dice.extend(round.dice);
            if !all_equal {
                break;
            }
        }
        for done in roll_over.unwrap_or(0)..steps.len() {
            self.modify(&mut pool, &steps[..=done], &kind)?;
        }
        let keeps_order = |step: &Step| matches!(step.0, Rule::Sort(_) | Rule::RollOver);
        if self.tree.dialect == Dialect::Rollem && !steps.iter().any(keeps_order) {
            pool.dice.sort_by(|a, b| b.value.total_cmp(&a.value));
        }
        Ok(pool)
    }

    fn kind(&mut self, sides: &'a Sides) -> Result<Kind<'a>> {
        let numbered = |sides: u32| (Faces::Numbered(sides), &[1][..], 1, sides.into());
        let listed = |faces: &'a [i64]| {
            let (bottom, top) = (faces.iter().min().unwrap(), faces.iter().max().unwrap());
            (Faces::Listed(faces), &[1][..], *bottom, *top)
        };
        let (faces, weights, bottom, top) = match sides {
            Sides::Implied(sides) => numbered(*sides),
            Sides::Written(id) => match u32::try_from(count(self.total(*id)?)?) {
                Ok(sides @ 1..) => numbered(sides),
                _ => return Err(Stop::Fails),
            },
            Sides::Fudge(1) => listed(&[-1, 0, 0, 0, 0, 1]),
            Sides::Fudge(_) => listed(&[-1, 0, 1]),
            Sides::Listed(faces) => listed(faces),
            Sides::Digits => (Faces::Numbered(6), &[10, 1][..], 11, 66),
            Sides::Checked => (Faces::Numbered(6), &[1, 1, 0][..], 2, 12),
        };
        Ok(Kind { faces, weights, bottom: checked(bottom as f64)?, top: checked(top as f64)? })
    }

    fn draw(&mut self, kind: &Kind<'_>) -> Result<f64> {
        let mut sum = 0;
        for weight in kind.weights {
            self.source
                .draw(kind.faces, 1, |face| sum += face * weight)
                .map_err(|_| Stop::Fails)?;
        }
        Ok(sum as f64)
    }

    fn steps(&mut self, modifiers: &[Modifier]) -> Result<Vec<Step>> {
        let selections = modifiers.iter().filter(|one| matches!(one.rule, Rule::Select { .. }));
        // The manual does not say how two of them share equal dice there.
        if self.tree.dialect == Dialect::D7 && selections.count() > 1 {
            return Err(Stop::Abstains);
        }
        let step = |&Modifier { rule, .. }| {
            Ok(Step(rule, rule.arguments().map(|id| self.total(id)).collect::<Result<_>>()?))
        };
        modifiers.iter().map(step).collect()
    }

    fn put_in_run_order(&self, steps: &mut Vec<Step>) {
        let setting = self.tree.order.as_ref().map(ToString::to_string).unwrap_or_default();
        let usual = match self.tree.dialect {
            Dialect::D7 => ["reroll", "explode", "min", "max", "unique", "keep", "drop", "last"],
            _ => ["min", "max", "explode", "reroll", "unique", "keep", "drop", "last"],
        };
        let mut named = setting.split(',');
        let order =
            usual.map(|kind| if setting.contains(kind) { named.next() } else { Some(kind) });
        let find = |wanted: &dyn Fn(&Step) -> bool| steps.iter().position(wanted);
        let explosion = find(&|step| step.kind() == ("explode", 0))
            .or(find(&|step| step.kind().0 == "explode"));

        let mut placed: Vec<_> = steps.drain(..).enumerate().collect();
        placed.sort_by_key(|(written, step)| {
            let place = match (step.kind().0, setting == "written") {
                ("last", _) => Some(usize::MAX),
                ("explode", true) => explosion,
                (_, true) => Some(*written),
                (kind, false) => order.iter().position(|other| *other == Some(kind)),
            };
            (place, step.kind().1)
        });
        steps.extend(placed.into_iter().map(|(_, step)| step));
    }

    /// Runs the last of the steps so far.
    fn modify(&mut self, pool: &mut Pool, so_far: &[Step], kind: &Kind<'_>) -> Result<()> {
        let step = so_far.last().unwrap();
        let dice = &mut pool.dice;
        match step.0 {
            Rule::Min(_) => dice.iter_mut().for_each(|die| die.value = die.value.max(step.1[0])),
            Rule::Max(_) => dice.iter_mut().for_each(|die| die.value = die.value.min(step.1[0])),
            Rule::Explode { .. } | Rule::Threshold { .. } => self.explode(dice, so_far, kind)?,
            Rule::Implode { .. } => {
                let (up_to, cap) = (step.first_or(1.0), self.own_cap(step)?);
                for die in dice.iter_mut().filter(|die| !die.dropped && !die.chained) {
                    let mut newest = die.value;
                    for _ in 0..cap {
                        if newest <= up_to {
                            newest = self.draw(kind)?;
                            die.value = checked(die.value - newest)?;
                        }
                    }
                }
            }
            Rule::Reroll { .. } => {
                for die in dice.iter_mut().filter(|die| !die.dropped) {
                    die.value = self.reroll(die.value, step, kind)?;
                }
            }
            Rule::Unique { once, point } => {
                let test = step.test(point, 0, Test(Compare::AtLeast, f64::MIN));
                for index in 0..dice.len() {
                    for _ in 0..self.cap.min(if once { 1 } else { u32::MAX }) {
                        let Die { value, dropped, .. } = dice[index];
                        let repeats = || dice[..index].iter().any(|left| left.value == value);
                        if dropped || !test.passes(value) || !repeats() {
                            break;
                        }
                        dice[index].value = self.draw(kind)?;
                    }
                }
            }
            Rule::Sort(Some(End::Lowest)) => dice.sort_by(|a, b| a.value.total_cmp(&b.value)),
            Rule::Sort(Some(End::Highest)) => dice.sort_by(|a, b| b.value.total_cmp(&a.value)),
            _ => self.select_or_score(pool, step)?,
        }
        Ok(())
    }

    fn own_cap(&self, step: &Step) -> Result<usize> {
        let cap = step.1.get(1).map_or(Ok(self.cap as usize), |&cap| count(cap))?;
        if cap <= self.cap as usize { Ok(cap) } else { Err(Stop::Fails) }
    }

    fn reroll(&mut self, mut value: f64, step: &Step, kind: &Kind<'_>) -> Result<f64> {
        let Rule::Reroll { once, point } = step.0 else { return Ok(value) };
        let test = step.test(point, 0, Test(Compare::Equal, kind.bottom));
        let again = if self.tree.dialect == Dialect::D7 { 5 } else { u32::MAX };
        for _ in 0..self.cap.min(if once { 1 } else { again }) {
            if !test.passes(value) {
                break;
            }
            value = self.draw(kind)?;
        }
        Ok(value)
    }

    fn explode(&mut self, dice: &mut Vec<Die>, so_far: &[Step], kind: &Kind<'_>) -> Result<()> {
        let step = so_far.last().unwrap();
        let (compound, penetrate, test) = match step.0 {
            Rule::Explode { compound, penetrate, point } => {
                (compound, penetrate, step.test(point, 0, Test(Compare::Equal, kind.top)))
            }
            _ => (true, false, Test(Compare::AtLeast, step.first_or(kind.top))),
        };
        let cap = self.own_cap(step)?;
        for die in std::mem::take(dice) {
            let (mut chain, mut tested) = (vec![die], die.value);
            while !die.dropped && test.passes(tested) && chain.len() <= cap {
                tested = self.draw(kind)?;
                for earlier in so_far.iter().filter(|_| self.tree.dialect == Dialect::D7) {
                    tested = self.reroll(tested, earlier, kind)?;
                }
                chain.push(Die::new(tested - f64::from(penetrate)));
            }
            let chained = chain.len() > 1;
            if compound {
                chain =
                    vec![Die { value: checked(chain.iter().map(|die| die.value).sum())?, ..die }];
            }
            dice.extend(chain.into_iter().map(|die| Die { chained, ..die }));
        }
        Ok(())
    }

    fn select_or_score(&self, pool: &mut Pool, step: &Step) -> Result<()> {
        if let Rule::Target { success, failure } = step.0 {
            let failure = failure.map(|failure| Test(failure.compare, step.1[1]));
            pool.target = Some((Test(success.compare, step.1[0]), failure));
        }
        self.select(&mut pool.dice, step)
    }

    fn select<'d>(&self, dice: impl IntoIterator<Item = &'d mut Die>, step: &Step) -> Result<()> {
        if let Rule::Select { keep, end, .. } = step.0 {
            select(dice, (keep, end, count(step.first_or(1.0))?), self.tree.dialect == Dialect::D7);
        }
        Ok(())
    }

    pub(super) fn group(&mut self, members: &[ExprId], modifiers: &[Modifier]) -> Result<Value> {
        let mut steps = self.steps(modifiers)?;
        let selects = |step: &Step| matches!(step.0, Rule::Select { .. });
        if members.len() == 1 && steps.iter().any(selects) {
            let mut terms = Vec::new();
            self.roll_ahead(members[0], &mut terms)?;
            for step in steps.extract_if(.., |step| selects(step)) {
                self.select(terms.iter_mut().flat_map(|(_, pool)| &mut pool.dice), &step)?;
            }
            self.rolled_ahead.extend(terms);
        }
        let dice = members.iter().map(|&id| self.total(id).map(Die::new)).collect::<Result<_>>()?;
        let mut pool = Pool { dice, target: None };
        steps.iter().try_for_each(|step| self.select_or_score(&mut pool, step))?;
        pool.value()
    }

    fn roll_ahead(&mut self, id: ExprId, terms: &mut Vec<(ExprId, Pool)>) -> Result<()> {
        if let ExprKind::Dice(term) = &self.tree[id].kind {
            terms.push((id, self.roll(term)?));
            return Ok(());
        }
        let mut children = Vec::new();
        self.tree[id].for_each_child(|child| children.push(child));
        children.into_iter().try_for_each(|child| self.roll_ahead(child, terms))
    }
}
