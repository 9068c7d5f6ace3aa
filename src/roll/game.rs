//! Follows the statements of a game, and keeps its record from growing with its turns.
//!
//! A roll's text shows the `let`s, `var`s and outputs of the top level and of `do … end`. Their
//! results stay in the tree. Those of any other statement are wanted only by a trace, so they are
//! not recorded at all, or else told and then taken back out of the tree:
//!
//! ```text
//! statement           the tree, with a trace                 without one
//! var @hp = 2d6       keeps [3, 4]                           the same
//! while @hp > 0 do    holds 7>0 until that has been told     nothing
//!   @hp -= d8         holds [5] until that has been told     nothing, but @hp is noted as 2
//! end
//! ```
//!
//! A `given` that fails empties the tree, so that it ends with the try that was kept.

use dicevm_compiler::outline::{Outline, Statement, StatementKind};
use dicevm_compiler::{Cue, Event};
use dicevm_vm::{History, Kind, Moment, Value};

use super::moment::completed;
use super::recorder::{Checkpoint, Failure, TreeRecorder};
use super::story::{Happening, Story};
use super::tree::outline_of;
use crate::compilation::Compilation;

pub(super) struct GameRecorder<'a, 't> {
    compilation: &'a Compilation,
    outline: &'a Outline,
    /// The statements that have begun and not ended, outermost first.
    open: Vec<Open<'a>>,
    pub story: Option<Story<'a, 't>>,
}

struct Open<'a> {
    statement: &'a Statement,
    /// The tree as it was when the statement began, or `None` if its results are not recorded.
    start: Option<Checkpoint>,
}

impl<'a, 't> GameRecorder<'a, 't> {
    pub fn new(compilation: &'a Compilation, story: Option<Story<'a, 't>>) -> Self {
        Self { compilation, outline: outline_of(compilation), open: Vec::new(), story }
    }

    #[inline(never)]
    pub fn record(&mut self, tree: &mut TreeRecorder<'_>, moment: &Moment<'_, History>) {
        tree.unless_failed(|tree| {
            let compiled = &self.compilation.compiled;
            let Some(at) = completed(compiled.program.ops(), moment) else { return Ok(()) };
            let first = compiled.cues.partition_point(|cue| cue.at < at);
            let cues = || compiled.cues[first..].iter().take_while(|cue| cue.at == at);
            // The instruction is a part of the statements that it begins, and of those that it ends.
            for cue in cues().filter(|cue| cue.event == Event::Begin) {
                self.follow(cue, tree, moment)?;
            }
            if self.is_recording() {
                tree.follow_marks(at, moment)?;
            }
            for cue in cues().filter(|cue| cue.event != Event::Begin) {
                self.follow(cue, tree, moment)?;
            }
            tree.read_lets_at_end(moment);
            Ok(())
        });
    }

    fn is_recording(&self) -> bool {
        self.open.last().is_none_or(|open| open.start.is_some())
    }

    fn follow(
        &mut self,
        cue: &Cue,
        tree: &mut TreeRecorder<'_>,
        moment: &Moment<'_, History>,
    ) -> Result<(), Failure> {
        let top = || moment.stack.last().copied().ok_or(Failure::Mismatch);
        let falls_through = moment.next == moment.at + 1;
        let happening = match cue.event {
            Event::Begin => return self.begin(cue, tree),
            Event::Number(kind) => {
                if let StatementKind::Var(var) | StatementKind::Assign { var, .. } =
                    self.innermost()?.statement.kind
                {
                    tree.set_var(var, kind, top()?);
                }
                Happening::Result(self.compilation.compiled.program.total(kind, top()?))
            }
            Event::List(kind) if self.story.is_some() => {
                let entries = moment.tray.entries().iter().map(|entry| kind.total(entry.value));
                Happening::Result(Value::List(entries.collect()))
            }
            Event::List(_) | Event::End => Happening::End,
            Event::Tested => Happening::Tested(top()? != 0),
            Event::Decided if falls_through => Happening::Turn(None),
            Event::Again => Happening::Again,
            Event::Bounds => Happening::Bounds,
            Event::FirstTurn(counter) if falls_through => {
                Happening::Turn(Some(Kind::Integer.value(moment.locals[counter.0 as usize])))
            }
            Event::NextTurn(counter) if !falls_through => {
                Happening::Turn(Some(Kind::Integer.value(moment.locals[counter.0 as usize])))
            }
            Event::Decided | Event::FirstTurn(_) | Event::NextTurn(_) => Happening::End,
        };
        if self.is_recording() {
            self.close_and_tell(cue, &happening, tree)?;
        }
        let is_given = self.innermost()?.statement.kind == StatementKind::Given;
        if is_given && happening == Happening::Tested(false) {
            tree.restart();
        }
        if is_given || matches!(happening, Happening::Result(_) | Happening::End) {
            self.end();
        }
        Ok(())
    }

    fn begin(&mut self, cue: &Cue, tree: &TreeRecorder<'_>) -> Result<(), Failure> {
        let statement = self.outline.statement(cue.expr).ok_or(Failure::Mismatch)?;
        let is_wanted = self.outline.inner_hole(cue.expr).is_some()
            || self.story.as_ref().is_some_and(Story::has_room);
        let start = (is_wanted && self.is_recording()).then(|| tree.checkpoint());
        if let Some(story) = self.story.as_mut().filter(|_| start.is_some()) {
            story.begin(statement);
        }
        self.open.push(Open { statement, start });
        Ok(())
    }

    /// Closes the statement's template if that has just run, and tells the story what happened.
    fn close_and_tell(
        &mut self,
        cue: &Cue,
        happening: &Happening,
        tree: &mut TreeRecorder<'_>,
    ) -> Result<(), Failure> {
        // For a later arm of an `if`, this is not the statement that is open.
        let statement = self.outline.statement(cue.expr).ok_or(Failure::Mismatch)?;
        let has_run =
            matches!(cue.event, Event::Number(_) | Event::List(_) | Event::Tested | Event::Bounds);
        let part = if has_run { Some(tree.close_root(statement.template)?) } else { None };
        if let Some(story) = &mut self.story {
            story.tell(statement, happening, part.as_ref().map(|part| (tree.tree(), part)));
        }
        match (part, self.outline.inner_hole(cue.expr), self.innermost()?.start) {
            (Some(part), Some(hole), _) => tree.keep_statement(hole, part),
            (Some(_), None, Some(start)) => tree.roll_back(start),
            (None, ..) | (_, None, None) => {}
        }
        Ok(())
    }

    fn end(&mut self) {
        if let Some(Open { start: Some(_), .. }) = self.open.pop()
            && let Some(story) = &mut self.story
        {
            story.end();
        }
    }

    fn innermost(&self) -> Result<&Open<'a>, Failure> {
        self.open.last().ok_or(Failure::Mismatch)
    }
}
