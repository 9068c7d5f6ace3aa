//! The walk over faces, which answers any question about any pool without listing the pool.
//!
//! From one end of the ranking, it decides for each face how many of the remaining dice of each
//! kind show it. That number goes through the pool's keeps, filters and so on to the questions,
//! each of which remembers a word or two. Cases with the same *state* merge. This is
//! `set_size(3d3)`, as dice that remain / largest set so far, with chances in 27ths:
//!
//! ```text
//! at first       3/0:27
//! after the 3s   3/0:8   2/1:12   1/2:6   0/3:1
//! after the 2s   3/0:1   2/1:6    1/1:6   1/2:6   0/2:6   0/3:2
//! after the 1s   0/1:6   0/2:18   0/3:3
//! ```
//!
//! [`stock`] has the dice and decks, [`stream`] what is done to them, and [`question`] what is
//! asked. Each owns some *registers*, which are places in the state.

mod census;
mod question;
mod stock;
mod stream;

use dicevm_compiler::ir::{End, Query, Word};
use smallvec::SmallVec;

use self::question::{Answers, Face};
use self::stock::Stock;
use self::stream::Stream;
use super::inquiry::{Answer, AnswerOdds};
use super::part::Recipe;
use super::query::{Form, Valuation};
use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::table::{Row, Table};
use crate::tree::Wanted;

pub(super) use self::question::of_sorted;

/// A place in the state.
type Register = usize;

/// Hands out registers.
#[derive(Default)]
struct Layout {
    width: usize,
}

impl Layout {
    fn register(&mut self) -> Register {
        self.width += 1;
        self.width - 1
    }
}

/// `wanted` is some queries, or the kept entries.
pub(super) fn answers<W: Weight>(
    cx: &mut Context<'_>,
    pool: &Recipe<W>,
    valuation: Valuation,
    wanted: &Wanted<Word>,
) -> Result<AnswerOdds<W>> {
    let queries = if let Wanted::Queries(queries) = wanted { &queries[..] } else { &[] };
    let mut ends = queries.iter().filter_map(|&query| match Form::of(query) {
        Form::SumOfSlice(slice) => Some(slice.end),
        Form::SumOfKept | Form::Pattern => None,
    });
    // A walk that starts where the entries count can leave off once it has passed them.
    let slice_end = ends.next();
    if pool.is_sized() {
        let start = pool.kept_end().or(slice_end).unwrap_or(End::Highest);
        return Walk::run(cx, pool, start, valuation, wanted);
    }
    // Ranks can be counted from the far end only if the size is known.
    if ends.any(|end| Some(end) != slice_end) {
        return by_listing(cx, pool, valuation, queries);
    }
    Walk::run(cx, pool, slice_end.unwrap_or(End::Highest), valuation, wanted)
}

fn by_listing<W: Weight>(
    cx: &mut Context<'_>,
    pool: &Recipe<W>,
    valuation: Valuation,
    queries: &[Query<Word>],
) -> Result<AnswerOdds<W>> {
    let bags = answers(cx, pool, valuation, &Wanted::Kept)?.into_bags();
    cx.spend(Steps(4) * bags.len() * queries.len())?;
    let answers = bags.try_map(|bag| bag.answer(queries)).map_err(|fault| cx.refuse(fault))?;
    Ok(AnswerOdds::General(answers))
}

struct Walk<'a, W> {
    stream: Stream<'a>,
    answers: Answers,
    states: Table<W>,
    /// The table that the next pass fills.
    spare: Table<W>,
    /// The states that no later face can change.
    finished: Table<W>,
}

impl<'a, W: Weight> Walk<'a, W> {
    fn run(
        cx: &mut Context<'_>,
        pool: &'a Recipe<W>,
        start: End,
        valuation: Valuation,
        wanted: &Wanted<Word>,
    ) -> Result<AnswerOdds<W>> {
        let (mut layout, mut stocks, mut censuses) = (Layout::default(), Vec::new(), Vec::new());
        let stream = Stream::new(cx, pool, start, &mut layout, &mut stocks, &mut censuses)?;
        let answers = Answers::new(wanted, valuation, start, &mut layout);
        let [states, spare, finished] = [(); 3].map(|()| Table::new(layout.width));
        let mut walk = Self { stream, answers, states, spare, finished };
        for (state, chance) in census::together(cx, &censuses, layout.width)?.iter() {
            let mut state = Row::from_slice(state);
            let size = walk.stream.start(&mut state);
            walk.answers.start(&mut state, size);
            walk.states.add(&state, chance, &W::one());
        }
        for face in faces(cx, &walk.stream, &stocks, start, valuation)? {
            if walk.states.len() == 0 {
                break;
            }
            walk.visit(cx, face, &mut stocks)?;
        }
        walk.finish(cx)
    }

    /// Takes a pass for each stock that has the face. The last pass also reads what they show.
    fn visit(&mut self, cx: &mut Context<'_>, face: Face, stocks: &mut [Stock<W>]) -> Result<()> {
        cx.spend(Steps(1 + stocks.len() / 8))?;
        let showing = (0..stocks.len()).filter(|&at| stocks[at].is_next(face.value));
        let showing: SmallVec<[usize; 8]> = showing.collect();
        for &at in &showing {
            stocks[at].advance();
        }
        let (last, earlier) = showing.split_last().unzip();
        for &at in earlier.unwrap_or_default() {
            self.pass(cx, Some(at), None, stocks)?;
        }
        self.pass(cx, last.copied(), Some(face), stocks)
    }

    fn pass(
        &mut self,
        cx: &mut Context<'_>,
        drawn: Option<usize>,
        read: Option<Face>,
        stocks: &mut [Stock<W>],
    ) -> Result<()> {
        let Self { stream, answers, states, spare, finished } = self;
        let (nothing_drawn, mut next) = ([(0, W::one())], Row::new());
        for (state, chance) in states.iter() {
            if let Some(at) = drawn {
                stocks[at].prepare(cx, state)?;
            }
            let stock = drawn.map(|at| &stocks[at]);
            let outcomes = stock.map_or(&nothing_drawn[..], |stock| stock.outcomes(state));
            let weight = chance.memory() + outcomes[0].1.memory();
            spare.pay(cx, outcomes.len(), weight)?;
            cx.spend(Steps(outcomes.len() * state.len() / 16))?;
            for (count, factor) in outcomes {
                next.clear();
                next.extend_from_slice(state);
                if let Some(stock) = stock {
                    stock.show(&mut next, *count);
                }
                let Some(face) = read else {
                    spare.add(&next, chance, factor);
                    continue;
                };
                let count = stream.count(&mut next, face.value);
                answers.read(&mut next, face, count).map_err(|fault| cx.refuse(fault))?;
                if stream.is_spent(&next) || answers.are_final(&next) {
                    let mut factor = factor.clone();
                    stocks.iter().for_each(|stock| stock.discard(&mut next, &mut factor));
                    finished.pay(cx, 0, weight)?;
                    finished.add(&next, chance, &factor);
                } else {
                    spare.add(&next, chance, factor);
                }
            }
        }
        cx.check_memory(answers.memory())?;
        std::mem::swap(states, spare);
        spare.clear();
        Ok(())
    }

    fn finish(self, cx: &mut Context<'_>) -> Result<AnswerOdds<W>> {
        let states = self.finished.iter().chain(self.states.iter());
        cx.spend(Steps(1 + self.finished.len() + self.states.len()))?;
        if let Some(register) = self.answers.only_number() {
            let numbers = states.map(|(state, chance)| (state[register], chance.clone()));
            return Ok(AnswerOdds::Number(Dist::new(numbers.collect())));
        }
        let (mut answers, mut entries): (Vec<(Answer, W)>, _) = (Vec::new(), 0);
        for (state, chance) in states {
            let answer = self.answers.answer(state);
            entries += answer.len();
            cx.spend(Steps(4 + answer.len() / 4))?;
            cx.check_memory(Memory::WORD * entries)?;
            answers.push((answer, chance.clone()));
        }
        Ok(AnswerOdds::General(Dist::new(answers)))
    }
}

/// Every value that an entry can have, in the order of the walk.
fn faces<W: Weight>(
    cx: &mut Context<'_>,
    stream: &Stream<'_>,
    stocks: &[Stock<W>],
    start: End,
    valuation: Valuation,
) -> Result<Vec<Face>> {
    let mut values: Vec<Word> = stocks.iter().flat_map(Stock::values).collect();
    stream.add_known_values(&mut values);
    cx.spend(Steps(values.len()))?;
    values.sort();
    values.dedup();
    if start == End::Highest {
        values.reverse();
    }
    Ok(Face::series(values.into_iter(), valuation.real).collect())
}
