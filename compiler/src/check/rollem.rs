//! Rollem's entries: in that dialect every value carries a list, which `++` and `--` change and
//! `>>` and `<<` count. All of it runs under a spill.

use super::Checker;
use super::names::Bound;
use crate::ir::*;
use crate::syntax::{self, ExprId, ExprKind, Operator, Prefix, Rank};
use crate::{Code, Diagnostic, Span};

/// Some entries: those of a pool or a single number, after some arithmetic.
#[derive(Clone)]
struct Part {
    source: Bound,
    is_dice: bool,
    adjustments: Vec<(Operator, Bound)>,
}

struct Carried {
    total: Bound,
    parts: Vec<Part>,
    subtracts_dice: bool,
}

impl Checker<'_> {
    pub(super) fn sum_with_each(&mut self, id: ExprId) -> NodeId {
        let total = self.carried(id).total;
        self.load(total, self.tree[id].span)
    }

    pub(super) fn tally_entries(
        &mut self,
        left: ExprId,
        compare: Compare,
        right: ExprId,
        span: Span,
    ) -> NodeId {
        if self.carrying_chain(left).is_none() {
            let value = self.lower(left);
            let pool = match self.ty(value) {
                Type::Pool(_, Scored::No) | Type::List(_) | Type::Unknown => value,
                _ => self.single_entry(value),
            };
            let against = self.number(right);
            return self.count_where(pool, compare, against, span);
        }
        self.with_spill(span, |this| {
            let parts = this.carried(left).parts;
            let against = this.number(right);
            let against = this.derive(against);
            this.add_up(&parts, span, |this, part| {
                let (pool, against) = (this.part_as_pool(part, span), this.load(against, span));
                this.count_where(pool, compare, against, span)
            })
        })
    }

    fn add_up(
        &mut self,
        parts: &[Part],
        span: Span,
        count: impl Fn(&mut Self, &Part) -> NodeId,
    ) -> NodeId {
        let mut sum = self.integer(0, span);
        for part in parts {
            let count = count(self, part);
            self.growing = Some(sum);
            sum = self.binary(Operator::Add, sum, count, span);
            self.growing = None;
        }
        sum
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

    fn part_as_pool(&mut self, part: &Part, span: Span) -> NodeId {
        let mut pool = self.load(part.source, span);
        if !self.ty(pool).has_entries() {
            pool = self.single_entry(pool);
        }
        let (mut steps, mut real) = (Vec::new(), self.is_real(pool));
        let mut bindings = Vec::new();
        for &(operator, by) in &part.adjustments {
            let mut by = self.load(by, span);
            if !real && (self.is_real(by) || operator == Operator::Divide) {
                steps.push(Modifier::Widen);
                real = true;
            }
            by = if real { self.real(by) } else { by };
            let forms = match operator {
                Operator::AddToEach => [Binary::Add, Binary::AddReal],
                Operator::SubtractFromEach => [Binary::Subtract, Binary::SubtractReal],
                Operator::Multiply => [Binary::Multiply, Binary::MultiplyReal],
                _ => [Binary::DivideReal; 2],
            };
            steps.push(Modifier::Adjust(forms[usize::from(real)], self.arg(by, &mut bindings)));
        }
        let ty = Type::Pool(if real { Kind::Real } else { Kind::Integer }, Scored::No);
        let steps = steps.into_iter().map(|effect| Step { modifier: effect, span }).collect();
        let adjusted = self.ir.add(NodeKind::Modify(pool, steps), ty, span);
        self.block(bindings, adjusted, span)
    }

    /// Binds a value that is computed from spilled rolls.
    fn derive(&mut self, value: NodeId) -> Bound {
        let (bound, binding) = self.bind(value);
        self.spill.get_or_insert_default().derived.extend(binding);
        bound
    }

    fn carrying_chain(&self, id: ExprId) -> Option<ExprId> {
        let id = self.tree.unbracketed(id);
        let ExprKind::Chain(_, links) = &self.tree[id].kind else { return None };
        links
            .iter()
            .all(|link| matches!(link.operator.rank(), Rank::Sum | Rank::Product))
            .then_some(id)
    }

    fn carried(&mut self, id: ExprId) -> Carried {
        match self.carrying_chain(id).map(|chain| &self.tree[chain].kind) {
            Some(ExprKind::Chain(first, links)) => crate::recurse(|| {
                let from = self.spilled_terms();
                let first = self.carried(*first);
                links.iter().fold(first, |left, link| self.carry(left, link, from))
            }),
            _ => self.carried_by_operand(id),
        }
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
        let part = Part { source: pool.unwrap_or(total), is_dice, adjustments: Vec::new() };
        let negated = matches!(inner, ExprKind::Prefix(Prefix::Minus, _));
        Carried {
            total,
            parts: vec![part],
            subtracts_dice: negated && self.dice_terms > terms_before,
        }
    }

    fn carry(&mut self, mut left: Carried, link: &syntax::Link, from: usize) -> Carried {
        let (operator, span) = (link.operator, link.span.to(self.tree[link.operand].span));
        if !self.has_room(span) {
            return Carried { total: Bound::Unknown, ..left };
        }
        let plain = |total| Part { source: total, is_dice: false, adjustments: Vec::new() };
        let right = if self.is_extreme(link.operand) {
            let value = self.summand(link, from);
            let total = self.derive(value);
            Carried { total, parts: vec![plain(total)], subtracts_dice: false }
        } else {
            self.carried(link.operand)
        };
        let mut amount = self.load(right.total, span);
        let per_die = matches!(operator, Operator::AddToEach | Operator::SubtractFromEach);
        if per_die {
            let dice = self.kept_dice(&left, link);
            amount = self.binary(Operator::Multiply, dice, amount, span);
        }
        let total = self.load(left.total, span);
        let total = self.binary(operator, total, amount, span);
        left.total = self.derive(total);

        match operator {
            Operator::Add => {
                left.parts.extend(right.parts);
                left.subtracts_dice |= right.subtracts_dice;
            }
            Operator::Subtract => {
                let (zero, amount) = (self.integer(0, span), self.load(right.total, span));
                let negated = self.binary(Operator::Subtract, zero, amount, span);
                left.parts.push(plain(self.derive(negated)));
                left.subtracts_dice |=
                    right.subtracts_dice || right.parts.iter().any(|part| part.is_dice);
            }
            Operator::Remainder | Operator::DivideUp => left.parts = vec![plain(left.total)],
            _ if self.spend_code(4 * left.parts.len(), span) => {
                let adjusted = left.parts.iter_mut().filter(|part| part.is_dice || !per_die);
                adjusted.for_each(|part| part.adjustments.push((operator, right.total)));
            }
            _ => left.parts.truncate(1),
        }
        left
    }

    fn kept_dice(&mut self, left: &Carried, link: &syntax::Link) -> NodeId {
        let (symbol, span) = (link.operator.symbol(), link.span);
        let dice: Vec<Part> = left
            .parts
            .iter()
            .filter(|part| part.is_dice)
            .map(|part| Part { adjustments: Vec::new(), ..*part })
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
        self.add_up(&dice, span, |this, part| {
            let pool = this.load(part.source, span);
            this.query(pool, Query::Count, span)
        })
    }
}
