//! The questions that people ask of a distribution.

/// What a chart, a table or a plot shows of an output that is a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The chance of each value.
    Exactly,
    /// The chance of each value or a higher one.
    AtLeast,
    /// The chance of each value or a lower one.
    AtMost,
    /// The mean, the spread and some percentiles.
    Summary,
}

impl View {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Exactly => "exactly",
            Self::AtLeast => "at least",
            Self::AtMost => "at most",
            Self::Summary => "summary",
        }
    }

    /// Turns the chances of some values, in ascending order, into what this view shows of them.
    ///
    /// "At least" is summed from the highest value down, so that a thin tail keeps its digits.
    pub(super) fn accumulate<T>(self, chances: &mut [T], add: impl Fn(&T, &T) -> T) {
        match self {
            Self::Exactly | Self::Summary => {}
            Self::AtLeast => {
                for at in (1..chances.len()).rev() {
                    chances[at - 1] = add(&chances[at - 1], &chances[at]);
                }
            }
            Self::AtMost => {
                for at in 1..chances.len() {
                    chances[at] = add(&chances[at], &chances[at - 1]);
                }
            }
        }
    }
}

/// Reads the names that the command's `--view` takes.
impl std::str::FromStr for View {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "exactly" => Ok(Self::Exactly),
            "at-least" => Ok(Self::AtLeast),
            "at-most" => Ok(Self::AtMost),
            "summary" => Ok(Self::Summary),
            _ => Err(format!(
                "there is no view `{name}`; the views are exactly, at-least, at-most and summary"
            )),
        }
    }
}
