//! A dice term. In the usual order its dice are independent until the keeps and drops; any other
//! order goes through whole lists, a phase at a time.

use dicevm_compiler::ir::*;

use super::bag::{Entry, Resolve};
use super::die::{Chain, Faces, Rule};
use super::fold::{Fold, Listing, States, run_chain};
use super::{Asking, Feed, Last, Replies};
use crate::Weight;
use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};

type Lists<W> = Dist<Vec<Entry>, W>;

/// A term whose numbers are known.
pub(crate) struct Roll {
    count: usize,
    /// The listed values, or else the sides.
    faces: std::result::Result<Vec<i64>, u32>,
    real: bool,
    /// The rules that each round of a roll-over repeats, and its cap.
    round: Option<(Vec<Rule>, u32)>,
    rules: Vec<Rule>,
}

/// Rules for each die alone, then any `unique`, then any keeps and drops.
#[derive(Clone, Copy, Default)]
struct Phase<'a> {
    each: &'a [Rule],
    unique: Option<super::Loop>,
    select: Option<super::Selection>,
}

fn phases(mut rules: &[Rule]) -> Vec<Phase<'_>> {
    let mut phases = Vec::new();
    while phases.is_empty() || !rules.is_empty() {
        let (each, rest) =
            rules.split_at(rules.iter().take_while(|rule| rule.acts_on_each_die()).count());
        let (unique, rest) = if let [Rule::Unique(again), rest @ ..] = rest {
            (Some(*again), rest)
        } else {
            (None, rest)
        };
        let (select, rest) = if let [Rule::Select(select), rest @ ..] = rest {
            (Some(*select), rest)
        } else {
            (None, rest)
        };
        phases.push(Phase { each, unique, select });
        rules = rest;
    }
    phases
}

impl Phase<'_> {
    fn sees_order(&self) -> bool {
        self.unique.is_some() || self.select.is_some()
    }
}

impl Roll {
    pub fn new(
        term: &Term,
        limits: &Limits,
        word: Resolve<'_>,
    ) -> std::result::Result<Self, Fault> {
        let count = limits.check_count(word(term.count))?;
        let faces = match term.die {
            Die::Numbered(sides) => Err(limits.check_sides(word(sides))?),
            _ => Ok(term.die.listed_values().unwrap_or_default()),
        };
        let real = term.steps.first().is_some_and(|step| step.modifier == Modifier::Widen);
        let resolve = |steps: &[Step]| {
            Rule::resolve(
                steps.iter().map(|step| step.modifier).filter(|effect| *effect != Modifier::Widen),
                limits,
                word,
            )
        };
        let rounds = term.rounds.filter(|_| count >= 2);
        let (repeated, rest) = term.steps.split_at(rounds.map_or(0, |(len, _)| len));
        let round =
            rounds.map(|(_, cap)| resolve(repeated).map(|rules| (rules, cap.0))).transpose()?;
        Ok(Self { count, faces, real, round, rules: resolve(rest)? })
    }

    fn faces<W: Weight>(&self, cx: &mut Context<'_>) -> Result<Faces<W>> {
        let len = self.faces.as_ref().map_or_else(|&sides| sides as usize, Vec::len);
        let each = W::ratio(1, len as u64);
        cx.has_room(len.saturating_mul(4 + each.words()))?;
        cx.spend(len)?;
        let items = (0..len)
            .map(|at| (self.faces.as_ref().map_or(at as i64 + 1, |faces| faces[at]), each.clone()));
        Ok(Faces { integers: Dist::new(items.collect()), real: self.real })
    }

    pub fn ask<W: Weight>(&self, cx: &mut Context<'_>, asking: &Asking) -> Result<Replies<W>> {
        let outer = cx.repeats;
        cx.repeats *= self.count.max(1) as f64;
        let replies = self.ask_dice(cx, asking);
        cx.repeats = outer;
        replies
    }

    fn ask_dice<W: Weight>(&self, cx: &mut Context<'_>, asking: &Asking) -> Result<Replies<W>> {
        let faces = &self.faces(cx)?;
        let (rules, target) = self.rules.split_at(
            self.rules.iter().take_while(|rule| !matches!(rule, Rule::Target(_))).count(),
        );
        let round_rules = self.round.as_ref().map_or(&[][..], |(rules, _)| rules);
        let simple_rounds = round_rules.iter().all(Rule::acts_on_each_die);
        let phases = phases(rules);
        let (last, earlier) = phases.split_last().expect("there is always a phase");
        let has_dropped = earlier.iter().any(|phase| phase.select.is_some())
            || round_rules.iter().any(|rule| matches!(rule, Rule::Select(_)));
        let ending = Last {
            real: self.real,
            unique: last.unique.map(|again| (again, faces.values())),
            rules: last
                .select
                .map(Rule::Select)
                .into_iter()
                .chain(target.iter().chain(&asking.rules).copied())
                .collect(),
            ordered: has_dropped && (last.select.is_some() || asking.asked.is_none()),
            has_dropped,
        };

        let ordered = ending.ordered
            || phases[1..]
                .iter()
                .any(|phase| phase.unique.is_some() || (has_dropped && phase.sees_order()));
        let each: Vec<Rule> =
            round_rules.iter().filter(|_| simple_rounds).chain(phases[0].each).copied().collect();
        let dice = Dice::new(cx, self, faces, &each, simple_rounds)?;
        if earlier.is_empty() {
            return ending.answer(cx, &dice, asking);
        }
        let mut lists = list(cx, &dice, &phases[0], faces, ordered)?;
        for phase in &earlier[1..] {
            lists =
                list(cx, &Known { lists: &lists, faces, each: phase.each }, phase, faces, ordered)?;
        }
        ending.answer(cx, &Known { lists: &lists, faces, each: last.each }, asking)
    }
}

/// Feeds dice to whole lists, and ends the phase.
fn list<W: Weight>(
    cx: &mut Context<'_>,
    dice: &impl Feed<W>,
    phase: &Phase<'_>,
    faces: &Faces<W>,
    ordered: bool,
) -> Result<Lists<W>> {
    let lists = dice.feed(
        cx,
        &Listing { ordered, unique: phase.unique.map(|again| (again, faces.values())) },
    )?;
    cx.spend(8 * lists.cost())?;
    Ok(lists.map(|list| {
        let mut list = list.clone();
        phase.select.iter().for_each(|selection| selection.apply(&mut list));
        if !ordered {
            list.sort_unstable();
        }
        list
    }))
}

/// Lists of known dice, each of which goes through some rules.
struct Known<'a, W> {
    lists: &'a Lists<W>,
    faces: &'a Faces<W>,
    each: &'a [Rule],
}

impl<W: Weight> Known<'_, W> {
    fn push_onto<F: Fold<W>>(
        &self,
        cx: &mut Context<'_>,
        fold: &F,
        start: &States<F, W>,
    ) -> Result<States<F, W>> {
        let mut chains = foldhash::HashMap::default();
        let mut mixture = Mixture::new(size_of::<F::State>());
        for (list, chance) in &self.lists.items {
            let mut states = start.clone();
            for &die in list {
                let chain = match chains.entry(die) {
                    std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                    std::collections::hash_map::Entry::Vacant(new) => {
                        new.insert(self.faces.chain(cx, Dist::certain(die), self.each)?)
                    }
                };
                states = fold.push_chain(cx, &states, chain)?;
            }
            mixture.add_all(cx, &states, chance)?;
        }
        Ok(mixture.finish())
    }
}

impl<W: Weight> Feed<W> for Known<'_, W> {
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>> {
        self.push_onto(cx, fold, &fold.start())
    }
}

/// The dice of a term, through the first phase's rules for each die.
struct Dice<'a, W> {
    count: usize,
    any: Chain<W>,
    rounds: Option<(Round<'a, W>, u32)>,
}

enum Round<'a, W> {
    /// For each value, a die that shows it and a die that does not.
    Simple(Vec<[Chain<W>; 2]>),
    /// The lists of a round that is the last, and of one that is not.
    Listed([Lists<W>; 2], &'a Faces<W>, &'a [Rule]),
}

impl<'a, W: Weight> Dice<'a, W> {
    fn new(
        cx: &mut Context<'_>,
        roll: &Roll,
        faces: &'a Faces<W>,
        each: &'a [Rule],
        simple: bool,
    ) -> Result<Self> {
        let die = faces.integers.map(|&face| Entry::new(encode(face, roll.real)));
        let any = faces.chain(cx, die.clone(), each)?;
        let certain_cap = |chain: &Chain<W>| {
            chain.explodes() && chain.first[0].is_empty() && chain.extra[0].is_empty()
        };
        let rounds =
            roll.round.as_ref().filter(|_| die.len() == 1).map_or(1, |(_, cap)| *cap as i64 + 1);
        let fewest =
            roll.count as i64 * rounds * if certain_cap(&any) { i64::from(any.cap) + 1 } else { 1 };
        cx.ir.limits.check_count(fewest).map_err(|fault| crate::Refusal::Fails {
            fault,
            span: cx.span,
            chance: Some(1.0),
        })?;
        let Some((rules, cap)) = &roll.round else {
            return Ok(Self { count: roll.count, any, rounds: None });
        };

        cx.forbid_endless::<W>(if die.len() > 1 { 0.5 } else { 1.0 }, *cap)?;
        let round = if simple {
            cx.has_room(die.len().saturating_mul(die.len() + any.first[0].len()) * 4)?;
            let split = |(shown, _): &(Entry, W)| {
                let [others, same] = die.split(|other| other == shown);
                Ok([faces.chain(cx, same, each)?, faces.chain(cx, others, each)?])
            };
            Round::Simple(die.items.iter().map(split).collect::<Result<_>>()?)
        } else {
            let fresh = [(Chain::single(die), roll.count)]
                .feed(cx, &Listing { ordered: true, unique: None })?;
            let [last, again] =
                fresh.split(|list| list.iter().all(|die| *die == list[0])).map(|lists| {
                    phases(rules).iter().try_fold(lists, |lists, phase| {
                        list(
                            cx,
                            &Known { lists: &lists, faces, each: phase.each },
                            phase,
                            faces,
                            true,
                        )
                    })
                });
            Round::Listed([last?, again?], faces, each)
        };
        Ok(Self { count: roll.count, any, rounds: Some((round, *cap)) })
    }

    /// Adds one round: the states where it is the last, and where its dice were all equal.
    fn push_round<F: Fold<W>>(
        &self,
        cx: &mut Context<'_>,
        fold: &F,
        states: &States<F, W>,
        round: &Round<'_, W>,
    ) -> Result<[States<F, W>; 2]> {
        let by_value = match *round {
            Round::Simple(ref by_value) => by_value,
            Round::Listed(ref lists, faces, each) => {
                let [last, again] = lists
                    .each_ref()
                    .map(|lists| Known { lists, faces, each }.push_onto(cx, fold, states));
                return Ok([last?, again?]);
            }
        };
        let mut equal = by_value
            .iter()
            .map(|[same, _]| fold.push_chain(cx, states, same))
            .collect::<Result<Vec<_>>>()?;
        let mut mixed = Dist::empty();
        for _ in 1..self.count {
            mixed = fold.push_chain(cx, &mixed, &self.any)?;
            for (equal, [same, other]) in equal.iter_mut().zip(by_value) {
                cx.spend(mixed.cost())?;
                mixed = mixed.plus(fold.push_chain(cx, equal, other)?);
                *equal = fold.push_chain(cx, equal, same)?;
            }
        }
        Ok([mixed, Dist::new(equal.into_iter().flat_map(|states| states.items).collect())])
    }
}

impl<W: Weight> Feed<W> for Dice<'_, W> {
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>> {
        let Some((round, cap)) = &self.rounds else {
            return fold.push_chains(cx, fold.start(), &self.any, self.count);
        };
        let [ended, open] = self.push_round(cx, fold, &fold.start(), round)?;
        run_chain(cx, ended, open, *cap, |cx, open| self.push_round(cx, fold, open, round))
    }

    fn alike(&self) -> Option<(&Chain<W>, usize)> {
        self.rounds.is_none().then_some((&self.any, self.count))
    }
}
