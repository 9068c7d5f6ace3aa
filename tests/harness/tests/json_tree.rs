//! The JSON tree of a generated roll holds all that its text shows.

use dicevm::Options;
use dicevm_harness::Verdict::*;
use dicevm_harness::generate::{Generator, Size};
use dicevm_harness::targets::tight_limits;
use dicevm_harness::{Survey, json_tree};

#[test]
fn a_host_can_draw_any_roll_from_its_tree() {
    Survey::run(3000, |choices| {
        let source = match choices.len() % 3 {
            0 => Generator::new(choices, Size::Medium).program(),
            1 => Generator::new(choices, Size::Medium).game(),
            _ => Generator::in_chat_dialect(choices, Size::Medium).formula(),
        };
        let program = Options::new().limits(tight_limits()).compile(&source);
        let Ok(roll) = program.and_then(|program| program.roller(1).roll()) else {
            return DidNotCompile;
        };
        assert_eq!(json_tree::draws_the_text(&roll), roll.lines().len(), "{source}");
        Agreed
    })
    .assert_at_least(70, &[Agreed]);
}
