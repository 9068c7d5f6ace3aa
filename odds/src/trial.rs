//! Solves a whole trial: its outputs, its conditions, and how often a `while` reaches the cap.
//!
//! Only the odds of each output alone are wanted, so most outputs have a tree to themselves, with
//! just what they need. Those that need the same loops share one, and so one run of those loops.

use std::collections::BTreeSet;

use dicevm_compiler::ir::{Item, NodeId};

use crate::budget::Memory;
use crate::context::{Context, Result, or_if_too_costly};
use crate::solve::solve;
use crate::tails::{self, Marginals};
use crate::tree::{Scope, Selection, Tree};
use crate::weight::complement;
use crate::{Distribution, Refusal, Weight};

/// What an answer takes, besides its rows.
const OUTPUT_MEMORY: Memory = Memory::words(64);
const ROW_MEMORY: Memory = Memory::words(4);

/// An output looks no further back than this for a group to join.
const MAX_GROUPS_TRIED: usize = 16;

/// What is negligible beside any chance of reaching the cap that is reported.
const CUT_FOR_CAP: f64 = 1e-45;

/// The odds of a program, or of one node as if it were the only output.
#[derive(Debug, Clone, PartialEq)]
pub struct Odds<W> {
    /// Among the trials that are kept.
    pub outputs: Vec<Distribution<W>>,
    /// The chance that no `given` throws a trial away, if there is one.
    pub kept: Option<f64>,
    /// The chance that a trial which is kept has a `while` stop at the cap, or 0 if that is no more
    /// than an output leaves out.
    pub capped: f64,
}

pub(crate) fn of_program<'a, W: Weight>(
    cx: &mut Context<'a>,
    scope: &Scope<'a>,
) -> Result<Odds<W>> {
    let ir = cx.ir;
    let outputs = (0..ir.items.len()).filter(|&at| matches!(ir.items[at], Item::Output(_)));
    let outputs: Vec<_> = outputs.collect();
    let mut trial = Trial::new(scope, outputs.len());
    match trial.solve_outputs(cx, &outputs) {
        // A trial fails if any part of it does.
        Err(Refusal::Fails { fault, span, chance: Some(_) }) if outputs.len() > 1 => {
            cx.is_eager = false;
            let all = Tree::of_faults(cx, scope, &scope.whole_program(), true);
            let solution = all.and_then(|tree| solve::<f64>(cx, &tree));
            let chance = solution.ok().map(|solution| solution.results[0].failed);
            Err(Refusal::Fails { fault, span, chance })
        }
        Err(refusal) => Err(refusal),
        Ok(()) => trial.finish(cx, || scope.whole_program()),
    }
}

pub(crate) fn of_node<'a, W: Weight>(
    cx: &mut Context<'a>,
    scope: &Scope<'a>,
    node: NodeId,
) -> Result<Odds<W>> {
    cx.span = cx.ir[node].span;
    let selection = scope.select_node(cx, node)?;
    let mut trial = Trial::new(scope, 1);
    let marginals = trial.solve(cx, &selection)?;
    trial.record(cx, &[0], marginals)?;
    trial.finish(cx, || selection)
}

struct Trial<'s, 'a, W> {
    scope: &'s Scope<'a>,
    /// Each with the index of its item.
    answers: Vec<(usize, Distribution<W>)>,
    kept: Option<f64>,
    memory: Memory,
}

/// Outputs that share a tree.
struct Group<'a> {
    outputs: Vec<usize>,
    selection: Selection<'a>,
}

impl<'s, 'a, W: Weight> Trial<'s, 'a, W> {
    fn new(scope: &'s Scope<'a>, outputs: usize) -> Self {
        Self { scope, answers: Vec::with_capacity(outputs), kept: None, memory: Memory::default() }
    }

    fn solve_outputs(&mut self, cx: &mut Context<'a>, outputs: &[usize]) -> Result<()> {
        if let [only] = *outputs {
            // It is solved with every statement, so there is nothing to select.
            let marginals = self.solve(cx, &self.scope.whole_program())?;
            return self.record(cx, &[only], marginals);
        }
        let groups = self.groups(cx, outputs)?;
        // Statements that no output needs can still fail, or reach the cap. Once is enough for them.
        let needed: BTreeSet<_> = groups.iter().flat_map(|one| &one.selection.items).collect();
        let mut unneeded: Vec<_> =
            (0..cx.ir.items.len()).filter(|at| !needed.contains(at)).collect();
        unneeded.retain(|&at| !self.scope.is_input(at));
        for Group { outputs, mut selection } in groups {
            let others = std::mem::take(&mut unneeded);
            let with_others = |cx: &mut Context<'_>, outputs: &[usize]| {
                self.scope.select(cx, outputs.iter().chain(&others).copied())
            };
            if !others.is_empty() {
                selection = with_others(cx, &outputs)?;
            }
            let apart = |cx: &mut Context<'a>| {
                let mut all = Marginals { results: Vec::new(), kept: None };
                for &output in &outputs {
                    let selection = with_others(cx, &[output])?;
                    let Marginals { results, kept } = self.solve(cx, &selection)?;
                    all.results.extend(results);
                    all.kept = kept;
                }
                Ok(all)
            };
            let together = |cx: &mut Context<'a>| self.solve(cx, &selection);
            let marginals = match outputs.len() {
                1 => together(cx)?,
                _ => or_if_too_costly(cx.attempt(together), || apart(cx))?,
            };
            self.record(cx, &outputs, marginals)?;
        }
        Ok(())
    }

    /// Outputs that read different counters stay apart, since every pair of counts would be a case.
    fn groups(&self, cx: &mut Context<'a>, outputs: &[usize]) -> Result<Vec<Group<'a>>> {
        let (mut groups, mut memory) = (Vec::<Group<'a>>::new(), Memory::default());
        for &output in outputs {
            let selection = self.scope.select(cx, [output])?;
            memory = memory + Memory::words(2) * selection.items.len();
            cx.check_memory(memory)?;
            let may_share = |group: &&mut Group<'a>| {
                let (own, other) = (&selection.counters, &group.selection.counters);
                group.selection.loops == selection.loops
                    && (own.is_subset(other) || other.is_subset(own))
            };
            let group = if selection.loops.is_empty() {
                None
            } else {
                groups.iter_mut().rev().take(MAX_GROUPS_TRIED).find(may_share)
            };
            match group {
                Some(group) => {
                    group.outputs.push(output);
                    group.selection.include(&selection);
                }
                None => groups.push(Group { outputs: vec![output], selection }),
            }
        }
        Ok(groups)
    }

    fn solve(&self, cx: &mut Context<'a>, selection: &Selection<'a>) -> Result<Marginals<W>> {
        let ir = cx.ir;
        cx.span = ir[selection.values[0]].span;
        let tree = Tree::of_values(cx, self.scope, selection)?;
        let kinds: Vec<_> = selection.values.iter().map(|&node| ir[node].ty.kind()).collect();
        tails::marginals(cx, &tree, &kinds)
    }

    fn record(
        &mut self,
        cx: &Context<'_>,
        outputs: &[usize],
        marginals: Marginals<W>,
    ) -> Result<()> {
        self.kept = marginals.kept;
        for (&output, answer) in outputs.iter().zip(marginals.results) {
            self.memory = self.memory + OUTPUT_MEMORY + ROW_MEMORY * answer.pmf.len();
            self.answers.push((output, answer));
        }
        cx.check_memory(self.memory)
    }

    fn finish(
        mut self,
        cx: &mut Context<'a>,
        everything: impl FnOnce() -> Selection<'a>,
    ) -> Result<Odds<W>> {
        let mut capped = 0.0;
        if cx.reaches_cap {
            capped = self.capped(cx, &everything())?;
        }
        self.answers.sort_by_key(|(item, _)| *item);
        let outputs: Vec<_> = self.answers.into_iter().map(|(_, answer)| answer).collect();
        if outputs.iter().any(|output| capped <= output.truncated) {
            capped = 0.0;
        }
        Ok(Odds { outputs, kept: self.kept, capped })
    }

    /// Runs the trial again. A loop of the top level tells whether it was capped, and any other
    /// counts that as a fault, since it has no way to tell.
    fn capped(&self, cx: &mut Context<'a>, everything: &Selection<'a>) -> Result<f64> {
        let (tree, kept) = (Tree::of_faults(cx, self.scope, everything, false)?, self.kept);
        (cx.cap_is_fault, cx.negligible) = (true, CUT_FOR_CAP * kept.unwrap_or(1.0));
        let solution = solve::<f64>(cx, &tree)?;
        if cx.is_eager && cx.fault.is_some() {
            return Err(Refusal::TooEager);
        }
        let flags = &solution.results[0];
        let (told, failed) = (flags.get(&1).copied().unwrap_or(0.0), flags.failed);
        let capped = match kept {
            // A trial that has failed meets no later `given`, so what is left has to be subtracted.
            Some(kept) if failed > 0.0 => told / kept + complement(flags.mass() / kept),
            Some(kept) => told / kept,
            None => told + failed,
        };
        Ok(capped.min(1.0))
    }
}
