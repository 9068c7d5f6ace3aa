//! The built-in functions, and `>>` and `<<`.

use dicevm_vm::word::to_real;

use super::arguments::test_on_integers;
use super::chain::{Forms, Partial};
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
                let mut value = Partial::from(self.number(first));
                for &argument in &arguments[1..] {
                    let right = self.number(argument);
                    value = self.apply(Forms::by_order(op), value, right, span);
                }
                value.node
            }
            Builtin::Sum => {
                let pool = self.pool(first, function.doc.word);
                self.query(pool, Query::Sum, span)
            }
            Builtin::Count => {
                let pool = self.pool(first, function.doc.word);
                match second {
                    Some(test) => self.count_with_test(pool, test, span),
                    None => self.query(pool, Query::Count, span),
                }
            }
            Builtin::Best(end) => {
                let pool = self.pool(first, function.doc.word);
                let count = match second {
                    Some(count) => self.whole(count),
                    None => self.integer(1, span),
                };
                self.query(pool, Query::Best(end, count), span)
            }
            Builtin::Nth => {
                let pool = self.pool(first, function.doc.word);
                let rank = self.whole(arguments[1]);
                self.query(pool, Query::Nth(rank), span)
            }
            Builtin::Pool
            | Builtin::Filter
            | Builtin::Without
            | Builtin::SetSize
            | Builtin::SetValue
            | Builtin::Sets
            | Builtin::Straight
            | Builtin::Deal
            | Builtin::Table
            | Builtin::Map => self.unsupported(span),
            Builtin::Repeat => unreachable!("the parser makes a repeat of this call"),
        }
    }

    /// The argument of `user`, which has to be a pool or a list.
    fn pool(&mut self, id: ExprId, user: &str) -> NodeId {
        let (value, span) = (self.lower(id), self.tree[id].span);
        if let Type::Number(_) = self.ty(value) {
            let hint =
                "a pool is one dice term, such as `4d6`, a group, such as `{d6, d8}`, or a list";
            return self.refuse(
                Diagnostic::new(
                    Code::WrongType,
                    span,
                    format!("`{user}` needs a pool, and this is a number"),
                )
                .hint(hint),
            );
        }
        value
    }

    pub(super) fn query(&mut self, pool: NodeId, query: Query<NodeId>, span: Span) -> NodeId {
        if self.ty(pool) == Type::Unknown {
            return INVALID;
        }
        let ty = if self.is_real(pool) && !query.counts() { Type::REAL } else { Type::INTEGER };
        self.ir.add(NodeKind::Query(pool, query), ty, span)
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
        let (pool, test) =
            match (self.is_real(pool), self.is_real(against), self.ir.constant(against)) {
                (false, false, _) => (pool, Test { compare, against }),
                (false, true, Some(word)) => {
                    let Test { compare, against: whole } = test_on_integers(compare, to_real(word));
                    (pool, Test { compare, against: self.integer(whole, self.ir[against].span) })
                }
                _ => (self.widened(pool), Test { compare, against: self.real(against) }),
            };
        self.query(pool, Query::CountWhere(test), span)
    }

    pub(super) fn tally(
        &mut self,
        left: ExprId,
        compare: Compare,
        right: ExprId,
        span: Span,
    ) -> NodeId {
        let pool = if !self.tree.rules.per_die_arithmetic {
            self.pool(left, if compare == Compare::AtLeast { ">>" } else { "<<" })
        } else if self.carrying_chain(left).is_none() {
            self.own_entries(left)
        } else {
            return self.tally_bundles(left, compare, right, span);
        };
        let against = self.number(right);
        self.count_where(pool, compare, against, span)
    }
}
