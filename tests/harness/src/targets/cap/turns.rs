//! Watches a trial, and counts for itself the turns of each `while`, the tries and the instructions.

use dicevm_vm::word::Word;
use dicevm_vm::{FaceSource, Machine, Moment, Op, Program, Recorder, RunError};

use super::CAP;

/// The manual's number of tries at a `given`.
const TRIES: usize = 1000;

/// A step of work pays for at most so many instructions that run again.
const INSTRUCTIONS_PER_STEP: u64 = 8;

/// Runs one trial, and panics as soon as it passes a bound. Also gives the most turns of any `while`.
pub(super) fn run_watched(
    code: &Program,
    source: &mut impl FaceSource,
) -> (Result<(), RunError>, usize) {
    let mut watch = Watch {
        code,
        open: Vec::new(),
        top: 0,
        instructions: 0,
        tries: 1,
        longest: 0,
        capped: false,
    };
    let mut machine = Machine::<()>::new(code);
    let ran = machine.run_recorded(source, &mut watch);
    assert!(ran.is_err() || machine.loop_capped() == watch.capped, "{code}");
    (ran, watch.longest)
}

struct Watch<'a> {
    code: &'a Program,
    /// The turns so far and the cap of each open `while`.
    open: Vec<(usize, usize)>,
    /// The top of the stack before the instruction.
    top: Word,
    instructions: u64,
    tries: usize,
    longest: usize,
    capped: bool,
}

impl Recorder<()> for Watch<'_> {
    fn record(&mut self, moment: Moment<'_, ()>) {
        let code = self.code;
        self.instructions += 1;
        let most = code.ops().len() as u64 + INSTRUCTIONS_PER_STEP * code.limits().steps;
        assert!(self.instructions <= most, "{code}\nruns on past the work limit");
        match code.ops()[moment.at] {
            Op::While(cap, _) => self.open.push((0, cap.0 as usize)),
            Op::Do => {
                let (turns, cap) = self.open.pop().unwrap();
                let takes_turn = moment.next == moment.at + 1;
                assert_eq!(takes_turn, self.top != 0 && turns < cap, "{code}\nat turn {turns}");
                if takes_turn {
                    self.open.push((turns + 1, cap));
                    self.longest = self.longest.max(turns + 1);
                }
                self.capped |= !takes_turn && self.top != 0;
                assert!(self.longest <= CAP, "{code}");
            }
            Op::Given if moment.next == 0 => {
                assert!(self.tries <= TRIES && self.open.is_empty(), "{code}");
                (self.tries, self.capped) = (self.tries + 1, false);
            }
            _ => {}
        }
        self.top = moment.stack.last().copied().unwrap_or(0);
    }
}
