//! Conditions, `if`, `and`, `or` and repeats.

use super::chain::Partial;
use super::{Checker, INVALID};
use crate::ir::*;
use crate::syntax::{self, ExprId, Operator};
use crate::{Code, Diagnostic, Span};

impl Checker<'_> {
    pub(super) fn condition(&mut self, id: ExprId) -> NodeId {
        let value = self.lower(id);
        let span = self.tree[id].span;
        let ty = self.ty(value);
        let what = match ty {
            Type::BOOLEAN | Type::Unknown => return value,
            Type::Pool(kind, Scored::OneDie) => {
                let score = self.numeric(value);
                let zero = self.ir.add(NodeKind::Constant(0), Type::Number(kind), span);
                let succeeds = Action::Binary(Binary::Compare(Compare::Greater), zero);
                return self.link(score.into(), succeeds, Type::BOOLEAN, span).node;
            }
            Type::TEXT => "a text",
            Type::Pool(_, Scored::Yes) => "a count of successes",
            Type::List(_) => "a list",
            Type::Number(_) | Type::Pool(_, Scored::No) => "a number",
        };
        let refusal = Diagnostic::new(
            Code::WrongType,
            span,
            format!("this is {what}, and a condition has to be true or false"),
        );
        self.refuse(match self.unspaced_comparison(id) {
            Some(operator) => refusal.fix_around("to compare the total", " ", operator, " "),
            None if ty == Type::TEXT => {
                refusal.hint("compare it with a text, as in `… == \"hit\"`")
            }
            None => refusal.hint("compare it with something, as in `… > 0`"),
        })
    }

    /// The operator that was read as a term's last modifier, and would compare its total if it had
    /// spaces around it: the `>` of `2d6>7`, or the `!=` of `2d6!=7`.
    pub(super) fn unspaced_comparison(&self, id: ExprId) -> Option<Span> {
        let last = self.tree[self.tree.unbracketed(id)].modifiers().last()?;
        let start = last.span.range().start;
        let not_equal = self.source[start..].starts_with("!=").then(|| Span::new(start, start + 2));
        last.rule.lone_target_operator().or(not_equal)
    }

    pub(super) fn logic(&mut self, first: ExprId, links: &[syntax::Link]) -> NodeId {
        let mut value = Partial::from(self.condition(first));
        for link in links {
            let right = self.conditionally(|this| this.condition(link.operand));
            let action = if link.operator == Operator::And { Action::And } else { Action::Or };
            value = self.link(value, action(right, link.operand), Type::BOOLEAN, link.span);
        }
        value.node
    }

    #[inline(never)]
    pub(super) fn conditional(
        &mut self,
        id: ExprId,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    ) -> NodeId {
        let span = self.tree[id].span;
        let condition = self.condition(condition);
        let mut arms = self.conditionally(|this| [this.lower(then), this.lower(otherwise)]);
        let ty = self.unify(&mut arms, |at| [then, otherwise][at], "branch");
        if ty == Type::Unknown {
            return INVALID;
        }
        let node =
            self.ir.add(NodeKind::If { condition, then: arms[0], otherwise: arms[1] }, ty, span);
        self.showing(node, id)
    }

    /// Converts some alternatives to the one type that can hold them all. `written` gives the
    /// expression of each.
    pub(super) fn unify(
        &mut self,
        arms: &mut [NodeId],
        written: impl Fn(usize) -> ExprId,
        noun: &str,
    ) -> Type {
        let types = || arms.iter().map(|&arm| self.ty(arm));
        if types().any(|ty| ty == Type::Unknown) {
            return Type::Unknown;
        }
        let is_text = self.ty(arms[0]) == Type::TEXT;
        if let Some(odd) = types().position(|ty| (ty == Type::TEXT) != is_text) {
            let (own, first) = if is_text { ("no text", "does") } else { ("a text", "does not") };
            let message = format!("this {noun} gives {own}, and the first one {first}");
            self.report(
                Diagnostic::new(Code::WrongType, self.tree[written(odd)].span, message)
                    .related(self.tree[written(0)].span, format!("the first {noun} is"))
                    .hint("give texts in all of them or in none; a number can have its own output"),
            );
            return Type::Unknown;
        }
        let ty = types().reduce(common_type).unwrap_or(Type::Unknown);
        for arm in arms.iter_mut().filter(|_| !is_text) {
            *arm = if ty.has_entries() { *arm } else { self.numeric(*arm) };
            if ty.kind() == Kind::Real {
                *arm = if ty.has_entries() { self.widened(*arm) } else { self.real(*arm) };
            }
        }
        ty
    }

    /// A pool or a list, with real entries.
    pub(super) fn widened(&mut self, pool: NodeId) -> NodeId {
        let span = self.ir[pool].span;
        let ty = match self.ty(pool) {
            Type::Pool(Kind::Real, _)
            | Type::List(Kind::Real)
            | Type::Number(_)
            | Type::Unknown => return pool,
            Type::Pool(_, scored) => Type::Pool(Kind::Real, scored),
            Type::List(_) => Type::List(Kind::Real),
        };
        self.ir.add(
            NodeKind::Modify(pool, vec![Step { modifier: Modifier::Widen, span }]),
            ty,
            span,
        )
    }

    #[inline(never)]
    pub(super) fn repeat(&mut self, id: ExprId, count_expr: ExprId, body: ExprId) -> NodeId {
        let span = self.tree[id].span;
        let count = self.whole(count_expr);
        if let Some(Err(fault)) =
            self.ir.constant(count).map(|count| self.options.limits.check_count(count))
        {
            self.report_certain_fault(fault, self.tree[count_expr].span);
        }
        let body = self.conditionally(|this| this.number(body));
        let Type::Number(kind) = self.ty(body) else { return INVALID };
        let node = self.ir.add(NodeKind::Repeat { count, body }, Type::List(kind), span);
        self.showing(node, id)
    }
}

/// The type that can hold both of these, of which both or neither are texts.
fn common_type(a: Type, b: Type) -> Type {
    let kind = match (a.kind(), b.kind()) {
        (Kind::Real, _) | (_, Kind::Real) => Kind::Real,
        (a, b) if a == b => a,
        _ => Kind::Integer,
    };
    match (a, b) {
        (Type::Pool(_, a), Type::Pool(_, b)) => {
            Type::Pool(kind, if a == b { a } else { Scored::Yes })
        }
        (Type::List(_), Type::List(_)) => Type::List(kind),
        _ => Type::Number(kind),
    }
}
