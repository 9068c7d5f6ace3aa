//! Compiling and loading, with their options.

use dicevm::unstable::set_limit;
use dicevm::{Error, Limits, Options};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::error::DiceError;
use crate::program::Program;

/// A module has at most 4 GiB, and the engine's stack is small. So the limits that bound memory
/// can be lowered, and not raised.
const MAX_MEMORY_FACTOR: usize = 1;

/// Each input's name and value.
pub type Inputs = Vec<(String, i64)>;

/// What `arguments.ts` makes of the caller's options.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chosen {
    dialect: Option<String>,
    order: Option<String>,
    max_reroll: Option<u32>,
    only: Vec<String>,
    inputs: Inputs,
    limits: Vec<(String, u64)>,
}

#[wasm_bindgen]
pub fn compile(source: &str, options: &str) -> Result<Program, DiceError> {
    Ok(Program::new(parse_options(options)?.compile(source)?))
}

#[wasm_bindgen]
pub fn load(bytes: &[u8], options: &str) -> Result<Program, DiceError> {
    Ok(Program::new(parse_options(options)?.load(bytes)?))
}

/// It fails only for a name with half of a surrogate pair.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(|_| Error::bad_setting("an option is not valid Unicode"))
}

fn parse_options(json: &str) -> Result<Options, Error> {
    let chosen: Chosen = parse(json)?;
    let mut limits = Limits::default();
    for (name, value) in &chosen.limits {
        set_limit(&mut limits, name, *value, MAX_MEMORY_FACTOR)?;
    }
    let mut options = Options::new().limits(limits);
    if let Some(dialect) = chosen.dialect {
        options = options.dialect(dialect.parse().map_err(Error::bad_setting)?);
    }
    if let Some(order) = chosen.order {
        options = options.order(order.parse().map_err(Error::bad_setting)?);
    }
    if let Some(rerolls) = chosen.max_reroll {
        options = options.max_reroll(rerolls);
    }
    for label in &chosen.only {
        options = options.only(label);
    }
    for (name, value) in &chosen.inputs {
        options = options.input(name, *value);
    }
    Ok(options)
}
