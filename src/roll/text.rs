//! Draws results as text. Each part is its template's fixed text, with a node in each hole.

use std::fmt::{Display, Write};
use std::ops::Range;

use dicevm_compiler::outline::{DieStyle, ENDS_AS, Line, Outline, Total};
use dicevm_compiler::text::quoted;
use dicevm_compiler::{Arm, recurse};
use dicevm_vm::word::Word;
use dicevm_vm::{Flag, Kind, Program, Value};

use super::die::Die;
use super::tree::{Node, Part, Recorded, Tree, outline_of};
use crate::compilation::Compilation;

/// The most text that a node, a turn or a member adds to what is inside it. The longest is
/// ` then … else `.
pub(super) const MAX_PUNCTUATION: usize = 16;

/// The text of a line has room from the start for up to this many dice.
const MAX_DICE_RESERVED: usize = 1000;

/// Why a part of a roll's text deserves a colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Highlight {
    /// A die or a member that does not count.
    Dropped,
    /// A critical success.
    Critical,
    /// A die that meets its target.
    Success,
    /// A die that scores -1, or a critical failure.
    Failure,
    /// A die that any other modifier has touched.
    Changed,
    /// The result.
    Total,
}

/// Some text, and the parts of it that deserve a colour.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Text {
    pub text: String,
    pub highlights: Vec<(Range<usize>, Highlight)>,
}

impl Text {
    /// A whole line, such as `4d6kh3+2: [5, 1d, 4, 6]+2 = 17`.
    #[inline]
    pub fn of_line(results: &Recorded, line: &Line, root: &Part, total: &Value) -> Self {
        let (outline, tree) = (results.outline(), &results.tree);
        let heading = outline.text(&line.heading);
        // The dice of a roll with one line are all in it. Other lines are mostly short.
        let dice =
            if outline.lines.len() == 1 { tree.dice.len().min(MAX_DICE_RESERVED) } else { 0 };
        let mut out = Self {
            text: String::with_capacity(heading.len() + 48 + "12d, ".len() * dice),
            highlights: Vec::with_capacity(1 + dice.min(32)),
        };
        out.write(heading);
        out.write(": ");
        let program = &results.compilation.compiled.program;
        Drawing { outline, program, tree, out: &mut out }.part(root);
        let is_var = matches!(line.total, Total::Var(_));
        if is_var {
            out.write(ENDS_AS)
        } else {
            out.write(" = ")
        }
        let start = out.text.len();
        if is_var {
            out.write_as_in_source(total)
        } else {
            out.write_value(total)
        }
        out.highlight_from(start, Highlight::Total);
        out
    }

    /// A working alone, such as `[5, 1d, 4, 6]+2`.
    pub fn of_part(compilation: &Compilation, tree: &Tree, part: &Part) -> Self {
        let (outline, program) = (outline_of(compilation), &compilation.compiled.program);
        let mut out = Self::default();
        Drawing { outline, program, tree, out: &mut out }.part(part);
        out
    }

    fn write_as_in_source(&mut self, value: &Value) {
        if let Value::Text(text) = value {
            self.write(&quoted(text));
        } else {
            self.write_value(value);
        }
    }

    /// A pool, such as `[5, 1d, 4, 6]`.
    pub fn write_dice(&mut self, dice: &[Die], style: DieStyle) {
        self.write("[");
        for (index, die) in dice.iter().enumerate() {
            if index > 0 {
                self.write(", ");
            }
            let start = self.text.len();
            self.write_face(die, style);
            self.write_flags(die, start);
        }
        self.write("]");
    }

    #[inline(always)]
    fn write_face(&mut self, die: &Die, style: DieStyle) {
        if style == DieStyle::Number {
            return self.write_value(die.value());
        }
        match (style, die.value().as_i64(), die.history()) {
            (DieStyle::Sign, Some(-1), _) => self.write("-"),
            (DieStyle::Sign, Some(1), _) => self.write("+"),
            (DieStyle::WithCheckDigit, _, [.., check]) => {
                self.write_formatted(format_args!("{} (check {check})", die.value()));
            }
            _ => self.write_value(die.value()),
        }
    }

    /// Writes an entry's flags. If it has any, they colour the text from `start` on.
    #[inline(always)]
    fn write_flags(&mut self, entry: &Die, start: usize) {
        for flag in entry.flags() {
            flag.symbol().chars().for_each(|symbol| self.text.push(symbol));
        }
        if !entry.flags().is_empty() {
            self.highlight_from(start, highlight_of(entry.flags()));
        }
    }

    #[inline(always)]
    fn write(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// A piece of a template, which is often empty.
    #[inline(always)]
    fn write_fixed(&mut self, outline: &Outline, piece: &Range<usize>) {
        if !piece.is_empty() {
            self.write(outline.text(piece));
        }
    }

    /// Most numbers in a roll are small, and `fmt` would take most of the time of its text.
    #[inline(always)]
    fn write_value(&mut self, value: &Value) {
        let &Value::Integer(small @ 0..1000) = value else { return self.write_formatted(value) };
        let mut write_digit =
            |place: u32| self.text.push(char::from(b'0' + (small as u32 / place % 10) as u8));
        if small >= 10 {
            if small >= 100 {
                write_digit(100);
            }
            write_digit(10);
        }
        write_digit(1);
    }

    #[inline(never)]
    fn write_formatted(&mut self, value: impl Display) {
        write!(self.text, "{value}").expect("a string takes any text");
    }

    fn highlight_from(&mut self, start: usize, highlight: Highlight) {
        self.highlights.push((start..self.text.len(), highlight));
    }
}

struct Drawing<'a> {
    outline: &'a Outline,
    program: &'a Program,
    tree: &'a Tree,
    out: &'a mut Text,
}

impl Drawing<'_> {
    fn part(&mut self, part: &Part) {
        let (outline, tree) = (self.outline, self.tree);
        for (hole, node) in outline.holes(part.template).zip(tree.nodes(part)) {
            self.out.write_fixed(outline, &outline[hole].lead);
            self.node(node);
        }
        self.out.write_fixed(outline, &outline[part.template].tail);
    }

    fn inner_part(&mut self, before: &str, part: &Part, after: &str) {
        self.out.write(before);
        recurse(|| self.part(part));
        self.out.write(after);
    }

    fn node(&mut self, node: &Node) {
        let tree = self.tree;
        match node {
            Node::Number { is_hidden: true, .. } => {}
            Node::Number { kind, word, .. } => {
                self.out.write_as_in_source(&value_of(self.program, *kind, *word));
            }
            Node::Entries(entries) => self.out.write_dice(tree.dice(entries), DieStyle::Number),
            Node::Term(term) => self.out.write_dice(tree.dice(&term.dice), term.style),
            Node::Group { members, entries, .. } => {
                self.group(tree.parts(members), tree.dice(entries));
            }
            Node::Call(body) => self.inner_part("→(", body, ")"),
            Node::Branch(Arm::Then, arm) => self.inner_part(" then ", arm, ""),
            Node::Branch(Arm::Else, arm) => self.inner_part(" then … else ", arm, ""),
            Node::Reached(operand) => self.inner_part("", operand, ""),
            Node::Skipped => self.out.write("…"),
            Node::Repeat(turns) => self.repeat(tree.parts(turns)),
            Node::Argument(_) => {}
        }
    }

    fn repeat(&mut self, turns: &[Part]) {
        self.out.write("(");
        for (index, turn) in turns.iter().enumerate() {
            self.inner_part(if index > 0 { "; " } else { "" }, turn, "");
        }
        self.out.write(")");
    }

    /// Such as `{[5]+1, ([2])d}`. The brackets show that the flags belong to a whole member.
    fn group(&mut self, members: &[Part], entries: &[Die]) {
        self.out.write("{");
        for (index, (member, entry)) in members.iter().zip(entries).enumerate() {
            if index > 0 {
                self.out.write(", ");
            }
            let (open, close) = if entry.flags().is_empty() { ("", "") } else { ("(", ")") };
            self.inner_part(open, member, close);
            self.out.write_flags(entry, self.out.text.len());
        }
        self.out.write("}");
    }
}

/// A word as a working shows it: unrounded, or looked up if it is a text.
#[inline]
pub(super) fn value_of(program: &Program, kind: Kind, word: Word) -> Value {
    if kind == Kind::Text { program.total(kind, word) } else { kind.value(word) }
}

/// The highlight of an entry that has flags.
fn highlight_of(flags: &[Flag]) -> Highlight {
    let by_priority = [
        (Flag::Dropped, Highlight::Dropped),
        (Flag::CriticalSuccess, Highlight::Critical),
        (Flag::Success, Highlight::Success),
        (Flag::Failure, Highlight::Failure),
        (Flag::CriticalFailure, Highlight::Failure),
    ];
    let found = by_priority.into_iter().find(|(flag, _)| flags.contains(flag));
    found.map_or(Highlight::Changed, |(_, highlight)| highlight)
}

/// The most bytes that the text of an entry and its highlight can take.
#[inline]
pub(super) fn max_entry_bytes(value: &Value, flags: &[Flag], style: DieStyle) -> usize {
    let check = if style == DieStyle::WithCheckDigit { " (check 6)".len() } else { 0 };
    let symbols: usize = flags.iter().map(|flag| flag.symbol().len()).sum();
    let highlight = if flags.is_empty() { 0 } else { size_of::<(Range<usize>, Highlight)>() };
    max_value_len(value) + check + symbols + ", ".len() + highlight
}

/// The longest that the text of a value can be, worked out without writing it.
#[inline]
pub(super) fn max_value_len(value: &Value) -> usize {
    let &Value::Integer(face @ 0..100) = value else { return max_len_of_any(value) };
    1 + usize::from(face >= 10)
}

fn max_len_of_any(value: &Value) -> usize {
    if let Value::List(entries) = value {
        let inside: usize = entries.iter().map(|entry| max_value_len(entry) + ", ".len()).sum();
        inside + "[]".len()
    } else if let Value::Integer(integer) = value {
        let digits = integer.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1;
        usize::from(*integer < 0) + digits
    } else if let Value::Real(real) = value {
        // A real is written with no exponent: at most 17 digits, and the zeros that place them.
        let zeros = if *real == 0.0 { 0 } else { real.abs().log10().abs() as usize };
        "-0.".len() + 17 + zeros + 1
    } else if let Value::Text(text) = value {
        // Each character may be escaped, and there are two quotes.
        2 * text.len() + 2
    } else {
        "false".len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_value_is_longer_than_its_bound() {
        let integers = [0, 9, -9, 10, -100, i64::MIN, i64::MAX].map(Value::Integer);
        let reals = [0.0, -0.0, -1.0 / 3.0, -1e-9 / 3.0, -1e22 / 3.0, f64::MIN, -5e-324];
        let mut values = [integers, reals.map(Value::Real)].concat();
        values.extend([
            Value::Boolean(false),
            Value::List(Vec::new()),
            Value::Text("a text".into()),
        ]);
        values.push(Value::List(values.clone()));
        for value in values {
            assert!(value.to_string().len() <= max_value_len(&value), "{value}");
        }
    }
}
