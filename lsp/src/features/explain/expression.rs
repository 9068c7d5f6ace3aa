//! An expression in words: `2d6r + 3` is "2 dice with 6 sides (rerolls 1s, again and again) plus 3".

use dicevm_compiler::catalog::Builtin;
use dicevm_compiler::ir::{self, Action, NodeKind, Unary};
use dicevm_compiler::syntax::{Dice, Expr, ExprId, ExprKind, Operator, Prefix, Sides};
use dicevm_compiler::text::title;
use dicevm_compiler::{Division, LoneMember, Options};

use super::steps::steps_in_words;
use super::words::{end_word, operator_words, relation, written};
use crate::program::Program;

/// Past this depth, or this many operands, notation says it better than words do.
const MAX_DEPTH: usize = 3;
const MAX_OPERANDS: usize = 6;

pub fn in_words(program: &Program, options: &Options, id: ExprId) -> String {
    Explainer { program, options }.expression(id, 0)
}

struct Explainer<'a> {
    program: &'a Program,
    options: &'a Options,
}

impl Explainer<'_> {
    fn expression(&self, id: ExprId, depth: usize) -> String {
        let expr = &self.program.analysis.tree[id];
        if depth > MAX_DEPTH || operands(expr) > MAX_OPERANDS {
            return written(self.program, id);
        }
        let inner = |id| self.expression(id, depth + 1);
        let all = |ids: &[ExprId]| ids.iter().map(|&id| inner(id)).collect::<Vec<_>>().join("; ");
        match &expr.kind {
            ExprKind::Dice(dice) => self.dice(dice) + &self.steps(expr),
            ExprKind::Group { members, modifiers } => {
                let tree = &self.program.analysis.tree;
                let tests_each_die = tree.rules.lone_member == LoneMember::EachDie
                    && tree.reaches_dice(members)
                    && modifiers.iter().any(|one| one.rule.counts());
                let what = if tests_each_die { "each die on its own in" } else { "the group" };
                format!("{what} ({}){}", all(members), self.steps(expr))
            }
            ExprKind::Paren(only) => format!("({})", self.expression(*only, depth)),
            ExprKind::Inline(only) => format!("({}, rolled first)", self.expression(*only, depth)),
            ExprKind::Formula { value, .. } => self.formula(id, self.expression(*value, depth)),
            ExprKind::Prefix(Prefix::Minus, only) => format!("minus {}", inner(*only)),
            ExprKind::Prefix(Prefix::Not, only) => format!("not {}", inner(*only)),
            ExprKind::Chain(first, links) => links.iter().fold(inner(*first), |words, link| {
                let rounds_down = link.operator == Operator::Divide
                    && self.program.analysis.tree.rules.division == Division::RoundedDown;
                let operator = if rounds_down { Operator::DivideDown } else { link.operator };
                format!("{words} {} {}", operator_words(operator), inner(link.operand))
            }),
            ExprKind::Extreme(end) => format!("its {} die", end_word(*end)),
            ExprKind::Call { function, arguments } => match (function.builtin, &arguments[..]) {
                (Builtin::Filter, &[pool, test]) => {
                    format!("the entries of ({}) that are {}", inner(pool), inner(test))
                }
                (Builtin::Without, &[pool, others]) => {
                    format!(
                        "({}), less one equal entry for each of ({})",
                        inner(pool),
                        inner(others)
                    )
                }
                (Builtin::Deal, &[count, deck]) => {
                    let [count, deck] = [count, deck].map(|id| written(self.program, id));
                    format!("a hand of {count}, from a deck with the faces of {deck}")
                }
                _ => format!("{} of ({})", function.doc.word.replace('_', " "), all(arguments)),
            },
            ExprKind::Table { key, rows } => {
                let noun = if rows.len() == 1 { "row" } else { "rows" };
                format!("({}), looked up in a table of {} {noun}", inner(*key), rows.len())
            }
            ExprKind::Map { pool, name, body } => {
                format!(
                    "for each entry {} of ({}), {}",
                    title(&name.text),
                    inner(*pool),
                    inner(*body)
                )
            }
            ExprKind::Do { value, .. } => {
                format!("{}, after the actions of its block", inner(*value))
            }
            ExprKind::Test(compare, against) => {
                format!("{} {}", relation(*compare), inner(*against))
            }
            ExprKind::If { condition, then, otherwise } => {
                let [condition, then, otherwise] = [*condition, *then, *otherwise].map(inner);
                format!("if {condition}, then {then}; otherwise {otherwise}")
            }
            ExprKind::Repeat { count, body } => {
                format!("a list of {} rolls of {}", written(self.program, *count), inner(*body))
            }
            ExprKind::Error(_)
            | ExprKind::Integer(_)
            | ExprKind::Real(_)
            | ExprKind::Boolean(_)
            | ExprKind::Text(_)
            | ExprKind::Name { .. }
            | ExprKind::Prefix(Prefix::Plus, _)
            | ExprKind::Let { .. } => written(self.program, id),
        }
    }

    fn formula(&self, id: ExprId, words: String) -> String {
        let ir = &self.program.analysis.ir;
        let cuts = |link: &ir::Link| link.action == Action::Unary(Unary::Trunc);
        let is_cut = self.program.node_of(id).is_some_and(
            |node| matches!(&ir[node].kind, NodeKind::Chain(_, links) if links.last().is_some_and(cuts)),
        );
        match is_cut && self.program.analysis.tree.rules.whole_totals {
            true => words + ", without any fraction",
            false => words,
        }
    }

    fn dice(&self, dice: &Dice) -> String {
        let count = dice.count.map_or("1".into(), |count| written(self.program, count));
        let noun = if count == "1" { "die" } else { "dice" };
        let numbered = |sides: String| {
            format!("{count} {noun} with {sides} side{}", if sides == "1" { "" } else { "s" })
        };
        match &dice.sides {
            Sides::Implied(sides) => numbered(sides.to_string()),
            Sides::Written(sides) => numbered(written(self.program, *sides)),
            Sides::Fudge(_) => format!("{count} Fudge {noun}"),
            Sides::Listed(runs) => {
                let faces: Vec<_> =
                    runs.iter().map(|run| run.span.text(self.program.source())).collect();
                format!(
                    "{count} {noun} with the faces {}",
                    title(&format!("[{}]", faces.join(", ")))
                )
            }
            Sides::Digits => format!("{count} × two six-sided dice read as tens and units"),
            Sides::Coin => format!("{count} × a coin, worth 1 for heads"),
            Sides::Tens => format!("{count} {noun} with the faces 0, 10 and so on to 90"),
            Sides::WithCheckDigit => "two six-sided dice and a check digit".into(),
        }
    }

    /// The steps of a term or a group, in brackets after a space, or nothing if it has none.
    fn steps(&self, expr: &Expr) -> String {
        let steps = steps_in_words(self.program, self.options, expr);
        let steps: Vec<_> = steps.into_iter().map(|step| step.does).collect();
        if steps.is_empty() { String::new() } else { format!(" ({})", steps.join("; then ")) }
    }
}

/// How many operands an expression has, if it is of a kind that can have any number.
fn operands(expr: &Expr) -> usize {
    if let ExprKind::Chain(_, links) = &expr.kind {
        1 + links.len()
    } else if let ExprKind::Group { members: all, .. } | ExprKind::Call { arguments: all, .. } =
        &expr.kind
    {
        all.len()
    } else {
        0
    }
}
