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
    #[inline(never)]
    pub(super) fn call(&mut self, id: ExprId, function: &Function, arguments: &[ExprId]) -> NodeId {
        let span = self.tree[id].span;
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
            Builtin::RoundHalfUp => self.rounded_half_up(first, span),
            Builtin::Hypot => self.hypot(arguments, span),
            Builtin::Clamp => {
                let [value, low, high] = [0, 1, 2].map(|at| self.number(arguments[at]));
                let raised = self.apply(Forms::by_order(Binary::Max), value.into(), low, span);
                self.apply(Forms::by_order(Binary::Min), raised, high, span).node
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
                    Some(test) => self.test(test, function.doc.word).map_or(INVALID, |test| {
                        self.count_where(pool, test.compare, test.against, span)
                    }),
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
            Builtin::SetSize => self.set_query(function, arguments, Query::SetSize, span),
            Builtin::SetValue => self.set_query(function, arguments, Query::SetValue, span),
            Builtin::Sets => self.set_query(function, arguments, Query::Sets(1), span),
            Builtin::Straight => self.set_query(function, arguments, Query::Straight, span),
            Builtin::Pool => self.combine(arguments, span),
            Builtin::Filter => self.filter(id, first, arguments[1]),
            Builtin::Without => self.without(id, first, arguments[1]),
            Builtin::Deal => self.deal(id, first, arguments[1]),
            Builtin::Repeat | Builtin::Table | Builtin::Map => {
                unreachable!("the parser gives these calls kinds of their own")
            }
        }
    }

    fn hypot(&mut self, arguments: &[ExprId], span: Span) -> NodeId {
        let mut sum = Partial::from(self.integer(0, span));
        for &argument in arguments {
            let (side, two) = (self.number(argument), self.integer(2, span));
            let square = self.apply(Forms::POWER, side.into(), two, span);
            sum = self.apply(Forms::ADD, sum, square.node, span);
        }
        let sum = self.real(sum.node);
        self.unary(sum, Unary::Sqrt, Type::REAL, span)
    }

    /// The argument of `user`, which has to be a pool or a list.
    pub(super) fn pool(&mut self, id: ExprId, user: &str) -> NodeId {
        let (value, span) = (self.lower(id), self.tree[id].span);
        if let Type::Number(kind) = self.ty(value) {
            let what = if kind == Kind::Text { "a text" } else { "a number" };
            let hint =
                "a pool is one dice term, such as `4d6`, a group, such as `{d6, d8}`, or a list";
            return self.refuse(
                Diagnostic::new(
                    Code::WrongType,
                    span,
                    format!("`{user}` needs a pool, and this is {what}"),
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

    /// A question about the equal or consecutive entries of the first argument. The query's own
    /// number, if it has one, is the index of an argument.
    fn set_query(
        &mut self,
        function: &Function,
        arguments: &[ExprId],
        query: Query<usize>,
        span: Span,
    ) -> NodeId {
        let pool = self.pool(arguments[0], function.doc.word);
        if self.context.def_depth == 0 {
            let (tree, names) = (self.tree, self.names);
            self.linter().set_function(function.doc.word, arguments[0], tree, names);
        }
        let query = query.map(|index, role| {
            let number = self.whole(arguments[index]);
            let checked =
                self.ir.constant(number).map(|word| role.check(word, &self.options.limits));
            if let Some(Err(fault)) = checked {
                self.report_certain_fault(fault, self.tree[arguments[index]].span);
            }
            number
        });
        self.query(pool, query, span)
    }

    /// The second argument of `user`, which has to be a test.
    pub(super) fn test(&mut self, id: ExprId, user: &str) -> Option<Test<NodeId>> {
        let ExprKind::Test(compare, against) = self.tree[id].kind else {
            self.lower(id);
            let at = self.tree[id].span;
            let message = format!("the second argument of `{user}` is a test, such as `>= 5`");
            let purpose = if user == "count" { "count" } else { "keep" };
            self.report(
                Diagnostic::new(Code::WrongType, at, message)
                    .fix(format!("to {purpose} equal entries"), &[(at.before(), "= ")]),
            );
            return None;
        };
        Some(Test { compare, against: self.number(against) })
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
