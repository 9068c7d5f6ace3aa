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
        assert_eq!(flaw_of(&ops, Limits::default()), flaw, "{ops:?}");
    }
}

fn output(kind: Kind, list: bool) -> Box<[Output]> {
    [Output { name: None, kind, list }].into()
}

fn flaw_of(ops: &[Op], limits: Limits) -> Option<Flaw> {
    let verdict = Program::new([].into(), output(Kind::Integer, false), ops.into(), limits);
    verdict.err().map(|error| error.flaw)
}

#[test]
fn the_verifier_refuses_a_loop_that_might_not_end() {
    use Op::*;
    let one = || Push(Arg::Integer(1));
    let get = |local| Push(Arg::Local(Local(local)));
    let locals = |locals: &[u32]| locals.iter().copied().map(Local).collect();
    let begin = |carried: &[u32]| While(Cap(1000), locals(carried));
    let count = |carried: &[u32]| For(Local(1), locals(carried));
    let roll = || Roll(Arg::Integer(2), Die::Numbered(Arg::Integer(6)));
    let map = || Map(Local(0), Entries::Integers);
    let (blocks, stack, slot) = (Some(Flaw::Blocks), Some(Flaw::Stack), Some(Flaw::Slot));
    let cases = [
        (vec![begin(&[]), one(), Do, EndWhile(0)], None),
        (vec![While(Cap(1001), locals(&[])), one(), Do, EndWhile(0)], Some(Flaw::Cap(1000))),
        // Every turn has to pass one `do`.
        (vec![begin(&[]), EndWhile(0)], blocks),
        (vec![begin(&[]), one(), Do, one(), Do, EndWhile(0)], blocks),
        (vec![begin(&[]), one(), If, one(), Do, Else, EndIf, EndWhile(0)], blocks),
        (vec![begin(&[]), begin(&[]), one(), Do, EndWhile(0), EndWhile(0)], blocks),
        (vec![begin(&[]), one(), one(), count(&[]), one(), Do, EndFor(0), EndWhile(0)], blocks),
        (vec![one(), Do], blocks),
        // Brackets pair up by kind.
        (vec![begin(&[]), one(), Do], Some(Flaw::Outputs)),
        (vec![EndWhile(0)], blocks),
        (vec![begin(&[]), one(), Do, EndFor(0)], blocks),
        (vec![begin(&[]), one(), Do, Else, EndIf], blocks),
        (vec![one(), one(), count(&[]), EndWhile(0)], blocks),
        (vec![roll(), map(), one(), EndRepeat], blocks),
        (vec![roll(), Rounds(Cap(1)), begin(&[])], blocks),
        // A turn leaves as many words as the loop carries.
        (vec![one(), begin(&[0]), get(0), Do, get(0), EndWhile(1), get(0), Matched(None)], None),
        (vec![begin(&[0]), one(), Do, one(), EndWhile(1)], stack),
        (vec![one(), begin(&[0]), one(), Do, EndWhile(0)], blocks),
        (vec![one(), begin(&[0]), one(), Do, EndWhile(1)], stack),
        (vec![one(), begin(&[0]), one(), Do, one(), one(), EndWhile(1)], stack),
        (vec![one(), begin(&[0]), one(), Do, one(), one(), EndWhile(2)], blocks),
        (vec![one(), begin(&[0]), one(), one(), Do, EndWhile(1)], stack),
        (vec![one(), begin(&[]), Do, EndWhile(0)], stack),
        (vec![one(), count(&[]), EndFor(0)], stack),
        (vec![one(), one(), one(), count(&[0]), EndFor(0)], blocks),
        (vec![roll(), map(), EndMap], stack),
        // Only the loop stores its parameters and its counter, and only they outlast it.
        (vec![one(), one(), one(), count(&[0]), get(1), EndFor(1), get(0), Matched(None)], None),
        (vec![one(), begin(&[0]), one(), Do, one(), Store(Local(0)), one(), EndWhile(1)], slot),
        (vec![one(), one(), begin(&[0, 0])], slot),
        (vec![one(), begin(&[0]), one(), Do, one(), begin(&[0])], slot),
        (vec![one(), begin(&[u32::MAX])], slot),
        (vec![one(), one(), count(&[]), one(), Store(Local(1)), EndFor(0)], slot),
        (vec![one(), one(), one(), count(&[1])], slot),
        (vec![one(), one(), count(&[]), EndFor(0), get(1), Matched(None)], slot),
        (
            vec![begin(&[]), one(), Store(Local(0)), one(), Do, EndWhile(0), get(0), Matched(None)],
            slot,
        ),
        (vec![roll(), map(), get(0), EndMap, get(0), Matched(None)], slot),
        (vec![one(), Matched(Some(Local(0)))], slot),
        // No pool crosses a loop's brackets in the tray.
        (vec![map(), one(), EndMap], Some(Flaw::Tray)),
        (vec![roll(), map(), Query(rules::Query::Sum), EndMap], Some(Flaw::Tray)),
        (vec![roll(), begin(&[]), Query(rules::Query::Sum)], Some(Flaw::Tray)),
        // A restart leaves no loop open, and nothing on the stack.
        (vec![one(), Given], None),
        (vec![one(), one(), Given, Matched(None)], stack),
        (vec![one(), If, one(), Given, Else, EndIf], blocks),
        (vec![begin(&[]), one(), Do, one(), Given, EndWhile(0)], blocks),
    ];
    for (ops, flaw) in cases {
        let ops = [ops, vec![one(), Output(0)]].concat();
        assert_eq!(flaw_of(&ops, Limits::default()), flaw, "{ops:?}");
    }
}

#[test]
fn runs_of_faces_have_to_make_a_die() {
    let run = |first, last, copies| FaceRun { first, last, copies };
    let most = i64::from(u32::MAX);
    let refused = [
        vec![],
        vec![run(2, 1, 1)],
        vec![run(1, 6, 1), run(1, 6, 0)],
        vec![run(0, most, 1)],
        vec![run(1, 2, u32::MAX)],
        vec![run(1, most, 1), run(0, 0, 1)],
        vec![run(i64::MIN, i64::MAX, 1)],
    ];
    assert_eq!(refused.map(FaceRuns::new), [const { None }; 7]);

    let faces = FaceRuns::new([run(0, 0, 3), run(5, 6, 2), run(i64::MAX, i64::MAX, 1)]).unwrap();
    let expanded = Vec::from_iter((0..faces.len()).map(|index| faces.face(index)));
    assert_eq!(expanded, [0, 0, 0, 5, 5, 6, 6, i64::MAX]);

    let flaw = |die, sides| {
        let mut limits = Limits::default();
        limits.sides = sides;
        flaw_of(&[Op::Deal(Arg::Integer(1), die), Op::Query(Query::Sum), Op::Output(0)], limits)
    };
    assert_eq!(flaw(Die::Ranged(faces.clone().into()), 8), None);
    assert_eq!(flaw(Die::Ranged(faces.into()), 7), Some(Flaw::TooManyFaces(7)));
    assert_eq!(flaw(Die::Listed([].into()), 8), Some(Flaw::NoFaces));
    assert_eq!(flaw(Die::Weighted(Weights::Digits), 8), Some(Flaw::Deck));
}

#[test]
fn an_output_can_only_be_a_text_that_the_program_holds() {
    let program = |texts: [&str; 2], list, ops: &[Op]| {
        let (outputs, texts) = (output(Kind::Text, list), texts.map(Into::into).into());
        Program::with_texts([].into(), outputs, texts, ops.into(), Limits::default())
    };
    let d3 = [Op::RollSum(1, Sides(3)), Op::Offset(-1), Op::Output(0)];
    let list = [Op::Gather(0, Entries::Integers), Op::OutputList(0)];
    assert_eq!(program(["a", "a"], false, &d3).unwrap_err().flaw, Flaw::Texts);
    assert_eq!(program(["a", "b"], true, &list).unwrap_err().flaw, Flaw::Texts);

    // Most of these trials run as a prepared program.
    let mut machine: Machine = Machine::new(&program(["a", "b"], false, &d3).unwrap());
    let (mut source, mut same) = (Random::seeded(1), Random::seeded(1));
    for _ in 0..100 {
        let mut face = 0;
        same.draw(Faces::Numbered(3), 1, |drawn| face = drawn).unwrap();
        let expected = ["a", "b"].get(face as usize - 1).map(|&text| Value::Text(text.into()));
        let total = machine.run(&mut source).map(|()| machine.total(0));
        assert_eq!(total.map_err(|error| error.fault), expected.ok_or(Fault::NoSuchText));
    }
}
