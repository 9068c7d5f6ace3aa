//! `.dicec` files.

use dicevm::{Dialect, Options};

use crate::common::*;

const VERSION_1: &[u8] = include_bytes!("../../vm/tests/fixtures/v1.dicec");

#[test]
fn a_version_1_file_always_loads() {
    let program = dicevm::load(VERSION_1).unwrap();
    assert_eq!(program.source(), read("vm/tests/fixtures/v1.dice"));
    insta::assert_snapshot!(program.roller(7).roll().unwrap());
}

#[test]
fn a_file_rolls_as_its_source_does() {
    let options = Options::new()
        .dialect(Dialect::D7)
        .order("keep,explode".parse().unwrap())
        .max_reroll(2)
        .input("n", 3)
        .only("b c");
    let optioned =
        options.compile("a: d6; b c: (@n)d4rr<4kh2!/2").unwrap().with_input("n", 5).unwrap();
    for program in
        crate::simulation::VECTORISED.iter().map(|source| compile(source)).chain([optioned])
    {
        let bytes = program.to_bytes();
        let loaded = dicevm::load(&bytes).unwrap();
        assert_eq!(loaded.roller(1).roll().unwrap(), program.roller(1).roll().unwrap());
        assert_eq!(loaded.to_bytes(), bytes);

        let mut machine: dicevm_vm::Machine =
            dicevm_vm::Machine::new(&dicevm_vm::Program::load(&bytes, Default::default()).unwrap());
        machine.run(&mut dicevm_vm::Random::seeded(1)).unwrap();
        assert_eq!(&machine.total(0), program.roller(1).total().unwrap());
    }
}

#[test]
fn a_bad_file_is_refused_for_its_cause() {
    let cause = |bytes: &[u8]| dicevm::load(bytes).unwrap_err().to_string();
    assert!((1..VERSION_1.len()).all(|len| cause(&VERSION_1[..len]).contains("truncated")));
    for at in 16..VERSION_1.len() {
        let mut damaged = VERSION_1.to_vec();
        damaged[at] ^= 0x10;
        assert!(cause(&damaged).contains("damaged"), "byte {at}");
    }
    assert!(cause(&[VERSION_1, b"\n"].concat()).contains("damaged"));
    assert!(
        cause(&[&VERSION_1[..8], &[2], &VERSION_1[9..]].concat())
            .contains("newer format version 2")
    );
    assert!(
        [&b""[..], b"4d6kh3", b"\x89PNG\r\n\x1a\n"]
            .iter()
            .all(|bytes| cause(bytes).contains("not a compiled dice file"))
    );
    assert!(Options::new().dialect(Dialect::Rollem).load(VERSION_1).is_err());
}
