//! The built-in functions, and `>>` and `<<`.

use super::names::Bound;
use super::{Checker, INVALID};
use crate::catalog::{Builtin, Function};
use crate::ir::*;
use crate::syntax::{ExprId, ExprKind};
use crate::{Code, Diagnostic, Span};

impl Checker<'_> {
    pub(super) fn call(&mut self, function: &Function, arguments: &[ExprId], span: Span) -> NodeId {
        let (first, second) = (arguments[0], arguments.get(1).copied());
        match function.builtin {
            Builtin::Plain(op) => {
                let number = self.number(first);
                let real = op == Unary::Abs && self.is_real(number);
                self.unary(number, op, if real { Type::REAL } else { Type::INTEGER }, span)
            }
            Builtin::Rounding(op) => self.rounded(op, first, span),
            Builtin::Real(op) => {
                let number = self.number(first);
                let real = self.real(number);
                self.unary(real, op, Type::REAL, span)
            }
            Builtin::Pow => self.power(first, arguments[1], span),
            Builtin::Extreme(end) => {
                let op = if end == End::Highest { Binary::Max } else { Binary::Min };
                let mut value = self.number(first);
                for (index, &argument) in arguments[1..].iter().enumerate() {
                    let right = self.number(argument);
                    self.growing = (index > 0).then_some(value);
                    value = self.either([op; 2], value, right, span);
                    self.growing = None;
                }
                value
            }
            builtin => {
                let pool = self.pool(first, &format!("`{}`", function.doc.word));
                match (builtin, second) {
                    (Builtin::Count, Some(test)) => self.count_with_test(pool, test, span),
                    (Builtin::Count, None) => self.query(pool, Query::Count, span),
                    (Builtin::Best(end), None) => {
                        self.query(pool, Query::Best(end, Arg::Integer(1)), span)
                    }
                    (Builtin::Best(end), Some(count)) => {
                        self.ranked(pool, count, |count| Query::Best(end, count), span)
                    }
                    (Builtin::Nth, Some(rank)) => self.ranked(pool, rank, Query::Nth, span),
                    _ => self.query(pool, Query::Sum, span),
                }
            }
        }
    }

    fn pool(&mut self, id: ExprId, user: &str) -> NodeId {
        let (value, span) = (self.lower(id), self.tree[id].span);
        if let Type::Number(_) = self.ty(value) {
            let hint =
                "a pool is one dice term, such as `4d6`, a group, such as `{d6, d8}`, or a list";
            return self.refuse(
                Diagnostic::new(
                    Code::WrongType,
                    span,
                    format!("{user} needs a pool, and this is a number"),
                )
                .hint(hint),
            );
        }
        value
    }

    pub(super) fn query(&mut self, pool: NodeId, query: Query, span: Span) -> NodeId {
        let ty = match query {
            _ if self.ty(pool) == Type::Unknown => return INVALID,
            Query::Count | Query::CountWhere(_) => Type::INTEGER,
            _ if self.is_real(pool) => Type::REAL,
            _ => Type::INTEGER,
        };
        self.ir.add(NodeKind::Query(pool, query), ty, span)
    }

    /// Shelves the pool if a later argument has to be computed, which needs the tray.
    fn set_aside(&mut self, pool: NodeId, argument: NodeId, bindings: &mut Vec<Binding>) -> NodeId {
        let ready = |node| {
            matches!(
                self.ir[node].kind,
                NodeKind::Constant(_) | NodeKind::Load(_) | NodeKind::Fetch(_) | NodeKind::Invalid
            )
        };
        if ready(pool) || (ready(argument) && self.is_real(pool) == self.is_real(argument)) {
            return pool;
        }
        let (shelf, binding) = self.shelve(pool, false);
        bindings.push(binding);
        self.load(Bound::Pool(shelf, self.ty(pool)), self.ir[pool].span)
    }

    fn ranked(
        &mut self,
        pool: NodeId,
        count: ExprId,
        query: impl FnOnce(Arg) -> Query,
        span: Span,
    ) -> NodeId {
        let mut bindings = Vec::new();
        let count = self.whole(count);
        let pool = self.set_aside(pool, count, &mut bindings);
        let query = query(self.arg(count, &mut bindings));
        let answer = self.query(pool, query, span);
        self.block(bindings, answer, span)
    }

    fn count_with_test(&mut self, pool: NodeId, test: ExprId, span: Span) -> NodeId {
        let ExprKind::Test(compare, against) = self.tree[test].kind else {
            self.lower(test);
            let (at, message) =
                (self.tree[test].span, "the second argument of `count` is a test, such as `>= 5`");
            return self.refuse(
                Diagnostic::new(Code::WrongType, at, message)
                    .fix("to count equal entries", &[(at.before(), "= ")]),
            );
        };
        let against = self.number(against);
        self.count_where(pool, compare, against, span)
    }

    pub(super) fn count_where(
        &mut self,
        pool: NodeId,
        compare: Compare,
        against: NodeId,
        span: Span,
    ) -> NodeId {
        let mut bindings = Vec::new();
        let pool = self.set_aside(pool, against, &mut bindings);
        let against = self.operand_of_step(against, &mut bindings);
        let pool = if against.needs_reals() { self.widened(pool) } else { pool };
        let test = self.test(compare, against, self.is_real(pool), &mut bindings);
        let count = self.query(pool, Query::CountWhere(test), span);
        self.block(bindings, count, span)
    }

    pub(super) fn tally(
        &mut self,
        left: ExprId,
        compare: Compare,
        right: ExprId,
        span: Span,
    ) -> NodeId {
        if self.tree.rules.per_die_arithmetic {
            return self.tally_entries(left, compare, right, span);
        }
        let pool = self.pool(left, if compare == Compare::AtLeast { "`>>`" } else { "`<<`" });
        let against = self.number(right);
        self.count_where(pool, compare, against, span)
    }
}
