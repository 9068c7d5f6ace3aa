//! Gives each pool and each tuple of numbers a word, so that every value is one word.

use std::hash::BuildHasher;
use std::rc::Rc;

use dicevm_compiler::ir::Word;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::pool::{Answer, Bag};
use crate::table::Rows;

#[derive(Default)]
pub(crate) struct Interner {
    /// By their lengths.
    tuples: HashMap<usize, Rows>,
    words: HashTable<Word>,
    hasher: RandomState,
    /// By their words.
    bags: Vec<Rc<Bag>>,
    memory: Memory,
}

impl Interner {
    pub fn of_answer(&mut self, answer: Answer) -> Word {
        match answer {
            Answer::Numbers(numbers) => self.of_tuple(&numbers),
            Answer::Pool(bag) => self.of_bag(bag),
        }
    }

    /// A single number stands for itself.
    pub fn of_tuple(&mut self, numbers: &[Word]) -> Word {
        if let [only] = *numbers {
            return only;
        }
        let rows = self.tuples.entry(numbers.len()).or_insert_with(|| Rows::new(numbers.len()));
        let known = rows.len();
        let number = rows.number(numbers);
        if number == known {
            self.memory = self.memory + Memory::words(2 + numbers.len());
        }
        number as Word
    }

    pub fn of_bag(&mut self, bag: Bag) -> Word {
        let (bags, hasher) = (&self.bags, &self.hasher);
        let hash = |word: &Word| hasher.hash_one(&*bags[*word as usize]);
        let is_equal = |word: &Word| *bags[*word as usize] == bag;
        let word = match self.words.entry(hasher.hash_one(&bag), is_equal, hash) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(place) => *place.insert(bags.len() as Word).get(),
        };
        self.memory = self.memory + Memory::words(20 + 2 * bag.len());
        self.bags.push(Rc::new(bag));
        word
    }

    /// It serves every distribution of a tree, so it may be twice as large as one of them.
    pub fn check_memory(&self, cx: &Context<'_>) -> Result<()> {
        cx.check_memory(self.memory / 2)
    }

    /// The numbers of a tuple that has two or more.
    pub fn tuple(&self, word: Word, len: usize) -> &[Word] {
        &self.tuples[&len][word as usize]
    }

    pub fn bag(&self, word: Word) -> &Rc<Bag> {
        &self.bags[word as usize]
    }
}
