//! A naive evaluator of the syntax tree, written from the manual. It shares only the parser with
//! the engines that it checks: every number is a float, and every pool is a list that gets sorted.
//!
//! It has no opinion on a chat tool's formula. It judges one through its translation to `standard`.

mod actions;
mod functions;
mod order;
mod pool;
mod rollem;
mod rules;
mod term;

use std::collections::HashMap;

use dicevm_compiler::catalog::Function;
use dicevm_compiler::ir::End;
use dicevm_compiler::syntax::*;
use dicevm_vm::{FaceSource, Logged};

use self::functions::{largest_set, sets, straight};
use self::pool::{Pool, best};
use self::rules::Rules;
use crate::Subject;

/// Why a trial has no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Fails,
    /// The reference has no opinion, as on a number too large for a float to follow.
    Abstains,
}

type Result<T> = std::result::Result<T, Stop>;

#[derive(Debug, Default)]
pub struct Trial {
    /// One number for each output, or all those of a list.
    pub outputs: Vec<Vec<f64>>,
    /// The value of every die that was rolled, and whether it was dropped.
    pub dice: Vec<(f64, bool)>,
    /// Whether a `while` stopped at the cap.
    pub loop_capped: bool,
}

/// The manual's number of tries at a `given`.
const TRIES: usize = 1000;

const IN_FORMULAS: &str = "only a chat tool's formula has this";

/// Runs one trial. A text is its index among the tree's texts.
pub fn run(subject: &Subject, source: &mut Logged<'_, impl FaceSource>) -> Result<Trial> {
    let tree = &subject.analysis.tree;
    for _ in 0..TRIES {
        let mut walker = Walker {
            tree,
            rules: subject.free_rules.map_or_else(|| Rules::of_dialect(tree.dialect), Rules::free),
            cap: subject.options.limits.iterations,
            source,
            scope: Vec::new(),
            rolled_ahead: HashMap::new(),
            latest_term: Vec::new(),
            trial: Trial::default(),
        };
        if walker.statements(&tree.statements)? {
            return Ok(walker.trial);
        }
    }
    Err(Stop::Fails)
}

#[derive(Clone)]
struct Value {
    total: f64,
    entries: Vec<f64>,
    /// The entries as they were before any sort.
    before_sort: Option<Vec<f64>>,
    shape: Shape,
    /// It came from one arm of an `if` or a table. Its type then depends on the other arm too.
    from_if: bool,
}

impl Value {
    fn unsorted(self) -> Vec<f64> {
        self.before_sort.unwrap_or(self.entries)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Number,
    /// A pool whose total is a count of successes.
    Scored,
    Pool,
    List,
}

fn number(total: f64) -> Result<Value> {
    let total = checked(total)?;
    Ok(Value {
        total,
        entries: Vec::new(),
        before_sort: None,
        shape: Shape::Number,
        from_if: false,
    })
}

/// Refuses what is no number, and what is too large for floats to compute exactly.
fn checked(number: f64) -> Result<f64> {
    match number.abs() {
        size if size.is_nan() => Err(Stop::Fails),
        size if size > 2f64.powi(36) => Err(Stop::Abstains),
        // Adding 0 turns -0 into 0.
        _ => Ok(number + 0.0),
    }
}

fn count(number: f64) -> Result<usize> {
    if number >= 0.0 && number.fract() == 0.0 { Ok(number as usize) } else { Err(Stop::Fails) }
}

#[derive(Clone)]
enum Meaning<'a> {
    Value(Value),
    Def(&'a [Name], ExprId),
}

struct Walker<'a, 's, S> {
    tree: &'a Tree,
    rules: Rules,
    /// The iteration cap.
    cap: u32,
    source: &'a mut Logged<'s, S>,
    scope: Vec<(&'a str, Meaning<'a>)>,
    /// The terms of a one-member group, after it has kept across them.
    rolled_ahead: HashMap<ExprId, Pool>,
    /// The kept values that `L` and `H` look at.
    latest_term: Vec<f64>,
    trial: Trial,
}

impl<'a, S: FaceSource> Walker<'a, '_, S> {
    fn total(&mut self, id: ExprId) -> Result<f64> {
        Ok(self.value(id)?.total)
    }

    fn value(&mut self, id: ExprId) -> Result<Value> {
        dicevm_compiler::recurse(|| self.evaluate(id))
    }

    fn evaluate(&mut self, id: ExprId) -> Result<Value> {
        match &self.tree[id].kind {
            ExprKind::Error(_) | ExprKind::Test(..) => unreachable!("the program compiles"),
            ExprKind::Formula { .. } => Err(Stop::Abstains),
            ExprKind::Inline(_) => unreachable!("{IN_FORMULAS}"),
            ExprKind::Boolean(boolean) => number((*boolean).into()),
            ExprKind::Text(index) => number((*index).into()),
            ExprKind::Do { body, value } => self.in_own_scope(|this| {
                this.statements(&body.statements)?;
                this.value(*value)
            }),
            ExprKind::Table { key, rows } => self.in_own_scope(|this| this.table(*key, rows)),
            ExprKind::Map { pool, name, body } => self.map(*pool, name, *body),
            ExprKind::Integer(integer) => number(*integer as f64),
            ExprKind::Real(real) => number(*real),
            ExprKind::Paren(inner) => self.value(*inner),
            ExprKind::Prefix(Prefix::Plus, operand) => number(self.total(*operand)?),
            ExprKind::Prefix(Prefix::Minus, operand) => number(-self.total(*operand)?),
            ExprKind::Prefix(Prefix::Not, operand) => number((self.total(*operand)? <= 0.0).into()),
            ExprKind::Extreme(end) => number(best(&self.latest_term, *end, 1)),
            ExprKind::Chain(first, links) => self.chain(id, *first, links),
            ExprKind::Call { function, arguments } => {
                match self.new_pool(function.doc.word, arguments)? {
                    Some(pool) => Ok(pool),
                    None => number(self.call(function, arguments)?),
                }
            }
            ExprKind::Dice(dice) => {
                let pool = self.rolled_ahead.remove(&id).map_or_else(|| self.roll(dice), Ok)?;
                self.trial.dice.extend(pool.dice.iter().map(|die| (die.value, die.dropped)));
                self.latest_term = pool.kept();
                pool.value()
            }
            ExprKind::Group { members, modifiers } if modifiers.is_empty() => {
                self.group(members, modifiers)
            }
            ExprKind::Group { members, modifiers } => {
                self.in_own_scope(|this| this.group(members, modifiers))
            }
            ExprKind::Name { name, arguments } => {
                self.in_own_scope(|this| this.name(name, arguments.as_deref().unwrap_or_default()))
            }
            ExprKind::If { condition, then, otherwise } => self.in_own_scope(|this| {
                let arm = if this.holds(*condition)? { then } else { otherwise };
                Ok(Value { from_if: true, ..this.value(*arm)? })
            }),
            ExprKind::Let { name, value, body } => self.in_own_scope(|this| {
                let value = this.value(*value)?;
                this.define(name, value);
                this.value(*body)
            }),
            ExprKind::Repeat { count: turns, body } => self.in_own_scope(|this| {
                let turns = count(this.total(*turns)?)?;
                let entries = (0..turns).map(|_| this.total(*body)).collect::<Result<_>>()?;
                Ok(Value { entries, shape: Shape::List, ..number(0.0)? })
            }),
        }
    }

    /// Evaluates a part whose names and whose dice are not seen from outside.
    fn in_own_scope<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.scope.clone(), self.latest_term.clone());
        let result = evaluate(self);
        (self.scope, self.latest_term) = outer;
        result
    }

    fn define(&mut self, name: &'a Name, value: Value) {
        self.scope.push((&name.text, Meaning::Value(value)));
    }

    fn place_of(&self, name: &Name) -> usize {
        self.scope.iter().rposition(|(other, _)| **other == *name.text).unwrap()
    }

    fn name(&mut self, name: &Name, arguments: &[ExprId]) -> Result<Value> {
        let place = self.place_of(name);
        match self.scope[place].1.clone() {
            Meaning::Value(value) => Ok(value),
            Meaning::Def(parameters, body) => {
                let values = arguments.iter().map(|&id| self.value(id).map(Meaning::Value));
                let values: Vec<_> = values.collect::<Result<_>>()?;
                self.scope.truncate(place);
                self.scope.extend(parameters.iter().map(|name| &*name.text).zip(values));
                self.value(body)
            }
        }
    }

    fn chain(&mut self, id: ExprId, first: ExprId, links: &[Link]) -> Result<Value> {
        use Operator::*;
        match links[0].operator {
            And | Or => self.in_own_scope(|this| {
                let decisive = links[0].operator == Or;
                for operand in [first].into_iter().chain(links.iter().map(|link| link.operand)) {
                    if (this.total(operand)? > 0.0) == decisive {
                        return number(decisive.into());
                    }
                }
                number((!decisive).into())
            }),
            Tally(compare) => {
                let entries = if self.rules.carries_entries {
                    self.carried(first)?.values()
                } else {
                    self.value(first)?.entries
                };
                let against = self.total(links[0].operand)?;
                number(entries.iter().filter(|&&entry| compare.holds(entry, against)).count() as f64)
            }
            _ if links.iter().any(|link| matches!(link.operator, AddToEach | SubtractFromEach)) => {
                number(self.carried(id)?.total)
            }
            _ => {
                let mut total = self.total(first)?;
                for link in links {
                    let right = self.total(link.operand)?;
                    total = self.apply(link.operator, total, right)?;
                }
                number(total)
            }
        }
    }

    fn apply(&self, operator: Operator, a: f64, b: f64) -> Result<f64> {
        use Operator::*;
        checked(match operator {
            Divide | DivideUp | Remainder if b == 0.0 => return Err(Stop::Fails),
            Power if a == 0.0 && b < 0.0 => return Err(Stop::Fails),
            Add | AddToEach => a + b,
            Subtract | SubtractFromEach => a - b,
            Multiply => a * b,
            Divide if self.rules.division_rounds_down => (a / b).floor(),
            Divide => a / b,
            DivideUp => (a / b).ceil(),
            Remainder => a - b * (a / b).floor(),
            Power => libm::pow(a, b),
            Compare(compare) => compare.holds(a, b).into(),
            And | Or | Tally(_) => unreachable!("these need more than two numbers"),
            DivideDown => unreachable!("{IN_FORMULAS}"),
        })
    }

    fn call(&mut self, function: &Function, arguments: &[ExprId]) -> Result<f64> {
        let Value { total: x, entries, .. } = self.value(arguments[0])?;
        if let [_, test] = *arguments
            && let ExprKind::Test(compare, against) = self.tree[test].kind
        {
            let against = self.total(against)?;
            return Ok(
                entries.iter().filter(|&&entry| compare.holds(entry, against)).count() as f64
            );
        }
        let more: Vec<f64> =
            arguments[1..].iter().map(|&id| self.total(id)).collect::<Result<_>>()?;
        let second = more.first().copied().unwrap_or(1.0);
        Ok(match function.doc.word {
            "abs" => x.abs(),
            "sign" => f64::from(x > 0.0) - f64::from(x < 0.0),
            "floor" => x.floor(),
            "ceil" => x.ceil(),
            "round" => x.round(),
            "sqrt" => x.sqrt(),
            "exp" => libm::exp(x),
            "log" if x == 0.0 => return Err(Stop::Fails),
            "log" => libm::log(x),
            "sin" => libm::sin(x),
            "cos" => libm::cos(x),
            "tan" => libm::tan(x),
            "pow" => self.apply(Operator::Power, x, second)?,
            "min" => more.into_iter().fold(x, f64::min),
            "max" => more.into_iter().fold(x, f64::max),
            "sum" => entries.iter().sum(),
            "count" => entries.len() as f64,
            "highest" => best(&entries, End::Highest, count(second)?),
            "lowest" => best(&entries, End::Lowest, count(second)?),
            "nth" => {
                let mut ranked = entries;
                ranked.sort_by(|a, b| b.total_cmp(a));
                // A rank must be whole. One that no entry has gives 0.
                match count(second.abs())? {
                    rank if second > 0.0 && rank <= ranked.len() => ranked[rank - 1],
                    _ => 0.0,
                }
            }
            "set_size" => largest_set(&entries).0,
            "set_value" => largest_set(&entries).1,
            "sets" if count(second)? == 0 => return Err(Stop::Fails),
            "sets" => sets(&entries).iter().filter(|(size, _)| *size >= second).count() as f64,
            "straight" => straight(&entries),
            word => unreachable!("the reference lacks `{word}`"),
        })
    }
}
