//! The 64-bit word that holds every number, and how a real fits in it.
//!
//! A real is stored as its sign and magnitude, read as a two's complement integer. Such words
//! order as the reals do and zero is zero, so comparing, ranking, negating, `abs`, `min` and `max`
//! need only their integer forms.

/// An integer, a boolean (0 or 1) or an encoded real. The code knows which; the word does not.
pub type Word = i64;

const SIGN: u64 = 1 << 63;

/// Encodes a real. Both zeros become the same word.
#[inline(always)]
pub fn from_real(real: f64) -> Word {
    let magnitude = (real.to_bits() & !SIGN) as i64;
    if real.is_sign_negative() { -magnitude } else { magnitude }
}

/// An integer as a value of a pool: as a real if the pool holds reals, and otherwise as it is.
#[inline(always)]
pub fn encode(integer: i64, real: bool) -> Word {
    if real { from_real(integer as f64) } else { integer }
}

/// Decodes a real.
#[inline(always)]
pub fn to_real(word: Word) -> f64 {
    f64::from_bits(word.unsigned_abs() | (word as u64 & SIGN))
}

/// From here up, neighbouring reals are more than a hundredth apart.
pub(crate) const COARSE: f64 = (1u64 << 46) as f64;

/// A real as a whole number of hundredths, with halves rounded away from zero.
///
/// It rounds the exact binary value. 1.005 is stored as a little less than that, so it gives 100.
#[inline]
pub fn hundredths(real: f64) -> i128 {
    if real.abs() < COARSE {
        return fine_hundredths(from_real(real)).into();
    }
    let whole = real.trunc();
    i128::from(whole as i64) * 100 + i128::from(fine_hundredths(from_real(real - whole)))
}

/// [`hundredths`] for a real below [`COARSE`], without branches so that it vectorises.
#[inline(always)]
pub(crate) fn fine_hundredths(word: Word) -> i64 {
    // The magnitude is mantissa / 2^shift. A hundred times the mantissa fits in 60 bits, so the
    // product is exact, and the largest shift rounds any tiny real to 0.
    let bits = word.unsigned_abs();
    let mantissa = (bits & ((1 << 52) - 1)) | (1 << 52);
    let shift = (1075 - (bits >> 52) as i64).clamp(1, 63);
    let magnitude = ((mantissa * 100 + (1 << (shift - 1))) >> shift) as i64;
    if word < 0 { -magnitude } else { magnitude }
}

/// [`hundredths`] in a few instructions, if the real is small and does not seem to lie on a half.
///
/// The product is rounded, but never past a half, which is a float too. So only a product that
/// equals one can hide which side the exact value is on.
#[inline(always)]
pub(crate) fn quick_hundredths(real: f64) -> Option<i32> {
    let product = real * 100.0;
    let shifted = product + WHOLE_IN_LOW_BITS;
    let is_clear = ((product - (shifted - WHOLE_IN_LOW_BITS)).abs() < 0.5) & (product.abs() < 2e9);
    is_clear.then_some(shifted.to_bits() as i32)
}

/// 1.5 * 2^52. Adding it to a float rounds that to a whole number, which is left in the low bits.
/// That is cheaper than converting with `as`, which has to saturate.
pub(crate) const WHOLE_IN_LOW_BITS: f64 = 6_755_399_441_055_744.0;

/// The real nearest to a number of hundredths.
pub fn from_hundredths(hundredths: i128) -> f64 {
    if hundredths.unsigned_abs() < 1 << 53 {
        hundredths as f64 / 100.0
    } else {
        (hundredths / 100) as f64 + (hundredths % 100) as f64 / 100.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_order_as_their_reals_do() {
        let reals = [-9e18, -2.5, -1e-300, 0.0, 1e-300, 0.1, 3.0, 9e18];
        assert!(reals.map(from_real).is_sorted());
        assert_eq!(reals.map(from_real).map(to_real), reals);
        assert_eq!(from_real(-0.0), 0);
    }

    #[test]
    fn quick_rounding_is_right_or_gives_up() {
        let thousandths = (-30_000..30_000).map(|n| f64::from(n) / 1000.0);
        let reals =
            thousandths.flat_map(|real| [real, real.next_up(), real.next_down(), real * 1e6]);
        let answers: Vec<_> = reals.map(|real| (real, quick_hundredths(real))).collect();
        for &(real, quick) in &answers {
            assert!(quick.is_none_or(|quick| i128::from(quick) == hundredths(real)), "{real}");
        }
        assert!(
            answers.iter().filter(|(_, quick)| quick.is_some()).count() > answers.len() * 3 / 4
        );
    }

    #[test]
    fn rounding_judges_the_exact_value() {
        let cases = [(0.125, 13), (-0.125, -13), (0.075, 7), (1.005, 100), (0.0, 0), (1e-9, 0)];
        for (real, expected) in cases {
            assert_eq!(hundredths(real), expected, "{real}");
        }
        assert_eq!(hundredths(COARSE + 0.5), (100 << 46) + 50);
        assert_eq!(from_hundredths(hundredths(9e18)), 9e18);
    }
}
