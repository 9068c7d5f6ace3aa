//! What the recorders read off the machine after an instruction.

use dicevm_vm::rules::Arg;
use dicevm_vm::rules::Die::Numbered;
use dicevm_vm::word::Word;
use dicevm_vm::{History, Moment, Op};

/// The number of sides of the dice that an instruction has just rolled or dealt.
pub(super) fn sides_of(op: &Op, moment: &Moment<'_, History>) -> Option<Word> {
    if let Op::RollSum(_, sides) = op {
        return Some(sides.0.into());
    }
    let (Op::Roll(_, Numbered(sides)) | Op::Deal(_, Numbered(sides))) = *op else {
        return None;
    };
    Some(match sides {
        Arg::Integer(word) | Arg::Real(word) => word,
        Arg::Local(local) => moment.locals[local.0 as usize],
    })
}

/// The instruction whose marks and cues are due at a moment, if any are.
#[inline(always)]
pub(super) fn completed(ops: &[Op], moment: &Moment<'_, History>) -> Option<usize> {
    let op = &ops[moment.at];
    if moment.next <= moment.at {
        // Those at the end of an expression's loop are not due while it goes round again.
        matches!(op, Op::EndWhile(_) | Op::EndFor(_)).then_some(moment.at)
    } else if matches!(op, Op::Repeat(_) | Op::Map(..)) {
        // They are due if it has no turns, and jumps over its end.
        Some(moment.next - 1)
    } else {
        Some(moment.at)
    }
}
