//! Runs a trial with the recorder, and joins its log to the syntax tree.

use dicevm_compiler::{Code, Diagnostic};
use dicevm_vm::{FaceSource, History, Logged, Machine};

use super::log::Log;
use super::{Roll, text};
use crate::{Error, Program};

/// The most memory that the record of a roll and its text may take.
pub(super) const MOST_DETAIL: usize = 320 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Detailed {
    program: Program,
    machine: Machine<History>,
}

impl Detailed {
    pub fn new(program: &Program) -> Self {
        Self { program: program.clone(), machine: Machine::new(program.code()) }
    }

    pub fn roll(
        &mut self,
        inputs: &[i64],
        source: &mut impl FaceSource,
        seed: Option<u64>,
        trace: Option<&mut dyn FnMut(&str)>,
    ) -> Result<Roll, Error> {
        let Self { program, machine } = self;
        let mut source = Logged::new(source);
        let mut log = Log::new(&program.unit, trace);
        machine.inputs_mut().copy_from_slice(inputs);
        machine.run_recorded(&mut source, &mut log).map_err(|error| program.run_error(error))?;
        let totals =
            (0..program.output_names().len()).map(|output| machine.total(output)).collect();
        let (outputs, lets) =
            text::outcomes(&program.unit, log.finish(totals)).ok_or_else(|| {
                let message = format!(
                    "the detail of this roll passes the limit of {} MiB",
                    MOST_DETAIL >> 20
                );
                program.error(
                    Diagnostic::new(Code::Limit, None, message)
                        .hint("`dice sim -n 1` gives its totals"),
                )
            })?;
        Ok(Roll { seed, faces: source.faces, capped: machine.capped(), outputs, lets })
    }
}
