//! Runs a trial with the recorders, and makes a [`Roll`] of what they leave.

use std::sync::Arc;

use dicevm_compiler::{Code, Diagnostic, Remedy};
use dicevm_vm::{FaceSource, History, Logged, Machine, Moment, Recorder};

use super::game::GameRecorder;
use super::outcome::Roll;
use super::recorder::{Failure, MAX_DETAIL_BYTES, Scratch, TreeRecorder};
use super::step::StepRecorder;
use super::story::Story;
use super::trace;
use super::tree::Recorded;
use crate::compilation::Compilation;
use crate::{Error, Program};

/// Takes each line of a trace.
pub(crate) type TraceLines<'a> = &'a mut dyn FnMut(&str);

/// A roller holds on to no tree with room for more items than this, and reserves no more faces.
const MAX_KEPT: usize = 1 << 10;

/// Makes detailed rolls of one program.
#[derive(Debug, Clone)]
pub(crate) struct Detailed {
    program: Program,
    machine: Machine<History>,
    scratch: Scratch,
    /// The results of the latest roll. If the host has dropped that roll, the next one reuses them.
    latest: Option<Arc<Recorded>>,
    /// How many faces the next roll has room for from the start.
    faces: usize,
}

impl Detailed {
    pub fn new(program: &Program) -> Self {
        let machine = Machine::new(program.code());
        Self {
            program: program.clone(),
            machine,
            scratch: Scratch::default(),
            latest: None,
            faces: 0,
        }
    }

    pub fn roll(
        &mut self,
        inputs: &[i64],
        source: &mut impl FaceSource,
        seed: Option<u64>,
        trace: Option<TraceLines<'_>>,
    ) -> Result<Roll, Error> {
        let Self { program, machine, scratch, latest, faces } = self;
        let compilation = program.compilation()?;
        let unshared = latest.take().filter(|results| Arc::strong_count(results) == 1);
        let mut results = unshared.unwrap_or_else(|| Arc::new(Recorded::new(compilation)));
        let mut source = Logged::with_capacity(source, *faces);
        let recorded = Arc::get_mut(&mut results).expect("nothing shares it");
        let mut recorders = Recorders {
            tree: TreeRecorder::new(recorded, scratch),
            companion: Companion::new(compilation, trace),
            source_text: &compilation.source,
        };
        machine.inputs_mut().copy_from_slice(inputs);
        machine
            .run_recorded(&mut source, &mut recorders)
            .map_err(|error| program.run_error(error))?;

        let totals = (0..program.output_names().len()).map(|output| machine.total(output));
        if let Some(lines) = recorders.companion.into_lines() {
            lines(&trace::results_line(&totals.clone().collect::<Vec<_>>()));
        }
        recorders.tree.finish(totals).map_err(|failure| program.error(explain(failure)))?;
        *faces = source.faces.len().min(MAX_KEPT).next_power_of_two();
        let mut roll = Roll::new(seed, source.faces, machine, program.output_names().len());
        for (root, total) in scratch.lines.drain(..) {
            roll.add_line(results.clone(), root, total);
        }
        *latest = Some(results).filter(|results| results.tree.capacity() <= MAX_KEPT);
        Ok(roll)
    }
}

/// All that watches one trial.
struct Recorders<'a, 't> {
    tree: TreeRecorder<'a>,
    companion: Companion<'a, 't>,
    source_text: &'a str,
}

/// What watches a trial beside the tree's recorder.
enum Companion<'a, 't> {
    None,
    Steps(StepRecorder<'a>, TraceLines<'t>),
    Game(GameRecorder<'a, 't>),
}

impl<'a, 't> Companion<'a, 't> {
    #[inline]
    fn new(compilation: &'a Compilation, trace: Option<TraceLines<'t>>) -> Self {
        if compilation.compiled.is_game() {
            let story = trace.map(|lines| Story::new(compilation, lines));
            Self::Game(GameRecorder::new(compilation, story))
        } else {
            trace.map_or(Self::None, |lines| Self::Steps(StepRecorder::new(compilation), lines))
        }
    }

    #[inline]
    fn into_lines(self) -> Option<TraceLines<'t>> {
        match self {
            Self::None => None,
            Self::Steps(_, lines) => Some(lines),
            Self::Game(game) => game.story.map(Story::into_lines),
        }
    }
}

impl Recorder<History> for Recorders<'_, '_> {
    fn record(&mut self, moment: Moment<'_, History>) {
        if let Companion::Game(game) = &mut self.companion {
            return game.record(&mut self.tree, &moment);
        }
        self.tree.record(&moment);
        if let Companion::Steps(steps, lines) = &mut self.companion
            && let Some(line) = trace::step_line(&steps.record(&moment), self.source_text)
        {
            lines(&line);
        }
    }
}

#[cold]
fn explain(failure: Failure) -> Diagnostic {
    match failure {
        Failure::TooLarge => {
            let limit = MAX_DETAIL_BYTES >> 20;
            let message = format!("the detail of this roll passes the limit of {limit} MiB");
            Diagnostic::new(Code::Limit, None, message)
                .hint("its totals alone can still be rolled")
                .remedy(Remedy::RollTotals)
        }
        Failure::Mismatch => {
            let message = "internal error: the record of this roll does not match its program";
            Diagnostic::new(Code::BadFile, None, message)
                .hint("this is a bug in dicevm; please report it, with the notation and the seed")
        }
    }
}
