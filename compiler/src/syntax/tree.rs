//! The syntax tree. Expressions live in one arena, and a long sum is one flat node.

use std::sync::Arc;

use dicevm_vm::arithmetic::Compare;
use dicevm_vm::rules::End;

use super::StatementKind;
use super::narrow::narrow;
use super::{Body, Classified, Dice, ExprId, Modifier, Operator, Prefix, Sides, Statement};
use crate::catalog::Function;
use crate::{Dialect, DialectRules, LoneMember, Order, Span};

#[derive(Debug, Default)]
pub struct Tree {
    /// The source's own setting, or else the options'.
    pub dialect: Dialect,
    pub rules: &'static DialectRules,
    pub order: Option<Order>,
    pub statements: Vec<Statement>,
    /// Children come before their parents.
    pub exprs: Vec<Expr>,
    /// The distinct texts, without quotes or escapes, in the order of their first appearance.
    pub texts: Vec<Arc<str>>,
    /// The prompts that have a default, by their names as inputs.
    pub prompts: Vec<(Name, i64)>,
    /// Every token in order, for an editor.
    pub tokens: Vec<Classified>,
}

impl std::ops::Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

/// A name with its `@`, or a label without its colon.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    pub text: Box<str>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The first description, with its delimiters.
    pub description: Option<Span>,
}

#[derive(Debug)]
pub enum ExprKind {
    /// Something that has been reported, and the parts of it that did parse.
    Error(Vec<ExprId>),
    Integer(i64),
    Real(f64),
    Boolean(bool),
    /// An index into [`Tree::texts`].
    Text(u32),
    /// A use of a name. It has `arguments` only if brackets follow it.
    Name {
        name: Name,
        arguments: Option<Vec<ExprId>>,
    },
    Paren(ExprId),
    Prefix(Prefix, ExprId),
    /// Operators of one rank, from left to right.
    Chain(ExprId, Vec<Link>),
    /// `L` or `H`.
    Extreme(End),
    Dice(Box<Dice>),
    Group {
        members: Vec<ExprId>,
        modifiers: Vec<Modifier>,
    },
    Call {
        function: &'static Function,
        arguments: Vec<ExprId>,
    },
    /// The second argument of `count` or `filter`.
    Test(Compare, ExprId),
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Let {
        name: Name,
        value: ExprId,
        body: ExprId,
    },
    /// `6#…`, `6x…` or `repeat(6, …)`.
    Repeat {
        count: ExprId,
        body: ExprId,
    },
    /// `do … end`. The span of its body takes in the value.
    Do {
        body: Body,
        value: ExprId,
    },
    /// It has at least one row.
    Table {
        key: ExprId,
        rows: Vec<Row>,
    },
    Map {
        pool: ExprId,
        name: Name,
        body: ExprId,
    },
    /// A whole roll in a chat tool's grammar. Its span takes in its command and its comment.
    Formula {
        value: ExprId,
        /// Each [`ExprKind::Inline`] in it. They are rolled first, in this order.
        inline_rolls: Vec<ExprId>,
    },
    /// `[[…]]`, inside a formula.
    Inline(ExprId),
}

/// A row of a table.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub pattern: Pattern,
    /// Of the pattern.
    pub span: Span,
    pub value: ExprId,
}

/// The keys for which a row is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// With both ends. A single number is a range too.
    Range(i64, i64),
    Compare(Compare, i64),
    /// An index into [`Tree::texts`].
    Text(u32),
    Else,
}

/// An operator in a chain, and the operand after it.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub operator: Operator,
    /// Of the operator. It is empty for the product in `2(3)`.
    pub span: Span,
    pub operand: ExprId,
}

impl Expr {
    /// Calls `visit` on each child, in the order of evaluation.
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        let arguments = |modifiers: &[Modifier], visit: &mut dyn FnMut(ExprId)| {
            modifiers.iter().flat_map(|modifier| modifier.rule.arguments()).for_each(visit);
        };
        match self.kind {
            ExprKind::Integer(_) | ExprKind::Real(_) | ExprKind::Extreme(_) => {}
            ExprKind::Boolean(_) | ExprKind::Text(_) => {}
            ExprKind::Name { ref arguments, .. } => {
                arguments.iter().flatten().copied().for_each(visit)
            }
            ExprKind::Paren(only) | ExprKind::Prefix(_, only) | ExprKind::Test(_, only) => {
                visit(only)
            }
            ExprKind::Formula { value: only, .. } | ExprKind::Inline(only) => visit(only),
            ExprKind::Chain(first, ref links) => {
                visit(first);
                links.iter().for_each(|link| visit(link.operand));
            }
            ExprKind::Dice(ref dice) => {
                if let Some(count) = dice.count {
                    visit(count);
                }
                if let Sides::Written(sides) = dice.sides {
                    visit(sides);
                }
                arguments(&dice.modifiers, &mut visit);
            }
            ExprKind::Group { ref members, ref modifiers } => {
                arguments(modifiers, &mut visit);
                members.iter().copied().for_each(visit);
            }
            ExprKind::Call { arguments: ref parts, .. } | ExprKind::Error(ref parts) => {
                parts.iter().copied().for_each(visit);
            }
            ExprKind::If { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(visit)
            }
            ExprKind::Let { value: first, body, .. }
            | ExprKind::Repeat { count: first, body }
            | ExprKind::Map { pool: first, body, .. } => [first, body].into_iter().for_each(visit),
            ExprKind::Do { ref body, value } => {
                body.for_each_expr(&mut visit);
                visit(value);
            }
            ExprKind::Table { key, ref rows } => {
                visit(key);
                rows.iter().for_each(|row| visit(row.value));
            }
        }
    }

    /// The modifiers of a dice term or a group.
    pub fn modifiers(&self) -> &[Modifier] {
        match &self.kind {
            ExprKind::Dice(dice) => &dice.modifiers,
            ExprKind::Group { modifiers, .. } => modifiers,
            _ => &[],
        }
    }

    /// The description's text, trimmed.
    pub fn description<'s>(&self, source: &'s str) -> Option<&'s str> {
        Some(strip_delimiters(self.description?.text(source)).trim())
    }
}

/// A comment or a description without its marks.
pub(super) fn strip_delimiters(text: &str) -> &str {
    let mut start = text.chars().map(narrow);
    let (opening_chars, closing_chars) = match (start.next(), start.next()) {
        (Some('['), _) if text.ends_with([']', '］']) => (1, 1),
        (Some('{'), _) if text.ends_with(['}', '｝']) => (1, 1),
        (Some('#' | '\\'), _) => (1, 0),
        (Some('/'), Some('*')) => (2, 2),
        (Some('/'), Some('/')) => (2, 0),
        _ => (0, 0),
    };
    let mut chars = text.chars();
    for _ in 0..opening_chars {
        chars.next();
    }
    for _ in 0..closing_chars {
        chars.next_back();
    }
    chars.as_str()
}

impl Tree {
    /// The statements at every depth, those of `do … end` included, in no particular order.
    pub fn all_statements(&self) -> impl Iterator<Item = &Statement> {
        let mut pending: Vec<&Statement> = self.statements.iter().collect();
        for expr in &self.exprs {
            if let ExprKind::Do { body, .. } = &expr.kind {
                pending.extend(&body.statements);
            }
        }
        std::iter::from_fn(move || {
            let statement = pending.pop()?;
            pending.extend(statement.bodies().flat_map(|body| &body.statements));
            Some(statement)
        })
    }

    pub(crate) fn has_output(&self) -> bool {
        self.statements.iter().any(|one| matches!(one.kind, StatementKind::Output { .. }))
    }

    /// Where a setting is added, and its text. It gets a line of its own in a source that has several.
    pub(crate) fn new_setting(&self, source: &str, setting: &str) -> (Span, String) {
        let start: String = source.chars().take(200).collect();
        let top = self.statements.first().map_or(Span::default(), |first| first.span.before());
        (top, format!("{setting}{}", crate::text::separator(&start)))
    }

    /// Whether a group with these members has only one, and its modifiers can reach the dice inside.
    pub fn reaches_dice(&self, members: &[ExprId]) -> bool {
        let &[only] = members else { return false };
        match self.rules.lone_member {
            LoneMember::RanksDice => true,
            LoneMember::EachDie => !self.own_terms(only).is_empty(),
            LoneMember::Total => false,
        }
    }

    /// The terms whose dice an expression adds up or works with, apart from those in groups and
    /// inline rolls. A term that counts its dice has none to give, and nor has one with no sides.
    pub fn own_terms(&self, id: ExprId) -> Vec<ExprId> {
        let (mut terms, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            match &self[id].kind {
                ExprKind::Dice(dice) => {
                    let has_no_sides = matches!(dice.sides, Sides::Written(sides) if self.literal(sides) == Some(0));
                    let counts = dice.modifiers.iter().any(|one| one.rule.counts());
                    terms.extend((!has_no_sides && !counts).then_some(id));
                }
                ExprKind::Group { .. } | ExprKind::Inline(_) | ExprKind::Name { .. } => {}
                _ => self[id].for_each_child(|child| pending.push(child)),
            }
        }
        terms
    }

    /// The value of a whole number that is written out, in any number of brackets.
    pub fn literal(&self, id: ExprId) -> Option<i64> {
        if let ExprKind::Integer(word) = self[self.unbracketed(id)].kind {
            Some(word)
        } else {
            None
        }
    }

    /// Whether the sides are an expression other than a number that is written out.
    pub fn has_computed_sides(&self, dice: &Dice) -> bool {
        matches!(dice.sides, Sides::Written(sides) if self.literal(sides).is_none())
    }

    /// The roll inside a formula, without its command and its comment.
    pub fn unwrapped(&self, id: ExprId) -> ExprId {
        if let ExprKind::Formula { value, .. } = self[id].kind { value } else { id }
    }

    /// The expression inside any number of brackets.
    pub fn unbracketed(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Paren(inner) = self[id].kind {
            id = inner;
        }
        id
    }
}
