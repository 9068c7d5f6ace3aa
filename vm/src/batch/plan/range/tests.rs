//! A range that is too narrow would overflow a lane, or leave out a check.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::Range;
use crate::arithmetic::{Binary, Compare, Unary};
use crate::word::{Word, from_real};

fn integer() -> impl Strategy<Value = Word> {
    let edges =
        vec![Word::MIN, Word::MIN + 1, -1 << 32, -1, 0, 1, 1 << 32, Word::MAX - 1, Word::MAX];
    prop_oneof![4 => -8..=8i64, 2 => -70_000..=70_000i64, 1 => select(edges), 1 => any::<Word>()]
}

fn real() -> impl Strategy<Value = Word> {
    let halves = (-16..=16).prop_map(|halves| f64::from(halves) / 2.0);
    let reals = prop_oneof![3 => halves, 2 => -50.0..50.0, 1 => -1e-9..1e-9, 1 => -9e18..9e18];
    // These are the ends of a range that is not known.
    prop_oneof![7 => reals.prop_map(from_real), 1 => select(vec![Word::MIN, Word::MAX])]
}

/// A range, and a word in it. Either end is as likely as the inside.
fn within(word: impl Strategy<Value = Word>) -> impl Strategy<Value = (Range, Word)> {
    (prop::collection::vec(word, 1..=3), any::<prop::sample::Index>()).prop_map(|(words, pick)| {
        let range = words.iter().map(|&word| Range::only(word)).reduce(Range::union).unwrap();
        (range, *pick.get(&words))
    })
}

fn unary_case() -> impl Strategy<Value = (Unary, (Range, Word))> {
    use Unary::*;
    let exact = [Negate, Abs, Sign, ToWhole, Floor, Ceil, Round, Trunc];
    let on_reals = [&exact[..], &[Sqrt, Cbrt, Exp, Log, Log2, Log10, Sin, Cos, Tan]].concat();
    prop_oneof![
        (select(vec![Negate, Abs, Sign, Not, ToReal]), within(integer())),
        (select(on_reals), within(real())),
    ]
}

fn binary_case() -> impl Strategy<Value = (Binary, (Range, Word), (Range, Word))> {
    use self::Compare::*;
    use Binary::*;
    let on_either = [Equal, NotEqual, Less, AtMost, Greater, AtLeast].map(Binary::Compare);
    let on_integers = [Add, Subtract, Multiply, Divide, FloorDivide, CeilDivide, Remainder, Power];
    let on_reals = [AddReal, SubtractReal, MultiplyReal, DivideReal, RemainderReal, PowerReal];
    let with = |own: &[Binary]| select([own, &on_either, &[Min, Max]].concat());
    prop_oneof![
        (with(&on_integers), within(integer()), within(integer())),
        (with(&on_reals), within(real()), within(real())),
        (Just(TruncRemainder), within(integer()), within(integer())),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 30_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_unary_range_holds_every_result((op, (range, word)) in unary_case()) {
        let result = op.apply(word);
        if let Some(safe) = range.unary(op) {
            prop_assert!(result.is_ok_and(|word| safe.contains(word)), "{result:?} {safe:?}");
        }
        let unless_it_fails = range.unary_unless_it_fails(op);
        prop_assert!(result.is_err() || unless_it_fails.contains(result.unwrap()));
    }

    #[test]
    fn a_binary_range_holds_every_result((op, (left, a), (right, b)) in binary_case()) {
        let result = op.apply(a, b);
        if let Some(safe) = left.binary(op, right) {
            prop_assert!(result.is_ok_and(|word| safe.contains(word)), "{result:?} {safe:?}");
        }
        let unless_it_fails = left.binary_unless_it_fails(op, right);
        prop_assert!(result.is_err() || unless_it_fails.contains(result.unwrap()));
    }

    #[test]
    fn a_narrowed_range_holds_every_word_that_passes(
        (op, (left, a), (right, b)) in binary_case(),
    ) {
        if let Binary::Compare(compare) = op {
            let compare = if compare.holds(a, b) { compare } else { compare.opposite() };
            prop_assert!(left.passing(compare, right).contains(a));
        }
    }

    #[test]
    fn the_range_of_a_sum_holds_it(
        words in prop::collection::vec(integer(), 1..6),
        spare in 0..3i64,
    ) {
        let range = words.iter().map(|&word| Range::only(word)).reduce(Range::union).unwrap();
        let len = words.len() as i64;
        if let Some(sums) = range.sum_of(Range::new((len - spare).max(0), len + spare)) {
            let sum: i128 = words.iter().copied().map(i128::from).sum();
            prop_assert!(Word::try_from(sum).is_ok_and(|sum| sums.contains(sum)));
        }
    }
}

/// The properties above would also hold if every range were "anything, and it may fail".
#[test]
fn ranges_of_dice_are_tight() {
    let (d6, d20) = (Range::new(1, 6), Range::new(1, 20));
    assert_eq!(d6.binary(Binary::Subtract, d20), Some(Range::new(-19, 5)));
    assert_eq!(d20.binary(Binary::FloorDivide, d6), Some(Range::new(0, 20)));
    assert_eq!(d20.binary(Binary::Remainder, d6), Some(Range::new(0, 5)));
    assert_eq!(d6.binary(Binary::Compare(Compare::Less), Range::only(7)), Some(Range::only(1)));
    assert_eq!(Range::new(-3, 2).unary(Unary::Abs), Some(Range::new(0, 3)));
    assert_eq!(d6.sum_of(Range::new(0, 4)), Some(Range::new(0, 24)));
    assert_eq!(d6.binary(Binary::FloorDivide, Range::new(-1, 1)), None);
    assert_eq!(d20.passing(Compare::Less, d6), Range::new(1, 5));
    assert_eq!(d6.passing(Compare::NotEqual, Range::only(1)), Range::new(2, 6));
    let positive = Range::new(1, Word::MAX);
    assert_eq!(positive.binary_unless_it_fails(Binary::Multiply, d6), positive);
}
