//! A program that is worked out once, for a machine that goes on rolling totals.
//!
//! The interpreter checks a term's arguments in every trial, works out how its dice share words,
//! keeps an entry for each die, and moves every number through the stack. Little of that changes
//! from one trial to the next. So after a few trials a machine [translates](translate) its program
//! into [`Step`]s. A whole [term] is one step, and operands are read from where they lie. For
//! `4d6kh3 + 2 >= @dc`:
//!
//! ```text
//! instructions                               step
//! input 0; store $0                          $0 = input 0
//! roll; select; query total; offset 2        top = 4 dice from one word, less the lowest, plus 2
//! push $0; apply at_least                    top = top >= $0
//! output 0                                   output 0 = top
//! ```
//!
//! The steps take the same words from the generator as the instructions, count the same work and
//! fail in the same places. What has no step of its own is handed to the interpreter, and so is a
//! term that might pass a limit.

mod reading;
mod run;
mod site;
mod stage;
mod step;
mod term;
mod translate;

use rand_xoshiro::rand_core::Rng;

use self::step::Step;
use self::term::{Buffers, Term};
use crate::word::Word;
use crate::{Op, Program, Random};

/// How many trials a machine runs before it prepares anything, and for how many rolls the arguments
/// of a term have to stay the same. A program that is rolled only once never pays.
pub(super) const WARM_UP: u64 = 12;

/// A longer program is left to the interpreter, so that it does not take far more memory.
const MAX_OPS: usize = 1 << 12;

#[derive(Debug, Clone)]
#[expect(clippy::large_enum_variant, reason = "a machine has one, in a box")]
pub(super) enum Prepared {
    Term(LoneTerm),
    Steps(Steps),
}

impl Prepared {
    /// Adds the constants that it needs to the machine's words. `None` leaves the program to the
    /// interpreter.
    #[cold]
    pub fn new(program: &Program, words: &mut impl Extend<Word>) -> Option<Self> {
        if program.ops().len() > MAX_OPS {
            return None;
        }
        if let Some(term) = LoneTerm::new(program) {
            return Some(Self::Term(term));
        }
        let (steps, constants) = translate::translate(program);
        // Steps gain nothing if they hand all the work to the interpreter.
        if let [Step::Interpret { .. }, Step::Output { .. }] | [Step::Interpret { .. }] = steps[..]
        {
            return None;
        }
        words.extend(constants);
        Some(Self::Steps(Steps { steps, buffers: Buffers::new() }))
    }
}

#[derive(Debug, Clone)]
pub(super) struct Steps {
    steps: Vec<Step>,
    buffers: Buffers,
}

/// A program that is one term, as most are. It needs no stack, and is known to be within the limits.
#[derive(Debug, Clone)]
pub(super) struct LoneTerm {
    term: Term,
    count: usize,
    buffers: Buffers,
}

impl LoneTerm {
    fn new(program: &Program) -> Option<Self> {
        // No local is stored before the first instruction, so all the arguments are constants.
        let (term, end) = Term::new(program, 0, &mut |_| 0)?;
        let count = term.checked_count(&[], program.limits().steps)?;
        (program.ops()[end..] == [Op::Output(0)]).then(|| Self {
            term,
            count,
            buffers: Buffers::new(),
        })
    }

    /// The output, and whether a modifier stopped at the iteration cap.
    #[inline(always)]
    pub fn roll(&mut self, random: &mut Random<impl Rng>) -> (Word, bool) {
        let rolled = self.term.roll(self.count, random, &mut self.buffers);
        (rolled.word, rolled.capped)
    }
}
