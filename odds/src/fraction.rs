//! Exact chances. Every denominator is a product of numbers of sides, so it is kept as prime
//! powers, and no step needs a greatest common divisor. Only a `given` divides, at the very end.

use std::fmt;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRem, Gcd};
use smallvec::SmallVec;

use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::weight::Factors;

/// With this few weights on one side, a convolution is quicker term by term.
const MAX_TERM_BY_TERM: usize = 2;

/// Primes in ascending order, each with its exponent.
#[derive(Debug, Default, PartialEq, Eq)]
struct Powers(SmallVec<[(u32, u32); 2]>);

impl Clone for Powers {
    /// Every product copies these, and a `SmallVec` would clone them one by one.
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Powers {
    fn of(mut number: u64) -> Self {
        let (mut powers, mut prime) = (SmallVec::new(), 2);
        while number > 1 {
            prime = if prime * prime > number { number } else { prime };
            let mut exponent = 0;
            while number.is_multiple_of(prime) {
                (number, exponent) = (number / prime, exponent + 1);
            }
            if exponent > 0 {
                powers.push((prime as u32, exponent));
            }
            prime += 1;
        }
        Self(powers)
    }

    fn merged(&self, other: &Self, merge: impl Fn(u32, u32) -> u32) -> Self {
        let Self(mut powers) = self.clone();
        for &(prime, exponent) in &other.0 {
            match powers.binary_search_by_key(&prime, |&(prime, _)| prime) {
                Ok(at) => powers[at].1 = merge(powers[at].1, exponent),
                Err(at) => powers.insert(at, (prime, exponent)),
            }
        }
        Self(powers)
    }

    fn value(&self) -> UBig {
        self.0.iter().map(|&(prime, exponent)| UBig::from(prime).pow(exponent as usize)).product()
    }

    fn bits(&self) -> f64 {
        self.0.iter().map(|&(prime, exponent)| f64::from(exponent) * f64::from(prime).log2()).sum()
    }
}

/// A chance as a fraction. It prints in lowest terms, such as `1/216`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fraction {
    numerator: UBig,
    denominator: Powers,
    /// One more factor of the denominator, which only a [conditional](Weight::given) chance has.
    divisor: Option<Box<UBig>>,
}

impl Fraction {
    fn new(numerator: UBig, denominator: Powers) -> Self {
        Self { numerator, denominator, divisor: None }
    }

    /// The sum of two chances of one distribution. Unlike [`Weight::add`], it takes conditional ones.
    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        if let (Some(own), Some(others)) = (&self.divisor, &other.divisor) {
            let common = (&**own).gcd(&**others);
            let (own_part, others_part) = (&**own / &common, &**others / &common);
            sum.numerator = &self.numerator * &others_part + &other.numerator * own_part;
            sum.divisor = Some(Box::new(&**own * others_part));
        } else {
            sum.add(other);
        }
        sum
    }

    /// The numerator over a multiple of the denominator.
    fn over(&self, denominator: &Powers) -> UBig {
        match *denominator == self.denominator || self.numerator.is_zero() {
            true => self.numerator.clone(),
            false => &self.numerator * denominator.merged(&self.denominator, |a, b| a - b).value(),
        }
    }

    fn common_denominator<'a>(fractions: impl IntoIterator<Item = &'a Self>) -> Powers {
        fractions
            .into_iter()
            .fold(Powers::default(), |common, one| common.merged(&one.denominator, u32::max))
    }
}

impl Weight for Fraction {
    const EXACT: bool = true;

    fn zero() -> Self {
        Self::ratio(0, 1)
    }

    fn ratio(numerator: u64, denominator: u64) -> Self {
        Self::new(numerator.into(), Powers::of(denominator))
    }

    fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    fn is_impossible(&self) -> bool {
        self.is_zero()
    }

    fn keep_possible(&mut self) {}

    fn add(&mut self, other: &Self) {
        if self.denominator == other.denominator {
            self.numerator += &other.numerator;
        } else if self.is_zero() {
            self.clone_from(other);
        } else {
            let denominator = Self::common_denominator([self, other]);
            *self = Self::new(self.over(&denominator) + other.over(&denominator), denominator);
        }
    }

    fn times(&self, other: &Self) -> Self {
        let denominator = self.denominator.merged(&other.denominator, u32::saturating_add);
        Self::new(&self.numerator * &other.numerator, denominator)
    }

    fn power(&self, exponent: usize) -> Self {
        let powers = self
            .denominator
            .0
            .iter()
            .map(|&(prime, own)| (prime, own.saturating_mul(exponent as u32)));
        Self::new(self.numerator.pow(exponent), Powers(powers.collect()))
    }

    fn given(&self, condition: &Self) -> Self {
        let common = Self::common_denominator([self, condition]);
        let divisor = Some(Box::new(condition.over(&common)));
        Self { numerator: self.over(&common), denominator: Powers::default(), divisor }
    }

    fn to_f64(&self) -> f64 {
        let leading = |number: &UBig| {
            let shift = number.bit_len().saturating_sub(64);
            ((number >> shift).to_f64().value(), shift as f64)
        };
        let denominator = self.denominator.value() * self.divisor.as_deref().unwrap_or(&UBig::ONE);
        let ((above, up), (below, down)) = (leading(&self.numerator), leading(&denominator));
        above / below * (up - down).exp2()
    }

    fn memory(&self) -> Memory {
        Memory::words(6 + self.denominator.bits() as usize / 64)
    }

    fn loop_cost(count: usize, size: Memory) -> Steps {
        let words = size.in_words();
        Steps(1 + words / 4 + words.saturating_mul(words.isqrt()) / 16) * count
    }

    fn convolve_cost(a: &[Self], b: &[Self]) -> Steps {
        let widest = |weights: &[Self]| weights.iter().map(Self::memory).max().unwrap_or_default();
        if a.len().min(b.len()) <= MAX_TERM_BY_TERM {
            return Self::loop_cost(a.len().saturating_mul(b.len()), widest(a).max(widest(b)));
        }
        Steps(12) * (a.len() + b.len()) * (widest(a) + widest(b)).in_words()
    }

    /// One big multiplication, with each list packed into the digits of a number.
    fn convolve(a: &[Self], b: &[Self]) -> Vec<Self> {
        if a.len().min(b.len()) <= MAX_TERM_BY_TERM {
            let mut out = vec![Self::zero(); a.len() + b.len() - 1];
            for (at, scale) in a.iter().enumerate() {
                out[at..]
                    .iter_mut()
                    .zip(b)
                    .for_each(|(sum, weight)| sum.add_product(scale, weight));
            }
            return out;
        }
        let [a_over, b_over] = [a, b].map(Self::common_denominator);
        let denominator = a_over.merged(&b_over, u32::saturating_add);
        let digit = (denominator.bits() as usize + 2).div_ceil(dashu_int::Word::BITS as usize);
        let pack = |weights: &[Self], over: &Powers| {
            let mut words = vec![0; weights.len() * digit];
            for (slot, weight) in words.chunks_mut(digit).zip(weights) {
                slot.iter_mut()
                    .zip(weight.over(over).as_words())
                    .for_each(|(word, own)| *word = *own);
            }
            UBig::from_words(&words)
        };
        let product = pack(a, &a_over) * pack(b, &b_over);
        let digits = product
            .as_words()
            .chunks(digit)
            .map(UBig::from_words)
            .chain(std::iter::repeat(UBig::ZERO));
        digits
            .take(a.len() + b.len() - 1)
            .map(|numerator| Self::new(numerator, denominator.clone()))
            .collect()
    }

    fn walk_start(_: &Self, _: usize) -> Self {
        Self::one()
    }

    fn walk_end(mass: &Self, dice: usize) -> Self {
        mass.power(dice)
    }

    fn walk_step(dice: usize, face: &Self, rest: &Self, enough: usize) -> (Factors<Self>, Self) {
        let over = Self::common_denominator([face, rest]);
        let [face, rest] = [face, rest].map(|weight| Self::new(weight.over(&over), over.clone()));
        let mut many = Self::new(&face.numerator + &rest.numerator, over).power(dice);
        let (mut few, mut next) = (Factors::with_capacity(enough), Self::one());
        // Horner's rule, for the ways in which too few show the face.
        let mut short = UBig::ZERO;
        for count in 0..enough {
            short = short * &rest.numerator + &next.numerator;
            let mut after = next.times(&face);
            after.numerator = after.numerator * (dice - count) / (count + 1);
            few.push(std::mem::replace(&mut next, after));
        }
        many.numerator -= short * rest.numerator.pow(dice + 1 - enough);
        (few, many)
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mut numerator, mut denominator, divisor } = self.clone();
        if let Some(divisor) = divisor {
            let common = (&numerator).gcd(&*divisor);
            return write!(f, "{}/{}", numerator / &common, *divisor / common);
        }
        for (prime, exponent) in &mut denominator.0 {
            // By ever smaller powers, since a thousand factors may cancel.
            for step in (0..=(*exponent).max(1).ilog2()).rev().map(|bits| 1 << bits) {
                if step <= *exponent
                    && (&numerator % *prime) == 0
                    && let (quotient, rest) =
                        (&numerator).div_rem(UBig::from(*prime).pow(step as usize))
                    && rest.is_zero()
                {
                    (numerator, *exponent) = (quotient, *exponent - step);
                }
            }
        }
        write!(f, "{numerator}/{}", denominator.value())
    }
}
