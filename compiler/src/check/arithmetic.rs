//! Numbers: conversions, operators and chains of them.

use super::{Checker, INVALID};
use crate::ir::*;
use crate::syntax::{self, ExprId, ExprKind, Operator, Prefix, Rank};
use crate::{Code, Diagnostic, DialectRules, Division, Span};

impl Checker<'_> {
    pub(super) fn number(&mut self, id: ExprId) -> NodeId {
        let value = self.lower(id);
        self.numeric_at(value, self.tree[id].span)
    }

    pub(super) fn numeric(&mut self, value: NodeId) -> NodeId {
        self.numeric_at(value, self.ir[value].span)
    }

    /// A pool as its total. A list is an error.
    fn numeric_at(&mut self, value: NodeId, span: Span) -> NodeId {
        let stored = match self.ir[value].kind {
            NodeKind::Fetch(shelf) => self.totals[shelf.0 as usize],
            _ => None,
        };
        match (self.ty(value), stored) {
            (Type::Number(_) | Type::Unknown, _) => value,
            (Type::Pool(kind, _), Some(total)) => {
                let node = self.ir.node_mut(value);
                (node.kind, node.ty) = (NodeKind::Load(total), Type::Number(kind));
                value
            }
            (Type::Pool(kind, _), _) => {
                self.ir.add(NodeKind::Query(value, Query::Total), Type::Number(kind), span)
            }
            (Type::List(_), _) => self.refuse(
                Diagnostic::new(
                    Code::WrongType,
                    span,
                    "this is a list, and a number is needed here",
                )
                .fix_around("to add up its entries", "sum(", span, ")"),
            ),
        }
    }

    /// An operand of arithmetic.
    pub(super) fn operand(&mut self, id: ExprId) -> NodeId {
        let value = self.lower(id);
        self.arithmetic_operand(value, self.tree[id].span)
    }

    pub(super) fn arithmetic_operand(&mut self, value: NodeId, span: Span) -> NodeId {
        let value = self.numeric_at(value, span);
        if !self.tree.rules.boolean_arithmetic && self.ty(value) == Type::BOOLEAN {
            let message = format!(
                "in `{}`, a comparison cannot be an operand of arithmetic",
                self.tree.rules.name
            );
            return self.refuse(
                Diagnostic::new(Code::NotInDialect, span, message)
                    .hint("`if … then 1 else 0` makes it a number"),
            );
        }
        value
    }

    pub(super) fn real(&mut self, number: NodeId) -> NodeId {
        if self.is_real(number) {
            number
        } else {
            self.unary(number, Unary::ToReal, Type::REAL, self.ir[number].span)
        }
    }

    /// A number that has to be whole when it runs.
    pub(super) fn whole(&mut self, id: ExprId) -> NodeId {
        let number = self.number(id);
        if self.is_real(number) {
            self.unary(number, Unary::ToWhole, Type::INTEGER, self.tree[id].span)
        } else {
            number
        }
    }

    pub(super) fn unary(&mut self, number: NodeId, op: Unary, ty: Type, span: Span) -> NodeId {
        self.act(number, Action::Unary(op), ty, span)
    }

    pub(super) fn act(&mut self, value: NodeId, action: Action, ty: Type, span: Span) -> NodeId {
        let right = match action {
            Action::Unary(_) => value,
            Action::Binary(_, right) | Action::And(right, _) | Action::Or(right, _) => right,
        };
        if self.ty(value) == Type::Unknown || self.ty(right) == Type::Unknown {
            return INVALID;
        }
        if let Some(fault) = self.ir.certain_fault(value, action) {
            self.foresee(fault, span);
        }
        let continues = self.growing == Some(value);
        let result = self.ir.extend(value, Link { action, span }, ty, continues, self.options.fold);
        if continues {
            self.growing = Some(result);
        }
        result
    }

    /// Applies the integer form of an operator, or the real form if either side is real.
    pub(super) fn either(
        &mut self,
        [integer, real]: [Binary; 2],
        left: NodeId,
        right: NodeId,
        span: Span,
    ) -> NodeId {
        if self.is_real(left) || self.is_real(right) {
            let (left, right) = (self.real(left), self.real(right));
            let ty = if let Binary::Compare(_) = real { Type::BOOLEAN } else { Type::REAL };
            return self.act(left, Action::Binary(real, right), ty, span);
        }
        let ty = match integer {
            Binary::Compare(_) => Type::BOOLEAN,
            Binary::Divide => Type::REAL,
            _ => Type::INTEGER,
        };
        self.act(left, Action::Binary(integer, right), ty, span)
    }

    /// On integers this is one exact instruction.
    fn rounded_quotient(
        &mut self,
        rounding: Unary,
        left: NodeId,
        right: NodeId,
        span: Span,
    ) -> NodeId {
        let exact = if rounding == Unary::Floor { Binary::FloorDivide } else { Binary::CeilDivide };
        let quotient = self.either([exact, Binary::DivideReal], left, right, span);
        if self.is_real(quotient) {
            self.unary(quotient, rounding, Type::INTEGER, span)
        } else {
            quotient
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: NodeId,
        right: NodeId,
        span: Span,
    ) -> NodeId {
        let forms = match operator {
            Operator::Divide if self.tree.rules.division == Division::RoundedDown => {
                return self.rounded_quotient(Unary::Floor, left, right, span);
            }
            Operator::DivideUp => return self.rounded_quotient(Unary::Ceil, left, right, span),
            Operator::Compare(compare) => [Binary::Compare(compare); 2],
            Operator::Add | Operator::AddToEach => [Binary::Add, Binary::AddReal],
            Operator::Subtract | Operator::SubtractFromEach => {
                [Binary::Subtract, Binary::SubtractReal]
            }
            Operator::Multiply => [Binary::Multiply, Binary::MultiplyReal],
            Operator::Divide => [Binary::Divide, Binary::DivideReal],
            _ => [Binary::Remainder, Binary::RemainderReal],
        };
        self.either(forms, left, right, span)
    }

    /// An integer only for an integer base and a literal exponent, which has no sign.
    pub(super) fn power(&mut self, base: ExprId, exponent: ExprId, span: Span) -> NodeId {
        let literal =
            matches!(self.tree[self.tree.unbracketed(exponent)].kind, ExprKind::Integer(_));
        let (base, exponent) = (self.operand(base), self.operand(exponent));
        let base = if literal { base } else { self.real(base) };
        self.either([Binary::Power, Binary::PowerReal], base, exponent, span)
    }

    pub(super) fn prefix(&mut self, prefix: Prefix, operand: ExprId, span: Span) -> NodeId {
        if prefix == Prefix::Not {
            let condition = self.condition(operand);
            return self.unary(condition, Unary::Not, Type::BOOLEAN, span);
        }
        let number = self.operand(operand);
        let ty = if self.is_real(number) { Type::REAL } else { Type::INTEGER };
        match prefix {
            Prefix::Minus => self.unary(number, Unary::Negate, ty, span),
            _ if self.ty(number) == Type::BOOLEAN => self.unary(number, Unary::Sign, ty, span),
            _ => number,
        }
    }

    /// `floor`, `ceil` or `round` of an expression.
    pub(super) fn rounded(&mut self, rounding: Unary, id: ExprId, span: Span) -> NodeId {
        let chain = &self.tree[self.tree.unbracketed(id)];
        if let ExprKind::Chain(first, links) = &chain.kind
            && let [before @ .., last] = &links[..]
            && last.operator == Operator::Divide
            && rounding != Unary::Round
            && self.tree.rules.division == Division::Exact
        {
            let (left, right) = (self.arithmetic(*first, before), self.operand(last.operand));
            return self.rounded_quotient(rounding, left, right, chain.span);
        }
        match self.number(id) {
            number if self.is_real(number) => self.unary(number, rounding, Type::INTEGER, span),
            number if self.ty(number) == Type::BOOLEAN => {
                self.unary(number, Unary::Sign, Type::INTEGER, span)
            }
            number => number,
        }
    }

    pub(super) fn chain(&mut self, id: ExprId, first: ExprId, links: &[syntax::Link]) -> NodeId {
        let span = self.tree[id].span;
        let Some(link) = links.first() else { return self.lower(first) };
        let any = |test: &dyn Fn(&syntax::Link) -> bool| links.iter().any(test);
        match link.operator {
            Operator::And | Operator::Or => self.logic(first, links),
            Operator::Power => self.power(first, link.operand, span),
            Operator::Tally(compare) => self.tally(first, compare, link.operand, span),
            Operator::Compare(_) => {
                let (left, right) = (self.number(first), self.number(link.operand));
                self.binary(link.operator, left, right, span)
            }
            _ if any(&|link| {
                matches!(link.operator, Operator::AddToEach | Operator::SubtractFromEach)
            }) =>
            {
                self.with_spill(span, |this| this.sum_with_each(id))
            }
            operator
                if operator.rank() == Rank::Sum && any(&|link| self.is_extreme(link.operand)) =>
            {
                self.with_spill(span, |this| this.arithmetic(first, links))
            }
            _ => self.arithmetic(first, links),
        }
    }

    /// A sum or a product, as one flat chain.
    fn arithmetic(&mut self, first: ExprId, links: &[syntax::Link]) -> NodeId {
        let (terms_before, spilled_before) = (self.dice_terms, self.spilled_terms());
        let mut value = self.operand(first);
        for (index, link) in links.iter().enumerate() {
            if self.dice_terms > terms_before {
                self.warn_of_double_sign(link);
            }
            let right = self.summand(link, spilled_before);
            let span = self.tree[first].span.to(self.tree[link.operand].span);
            self.growing = (index > 0).then_some(value);
            value = self.binary(link.operator, value, right, span);
            self.growing = None;
        }
        value
    }

    fn warn_of_double_sign(&mut self, link: &syntax::Link) {
        let operand = self.tree[link.operand].span;
        let signs = link.span.to(operand).text(self.source).chars().take(2);
        let doubled = |sign: &[char]| signs.clone().filter(|c| sign.contains(c)).count() == 2;
        if link.span.end == operand.start
            && (doubled(&['+', '＋']) || doubled(&['-', '−', '–', '－']))
        {
            self.report(
                Diagnostic::new(
                    Code::DoubleSign,
                    link.span.to(operand),
                    "the second sign belongs to the number, so this adds it once",
                )
                .hint(format!(
                    "`dialect {}` applies it to each die",
                    DialectRules::name_of_one_with(|rules| rules.per_die_arithmetic)
                ))
                .fix("if that is meant", &[(link.span.after(), " ")]),
            );
        }
    }
}
