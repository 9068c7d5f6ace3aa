//! Arithmetic on each die, in dialects where every value carries its entries along: `++` and `--`
//! change them, and `>>` and `<<` count them.
//!
//! No list is built when the roll runs. The checker keeps the entries as *bundles*, each a shelved
//! pool or a single number with the operators that have yet to be applied to it. `3d6++1+2 >> 4`
//! has the bundles "the 3d6, each plus 1" and "2". Its total is `total(3d6) + count(3d6) * 1 + 2`,
//! and `>>` adds up a count of each bundle. All of this runs under a hoist.

use super::Checker;
use super::budget::Exprs;
use super::chain::{Forms, Partial};
use super::names::Bound;
use crate::ir::*;
use crate::syntax::{self, ExprId, ExprKind, Operator, Prefix, Rank};
use crate::{Code, Diagnostic, Span};

/// Some entries: those of a pool or a single number, after some arithmetic.
#[derive(Clone)]
struct Bundle {
    source: Bound,
    is_dice: bool,
    adjustments: Vec<(Forms, Bound)>,
}

impl Bundle {
    fn number(source: Bound) -> Self {
        Self { source, is_dice: false, adjustments: Vec::new() }
    }
}

/// A value, and the entries that it carries.
struct Carried {
    total: Bound,
    bundles: Vec<Bundle>,
    /// Subtracted dice are carried only as their total, so they cannot be changed one by one.
    subtracts_dice: bool,
}

impl Checker<'_> {
    /// A sum that has `++` or `--` in it.
    pub(super) fn sum_per_die(&mut self, id: ExprId) -> NodeId {
        let total = self.carried(id).total;
        self.load(total, self.tree[id].span)
    }

    /// The entries of a value that is not a sum or a product: its own, or else its total alone.
    pub(super) fn own_entries(&mut self, id: ExprId) -> NodeId {
        let value = self.lower(id);
        match self.ty(value) {
            Type::Pool(_, Scored::No) | Type::List(_) | Type::Unknown => value,
            Type::Pool(..) | Type::Number(_) => self.single_entry(value),
        }
    }

    /// `>>` or `<<` on a sum or a product.
    pub(super) fn tally_bundles(
        &mut self,
        left: ExprId,
        compare: Compare,
        right: ExprId,
        span: Span,
    ) -> NodeId {
        self.hoisting(span, |this| {
            let bundles = this.carried(left).bundles;
            let against = this.number(right);
            let against = this.derive(against);
            this.add_up(&bundles, span, |this, bundle| {
                let (pool, against) = (this.bundle_as_pool(bundle, span), this.load(against, span));
                this.count_where(pool, compare, against, span)
            })
        })
    }

    fn add_up(
        &mut self,
        bundles: &[Bundle],
        span: Span,
        count: impl Fn(&mut Self, &Bundle) -> NodeId,
    ) -> NodeId {
        let mut sum = Partial::from(self.integer(0, span));
        for bundle in bundles {
            let count = count(self, bundle);
            sum = self.apply(Forms::ADD, sum, count, span);
        }
        sum.node
    }

    fn single_entry(&mut self, value: NodeId) -> NodeId {
        let number = self.numeric(value);
        let kind = if self.is_real(number) { Kind::Real } else { Kind::Integer };
        self.ir.add(
            NodeKind::Members(vec![number]),
            Type::Pool(kind, Scored::No),
            self.ir[number].span,
        )
    }

    fn bundle_as_pool(&mut self, bundle: &Bundle, span: Span) -> NodeId {
        let mut pool = self.load(bundle.source, span);
        if !self.ty(pool).has_entries() {
            pool = self.single_entry(pool);
        }
        let (mut steps, mut real) = (Vec::new(), self.is_real(pool));
        let mut bindings = Vec::new();
        for &(forms, by) in &bundle.adjustments {
            let mut by = self.load(by, span);
            if !real && (self.is_real(by) || forms.on_integers == Binary::Divide) {
                steps.push(Modifier::Widen);
                real = true;
            }
            by = if real { self.real(by) } else { by };
            let op = if real { forms.on_reals } else { forms.on_integers };
            steps.push(Modifier::Adjust(op, self.arg(by, &mut bindings)));
        }
        let ty = Type::Pool(if real { Kind::Real } else { Kind::Integer }, Scored::No);
        let steps = steps.into_iter().map(|modifier| Step { modifier, span }).collect();
        let adjusted = self.ir.add(NodeKind::Modify(pool, steps), ty, span);
        self.block(bindings, adjusted, span)
    }

    /// Binds a value that is computed from hoisted rolls.
    fn derive(&mut self, value: NodeId) -> Bound {
        let (bound, binding) = self.bind(value);
        self.open_hoist().derived.extend(binding);
        bound
    }

    /// The sum or product inside any brackets. Other operators give a plain number.
    pub(super) fn carrying_chain(&self, id: ExprId) -> Option<ExprId> {
        let id = self.tree.unbracketed(id);
        let ExprKind::Chain(_, links) = &self.tree[id].kind else { return None };
        links
            .iter()
            .all(|link| matches!(link.operator.rank(), Rank::Sum | Rank::Product))
            .then_some(id)
    }

    fn carried(&mut self, id: ExprId) -> Carried {
        let chain = self.carrying_chain(id).map(|chain| &self.tree[chain].kind);
        let Some(ExprKind::Chain(first, links)) = chain else { return self.carried_by_operand(id) };
        crate::recurse(|| {
            let first_term = self.hoisted_terms();
            let first = self.carried(*first);
            links.iter().fold(first, |left, link| self.carry(left, link, first_term))
        })
    }

    fn carried_by_operand(&mut self, id: ExprId) -> Carried {
        let (terms_before, value) = (self.dice_terms, self.lower(id));
        let inner = &self.tree[self.tree.unbracketed(id)].kind;
        let (pool, value) = match (&self.ir[value].kind, self.ty(value)) {
            (&NodeKind::Fetch(shelf), ty @ Type::Pool(_, Scored::No)) => {
                (Some(Bound::Pool(shelf, ty)), value)
            }
            // A group with no modifiers is on no shelf yet.
            (_, Type::Pool(_, Scored::No)) => {
                let pool = self.derive(value);
                (Some(pool), self.load(pool, self.tree[id].span))
            }
            _ => (None, value),
        };
        let number = self.arithmetic_operand(value, self.tree[id].span);
        let total = self.derive(number);
        let is_dice = pool.is_some() || self.ty(value) == Type::Unknown;
        let bundle = Bundle { source: pool.unwrap_or(total), is_dice, adjustments: Vec::new() };
        let negated = matches!(inner, ExprKind::Prefix(Prefix::Minus, _));
        Carried {
            total,
            bundles: vec![bundle],
            subtracts_dice: negated && self.dice_terms > terms_before,
        }
    }

    /// Applies one operator to a total and its entries.
    fn carry(&mut self, mut left: Carried, link: &syntax::Link, first_term: usize) -> Carried {
        let (operator, span) = (link.operator, link.span.to(self.tree[link.operand].span));
        if !self.has_room(span) {
            return Carried { total: Bound::Unknown, ..left };
        }
        let right = if self.is_extreme(link.operand) {
            let value = self.right_operand(link, first_term);
            let total = self.derive(value);
            Carried { total, bundles: vec![Bundle::number(total)], subtracts_dice: false }
        } else {
            self.carried(link.operand)
        };
        let mut amount = self.load(right.total, span);
        if operator.is_per_die() {
            let dice = self.kept_dice(&left, link);
            amount = self.apply(Forms::MULTIPLY, dice.into(), amount, span).node;
        }
        let total = self.load(left.total, span);
        let total = self.binary(operator, total.into(), amount, span).node;
        left.total = self.derive(total);
        self.carry_entries(left, operator, right, span)
    }

    fn carry_entries(
        &mut self,
        mut left: Carried,
        operator: Operator,
        right: Carried,
        span: Span,
    ) -> Carried {
        let forms = match operator {
            Operator::AddToEach => Forms::ADD,
            Operator::SubtractFromEach => Forms::SUBTRACT,
            Operator::Multiply => Forms::MULTIPLY,
            Operator::Divide => Forms::DIVIDE,
            Operator::Add => {
                left.bundles.extend(right.bundles);
                left.subtracts_dice |= right.subtracts_dice;
                return left;
            }
            Operator::Subtract => {
                let (zero, amount) = (self.integer(0, span), self.load(right.total, span));
                let negated = self.apply(Forms::SUBTRACT, zero.into(), amount, span).node;
                left.bundles.push(Bundle::number(self.derive(negated)));
                left.subtracts_dice |=
                    right.subtracts_dice || right.bundles.iter().any(|bundle| bundle.is_dice);
                return left;
            }
            // The rest leave nothing but their result.
            Operator::Remainder
            | Operator::DivideUp
            | Operator::DivideDown
            | Operator::Power
            | Operator::Compare(_)
            | Operator::Tally(_)
            | Operator::And
            | Operator::Or => return Carried { bundles: vec![Bundle::number(left.total)], ..left },
        };
        // Each bundle gets a copy of the operator, so the code can grow as the square of the text.
        if !self.spend(Exprs(4 * left.bundles.len()), span) {
            left.bundles.truncate(1);
            return left;
        }
        for bundle in
            left.bundles.iter_mut().filter(|bundle| bundle.is_dice || !operator.is_per_die())
        {
            bundle.adjustments.push((forms, right.total));
        }
        left
    }

    /// How many dice a `++` or `--` applies to.
    fn kept_dice(&mut self, left: &Carried, link: &syntax::Link) -> NodeId {
        let (symbol, span) = (link.operator.symbol(), link.span);
        let dice: Vec<Bundle> = left
            .bundles
            .iter()
            .filter(|bundle| bundle.is_dice)
            .map(|bundle| Bundle { adjustments: Vec::new(), ..*bundle })
            .collect();
        if dice.is_empty() || left.subtracts_dice {
            let problem = if dice.is_empty() { "there are none" } else { "some are subtracted" };
            let message = format!("`{symbol}` changes each die on its left, and {problem}");
            let spaced = format!("{0} {0}", &symbol[..1]);
            return self.refuse(
                Diagnostic::new(Code::NoDice, span, message)
                    .fix("for two separate signs", &[(span, &spaced)]),
            );
        }
        self.add_up(&dice, span, |this, bundle| {
            let pool = this.load(bundle.source, span);
            this.query(pool, Query::Count, span)
        })
    }
}
