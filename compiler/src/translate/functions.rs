//! Writes the functions that `standard` lacks or defines in another way, and arithmetic on each die.

use super::expression::unbracketed;
use super::{Place, Translator, Written};
use crate::catalog::{Builtin, Function};
use crate::ir::Unary;
use crate::syntax::{ExprId, ExprKind, Link, Operator};

impl Translator<'_> {
    /// A call in a formula.
    pub(super) fn call(
        &mut self,
        id: ExprId,
        function: &Function,
        arguments: &[ExprId],
    ) -> Written {
        let texts =
            arguments.iter().map(|&argument| self.expr(argument)).collect::<Written<Vec<_>>>()?;
        let texts: Vec<_> = texts.iter().map(|text| unbracketed(text)).collect();
        let (builtin, word) = (function.builtin, function.doc.word);
        Ok(if builtin == Builtin::RoundHalfUp {
            format!("floor({} + 0.5)", texts[0])
        } else if builtin == Builtin::Rounding(Unary::Trunc) {
            self.truncated(arguments[0], texts[0])
        } else if builtin == Builtin::Clamp {
            format!("min(max({}, {}), {})", texts[0], texts[1], texts[2])
        } else if builtin == Builtin::Hypot {
            let squares: Vec<_> = texts.iter().map(|side| format!("({side})^2")).collect();
            format!("sqrt({})", squares.join(" + "))
        } else if let (Builtin::Extreme(_), [only]) = (builtin, &texts[..]) {
            format!("({only})")
        } else if Function::named(word).is_some() {
            format!("{word}({})", texts.join(", "))
        } else {
            return self.refuse(self.tree[id].span, &format!("function `{word}`"));
        })
    }

    /// Rounds an expression, which has this text, towards zero.
    pub(super) fn truncated(&mut self, id: ExprId, text: &str) -> String {
        let text = unbracketed(text);
        if self.is_unsigned(id) {
            return format!("floor({text})");
        }
        let name = self.names.fresh("n");
        format!("(let {name} = {text} in sign({name}) * floor(abs({name})))")
    }

    /// A chain with `++`, `--`, `>>` or `<<`, where values carry their dice along.
    pub(super) fn per_die_chain(&mut self, first: ExprId, links: &[Link]) -> Written {
        if let [Link { operator: Operator::Tally(compare), operand, .. }] = *links {
            let pool = self.changed_dice(first, &[])?;
            return Ok(format!("count({pool}, {} {})", compare.symbol(), self.expr(operand)?));
        }
        let (changes, others) =
            links.split_at(links.iter().take_while(|link| link.operator.is_per_die()).count());
        let looks_at_dice = |link: &&Link| {
            link.operator.is_per_die()
                || matches!(self.tree[link.operand].kind, ExprKind::Extreme(_))
        };
        if let Some(link) = others.iter().find(looks_at_dice) {
            return self.refuse(link.span, "arithmetic on each die of a sum");
        }
        let pool = self.changed_dice(first, changes)?;
        self.links(format!("sum({pool})"), changes[changes.len() - 1].operand, others)
    }

    /// The dice of one term, after some `++` and `--`.
    fn changed_dice(&mut self, id: ExprId, changes: &[Link]) -> Written {
        let expr = &self.tree[self.tree.unbracketed(id)];
        let mut pool = if let ExprKind::Chain(first, links) = &expr.kind
            && links.iter().all(|link| link.operator.is_per_die())
        {
            crate::recurse(|| self.changed_dice(*first, links))?
        } else if matches!(expr.kind, ExprKind::Dice(_))
            && !expr.modifiers().iter().any(|one| one.rule.counts())
        {
            self.expr(id)?
        } else {
            return self.refuse(expr.span, "arithmetic on each die of anything but one term");
        };
        if !changes.is_empty() {
            let die = self.names.fresh("x");
            let mut body = die.clone();
            for link in changes {
                let sign = if link.operator == Operator::AddToEach { '+' } else { '-' };
                body += &format!(" {sign} {}", self.reused(link.operand)?);
            }
            pool = format!("map({pool}, {die} => {body})");
        }
        Ok(pool)
    }

    /// An operand that may be read many times, and is rolled only once.
    pub(super) fn reused(&mut self, id: ExprId) -> Written {
        let text = self.at(Place::Plain, |this| this.expr(id))?;
        Ok(if self.may_roll(id) { self.named("roll", text) } else { text })
    }
}
