//! The verifier, and what a program that has only this crate can do.

use dicevm_vm::rules::*;
use dicevm_vm::*;

#[test]
fn a_current_file_rolls_without_the_compiler() {
    let program =
        Program::load(include_bytes!("fixtures/current.dicec"), Limits::default()).unwrap();
    let mut machine: Machine = Machine::new(&program);
    machine.inputs_mut()[program.input_index("bonus").unwrap()] = 3;
    machine.run(&mut Random::seeded(7)).unwrap();
    assert_eq!(
        [0, 1, 2, 3].map(|output| machine.total(output).to_string()),
        ["75", "28", "12", "[0, 0, 0]"]
    );
}

#[test]
fn older_code_needs_the_compiler() {
    let loaded = Program::load(include_bytes!("fixtures/v1.dicec"), Limits::default());
    assert_eq!(loaded.unwrap_err(), LoadError::OtherCode);
}

#[test]
fn the_verifier_refuses_each_flaw() {
    use Op::*;
    let one = || Push(Arg::Integer(1));
    let roll = || Roll(Arg::Integer(2), Die::Numbered(Arg::Integer(6)));
    let total = || Query(rules::Query::Total);
    let test = Test { compare: arithmetic::Compare::Greater, against: Arg::Integer(0) };
    let reroll = |cap| Op::from(Modifier::Reroll(Redraw { test, cap: Arg::Integer(cap) }));
    let cases = [
        (vec![roll(), reroll(1000), total(), Output(0)], None),
        (vec![roll(), reroll(1001), total(), Output(0)], Some(Flaw::Cap(1000))),
        (vec![roll(), Rounds(Cap(1001)), EndRounds, total(), Output(0)], Some(Flaw::Cap(1000))),
        (vec![Output(0)], Some(Flaw::Stack)),
        (vec![one(), one(), Output(0)], Some(Flaw::Stack)),
        (vec![one(), If, one(), Else, EndIf, Output(0)], Some(Flaw::Stack)),
        (vec![one(), one(), Repeat(Entries::Integers), EndRepeat], Some(Flaw::Stack)),
        (vec![one(), If, one(), EndIf, Output(0)], Some(Flaw::Blocks)),
        (vec![roll(), Rounds(Cap(1)), roll(), EndRounds], Some(Flaw::Blocks)),
        (vec![Push(Arg::Local(Local(0))), Output(0)], Some(Flaw::Slot)),
        (
            vec![one(), If, one(), Store(Local(0)), Else, EndIf, Push(Arg::Local(Local(0)))],
            Some(Flaw::Slot),
        ),
        (vec![one(), Store(Local(u32::MAX))], Some(Flaw::Slot)),
        (vec![Input(0), Output(0)], Some(Flaw::Slot)),
        (vec![total(), Output(0)], Some(Flaw::Tray)),
        (vec![one(), Gather(1, Entries::Integers), reroll(1)], Some(Flaw::Tray)),
        (vec![Roll(Arg::Integer(1), Die::Listed([].into()))], Some(Flaw::NoFaces)),
        (vec![], Some(Flaw::Outputs)),
        (vec![one(), If, one(), Output(0)], Some(Flaw::Outputs)),
    ];
    for (ops, flaw) in cases {
        let outputs = [dicevm_vm::Output { name: None, kind: Kind::Integer, list: false }];
        let verdict = Program::new([].into(), outputs.into(), ops.clone(), Limits::default());
        assert_eq!(verdict.err().map(|error| error.flaw), flaw, "{ops:?}");
    }
}
