//! Numbers and their operators: which conversions and which instructions each one needs.

use super::Checker;
use super::chain::{Forms, Partial};
use crate::ir::*;
use crate::syntax::{self, ExprId, ExprKind, Operator, Prefix};
use crate::{Claim, Code, Diagnostic, DialectRules, Division, Remainder, Span};

impl Checker<'_> {
    /// Lowers an expression that has to be a number.
    pub(super) fn number(&mut self, id: ExprId) -> NodeId {
        let value = self.lower(id);
        self.numeric_at(value, self.tree[id].span)
    }

    pub(super) fn numeric(&mut self, value: NodeId) -> NodeId {
        self.numeric_at(value, self.ir[value].span)
    }

    /// Lowers an expression that has to be a number or a text.
    pub(super) fn single_value(&mut self, id: ExprId) -> NodeId {
        let value = self.lower(id);
        if self.ty(value) == Type::TEXT {
            value
        } else {
            self.numeric_at(value, self.tree[id].span)
        }
    }

    /// A pool as its total. A list or a text is an error.
    pub(super) fn numeric_at(&mut self, value: NodeId, span: Span) -> NodeId {
        let stored_total = if let NodeKind::Fetch(shelf) = self.ir[value].kind {
            self.totals[shelf.0 as usize]
        } else {
            None
        };
        match (self.ty(value), stored_total) {
            (Type::TEXT, _) => self.refuse(
                Diagnostic::new(
                    Code::WrongType,
                    span,
                    "this is a text, and a number is needed here",
                )
                .hint("a table gives each text a number: `table(…, \"hit\": 1, else: 0)`"),
            ),
            (Type::Number(_) | Type::Unknown, _) => value,
            // The fetch is replaced, so that a pool of which only the total is used needs no shelf.
            (Type::Pool(kind, _), Some(total)) => {
                let node = self.ir.node_mut(value);
                (node.kind, node.ty) = (NodeKind::Load(total), Type::Number(kind));
                value
            }
            (Type::Pool(kind, _), None) => {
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

    /// A number that has to be whole when it runs.
    pub(super) fn whole(&mut self, id: ExprId) -> NodeId {
        let number = self.number(id);
        if self.is_real(number) {
            self.unary(number, Unary::ToWhole, Type::INTEGER, self.tree[id].span)
        } else {
            number
        }
    }

    /// A quotient that is rounded down or up. On integers this is one exact instruction.
    fn rounded_quotient(
        &mut self,
        rounding: Unary,
        left: Partial,
        right: NodeId,
        span: Span,
    ) -> Partial {
        let exact = if rounding == Unary::Floor { Binary::FloorDivide } else { Binary::CeilDivide };
        let quotient = self.apply(Forms::new(exact, Binary::DivideReal), left, right, span);
        if self.is_real(quotient.node) {
            self.link(quotient, Action::Unary(rounding), Type::INTEGER, span)
        } else {
            quotient
        }
    }

    /// An operator of a sum or a product.
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Partial,
        right: NodeId,
        span: Span,
    ) -> Partial {
        let forms = match operator {
            Operator::Divide if self.tree.rules.division == Division::RoundedDown => {
                return self.rounded_quotient(Unary::Floor, left, right, span);
            }
            Operator::DivideUp => return self.rounded_quotient(Unary::Ceil, left, right, span),
            Operator::Add | Operator::AddToEach => Forms::ADD,
            Operator::Subtract | Operator::SubtractFromEach => Forms::SUBTRACT,
            Operator::Multiply => Forms::MULTIPLY,
            Operator::Divide => Forms::DIVIDE,
            Operator::DivideDown if self.needs_binary_form(right) => {
                let forms = Forms::new(Binary::FloorDivide, Binary::FloorDivideReal);
                let quotient = self.apply(forms, left, right, span);
                return self.link(quotient, Action::Unary(Unary::Floor), Type::INTEGER, span);
            }
            Operator::DivideDown => return self.rounded_quotient(Unary::Floor, left, right, span),
            Operator::Remainder => match self.tree.rules.remainder {
                Remainder::FlooredInBinary if self.needs_binary_form(right) => {
                    Forms::new(Binary::Remainder, Binary::ModuloReal)
                }
                Remainder::Floored | Remainder::FlooredInBinary => Forms::REMAINDER,
                Remainder::Truncated => {
                    Forms::new(Binary::TruncRemainder, Binary::TruncRemainderReal)
                }
            },
            Operator::Or
            | Operator::And
            | Operator::Compare(_)
            | Operator::Tally(_)
            | Operator::Power => {
                unreachable!("the operators of a chain have one rank")
            }
        };
        self.apply(forms, left, right, span)
    }

    /// Whether it matters that a division by this is exact in binary. For a divisor whose multiples
    /// are all exact, the usual operators give the same, and have kernels.
    fn needs_binary_form(&self, divisor: NodeId) -> bool {
        self.is_real(divisor)
            && !self.ir.constant(divisor).is_some_and(|word| has_exact_multiples(to_real(word)))
    }

    /// An integer only for an integer base and a literal exponent, which has no sign.
    pub(super) fn power(&mut self, base: ExprId, exponent: ExprId, span: Span) -> NodeId {
        let literal =
            matches!(self.tree[self.tree.unbracketed(exponent)].kind, ExprKind::Integer(_));
        let (base, exponent) = (self.operand(base), self.operand(exponent));
        let base = if literal { base } else { self.real(base) };
        self.apply(Forms::POWER, base.into(), exponent, span).node
    }

    pub(super) fn prefix(&mut self, prefix: Prefix, operand: ExprId, span: Span) -> NodeId {
        if prefix == Prefix::Not {
            let condition = self.condition(operand);
            return self.unary(condition, Unary::Not, Type::BOOLEAN, span);
        }
        let number = self.operand(operand);
        if prefix == Prefix::Plus {
            return self.boolean_as_integer(number, span);
        }
        let ty = if self.is_real(number) { Type::REAL } else { Type::INTEGER };
        self.unary(number, Unary::Negate, ty, span)
    }

    /// `sign` leaves 0 and 1 as they are, so all that it changes is the type.
    pub(super) fn boolean_as_integer(&mut self, number: NodeId, span: Span) -> NodeId {
        if self.ty(number) == Type::BOOLEAN {
            self.unary(number, Unary::Sign, Type::INTEGER, span)
        } else {
            number
        }
    }

    /// `floor`, `ceil` or `round` of an expression.
    pub(super) fn rounded(&mut self, rounding: Unary, id: ExprId, span: Span) -> NodeId {
        let chain = &self.tree[self.tree.unbracketed(id)];
        // `floor(a/b)` of integers needs no reals, and so is exact however large they are.
        if let ExprKind::Chain(first, links) = &chain.kind
            && let [before @ .., last] = &links[..]
            && last.operator == Operator::Divide
            && matches!(rounding, Unary::Floor | Unary::Ceil)
            && self.tree.rules.division == Division::Exact
        {
            let (left, right) = (self.arithmetic(*first, before), self.operand(last.operand));
            return self.rounded_quotient(rounding, left.into(), right, chain.span).node;
        }
        let number = self.number(id);
        if self.is_real(number) {
            self.unary(number, rounding, Type::INTEGER, span)
        } else {
            self.boolean_as_integer(number, span)
        }
    }

    pub(super) fn rounded_half_up(&mut self, id: ExprId, span: Span) -> NodeId {
        let number = self.number(id);
        if !self.is_real(number) {
            return self.boolean_as_integer(number, span);
        }
        let half = self.ir.add(NodeKind::Constant(from_real(0.5)), Type::REAL, span);
        let raised = self.apply(Forms::ADD, number.into(), half, span);
        self.link(raised, Action::Unary(Unary::Floor), Type::INTEGER, span).node
    }

    /// Operators of one rank.
    #[inline(never)]
    pub(super) fn chain(&mut self, id: ExprId, first: ExprId, links: &[syntax::Link]) -> NodeId {
        let span = self.tree[id].span;
        let Some(link) = links.first() else { return self.lower(first) };
        match link.operator {
            Operator::And | Operator::Or => self.logic(first, links),
            Operator::Power => self.power(first, link.operand, span),
            Operator::Tally(compare) => self.tally(first, compare, link.operand, span),
            Operator::Compare(compare) => self.comparison(first, compare, link, span),
            Operator::Multiply
            | Operator::Divide
            | Operator::DivideUp
            | Operator::DivideDown
            | Operator::Remainder => self.arithmetic(first, links),
            Operator::Add
            | Operator::Subtract
            | Operator::AddToEach
            | Operator::SubtractFromEach => {
                if links.iter().any(|link| link.operator.is_per_die()) {
                    self.hoisting(span, |this| this.sum_per_die(id))
                } else if links.iter().any(|link| self.is_extreme(link.operand)) {
                    self.hoisting(span, |this| this.arithmetic(first, links))
                } else {
                    self.arithmetic(first, links)
                }
            }
        }
    }

    fn comparison(
        &mut self,
        first: ExprId,
        compare: Compare,
        link: &syntax::Link,
        span: Span,
    ) -> NodeId {
        let sides = [first, link.operand];
        let [left, right] = sides.map(|side| self.single_value(side));
        let types = [self.ty(left), self.ty(right)];
        if let Some(at) = types.iter().position(|&ty| ty == Type::TEXT) {
            if !matches!(types[1 - at], Type::TEXT | Type::Unknown) {
                let message = "a text can be compared only with another text";
                return self.refuse(
                    Diagnostic::new(Code::WrongType, self.tree[sides[1 - at]].span, message)
                        .label("this is not a text")
                        .related(self.tree[sides[at]].span, "the text is"),
                );
            }
            if !matches!(compare, Compare::Equal | Compare::NotEqual) {
                let message = "texts have no order, so only `==` and `!=` compare them";
                return self.refuse(Diagnostic::new(Code::WrongType, link.span, message));
            }
            self.warn_of_unknown_text(sides[0], sides[1]);
            self.warn_of_unknown_text(sides[1], sides[0]);
        }
        self.apply(Forms::by_order(Binary::Compare(compare)), left.into(), right, span).node
    }

    fn warn_of_unknown_text(&mut self, literal: ExprId, other: ExprId) {
        let tree = self.tree;
        if let ExprKind::Text(text) = tree[literal].kind
            && !matches!(tree[other].kind, ExprKind::Text(_))
            && self.context.def_depth == 0
            && let Some(outcomes) = self.outcomes(other, true)
        {
            self.linter().compared_text(text, tree[literal].span, &outcomes, tree);
        }
    }

    /// A sum or a product.
    fn arithmetic(&mut self, first: ExprId, links: &[syntax::Link]) -> NodeId {
        let (terms_before, first_hoisted) = (self.dice_terms, self.hoisted_terms());
        let mut value = Partial::from(self.operand(first));
        for link in links {
            if self.dice_terms > terms_before && self.tree.rules.formulas.is_none() {
                self.warn_of_double_sign(link);
            }
            let right = self.right_operand(link, first_hoisted);
            let span = self.tree[first].span.to(self.tree[link.operand].span);
            value = self.binary(link.operator, value, right, span);
        }
        value.node
    }

    fn warn_of_double_sign(&mut self, link: &syntax::Link) {
        let operand = self.tree[link.operand].span;
        let signs = link.span.to(operand).text(self.source).chars().map(syntax::narrow).take(2);
        let doubled = |sign: &[char]| signs.clone().filter(|c| sign.contains(c)).count() == 2;
        if link.span.end == operand.start && (doubled(&['+']) || doubled(&['-', '−', '–'])) {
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
                .fix("if that is meant", &[(link.span.after(), " ")])
                .claiming(Claim::SameRoll),
            );
        }
    }
}

/// Whether a number has so few binary digits that its everyday multiples need no rounding.
pub(crate) fn has_exact_multiples(divisor: f64) -> bool {
    (divisor * 1024.0).fract() == 0.0
}
