//! Keeps a term prepared for the arguments that it has.
//!
//! The number of dice may differ in every trial. Any other argument that is in a local, as the
//! sides of `d(@trait)!` are, is prepared for once it has kept its value for a while. So a term
//! follows the inputs, and one with rolled arguments is left to the interpreter.

use std::ops::Range;

use super::WARM_UP;
use super::builder::prepare;
use super::term::Term;
use crate::Program;
use crate::rules::Local;
use crate::word::Word;

/// A term of the program, and what it has been prepared for.
#[derive(Debug, Clone)]
pub(super) struct Site {
    /// Its instructions.
    pub span: Range<usize>,
    /// Each local that is an argument, but for the number of dice, and its latest value.
    args: Vec<(Local, Word)>,
    /// For how many rolls in a row they have had these values.
    streak: u64,
    /// It is for the latest values only if the streak is long enough.
    term: Option<Term>,
}

impl Site {
    /// `None` unless a term that can be prepared starts `at`.
    pub fn new(program: &Program, at: usize) -> Option<Self> {
        /// It suits every role, so it shows whether the term can be prepared at all.
        const ANY_VALUE: Word = 2;
        let mut args = Vec::new();
        let (term, end) = prepare(program, at, &mut |local| {
            args.push((local, ANY_VALUE));
            ANY_VALUE
        })?;
        Some(Self { span: at..end, args, streak: 0, term: Some(term) })
    }

    /// The term, if it is prepared for these locals. Each roll has to ask.
    #[inline(always)]
    pub fn term_for(&mut self, locals: &[Word], program: &Program) -> Option<&Term> {
        if !self.args.is_empty() {
            let mut same = true;
            for (local, value) in &mut self.args {
                let latest = locals[local.0 as usize];
                same &= std::mem::replace(value, latest) == latest;
            }
            // A branch on `same` would often be mispredicted if an argument is rolled.
            self.streak = (self.streak + 1) * u64::from(same);
            if self.streak < WARM_UP {
                return None;
            }
            if self.streak == WARM_UP {
                self.prepare_again(locals, program);
            }
        }
        self.term.as_ref()
    }

    #[cold]
    fn prepare_again(&mut self, locals: &[Word], program: &Program) {
        let term = prepare(program, self.span.start, &mut |local| locals[local.0 as usize]);
        self.term = term.map(|(term, _)| term);
    }
}
