//! Writes values and their operators.

use super::{Place, Translator, Written, bracketed};
use crate::check::has_exact_multiples;
use crate::ir::{Kind, Type, to_real};
use crate::syntax::{ExprId, ExprKind, Link, Operator, Prefix, Rank, Rule, Sides};
use crate::{Division, Edit, Remainder, SymbolKind};

/// The text inside brackets that hold all of it, or else all of it.
pub(super) fn unbracketed(text: &str) -> &str {
    let Some(inside) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
        return text;
    };
    // A description may hold any brackets.
    if inside.contains(['[', '#', '"']) {
        return text;
    }
    let depths = inside.chars().try_fold(0usize, |depth, c| {
        (depth + usize::from(c == '(')).checked_sub(usize::from(c == ')'))
    });
    if depths.is_some() { inside } else { text }
}

impl Translator<'_> {
    /// The whole value of a statement.
    pub(super) fn value(&mut self, id: ExprId) -> Written {
        let text = self.expr(id)?;
        let is_made_up = !self.tree[id].span.text(self.source).starts_with('(');
        Ok(if is_made_up { unbracketed(&text).into() } else { text })
    }

    /// The text binds as tightly as the expression's own, so whatever is made up is an operand.
    pub(super) fn expr(&mut self, id: ExprId) -> Written {
        let text = crate::recurse(|| self.expr_here(id))?;
        // Outside a formula, a description lies in the text between values, which is kept.
        let description = self.tree[id].description(self.source).filter(|_| self.is_formula());
        Ok(match description.filter(|words| !words.is_empty()) {
            Some(words) => format!("{text} {}", bracketed(words)),
            None => text,
        })
    }

    fn is_formula(&self) -> bool {
        self.tree.rules.formulas.is_some()
    }

    fn expr_here(&mut self, id: ExprId) -> Written {
        let expr = &self.tree[id];
        let is_taken_out = match (self.place, &expr.kind) {
            (Place::Repeated(term), _) if term == id => return Ok(self.die.clone()),
            (
                Place::Repeated(_),
                ExprKind::Dice(_) | ExprKind::Group { .. } | ExprKind::Name { .. },
            ) => true,
            (Place::Pooled, ExprKind::Group { modifiers, .. }) => {
                self.is_formula() && !modifiers.is_empty()
            }
            (Place::Repeated(_) | Place::Pooled, ExprKind::Inline(_)) => true,
            _ => false,
        };
        if is_taken_out && self.may_roll(id) {
            let text = self.at(Place::Plain, |this| this.expr_here(id))?;
            return Ok(self.named("roll", text));
        }
        Ok(match expr.kind {
            ExprKind::Integer(integer) if self.is_formula() => integer.to_string(),
            ExprKind::Real(real) if self.is_formula() => real_text(real),
            ExprKind::Dice(ref dice) => self.with_lets(|this| this.term(dice, &[], None))?,
            ExprKind::Group { ref members, ref modifiers } => self.group(id, members, modifiers)?,
            ExprKind::Chain(first, ref links) => self.chain(first, links)?,
            ExprKind::Formula { value, .. } => self.formula(value)?,
            ExprKind::Inline(inner) | ExprKind::Paren(inner) if self.is_formula() => {
                let text = self.expr(inner)?;
                let is_operand =
                    matches!(self.tree[inner].kind, ExprKind::Integer(_) | ExprKind::Name { .. });
                if is_operand { text } else { format!("({})", unbracketed(&text)) }
            }
            ExprKind::Prefix(prefix, operand) if self.is_formula() => {
                format!(
                    "{}{}",
                    if prefix == Prefix::Minus { "-" } else { "+" },
                    self.expr(operand)?
                )
            }
            ExprKind::Name { ref name, ref arguments } if self.is_formula() => {
                let arguments =
                    arguments.as_ref().map(|arguments| self.list(arguments)).transpose()?;
                let arguments = arguments.map_or(String::new(), |list| format!("({list})"));
                format!("{}{arguments}", self.names.spelling(&name.text))
            }
            ExprKind::Call { function, ref arguments } if self.is_formula() => {
                self.call(id, function, arguments)?
            }
            ExprKind::Repeat { count, body } if self.is_formula() => {
                format!("{}#{}", self.expr(count)?, self.expr(body)?)
            }
            ExprKind::Error(_)
            | ExprKind::Integer(_)
            | ExprKind::Real(_)
            | ExprKind::Boolean(_)
            | ExprKind::Text(_)
            | ExprKind::Name { .. }
            | ExprKind::Paren(_)
            | ExprKind::Inline(_)
            | ExprKind::Prefix(..)
            | ExprKind::Extreme(_)
            | ExprKind::Call { .. }
            | ExprKind::Test(..)
            | ExprKind::If { .. }
            | ExprKind::Let { .. }
            | ExprKind::Repeat { .. }
            | ExprKind::Do { .. }
            | ExprKind::Table { .. }
            | ExprKind::Map { .. } => self.with_new_parts(id)?,
        })
    }

    /// An expression as it is written, but with each of its parts translated.
    fn with_new_parts(&mut self, id: ExprId) -> Written {
        let (expr, mut parts) = (&self.tree[id], Vec::new());
        expr.for_each_child(|part| parts.push(part));
        let mut edits = Vec::new();
        for part in parts {
            let mut span = self.tree[part].span;
            (span.start, span.end) = (span.start - expr.span.start, span.end - expr.span.start);
            edits.push(Edit { span, text: self.expr(part)? });
        }
        Ok(Edit::apply_all(expr.span.text(self.source), edits))
    }

    pub(super) fn list(&mut self, items: &[ExprId]) -> Written {
        Ok(items.iter().map(|&item| self.expr(item)).collect::<Written<Vec<_>>>()?.join(", "))
    }

    fn formula(&mut self, value: ExprId) -> Written {
        let text = self.expr(value)?;
        let inner = &self.tree[self.tree.unbracketed(value)].kind;
        let is_comparison =
            matches!(inner, ExprKind::Chain(_, links) if links[0].operator.rank() == Rank::Compare);
        Ok(match self.tree.rules.whole_totals {
            true if is_comparison => format!("+({})", unbracketed(&text)),
            true if self.may_be_real(value) => self.truncated(value, &text),
            true | false => text,
        })
    }

    fn chain(&mut self, first: ExprId, links: &[Link]) -> Written {
        if self.tree.rules.per_die_arithmetic
            && (links[0].operator.rank() == Rank::Tally
                || links.iter().any(|link| link.operator.is_per_die()))
        {
            return self.with_lets(|this| this.per_die_chain(first, links));
        }
        let mut text = self.expr(first)?;
        // Only a formula chains comparisons.
        if links[0].operator.rank() == Rank::Compare
            && matches!(&self.tree[first].kind, ExprKind::Chain(_, inner) if inner[0].operator.rank() == Rank::Compare)
        {
            text = format!("({text})");
        }
        self.links(text, first, links)
    }

    /// Applies some operators to `text`, which is that of the operand `left`.
    pub(super) fn links(&mut self, mut text: String, mut left: ExprId, links: &[Link]) -> Written {
        let (rules, mut depth) = (self.tree.rules, 0);
        let mut is_unsigned = self.is_unsigned(left);
        for link in links {
            let right = self.expr(link.operand)?;
            is_unsigned &= self.is_unsigned(link.operand) && link.operator != Operator::Subtract;
            let is_floored = link.operator == Operator::DivideDown
                || (link.operator == Operator::Divide && rules.division == Division::RoundedDown);
            let is_remainder = link.operator == Operator::Remainder;
            let is_in_binary = link.operator == Operator::DivideDown
                || (is_remainder && rules.remainder != Remainder::Floored);
            if is_in_binary && self.has_inexact_multiples(link.operand) {
                return self.refuse(
                    link.span.to(self.tree[link.operand].span),
                    "division by a fraction that is exact in binary",
                );
            }
            let symbol = if is_floored { "/" } else { link.operator.symbol() };
            let operator = self.spaced(left, link, symbol);
            if is_remainder && rules.remainder == Remainder::Truncated && !is_unsigned {
                let name = self.names.fresh("n");
                depth += 1;
                text = format!(
                    "(let {name} = {} in sign({name}) * (abs({name}) % abs({right})))",
                    unbracketed(&text)
                );
            } else if is_floored {
                depth += 1;
                text = format!("floor({text}{operator}{right})");
            } else {
                text.extend([operator, right]);
            }
            if depth > self.options.limits.nesting {
                return self.refuse(link.span, "room for so many levels of brackets");
            }
            left = link.operand;
        }
        Ok(text)
    }

    /// An operator, with any descriptions, comments and line breaks around it.
    fn spaced(&self, left: ExprId, link: &Link, symbol: &str) -> String {
        let gaps =
            [self.tree[left].span.until(link.span), link.span.until(self.tree[link.operand].span)];
        let space = if link.operator == Operator::Power { "" } else { " " };
        let [before, after] = gaps.map(|gap| gap.text(self.source)).map(|gap| {
            match self.is_formula() || gap.trim_matches(' ').is_empty() {
                true => space,
                false => gap,
            }
        });
        format!("{before}{symbol}{after}")
    }

    pub(super) fn at<T>(&mut self, place: Place, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let written = write(self);
        self.place = outer;
        written
    }

    /// A name for something that is rolled once, ahead of the value that is being written.
    pub(super) fn named(&mut self, stem: &str, text: String) -> String {
        let name = self.names.fresh(stem);
        self.lets.push((name.clone(), text));
        name
    }

    /// Writes an operand, with a `let` before it for each name that it has asked for. In a group's
    /// only member, the names wait for the group.
    pub(super) fn with_lets(&mut self, write: impl FnOnce(&mut Self) -> Written) -> Written {
        let outer = self.lets.len();
        let text = write(self)?;
        if self.place != Place::Plain || self.lets.len() == outer {
            return Ok(text);
        }
        let lets = self
            .lets
            .drain(outer..)
            .map(|(name, value)| format!("let {name} = {} in ", unbracketed(&value)));
        Ok(format!("({}{})", lets.collect::<String>(), unbracketed(&text)))
    }

    /// Whether it has dice, or uses a `def`, which may have.
    pub(super) fn may_roll(&self, id: ExprId) -> bool {
        let mut rolls = false;
        if let ExprKind::Name { name, .. } = &self.tree[id].kind {
            let names = &self.analysis.names;
            return names
                .symbol_of(name)
                .is_some_and(|symbol| matches!(names[symbol].kind, SymbolKind::Def { .. }));
        }
        self.tree[id]
            .for_each_child(|part| rolls = rolls || crate::recurse(|| self.may_roll(part)));
        rolls || matches!(self.tree[id].kind, ExprKind::Dice(_))
    }

    /// Inside a `def`, the type of an expression depends on the arguments.
    pub(super) fn may_be_real(&self, id: ExprId) -> bool {
        let ir = &self.analysis.ir;
        let ty = ir.lowered[id.0 as usize].map_or(Type::Unknown, |node| ir[node].ty);
        ty == Type::Unknown || ty.kind() == Kind::Real
    }

    fn has_inexact_multiples(&self, divisor: ExprId) -> bool {
        let ir = &self.analysis.ir;
        let constant = ir.lowered[divisor.0 as usize].and_then(|node| ir.constant(node));
        self.may_be_real(divisor)
            && !constant.is_some_and(|word| has_exact_multiples(to_real(word)))
    }

    /// Whether its text shows that it is never negative.
    pub(super) fn is_unsigned(&self, id: ExprId) -> bool {
        let expr = &self.tree[id];
        let takes_nothing_off = expr.modifiers().iter().all(|one| {
            !matches!(
                one.rule,
                Rule::Score(_) | Rule::Target { failure: Some(_), .. } | Rule::Max(_)
            )
        });
        let all =
            |parts: &[ExprId]| parts.iter().all(|&part| crate::recurse(|| self.is_unsigned(part)));
        if let ExprKind::Dice(dice) = &expr.kind {
            takes_nothing_off && !matches!(dice.sides, Sides::Fudge(_) | Sides::Listed(_))
        } else if let ExprKind::Chain(first, links) = &expr.kind {
            all(&[*first])
                && links
                    .iter()
                    .all(|link| link.operator != Operator::Subtract && all(&[link.operand]))
        } else if let ExprKind::Paren(inner) | ExprKind::Inline(inner) = expr.kind {
            all(&[inner])
        } else if let ExprKind::Group { members, .. } = &expr.kind {
            takes_nothing_off && all(members)
        } else {
            matches!(expr.kind, ExprKind::Integer(0..) | ExprKind::Real(0.0..))
        }
    }
}

/// It keeps its dot, since the type of a number can show.
fn real_text(real: f64) -> String {
    if real.fract() == 0.0 { format!("{real:.1}") } else { real.to_string() }
}
