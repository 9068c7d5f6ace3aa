//! Rules that a row of the table of dialects can have, and that no dialect has yet.

use dicevm_compiler::ir::{Among, Ranking, Ties};
use dicevm_compiler::{Analysis, DialectRules, Options, Sequence, emit};
use dicevm_vm::{History, Machine, Replay};

static RESPELT: DialectRules = DialectRules {
    respellings: &[("x", "!"), ("b", "kh"), ("r", "ro"), ("rr", "r"), ("p", "dl")],
    ..DialectRules::USUAL
};

static FREE: DialectRules = DialectRules { sequence: Sequence::AsWritten, ..DialectRules::USUAL };

static OF_KEPT: DialectRules =
    DialectRules { ranking: Ranking { among: Among::Kept, ties: Ties::EarlierIsLower }, ..FREE };

fn analyse(source: &str, rules: &'static DialectRules) -> Analysis {
    Analysis::new(source, &Options { custom_rules: Some(rules), ..Options::default() })
}

/// The total on these faces, which a detailed roll has to give too.
fn total(source: &str, rules: &'static DialectRules, faces: &[i64]) -> i64 {
    let analysis = analyse(source, rules);
    assert!(!analysis.has_errors(), "{:?}", analysis.diagnostics);
    let program = emit(&analysis).unwrap().program;
    let (mut plain, mut detailed) =
        (Machine::<()>::new(&program), Machine::<History>::new(&program));
    let mut replay = Replay::new(faces.into());
    plain.run(&mut replay).unwrap();
    assert_eq!(replay.unused(), [], "{source}");
    detailed.run(&mut Replay::new(faces.into())).unwrap();
    assert_eq!(plain.total(0), detailed.total(0), "{source}");
    plain.total(0).as_i64().unwrap()
}

#[test]
fn a_respelt_modifier_means_what_its_standard_word_does() {
    let pairs = [
        ("4d6xb3", "4d6!kh3"),
        ("4d6X>=5", "4d6!>=5"),
        ("4d6r1p1", "4d6ro1dl1"),
        ("4d6rr<3", "4d6r<3"),
        // A longer standard word is still read as itself.
        ("4d6ro2!p", "4d6ro2!p"),
    ];
    for (own, standard) in pairs {
        let (own, standard) =
            (analyse(own, &RESPELT), Analysis::new(standard, &Options::default()));
        assert!(!own.has_errors(), "{:?}", own.diagnostics);
        assert_eq!(own.ir.to_string(), standard.ir.to_string());
    }
}

#[test]
fn no_fix_mixes_a_standard_word_into_a_respelt_one() {
    let warning = &analyse("2d6xb1", &RESPELT).diagnostics[0];
    assert_eq!((warning.code.name(), warning.fixes.len()), ("keep-after-explode", 0));
}

#[test]
fn modifiers_run_as_written_and_may_repeat() {
    // The 1 becomes a 6, which explodes into a 2, which the second reroll replaces.
    assert_eq!(total("d6r1!r2", &FREE, &[1, 6, 2, 5]), 11);
    // The second explosion also tests the die that the first one added.
    assert_eq!(total("d6!=6!=5", &FREE, &[6, 5, 3]), 14);
    // The dropped 1 is not rerolled.
    assert_eq!(total("3d6dl1r1", &FREE, &[1, 1, 4, 3]), 7);
    // A target scores the values as they finally stand, and the last one counts.
    assert_eq!(total("2d6>=5r1", &FREE, &[1, 5, 6]), 2);
    assert_eq!(total("2d6>=5>=2", &FREE, &[2, 5]), 2);
    // A sort does not change which die is rerolled first.
    assert_eq!(total("2d6sdro<3dl1ro6", &FREE, &[1, 2, 3, 6, 1]), 1);
}

#[test]
fn a_keep_ranks_all_dice_or_those_still_kept() {
    let faces = [3, 6, 1, 4];
    assert_eq!(total("4d6kh3dl1", &FREE, &faces), 13);
    assert_eq!(total("4d6kh3dl1", &OF_KEPT, &faces), 10);
    assert_eq!(total("4d6dh1dh1", &OF_KEPT, &faces), 4);
    // The dropped 6 is lowered too, and is still not ranked.
    assert_eq!(total("4d6dh1max4kh2", &OF_KEPT, &faces), 7);
}

#[test]
fn no_modifier_of_a_long_list_is_lost() {
    let source = |modifiers: usize| format!("300d1{}", "dl1".repeat(modifiers));
    assert_eq!(total(&source(256), &OF_KEPT, &[1; 300]), 44);
    let too_long = analyse(&source(257), &OF_KEPT);
    assert_eq!(too_long.diagnostics[0].message, "this passes the limit of 256 modifiers in a row");
}

#[test]
fn a_term_never_has_two_roll_overs() {
    assert_eq!(analyse("2d6aroaro", &FREE).diagnostics[0].code.name(), "repeated-modifier");
}
