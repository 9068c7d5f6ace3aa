//! A detailed roll as a host sees it: views of one shared tree of results.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use dicevm_compiler::outline::{Line, Total};
use dicevm_compiler::syntax::Expr;
use dicevm_vm::{History, Machine, Value};

use super::die::Die;
use super::text::{Highlight, Text};
use super::tree::{Part, Recorded, RolledTerm};

/// One trial, in full.
#[derive(Debug, Clone, PartialEq)]
pub struct Roll {
    seed: Option<u64>,
    faces: Vec<i64>,
    capped: bool,
    outputs: Vec<Outcome>,
    lets: Vec<Outcome>,
    vars: Vec<Outcome>,
    loop_capped: bool,
}

impl Roll {
    pub(super) fn new(
        seed: Option<u64>,
        faces: Vec<i64>,
        machine: &Machine<History>,
        outputs: usize,
    ) -> Self {
        let (capped, loop_capped) = (machine.capped(), machine.loop_capped());
        let outputs = Vec::with_capacity(outputs);
        Self { seed, faces, capped, outputs, lets: Vec::new(), vars: Vec::new(), loop_capped }
    }

    /// Adds the next line. Its text and its terms are drawn from `results` when they are wanted.
    #[inline]
    pub(super) fn add_line(&mut self, results: Arc<Recorded>, root: Part, total: Value) {
        let line = self.outputs.len() + self.lets.len() + self.vars.len();
        let list = match results.outline().lines[line].total {
            Total::Output => &mut self.outputs,
            Total::Local(..) | Total::Shelf(..) => &mut self.lets,
            Total::Var(_) => &mut self.vars,
        };
        let (text, terms) = (OnceLock::new(), OnceLock::new());
        list.push(Outcome { results, line, root, total, text, terms });
    }

    /// The seed of its roller, if that has one. All the rolls of a roller share it.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// Every face that was drawn, in order, in every try if there is a `given`.
    /// [`Program::replay`](crate::Program::replay) takes them.
    pub fn faces(&self) -> &[i64] {
        &self.faces
    }

    /// Whether a modifier or a `while` stopped at the iteration cap.
    pub fn is_capped(&self) -> bool {
        self.capped
    }

    /// Whether a `while` did.
    pub fn has_capped_loop(&self) -> bool {
        self.loop_capped
    }

    /// In source order; there is at least one.
    pub fn outputs(&self) -> &[Outcome] {
        &self.outputs
    }

    /// The `let` statements of the top level, in source order. Their names have no `@`.
    pub fn lets(&self) -> &[Outcome] {
        &self.lets
    }

    /// The `var`s of the top level, in source order. The total of each is its last value, and its
    /// terms are those of its first. Their names have no `@`.
    pub fn vars(&self) -> &[Outcome] {
        &self.vars
    }

    /// The `let`s, the `var`s and the outputs together, in source order.
    pub fn lines(&self) -> Vec<&Outcome> {
        let mut lines: Vec<_> = self.lets.iter().chain(&self.vars).chain(&self.outputs).collect();
        lines.sort_by_key(|outcome| outcome.line);
        lines
    }
}

/// The text of each `let`, `var` and output, one a line.
impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, outcome) in self.lines().into_iter().enumerate() {
            if index > 0 {
                f.write_str("\n")?;
            }
            f.write_str(outcome.text())?;
        }
        Ok(())
    }
}

/// What an output, a `let` or a `var` came to.
#[derive(Clone)]
pub struct Outcome {
    pub(super) results: Arc<Recorded>,
    /// An index into the lines of the outline.
    line: usize,
    pub(super) root: Part,
    total: Value,
    text: OnceLock<Text>,
    terms: OnceLock<Vec<Term>>,
}

impl Outcome {
    /// The label, if there is one.
    pub fn name(&self) -> Option<&str> {
        self.outlined().name.as_ref().map(|name| self.results.outline().text(name))
    }

    /// The result.
    pub fn total(&self) -> &Value {
        &self.total
    }

    /// Such as `4d6kh3+2: [5, 1d, 4, 6]+2 = 17`. It repeats the user's descriptions and texts as
    /// they are.
    pub fn text(&self) -> &str {
        &self.drawn().text
    }

    /// Each dice term and `deal` that was rolled for the text. Those of a loop are in a trace only.
    pub fn terms(&self) -> &[Term] {
        self.terms.get_or_init(|| {
            let mut terms = Vec::new();
            self.results.tree.for_each_term(&self.root, None, &mut |rolled, _| {
                terms.push(Term { results: self.results.clone(), rolled: rolled.clone() });
            });
            terms
        })
    }

    /// Parts of the text, in order and not overlapping.
    pub fn highlights(&self) -> &[(Range<usize>, Highlight)] {
        &self.drawn().highlights
    }

    fn outlined(&self) -> &Line {
        &self.results.outline().lines[self.line]
    }

    fn drawn(&self) -> &Text {
        self.text
            .get_or_init(|| Text::of_line(&self.results, self.outlined(), &self.root, &self.total))
    }
}

/// Outcomes are equal if they show the same, whatever has been drawn so far.
impl PartialEq for Outcome {
    fn eq(&self, other: &Self) -> bool {
        self.outlined().statement == other.outlined().statement
            && self.name() == other.name()
            && self.total == other.total
            && self.drawn() == other.drawn()
            && self.terms() == other.terms()
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("name", &self.name())
            .field("total", self.total())
            .field("text", &self.text())
            .field("terms", &self.terms())
            .field("highlights", &self.highlights())
            .finish()
    }
}

/// A dice term as it was rolled.
#[derive(Clone)]
pub struct Term {
    pub(super) results: Arc<Recorded>,
    pub(super) rolled: RolledTerm,
}

impl Term {
    /// The term as it was written, such as `4d6kh3`.
    pub fn notation(&self) -> &str {
        self.expr().span.text(&self.results.compilation.source)
    }

    /// `fire`, for `2d6 [fire]`.
    pub fn description(&self) -> Option<&str> {
        self.expr().description(&self.results.compilation.source)
    }

    /// In displayed order, dropped ones included.
    pub fn dice(&self) -> &[Die] {
        self.results.tree.dice(&self.rolled.dice)
    }

    fn expr(&self) -> &Expr {
        &self.results.compilation.analysis.tree[self.rolled.expr]
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.notation() == other.notation()
            && self.description() == other.description()
            && self.dice() == other.dice()
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Term")
            .field("notation", &self.notation())
            .field("description", &self.description())
            .field("dice", &self.dice())
            .finish()
    }
}
