//! A program that is one term, as most are. It needs no stack, and no check of any limit.

use rand_xoshiro::rand_core::Rng;

use super::builder::prepare;
use super::term::{Buffers, Term};
use crate::word::Word;
use crate::{Kind, Op, Program, Random};

#[derive(Debug, Clone)]
pub(in crate::scalar) struct LoneTerm {
    term: Term,
    count: usize,
    buffers: Buffers,
}

impl LoneTerm {
    /// `None` for any other program, and for a term that might fail.
    pub fn new(program: &Program) -> Option<Box<Self>> {
        // No local is stored before the first instruction, so all the arguments are constants.
        let (term, end) = prepare(program, 0, &mut |_| 0)?;
        let count = term.checked_count(&[], program.limits().steps)?;
        let is_whole = program.ops()[end..] == [Op::Output(0)];
        let is_number = program.outputs()[0].kind != Kind::Text;
        (is_whole && is_number).then(|| Box::new(Self { term, count, buffers: Buffers::new() }))
    }

    /// The output, and whether a modifier stopped at the iteration cap.
    #[inline(always)]
    pub fn roll(&mut self, random: &mut Random<impl Rng>) -> (Word, bool) {
        let rolled = self.term.roll(self.count, random, &mut self.buffers);
        (rolled.word, rolled.capped)
    }
}
