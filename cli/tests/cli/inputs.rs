//! Giving values to inputs: sweeps with a step, and character sheets.

use crate::*;

#[test]
fn a_step_starts_at_the_low_end_and_stops_at_the_high_one() {
    let swept = |list: &str| -> Vec<_> {
        let odds = dice(&format!("odds --format json --set n={list} @n")).json();
        odds.iter().map(|odds| odds["inputs"]["n"].as_i64().unwrap()).collect()
    };
    assert_eq!(swept("10..40:10"), [10, 20, 30, 40]);
    assert_eq!(swept("-4..=5:4,100"), [-4, 0, 4, 100]);
    assert_eq!(swept("1..9223372036854775807:9000000000000000000"), [1, 9000000000000000001]);
    for (list, cause) in [
        ("1..9:0", "1 or more"),
        ("1..9:-2", "1 or more"),
        ("9..1:-2", "write 1..9:2"),
        ("5:2", "follows a range"),
        ("1..9:x", "`x` is not a whole number"),
        ("0..200000:2", "limit of 100000"),
    ] {
        dice(&format!("odds --set n={list} @n")).fails(2, cause);
    }
}
