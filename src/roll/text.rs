//! The text of a roll: the syntax tree, walked as it ran, with the dice in place of the terms.

use std::fmt::{Display, Write};
use std::ops::Range;

use dicevm_compiler::ir::{End, Item};
use dicevm_compiler::syntax::{
    Dice, ExprId, ExprKind, Link, Modifier, Name, Operator, Prefix, Rule, Sides, StatementKind,
};
use dicevm_compiler::{SymbolKind, recurse};

use super::detailed::MOST_DETAIL;
use super::log::{Event, Record};
use super::{Die, Highlight, Outcome, Term};
use crate::program::Unit;
use crate::{Flag, Value};

/// The outputs and the `let`s, or `None` if they are too large.
pub(super) fn outcomes(unit: &Unit, mut record: Record) -> Option<(Vec<Outcome>, Vec<Outcome>)> {
    let mut let_values = std::mem::take(&mut record.lets).into_iter();
    let mut totals = std::mem::take(&mut record.totals).into_iter();
    let room = MOST_DETAIL.checked_sub(record.bytes)?;
    let mut writer = Writer { unit, record, piece: Piece::default(), room, sort: None };
    let mut reported = unit
        .analysis
        .ir
        .items
        .iter()
        .filter_map(|item| match item {
            Item::Output(output) => Some(output.statement),
            Item::Bind(..) => None,
        })
        .peekable();

    let (mut outputs, mut lets) = (Vec::new(), Vec::new());
    for (index, statement) in unit.analysis.tree.statements.iter().enumerate() {
        match &statement.kind {
            StatementKind::Let { name, value } => {
                lets.push(writer.line(
                    Some(&name.text[1..]),
                    &name.text,
                    *value,
                    let_values.next()?,
                    index,
                )?);
            }
            StatementKind::Output { label, value } if reported.next_if_eq(&index).is_some() => {
                let name = label.as_ref().map(|label| &*label.text);
                let heading = name.unwrap_or(statement.span.text(&unit.source).trim());
                outputs.push(writer.line(name, heading, *value, totals.next()?, index)?);
            }
            StatementKind::Output { value, .. } => drop(writer.apart(*value)?),
            _ => {}
        }
    }
    Some((outputs, lets))
}

/// Some text, and what it shows.
#[derive(Default)]
struct Piece {
    text: String,
    highlights: Vec<(Range<usize>, Highlight)>,
    terms: Vec<Term>,
}

struct Writer<'a> {
    unit: &'a Unit,
    record: Record,
    piece: Piece,
    /// Bytes that may still be written. Every method gives `None` once they run out.
    room: usize,
    /// The sort of an enclosing group, which applies to every term in it.
    sort: Option<End>,
}

impl Writer<'_> {
    fn line(
        &mut self,
        name: Option<&str>,
        heading: &str,
        expr: ExprId,
        total: Value,
        statement: usize,
    ) -> Option<Outcome> {
        self.write(format_args!("{heading}: "))?;
        self.expr(expr)?;
        self.write(" = ")?;
        self.highlighted(Some(Highlight::Total), |this| this.write(&total))?;
        let Piece { text, mut highlights, mut terms } = std::mem::take(&mut self.piece);
        self.spend(2 * size_of::<Outcome>())?;
        highlights.shrink_to_fit();
        terms.shrink_to_fit();
        Some(Outcome { name: name.map(String::from), total, text, terms, highlights, statement })
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.room = self.room.checked_sub(bytes)?;
        Some(())
    }

    fn write(&mut self, text: impl Display) -> Option<()> {
        let before = self.piece.text.len();
        write!(self.piece.text, "{text}").ok()?;
        // Each write counts for more than its bytes, which bounds the time as well.
        self.spend(self.piece.text.len() - before + 8)
    }

    fn highlighted(
        &mut self,
        highlight: Option<Highlight>,
        write: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let start = self.piece.text.len();
        write(self)?;
        self.piece
            .highlights
            .extend(highlight.map(|highlight| (start..self.piece.text.len(), highlight)));
        Some(())
    }

    /// Writes an expression on the side.
    fn apart(&mut self, expr: ExprId) -> Option<Piece> {
        let outer = std::mem::take(&mut self.piece);
        self.expr(expr)?;
        self.piece.terms.shrink_to_fit();
        Some(std::mem::replace(&mut self.piece, outer))
    }

    /// Takes the terms of an expression whose text is not shown, such as a computed count.
    fn hidden(&mut self, expr: ExprId) -> Option<()> {
        if !matches!(self.unit.analysis.tree[expr].kind, ExprKind::Integer(_)) {
            let terms = self.apart(expr)?.terms;
            self.piece.terms.extend(terms);
        }
        Some(())
    }

    fn event(&mut self, expr: ExprId) -> Option<Event> {
        self.record.events.get_mut(&expr)?.pop_front()
    }

    fn popped(&mut self, expr: ExprId) -> i64 {
        if let Some(Event::Popped(word)) = self.event(expr) { word } else { 0 }
    }

    fn entries(&mut self, expr: ExprId) -> Vec<Die> {
        if let Some(Event::Entries(dice)) = self.event(expr) { dice } else { Vec::new() }
    }

    fn separated<T>(
        &mut self,
        [open, separator, close]: [&str; 3],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Option<()>,
    ) -> Option<()> {
        self.write(open)?;
        for (index, item) in items.into_iter().enumerate() {
            self.write(if index == 0 { "" } else { separator })?;
            write(self, item)?;
        }
        self.write(close)
    }

    fn expr(&mut self, id: ExprId) -> Option<()> {
        recurse(|| self.expr_here(id))
    }

    fn expr_here(&mut self, id: ExprId) -> Option<()> {
        match self.unit.analysis.tree[id].kind {
            ExprKind::Error(_) => Some(()),
            ExprKind::Integer(integer) => self.write(integer),
            ExprKind::Real(real) => self.write(real),
            ExprKind::Name { ref name, ref arguments } => self.name(id, name, arguments.as_deref()),
            ExprKind::Extreme(_) => self.value(id),
            ExprKind::Paren(inner) => self.separated(["(", "", ")"], [inner], Self::expr),
            ExprKind::Prefix(prefix, operand) => {
                self.write(match prefix {
                    Prefix::Minus => "-",
                    Prefix::Plus => "+",
                    Prefix::Not => "not ",
                })?;
                self.expr(operand)
            }
            ExprKind::Chain(first, ref links) => {
                self.expr(first)?;
                links.iter().try_for_each(|link| self.link(link))
            }
            ExprKind::Dice(ref dice) => self.term(id, dice),
            ExprKind::Group { ref members, ref modifiers } => self.group(id, members, modifiers),
            ExprKind::Call { function, ref arguments } => {
                self.write(function.doc.word)?;
                self.separated(["(", ",", ")"], arguments.iter().copied(), Self::expr)
            }
            ExprKind::Test(compare, against) => {
                self.separated([compare.symbol(), "", ""], [against], Self::expr)
            }
            ExprKind::If { condition, then, otherwise } => {
                self.separated(["if ", "", ""], [condition], Self::expr)?;
                let (keyword, arm) = if self.popped(id) != 0 {
                    (" then ", then)
                } else {
                    (" then … else ", otherwise)
                };
                self.separated([keyword, "", ""], [arm], Self::expr)
            }
            ExprKind::Let { ref name, value, body } => {
                self.write(format_args!("let {}=", name.text))?;
                self.separated(["", " in ", ""], [value, body], Self::expr)
            }
            ExprKind::Repeat { count, body } => {
                self.hidden(count)?;
                let turns = self.popped(id);
                self.separated(["(", "; ", ")"], 0..turns, |this, _| this.expr(body))
            }
        }
    }

    fn link(&mut self, link: &Link) -> Option<()> {
        let symbol = link.operator.symbol();
        if !matches!(link.operator, Operator::And | Operator::Or) {
            self.write(symbol)?;
            return self.expr(link.operand);
        }
        self.write(format_args!(" {symbol} "))?;
        let goes_on = self.record.guards.get_mut(&link.operand)?.pop_front()?
            == (link.operator == Operator::And);
        if goes_on { self.expr(link.operand) } else { self.write("…") }
    }

    fn name(&mut self, id: ExprId, name: &Name, arguments: Option<&[ExprId]>) -> Option<()> {
        let analysis = &self.unit.analysis;
        let SymbolKind::Def { statement } = analysis.names[analysis.names.symbol_of(name)?].kind
        else {
            return self.value(id);
        };
        self.write(&name.text)?;
        if let Some(arguments) = arguments {
            self.separated(["(", ",", ")"], arguments.iter().copied(), Self::expr)?;
        }
        self.separated(["→(", "", ")"], analysis.tree.statements[statement].expr(), Self::expr)
    }

    fn value(&mut self, id: ExprId) -> Option<()> {
        match self.event(id) {
            Some(Event::Value(value)) => self.write(value),
            Some(Event::Entries(dice)) => self.dice(&dice, None),
            _ => Some(()),
        }
    }

    fn term(&mut self, id: ExprId, written: &Dice) -> Option<()> {
        let (expr, source) = (&self.unit.analysis.tree[id], &self.unit.source);
        let mut arguments = Vec::new();
        expr.for_each_child(|argument| arguments.push(argument));
        arguments.into_iter().try_for_each(|argument| self.hidden(argument))?;
        let mut dice = self.entries(id);
        sort(&mut dice, self.sort, |die| die);
        self.dice(&dice, Some(&written.sides))?;
        let (notation, description) = (expr.span.text(source), expr.description(source));
        self.spend(2 * size_of::<Term>() + notation.len() + description.map_or(0, str::len))?;
        self.piece.terms.push(Term {
            notation: notation.into(),
            description: description.map(Box::from),
            dice,
        });
        Some(())
    }

    fn dice(&mut self, dice: &[Die], sides: Option<&Sides>) -> Option<()> {
        let signs =
            self.unit.analysis.tree.rules.fudge_signs && matches!(sides, Some(Sides::Fudge(_)));
        self.separated(["[", ", ", "]"], dice, |this, die| {
            this.highlighted(highlight(die.flags()), |this| {
                match (die.value.as_i64(), die.history()) {
                    (Some(-1), _) if signs => this.write("-")?,
                    (Some(1), _) if signs => this.write("+")?,
                    (_, [.., check]) if sides == Some(&Sides::Checked) => {
                        this.write(format_args!("{} (check {check})", die.value))?;
                    }
                    _ => this.write(&die.value)?,
                }
                this.flags(die)
            })
        })
    }

    fn flags(&mut self, die: &Die) -> Option<()> {
        die.flags().iter().try_for_each(|flag| self.write(flag.symbol()))
    }

    fn group(&mut self, id: ExprId, members: &[ExprId], modifiers: &[Modifier]) -> Option<()> {
        modifiers
            .iter()
            .flat_map(|modifier| modifier.rule.arguments())
            .try_for_each(|argument| self.hidden(argument))?;
        let own_sort = modifiers
            .iter()
            .find_map(|modifier| if let Rule::Sort(first) = modifier.rule { first } else { None });
        let outer_sort = self.sort;
        self.sort = outer_sort.or(own_sort);
        self.spend(members.len() * size_of::<(Die, Piece)>())?;
        let pieces =
            members.iter().map(|&member| self.apart(member)).collect::<Option<Vec<_>>>()?;
        self.sort = outer_sort;
        let mut shown: Vec<_> = self.entries(id).into_iter().zip(pieces).collect();
        sort(&mut shown, own_sort, |(member, _)| member);
        self.separated(["{", ", ", "}"], shown, |this, (member, piece)| {
            let [open, close] = if member.flags().is_empty() { ["", ""] } else { ["(", ")"] };
            this.write(open)?;
            let start = this.piece.text.len();
            let moved = piece
                .highlights
                .into_iter()
                .map(|(range, what)| (start + range.start..start + range.end, what));
            this.piece.highlights.extend(moved);
            this.spend(size_of_val(&piece.terms[..]) / 8)?;
            this.piece.terms.extend(piece.terms);
            this.write(format_args!("{}{close}", piece.text))?;
            this.highlighted(highlight(member.flags()), |this| this.flags(&member))
        })
    }
}

/// A stable sort by value: equals keep their order both ways.
fn sort<T>(items: &mut [T], first: Option<End>, die: impl Fn(&T) -> &Die) {
    let ascending = |a: &T, b: &T| match (&die(a).value, &die(b).value) {
        (Value::Real(a), Value::Real(b)) => a.total_cmp(b),
        (a, b) => a.as_i64().cmp(&b.as_i64()),
    };
    match first {
        Some(End::Lowest) => items.sort_by(ascending),
        Some(End::Highest) => items.sort_by(|a, b| ascending(b, a)),
        None => {}
    }
}

fn highlight(flags: &[Flag]) -> Option<Highlight> {
    let by_priority = [
        (Flag::Dropped, Highlight::Dropped),
        (Flag::CriticalSuccess, Highlight::Critical),
        (Flag::Success, Highlight::Success),
        (Flag::Failure, Highlight::Failure),
        (Flag::CriticalFailure, Highlight::Failure),
    ];
    let found = by_priority.into_iter().find(|(flag, _)| flags.contains(flag));
    found.map(|(_, highlight)| highlight).or((!flags.is_empty()).then_some(Highlight::Changed))
}
