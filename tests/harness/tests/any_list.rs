//! Every engine against the others, on terms that are any list of modifiers: in any order, with
//! repeats, and with every way to rank dice. No dialect allows all that, so these use [`FreeRules`].

use dicevm_compiler::Options;
use dicevm_harness::Verdict::*;
use dicevm_harness::agreement::{Singly, face_for_face};
use dicevm_harness::distributions::*;
use dicevm_harness::generate::{Generator, Size, modifier_pairs};
use dicevm_harness::targets::tight_limits;
use dicevm_harness::{FreeRules, Subject, Survey, Verdict};

fn with_cap(iterations: u32) -> Options {
    let mut options = Options::default();
    options.limits.iterations = iterations;
    options
}

/// Surveys a check on generated programs. Two in three are one question about one term.
fn survey(cases: u32, size: Size, options: Options, check: impl Fn(&Subject) -> Verdict) -> Survey {
    Survey::run(cases, |choices| {
        let mut generator = Generator::in_free_rules(choices, size);
        let rules = generator.free_rules();
        let source =
            if generator.below(3) == 2 { generator.program() } else { generator.question() };
        Subject::under(rules, &source, options.clone()).as_ref().map_or(DidNotCompile, &check)
    })
}

/// Surveys a check on every pair of modifiers after a head, with keeps that rank the kept dice.
fn survey_pairs(head: &str, options: Options, check: impl Fn(&Subject) -> Verdict) -> Survey {
    let rules = Some(FreeRules::uniform(FreeRules::RANKINGS[1]));
    // A term may have only one roll-over.
    let sources =
        modifier_pairs().filter(|pair| pair != "aroaro").map(|pair| format!("{head}{pair}"));
    sources.map(|source| check(&Subject::under(rules, &source, options.clone()).unwrap())).collect()
}

/// Surveys a check on two keeps or drops, under every two rankings. These dice are often equal,
/// and what follows the first drop depends on which of them went, so a wrong tie shows.
fn survey_rankings(check: impl Fn(&Subject) -> Verdict) -> Survey {
    let shapes = [
        "4d2dl1kh2dh1",
        "4d2dh1kl2dl1",
        "4d3dh1max1dl1",
        "4d3kh3min3dh1",
        "3d2dh1dl1uo",
        "{2d2dh1+2d2}dl1kl2",
    ];
    let mut verdicts = Vec::new();
    for source in shapes {
        for first in FreeRules::RANKINGS {
            for second in FreeRules::RANKINGS {
                let rankings = [first, second, second, first];
                let rules = FreeRules { rankings, rerolls_extra_faces: false };
                verdicts.push(check(&Subject::under(Some(rules), source, with_cap(1000)).unwrap()));
            }
        }
    }
    verdicts.into_iter().collect()
}

/// Three trials, of which the first gives the verdict.
fn matches_reference(subject: &Subject) -> Verdict {
    [1, 2, 3].map(|seed| face_for_face(subject, Singly::seeded(seed)))[0]
}

fn batch_fits(subject: &Subject) -> Verdict {
    batch_fits_odds(subject, CHEAP_ODDS)
}

#[test]
fn the_scalar_vm_matches_the_reference_on_any_list() {
    let tight = |iterations| {
        let mut limits = tight_limits();
        limits.iterations = iterations;
        Options { limits, ..Options::default() }
    };
    survey(1500, Size::Tiny, tight(3), matches_reference).assert_at_least(95, &[Agreed]);
    survey(500, Size::Full, tight(1000), matches_reference).assert_at_least(78, &[Agreed]);
    survey_pairs("4d4", with_cap(1000), matches_reference).assert_at_least(100, &[Agreed]);
    survey_rankings(matches_reference).assert_at_least(100, &[Agreed]);
}

#[test]
fn the_odds_of_any_list_match_every_sequence_of_faces() {
    survey(600, Size::Tiny, with_cap(1), odds_match_brute_force).assert_at_least(80, &[Agreed]);
    survey(300, Size::Tiny, with_cap(2), odds_match_brute_force).assert_at_least(80, &[Agreed]);
}

#[test]
fn the_odds_of_each_pair_and_ranking_match_every_sequence_of_faces() {
    survey_pairs("2d4", with_cap(2), odds_match_brute_force).assert_at_least(88, &[Agreed]);
    survey_rankings(odds_match_brute_force).assert_at_least(100, &[Agreed]);
}

#[test]
fn the_batch_vm_fits_the_odds_of_any_list() {
    survey(700, Size::Medium, with_cap(1000), batch_fits)
        .assert_at_most(33, &[NotVectorised])
        .assert_at_least(56, &[Agreed]);
    survey(700, Size::Tiny, with_cap(2), batch_fits)
        .assert_at_most(31, &[NotVectorised])
        .assert_at_least(66, &[Agreed]);
}

#[test]
fn the_batch_vm_fits_the_odds_of_each_pair_and_ranking() {
    survey_pairs("3d4", with_cap(1000), batch_fits).assert_at_least(84, &[Agreed]);
    survey_rankings(batch_fits).assert_at_least(38, &[Agreed]);
}
