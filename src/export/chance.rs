//! The chance of one event, how sure it is, and the ways to say it.

use dicevm_compiler::text::percent;

use super::numbers::{decimals_for, grouped, widest_margin};
use crate::summary::STANDARD_ERRORS_FOR_95_PERCENT;

/// A chance below this is hard to picture as a percentage, so it is also given as "1 in so many".
const SMALL: f64 = 0.01;

/// What stands for a chance that is not certain, if rounding has made it 1.
pub(super) const ALMOST_CERTAIN: f64 = 1.0 - 1e-12;

/// With this many hits and this many misses, an interval is about as wide on each side.
const TRIALS_FOR_SYMMETRY: f64 = 30.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Chance {
    pub value: f64,
    /// How many trials it is a share of, or `None` if it is exact.
    pub trials: Option<u64>,
}

impl Chance {
    /// The 95% interval of a simulated chance.
    ///
    /// This is Wilson's. The usual one has no width when nothing hit or everything did, as if a
    /// million misses proved that a hit is impossible.
    pub fn interval(self) -> Option<(f64, f64)> {
        let (share, trials) = (self.value, self.trials.filter(|&trials| trials > 0)? as f64);
        let spread = STANDARD_ERRORS_FOR_95_PERCENT.powi(2) / trials;
        let centre = share + spread / 2.0;
        let half_width = (spread * share * (1.0 - share) + spread * spread / 4.0).sqrt();
        let low = if share == 0.0 { 0.0 } else { (centre - half_width) / (1.0 + spread) };
        let high = if share == 1.0 { 1.0 } else { (centre + half_width) / (1.0 + spread) };
        Some((low, high))
    }

    /// How far the interval reaches from the chance, on its longer side.
    pub fn margin(self) -> Option<f64> {
        self.interval().map(|(low, high)| (self.value - low).max(high - self.value))
    }

    /// One statement for the margins of many chances, if they were simulated.
    pub fn accuracy(all: impl Iterator<Item = Self>) -> Option<String> {
        widest_margin(all.filter_map(Self::margin).map(|margin| margin * 100.0), "%")
    }

    /// As a percentage, with as many digits as the trials support.
    pub fn percent(self) -> String {
        self.in_own_digits(self.value)
    }

    /// Such as `87.69% to 87.81%`.
    pub fn interval_text(self) -> Option<String> {
        let (low, high) = self.interval()?;
        Some(format!("{} to {}", self.in_own_digits(low), self.in_own_digits(high)))
    }

    /// The interval for a cell of a table: `± 0.06%`, or `(0% to 0.38%)` if it is lopsided.
    pub fn short_interval_text(self) -> Option<String> {
        let rarer_side = self.value.min(1.0 - self.value) * self.trials? as f64;
        if rarer_side < TRIALS_FOR_SYMMETRY {
            return Some(format!("({})", self.interval_text()?));
        }
        Some(format!("± {}", self.in_own_digits(self.margin()?)))
    }

    fn in_own_digits(self, share: f64) -> String {
        match self.margin() {
            _ if share == 0.0 => "0%".into(),
            _ if share == 1.0 => "100%".into(),
            Some(margin) => format!("{:.*}%", decimals_for(margin * 100.0), share * 100.0),
            None => percent(share),
        }
    }

    /// As [`Chance::one_in`]. If no trial hit, it gives the most that the chance may be.
    pub fn one_in_or_under(self) -> Option<String> {
        if self.value > 0.0 {
            return self.one_in();
        }
        let (_, most) = self.interval()?;
        Self { value: most, ..self }.one_in().map(|odds| format!("under {odds}"))
    }

    /// Such as `1 in 25,000`, if the chance is small and is not 0.
    pub fn one_in(self) -> Option<String> {
        if self.value == 0.0 || self.value >= SMALL {
            return None;
        }
        let tries = 1.0 / self.value;
        if tries >= 1e12 {
            return Some(format!("1 in {tries:.1e}"));
        }
        // 1 in 1,296 is worth all its digits, but an estimate or a chance of 7 in 7,776 is not.
        let is_whole = (tries - tries.round()).abs() < tries * 1e-13;
        let digits = if self.trials.is_some() {
            2
        } else if is_whole {
            12
        } else {
            3
        };
        let unit = 10f64.powi((tries.log10() as i32 + 1 - digits).max(0));
        Some(format!("1 in {}", grouped(((tries / unit).round() * unit) as u64)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(hits: u64, trials: u64) -> Chance {
        Chance { value: hits as f64 / trials as f64, trials: Some(trials) }
    }

    #[test]
    fn the_interval_holds_the_true_chance_about_95_times_in_100() {
        const TRIALS: u64 = 200;
        for chance in [1e-6, 0.01, 0.1, 0.5, 0.97, 1.0 - 1e-6] {
            let mut log_ways = 0.0;
            let mut covered = 0.0;
            for hits in 0..=TRIALS {
                let (low, high) = share(hits, TRIALS).interval().unwrap();
                let (hits, misses) = (hits as f64, (TRIALS - hits) as f64);
                if (low..=high).contains(&chance) {
                    covered +=
                        f64::exp(log_ways + hits * chance.ln() + misses * (1.0 - chance).ln());
                }
                log_ways += (misses / (hits + 1.0)).ln();
            }
            assert!(covered > 0.935, "{chance}: {covered}");
        }
    }

    #[test]
    fn nothing_or_everything_still_has_an_interval() {
        assert_eq!(share(0, 1_000_000).interval_text().unwrap(), "0% to 0.00038%");
        assert_eq!(share(1_000_000, 1_000_000).interval_text().unwrap(), "99.99962% to 100%");
        assert_eq!(share(1, 1).interval_text().unwrap(), "21% to 100%");
        assert_eq!(share(0, 1_000_000).one_in_or_under().unwrap(), "under 1 in 260,000");
    }

    #[test]
    fn a_small_chance_has_only_the_digits_that_it_deserves() {
        let exact = |value| Chance { value, trials: None }.one_in();
        assert_eq!(exact(6f64.powi(-10)).unwrap(), "1 in 60,466,176");
        assert_eq!(exact(7.0 / 7776.0).unwrap(), "1 in 1,110");
        assert_eq!(exact(6f64.powi(-30)).unwrap(), "1 in 2.2e23");
        assert_eq!((exact(0.01), exact(0.0)), (None, None));
        assert_eq!(share(39, 1_000_000).one_in().unwrap(), "1 in 26,000");
    }
}
