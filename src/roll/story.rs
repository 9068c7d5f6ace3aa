//! The trace of a game, which is told statement by statement, and not instruction by instruction.
//!
//! ```text
//! var @hp = [3, 4] = 7
//! while @hp > 0
//!   turn 1: 7>0
//!     @hp -= [5], now 2
//!   turn 2: 2>0
//!     @hp -= [6], now -4
//! ended after 2 turns: -4>0 is false
//! ```

use dicevm_compiler::outline::{Outline, Statement, StatementKind};
use dicevm_compiler::text::{one_line, quoted, shortened};
use dicevm_vm::Value;

use super::detailed::TraceLines;
use super::text::Text;
use super::tree::{Part, Tree, outline_of};
use crate::compilation::Compilation;

const MAX_WORKING_CHARS: usize = 400;
/// Statements that are nested deeper than this are indented no further.
const MAX_INDENTS: usize = 20;
/// After this much text, only the top level is told.
const MAX_NESTED_BYTES: usize = 4 << 20;
/// After this much, nothing is.
const MAX_BYTES: usize = 5 << 20;

/// What a statement has just done.
#[derive(Debug, PartialEq)]
pub(super) enum Happening {
    /// It has this value, and is over. For an assignment, that is the new value of its `var`.
    Result(Value),
    Tested(bool),
    /// A `for` has worked out its bounds.
    Bounds,
    /// A loop starts a turn, with the value of its counter if it has one.
    Turn(Option<Value>),
    /// A `while` goes back to its condition.
    Again,
    /// A loop or an `if` is over.
    End,
}

pub(super) struct Story<'a, 't> {
    compilation: &'a Compilation,
    outline: &'a Outline,
    lines: TraceLines<'t>,
    /// The statements that are being told, outermost first.
    open: Vec<Telling>,
    /// How far the next statement is indented.
    indent: usize,
    /// How much text has been drawn, counted before any of it is cut.
    bytes: usize,
    /// What has been cut from workings since the latest line, and is yet to be counted.
    cut_bytes: usize,
    /// Whether the next statement is the first of a try, in a program with a `given`.
    starts_try: bool,
    tries: u32,
}

#[derive(Default)]
struct Telling {
    indent: usize,
    /// The story's own `indent` before the statement began.
    outer_indent: usize,
    /// How many turns a loop has started.
    turns: u64,
    /// The working of a `while`'s latest test, and its result.
    test: (String, bool),
}

impl<'a, 't> Story<'a, 't> {
    pub fn new(compilation: &'a Compilation, lines: TraceLines<'t>) -> Self {
        Self {
            compilation,
            outline: outline_of(compilation),
            lines,
            open: Vec::new(),
            indent: 0,
            bytes: 0,
            cut_bytes: 0,
            starts_try: compilation.compiled.program.has_given(),
            tries: 0,
        }
    }

    pub fn into_lines(self) -> TraceLines<'t> {
        self.lines
    }

    /// Whether a statement that begins now would be told.
    pub fn has_room(&self) -> bool {
        self.has_room_at(self.open.len())
    }

    fn has_room_at(&self, depth: usize) -> bool {
        self.bytes < if depth == 0 { MAX_BYTES } else { MAX_NESTED_BYTES }
    }

    pub fn begin(&mut self, statement: &Statement) {
        if std::mem::take(&mut self.starts_try) {
            self.tries += 1;
            self.say(0, &format!("try {}", self.tries));
        }
        if let Some(heading) = &statement.opens {
            self.say(self.indent, self.outline.text(heading));
        }
        // A statement of a `do … end` is told while the one around it is still being worked out.
        let indent = self.indent + usize::from(statement.is_in_block);
        self.open.push(Telling { indent, outer_indent: self.indent, ..Telling::default() });
        self.indent = indent;
        if statement.kind == StatementKind::While {
            self.say(indent, self.outline.text(&statement.lead));
            self.indent += 1;
        }
    }

    pub fn end(&mut self) {
        if let Some(ended) = self.open.pop() {
            self.indent = ended.outer_indent;
        }
    }

    /// `results` are those of the statement's template, if that has just run.
    pub fn tell(
        &mut self,
        statement: &Statement,
        happening: &Happening,
        results: Option<(&Tree, &Part)>,
    ) {
        let Some(indent) = self.open.last().map(|open| open.indent) else { return };
        let working = self.working(indent, results);
        let lead = self.outline.text(&statement.lead);
        match *happening {
            Happening::Result(ref value) => {
                self.say(indent, &format!("{lead}{}", result(statement.kind, &working, value)));
            }
            Happening::Tested(is_true) => self.tested(statement, indent, working, is_true),
            Happening::Bounds => self.say(indent, &format!("{lead}{working}")),
            Happening::Turn(ref counter) => self.turn(statement, counter.as_ref()),
            Happening::Again => self.indent = indent + 1,
            Happening::End => self.ended(statement),
        }
    }

    fn tested(&mut self, statement: &Statement, indent: usize, working: String, is_true: bool) {
        let lead = self.outline.text(&statement.lead);
        if let StatementKind::Arm { precedes_else } = statement.kind {
            self.say(indent, &format!("{lead}: {}", verdict(&working, is_true)));
            if !is_true && precedes_else {
                self.say(indent, "else");
            }
            self.indent = indent + usize::from(is_true || precedes_else);
        } else if statement.kind == StatementKind::Given {
            let fate = if is_true { "" } else { ", so this try is thrown away" };
            self.say(indent, &format!("{lead}: {}{fate}", verdict(&working, is_true)));
            self.starts_try = !is_true;
        } else if let Some(open) = self.open.last_mut() {
            // Whether a turn follows is up to the cap too.
            open.test = (working, is_true);
        }
    }

    fn turn(&mut self, statement: &Statement, counter: Option<&Value>) {
        let Some(open) = self.open.last_mut() else { return };
        open.turns += 1;
        let (indent, number) = (open.indent + 1, open.turns);
        let reason = std::mem::take(&mut open.test.0);
        self.indent = indent + 1;
        if !self.has_room_at(indent) {
            return;
        }
        if let (StatementKind::For { counter: name }, Some(value)) = (statement.kind, counter) {
            let name = &self.compilation.analysis.names[name].name;
            self.say(indent, &format!("turn {number}: {name} = {value}"));
        } else {
            self.say(indent, &format!("turn {number}: {reason}"));
        }
    }

    fn ended(&mut self, statement: &Statement) {
        let Some(Telling { indent, turns, test: (working, is_true), .. }) = self.open.last() else {
            return;
        };
        let after = format!("after {turns} turn{}", if *turns == 1 { "" } else { "s" });
        if statement.kind == StatementKind::While {
            let how = if *is_true { "capped" } else { "ended" };
            self.say(*indent, &format!("{how} {after}: {}", verdict(working, *is_true)));
        } else if let StatementKind::For { .. } = statement.kind {
            self.say(*indent, &format!("ended {after}"));
        }
    }

    /// The text of some results, unless it would not be told.
    fn working(&mut self, indent: usize, results: Option<(&Tree, &Part)>) -> String {
        let Some((tree, part)) = results.filter(|_| self.has_room_at(indent)) else {
            return String::new();
        };
        let whole = Text::of_part(self.compilation, tree, part).text;
        let short = shortened(&whole, MAX_WORKING_CHARS);
        self.cut_bytes += whole.len().saturating_sub(short.len());
        short
    }

    fn say(&mut self, indent: usize, line: &str) {
        if !self.has_room_at(indent) {
            return;
        }
        let line = "  ".repeat(indent.min(MAX_INDENTS)) + &one_line(line);
        (self.lines)(&line);
        let before = self.bytes;
        self.bytes += line.len() + "\n".len() + std::mem::take(&mut self.cut_bytes);
        if self.bytes >= MAX_BYTES {
            (self.lines)("… the trace is too long, and stops here");
        } else if before < MAX_NESTED_BYTES && self.bytes >= MAX_NESTED_BYTES {
            (self.lines)("… the trace is long, so from here on it tells only the top level");
        }
    }
}

/// A working and its value. The value is left out where the working is just that.
fn result(kind: StatementKind, working: &str, value: &Value) -> String {
    let value = if let Value::Text(text) = value { quoted(text) } else { value.to_string() };
    let value = shortened(&value, MAX_WORKING_CHARS);
    if working == value && !matches!(kind, StatementKind::Assign { replaces: false, .. }) {
        value
    } else if let StatementKind::Assign { .. } = kind {
        format!("{working}, now {value}")
    } else {
        format!("{working} = {value}")
    }
}

fn verdict(working: &str, is_true: bool) -> String {
    let truth = is_true.to_string();
    if working == truth { truth } else { format!("{working} is {truth}") }
}
