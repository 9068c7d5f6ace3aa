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
mod states;
mod stock;
mod stream;

use dicevm_compiler::ir::{End, Query, Word};
use smallvec::SmallVec;

use self::question::{Answers, Face};
use self::states::{Load, Single, States};
use self::stock::Stock;
use self::stream::Stream;
use super::array::{Array, suits_array};
use super::inquiry::{Answer, AnswerOdds, answer_each};
use super::part::Recipe;
use super::query::{Form, Valuation};
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::table::{Row, Table, copy_row};
use crate::tree::Wanted;
use crate::{Refusal, Weight};

pub(crate) use self::question::View;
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
    let Wanted::Queries(queries) = wanted else {
        return walk(cx, pool, pool.kept_end(), valuation, None);
    };
    // A walk that starts where the entries count can leave off once it has passed them.
    let mut ends = queries.iter().filter_map(|&query| slice_end(query));
    let first_end = ends.next();
    // Ranks can be counted from the far end only if the size is known.
    if !pool.is_sized() && ends.any(|end| Some(end) != first_end) {
        return by_listing(cx, pool, valuation, queries);
    }
    let start = if pool.is_sized() { pool.kept_end().or(first_end) } else { first_end };
    let views = queries.iter().map(|&query| View::of_all(query, valuation)).collect();
    walk(cx, pool, start, valuation, Some(views))
}

/// Any of them that counts ranks does so from the same end.
pub(super) fn through_views<W: Weight>(
    cx: &mut Context<'_>,
    pool: &Recipe<W>,
    real: bool,
    views: Vec<View>,
) -> Result<AnswerOdds<W>> {
    let start = views.iter().find_map(|view| slice_end(view.query)).or(pool.kept_end());
    walk(cx, pool, start, Valuation { real, scoring: None }, Some(views))
}

fn slice_end(query: Query<Word>) -> Option<End> {
    if let Form::SumOfSlice(slice) = Form::of(query) { Some(slice.end) } else { None }
}

fn by_listing<W: Weight>(
    cx: &mut Context<'_>,
    pool: &Recipe<W>,
    valuation: Valuation,
    queries: &[Query<Word>],
) -> Result<AnswerOdds<W>> {
    let AnswerOdds::General { answers: pools, .. } = answers(cx, pool, valuation, &Wanted::Kept)?
    else {
        return Err(Refusal::Invalid);
    };
    cx.spend(Steps(2) * pools.len() * queries.len())?;
    answer_each(cx, pools, |pool| match pool {
        Answer::Pool(bag) => bag.answer(queries),
        numbers @ Answer::Numbers(_) => Ok(numbers),
    })
}

/// With no views, it gives the kept entries.
fn walk<W: Weight>(
    cx: &mut Context<'_>,
    pool: &Recipe<W>,
    start: Option<End>,
    valuation: Valuation,
    views: Option<Vec<View>>,
) -> Result<AnswerOdds<W>> {
    let (start, mut values) = (start.unwrap_or(End::Highest), pool.values());
    cx.spend(Steps(values.len()))?;
    if start == End::Highest {
        values.reverse();
    }
    let faces: Vec<_> = Face::series(values.into_iter(), valuation.real).collect();
    let (mut layout, mut stocks, mut censuses) = (Layout::default(), Vec::new(), Vec::new());
    let stream = Stream::new(cx, pool, start, &mut layout, &mut stocks, &mut censuses)?;
    let answers = Answers::new(views, valuation, start, &mut layout);
    let starts = census::together(cx, &censuses, layout.width)?;
    match answers.worths(&faces).is_some_and(suits_array) {
        true => Walk::<Array<W>>::new(stream, answers, &starts).run(cx, &faces, &mut stocks),
        false => Walk::<Single<W>>::new(stream, answers, &starts).run(cx, &faces, &mut stocks),
    }
}

struct Walk<'a, L> {
    stream: Stream<'a>,
    answers: Answers,
    states: States<L>,
    /// The table that the next pass fills.
    spare: States<L>,
    /// The states that no later face can change.
    finished: States<L>,
}

impl<'a, W: Weight, L: Load<Weight = W>> Walk<'a, L> {
    fn new(stream: Stream<'a>, answers: Answers, starts: &Table<W>) -> Self {
        let [mut states, spare, finished] = [(); 3].map(|()| States::new(starts.width()));
        let certain = L::start(W::one());
        for (state, chance) in starts.iter() {
            let mut state = Row::from_slice(state);
            let size = stream.start(&mut state);
            answers.start(&mut state, size);
            states.add(&state, &certain, 0, chance);
        }
        Self { stream, answers, states, spare, finished }
    }

    fn run(
        mut self,
        cx: &mut Context<'_>,
        faces: &[Face],
        stocks: &mut [Stock<W>],
    ) -> Result<AnswerOdds<W>> {
        for &face in faces {
            if !self.states.is_empty() {
                self.visit(cx, face, stocks)?;
            }
        }
        self.finish(cx)
    }

    /// Takes a pass for each stock that has the face. The last pass also reads what they show.
    fn visit(&mut self, cx: &mut Context<'_>, face: Face, stocks: &mut [Stock<W>]) -> Result<()> {
        cx.spend(Steps(1 + stocks.len() / 8))?;
        let showing = (0..stocks.len()).filter(|&at| stocks[at].is_next(face.value));
        let showing: SmallVec<[usize; 8]> = showing.collect();
        for &at in &showing {
            stocks[at].advance();
        }
        self.answers.turn_to(face);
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
        let (nothing_drawn, mut next) = ([(0, W::one())], vec![0; states.width()]);
        let sum = answers.only_number().filter(|_| L::HAS_SUMS);
        for (state, load) in states.iter() {
            if let Some(at) = drawn {
                stocks[at].prepare(cx, state)?;
            }
            let stock = drawn.map(|at| &stocks[at]);
            let outcomes = stock.map_or(&nothing_drawn[..], |stock| stock.outcomes(state));
            let weight = load.weight_memory()
                + if W::EXACT { outcomes[0].1.memory() } else { Memory::default() };
            cx.spend(spare.cost(outcomes.len(), load, weight))?;
            for (count, factor) in outcomes {
                copy_row(&mut next, state);
                if let Some(stock) = stock {
                    stock.show(&mut next, *count);
                }
                let Some(face) = read else {
                    spare.add(&next, load, 0, factor);
                    continue;
                };
                let count = stream.count(&mut next, face.value);
                answers.read(&mut next, face, count).map_err(|fault| cx.refuse(fault))?;
                let shift = sum.map_or(0, |sum| std::mem::take(&mut next[sum]));
                if stream.is_spent(&next) || answers.are_final(&next) {
                    let mut factor = factor.clone();
                    stocks.iter().for_each(|stock| stock.discard(&mut next, &mut factor));
                    finished.add(&next, load, shift, &factor);
                } else {
                    spare.add(&next, load, shift, factor);
                }
            }
            spare.settle(cx, weight)?;
            finished.settle(cx, weight)?;
        }
        cx.check_memory(answers.memory())?;
        std::mem::swap(states, spare);
        spare.clear();
        Ok(())
    }

    fn finish(self, cx: &mut Context<'_>) -> Result<AnswerOdds<W>> {
        let Self { answers, states, finished, .. } = self;
        let (mut numbers, mut others, mut entries) = (Vec::new(), Vec::new(), 0);
        for mut states in [finished, states] {
            states.drain(|state, load| {
                cx.spend(Steps(load.len()))?;
                if let Some(register) = answers.only_number() {
                    numbers.extend(
                        load.into_items().map(|(sum, chance)| (state[register] + sum, chance)),
                    );
                    return Ok(());
                }
                let answer = answers.answer(state);
                entries += 4 + 2 * answer.len();
                cx.spend(Steps(2 + answer.len() / 4))?;
                others.extend(load.into_items().next().map(|(_, chance)| (answer, chance)));
                cx.check_memory(Memory::WORD * entries / 2)
            })?;
        }
        Ok(match answers.only_number() {
            Some(_) => AnswerOdds::Number(Dist::new(numbers)),
            None => AnswerOdds::general(others),
        })
    }
}
