//! Gives each pool and each tuple of numbers a word, so that every value is one word.

use std::rc::Rc;

use dicevm_compiler::ir::Word;
use foldhash::HashMap;

use crate::Refusal;
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::pool::{Answer, Bag};

#[derive(Default)]
pub(crate) struct Interner {
    words: HashMap<Rc<Answer>, Word>,
    /// By their words.
    answers: Vec<Rc<Answer>>,
    memory: Memory,
}

impl Interner {
    /// The word that stands for an answer. A single number stands for itself.
    pub fn word(&mut self, answer: &Answer) -> Word {
        match answer {
            Answer::Numbers(numbers) if numbers.len() == 1 => numbers[0],
            Answer::Numbers(_) | Answer::Pool(_) => self.intern(answer),
        }
    }

    /// A word that [`Self::tuple`] or [`Self::bag`] turns back into the answer.
    pub fn intern(&mut self, answer: &Answer) -> Word {
        if let Some(&word) = self.words.get(answer) {
            return word;
        }
        let entries = match answer {
            Answer::Numbers(_) => 0,
            Answer::Pool(bag) => bag.len(),
        };
        self.memory = self.memory + Memory::words(20 + 2 * entries);
        let (answer, word) = (Rc::new(answer.clone()), self.answers.len() as Word);
        self.answers.push(answer.clone());
        self.words.insert(answer, word);
        word
    }

    /// It serves every distribution of a tree, so it may be twice as large as one of them.
    pub fn check_memory(&self, cx: &Context<'_>) -> Result<()> {
        cx.check_memory(self.memory / 2)
    }

    pub fn tuple(&self, word: Word) -> Result<&[Word]> {
        match &*self.answers[word as usize] {
            Answer::Numbers(numbers) => Ok(numbers),
            Answer::Pool(_) => Err(Refusal::Invalid),
        }
    }

    pub fn bag(&self, word: Word) -> Result<&Bag> {
        match &*self.answers[word as usize] {
            Answer::Pool(bag) => Ok(bag),
            Answer::Numbers(_) => Err(Refusal::Invalid),
        }
    }
}
