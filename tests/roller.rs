//! What a roller keeps from one roll to the next.

use dicevm::compile;

#[test]
fn a_roll_that_is_kept_is_not_changed_by_later_ones() {
    let program = compile("2#(3d6r<5kh2)").unwrap();
    let (mut keeping, mut dropping) = (program.roller(1), program.roller(1));
    let kept: Vec<_> = (0..20).map(|_| keeping.roll().unwrap()).collect();
    for roll in kept {
        assert_eq!(roll, dropping.roll().unwrap());
    }
}

#[test]
fn to_prepare_terms_again_for_new_inputs_allocates_nothing() {
    let program = compile("input @n = 20; (@n)d(@n)r1kh(@n - 2) + d(@n)! + 4d6>=(@n)").unwrap();
    let mut roller = program.roller(1);
    let mut roll = |inputs: &[i64], times| {
        for &input in inputs {
            roller.set_input("n", input).unwrap();
            (0..times).for_each(|_| assert!(roller.total().is_ok()));
        }
    };
    roll(&[20, 4], 5000);
    let memory = allocation_counter::measure(|| roll(&[8, 12, 20, 6], 100));
    assert_eq!(memory.count_total, 0);
}
