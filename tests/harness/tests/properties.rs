//! What the fuzz targets check, seeded and quick; and the inputs that they start from or have found.

use dicevm_harness::agreement::save_then_load;
use dicevm_harness::generate::{Generator, Size, takes_a_point};
use dicevm_harness::targets::*;
use dicevm_harness::{Subject, Survey, Verdict, choices, config};
use proptest::prelude::*;

#[test]
fn every_seed_and_finding_passes() {
    let targets = [
        ("text", text::check as fn(&[u8])),
        ("programs", programs::check),
        ("cap", cap::check),
        ("dicec", dicec::check),
        ("editor", editor::check),
    ];
    for (target, check) in targets {
        let folder = format!("{}/../../fuzz/seeds/{target}", env!("CARGO_MANIFEST_DIR"));
        let paths: Vec<_> =
            std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
        assert!(!paths.is_empty());
        for path in paths {
            println!("{}", path.display());
            check(&std::fs::read(path).unwrap());
        }
    }
}

#[test]
fn each_loop_reaches_exactly_the_cap() {
    for source in ["2d6!", "2d6!!", "2d6!p", "2d6!!p", "2d6e", "2d6i6", "2d6r6", "2d6u", "2d6aro"] {
        let subject = Subject::compile(source, cap::options(10_000_000)).unwrap();
        assert_eq!(cap::modifiers::run(&subject, 5), 1000, "{source}");
    }
}

#[test]
fn no_loop_passes_the_cap() {
    Survey::run(750, |choices| match cap::modifiers::check(choices) {
        1000 => Verdict::Agreed,
        _ => Verdict::StoppedBeforeCap,
    })
    .assert_at_least(30, &[Verdict::Agreed]);
}

/// The part of a compiled file that its checksum covers, less the header.
fn body(program: &dicevm::Program) -> Vec<u8> {
    let bytes = program.to_bytes();
    bytes[16..bytes.len() - 4].into()
}

/// A modifier that rolls its own number cannot move, since such numbers are rolled in written order.
/// Nor can a target, since a bare `r` before it would take its compare point.
fn can_move(modifier: &str) -> bool {
    !modifier.contains("(d")
        && !modifier.starts_with(['<', '>', '='])
        && !modifier.starts_with("!=")
}

/// A seeded roll of one term, unless it fails.
fn dice_and_total(source: &str) -> Option<(Vec<dicevm::Die>, dicevm::Value)> {
    let program = dicevm::Options::new().limits(tight_limits()).compile(source).unwrap();
    let roll = program.roller(1).roll().ok()?;
    let outcome = &roll.outputs()[0];
    Some((outcome.terms()[0].dice().to_vec(), outcome.total().clone()))
}

#[test]
fn formatting_and_saving_keep_the_code() {
    Survey::run(550, |choices| {
        let Some(program) = programs::compile(choices) else { return Verdict::DidNotCompile };
        text::format_then_parse(&program);
        save_then_load(&program);
        Verdict::Agreed
    })
    .assert_at_least(92, &[Verdict::Agreed]);
}

#[test]
fn hovers_and_hints_give_the_odds_of_generated_programs() {
    Survey::run(100, |choices| {
        // An edit that changes nothing puts the cursor on the last line, which is the output.
        let source = Generator::new(choices, Size::Tiny).program();
        let (line, column) = (source.lines().count() - 1, choices.len() % 10);
        let input = format!("{source}|{line}{column}{line}{column}");
        match editor::check_with(input.as_bytes(), editor::Odds::Wanted) {
            0 => Verdict::OddsTooCostly,
            _ => Verdict::Agreed,
        }
    })
    .assert_at_least(85, &[Verdict::Agreed]);
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn the_written_order_of_modifiers_does_not_matter(choices in choices(), turns in 1..9usize) {
        let mut generator = Generator::new(&choices, Size::Full);
        let (settings, mut modifiers) = (generator.settings(), generator.modifiers(2));
        modifiers.retain(|modifier| can_move(modifier));
        prop_assume!(modifiers.len() > 1 && !settings.contains("written"));

        let target = if settings.contains("rollem") { "" } else { ">=3f1" };
        let expected = dice_and_total(&format!("{settings}5d6{target}{}", modifiers.concat()));

        let len = modifiers.len();
        modifiers.rotate_left(turns % len);
        modifiers[..turns.min(len)].reverse();
        let place = if takes_a_point(&modifiers[len - 1]) { 0 } else { len };
        modifiers.insert(place, target.into());
        prop_assert_eq!(dice_and_total(&format!("{settings}5d6{}", modifiers.concat())), expected);
    }

    #[test]
    fn the_fuzzers_check_of_programs_passes(choices in choices()) {
        programs::check(&choices);
    }

    #[test]
    fn damaged_code_is_refused_or_safe(choices in choices(), from_end in 1..60usize, byte in 0..0x50u8) {
        let mut body = programs::compile(&choices).as_ref().map(body).unwrap_or_default();
        let at = body.len().saturating_sub(from_end);
        if let Some(old) = body.get_mut(at) {
            *old = byte;
        }
        dicec::check(&body);
    }

    #[test]
    fn any_edit_leaves_a_text_that_is_answered(choices in choices(), edit in "[0-3][0-9]{3}[ -{é😀\r\n]{0,4}") {
        let source = Generator::new(&choices, Size::Tiny).program();
        editor::check(format!("{source}|{edit}").as_bytes());
        let mut lines: Vec<_> = source.split_inclusive([' ', '\n']).collect();
        let at = choices.len() % lines.len();
        lines[at] = &edit[4..];
        text::check(lines.concat().as_bytes());
    }
}
