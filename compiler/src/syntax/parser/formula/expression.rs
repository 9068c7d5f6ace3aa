//! The operators of a formula. Each method also takes the spaces after what it has read.

use super::lexer::Piece;
use super::{Read, Reader};
use crate::Span;
use crate::formulas::Comparisons;
use crate::ir::Compare;
use crate::syntax::{Class, ExprId, ExprKind, Link, Operator, Prefix, Rank};

impl Reader<'_, '_> {
    pub fn expression(&mut self) -> Read<ExprId> {
        let first_expr = self.parser.tree.exprs.len();
        let left = self.chain(Rank::Sum)?;
        match self.peek().0 {
            Piece::Compare(_) if self.tool.comparisons != Comparisons::OfTotals => {
                Err(self.no_comparisons(left, first_expr).into())
            }
            _ => self.comparisons(left),
        }
    }

    /// They chain from the left, so each one holds all those before it.
    fn comparisons(&mut self, left: ExprId) -> Read<ExprId> {
        let (Piece::Compare(compare), len) = self.peek() else { return Ok(left) };
        match (compare, &self.rest()[..len]) {
            (Compare::Equal, "=") => return Err(self.respelt(len, Some("==")).into()),
            (Compare::NotEqual, "<>") => return Err(self.respelt(len, Some("!=")).into()),
            _ => {}
        }
        self.nested(|this| {
            let link = this.link(Operator::Compare(compare))?;
            let compared = this.join(left, vec![link]);
            this.comparisons(compared)
        })
    }

    /// A sum or a product.
    fn chain(&mut self, rank: Rank) -> Read<ExprId> {
        let first = if rank == Rank::Sum { self.chain(Rank::Product) } else { self.signed() }?;
        let mut links = Vec::new();
        while let Some(operator) = self.operator()?.filter(|operator| operator.rank() == rank) {
            links.push(self.link(operator)?);
        }
        Ok(if links.is_empty() { first } else { self.join(first, links) })
    }

    /// The operator that comes next, unless it starts a comment.
    fn operator(&mut self) -> Read<Option<Operator>> {
        let (piece, len) = self.peek();
        let has = |operator| self.tool.operators.contains(&operator);
        if piece == Piece::Caret {
            return Err(self.respelt(len, has(Operator::Power).then_some("**")).into());
        }
        let Piece::Operator(operator) = piece else { return Ok(None) };
        let is_foreign =
            matches!(operator, Operator::Power | Operator::DivideDown) && !has(operator);
        if self.at_emphasis() || self.chat_only().is_some() {
            Ok(None)
        } else if is_foreign {
            Err(self.respelt(len, None).into())
        } else {
            Ok(Some(operator))
        }
    }

    /// Whether a comment such as `*sneak attack*` comes next.
    fn at_emphasis(&mut self) -> bool {
        let rest = self.rest();
        let words = rest.trim_start_matches('*');
        let is_starred = words.len() < rest.len() && words.starts_with(char::is_alphabetic);
        self.tool.trailing_words && self.is_spaced && is_starred && !self.starts_operand(words)
    }

    /// Takes an operator, and an operand that holds only tighter ones.
    fn link(&mut self, operator: Operator) -> Read<Link> {
        let span = self.take(Class::Infix(operator.rank()));
        let operand = match operator.rank() {
            Rank::Product | Rank::Power => self.signed(),
            Rank::Sum => self.chain(Rank::Product),
            Rank::Or | Rank::And | Rank::Not | Rank::Compare | Rank::Tally => self.chain(Rank::Sum),
        }?;
        Ok(Link { operator, span, operand })
    }

    fn join(&mut self, first: ExprId, links: Vec<Link>) -> ExprId {
        let last = links.last().map_or(first, |link| link.operand);
        self.parser
            .add_at(self.span_of(first).to(self.span_of(last)), ExprKind::Chain(first, links))
    }

    /// An operand with any signs, labels and power. A power binds to the right, and before a sign.
    fn signed(&mut self) -> Read<ExprId> {
        let early_label = self.early_label()?;
        let prefix = match self.peek().0 {
            Piece::Operator(Operator::Subtract) => Prefix::Minus,
            Piece::Operator(Operator::Add) => Prefix::Plus,
            _ => {
                let base = self.operand()?;
                if let Some(label) = self.labels()?.or(early_label) {
                    self.parser.describe(base, label);
                }
                return self.power(base);
            }
        };
        self.nested(|this| {
            let sign = this.take(Class::Prefix);
            let operand = this.signed()?;
            Ok(this
                .parser
                .add_at(sign.to(this.span_of(operand)), ExprKind::Prefix(prefix, operand)))
        })
    }

    /// Only a tool that has inline rolls lets a label come before its operand.
    fn early_label(&mut self) -> Read<Option<Span>> {
        self.skip_space();
        if self.tool.inline_rolls { self.labels() } else { Ok(None) }
    }

    fn power(&mut self, base: ExprId) -> Read<ExprId> {
        if self.operator()? != Some(Operator::Power) {
            return Ok(base);
        }
        let link = self.nested(|this| this.link(Operator::Power))?;
        Ok(self.join(base, vec![link]))
    }
}
