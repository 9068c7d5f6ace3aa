//! `--set`: one value for an input, or many.

use std::str::FromStr;

use dicevm::Program;

use crate::failure::{Failure, Result};

const MOST_SETTINGS: u64 = 100_000;

#[derive(Debug, Clone)]
pub struct Setting {
    pub name: String,
    /// Never empty.
    pub values: Vec<i64>,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (name, list) = text.split_once('=').ok_or("expected NAME=VALUE, such as ac=15")?;
        let number = |text: &str| {
            text.trim()
                .replace('−', "-")
                .parse::<i64>()
                .map_err(|_| format!("`{text}` is not a whole number"))
        };
        let mut values = Vec::new();
        for part in list.split(',') {
            let (low, high) =
                part.split_once("..=").or(part.split_once("..")).unwrap_or((part, part));
            if list.contains(',') && part.len() > 1 && part.starts_with('0') && !part.contains('.')
            {
                return Err(format!("`{list}` would be a sweep; a number has no thousands mark"));
            }
            let (low, high) = (number(low)?, number(high)?);
            if low > high {
                return Err(format!("the range is empty; write {high}..{low}"));
            }
            if high.abs_diff(low) >= MOST_SETTINGS - values.len() as u64 {
                return Err(format!("a sweep has a limit of {MOST_SETTINGS} settings"));
            }
            values.extend(low..=high);
        }
        Ok(Self { name: name.trim().trim_start_matches('@').into(), values })
    }
}

/// Every combination of some settings.
pub struct Sweep<'a> {
    /// Those with more than one value.
    swept: Vec<&'a Setting>,
    len: u64,
}

impl<'a> Sweep<'a> {
    pub fn new(settings: &'a [Setting]) -> Result<Self> {
        for (index, setting) in settings.iter().enumerate() {
            if settings[..index].iter().any(|earlier| earlier.name == setting.name) {
                return Err(Failure::Usage(format!(
                    "`{}` is set twice; a sweep is written `{0}=1,3,5`",
                    setting.name
                )));
            }
        }
        let swept: Vec<_> = settings.iter().filter(|setting| setting.values.len() > 1).collect();
        match swept
            .iter()
            .fold(1u64, |len, setting| len.saturating_mul(setting.values.len() as u64))
        {
            len @ ..=MOST_SETTINGS => Ok(Self { swept, len }),
            _ => Err(Failure::Usage(format!("a sweep has a limit of {MOST_SETTINGS} settings"))),
        }
    }

    /// Refuses a sweep, for a command that has no use for one.
    pub fn forbid(settings: &'a [Setting]) -> Result {
        match Self::new(settings)?.names().next() {
            Some(name) => Err(Failure::Usage(format!(
                "`{name}` has several values, and only sim and odds can sweep"
            ))),
            None => Ok(()),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.swept.iter().map(|setting| setting.name.as_str())
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The program with each combination, and the swept values. The last name changes fastest.
    pub fn programs(
        &self,
        program: &Program,
    ) -> impl Iterator<Item = std::result::Result<(Program, Vec<i64>), dicevm::Error>> {
        (0..self.len as usize).map(move |mut index| {
            let (mut program, mut values) = (program.clone(), vec![0; self.swept.len()]);
            for (setting, value) in self.swept.iter().zip(&mut values).rev() {
                *value = setting.values[index % setting.values.len()];
                index /= setting.values.len();
                program = program.with_input(&setting.name, *value)?;
            }
            Ok((program, values))
        })
    }

    /// Says which setting an error came from.
    pub fn blame(&self, values: &[i64], failure: Failure) -> Failure {
        let settings: Vec<_> =
            self.names().zip(values).map(|(name, value)| format!("{name}={value}")).collect();
        match failure {
            Failure::Error(report) if !settings.is_empty() => {
                Failure::Error(format!("{report}with {}\n", settings.join(", ")))
            }
            other => other,
        }
    }
}
