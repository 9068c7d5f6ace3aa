//! Notation in plain words.

use dicevm_compiler::Dialect;
use dicevm_compiler::ir::{Compare, End};
use dicevm_compiler::syntax::*;
use dicevm_compiler::text::title;

use crate::program::Program;

/// Past this depth, or this many operands, notation says it better than words do.
const MAX_DEPTH: usize = 3;
const MAX_OPERANDS: usize = 6;

impl Program {
    fn written(&self, id: ExprId) -> String {
        let expr = &self.analysis.tree[self.analysis.tree.unbracketed(id)];
        match expr.kind {
            ExprKind::Integer(integer) => integer.to_string(),
            _ => title(expr.span.text(self.source())),
        }
    }

    pub(super) fn in_words(&self, id: ExprId) -> String {
        self.words(id, 0)
    }

    fn words(&self, id: ExprId, depth: usize) -> String {
        let inner = |id| self.words(id, depth + 1);
        let all = |ids: &[ExprId]| ids.iter().map(|&id| inner(id)).collect::<Vec<_>>().join("; ");
        let expr = &self.analysis.tree[id];
        let steps = |noun| {
            let steps: Vec<_> = self
                .in_run_order(expr)
                .iter()
                .map(|modifier| self.does(modifier.rule, expr, noun))
                .collect();
            if steps.is_empty() { String::new() } else { format!(" ({})", steps.join("; then ")) }
        };
        match &expr.kind {
            _ if depth > MAX_DEPTH => self.written(id),
            ExprKind::Dice(dice) => self.dice(dice) + &steps("dice"),
            ExprKind::Group { members, .. } if members.len() <= MAX_OPERANDS => {
                format!(
                    "the group ({}){}",
                    all(members),
                    steps(if members.len() == 1 { "dice" } else { "members" })
                )
            }
            ExprKind::Paren(only) => format!("({})", self.words(*only, depth)),
            ExprKind::Prefix(Prefix::Minus, only) => format!("minus {}", inner(*only)),
            ExprKind::Prefix(Prefix::Not, only) => format!("not {}", inner(*only)),
            ExprKind::Chain(first, links) if links.len() < MAX_OPERANDS => {
                links.iter().fold(inner(*first), |words, link| {
                    format!("{words} {} {}", operator(link.operator), inner(link.operand))
                })
            }
            ExprKind::Extreme(end) => format!("its {} die", end_word(*end)),
            ExprKind::Call { function, arguments } if arguments.len() <= MAX_OPERANDS => {
                format!("{} of ({})", function.doc.word, all(arguments))
            }
            ExprKind::Test(compare, against) => {
                format!("{} {}", relation(*compare), inner(*against))
            }
            ExprKind::If { condition, then, otherwise } => format!(
                "if {}, then {}; otherwise {}",
                inner(*condition),
                inner(*then),
                inner(*otherwise)
            ),
            ExprKind::Repeat { count, body } => {
                format!("a list of {} rolls of {}", self.written(*count), inner(*body))
            }
            _ => self.written(id),
        }
    }

    fn dice(&self, dice: &Dice) -> String {
        let count = dice.count.map_or("1".into(), |count| self.written(count));
        let noun = if count == "1" { "die" } else { "dice" };
        let numbered = |sides: String| {
            format!("{count} {noun} with {sides} side{}", if sides == "1" { "" } else { "s" })
        };
        match &dice.sides {
            Sides::Implied(sides) => numbered(sides.to_string()),
            Sides::Written(sides) => numbered(self.written(*sides)),
            Sides::Fudge(_) => format!("{count} Fudge {noun}"),
            Sides::Listed(faces) => {
                format!("{count} {noun} with the faces {}", title(&format!("{faces:?}")))
            }
            Sides::Digits => format!("{count} × two six-sided dice read as tens and units"),
            Sides::Checked => "two six-sided dice and a check digit".into(),
        }
    }

    pub(super) fn in_run_order(&self, expr: &Expr) -> Vec<Modifier> {
        let mut modifiers = expr.modifiers().to_vec();
        self.analysis.tree.sort_to_run(expr.modifiers(), &mut modifiers, |modifier| modifier.rule);
        modifiers
    }

    /// The lowest and the highest face, if they are written in the term.
    fn face_range(&self, term: &Expr) -> Option<(i64, i64)> {
        let ExprKind::Dice(dice) = &term.kind else { return None };
        match &dice.sides {
            Sides::Implied(sides) => Some((1, (*sides).into())),
            Sides::Written(sides) => Some((1, self.written(*sides).parse().ok()?)),
            Sides::Fudge(_) => Some((-1, 1)),
            Sides::Listed(faces) => faces.iter().min().copied().zip(faces.iter().max().copied()),
            Sides::Digits => Some((11, 66)),
            Sides::Checked => Some((2, 12)),
        }
    }

    /// Such as `1s and 2s`, or `values of at least 8`.
    fn matching(
        &self,
        compare: Compare,
        value: Option<ExprId>,
        default: End,
        term: &Expr,
    ) -> String {
        let range = self.face_range(term);
        let end = range.map(|(low, high)| if default == End::Lowest { low } else { high });
        let Some(against) =
            value.map(|value| self.written(value)).or(end.map(|face| face.to_string()))
        else {
            return format!("the {} face", end_word(default));
        };
        // Listing faces is only right while nothing can give a die another value.
        let reshapes = |modifier: &Modifier| {
            matches!(
                modifier.rule,
                Rule::Explode { compound: true, .. }
                    | Rule::Explode { penetrate: true, .. }
                    | Rule::Threshold { .. }
                    | Rule::Implode { .. }
            )
        };
        let faces: Vec<String> = match (range, against.parse::<i64>()) {
            (Some((low, high)), Ok(against))
                if high.abs_diff(low) <= 100 && !term.modifiers().iter().any(reshapes) =>
            {
                (low..=high)
                    .filter(|&face| compare.holds(face, against))
                    .map(|face| format!("{face}s"))
                    .collect()
            }
            _ => Vec::new(),
        };
        match &faces[..] {
            [only] => only.clone(),
            [most @ .., last] if faces.len() <= 3 => format!("{} and {last}", most.join(", ")),
            _ => format!("values {} {against}", relation(compare)),
        }
    }

    /// What a modifier does in its term, with its own numbers.
    pub(super) fn does(&self, rule: Rule, term: &Expr, noun: &str) -> String {
        let on = |point: Option<Point>, default| {
            self.matching(
                point.map_or(Compare::Equal, |point| point.compare),
                point.map(|point| point.value),
                default,
                term,
            )
        };
        let at_most = |cap: Option<ExprId>| {
            cap.map(|cap| format!(", at most {} more for each die", self.written(cap)))
                .unwrap_or_default()
        };
        let how_often = |once| if once { ", once" } else { ", again and again" };
        match rule {
            Rule::Min(floor) => format!("raises values below {0} to {0}", self.written(floor)),
            Rule::Max(ceiling) => format!("lowers values above {0} to {0}", self.written(ceiling)),
            Rule::Explode { compound, penetrate, point } => {
                let what =
                    if compound { "adds another face to the same die" } else { "adds another die" };
                format!(
                    "{what} on {}{}",
                    on(point, End::Highest),
                    if penetrate { ", each worth 1 less" } else { "" }
                )
            }
            Rule::Threshold { from, cap } => format!(
                "adds another face to the same die on {}{}",
                self.matching(Compare::AtLeast, from, End::Highest, term),
                at_most(cap)
            ),
            Rule::Implode { up_to, cap } => format!(
                "subtracts another face on {} or less{}",
                up_to.map_or("1".into(), |face| self.written(face)),
                at_most(cap)
            ),
            Rule::RollOver => "rolls again and adds while all the dice are equal".into(),
            Rule::Reroll { once: false, point } if self.analysis.tree.dialect == Dialect::D7 => {
                format!("rerolls {}, up to 5 times", on(point, End::Lowest))
            }
            Rule::Reroll { once, point } => {
                format!("rerolls {}{}", on(point, End::Lowest), how_often(once))
            }
            Rule::Unique { once, point: None } => {
                format!("rerolls repeated values{}", how_often(once))
            }
            Rule::Unique { once, point } => {
                format!("rerolls repeated {}{}", on(point, End::Lowest), how_often(once))
            }
            Rule::Select { keep, end, count } => {
                let count = count.map_or("1".into(), |count| self.written(count));
                format!(
                    "{} the {} {count} of the {noun}",
                    if keep { "keeps" } else { "drops" },
                    end_word(end)
                )
            }
            Rule::Target { success, failure: None } => {
                format!("counts {}", on(Some(success), End::Highest))
            }
            Rule::Target { success, failure } => format!(
                "counts {}, less 1 for {}",
                on(Some(success), End::Highest),
                on(failure, End::Lowest)
            ),
            Rule::Critical { end, point } => format!(
                "marks {} as critical {}",
                on(point, end),
                if end == End::Highest { "successes" } else { "failures" }
            ),
            Rule::Botch => "marks a first 1 as a possible botch".into(),
            Rule::Sort(Some(first)) => format!("shows the {} first", end_word(first)),
            Rule::Sort(None) => "shows them as rolled".into(),
        }
    }
}

fn end_word(end: End) -> &'static str {
    if end == End::Highest { "highest" } else { "lowest" }
}

fn relation(compare: Compare) -> &'static str {
    match compare {
        Compare::Equal => "equal to",
        Compare::NotEqual => "other than",
        Compare::Less => "below",
        Compare::AtMost => "at most",
        Compare::Greater => "above",
        Compare::AtLeast => "at least",
    }
}

fn operator(operator: Operator) -> String {
    match operator {
        Operator::Compare(compare) => return format!("is {}", relation(compare)),
        Operator::Tally(compare) => return format!("counted where {}", relation(compare)),
        Operator::Or | Operator::And => operator.symbol(),
        Operator::Add => "plus",
        Operator::Subtract => "minus",
        Operator::AddToEach => "plus, on each die,",
        Operator::SubtractFromEach => "minus, on each die,",
        Operator::Multiply => "times",
        Operator::Divide => "divided by",
        Operator::DivideUp => "divided, rounding up, by",
        Operator::Remainder => "modulo",
        Operator::Power => "to the power",
    }
    .into()
}
