//! Trials written straight into the memory of a NumPy array.

use super::npy::RowType;
use super::samples::columns;
use crate::{Error, Program, Simulation, Sweep};

/// NumPy's description of a row of the program's samples, as a Python literal. It is that of
/// [`SampleWriter::npy`](super::SampleWriter::npy).
pub fn array_dtype(program: &Program) -> String {
    row_type(program).descr().into()
}

/// Fills an array that has the [`array_dtype`] with the first trials that are kept. Returns the
/// number of rows written, which is all of them unless the run was cancelled.
pub fn fill_array(simulation: &Simulation<'_>, mut array: &mut [u8]) -> Result<u64, Error> {
    let row_type = row_type(simulation.program);
    let row_bytes = row_type.row_bytes();
    simulation.take_kept((array.len() / row_bytes) as u64, |columns| {
        let rows = array.split_off_mut(..columns[0].len() * row_bytes);
        row_type.write_rows(columns, rows.expect("no more trials come than there are rows"));
    })
}

fn row_type(program: &Program) -> RowType {
    let (names, kinds) = columns(program, &Sweep::default());
    RowType::new(&names, &kinds, program.code().texts())
}
