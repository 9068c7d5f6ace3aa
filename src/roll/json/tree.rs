//! Joins the syntax of a roll and its results into one tree, from which a host can draw it.
//!
//! The record of a roll has only results. Its operators and constants are fixed text in a template,
//! which is enough for a line of text, but says nothing of their structure. So this walks the
//! syntax of each part, and takes the part's nodes in turn at the expressions that have holes.
//! Nothing is evaluated again. For `2*(d6+1)`:
//!
//! ```text
//! syntax           part 2*(▢+1)     tree
//! chain *                           operation *
//! ├ 2                               ├ constant 2
//! └ brackets                        └ brackets
//!   └ chain +                         └ operation +
//!     ├ d6         [4]                  ├ term [4]
//!     └ 1                               └ constant 1
//! ```

use dicevm_compiler::catalog::{Builtin, Function};
use dicevm_compiler::outline::Outline;
use dicevm_compiler::syntax::{self, Body, ExprId, ExprKind, Link, Name, Operator, StatementKind};
use dicevm_compiler::{Arm, recurse};
use dicevm_vm::Value;

use super::budget::Budget;
use super::node::{Kind, Node};
use super::sides::Sides;
use crate::program::bare;
use crate::roll::text::value_of;
use crate::roll::tree::{Node as Filled, Part, Recorded, Tree};

/// Each level of nodes is two of JSON, and common parsers refuse more than 128.
const MAX_DEPTH: usize = 60;

/// About what a node takes, without its users' text and its dice.
const NODE_BYTES: u64 = 64;

/// `None` if it is too deep, or passes the budget.
pub(super) fn of_line<'a>(results: &'a Recorded, root: &Part, budget: &Budget) -> Option<Node<'a>> {
    let Recorded { compilation, tree } = results;
    let (source, syntax) = (&*compilation.source, &compilation.analysis.tree);
    let (outline, program) = (results.outline(), &compilation.compiled.program);
    // In a game, the root only holds the value of its statement.
    let root = match tree.nodes(root) {
        [Filled::Reached(value)] if outline.is_game => value,
        _ => root,
    };
    Walk { source, syntax, outline, program, tree, budget, filled: &[], depth: 0 }.part(root)
}

struct Walk<'a, 'b> {
    source: &'a str,
    syntax: &'a syntax::Tree,
    outline: &'a Outline,
    program: &'a dicevm_vm::Program,
    tree: &'a Tree,
    budget: &'b Budget,
    /// The results of the current part that have not been taken yet.
    filled: &'a [Filled],
    /// How many nodes are around the one that is being made.
    depth: usize,
}

/// Every method gives `None` once the tree is too deep or too large.
impl<'a> Walk<'a, '_> {
    fn part(&mut self, part: &Part) -> Option<Node<'a>> {
        let outer = std::mem::replace(&mut self.filled, self.tree.nodes(part));
        let node = self.expr(self.outline[part.template].expr);
        self.filled = outer;
        node
    }

    fn next_result(&mut self) -> Option<&'a Filled> {
        self.filled.split_off_first()
    }

    /// Makes a node. `fill` adds its children, and says what it is.
    fn node(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut Vec<Node<'a>>) -> Option<Kind<'a>>,
    ) -> Option<Node<'a>> {
        self.budget.spend(NODE_BYTES)?;
        if self.depth == MAX_DEPTH {
            return None;
        }
        let mut children = Vec::new();
        self.depth += 1;
        let kind = recurse(|| fill(self, &mut children))?;
        self.depth -= 1;
        Some(Node { kind, description: None, children })
    }

    /// Pays for some of the user's text, which may be long, and may be repeated in many nodes.
    fn text(&self, text: &'a str) -> Option<&'a str> {
        self.budget.spend(text.len() as u64).map(|()| text)
    }

    fn name(&self, name: &'a Name) -> Option<&'a str> {
        self.text(bare(&name.text))
    }

    fn value(&self, value: Value) -> Option<Value> {
        let bytes = if let Value::Text(text) = &value { text.len() } else { 0 };
        self.budget.spend(bytes as u64).map(|()| value)
    }

    fn expr(&mut self, id: ExprId) -> Option<Node<'a>> {
        let expr = &self.syntax[id];
        let mut node = if let ExprKind::Formula { value, .. } = expr.kind {
            self.expr(value)?
        } else {
            self.node(|this, children| this.contents(id, children))?
        };
        if let Some(description) = expr.description(self.source) {
            node.description.get_or_insert(self.text(description)?);
        }
        Some(node)
    }

    fn exprs(&mut self, ids: &[ExprId], children: &mut Vec<Node<'a>>) -> Option<()> {
        ids.iter().try_for_each(|&id| self.expr(id).map(|node| children.push(node)))
    }

    fn contents(&mut self, id: ExprId, children: &mut Vec<Node<'a>>) -> Option<Kind<'a>> {
        let expr = &self.syntax[id];
        let constant = |value| Some(Kind::Constant { value: self.value(value)? });
        match expr.kind {
            ExprKind::Error(_) | ExprKind::Formula { .. } => None,
            ExprKind::Integer(integer) => constant(Value::Integer(integer)),
            ExprKind::Real(real) => constant(Value::Real(real)),
            ExprKind::Boolean(boolean) => constant(Value::Boolean(boolean)),
            ExprKind::Text(at) => constant(Value::Text(self.syntax.texts[at as usize].clone())),
            ExprKind::Name { ref name, ref arguments } => {
                self.exprs(arguments.as_deref().unwrap_or_default(), children)?;
                self.named(self.name(name)?, children)
            }
            ExprKind::Extreme(_) => self.named(expr.span.text(self.source), children),
            ExprKind::Paren(inner) | ExprKind::Inline(inner) => {
                children.push(self.expr(inner)?);
                Some(Kind::Brackets)
            }
            ExprKind::Prefix(prefix, operand) => {
                children.push(self.expr(operand)?);
                Some(Kind::Prefix { operator: prefix.symbol() })
            }
            ExprKind::Test(compare, against) => {
                children.push(self.expr(against)?);
                Some(Kind::Prefix { operator: compare.symbol() })
            }
            ExprKind::Chain(first, ref links) => self.operation(first, links, children),
            ExprKind::Dice(_) => self.term(children),
            ExprKind::Group { .. } => self.group(id, children),
            ExprKind::Call { function, ref arguments } => {
                self.function(function, arguments, children)
            }
            ExprKind::If { condition, .. } => {
                children.push(self.expr(condition)?);
                let Filled::Branch(arm, taken) = self.next_result()? else { return None };
                children.push(self.part(taken)?);
                Some(Kind::If { condition: *arm == Arm::Then })
            }
            ExprKind::Table { key, ref rows } => {
                children.push(self.expr(key)?);
                let Filled::Reached(chosen) = self.next_result()? else { return None };
                children.push(self.part(chosen)?);
                let value = self.outline[chosen.template].expr;
                let row = rows.get(rows.partition_point(|row| row.value.0 < value.0))?;
                Some(Kind::Table { row: self.text(row.span.text(self.source))? })
            }
            ExprKind::Repeat { .. } => {
                self.rolled_arguments(children)?;
                children.push(self.turns()?);
                Some(Kind::Repeat)
            }
            ExprKind::Map { pool, ref name, .. } => {
                children.extend([self.expr(pool)?, self.turns()?]);
                Some(Kind::Map { name: self.name(name)? })
            }
            ExprKind::Let { ref name, value, body } => {
                children.push(self.node(|this, children| {
                    children.push(this.expr(value)?);
                    Some(Kind::Let { name: this.name(name)? })
                })?);
                children.push(self.expr(body)?);
                Some(Kind::Block)
            }
            ExprKind::Do { ref body, value } => {
                self.declarations(body, children)?;
                children.push(self.expr(value)?);
                Some(Kind::Block)
            }
        }
    }

    /// What a name stands for: a value, a pool or a `def`.
    fn named(&mut self, name: &'a str, children: &mut Vec<Node<'a>>) -> Option<Kind<'a>> {
        let result = self.next_result()?;
        if let Filled::Call(body) = result {
            children.push(self.part(body)?);
            Some(Kind::Call { name })
        } else if let Filled::Entries(entries) = result {
            Some(Kind::Name { name, value: None, dice: Some(self.tree.dice(entries)) })
        } else {
            Some(Kind::Name { name, value: Some(self.number(result)?), dice: None })
        }
    }

    fn number(&self, result: &Filled) -> Option<Value> {
        let &Filled::Number { kind, word, .. } = result else { return None };
        self.value(value_of(self.program, kind, word))
    }

    fn operation(
        &mut self,
        first: ExprId,
        links: &[Link],
        children: &mut Vec<Node<'a>>,
    ) -> Option<Kind<'a>> {
        children.push(self.expr(first)?);
        for link in links {
            children.push(if !matches!(link.operator, Operator::And | Operator::Or) {
                self.expr(link.operand)?
            } else if let Filled::Reached(operand) = self.next_result()? {
                self.part(operand)?
            } else {
                self.node(|_, _| Some(Kind::Skipped))?
            });
        }
        Some(Kind::Operation {
            operators: links.iter().map(|link| link.operator.symbol()).collect(),
        })
    }

    /// Adds what was rolled for the term, the group or the repeat that comes next.
    fn rolled_arguments(&mut self, children: &mut Vec<Node<'a>>) -> Option<()> {
        while let [Filled::Argument(argument), rest @ ..] = self.filled {
            self.filled = rest;
            children.push(self.part(argument)?);
        }
        Some(())
    }

    fn term(&mut self, children: &mut Vec<Node<'a>>) -> Option<Kind<'a>> {
        self.rolled_arguments(children)?;
        let Filled::Term(term) = self.next_result()? else { return None };
        Some(Kind::Term {
            notation: self.text(self.syntax[term.expr].span.text(self.source))?,
            sides: Sides::of(term, self.syntax, self.budget),
            dice: self.tree.dice(&term.dice),
        })
    }

    fn group(&mut self, id: ExprId, children: &mut Vec<Node<'a>>) -> Option<Kind<'a>> {
        self.rolled_arguments(children)?;
        let Filled::Group { members, entries, .. } = self.next_result()? else { return None };
        for (member, entry) in self.tree.parts(members).iter().zip(self.tree.dice(entries)) {
            children.push(self.node(|this, children| {
                children.push(this.part(member)?);
                Some(Kind::Member { value: entry.value(), flags: entry.flags() })
            })?);
        }
        Some(Kind::Group { notation: self.text(self.syntax[id].span.text(self.source))? })
    }

    fn function(
        &mut self,
        function: &Function,
        arguments: &[ExprId],
        children: &mut Vec<Node<'a>>,
    ) -> Option<Kind<'a>> {
        if function.builtin == Builtin::Deal {
            return self.term(children);
        }
        self.exprs(arguments, children)?;
        let mut dice = None;
        if matches!(function.builtin, Builtin::Filter | Builtin::Without) {
            let Filled::Entries(left) = self.next_result()? else { return None };
            dice = Some(self.tree.dice(left));
        }
        Some(Kind::Function { name: function.doc.word, dice })
    }

    fn turns(&mut self) -> Option<Node<'a>> {
        let Filled::Repeat(turns) = self.next_result()? else { return None };
        self.node(|this, children| {
            for turn in this.tree.parts(turns) {
                children.push(this.part(turn)?);
            }
            Some(Kind::Turns)
        })
    }

    /// Adds the `let`s and the `var`s of a `do … end`. Its loops are in a trace only.
    fn declarations(&mut self, body: &'a Body, children: &mut Vec<Node<'a>>) -> Option<()> {
        self.budget.spend(body.statements.len() as u64)?;
        for statement in &body.statements {
            let Some(name) = statement.defined_name() else { continue };
            children.push(self.node(|this, children| {
                let Filled::Reached(first_value) = this.next_result()? else { return None };
                children.push(this.part(first_value)?);
                let name = this.name(name)?;
                if !matches!(statement.kind, StatementKind::Var { .. }) {
                    return Some(Kind::Let { name });
                }
                let last_value = this.next_result()?;
                Some(Kind::Var { name, value: this.number(last_value)? })
            })?);
        }
        Some(())
    }
}
