//! Generated programs, entered at a prompt.

use dicevm::Options;
use dicevm::unstable::Sitting;
use dicevm_harness::Survey;
use dicevm_harness::Verdict::*;
use dicevm_harness::generate::{Generator, Size};
use dicevm_harness::targets::text::line_by_line;
use dicevm_harness::targets::tight_limits;

fn options() -> Options {
    Options::new().limits(tight_limits())
}

#[test]
fn definitions_from_earlier_lines_roll_as_they_would_in_a_file() {
    Survey::run(3000, |choices| {
        let source = Generator::new(choices, Size::Medium).program();
        let mut sitting = Sitting::new(&options());
        // A `def` that uses a `let` cannot be made by itself, and so stays with the rest.
        let is_entered = |line: &&str| {
            ["def ", "input ", "order ", "dialect "].iter().any(|start| line.starts_with(start))
                && sitting.enter(line, 0).is_ok()
        };
        let (entered, rest): (Vec<_>, Vec<_>) = source.lines().partition(is_entered);
        let Ok(file) = options().compile(&source) else { return DidNotCompile };
        if entered.iter().all(|line| !line.contains('@')) {
            return NoDefinitions;
        }
        let program = sitting.enter(&rest.join("\n"), 0).unwrap().program.unwrap();
        let text =
            |program: &dicevm::Program| program.roller(1).roll().map(|roll| roll.to_string()).ok();
        assert_eq!(text(&program), text(&file), "{source}");
        Agreed
    })
    .assert_at_least(25, &[Agreed]);
}

#[test]
fn a_line_with_a_slip_in_it_gets_diagnostics_that_point_into_it() {
    Survey::run(3000, |choices| {
        let Some((&[place, slip], choices)) = choices.split_first_chunk() else {
            return DidNotCompile;
        };
        let mut source = Generator::new(choices, Size::Medium).program();
        let at = source.len() - 1 - usize::from(place) % source.len();
        source.replace_range(
            at..=at,
            ["", "(", ";", "é", "@", " do ", "x", "#"][usize::from(slip % 8)],
        );
        line_by_line(&source, &options());
        Agreed
    })
    .assert_at_least(90, &[Agreed]);
}
