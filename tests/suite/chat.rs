//! The dialects of Roll20, Foundry and Avrae: the rules that the cases leave out, what is refused,
//! and what has kernels.

use dicevm::{Dialect, Options};

use crate::common::*;

/// Each roll, its faces, and its total.
#[track_caller]
fn check(dialect: &str, rolls: &[(&str, &[i64], &str)]) {
    let texts = rolls.iter().map(|&(source, faces, total)| {
        (replay(&format!("dialect {dialect}; {source}"), faces), format!(" = {total}"))
    });
    assert_eq!(Vec::from_iter(texts.filter(|(text, ending)| !text.ends_with(ending))), []);
}

#[test]
fn our_rulings_for_roll20() {
    check(
        "roll20",
        &[
            ("2D6KH1", &[2, 5], "5"),
            ("1d0+.5+1e3", &[], "1000.5"),
            ("1d(5/2)", &[3], "3"),
            ("round(-2.7)", &[], "-3"),
            ("2**3**2", &[], "512"),
            ("-2**2", &[], "-4"),
            ("[fire] 1d6 for @{target|name}", &[4], "4"),
            ("1d6!r1", &[1, 6, 2], "8"),
            ("1d6!r1", &[6, 1, 2], "8"),
            ("4d6dl1kh3", &[1, 2, 3, 4], "7"),
            ("{3d10dh1}kh1", &[2, 5, 9], "5"),
            ("1d6>3f<3", &[3], "0"),
            ("1d6ro1ro2", &[1, 2], "2"),
            ("4d6mt3", &[4, 4, 4, 4], "1"),
            ("3d6>=4", &[3, 4, 5], "2"),
            ("{1d6,5}kh1", &[2], "5"),
            ("1d20+[[1d4]]", &[4, 20], "24"),
            ("[[ [[1d4]]d6 ]]+[[1d8]]", &[1, 6, 8], "14"),
            ("?{Number of Dice|2}d6+?{Number of Dice}", &[1, 2], "5"),
            ("1d20+?{Cover|None,0|Half,2}", &[7], "7"),
        ],
    );
}

#[test]
fn our_rulings_for_foundry() {
    check(
        "foundry",
        &[
            ("(1d4-8)%3", &[1], "-1"),
            ("floor(5/2)d6cs<=(1+2)", &[3, 4], "1"),
            ("2d0+1", &[], "1"),
            ("1d6x5", &[5, 6], "11"),
            ("3d6min3cs>=3", &[1, 3, 4], "2"),
            ("1d6cs>2df>4", &[5], "-1"),
            ("2d6ms<10", &[3, 4], "3"),
            ("3d6ms5kh2", &[1, 3, 4], "2"),
            ("2d6dl3", &[3, 4], "0"),
            ("2d20khr1", &[1, 9], "9"),
            ("3d6r2=1", &[1, 1, 1, 5, 6], "12"),
            ("1d6xoxo", &[6, 1, 2], "9"),
            ("clamp(hypot(3,4),1,4)+trunc(-1.5)+log2(8)+log10(100)+cbrt(27)", &[], "11"),
        ],
    );
}

#[test]
fn advantage_and_repeats_in_avrae() {
    check(
        "avrae",
        &[
            ("!r", &[7], "7"),
            ("!r 1d20ro1 adv", &[1, 9], "9"),
            ("-(d20+1) to hit with dis adv", &[3, 9], "-4"),
            ("5+1d20 adv", &[3], "8"),
            ("!rr 2 1d6+1", &[3, 4], "[4, 5]"),
            ("input @n = 2; (@n)d6+@n", &[3, 4], "9"),
            ("2d6eh1", &[2, 3, 5, 1], "11"),
        ],
    );
}

#[test]
fn attributes_and_prompts_are_inputs() {
    let inputs = |dialect, set: &[&str], source| {
        let options = Options::new().dialect(dialect);
        let options = set.iter().fold(options, |options, name| options.input(name, 3));
        let program = options.compile(source).unwrap();
        let total = program.replay([1]).roll().unwrap().outputs()[0].total().to_string();
        let mut names = Vec::from_iter(program.inputs().map(|(name, _)| name.to_owned()));
        names.sort();
        (names.join(", "), total)
    };
    let formula = "1d20+@{selected|dex-mod}+@{hp|max}+?{Extra dice|2}";
    let found = inputs(Dialect::Roll20, &["selected.dex-mod", "hp.max"], formula);
    assert_eq!(found, ("Extra dice, hp.max, selected.dex-mod".into(), "9".into()));
    let formula = "1d@scale.monk.ki-points+@prof-1";
    let found = inputs(Dialect::Foundry, &["scale.monk.ki-points", "prof"], formula);
    assert_eq!(found, ("prof, scale.monk.ki-points".into(), "3".into()));
}

#[test]
fn a_compiled_file_keeps_the_names_of_prompts() {
    let options = Options::new().dialect(Dialect::Roll20).input("To hit = 2", 5);
    let program = options.compile("1d1+?{To hit = 2}+?{Extra dice|2}");
    let loaded = dicevm::load(&program.unwrap().to_bytes()).unwrap();
    assert_eq!(loaded.roller(1).roll().unwrap().outputs()[0].total().as_i64(), Some(8));
}

/// What is said of each roll in a dialect.
fn reports(dialect: Dialect, sources: &[&str]) -> String {
    sources.iter().map(|source| diagnosed(&Options::new().dialect(dialect), source)).collect()
}

#[test]
fn what_roll20_refuses_or_warns_of() {
    let sources = [
        "&{template:default} {{attack=[[1d20]]}}",
        "{{attack=[[1d20]]}}",
        "#attack",
        "%{Bob|attack}",
        "$[[0]]",
        "1t[loot]",
        "/em waves",
        "/w gm [[1d20]]",
        "?{Roll|1d20|2d20kh1}",
        "1d20@{luck}",
        "1d20+@{bonus}",
        "1d20+?{Bonus}",
        "max(1d6,2)",
        "sqrt(4)",
        "4d6min2",
        "4d6u",
        "4d6e6",
        "4d6!!p",
        "4d6<>3",
        "2^3",
        "4d6r1ro2",
        "4d6!!6!5",
        "8d6r2r4!",
        "5d6mt>3>4",
        "4d6f1",
        "1d20+5>15",
        "(2d6)>7",
        "1d20 > 10",
        "{1d20+1d4}>10",
        "(-1)d6",
        "[[1d20]]cs>19",
        "1d20 and [[1d6]]",
    ];
    insta::assert_snapshot!(reports(Dialect::Roll20, &sources));
}

#[test]
fn what_foundry_refuses_or_warns_of() {
    let sources = [
        "3d6!",
        "3d6!!",
        "3d6ro1",
        "3d6u",
        "3d6e6",
        "3d6cs>4f1",
        "3d6sa",
        "5d10>7",
        "1d%",
        "2^3",
        "2**3",
        "random()",
        "{1d6,1d8}x",
        "2dckh",
        "4dfx",
        "4dfr",
        "5d10cs>=8x=10",
        "5d10cs",
        "5d10cs>4cf<2",
        "4d6kh0",
        "4d6min3r2",
        "(1/2)d6",
        "[[/damage 2d6 fire]]",
        "[[lookup @name]]",
        "lookupRange(1, 2)",
        "1d20+@abilities.str.mod",
        "1d6 fire",
        "1d6min",
    ];
    insta::assert_snapshot!(reports(Dialect::Foundry, &sources));
}

#[test]
fn what_avrae_refuses_or_warns_of() {
    let sources = [
        "4d6!",
        "4d6dl1",
        "4d6d1",
        "4d6r1",
        "2d20KH1",
        "1d6=1",
        "2^3",
        "2**3",
        "1D20",
        "(1d4)d6",
        "2(1d6)",
        "(1,2)rr1",
        "4d6 kh3",
        "1d10 x 10",
        "2d20kh",
        "4d6e",
        "4d6rr<=2",
        "1d6min2",
        "4d6mi>2",
        "3d",
        "4dF",
        "{1d6,1d8}kh1",
        "1d(6)",
        "floor(1d6/2)",
        "4d6rrl1",
        "1d0",
        "[[c:stealth]]",
        "!check dex",
        "{{roll('1d20')}}",
        "!rrr 3 1d20+5 15",
        "!rr 101 1d20",
        "2d20 adv",
        "1d1e1",
    ];
    insta::assert_snapshot!(reports(Dialect::Avrae, &sources));
}

#[test]
fn a_roll_in_the_wrong_dialect_offers_each_right_one() {
    let cases = [
        (Dialect::Standard, "1d20+@{bonus}", "roll20"),
        (Dialect::Standard, "[[2d6]]d5", "roll20"),
        (Dialect::Standard, "8d6r2r4r6", "roll20 foundry"),
        (Dialect::Standard, "1d20+@abilities.str.mod", "foundry"),
        (Dialect::Standard, "5d10x>=9", "foundry"),
        (Dialect::Standard, "!r 1d20 adv", "avrae"),
        (Dialect::Standard, "(1d20,1d20)kh1", "avrae"),
        (Dialect::Foundry, "3d6!>5", "standard roll20"),
        (Dialect::Avrae, "dialect roll20\n4d6ra6", "avrae"),
        (Dialect::Standard, "1d20+", ""),
    ];
    for (dialect, source, expected) in cases {
        let errors = Options::new().dialect(dialect).compile(source).unwrap_err();
        let error = errors.diagnostics().iter().find(|one| one.code() != "unknown-name").unwrap();
        let fixed = error.fixes().map(|fix| fix.apply(source));
        let lines = fixed.filter_map(|text| {
            let (line, _) = text.split_once([';', '\n'])?;
            Some(line.strip_prefix("dialect ")?.to_owned()).filter(|_| !source.starts_with(line))
        });
        let offered = Vec::from_iter(lines);
        assert_eq!(offered.join(" "), expected, "{source}");
        assert!(offered.iter().all(|name| error.hint().unwrap().contains(name)), "{source}");
    }
}

#[test]
fn the_common_forms_have_kernels() {
    let sources = [
        "roll20; 3d6>4f1",
        "roll20; 8d6r2r4r6",
        "roll20; 4d6ro<2!>5kh3",
        "roll20; 5d10!!k3",
        "roll20; {3d20+5}>21",
        "roll20; {1d20+5,1d20}>15",
        "roll20; {1d8!,1d6!}kh1",
        "roll20; [[1d4]]d6+round(1d6/2)%3",
        "roll20; 5d6mt3",
        "foundry; 4d6r1kh3",
        "foundry; 5d10x10cs>=8df=1",
        "foundry; 5d10x2>=9",
        "foundry; 4d6r2=1",
        "foundry; 2d4xo",
        "foundry; 4d6kh3dl1",
        "foundry; 8d6min2",
        "foundry; 5d6even+4dcc1+3d6sf<3+3d6ms10",
        "avrae; 1d20ro1+5 adv",
        "avrae; 4d6rr1kh3",
        "avrae; 8d6mi2e6",
        "avrae; 4d6k>3",
        "avrae; 6d6p1p2",
        "avrae; 2d6ra6",
        "avrae; 3d20pl1ph1",
        "avrae; 4d6rr1kh1kl1",
        "avrae; 8d6rol3mi2kh6",
        "avrae; 4d6kh3ral1",
        "avrae; (1d20,1d20+2)kh1//2>=5",
    ];
    for source in sources {
        assert_wholly_vectorised(&compile(&format!("dialect {source}")));
    }
}

#[test]
fn every_modifiers_example_rolls_without_a_warning() {
    for dialect in Dialect::all() {
        let tool = dicevm_compiler::DialectRules::of(dialect).formulas;
        for modifier in tool.iter().flat_map(|tool| tool.modifiers) {
            let program = compile(&format!("dialect {dialect}; {}", modifier.doc.example));
            assert_eq!(program.warnings(), [], "{}", program.source());
        }
    }
}

#[test]
fn long_runs_of_any_piece_end_in_an_error() {
    let pieces = [
        "[[", "]]", "(", "{", "[", "@{", "?{a|", "@a.", "-", "r1", "kh1", "x", " adv", "/r ", "&{",
        "floor(", "**2", "d", "d6", ">1", "e", ",", "\\", "[a]",
    ];
    for dialect in [Dialect::Roll20, Dialect::Foundry, Dialect::Avrae] {
        for piece in pieces {
            let source = format!("1d6{0}\n{0}", piece.repeat(20_000));
            let compiled = Options::new().dialect(dialect).compile(&source);
            assert!(compiled.is_err(), "{dialect}: {piece}");
        }
    }
}
