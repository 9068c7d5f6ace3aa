//! Solves a block forwards, a stage at a time.
//!
//! It has a *case* for each way in which its live locals can fall. A local is dropped after its
//! last use, and cases that differed only in it merge. For `let @a = d2; let @b = @a + d2;
//! let @c = @b * @b - @a`, with chances in quarters:
//!
//! ```text
//! a = d2                     a: 1:2  2:2
//! b = a + d2; c = b*b - a    c: 3:1  7:1  8:1  14:1
//! ```

use std::rc::Rc;

use dicevm_compiler::ir::{Local, Word};

use super::{Shared, Solver};
use crate::Weight;
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};
use crate::table::{Row, Table};
use crate::tree::{Block, Expr, Id, Node, Stage, Target};

pub(super) struct Cases<'a, W> {
    columns: &'a [Local],
    pub table: Table<W>,
    /// The chance of a fault so far.
    failed: f64,
}

/// What becomes of a trial in some steps.
enum Fate {
    GoesOn,
    ThrownAway,
    Fails,
}

impl<'a, W: Weight> Solver<'a, W> {
    /// Runs all the steps of a block.
    pub(super) fn cases(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        block: &'a Block,
    ) -> Result<Cases<'a, W>> {
        let mut cases = Cases::<W> { columns: &[], table: Table::certain(&[]), failed: 0.0 };
        for stage in &block.stages {
            let (mut next, mut failed) = (Table::new(stage.live.len()), cases.failed);
            for (row, chance) in cases.table.iter() {
                self.set_row(cases.columns, row);
                let rolls = self.open_stage(cx, node, block, stage)?;
                next.pay(cx, rolls.len(), chance.memory() + rolls.weight_memory())?;
                let add = |row: &[Word], roll: &W| next.add(row, chance, roll);
                let fails = self.close_stage(cx, node, block, stage, &stage.live, &rolls, add)?;
                failed += chance.share(fails);
            }
            cases = Cases { columns: &stage.live, table: next, failed };
        }
        Ok(cases)
    }

    /// Runs a stage up to its roll, and gives the odds of that.
    pub(super) fn open_stage(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        block: &Block,
        stage: &Stage,
    ) -> Result<Shared<W>> {
        let Some(roll) = stage.roll else { return Ok(self.no_roll.clone()) };
        let rolls = match self.run_certain(cx, node, block, stage.steps.start..roll)? {
            Fate::GoesOn => self.remembered(cx, node.children[roll])?,
            Fate::ThrownAway => Rc::new(Dist::empty()),
            Fate::Fails => Rc::new(Dist::failing(1.0)),
        };
        cx.span = self.tree[node.children[roll]].span;
        Ok(rolls)
    }

    /// Runs the rest of a stage for each roll, and visits the `columns` that it leaves. Returns the
    /// chance that the stage fails.
    #[expect(clippy::too_many_arguments)]
    #[inline]
    pub(super) fn close_stage(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        block: &Block,
        stage: &Stage,
        columns: &[Local],
        rolls: &Dist<Word, W>,
        mut visit: impl FnMut(&[Word], &W),
    ) -> Result<f64> {
        let rest = stage.roll.map_or(stage.steps.start, |roll| roll + 1)..stage.steps.end;
        let (mut failed, mut row) = (rolls.failed, Row::from_elem(0, columns.len()));
        for (word, chance) in &rolls.items {
            if stage.roll.is_some_and(|roll| !self.store(&block.targets[roll], *word)) {
                continue;
            }
            match self.run_certain(cx, node, block, rest.clone())? {
                Fate::GoesOn => {
                    row.iter_mut().zip(columns).for_each(|(word, &local)| *word = self.get(local));
                    visit(&row, chance);
                }
                Fate::ThrownAway => {}
                Fate::Fails => failed += chance.to_f64(),
            }
        }
        Ok(failed)
    }

    #[inline]
    fn run_certain(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        block: &Block,
        steps: std::ops::Range<usize>,
    ) -> Result<Fate> {
        for at in steps {
            let Some(word) = self.value(cx, node.children[at])? else { return Ok(Fate::Fails) };
            if !self.store(&block.targets[at], word) {
                return Ok(Fate::ThrownAway);
            }
        }
        Ok(Fate::GoesOn)
    }

    /// Returns whether the trial is kept.
    #[inline]
    fn store(&mut self, target: &Target, word: Word) -> bool {
        match target {
            Target::Bind(locals) => {
                self.bind(locals, word);
                true
            }
            Target::Given => word != 0,
        }
    }

    /// Mixes the odds of a result in each case, by the chance of that case.
    pub(super) fn mix_cases(
        &mut self,
        cx: &mut Context<'_>,
        Cases { columns, table, failed }: &Cases<'_, W>,
        result: Id,
    ) -> Result<Shared<W>> {
        let node = &self.tree[result];
        if let Expr::Loop(repetition) = &node.expr {
            // One run of a loop takes all the ways in which it can start.
            let ends = self.run_loop(cx, result, repetition, columns, table)?;
            return Ok(Rc::new(Dist { failed: failed + ends.failed, ..ends }));
        }
        let mut mixture = Mixture::new();
        mixture.failed = *failed;
        for (row, chance) in table.iter() {
            self.set_row(columns, row);
            cx.span = node.span;
            if !node.is_random {
                match self.value(cx, result)? {
                    Some(word) => mixture.add_one(cx, word, chance)?,
                    None => mixture.failed += chance.to_f64(),
                }
                continue;
            }
            let odds = self.remembered(cx, result)?;
            if table.len() == 1 && *failed == 0.0 && *chance == W::one() {
                return Ok(odds);
            }
            cx.span = node.span;
            mixture.add_all(cx, &odds, chance)?;
        }
        Ok(Rc::new(mixture.finish()))
    }
}
