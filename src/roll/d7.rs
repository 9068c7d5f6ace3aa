//! Rolls as the `toJSON` object of the Python package d7. Fields are in the order of its sorted keys.

use dicevm_compiler::ir::{Compare, End};
use dicevm_compiler::syntax::{ExprId, ExprKind, Operator, Rule, Sides, Tree};
use dicevm_compiler::{Code, Diagnostic, Span};
use serde::Serialize;

use crate::{Error, Flag, Program, Roll, Value};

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
    dice: Vec<Die>,
    expression: &'a str,
    max_reroll: u32,
    total: &'a Value,
}

#[derive(Serialize)]
struct Die {
    exploded: bool,
    history: Vec<i64>,
    keep: bool,
    size: i64,
}

impl D7Format {
    /// An error points to the first thing that d7 has no field for.
    pub fn new(program: &Program) -> Result<Self, Error> {
        let (unit, tree) = (&program.unit, &program.unit.analysis.tree);
        let refuse = |span: Option<Span>| {
            let hint = "it takes `--dialect d7` and one term, with `rr`, `ro`, `mi`, `kh`, `kl`, `!` \
                        and one constant after it";
            program.error(
                Diagnostic::new(Code::NotInDialect, span, "the d7 format cannot express this")
                    .hint(hint),
            )
        };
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
            args: args(tree, expr).map_err(|span| refuse(Some(span)))?,
            expression: tree[expr].span.text(&unit.source).into(),
            max_reroll: unit
                .options
                .max_reroll
                .or(tree.rules.reroll_cap)
                .unwrap_or(unit.options.limits.iterations),
        })
    }

    /// The object for one roll of the program.
    pub fn object<'a>(&'a self, roll: &'a Roll) -> impl Serialize + 'a {
        let outcome = &roll.outputs()[0];
        let mut dice: Vec<_> = outcome.terms()[0].dice().iter().collect();
        dice.sort_by_key(|die| die.note.generation);

        // Ties keep the earlier die, and in d7's list that goes by generation.
        let mut ranking: Vec<usize> = (0..dice.len()).collect();
        let flip = if self.args.keep == Some("kh") { -1 } else { 1 };
        ranking.sort_by_key(|&index| dice[index].value().as_i64().map(|value| value * flip));
        let mut kept = vec![false; dice.len()];
        ranking
            .into_iter()
            .take(self.args.keep_value.map_or(usize::MAX, |count| count as usize))
            .for_each(|index| kept[index] = true);

        let dice = dice.into_iter().zip(kept).map(|(die, keep)| {
            let raised = self.args.min_value.filter(|_| die.flags().contains(&Flag::Raised));
            let history = die.history().iter().copied().chain(raised).collect();
            Die { exploded: die.note.generation > 0, history, keep, size: self.args.dice_size }
        });
        Object {
            args: &self.args,
            dice: dice.collect(),
            expression: &self.expression,
            max_reroll: self.max_reroll,
            total: outcome.total(),
        }
    }
}

fn args(tree: &Tree, mut expr: ExprId) -> Result<Args, Span> {
    let literal = |id: ExprId| {
        if let ExprKind::Integer(n @ 0..) = tree[id].kind { Ok(n) } else { Err(tree[id].span) }
    };
    let or = |id: Option<ExprId>, default| id.map_or(Ok(default), literal);
    let mut args = Args::default();
    if let ExprKind::Chain(first, links) = &tree[expr].kind {
        use Operator::*;
        let [link] = links[..] else { return Err(links[1].span) };
        let (Add | Subtract | Multiply | Divide | DivideUp) = link.operator else {
            return Err(link.span);
        };
        (args.r#mod, args.mod_value, expr) =
            (Some(link.operator.symbol()), Some(literal(link.operand)?), *first);
    }
    let ExprKind::Dice(dice) = &tree[expr].kind else { return Err(tree[expr].span) };
    args.n_dice = or(dice.count, 1)?;
    args.dice_size = match dice.sides {
        Sides::Implied(sides) => sides.into(),
        Sides::Written(sides) => literal(sides)?,
        _ => return Err(dice.head),
    };
    for modifier in &dice.modifiers {
        match modifier.rule {
            Rule::Min(floor) => (args.min, args.min_value) = (Some("mi"), Some(literal(floor)?)),
            Rule::Select { keep: true, end, count } if args.keep.is_none() => {
                (args.keep, args.keep_value) =
                    (Some(if end == End::Highest { "kh" } else { "kl" }), Some(or(count, 1)?));
            }
            Rule::Explode { compound: false, penetrate: false, point }
                if point.is_none_or(|point| point.compare == Compare::Equal) =>
            {
                (args.explode, args.explode_value) =
                    (Some(true), Some(or(point.map(|point| point.value), args.dice_size)?));
            }
            Rule::Reroll { once, point } => {
                let sign = match point.map_or(Compare::Equal, |point| point.compare) {
                    Compare::Equal => "",
                    compare @ (Compare::Less | Compare::Greater) => compare.symbol(),
                    _ => return Err(modifier.span),
                };
                args.reroll = Some(format!("{}{sign}", if once { "ro" } else { "rr" }));
                args.reroll_value = Some(or(point.map(|point| point.value), 1)?);
            }
            _ => return Err(modifier.span),
        }
    }
    Ok(args)
}
