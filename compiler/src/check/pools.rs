//! The functions that make a pool: `pool`, `filter`, `map`, `without` and `deal`.

use dicevm_vm::word::to_real;

use super::arguments::test_on_integers;
use super::chain::Forms;
use super::names::Bound;
use super::{Checker, INVALID};
use crate::ir::*;
use crate::syntax::{Dice, ExprId, ExprKind, Name, Sides};
use crate::{Code, Diagnostic, Span};

impl Checker<'_> {
    /// Adds a pool with no target, unless one of its parts has an error.
    fn new_pool(&mut self, kind: NodeKind, parts: &[NodeId], span: Span) -> NodeId {
        if parts.iter().any(|&part| self.ty(part) == Type::Unknown) {
            return INVALID;
        }
        let real = parts.iter().any(|&part| self.is_real(part));
        self.ir.add(
            kind,
            Type::Pool(if real { Kind::Real } else { Kind::Integer }, Scored::No),
            span,
        )
    }

    pub(super) fn combine(&mut self, arguments: &[ExprId], span: Span) -> NodeId {
        let mut parts = Vec::new();
        for &argument in arguments {
            let mut part = self.lower(argument);
            if !self.ty(part).has_entries() {
                let span = self.tree[argument].span;
                let number = self.numeric_at(part, span);
                part = self.new_pool(NodeKind::Members(vec![number]), &[number], span);
            }
            parts.push(part);
        }
        self.new_pool(NodeKind::Combine(parts.clone()), &parts, span)
    }

    pub(super) fn without(&mut self, id: ExprId, pool: ExprId, others: ExprId) -> NodeId {
        let parts = [pool, others].map(|part| self.pool(part, "without"));
        let node = self.new_pool(NodeKind::Without(parts[0], parts[1]), &parts, self.tree[id].span);
        self.showing(node, id)
    }

    #[inline(never)]
    pub(super) fn map(&mut self, id: ExprId, pool: ExprId, name: &Name, body: ExprId) -> NodeId {
        let (pool, entry) = (self.pool(pool, "map"), self.new_local());
        let is_known = self.ty(pool) != Type::Unknown;
        let kind = self.ty(pool).kind();
        let body = self.conditionally(|this| {
            this.set_name(name, if is_known { Bound::Number(entry, kind) } else { Bound::Unknown });
            this.number(body)
        });
        if !is_known {
            return INVALID;
        }
        let node = self.mapped(pool, entry, body, self.tree[id].span);
        self.showing(node, id)
    }

    pub(super) fn mapped(
        &mut self,
        pool: NodeId,
        entry: Local,
        body: NodeId,
        span: Span,
    ) -> NodeId {
        self.new_pool(NodeKind::Map { pool, entry, body }, &[body], span)
    }

    pub(super) fn filter(&mut self, id: ExprId, pool: ExprId, test: ExprId) -> NodeId {
        let (pool, span) = (self.pool(pool, "filter"), self.tree[id].span);
        let Some(test) = self.test(test, "filter") else { return INVALID };
        if self.ty(test.against) == Type::Unknown {
            return INVALID;
        }
        let node = self.filter_by(pool, test, span);
        self.showing(node, id)
    }

    pub(super) fn filter_by(
        &mut self,
        pool: NodeId,
        Test { compare, against }: Test<NodeId>,
        span: Span,
    ) -> NodeId {
        // Unlike a count, the result shows the kind of its entries, so integers are never widened.
        match (self.is_real(pool), self.is_real(against), self.ir.constant(against)) {
            (true, ..) => {
                let against = self.real(against);
                self.filtered(pool, Test { compare, against }, span)
            }
            (false, false, _) => self.filtered(pool, Test { compare, against }, span),
            (false, true, Some(word)) => self.filtered_by_real(pool, compare, to_real(word), span),
            (false, true, None) => self.filtered_by_rounding(pool, compare, against, span),
        }
    }

    fn filtered(&mut self, pool: NodeId, test: Test<NodeId>, span: Span) -> NodeId {
        self.new_pool(NodeKind::Filter(pool, test), &[pool], span)
    }

    /// The integers that pass a comparison with a constant real.
    fn filtered_by_real(
        &mut self,
        pool: NodeId,
        compare: Compare,
        real: f64,
        span: Span,
    ) -> NodeId {
        let Test { compare, against } = test_on_integers(compare, real);
        let against = self.integer(against, span);
        self.filtered(pool, Test { compare, against }, span)
    }

    /// The integers that pass a comparison with a computed real.
    fn filtered_by_rounding(
        &mut self,
        pool: NodeId,
        compare: Compare,
        real: NodeId,
        span: Span,
    ) -> NodeId {
        let rounding = match compare {
            Compare::Greater | Compare::AtMost => Unary::Floor,
            Compare::Less | Compare::AtLeast => Unary::Ceil,
            Compare::Equal | Compare::NotEqual => {
                return self.filtered_by_equality(pool, compare, real, span);
            }
        };
        let against = self.unary(real, rounding, Type::INTEGER, span);
        self.filtered(pool, Test { compare, against }, span)
    }

    /// No rounding serves `==` or `!=`, so this chooses between the test for a whole number and the
    /// one that all fractions share.
    fn filtered_by_equality(
        &mut self,
        pool: NodeId,
        compare: Compare,
        real: NodeId,
        span: Span,
    ) -> NodeId {
        const ANY_FRACTION: f64 = 0.5;
        let ((pool, pool_binding), (real, real_binding)) = (self.bind(pool), self.bind(real));
        let [below, above, against] = [Unary::Floor, Unary::Ceil, Unary::Floor].map(|op| {
            let real = self.load(real, span);
            self.unary(real, op, Type::INTEGER, span)
        });
        let equal = Forms::by_order(Binary::Compare(Compare::Equal));
        let condition = self.apply(equal, below.into(), above, span).node;
        let pools = [(); 2].map(|()| self.load(pool, span));
        let then = self.filtered(pools[0], Test { compare, against }, span);
        let otherwise = self.filtered_by_real(pools[1], compare, ANY_FRACTION, span);
        let chosen = self.new_pool(NodeKind::If { condition, then, otherwise }, &[then], span);
        self.block(pool_binding.into_iter().chain(real_binding).collect(), chosen, span)
    }

    pub(super) fn deal(&mut self, id: ExprId, count_expr: ExprId, deck: ExprId) -> NodeId {
        let (span, limits) = (self.tree[id].span, self.options.limits);
        let mut bindings = Vec::new();
        self.dice_terms += 1;
        let count =
            self.bounded(count_expr, |count| limits.check_count(count).err(), &mut bindings);
        let Some(dice) = self.plain_die(deck) else { return INVALID };
        let mut die = self.die(&dice.sides, span, &mut bindings);
        if let (Die::Weighted(_), Some(faces)) = (&die, die.listed_values()) {
            die = Die::Listed(faces.into());
        }
        if let (Some(count), Some(cards)) = (count.constant(), faces_of(&die))
            && let Err(fault) = limits.check_hand(count, cards)
        {
            self.report_certain_fault(fault, self.tree[count_expr].span);
        }
        let shows_sides = self.tree.has_computed_sides(dice).then_some(id);
        let deal = Deal { count, die, shows_sides };
        let node = self.new_pool(NodeKind::Deal(Box::new(deal)), &[], span);
        self.showing(node, id);
        self.block(bindings, node, span)
    }
}

impl<'a> Checker<'a> {
    /// The die that describes a deck.
    fn plain_die(&mut self, id: ExprId) -> Option<&'a Dice> {
        let tree = self.tree;
        let expr = &tree[tree.unbracketed(id)];
        let refusal = |problem: &str| {
            Diagnostic::new(Code::WrongType, expr.span, format!("a deck {problem}"))
                .hint("it has a card for each face, as in `deal(5, d52)` or `deal(5, d{1..13:4})`")
        };
        let ExprKind::Dice(dice) = &expr.kind else {
            self.lower(id);
            if !matches!(expr.kind, ExprKind::Error(_)) {
                self.report(refusal("is one die, written in place"));
            }
            return None;
        };
        if dice.count.is_some_and(|count| !matches!(tree[count].kind, ExprKind::Integer(1))) {
            self.report(refusal("is a single die"));
        } else if !dice.modifiers.is_empty() {
            self.report(refusal("is a die with no modifiers"));
        } else if dice.sides == Sides::WithCheckDigit {
            self.report(refusal("cannot have a check digit"));
        } else {
            return Some(dice);
        }
        None
    }
}

/// How many faces a die has, if that is known.
fn faces_of(die: &Die) -> Option<u32> {
    match die {
        Die::Numbered(sides) => sides.constant()?.try_into().ok(),
        Die::Listed(faces) => faces.len().try_into().ok(),
        Die::Ranged(runs) => Some(runs.len()),
        Die::Weighted(_) => None,
    }
}
