//! Rolling again and again from one generator.

use dicevm::{Error, Value};
use js_sys::Array;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;
use wasm_bindgen::prelude::*;

use crate::error::DiceError;
use crate::roll::RollBuilder;
use crate::value::{as_number, to_array, to_js};

#[wasm_bindgen]
pub struct Roller {
    roller: dicevm::Roller,
    /// What [`Roller::roll_number`] could not return.
    other_total: Option<Result<Value, Error>>,
}

#[wasm_bindgen]
impl Roller {
    pub fn roll(&mut self, builder: &RollBuilder) -> Result<(), DiceError> {
        builder.fill(&self.roller.roll()?);
        Ok(())
    }

    /// Rolls, and gives the first output if it is a number. Otherwise it gives NaN, and keeps the
    /// result for [`Roller::take_other_total`]. Returning anything but a float would take half as
    /// long again.
    #[wasm_bindgen(js_name = rollNumber)]
    pub fn roll_number(&mut self) -> f64 {
        let total = self.roller.total();
        if let Some(number) = total.as_deref().ok().and_then(as_number) {
            return number;
        }
        self.other_total = Some(total.cloned());
        f64::NAN
    }

    #[wasm_bindgen(js_name = takeOtherTotal)]
    pub fn take_other_total(&mut self) -> Result<JsValue, DiceError> {
        Ok(to_js(&self.other_total.take().expect("a roll has just given NaN")?))
    }

    pub fn totals(&mut self) -> Result<Array, DiceError> {
        Ok(to_array(self.roller.totals()?))
    }

    /// Where the generator is in the module's memory, so that it can be saved even after the module
    /// has failed. It is four little-endian words, which is the form of its seed too.
    #[wasm_bindgen(js_name = stateAddress)]
    pub fn state_address(&mut self) -> usize {
        std::ptr::from_mut(self.roller.generator_mut()).expose_provenance()
    }

    pub fn resume(&mut self, state: &[u8]) {
        let state = state.try_into().expect("it is a whole generator");
        *self.roller.generator_mut() = Xoshiro256PlusPlus::from_seed(state);
    }
}

impl Roller {
    pub fn new(roller: dicevm::Roller) -> Self {
        Self { roller, other_total: None }
    }
}
