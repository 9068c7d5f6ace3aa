//! Rolls as the `toJSON` object of the Python package d7. Fields are in the order of its sorted keys.

use dicevm_compiler::ir::{Compare, End};
use dicevm_compiler::syntax::{ExprId, ExprKind, Modifier, Operator, Point, Rule, Sides, Tree};
use dicevm_compiler::{Code, Diagnostic, Remedy, Span};
use serde::Serialize;

use super::die::Die;
use super::outcome::Roll;
use crate::compilation::Compilation;
use crate::{Error, Flag, Program, Value};

/// A program that d7 can express.
#[derive(Debug)]
pub struct D7Format {
    args: Args,
    expression: String,
    max_reroll: u32,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Args {
    dice_size: i64,
    explode: Option<bool>,
    explode_value: Option<i64>,
    keep: Option<&'static str>,
    keep_value: Option<i64>,
    min: Option<&'static str>,
    min_value: Option<i64>,
    r#mod: Option<&'static str>,
    mod_value: Option<i64>,
    n_dice: i64,
    reroll: Option<String>,
    reroll_value: Option<i64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Object<'a> {
    args: &'a Args,
    dice: Vec<D7Die>,
    expression: &'a str,
    max_reroll: u32,
    total: &'a Value,
}

#[derive(Serialize)]
struct D7Die {
    exploded: bool,
    history: Vec<i64>,
    keep: bool,
    size: i64,
}

impl D7Format {
    /// An error points to the first thing that d7 has no field for.
    pub fn new(program: &Program) -> Result<Self, Error> {
        let Compilation { source, options, analysis, .. } = &**program.compilation()?;
        let tree = &analysis.tree;
        let refuse = |span: Option<Span>| {
            let hint = "it takes the dialect `d7` and one term, with `rr`, `ro`, `mi`, `kh`, `kl`, \
                        `!` and one constant after it";
            program.error(
                Diagnostic::new(Code::NotInDialect, span, "the d7 format cannot express this")
                    .hint(hint)
                    .remedy(Remedy::UseD7Dialect),
            )
        };
        if let Some(block) = tree.statements.iter().find(|one| one.bodies().next().is_some()) {
            return Err(refuse(Some(block.span)));
        }
        let mut rolls = tree
            .statements
            .iter()
            .filter_map(|statement| Some((statement.span, statement.expr()?)));
        let (Some((_, expr)), extra) = (rolls.next(), rolls.next()) else {
            return Err(refuse(None));
        };
        if !tree.rules.d7_format || tree.order.is_some() || extra.is_some() {
            return Err(refuse(extra.map(|(span, _)| span)));
        }
        Ok(Self {
            args: Args::read(tree, expr).map_err(|span| refuse(Some(span)))?,
            expression: tree[expr].span.text(source).into(),
            max_reroll: options.reroll_cap(tree.rules),
        })
    }

    /// The object for one roll of the program.
    pub fn object<'a>(&'a self, roll: &'a Roll) -> impl Serialize + 'a {
        let outcome = &roll.outputs()[0];
        let dice = in_d7_order(outcome.terms().first().map_or(&[], |term| term.dice())).map(
            |(die, keep)| {
                let mut history = die.history().to_vec();
                if die.flags().contains(&Flag::Raised) {
                    history.extend(self.args.min_value);
                }
                D7Die { exploded: die.generation() > 0, history, keep, size: self.args.dice_size }
            },
        );
        Object {
            args: &self.args,
            dice: dice.collect(),
            expression: &self.expression,
            max_reroll: self.max_reroll,
            total: outcome.total(),
        }
    }
}

/// The dice as d7 lists them, which is by generation, and whether each is kept.
///
/// A tie is broken by place in the list, and here an extra die has another place. So the recorded
/// drops stay where they were among the dice of each value: if the second 4 in displayed order was
/// dropped, then so is the second 4 in d7's order.
fn in_d7_order(displayed: &[Die]) -> impl Iterator<Item = (&Die, bool)> {
    let mut listed: Vec<&Die> = displayed.iter().collect();
    listed.sort_by_key(|die| die.generation());

    // Both sorts are stable, so they line up the first 4 with the first 4, and so on.
    let mut recorded: Vec<&Die> = displayed.iter().collect();
    recorded.sort_by_key(|die| die.value().as_i64());
    let mut places: Vec<usize> = (0..listed.len()).collect();
    places.sort_by_key(|&place| listed[place].value().as_i64());

    let mut kept = vec![false; listed.len()];
    for (place, die) in places.into_iter().zip(recorded) {
        kept[place] = !die.flags().contains(&Flag::Dropped);
    }
    listed.into_iter().zip(kept)
}

impl Args {
    /// Reads one term, and perhaps one constant after it. An error is the place of what d7 lacks.
    fn read(tree: &Tree, mut expr: ExprId) -> Result<Self, Span> {
        let mut args = Self::default();
        if let ExprKind::Chain(first, links) = &tree[expr].kind {
            use Operator::*;
            let [link] = links[..] else { return Err(links[1].span) };
            if !matches!(link.operator, Add | Subtract | Multiply | Divide | DivideUp) {
                return Err(link.span);
            }
            args.r#mod = Some(link.operator.symbol());
            args.mod_value = Some(literal(tree, link.operand)?);
            expr = *first;
        }
        let ExprKind::Dice(dice) = &tree[expr].kind else { return Err(tree[expr].span) };
        args.n_dice = literal_or(tree, dice.count, 1)?;
        args.dice_size = match dice.sides {
            Sides::Implied(sides) => sides.into(),
            Sides::Written(sides) => literal(tree, sides)?,
            Sides::Fudge(_)
            | Sides::Listed(_)
            | Sides::Digits
            | Sides::WithCheckDigit
            | Sides::Coin
            | Sides::Tens => {
                return Err(dice.head);
            }
        };
        for modifier in &dice.modifiers {
            args.read_modifier(tree, modifier)?;
        }
        Ok(args)
    }

    fn read_modifier(&mut self, tree: &Tree, modifier: &Modifier) -> Result<(), Span> {
        let compare = |point: Option<Point>| point.map_or(Compare::Equal, |point| point.compare);
        let against = |point: Option<Point>, default| {
            literal_or(tree, point.map(|point| point.value), default)
        };
        match modifier.rule {
            Rule::Min(floor) => {
                self.min = Some("mi");
                self.min_value = Some(literal(tree, floor)?);
            }
            Rule::Select { keep: true, end, count } if self.keep.is_none() => {
                self.keep = Some(if end == End::Highest { "kh" } else { "kl" });
                self.keep_value = Some(literal_or(tree, count, 1)?);
            }
            Rule::Explode { compound: false, penetrate: false, point }
                if compare(point) == Compare::Equal =>
            {
                self.explode = Some(true);
                self.explode_value = Some(against(point, self.dice_size)?);
            }
            Rule::Reroll { once, point } => {
                let sign = match compare(point) {
                    Compare::Equal => "",
                    compare @ (Compare::Less | Compare::Greater) => compare.symbol(),
                    Compare::NotEqual | Compare::AtMost | Compare::AtLeast => {
                        return Err(modifier.span);
                    }
                };
                self.reroll = Some(format!("{}{sign}", if once { "ro" } else { "rr" }));
                self.reroll_value = Some(against(point, 1)?);
            }
            Rule::Max(_)
            | Rule::Redraw { .. }
            | Rule::Pick { .. }
            | Rule::Score(_)
            | Rule::Explode { .. }
            | Rule::Threshold { .. }
            | Rule::Implode { .. }
            | Rule::RollOver
            | Rule::Unique { .. }
            | Rule::Select { .. }
            | Rule::Target { .. }
            | Rule::Critical { .. }
            | Rule::Botch
            | Rule::Sort(_) => return Err(modifier.span),
        }
        Ok(())
    }
}

/// d7's numbers are whole, not negative, and written out.
fn literal(tree: &Tree, id: ExprId) -> Result<i64, Span> {
    if let ExprKind::Integer(number @ 0..) = tree[id].kind {
        Ok(number)
    } else {
        Err(tree[id].span)
    }
}

fn literal_or(tree: &Tree, id: Option<ExprId>, default: i64) -> Result<i64, Span> {
    id.map_or(Ok(default), |id| literal(tree, id))
}
