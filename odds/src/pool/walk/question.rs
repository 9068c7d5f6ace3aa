//! What each query remembers as the faces go by.

use dicevm_compiler::ir::{Binary, End, Fault, Query, Window, Word, to_real};
use foldhash::HashMap;

use super::stream::Ranks;
use super::{Layout, Register};
use crate::budget::Memory;
use crate::pool::Bag;
use crate::pool::inquiry::Answer;
use crate::pool::query::{Form, Valuation, counted_ranks};
use crate::table::Rows;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub value: Word,
    in_run: InRun,
}

/// What a face does to a run of consecutive whole values.
#[derive(Clone, Copy)]
enum InRun {
    /// It is next to the last whole face.
    Continues,
    Starts,
    /// It is a fraction, which neither adds to a run nor breaks it.
    Ignored,
}

impl Face {
    /// The faces for distinct values in ascending or descending order.
    pub fn series(values: impl Iterator<Item = Word>, real: bool) -> impl Iterator<Item = Self> {
        let whole = move |value| match real {
            false => Some(i128::from(value)),
            true => Some(to_real(value)).filter(|real| real.fract() == 0.0).map(|it| it as i128),
        };
        let mut last_whole = None;
        values.map(move |value| {
            let in_run = whole(value).map_or(InRun::Ignored, |whole| {
                let is_next = last_whole.replace(whole).is_some_and(|it| whole.abs_diff(it) == 1);
                if is_next { InRun::Continues } else { InRun::Starts }
            });
            Self { value, in_run }
        })
    }
}

/// A query, and the pool as that query sees it.
pub(crate) struct View {
    pub(super) query: Query<Word>,
    valuation: Valuation,
    /// What each face becomes, unless it is left out. `None` for the pool as it is.
    faces: Option<HashMap<Word, Word>>,
}

impl View {
    /// One that has no face yet. `real` says what the faces become.
    pub fn new(query: Query<Word>, real: bool) -> Self {
        Self {
            query,
            valuation: Valuation { real, scoring: None },
            faces: Some(HashMap::default()),
        }
    }

    pub(super) fn of_all(query: Query<Word>, valuation: Valuation) -> Self {
        Self { query, valuation, faces: None }
    }

    /// Notes what a face becomes, if anything.
    pub fn sees(&mut self, face: Word, seen: Option<Word>) {
        self.faces.get_or_insert_default().extend(seen.map(|seen| (face, seen)));
    }

    fn value_of(&self, face: Face) -> Option<Word> {
        self.faces.as_ref().map_or(Some(face.value), |faces| faces.get(&face.value).copied())
    }
}

/// One query, and where it keeps its answer so far.
struct Question {
    view: View,
    /// What it makes of the current face.
    seen: Option<Word>,
    answer: Register,
    notes: Notes,
}

/// What a question remembers besides its answer.
#[derive(Clone, Copy)]
enum Notes {
    None,
    /// Which entries a slice has yet to add.
    Ranks(Ranks),
    /// The size of the set whose value is the answer.
    SetSize(Register),
    /// The length of the run that reaches the latest face.
    Run(Register),
    /// The answer is the size of the largest set.
    Largest,
    /// The answer counts the sets of at least this size.
    SetsOf(Word),
}

impl Question {
    fn new(view: View, start: End, layout: &mut Layout) -> Self {
        let notes = match view.query {
            Query::Total | Query::Sum | Query::Count | Query::CountWhere(_) => Notes::None,
            Query::Best(..) | Query::Nth(_) => Notes::Ranks(Ranks::new(start, layout)),
            Query::SetSize => Notes::Largest,
            Query::SetValue => Notes::SetSize(layout.register()),
            Query::Sets(size) => Notes::SetsOf(size),
            Query::Straight => Notes::Run(layout.register()),
        };
        Self { view, seen: None, answer: layout.register(), notes }
    }

    /// Takes in `count` entries that show a face.
    #[inline]
    fn read(&self, state: &mut [Word], face: Face, count: Word) -> Result<(), Fault> {
        let (face, count) = self.seen.map_or((face, 0), |value| (Face { value, ..face }, count));
        let so_far = state[self.answer];
        state[self.answer] = match self.notes {
            Notes::None => self.add(so_far, face, count)?,
            Notes::Ranks(ranks) => self.add(so_far, face, ranks.take(state, count))?,
            Notes::Largest => so_far.max(count),
            Notes::SetsOf(size) => so_far + Word::from(count >= size),
            Notes::SetSize(size) if count > 0 && (count, face.value) > (state[size], so_far) => {
                state[size] = count;
                face.value
            }
            Notes::SetSize(_) => so_far,
            Notes::Run(run) => {
                state[run] = match face.in_run {
                    InRun::Ignored => state[run],
                    InRun::Continues | InRun::Starts if count == 0 => 0,
                    InRun::Continues => state[run] + 1,
                    InRun::Starts => 1,
                };
                so_far.max(state[run])
            }
        };
        Ok(())
    }

    #[inline]
    fn add(&self, sum: Word, face: Face, count: Word) -> Result<Word, Fault> {
        let View { query, valuation, .. } = self.view;
        let worth = valuation.worth(query, face.value);
        if valuation.addition(query) == Binary::AddReal {
            return (0..count).try_fold(sum, |sum, _| Binary::AddReal.apply(sum, worth));
        }
        let sum = i128::from(sum) + i128::from(worth) * i128::from(count);
        Word::try_from(sum).map_err(|_| Fault::Overflow)
    }
}

/// The answer to a [pattern](Form::Pattern) query about values that are known.
pub(in crate::pool) fn of_sorted(
    query: Query<Word>,
    ascending: &[Word],
    valuation: Valuation,
) -> Result<Word, Fault> {
    debug_assert!(Form::of(query) == Form::Pattern);
    let view = View::of_all(query, valuation);
    let (mut question, mut state) =
        (Question::new(view, End::Lowest, &mut Layout::default()), [0; 2]);
    let sets = || ascending.chunk_by(Word::eq);
    for (face, set) in Face::series(sets().map(|set| set[0]), valuation.real).zip(sets()) {
        question.seen = Some(face.value);
        question.read(&mut state, face, set.len() as Word)?;
    }
    Ok(state[question.answer])
}

/// All that is wanted of a pool.
pub(super) struct Answers {
    questions: Vec<Question>,
    entries: Option<Entries>,
    valuation: Valuation,
}

/// The entries themselves. A state has only the number of its list, which is 0 if that is empty.
struct Entries {
    list: Register,
    /// Each list, as the number of a shorter one, a value, and how many of it follow.
    lists: Rows,
}

impl Answers {
    /// With no views, it gathers the entries.
    pub fn new(
        views: Option<Vec<View>>,
        valuation: Valuation,
        start: End,
        layout: &mut Layout,
    ) -> Self {
        let entries =
            views.is_none().then(|| Entries { list: layout.register(), lists: Rows::new(3) });
        let questions = views.into_iter().flatten().map(|view| Question::new(view, start, layout));
        Self { questions: questions.collect(), entries, valuation }
    }

    /// Makes a face the current one.
    pub fn turn_to(&mut self, face: Face) {
        self.questions.iter_mut().for_each(|one| one.seen = one.view.value_of(face));
    }

    pub fn start(&self, state: &mut [Word], size: usize) {
        for question in &self.questions {
            if let Notes::Ranks(ranks) = question.notes {
                ranks.start(
                    state,
                    counted_ranks(question.view.query, Window::after(size, [])),
                    size,
                );
            }
        }
    }

    #[inline]
    pub fn read(&mut self, state: &mut [Word], face: Face, count: Word) -> Result<(), Fault> {
        for question in &self.questions {
            question.read(state, face, count)?;
        }
        if let Some(Entries { list, lists }) = self.entries.as_mut().filter(|_| count > 0) {
            state[*list] = 1 + lists.number(&[state[*list], face.value, count]) as Word;
        }
        Ok(())
    }

    /// Whether no later entry can change any of them.
    #[inline]
    pub fn are_final(&self, state: &[Word]) -> bool {
        let is_final = |question: &Question| matches!(question.notes, Notes::Ranks(ranks) if ranks.are_passed(state));
        self.entries.is_none() && self.questions.iter().all(is_final)
    }

    pub fn memory(&self) -> Memory {
        self.entries.as_ref().map_or(Memory::default(), |entries| entries.lists.memory())
    }

    /// Where the answer is, if it is one number.
    pub fn only_number(&self) -> Option<Register> {
        if let [only] = &self.questions[..] { Some(only.answer) } else { None }
    }

    /// What an entry of each face can add to the answer, if that is one sum of integers.
    pub fn worths(&self, faces: &[Face]) -> Option<impl ExactSizeIterator<Item = Word>> {
        let [Question { view, notes, .. }] = &self.questions[..] else { return None };
        let counts_sets = matches!(notes, Notes::SetsOf(_));
        let is_sum = counts_sets || Form::of(view.query) != Form::Pattern;
        let worth = move |&face: &Face| match view.value_of(face) {
            Some(value) if !counts_sets => view.valuation.worth(view.query, value),
            Some(_) | None => 1,
        };
        (is_sum && view.valuation.addition(view.query) == Binary::Add)
            .then(|| faces.iter().map(worth))
    }

    pub fn answer(&self, state: &[Word]) -> Answer {
        let Some(Entries { list, lists }) = &self.entries else {
            return Answer::Numbers(self.questions.iter().map(|one| state[one.answer]).collect());
        };
        let (mut values, mut list) = (Vec::new(), state[*list]);
        while list > 0 {
            let [shorter, value, count] = lists[list as usize - 1] else { break };
            values.extend(std::iter::repeat_n(value, count as usize));
            list = shorter;
        }
        Answer::Pool(Bag::of_values(values, self.valuation))
    }
}
