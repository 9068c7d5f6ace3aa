//! Bytecode that passes the verifier, and that the batch VM has to leave to the scalar VM.

use dicevm_vm::batch::{Plan, Unplanned, Unsupported};
use dicevm_vm::rules::*;
use dicevm_vm::{Kind, Limits, Machine, Op, Output, Program, Replay};

/// A program that outputs the total of the pool which these instructions leave.
fn total_of(mut ops: Vec<Op>) -> Program {
    ops.extend([Op::Query(Query::Total), Op::Output(0)]);
    let outputs = [Output { name: None, kind: Kind::Integer, list: false }];
    Program::new([].into(), outputs.into(), ops, Limits::default()).unwrap()
}

fn refusal(program: &Program) -> Option<Unsupported> {
    Plan::new(program, &[]).unwrap().scalar_spans().next().map(|span| span.reason)
}

fn scalar_total(program: &Program, faces: &[i64]) -> Option<i64> {
    let mut machine: Machine = Machine::new(program);
    machine.run(&mut Replay::new(faces.into())).unwrap();
    machine.word(0)
}

fn two_d6() -> Op {
    Op::Roll(Arg::Integer(2), Die::Numbered(Arg::Integer(6)))
}

fn drop_one(end: End, ties: Ties) -> Op {
    let ranking = Ranking { among: Among::All, ties };
    Modifier::Select(Select { keep: false, end, count: Arg::Integer(1), ranking }).into()
}

#[test]
fn shelving_ends_a_run_of_drops() {
    let [high, low] = [End::Highest, End::Lowest].map(|end| drop_one(end, Ties::EarlierStays));
    let one_run = total_of(vec![two_d6(), high.clone(), low.clone()]);
    assert_eq!(scalar_total(&one_run, &[3, 3]), Some(0));
    assert_eq!(refusal(&one_run), None);

    // Each run drops the second 3.
    let two_runs = total_of(vec![two_d6(), high, Op::Shelve(Shelf(0)), Op::Fetch(Shelf(0)), low]);
    assert_eq!(scalar_total(&two_runs, &[3, 3]), Some(3));
    assert_eq!(refusal(&two_runs), Some(Unsupported::Combination));
}

#[test]
fn a_pool_is_not_joined_with_itself() {
    let twice = || [Shelf(0), Shelf(0)].into();
    let program = total_of(vec![
        two_d6(),
        Op::Shelve(Shelf(0)),
        Op::Join(twice()),
        drop_one(End::Lowest, Ties::EarlierIsLower),
        Op::Split(twice()),
        Op::Fetch(Shelf(0)),
    ]);
    // Only the first copy of the 2 is dropped, and that is enough to drop it on the shelf.
    assert_eq!(scalar_total(&program, &[2, 5]), Some(5));
    assert_eq!(refusal(&program), Some(Unsupported::Combination));
}

/// The counts multiply to infinity, and the innermost count of 0 turns that into a NaN.
#[test]
fn an_empty_repeat_does_not_hide_the_work_of_those_around_it() {
    let mut list = Vec::new();
    for count in [0].into_iter().chain([1_000_000; 60]) {
        let body =
            if list.is_empty() { Op::Push(Arg::Integer(1)) } else { Op::Query(Query::Count) };
        let start = vec![Op::Push(Arg::Integer(count)), Op::Repeat(Entries::Integers)];
        list = [start, list, vec![body, Op::EndRepeat]].concat();
    }
    assert_eq!(Plan::new(&total_of(list), &[]).err(), Some(Unplanned::NearWorkLimit));
}

/// A keep across shelves would reach every lane, and not only those of its arm.
#[test]
fn a_shelf_from_outside_an_arm_is_not_split_inside_it() {
    let shelf = || [Shelf(0)].into();
    let decided = [Op::Push(Arg::Integer(1)), Op::If, two_d6(), Op::Else, two_d6(), Op::EndIf];
    let arm = [
        Op::RollSum(1, Sides(2)),
        Op::Offset(-1),
        Op::If,
        Op::Join(shelf()),
        drop_one(End::Lowest, Ties::EarlierIsLower),
        Op::Split(shelf()),
        Op::Else,
        Op::EndIf,
    ];
    let program =
        total_of([&decided[..], &[Op::Shelve(Shelf(0))], &arm, &[Op::Fetch(Shelf(0))]].concat());
    assert_eq!(
        [[2, 5, 1], [2, 5, 2]].map(|faces| scalar_total(&program, &faces)),
        [Some(7), Some(5)]
    );
    assert_eq!(refusal(&program), Some(Unsupported::Combination));
}
