//! A compiled program, and each way to run it.
//!
//! `inputs` is always the JSON of some [`Inputs`] that hold for one call, and a result that is a
//! `String` is [JSON](crate::json).

use std::borrow::Cow;

use dicevm::Error;
use js_sys::Float64Array;
use wasm_bindgen::prelude::*;

use crate::error::{DiceError, warnings};
use crate::options::{Inputs, parse};
use crate::roll::RollBuilder;
use crate::roller::Roller;
use crate::{json, sample};

#[wasm_bindgen]
pub struct Program(dicevm::Program);

#[wasm_bindgen]
impl Program {
    pub fn source(&self) -> String {
        self.0.source().into()
    }

    pub fn inputs(&self) -> Result<String, DiceError> {
        Ok(json::text(&self.0.inputs().collect::<Vec<_>>())?)
    }

    pub fn warnings(&self) -> JsValue {
        warnings(&self.0)
    }

    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    pub fn roller(&self, inputs: Option<String>, seed: u64) -> Result<Roller, DiceError> {
        Ok(Roller::new(self.with(inputs)?.roller(seed)))
    }

    pub fn roll(
        &self,
        inputs: Option<String>,
        seed: u64,
        builder: &RollBuilder,
    ) -> Result<(), DiceError> {
        builder.fill(&self.with(inputs)?.roller(seed).roll()?);
        Ok(())
    }

    pub fn replay(&self, inputs: Option<String>, faces: Vec<i64>) -> Result<String, DiceError> {
        let mut replay = self.with(inputs)?.replay(faces);
        let roll = replay.roll()?;
        replay.finish()?;
        Ok(json::text(&roll)?)
    }

    pub fn odds(&self, inputs: Option<String>, exact: bool) -> Result<String, DiceError> {
        let program = self.with(inputs)?;
        let calculation = if exact { program.odds().fractions() } else { program.odds() };
        Ok(json::text(&calculation.run()?)?)
    }

    pub fn simulate(
        &self,
        inputs: Option<String>,
        seed: u64,
        trials: u64,
    ) -> Result<String, DiceError> {
        Ok(json::text(&self.with(inputs)?.simulation().seed(seed).run(trials)?)?)
    }

    /// Fills an array with the output that has this title, or else with the first.
    pub fn sample(
        &self,
        inputs: Option<String>,
        seed: u64,
        output: Option<String>,
        array: &Float64Array,
    ) -> Result<(), DiceError> {
        Ok(sample::fill(&*self.with(inputs)?, seed, output.as_deref(), array)?)
    }
}

impl Program {
    pub fn new(compiled: dicevm::Program) -> Self {
        Self(compiled)
    }

    fn with(&self, inputs: Option<String>) -> Result<Cow<'_, dicevm::Program>, Error> {
        let Some(inputs) = inputs else { return Ok(Cow::Borrowed(&self.0)) };
        let mut program = self.0.clone();
        for (name, value) in parse::<Inputs>(&inputs)? {
            program = program.with_input(&name, value)?;
        }
        Ok(Cow::Owned(program))
    }
}
