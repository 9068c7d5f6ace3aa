//! `.dicec` files.

use dicevm::{Dialect, Limits, Options, Value};
use dicevm_vm::{CODE_VERSION, Container};
use xxhash_rust::xxh64::Xxh64;

use crate::common::*;

const VERSION_1: &[u8] = include_bytes!("../../vm/tests/fixtures/v1.dicec");

#[test]
fn a_version_1_file_always_loads() {
    let program = dicevm::load(VERSION_1).unwrap();
    assert_eq!(program.source(), read("vm/tests/fixtures/v1.dice"));
    insta::assert_snapshot!(program.roller(7).roll().unwrap());
}

#[test]
fn a_version_2_file_always_loads() {
    let program = dicevm::load(include_bytes!("../../vm/tests/fixtures/v2.dicec")).unwrap();
    let first = dicevm::load(VERSION_1).unwrap();
    assert_eq!(program.roller(7).roll().unwrap(), first.roller(7).roll().unwrap());
}

/// If this fails, files that are already stored no longer match their sources. Raise `CODE_VERSION`,
/// put the new numbers here, and write `vm/tests/fixtures/current.dicec` again. A new release does
/// so too, since its code may differ for sources that are not among these.
#[test]
fn the_code_of_a_source_changes_only_with_its_version() {
    let mut hash = Xxh64::new(0);
    for case in ["generated", "rollem", "d7", "classic", "typed"].into_iter().flat_map(cases) {
        let source = case["notation"].as_str().or(case["program"].as_str()).unwrap();
        hash.update(
            &options(&case).compile(source).map(|program| program.to_bytes()).unwrap_or_default(),
        );
    }
    assert_eq!(
        (env!("CARGO_PKG_VERSION"), CODE_VERSION, hash.digest()),
        ("0.2.0", 4, 12_966_372_512_853_700_770)
    );
    assert_eq!(
        dicevm::load(VERSION_1).unwrap().to_bytes(),
        include_bytes!("../../vm/tests/fixtures/current.dicec")
    );
}

/// A file with some bytes of its body replaced, under a true checksum.
fn forged(file: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let body = &file[16..file.len() - 4];
    let at = body.windows(old.len()).position(|window| window == old).unwrap();
    Container::seal(&[&body[..at], new, &body[at + old.len()..]].concat())
}

/// Its code rolls 7 and its source 9, so a total shows which of them ran.
fn seven_that_claims_nine() -> Vec<u8> {
    forged(&compile("input @n = 0; 7d1 + 0/(1-@n)").to_bytes(), b"7d1", b"9d1")
}

fn total(program: &dicevm::Program) -> Option<i64> {
    program.roller(1).total().unwrap().as_i64()
}

#[test]
fn stored_code_runs_without_its_source() {
    let mut fewer_steps = Limits::default();
    fewer_steps.steps = 100;
    let options = Options::new().input("n", 2).limits(fewer_steps);
    let program = options.load(&seven_that_claims_nine()).unwrap();
    assert_eq!(program.inputs().collect::<Vec<_>>(), [("n", 2)]);
    assert_eq!(total(&program), Some(7));
    let report = program.simulation().run(10).unwrap();
    assert_eq!(report.outputs()[0].counts().collect::<Vec<_>>(), [(Value::Real(7.0), 10)]);
}

#[test]
fn a_source_that_does_not_match_is_found_when_it_is_wanted() {
    let unparsable = forged(&seven_that_claims_nine(), b"9d1", b"9d?");
    for file in [seven_that_claims_nine(), unparsable] {
        let program = dicevm::load(&file).unwrap();
        let errors = [
            program.roller(1).roll().unwrap_err(),
            program.odds().run().unwrap_err(),
            program.with_input("n", 1).unwrap().roller(1).total().unwrap_err(),
            program.check_source().unwrap_err(),
        ];
        assert_eq!(errors.map(|error| error.diagnostics()[0].code()), ["bad-file"; 4]);
    }
}

#[test]
fn the_source_is_compiled_where_the_code_would_not_do() {
    let file = seven_that_claims_nine();
    let version = [b")" as &[u8], &[CODE_VERSION as u8]].concat();
    // What follows an unknown version is never decoded.
    let other_version = forged(&file, &version, b")\x7f\xff\xff");
    assert_eq!(total(&dicevm::load(&other_version).unwrap()), Some(9));

    let mut other_cap = Limits::default();
    other_cap.iterations = 3;
    assert_eq!(total(&Options::new().limits(other_cap).load(&file).unwrap()), Some(9));
    let endless = Options::new().limits(other_cap).load(&compile("d1!").to_bytes()).unwrap();
    assert_eq!(total(&endless), Some(4));

    let second = Options::new().only("b").load(&compile("a: 1; b: 2").to_bytes()).unwrap();
    assert_eq!(total(&second), Some(2));
}

#[test]
fn titles_that_overlap_or_leave_the_source_are_refused() {
    let file = compile("d4;d6").to_bytes();
    let titles = [2, 0, 2, 3, 5];
    assert!(dicevm::load(&forged(&file, &titles, &[2, 0, 3, 3, 5])).is_ok());
    for wrong in [&[2, 0, 5, 0, 5][..], &[2, 0, 2, 3, 6], &[2, 2, 0, 3, 5], &[1, 0, 2]] {
        let error = dicevm::load(&forged(&file, &titles, wrong)).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), "bad-file", "{wrong:?}");
    }
}

#[test]
fn a_loaded_program_has_its_warnings_titles_and_places() {
    let compiled = compile("input @n = 0\n4d6kh9 [all]\nshare: 6/@n");
    let loaded = dicevm::load(&compiled.to_bytes()).unwrap();
    assert_eq!(loaded.output_titles().collect::<Vec<_>>(), ["4d6kh9 [all]", "share"]);
    assert_eq!(loaded.warnings()[0].code(), "no-effect");
    assert_eq!(loaded.roller(1).total().unwrap_err().to_string(), "3:8: division by zero");
    let unknown = Options::new().input("m", 1).load(&compiled.to_bytes()).unwrap_err();
    assert_eq!(unknown.diagnostics()[0].code(), "unknown-name");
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
        cause(&[&VERSION_1[..8], &[3], &VERSION_1[9..]].concat())
            .contains("newer format version 3")
    );
    assert!(
        [&b""[..], b"4d6kh3", b"\x89PNG\r\n\x1a\n"]
            .iter()
            .all(|bytes| cause(bytes).contains("not a compiled dice file"))
    );
    assert!(Options::new().dialect(Dialect::Rollem).load(VERSION_1).is_err());
}
