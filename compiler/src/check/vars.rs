//! `var`s and assignments, in single-assignment form.
//!
//! Each assignment binds a new local, and the name then stands for that one. So
//! `var @x = d6; @x += 2; @x` is lowered as `let $0 = d6; let $1 = $0 + 2; $1`. A `def` is lowered
//! again at each use, and so sees the latest local.

use super::names::Bound;
use super::{Checker, INVALID};
use crate::diagnostic::quote;
use crate::ir::*;
use crate::syntax::{Assignment, ExprId, ExprKind, Name, Operator, Statement, StatementKind};
use crate::{Code, Diagnostic, Span, SymbolId, SymbolKind};

/// An assignment as it is written.
#[derive(Clone, Copy)]
pub(super) struct Assign<'a> {
    pub name: &'a Name,
    pub operator: Assignment,
    pub value: ExprId,
}

impl Checker<'_> {
    pub(super) fn declare(&mut self, name: &Name, expr: ExprId) -> Option<Binding> {
        let value = self.single_value(expr);
        self.bind_statement(name, expr, value)
    }

    pub(super) fn assign(&mut self, assign: Assign<'_>, span: Span) -> Option<Binding> {
        let Assign { name, operator, value: expr } = assign;
        let right = self.single_value(expr);
        // The resolver has reported any name that is not a `var`.
        let var = self.version(self.names.symbol_of(name)?)?;
        let value = match operator {
            Assignment::Set => right,
            Assignment::Add => self.update(var, assign, Operator::Add, right, span),
            Assignment::Subtract => self.update(var, assign, Operator::Subtract, right, span),
        };
        let value = match (var.kind, self.ty(value)) {
            (_, Type::Unknown) => INVALID,
            (kind, ty) if kind == ty.kind() => value,
            (Kind::Integer, Type::BOOLEAN) => self.boolean_as_integer(value, span),
            (Kind::Real, Type::INTEGER) => self.real(value),
            (_, ty) => self.refuse(self.wrong_kind(var, assign, ty.kind())),
        };
        crate::push_growing_slowly(&mut self.ir.statements, Named { expr, value });
        Some(Binding::Number(self.new_version(var).local, value))
    }

    /// The value that `+=` or `-=` assigns.
    fn update(
        &mut self,
        var: Version,
        assign: Assign<'_>,
        operator: Operator,
        right: NodeId,
        span: Span,
    ) -> NodeId {
        let left = self.load(Bound::Number(var.local, var.kind), assign.name.span);
        let left = self.arithmetic_operand(left, assign.name.span);
        let right = self.arithmetic_operand(right, self.tree[assign.value].span);
        self.binary(operator, left.into(), right, span).node
    }

    /// `None` if the symbol is not a `var`, or its type is not known.
    pub(super) fn version(&self, symbol: SymbolId) -> Option<Version> {
        let is_var = matches!(self.names[symbol].kind, SymbolKind::Var { .. });
        match self.bound[symbol.0 as usize] {
            Bound::Number(local, kind) if is_var => Some(Version { symbol, local, kind }),
            Bound::Number(..) | Bound::Pool(..) | Bound::Unknown => None,
        }
    }

    pub(super) fn set_version(&mut self, Version { symbol, local, kind }: Version) {
        self.bound[symbol.0 as usize] = Bound::Number(local, kind);
    }

    /// Moves a `var` to a new local.
    pub(super) fn new_version(&mut self, var: Version) -> Version {
        let next = Version { local: self.new_local(), ..var };
        self.set_version(next);
        next
    }

    /// The `var`s that these statements declare, as they are now.
    pub(super) fn versions_of(&self, statements: &[Statement]) -> Vec<Version> {
        let version = |statement: &Statement| {
            let StatementKind::Var { name, .. } = &statement.kind else { return None };
            self.version(self.names.symbol_of(name)?)
        };
        statements.iter().filter_map(version).collect()
    }

    fn wrong_kind(&self, var: Version, assign: Assign<'_>, given: Kind) -> Diagnostic {
        let SymbolKind::Var { value: first } = self.names[var.symbol].kind else {
            unreachable!("only a `var` has versions")
        };
        let (first, span) = (&self.tree[first], self.tree[assign.value].span);
        let holds = match var.kind {
            Kind::Integer => "whole numbers",
            Kind::Real => "numbers",
            Kind::Boolean => "true or false",
            Kind::Text => "texts",
        };
        let problem = match given {
            _ if var.kind == Kind::Boolean && assign.operator != Assignment::Set => {
                &format!("`{}` makes a number", assign.operator.symbol())
            }
            Kind::Real if var.kind == Kind::Integer => "this can be a fraction",
            Kind::Integer | Kind::Real => "this is a number",
            Kind::Boolean => "this is true or false",
            Kind::Text => "this is a text",
        };
        let message = format!("{} holds {holds}, and {problem}", quote(&assign.name.text));
        let refusal = Diagnostic::new(Code::WrongType, span, message)
            .related(first.span, "its first value sets its type");
        if let (Kind::Boolean, Assignment::Set) = (var.kind, assign.operator)
            && let Some(operator) = self.unspaced_comparison(assign.value)
        {
            return refusal.fix_around("to compare the total", " ", operator, " ");
        }
        match (var.kind, given, &first.kind) {
            (Kind::Integer, Kind::Real, _) => {
                let refusal = refusal.fix_around("to round down", "floor(", span, ")");
                if matches!(first.kind, ExprKind::Integer(_)) {
                    refusal.fix("to keep fractions", &[(first.span.after(), ".0")])
                } else {
                    refusal.fix_around("to keep fractions", "1.0 * (", first.span, ")")
                }
            }
            (Kind::Real, Kind::Boolean, _) => {
                refusal.fix_around("to make it a number", "if ", span, " then 1 else 0")
            }
            (Kind::Boolean, Kind::Integer, &ExprKind::Boolean(starts_true)) => refusal
                .fix("to count with it", &[(first.span, if starts_true { "1" } else { "0" })]),
            (Kind::Boolean, Kind::Integer | Kind::Real, _) => {
                refusal.hint("assign a comparison, as in `… := d6 > 3`, or start from a number")
            }
            _ => refusal.hint("a `var` keeps its type; give this value a `var` of its own"),
        }
    }
}
