//! Prepared programs against the interpreter, trial for trial.

use dicevm_compiler::Options;
use dicevm_harness::Verdict::*;
use dicevm_harness::agreement::prepared_matches_interpreter;
use dicevm_harness::generate::{Generator, Size, modifier_pairs};
use dicevm_harness::{FreeRules, Subject, Survey, Verdict};
use dicevm_vm::Limits;

/// Several times as many as it takes to prepare a program, and then a term for its arguments.
const TRIALS: usize = 80;

fn agrees_with_inputs(subject: &Subject, inputs: &[i64]) -> Verdict {
    prepared_matches_interpreter(&subject.code, inputs, TRIALS, subject)
}

fn agrees(subject: &Subject) -> Verdict {
    agrees_with_inputs(subject, if subject.code.inputs().is_empty() { &[0] } else { &[3, 1, 0] })
}

fn limited(iterations: u32, dice: usize, steps: u64) -> Options {
    let mut limits = Limits::default();
    (limits.iterations, limits.dice, limits.steps) = (iterations, dice, steps);
    Options { limits, ..Options::default() }
}

/// Adds work that reaches the limit in some trials, so that any mistake in the count before it
/// changes which of them fail.
fn then_busy(source: &str, steps: u64) -> String {
    format!("{source}\ncount((d{})d2)", steps / 2)
}

#[test]
fn generated_programs_agree() {
    for (size, percent) in [(Size::Tiny, 90), (Size::Medium, 90), (Size::Full, 76)] {
        Survey::run(500, |choices| {
            let mut generator = Generator::in_any_rules(choices, size);
            let rules = generator.free_rules();
            let options = limited([1, 3, 20][generator.below(3)], 1200, 3000);
            Subject::under(rules, &generator.program(), options)
                .as_ref()
                .map_or(DidNotCompile, agrees)
        })
        .assert_at_least(percent, &[Agreed]);
    }
}

#[test]
fn generated_terms_agree_under_tight_limits() {
    Survey::run(3000, |choices| {
        let mut generator = Generator::in_any_rules(choices, Size::Medium);
        let rules = generator.free_rules();
        let (iterations, dice) = (generator.below(4) as u32, [6, 12, 1000][generator.below(3)]);
        let steps = 10 + generator.below(150) as u64;
        let mut source = generator.question();
        if dice > 100 {
            source = then_busy(&source, steps);
        }
        let options = limited(iterations, dice, steps);
        Subject::under(rules, &source, options).as_ref().map_or(DidNotCompile, agrees)
    })
    .assert_at_least(72, &[Agreed]);
}

#[test]
fn each_pair_of_modifiers_agrees_on_each_kind_of_die() {
    let mut verdicts = Vec::new();
    for ranking in FreeRules::RANKINGS {
        for pair in modifier_pairs().filter(|pair| pair != "aroaro") {
            for (head, tail, options) in [
                ("3d4", "+1", limited(2, 1000, 90)),
                // A keep shows which die got which face, and a sum does not.
                ("4d4", "kh1", limited(2, 1000, 400)),
                ("(d4-1)d{2,3,4,5}", "", limited(1, 1000, 60)),
                ("70d4", "", limited(3, 10_000, 5000)),
            ] {
                let source = then_busy(&format!("{head}{pair}{tail}"), options.limits.steps);
                let subject = Subject::under(Some(FreeRules::uniform(ranking)), &source, options);
                verdicts.push(subject.as_ref().map_or(DidNotCompile, agrees));
            }
        }
    }
    verdicts.into_iter().collect::<Survey>().assert_at_least(95, &[Agreed]);
}

#[test]
fn any_number_of_dice_shares_words_in_the_same_way() {
    for sides in [1, 2, 3, 6, 16, 20, 100, 1 << 14, (1 << 28) + 1, u32::MAX] {
        for count in [0, 1, 2, 3, 4, 8, 12, 13, 14, 15, 21, 22, 56, 57, 130] {
            for rest in ["", "+d4", "kh1", "kl1", "dl1", "dh1", "dl1dh1", "kh5", "kl9>1", "ro<3"] {
                let source = format!("{count}d{sides}{rest}");
                assert_eq!(agrees(&Subject::compile(&source, Options::default()).unwrap()), Agreed);
            }
        }
    }
}

#[test]
fn terms_follow_their_inputs_into_faults_and_out_again() {
    let inputs = [6, 2, 6, 0, -1, 1, i64::MAX, 3, i64::MIN, 1 << 61, 1 << 32, 101, 40];
    for term in [
        "(@n)d6kh2",
        "2d(@n)!",
        "4d6kh(@n)",
        "4d6r<(@n)",
        "3d6e5,(@n)",
        "5d6>=(@n)f<2",
        "4d6min(@n)",
        "4d6max(@n) - 9",
        "nth(5d8dl1, @n)",
        "highest((@n)d(@n), @n)",
        "d20 * @n - @n + 9223372036854775800",
        "2d6kh1 + 9223372036854775803",
        "sum(repeat(@n, if d4 > 2 then @n else 2dF))",
    ] {
        let source = format!("input @n = 2; {term}");
        let subject = Subject::compile(&source, limited(5, 100, 2000)).unwrap();
        assert_eq!(agrees_with_inputs(&subject, &inputs), Agreed);
    }
}

#[test]
fn totals_are_those_of_detailed_rolls_after_set_input() {
    let program = dicevm::compile("input @n = 6; (@n)d10!>=8 + max(d(@n)!, d6!) + @n").unwrap();
    let (mut totals, mut rolls) = (program.roller(1), program.roller(1));
    for (n, trials) in [(6, TRIALS), (8, 1), (6, 1), (4, TRIALS), (12, TRIALS)] {
        totals.set_input("n", n).unwrap();
        rolls.set_input("n", n).unwrap();
        for _ in 0..trials {
            assert_eq!(totals.total().unwrap(), rolls.roll().unwrap().outputs()[0].total());
        }
    }
}
