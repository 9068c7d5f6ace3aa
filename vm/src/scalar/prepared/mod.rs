//! A program that is worked out once, for a machine that goes on rolling totals.
//!
//! The interpreter checks a term's arguments in every trial, works out how its dice share words,
//! keeps an entry for each die, and moves every number through the stack. Little of that changes
//! from one trial to the next. So after a few trials a machine [translates](translate) its program
//! into [steps](step). A whole [term] is one step, and operands are read from where they lie. For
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
//! term that might pass a limit. A program that is [one term](lone_term) needs no steps at all.

mod builder;
mod die;
mod lone_term;
mod reading;
mod run;
mod site;
mod stage;
mod step;
mod term;
mod translate;

pub(super) use self::lone_term::LoneTerm;
pub(super) use self::run::Steps;

/// How many trials a machine runs before it prepares anything, and for how many rolls the arguments
/// of a term have to stay the same. A program that is rolled only once never pays.
pub(super) const WARM_UP: u64 = 12;
