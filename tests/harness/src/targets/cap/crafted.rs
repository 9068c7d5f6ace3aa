//! Code that no compiler emits: a generated game with a few of its instructions changed.
//!
//! The verifier refuses it, or else it has to end within every bound on both VMs.

use arbitrary::Unstructured;
use dicevm_compiler::Options;
use dicevm_vm::rules::{Arg, Cap, Local};
use dicevm_vm::sim::Job;
use dicevm_vm::{Op, Program, Random};

use super::turns::run_watched;
use crate::agreement::prepared_matches_interpreter;
use crate::generate::{Generator, Size};
use crate::targets::tight_limits;
use crate::{Subject, Verdict};

/// `Agreed` if the verifier accepted changed code, and `DidNotCompile` if nothing ran.
pub fn check(choices: &[u8]) -> Verdict {
    let (changes, choices) = choices.split_at(choices.len().min(16));
    let mut generator = Generator::new(choices, Size::Medium);
    let source = if generator.below(3) == 1 { generator.looping_game() } else { generator.game() };
    let options = Options { limits: tight_limits(), ..Options::default() };
    let Some(Subject { code, .. }) = Subject::generated(&source, options) else {
        return Verdict::DidNotCompile;
    };
    let (mut changes, mut ops) = (Unstructured::new(changes), code.ops().to_vec());
    for _ in 0..=changes.choose_index(3).unwrap() {
        change(&mut ops, &mut changes);
    }
    let (inputs, outputs, texts) =
        (code.inputs().into(), code.outputs().into(), code.texts().into());
    match Program::with_texts(inputs, outputs, texts, ops, *code.limits()) {
        Ok(crafted) if crafted != code => {
            assert_ends(&crafted);
            Verdict::Agreed
        }
        _ => Verdict::DidNotCompile,
    }
}

/// Verified code ends within its bounds, whichever engine runs it.
pub fn assert_ends(code: &Program) {
    _ = run_watched(code, &mut Random::seeded(1));
    let inputs = code.default_inputs();
    prepared_matches_interpreter(code, &[inputs.first().copied().unwrap_or(0)], 20, code);
    if let Ok(tallied) = (Job { threads: 1, ..Job::new(code, &inputs, 1, 20) }).run() {
        let kept = tallied.outputs[0].trials;
        assert!(tallied.outputs.iter().all(|output| output.trials == kept), "{code}");
        assert!(tallied.attempts == 20 && tallied.capped <= kept, "{code}");
        assert!(kept == 20 || (kept < 20 && code.has_given()), "{code}");
    }
}

fn change(ops: &mut Vec<Op>, choices: &mut Unstructured<'_>) {
    let mut below = |bound: usize| choices.choose_index(bound.max(1)).unwrap();
    let (kind, other) = (below(10), below(ops.len()));
    // Most changes go to an instruction that they suit, or hardly any code would be accepted.
    let suits = |op: &Op| match kind {
        0..3 => matches!(op, Op::Push(_)),
        3 => matches!(op, Op::While(..) | Op::For(..)),
        4 | 5 => op.opens_block() || op.closes_block(),
        _ => true,
    };
    let suited: Vec<usize> = (0..ops.len()).filter(|&at| suits(&ops[at])).collect();
    let Some(&at) = suited.get(below(suited.len())) else { return };
    match (kind, &mut ops[at]) {
        (0, op) => *op = Op::Push(Arg::Integer([1, 0, -1, 1001, i64::MAX, i64::MIN][below(6)])),
        (1 | 2, op) => *op = Op::Push(Arg::Local(Local(below(8) as u32))),
        (3, Op::While(cap, carried)) => {
            *cap = Cap([1000, 0, 1, 1001, u32::MAX][below(5)]);
            carried.reverse();
        }
        (3, Op::For(_, carried)) => carried.reverse(),
        (4 | 6, _) => ops.swap(at, at.saturating_sub(1)),
        (5 | 7, _) => _ = ops.remove(at),
        (8, _) => ops[at] = ops[other].clone(),
        _ => {
            let test = [Op::Do, Op::Given, Op::Matched(None)][below(3)].clone();
            ops.splice(at..at, [Op::Push(Arg::Integer(below(2) as i64)), test]);
        }
    }
}
