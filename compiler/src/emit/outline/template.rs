//! Templates and their holes.

use std::ops::{Index, Range};

use foldhash::HashMap;

use super::Statement;
use crate::SymbolId;
use crate::ir::{End, Kind, Local, Shelf};
use crate::syntax::ExprId;

/// What stands between the first value of a `var` and its last.
pub const ENDS_AS: &str = " → ";

/// Every template of a program.
#[derive(Debug, Default)]
pub struct Outline {
    /// The `let`s, the `var`s and the outputs that are reported, in source order.
    pub lines: Vec<Line>,
    pub is_game: bool,
    /// Those of a game, each by its first expression.
    pub(super) statements: HashMap<ExprId, Statement>,
    pub(super) templates: Vec<Template>,
    /// The holes of one template are side by side.
    pub(super) holes: Vec<Hole>,
    /// All the fixed text, end to end.
    pub(super) text: String,
    /// For each expression, the hole for its own result, if it has one.
    pub(super) result_holes: Vec<Option<HoleId>>,
    /// The hole that an expression stands in as a whole: a later operand of `and` or `or`, or the
    /// value of a game's statement that is shown. It may have a result hole too.
    pub(super) inner_holes: HashMap<ExprId, HoleId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TemplateId(pub(super) u32);

/// The holes are numbered from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HoleId(pub u32);

/// A statement that has a line in a roll's text.
#[derive(Debug)]
pub struct Line {
    /// An index into the statements of the syntax tree.
    pub statement: usize,
    pub template: TemplateId,
    pub total: Total,
    /// The label of an output, or the name of a `let` or a `var` without its `@`.
    pub name: Option<Range<usize>>,
    /// What the line starts with: the name or label, or else the statement as it was written.
    pub heading: Range<usize>,
}

/// Where the total of a line is when the trial ends.
#[derive(Debug, Clone, Copy)]
pub enum Total {
    /// In the next output of the machine.
    Output,
    Local(Local, Kind),
    /// The line is a `let` that names a list.
    Shelf(Shelf, Kind),
    /// In the latest assignment to this `var`.
    Var(SymbolId),
}

/// The spelling of a statement, the body of a `def`, a repeat or a `map`, an arm, a row, an operand
/// of `and` or `or`, a member of a group, or an argument.
#[derive(Debug)]
pub struct Template {
    /// The expression that it spells. For a row that is its value, and for a `for` its first bound.
    pub expr: ExprId,
    pub(super) holes: Range<u32>,
    /// The fixed text after the last hole.
    pub tail: Range<usize>,
    /// The length of all its fixed text.
    pub text_len: usize,
    /// Whether there is a dice term in it, at any depth.
    pub(super) has_dice: bool,
    /// Whether it is the same in every roll. If so it may fold away, and leave nothing to mark.
    pub is_constant: bool,
}

#[derive(Debug)]
pub struct Hole {
    /// The fixed text between the previous hole and this one.
    pub lead: Range<usize>,
    pub expr: ExprId,
    pub filling: Filling,
}

/// What goes in a hole.
#[derive(Debug)]
pub enum Filling {
    /// The number or the entries that a name stands for, the die that `L` or `H` picks, or the
    /// entries that `filter` or `without` leaves.
    Value,
    Term(DieStyle),
    Group {
        members: Box<[TemplateId]>,
        /// The end that comes first, if the group is sorted.
        sort: Option<End>,
    },
    /// The body of a `def`.
    Call(TemplateId),
    Branch {
        then: TemplateId,
        otherwise: TemplateId,
    },
    /// The rows of a table, each with its pattern.
    Row(Box<[TemplateId]>),
    /// The value of a game's `let`, `var` or output.
    Statement(TemplateId),
    /// The value that a `var` has when the template closes.
    Var(SymbolId),
    /// An operand of `and` or `or` that may not be reached.
    Operand(TemplateId),
    /// The body of a repeat or a `map`, once for each turn.
    Repeat(TemplateId),
    /// A number that is rolled for the term, group or repeat that follows, as in `(d4)d6`.
    Argument(TemplateId),
}

/// How the dice of a term are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DieStyle {
    Number,
    /// Fudge dice as `-`, `0` and `+`.
    Sign,
    /// `d666`: the sum, and then the check digit.
    WithCheckDigit,
}

impl Outline {
    /// A piece of the fixed text.
    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.text[range.clone()]
    }

    pub fn hole_count(&self) -> usize {
        self.holes.len()
    }

    /// The holes of a template, from left to right.
    pub fn holes(&self, template: TemplateId) -> impl ExactSizeIterator<Item = HoleId> + use<> {
        self[template].holes.clone().map(HoleId)
    }

    /// The hole for an expression's own result.
    pub fn result_hole(&self, expr: ExprId) -> Option<HoleId> {
        *self.result_holes.get(expr.0 as usize)?
    }

    /// The hole that an operand of `and` or `or`, or the value of a statement, stands in.
    pub fn inner_hole(&self, expr: ExprId) -> Option<HoleId> {
        self.inner_holes.get(&expr).copied()
    }

    /// The statement of a game that starts with this expression.
    pub fn statement(&self, expr: ExprId) -> Option<&Statement> {
        self.statements.get(&expr)
    }
}

impl Index<TemplateId> for Outline {
    type Output = Template;

    fn index(&self, id: TemplateId) -> &Template {
        &self.templates[id.0 as usize]
    }
}

impl Index<HoleId> for Outline {
    type Output = Hole;

    fn index(&self, id: HoleId) -> &Hole {
        &self.holes[id.0 as usize]
    }
}
