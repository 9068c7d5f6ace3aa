//! Running one program with many settings of its inputs.

use std::collections::HashSet;

use dicevm_compiler::Code;

use crate::program::bare;
use crate::{Error, Program};

/// Every combination of some values for some inputs. Each combination is a *setting*.
///
/// ```
/// let attack = dicevm::compile("input @ac = 15; d20 + 5 >= @ac")?;
/// let sweep = dicevm::Sweep::new([("ac", 10..=20)])?;
/// for (program, values) in sweep.programs(&attack)? {
///     let chance = program.odds().run()?.outputs()[0].mean();
///     assert!((chance - (26 - values[0]) as f64 / 20.0).abs() < 1e-12);
/// }
/// # Ok::<(), dicevm::Error>(())
/// ```
///
/// The default sweeps no inputs, and so has one setting: the program as it is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sweep {
    inputs: Vec<SweptInput>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct SweptInput {
    name: String,
    /// Never empty.
    values: Vec<i64>,
}

impl Sweep {
    /// The most settings that a sweep may have.
    pub const MAX_SETTINGS: usize = 100_000;

    /// Takes each input's name, with or without its `@`, and its values. It is an error to repeat
    /// a name, to give it no values, or to pass [`Sweep::MAX_SETTINGS`].
    pub fn new(
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item = i64>)>,
    ) -> Result<Self, Error> {
        let (mut sweep, mut names, mut settings) = (Self::default(), HashSet::new(), 1);
        for (name, values) in inputs {
            let name = bare(name.as_ref()).to_owned();
            if !names.insert(name.clone()) {
                let message = format!("`{name}` is swept twice");
                return Err(Error::placeless(Code::BadSetting, message, "give it one list"));
            }
            // The values may be endless, so take only enough to see that they pass the limit.
            let room = Self::MAX_SETTINGS / settings;
            let values: Vec<i64> = values.into_iter().take(room + 1).collect();
            if values.is_empty() {
                let message = format!("`{name}` is swept over no values");
                return Err(Error::placeless(Code::BadSetting, message, "give it at least one"));
            }
            if values.len() > room {
                let message = format!("a sweep has a limit of {} settings", Self::MAX_SETTINGS);
                return Err(Error::placeless(Code::Limit, message, "sweep fewer values"));
            }
            settings *= values.len();
            sweep.inputs.push(SweptInput { name, values });
        }
        Ok(sweep)
    }

    /// The names of the swept inputs, without their `@`.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.inputs.iter().map(|input| input.name.as_str())
    }

    /// How many settings there are: at least one.
    pub fn setting_count(&self) -> usize {
        self.inputs.iter().map(|input| input.values.len()).product()
    }

    /// The program with each setting, and that setting's values in the order of [`Sweep::names`].
    /// The last input changes fastest. It is an error if the program lacks one of the inputs.
    pub fn programs(
        &self,
        program: &Program,
    ) -> Result<impl ExactSizeIterator<Item = (Program, Vec<i64>)>, Error> {
        let indices = self.input_indices(program)?;
        Ok((0..self.setting_count()).map(move |number| {
            let (mut program, values) = (program.clone(), self.setting(number));
            for (&index, &value) in indices.iter().zip(&values) {
                program.inputs[index] = value;
            }
            (program, values)
        }))
    }

    /// Where each swept input is among the program's.
    pub(crate) fn input_indices(&self, program: &Program) -> Result<Vec<usize>, Error> {
        self.names().map(|name| program.input_index(name)).collect()
    }

    /// Reads the number of a setting as digits: one for each input, which picks one of its values.
    fn setting(&self, mut number: usize) -> Vec<i64> {
        let mut values = vec![0; self.inputs.len()];
        for (value, input) in values.iter_mut().zip(&self.inputs).rev() {
            *value = input.values[number % input.values.len()];
            number /= input.values.len();
        }
        values
    }
}
