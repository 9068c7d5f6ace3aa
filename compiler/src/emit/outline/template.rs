//! Templates and their holes.

use std::ops::{Index, Range};

use foldhash::HashMap;

use crate::ir::{End, Kind, Local, Shelf};
use crate::syntax::ExprId;

/// Every template of a program.
#[derive(Debug, Default)]
pub struct Outline {
    /// The `let`s and the outputs that are reported, in source order.
    pub lines: Vec<Line>,
    pub(super) templates: Vec<Template>,
    /// The holes of one template are side by side.
    pub(super) holes: Vec<Hole>,
    /// All the fixed text, end to end.
    pub(super) text: String,
    /// For each expression, the hole for its own result, if it has one.
    pub(super) result_holes: Vec<Option<HoleId>>,
    /// The hole that each later operand of `and` or `or` stands in. It may have a result hole too.
    pub(super) operand_holes: HashMap<ExprId, HoleId>,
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
    /// The label of an output, or the name of a `let` without its `@`.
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
}

/// The spelling of a statement, the body of a `def` or a repeat, an arm, an operand of `and` or
/// `or`, a member of a group, or an argument.
#[derive(Debug)]
pub struct Template {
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
    /// The number or the entries that a name stands for, or the die that `L` or `H` picks.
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
    /// An operand of `and` or `or` that may not be reached.
    Operand(TemplateId),
    /// The body of a repeat, once for each turn.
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

    /// The hole that an operand of `and` or `or` stands in.
    pub fn operand_hole(&self, operand: ExprId) -> Option<HoleId> {
        self.operand_holes.get(&operand).copied()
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
