//! What a seed rolls is promised for every later release. Never change an expectation here.

use dicevm_vm::Xoshiro256PlusPlus;
use dicevm_vm::rand_core::{Rng, SeedableRng};

use crate::common::*;

/// The documented mapping, written the slow way.
fn faces(words: &mut impl Rng, sides: u128, count: u32) -> Vec<i64> {
    let mut faces = Vec::new();
    while faces.len() < count as usize {
        let needed = count - faces.len() as u32;
        let k = (1..=needed)
            .take_while(|&k| sides.checked_pow(k).is_some_and(|n| n <= 1 << 56))
            .last()
            .unwrap();
        let product = u128::from(words.next_u64()) * sides.pow(k);
        if product % (1 << 64) >= (1 << 64) % sides.pow(k) {
            faces.extend(
                (0..k).rev().map(|place| ((product >> 64) / sides.pow(place) % sides) as i64 + 1),
            );
        }
    }
    faces
}

#[test]
fn faces_follow_the_documented_mapping() {
    for (count, sides) in
        [(1, 20), (3, 6), (100, 6), (57, 2), (5, 1), (30, 1000), (3, 4_294_967_295u32), (2000, 11)]
    {
        let (mut words, mut roller) =
            (Xoshiro256PlusPlus::seed_from_u64(7), compile(&format!("{count}d{sides}")).roller(7));
        for _ in 0..50 {
            assert_eq!(
                roller.roll().unwrap().faces(),
                faces(&mut words, sides.into(), count),
                "{count}d{sides}"
            );
        }
    }
}

#[test]
fn a_list_with_ranges_rolls_as_if_it_were_written_out() {
    let written = Vec::from_iter((1..=200).flat_map(|face| [face; 2]).chain([0; 3]).chain([7]));
    let list = written.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    let from_one = (1..=300).map(|face| face.to_string()).collect::<Vec<_>>().join(",");
    for (short, long) in [("1..200:2, 0:3, 7", &list), ("1..300", &from_one)] {
        for roll in ["d{?}", "20d{?}kh3", "5d{?}!>150r<20", "deal(40, d{?})"] {
            let [mut short, mut long] =
                [short, long].map(|faces| compile(&roll.replace('?', faces)).roller(7));
            for _ in 0..30 {
                assert_eq!(short.total().unwrap(), long.total().unwrap(), "{roll}");
            }
            assert_eq!(short.roll().unwrap().faces(), long.roll().unwrap().faces(), "{roll}");
        }
    }
}

#[test]
fn cards_follow_the_documented_mapping() {
    let decks = [
        ("deal(52, d52)", 52, Vec::from_iter(1..=52)),
        ("deal(4, d{2, 1, 2, 9, 1})", 4, vec![2, 1, 2, 9, 1]),
        (
            "deal(300, d{1..100:5, 1})",
            300,
            (1..=100).flat_map(|card| [card; 5]).chain([1]).collect(),
        ),
    ];
    for (source, hand, deck) in decks {
        let (mut words, mut roller) =
            (Xoshiro256PlusPlus::seed_from_u64(7), compile(source).roller(7));
        for _ in 0..20 {
            let mut left = deck.clone();
            let mut card = || left.remove(faces(&mut words, left.len() as u128, 1)[0] as usize - 1);
            let cards = Vec::from_iter((0..hand).map(|_| card()));
            assert_eq!(roller.roll().unwrap().faces(), cards, "{source}");
            let replayed = compile(source).replay(cards.clone()).roll().unwrap();
            assert_eq!(replayed.outputs()[0].total().as_i64(), Some(cards.iter().sum()));
        }
    }
}

#[test]
fn seeded_rolls_are_pinned() {
    let sources = [
        "d20",
        "4d6kh3",
        "30d6",
        "6d6!",
        "5d4r<3u",
        "4dF",
        "4dF.1",
        "3d{0,5,9}",
        "(d4)d(d20)",
        "6#d6",
        "dialect classic; 2d66+d666",
        "4d2aro",
    ];
    let rolls = sources.map(|source| {
        [0, 7, u64::MAX]
            .map(|seed| format!("{seed}: {}\n", compile(source).roller(seed).roll().unwrap()))
    });
    insta::assert_snapshot!(rolls.concat().concat());
}

#[test]
fn totals_and_detailed_rolls_take_the_same_faces() {
    let notations = cases("rpg-dice-roller");
    for source in notations
        .iter()
        .map(|case| text(case, "notation"))
        .chain(crate::simulation::VECTORISED.iter().copied())
    {
        let program = compile(source);
        let (mut plain, mut detailed) = (program.roller(3), program.roller(3));
        for _ in 0..5 {
            let detailed = detailed
                .roll()
                .map(|roll| roll.outputs()[0].total().clone())
                .map_err(|error| error.to_string());
            assert_eq!(
                plain.total().cloned().map_err(|error| error.to_string()),
                detailed,
                "{source}"
            );
        }
    }
}

#[test]
fn a_callers_generator_is_used_as_it_is() {
    let (program, mut generator) = (compile("10d20"), Xoshiro256PlusPlus::seed_from_u64(5));
    let mut seeded = program.roller(5);
    for _ in 0..3 {
        assert_eq!(program.roller_with(&mut generator).total().unwrap(), seeded.total().unwrap());
    }
}
