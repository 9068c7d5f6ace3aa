//! The tree of a trial's results.
//!
//! A *part* is one run of a template from the program's [`Outline`], with a *node* for each of its
//! holes. A node is a number, some dice, or further parts. With `def @hit = d8+3`, one roll of
//! `2#(if d20 > 10 then @hit else 0)` might leave:
//!
//! ```text
//! part ▢
//! └ repeat
//!   ├ part (if ▢>10▢)
//!   │ ├ term [15]
//!   │ └ branch, first arm: part @hit▢
//!   │   └ call: part ▢+3
//!   │     └ term [6]
//!   └ part (if ▢>10▢)
//!     ├ term [4]
//!     └ branch, second arm: part 0
//! ```
//!
//! Nodes are in the order in which they are shown, whatever order they ran in. The whole tree lies
//! in three lists, so that its allocations do not grow with its size.

use std::ops::Range;
use std::sync::Arc;

use dicevm_compiler::ir::End;
use dicevm_compiler::outline::{DieStyle, Outline, TemplateId};
use dicevm_compiler::syntax::ExprId;
use dicevm_compiler::{Arm, recurse};
use dicevm_vm::word::Word;
use dicevm_vm::{Kind, Value};

use super::die::Die;
use crate::compilation::Compilation;

/// A tree, and the program that spells it.
#[derive(Debug)]
pub(super) struct Recorded {
    pub compilation: Arc<Compilation>,
    pub tree: Tree,
}

impl Recorded {
    pub fn new(compilation: &Arc<Compilation>) -> Self {
        Self { compilation: compilation.clone(), tree: Tree::default() }
    }

    pub fn outline(&self) -> &Outline {
        outline_of(&self.compilation)
    }
}

pub(super) fn outline_of(compilation: &Compilation) -> &Outline {
    compilation.compiled.outline(&compilation.source, &compilation.analysis)
}

#[derive(Debug, Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    /// The members of groups and the turns of repeats and `map`s.
    pub parts: Vec<Part>,
    /// The entries of every pool.
    pub dice: Vec<Die>,
}

/// Some neighbours in one of the lists of a [`Tree`]. The limit on detail keeps the lists short
/// enough for these indices.
pub(super) type Indices = Range<u32>;

/// One run of a template.
#[derive(Debug, Clone)]
pub(super) struct Part {
    pub template: TemplateId,
    /// One for each hole of the template.
    pub nodes: Indices,
}

/// The result in one hole.
#[derive(Debug, Clone)]
pub(super) enum Node {
    /// The value of a name, or of `L` or `H`. It may be a text.
    Number {
        kind: Kind,
        word: Word,
        /// Whether the text leaves it out.
        is_hidden: bool,
    },
    /// The pool or the list that a name stands for, or that a function has left.
    Entries(Indices),
    Term(RolledTerm),
    Group {
        members: Indices,
        /// The total and the flags of each member.
        entries: Indices,
        sort: Option<End>,
    },
    /// The body of a `def`.
    Call(Part),
    /// The arm of an `if` that was taken.
    Branch(Arm, Part),
    /// A part that is shown as it is: an operand of `and` or `or` that was needed, the row of a
    /// table that was chosen, or the value of a statement.
    Reached(Part),
    /// An operand of `and` or `or` that was not.
    Skipped,
    /// A part for each turn.
    Repeat(Indices),
    /// A number that was rolled for the term, group or repeat that follows. Its terms are listed,
    /// and its text is not shown.
    Argument(Part),
}

#[derive(Debug, Clone)]
pub(super) struct RolledTerm {
    pub expr: ExprId,
    pub style: DieStyle,
    pub dice: Indices,
    /// It means nothing for a term whose source spells out its sides.
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only JSON has the sides"))]
    pub computed_sides: u32,
}

impl Tree {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.parts.clear();
        self.dice.clear();
    }

    /// How many items its lists have room for.
    pub fn capacity(&self) -> usize {
        self.nodes.capacity() + self.parts.capacity() + self.dice.capacity()
    }

    pub fn nodes(&self, part: &Part) -> &[Node] {
        &self.nodes[widen(&part.nodes)]
    }

    pub fn parts(&self, indices: &Indices) -> &[Part] {
        &self.parts[widen(indices)]
    }

    pub fn dice(&self, indices: &Indices) -> &[Die] {
        &self.dice[widen(indices)]
    }

    /// Visits each term below a part in displayed order, with the sort of the outermost sorted
    /// group around it. `outer_sort` is that of the part itself.
    pub fn for_each_term(
        &self,
        part: &Part,
        outer_sort: Option<End>,
        visit: &mut impl FnMut(&RolledTerm, Option<End>),
    ) {
        for node in self.nodes(part) {
            let (inner_parts, sort) = match node {
                Node::Number { .. } | Node::Entries(_) | Node::Skipped => continue,
                Node::Term(term) => {
                    visit(term, outer_sort);
                    continue;
                }
                Node::Group { members, sort, .. } => (self.parts(members), outer_sort.or(*sort)),
                Node::Repeat(turns) => (self.parts(turns), outer_sort),
                Node::Call(inner)
                | Node::Branch(_, inner)
                | Node::Reached(inner)
                | Node::Argument(inner) => (std::slice::from_ref(inner), outer_sort),
            };
            for inner in inner_parts {
                recurse(|| self.for_each_term(inner, sort, visit));
            }
        }
    }

    /// Puts the members of a sorted group in order of their totals.
    pub fn sort_members(&mut self, members: &Indices, entries: &Indices, first: End) {
        let (members, entries) = (&mut self.parts[widen(members)], &mut self.dice[widen(entries)]);
        let mut pairs: Vec<_> = entries.iter().cloned().zip(members.iter().cloned()).collect();
        sort_by_value(&mut pairs, first, |(entry, _)| entry.value());
        for (index, pair) in pairs.into_iter().enumerate() {
            (entries[index], members[index]) = pair;
        }
    }

    /// A group's sort also applies to the dice of every term inside it.
    pub fn sort_terms_in_groups(&mut self, root: &Part) {
        let mut dice = std::mem::take(&mut self.dice);
        self.for_each_term(root, None, &mut |term, sort| {
            if let Some(first) = sort {
                sort_by_value(&mut dice[widen(&term.dice)], first, Die::value);
            }
        });
        self.dice = dice;
    }
}

fn widen(indices: &Indices) -> Range<usize> {
    indices.start as usize..indices.end as usize
}

/// Equal values keep their order, whichever end comes first.
fn sort_by_value<T>(items: &mut [T], first: End, value: impl Fn(&T) -> &Value) {
    let ascending = |a: &T, b: &T| match (value(a), value(b)) {
        (Value::Real(a), Value::Real(b)) => a.total_cmp(b),
        (a, b) => a.as_i64().cmp(&b.as_i64()),
    };
    match first {
        End::Lowest => items.sort_by(ascending),
        End::Highest => items.sort_by(|a, b| ascending(b, a)),
    }
}
