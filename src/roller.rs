//! Rolling one trial at a time.

use dicevm_compiler::{Code, Diagnostic};
use dicevm_vm::batch::first_word;
use dicevm_vm::rand_core::Rng;
use dicevm_vm::word::Word;
use dicevm_vm::{Machine, Random, Xoshiro256PlusPlus};

use crate::roll::Detailed;
use crate::{Error, Program, Roll, Value};

/// Rolls a program again and again. Totals and detailed rolls take the same faces from the
/// generator, so they can be mixed freely.
///
/// A roll that a `given` throws away is started again. After 1000 tries it is the error
/// `never-given`.
#[derive(Debug, Clone)]
pub struct Roller<R = Xoshiro256PlusPlus> {
    program: Program,
    source: Random<R>,
    seed: Option<u64>,
    machine: Machine,
    total: Value,
    /// Empty until all the totals are wanted.
    totals: Vec<Value>,
    detailed: Option<Box<Detailed>>,
}

impl Program {
    /// Rolls from a seed, which gives the same rolls on every platform and in every release.
    pub fn roller(&self, seed: u64) -> Roller {
        Roller::new(self, Random::seeded(seed), Some(seed))
    }

    /// Rolls from any generator of `rand` 0.10, or a `&mut` to one.
    pub fn roller_with<R: Rng>(&self, generator: R) -> Roller<R> {
        Roller::new(self, Random(generator), None)
    }

    /// Rolls these faces, in draw order.
    pub fn replay(&self, faces: impl Into<Vec<i64>>) -> Replay {
        Replay::new(self, faces.into())
    }
}

impl<R: Rng> Roller<R> {
    fn new(program: &Program, source: Random<R>, seed: Option<u64>) -> Self {
        let mut machine = Machine::new(program.code());
        machine.inputs_mut().copy_from_slice(&program.inputs);
        let (total, totals) = (Value::Integer(0), Vec::new());
        Self { program: program.clone(), source, seed, machine, total, totals, detailed: None }
    }

    /// Changes an input for the rolls to come.
    pub fn set_input(&mut self, name: &str, value: i64) -> Result<(), Error> {
        self.machine.inputs_mut()[self.program.input_index(name)?] = value;
        Ok(())
    }

    /// For a host that drops a roller, and later makes another that goes on where it stopped.
    #[doc(hidden)]
    pub fn generator_mut(&mut self) -> &mut R {
        &mut self.source.0
    }

    /// Rolls, and gives the first output. After the first few rolls this allocates nothing.
    #[inline]
    pub fn total(&mut self) -> Result<&Value, Error> {
        self.run()?;
        self.machine.write_total(0, &mut self.total);
        Ok(&self.total)
    }

    /// Rolls, and gives every output in source order. After the first few rolls this allocates
    /// nothing.
    #[inline]
    pub fn totals(&mut self) -> Result<&[Value], Error> {
        self.run()?;
        if self.totals.is_empty() {
            self.totals.resize(self.program.output_names().len(), Value::Integer(0));
        }
        for (output, total) in self.totals.iter_mut().enumerate() {
            self.machine.write_total(output, total);
        }
        Ok(&self.totals)
    }

    /// Rolls, and gives the first output as a simulation counts it.
    pub(crate) fn word(&mut self) -> Result<Word, Error> {
        self.run()?;
        first_word(&self.machine, self.program.code(), 0)
            .map_err(|error| self.program.run_error(error))
    }

    #[inline(always)]
    fn run(&mut self) -> Result<(), Error> {
        self.machine.run(&mut self.source).map_err(|error| self.program.run_error(error))
    }

    /// Rolls, and gives every die and the text.
    pub fn roll(&mut self) -> Result<Roll, Error> {
        self.roll_in_detail(None)
    }

    /// Like [`Roller::roll`], and gives `step` a line about each step. The lines are for people,
    /// and may change.
    pub fn trace(&mut self, mut step: impl FnMut(&str)) -> Result<Roll, Error> {
        self.roll_in_detail(Some(&mut step))
    }

    fn roll_in_detail(&mut self, trace: Option<&mut dyn FnMut(&str)>) -> Result<Roll, Error> {
        let detailed = self.detailed.get_or_insert_with(|| Box::new(Detailed::new(&self.program)));
        detailed.roll(self.machine.inputs(), &mut self.source, self.seed, trace)
    }
}

/// Rolls a program on faces that are given in advance.
#[derive(Debug, Clone)]
pub struct Replay {
    program: Program,
    source: dicevm_vm::Replay,
    detailed: Detailed,
}

impl Replay {
    fn new(program: &Program, faces: Vec<i64>) -> Self {
        Self {
            program: program.clone(),
            source: dicevm_vm::Replay::new(faces),
            detailed: Detailed::new(program),
        }
    }

    /// Rolls on the next faces. Too few, or one that the die lacks, is an error.
    pub fn roll(&mut self) -> Result<Roll, Error> {
        self.detailed.roll(&self.program.inputs, &mut self.source, None, None)
    }

    /// As [`Roller::trace`].
    pub fn trace(&mut self, mut step: impl FnMut(&str)) -> Result<Roll, Error> {
        self.detailed.roll(&self.program.inputs, &mut self.source, None, Some(&mut step))
    }

    /// An error unless every face has been used.
    pub fn finish(&self) -> Result<(), Error> {
        let unused = self.source.unused();
        let Some(first) = unused.first() else { return Ok(()) };
        let message = format!("too many faces: {} left over, starting with {first}", unused.len());
        Err(self.program.error(
            Diagnostic::new(Code::BadFaces, None, message)
                .hint("give exactly the faces that are drawn"),
        ))
    }
}
