//! Trials written into a typed array. They go a chunk at a time, so the module's memory stays small.

use dicevm::unstable::Kind;
use dicevm::{Error, Program};
use js_sys::Float64Array;

use crate::value::is_safe_integer;

pub fn fill(
    program: &Program,
    seed: u64,
    title: Option<&str>,
    array: &Float64Array,
) -> Result<(), Error> {
    let output = title.map_or(Ok(0), |title| output_index(program, title))?;
    let kind = program.code().outputs()[output].kind;
    if kind == Kind::Text {
        return Err(Error::bad_setting(
            "a typed array cannot hold a text; choose another `output`, or count the texts with \
             `program.simulate()`",
        ));
    }
    let (mut filled, mut numbers, mut is_exact) = (0, Vec::new(), true);
    program.simulation().seed(seed).take_kept(array.length().into(), |columns| {
        let words = columns[output];
        numbers.clear();
        if kind == Kind::Real {
            numbers.extend(words.iter().filter_map(|&word| kind.total(word).as_f64()));
        } else {
            is_exact &= words.iter().all(|&word| is_safe_integer(word));
            numbers.extend(words.iter().map(|&word| word as f64));
        }
        let end = filled + numbers.len() as u32;
        array.subarray(filled, end).copy_from(&numbers);
        filled = end;
    })?;
    if !is_exact {
        return Err(Error::limit(
            "a total is past 2^53, where a Float64Array would round it; `roller.total()` gives a \
             bigint",
        ));
    }
    Ok(())
}

fn output_index(program: &Program, title: &str) -> Result<usize, Error> {
    program.output_titles().position(|own| own == title).ok_or_else(|| {
        Error::bad_setting(format!(
            "there is no output `{title}`; give its label, or if it has none its notation"
        ))
    })
}
