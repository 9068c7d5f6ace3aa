//! Works out what a line asks for.

use std::sync::atomic::AtomicBool;

use dicevm::unstable::Sitting;
use dicevm::{Diagnostic, Error, Odds, Program, Report, Roll};
use serde::Serialize;

use super::request::{self, Request};
use crate::advice;
use crate::args::Showing;

pub struct Answerer {
    pub sitting: Sitting,
    /// `None` if each roll gets a fresh one.
    next_seed: Option<u64>,
}

/// As JSON, it is what the command of the same name prints.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// The line held only definitions and settings.
    Kept {},
    Roll(Roll),
    Odds(Odds),
    Report(Report),
}

pub struct Reply {
    pub answer: Result<Answer, Error>,
    /// Those of a line that compiled. The others' are in their errors.
    pub warnings: Vec<Diagnostic>,
    pub showing: Showing,
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { answer: Err(with_advice(error)), warnings: Vec::new(), showing: Showing::default() }
    }
}

fn with_advice(mut error: Error) -> Error {
    advice::add_at_prompt(error.diagnostics_mut());
    error
}

/// Runs a simulation or a calculation, and gives it the flag that stops it.
pub trait Stopper {
    fn run<R>(&self, work: impl FnOnce(&AtomicBool) -> R) -> R;
}

impl Stopper for AtomicBool {
    fn run<R>(&self, work: impl FnOnce(&AtomicBool) -> R) -> R {
        work(self)
    }
}

impl Answerer {
    pub fn new(sitting: Sitting, seed: Option<u64>) -> Self {
        Self { sitting, next_seed: seed }
    }

    pub fn reply(&mut self, line: &str, stopper: &impl Stopper) -> Reply {
        self.try_reply(line, stopper).unwrap_or_else(Reply::from)
    }

    fn try_reply(&mut self, line: &str, stopper: &impl Stopper) -> Result<Reply, Error> {
        let (request, start) = request::parse(line)?;
        let mut entered = self
            .sitting
            .enter(line, start)
            .map_err(|error| request::explain_late_flag(error, line))?;
        let answer = match &entered.program {
            Some(program) => self.run(program, &request, stopper),
            None => Ok(Answer::Kept {}),
        };
        let showing = match request {
            Request::Odds { showing, .. } | Request::Sim { showing, .. } => showing,
            Request::Roll => Showing::default(),
        };
        let answer = answer.map_err(|error| with_advice(entered.locate(&error)));
        advice::add_at_prompt(&mut entered.warnings);
        Ok(Reply { answer, warnings: entered.warnings, showing })
    }

    fn run(
        &mut self,
        program: &Program,
        request: &Request,
        stopper: &impl Stopper,
    ) -> Result<Answer, Error> {
        match *request {
            Request::Roll => program.roller(self.seed()).roll().map(Answer::Roll),
            Request::Odds { exact, .. } => {
                let calculation = if exact { program.odds().fractions() } else { program.odds() };
                stopper.run(|stop| calculation.cancel_on(stop).run()).map(Answer::Odds)
            }
            Request::Sim { trials, .. } => {
                let simulation = program.simulation().seed(self.seed());
                stopper.run(|stop| simulation.cancel_on(stop).run(trials)).map(Answer::Report)
            }
        }
    }

    /// Each line has a seed of its own, so that `dice roll --seed` can repeat it.
    fn seed(&mut self) -> u64 {
        let seed = self.next_seed.unwrap_or_else(dicevm::random_seed);
        self.next_seed = self.next_seed.map(|seed| seed.wrapping_add(1));
        seed
    }
}
