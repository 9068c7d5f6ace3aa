//! Other libraries, each parsed once and spelt its own way.

use std::hint::black_box;

use rand_xoshiro::rand_core::SeedableRng;
use tyche::dice::roller::FastRand;
use tyche::expr::Describe;

use crate::Generator;

/// Makes so many rolls, and returns the sum of their totals.
pub type Roller = Box<dyn FnMut(u64) -> i64>;

/// Ours, and then xdy's, tyche's and rollcli's where they can say it.
const SPELLINGS: [[&str; 4]; 10] = [
    ["1d20+5", "1D20 + 5", "1d20+5", "1d20+5"],
    ["3d6", "3D6", "3d6", "3d6"],
    ["4d6kh3", "4D6 drop lowest 1", "4d6kh3", "4d6kh3"],
    ["2d20kh1+7", "2D20 drop lowest 1 + 7", "2d20kh1+7", "2d20kh1+7"],
    ["8d6!", "", "8d6x", ""],
    ["10d10>=8", "10D[0,0,0,0,0,0,0,1,1,1]", "", ""],
    ["4d6r<2kh3", "4D[2,3,4,5,6] drop lowest 1", "4d6rr<2kh3", ""],
    ["100d6", "100D6", "100d6", "100d6"],
    ["20d6kh10", "20D6 drop lowest 10", "20d6kh10", "20d6kh10"],
    ["5d10!kh3", "", "5d10xkh3", ""],
];

pub const NAMES: [&str; 3] = ["xdy", "tyche", "rollcli"];

fn summing(mut roll: impl FnMut() -> i64 + 'static) -> Roller {
    Box::new(move |times| (0..times).map(|_| black_box(roll())).sum())
}

pub fn dicevm(source: &str) -> Roller {
    let mut roller = dicevm::compile(source).unwrap().roller(1);
    summing(move || roller.total().unwrap().as_i64().unwrap())
}

/// As [`dicevm`], and each roll makes its text.
pub fn dicevm_with_text(source: &str) -> Roller {
    let mut roller = dicevm::compile(source).unwrap().roller(1);
    summing(move || {
        let roll = roller.roll().unwrap();
        black_box(roll.outputs()[0].text());
        roll.outputs()[0].total().as_i64().unwrap()
    })
}

/// Each roll makes its description. `None` if tyche cannot express the workload.
pub fn tyche_with_text(source: &str) -> Option<Roller> {
    let [_, _, spelling, _] = spellings(source);
    let expr = Some(spelling).filter(|text| !text.is_empty())?.parse::<tyche::Expr>().unwrap();
    let mut roller = FastRand::with_seed(1);
    Some(summing(move || {
        let rolled = expr.eval(&mut roller).unwrap();
        black_box(rolled.describe(None));
        rolled.calc().unwrap().into()
    }))
}

fn spellings(source: &str) -> [&'static str; 4] {
    SPELLINGS.into_iter().find(|row| row[0] == source).unwrap()
}

/// The peers that can roll a workload, by their place in [`NAMES`].
pub fn rollers(source: &str) -> Vec<(usize, Roller)> {
    let spelt = spellings(source)
        .into_iter()
        .skip(1)
        .zip([xdy, tyche, rollcli])
        .enumerate()
        .filter(|(_, (spelling, _))| !spelling.is_empty());
    spelt.map(|(peer, (spelling, make))| (peer, make(spelling))).collect()
}

fn xdy(source: &str) -> Roller {
    let (mut evaluator, mut generator) =
        (xdy::Evaluator::new(xdy::compile(source).unwrap()), Generator::seed_from_u64(1));
    summing(move || evaluator.evaluate([], &mut generator).unwrap().result.into())
}

fn tyche(source: &str) -> Roller {
    let (expr, mut roller) = (source.parse::<tyche::Expr>().unwrap(), FastRand::with_seed(1));
    summing(move || expr.eval(&mut roller).unwrap().calc().unwrap().into())
}

fn rollcli(source: &str) -> Roller {
    use rand_xoshiro_for_rollcli::{Xoshiro256PlusPlus, rand_core::SeedableRng};
    let (expr, mut generator) =
        (roll::parse_expr(source).unwrap(), Xoshiro256PlusPlus::seed_from_u64(1));
    summing(move || roll::roll_value(&expr, &mut generator))
}
