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
        let node = self.new_pool(NodeKind::Map { pool, entry, body }, &[body], self.tree[id].span);
        self.showing(node, id)
    }

    pub(super) fn filter(&mut self, id: ExprId, pool: ExprId, test: ExprId) -> NodeId {
        let (pool, span) = (self.pool(pool, "filter"), self.tree[id].span);
        let Some(Test { compare, against }) = self.test(test, "filter") else { return INVALID };
        if self.ty(against) == Type::Unknown {
            return INVALID;
        }
        // Unlike a count, the result shows the kind of its entries, so integers are never widened.
        let test = match (self.is_real(pool), self.is_real(against), self.ir.constant(against)) {
            (true, ..) => Test { compare, against: self.real(against) },
            (false, false, _) => Test { compare, against },
            (false, true, Some(word)) => {
                let Test { compare, against: whole } = test_on_integers(compare, to_real(word));
                Test { compare, against: self.integer(whole, self.ir[against].span) }
            }
            (false, true, None) => self.rounded_test(compare, against),
        };
        let node = self.new_pool(NodeKind::Filter(pool, test), &[pool], span);
        self.showing(node, id)
    }

    /// The test that the same integers pass as pass a comparison with a computed real.
    fn rounded_test(&mut self, compare: Compare, real: NodeId) -> Test<NodeId> {
        let span = self.ir[real].span;
        let against = match compare {
            Compare::Greater | Compare::AtMost => {
                self.unary(real, Unary::Floor, Type::INTEGER, span)
            }
            Compare::Less | Compare::AtLeast => self.unary(real, Unary::Ceil, Type::INTEGER, span),
            Compare::Equal | Compare::NotEqual => {
                let (bound, binding) = self.bind(real);
                let [below, above, then] = [Unary::Floor, Unary::Ceil, Unary::Floor].map(|op| {
                    let real = self.load(bound, span);
                    self.unary(real, op, Type::INTEGER, span)
                });
                let equal = Forms::by_order(Binary::Compare(Compare::Equal));
                let condition = self.apply(equal, below.into(), above, span).node;
                // A fraction equals no entry, so it becomes a number at the very edge of the range.
                let otherwise = self.integer(Word::MAX, span);
                let whole = NodeKind::If { condition, then, otherwise };
                let whole = self.ir.add(whole, Type::INTEGER, span);
                self.block(binding.into_iter().collect(), whole, span)
            }
        };
        Test { compare, against }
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
        let node = self.new_pool(NodeKind::Deal(Box::new(Deal { count, die })), &[], span);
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
