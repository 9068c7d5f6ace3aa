//! What each step of a term or a group does, in words.
//!
//! The steps are the compiler's own, so their order, their defaults and their caps are the ones that
//! run. In `d7`, `4d6khr` comes to a reroll of 1 with a cap of 5, and then a keep of 1: "rerolls 1s,
//! up to 5 times", and "keeps the highest 1 of the dice". Their arguments are not evaluated, so this
//! works inside a `def` and beside an error too.

mod formulas;

use dicevm_compiler::desugar::{Argument, Steps};
use dicevm_compiler::ir::{
    Among, Compare, End, Explode, Modifier, Redraw, Select, Step, Target, Test,
};
use dicevm_compiler::syntax::{Dice, Expr, ExprKind, Rule, Score, Sides};
use dicevm_compiler::{Options, Span};

use super::words::{end_word, relation, written};
use crate::program::Program;

/// The faces that pass a compare point are named if there are this few, on a die this small.
const MAX_NAMED_FACES: usize = 3;
const MAX_FACE_SPREAD: u64 = 100;

pub struct StepInWords {
    /// The modifier or the shorthand that asks for it.
    pub span: Span,
    /// What follows "it", such as `rerolls 1s, once`.
    pub does: String,
}

/// In run order. A step that the dialect adds by itself is left out.
pub fn steps_in_words(program: &Program, options: &Options, expr: &Expr) -> Vec<StepInWords> {
    let tree = &program.analysis.tree;
    let dice = if let ExprKind::Dice(dice) = &expr.kind { Some(&**dice) } else { None };
    let steps = match dice {
        Some(dice) => Steps::of_term(dice, tree, options),
        None => Steps::of_group(expr.modifiers(), tree, options),
    };
    let has_members =
        matches!(&expr.kind, ExprKind::Group { members, .. } if !tree.reaches_dice(members));
    let pool = Pool {
        program,
        dice,
        entries: if has_members { "members" } else { "dice" },
        faces: dice.and_then(|dice| extreme_faces(program, &dice.sides)),
        holds_only_faces: !steps.list.iter().any(|step| combines_faces(&step.modifier)),
        iteration_cap: options.limits.iterations.into(),
    };

    // A roll-over and `ns` are written as modifiers are, but are not in the compiler's list.
    let written_as = |wanted: fn(Rule) -> bool, does: &'static str| {
        let found = expr.modifiers().iter().filter(move |modifier| wanted(modifier.rule));
        found.map(move |modifier| StepInWords { span: modifier.span, does: does.into() })
    };
    let roll_over = written_as(
        |rule| matches!(rule, Rule::RollOver),
        "rolls again and adds while all the dice are equal",
    );
    let no_sort = written_as(|rule| matches!(rule, Rule::Sort(None)), "shows them as rolled");
    let (each_round, later) = steps.list.split_at(steps.each_round.unwrap_or(0));
    let marks = written_as(
        |rule| matches!(rule, Rule::Score(Score::Matches { counts: false, .. })),
        "changes nothing here; the chat marks equal dice",
    );
    let mut words = pool.describe(each_round);
    words.extend(roll_over.chain(pool.describe(later)).chain(no_sort).chain(marks));
    if let Some(scores) = &steps.scores {
        pool.describe_scores(scores, &mut words);
    }
    words
}

/// The lowest and the highest face, unless the number of sides has to be evaluated.
fn extreme_faces(program: &Program, sides: &Sides) -> Option<(i64, i64)> {
    if let Sides::Written(sides) = sides {
        return Sides::Implied(written(program, *sides).parse().ok()?).extreme_faces();
    }
    sides.extreme_faces()
}

/// Whether it works a value out from faces, which may then be no face of the die.
fn combines_faces(modifier: &Modifier<Argument>) -> bool {
    match modifier {
        Modifier::Explode(explode) => explode.compound || explode.penetrate,
        Modifier::Implode(_) | Modifier::Adjust(..) => true,
        Modifier::Widen
        | Modifier::Min(_)
        | Modifier::Max(_)
        | Modifier::Reroll(_)
        | Modifier::Unique(_)
        | Modifier::Select(_)
        | Modifier::Target(_)
        | Modifier::Critical(..)
        | Modifier::Pick(_)
        | Modifier::Act(_)
        | Modifier::Quota(_)
        | Modifier::Sort(_) => false,
    }
}

/// What the steps work on.
struct Pool<'a> {
    program: &'a Program,
    /// `None` for a group.
    dice: Option<&'a Dice>,
    /// What its entries are called.
    entries: &'static str,
    /// The lowest and the highest face, if they are known.
    faces: Option<(i64, i64)>,
    holds_only_faces: bool,
    iteration_cap: i64,
}

impl Pool<'_> {
    fn describe(&self, steps: &[Step<Argument>]) -> Vec<StepInWords> {
        let mut picked = Vec::new();
        let in_words = |&Step { modifier, span }: &Step<Argument>| {
            let is_implied = self.dice.is_some_and(|dice| dice.head == span);
            let does = match (modifier, is_implied) {
                (Modifier::Sort(_), true) => return None,
                // Only a stress die implies a mark.
                (Modifier::Critical(..), true) => "marks a first 1 as a possible botch".into(),
                (modifier, _) => self.does(modifier, &mut picked)?,
            };
            Some(StepInWords { span, does })
        };
        steps.iter().filter_map(in_words).collect()
    }

    /// `None` for a pick, whose words wait in `picked` for its act.
    fn does(&self, modifier: Modifier<Argument>, picked: &mut Vec<String>) -> Option<String> {
        Some(match modifier {
            Modifier::Pick(selector) => {
                picked.push(self.picks(selector));
                return None;
            }
            Modifier::Act(act) => self.acts(act, &std::mem::take(picked).join(" and ")),
            Modifier::Quota(quota) => self.within_quota(quota),
            Modifier::Widen => "lets the values have fractions".into(),
            Modifier::Min(floor) => format!("raises values below {0} to {0}", self.number(floor)),
            Modifier::Max(ceiling) => {
                format!("lowers values above {0} to {0}", self.number(ceiling))
            }
            Modifier::Explode(explode) => self.explodes(explode),
            Modifier::Implode(Redraw { test, cap }) => {
                let faces = if test.compare == Compare::AtMost {
                    format!("{} or less", self.number(test.against))
                } else {
                    self.passing(test)
                };
                format!("subtracts another face on {faces}{}", self.written_cap(cap))
            }
            Modifier::Reroll(Redraw { test, cap }) => {
                format!("rerolls {}, {}", self.passing(test), self.how_often(cap))
            }
            Modifier::Unique(Redraw { test, cap }) => {
                let values = match test.against {
                    Argument::Default(_) => "values".into(),
                    Argument::Written(_) | Argument::TopFace(_) => self.passing(test),
                };
                format!("rerolls repeated {values}, {}", self.how_often(cap))
            }
            Modifier::Select(select) => self.selects(select),
            Modifier::Target(Target { success, failure: None }) => {
                format!("counts {}", self.passing(success))
            }
            Modifier::Target(Target { success, failure: Some(failure) }) => {
                format!("counts {}, less 1 for {}", self.passing(success), self.passing(failure))
            }
            Modifier::Critical(End::Highest, test) => {
                format!("marks {} as critical successes", self.passing(test))
            }
            Modifier::Critical(End::Lowest, test) => {
                format!("marks {} as critical failures", self.passing(test))
            }
            Modifier::Sort(first) => format!("shows the {} first", end_word(first)),
            Modifier::Adjust(_, by) => format!("changes each value by {}", self.number(by)),
        })
    }

    /// The reroll that extra faces may get is described at its own step.
    fn explodes(&self, explode: Explode<Argument>) -> String {
        let Explode { redraw: Redraw { test, cap }, compound, penetrate, reroll: _ } = explode;
        let extra = if compound { "another face to the same die" } else { "another die" };
        let worth = if penetrate { ", each worth 1 less" } else { "" };
        format!("adds {extra} on {}{worth}{}", self.passing(test), self.written_cap(cap))
    }

    fn selects(&self, Select { keep, end, count, ranking }: Select<Argument>) -> String {
        let verb = if keep { "keeps" } else { "drops" };
        let among = match ranking.among {
            Among::All => "",
            Among::Kept => " still kept",
        };
        format!(
            "{verb} the {} {} of the {}{among}",
            end_word(end),
            self.number(count),
            self.entries
        )
    }

    fn number(&self, argument: Argument) -> String {
        match argument {
            Argument::Written(id) | Argument::TopFace(id) => written(self.program, id),
            Argument::Default(number) => number.to_string(),
        }
    }

    fn how_often(&self, cap: Argument) -> String {
        if cap == Argument::Default(1) {
            "once".into()
        } else if cap == Argument::Default(self.iteration_cap) {
            "again and again".into()
        } else {
            format!("up to {} times", self.number(cap))
        }
    }

    /// A cap on extra faces is mentioned only if the term sets it.
    fn written_cap(&self, cap: Argument) -> String {
        match cap {
            Argument::Written(_) => format!(", at most {} more for each die", self.number(cap)),
            Argument::Default(_) | Argument::TopFace(_) => String::new(),
        }
    }

    /// The values that pass a test, such as `1s and 2s`, or `values at least 8`.
    fn passing(&self, Test { compare, against }: Test<Argument>) -> String {
        if self.faces.is_none() {
            match against {
                Argument::Written(_) => {}
                Argument::TopFace(_) => return "the highest face".into(),
                Argument::Default(_) if compare != Compare::Equal => {}
                Argument::Default(_) if self.dice.is_some() => return "the lowest face".into(),
                // A group has no faces, so the checker refuses this step.
                Argument::Default(_) => return "its default face".into(),
            }
        }
        let against = self.number(against);
        match &self.passing_faces(compare, &against).unwrap_or_default()[..] {
            [only] => only.clone(),
            all @ [others @ .., last] if all.len() <= MAX_NAMED_FACES => {
                format!("{} and {last}", others.join(", "))
            }
            _ => format!("values {} {against}", relation(compare)),
        }
    }

    /// `None` if the faces are too many or not known, or if they are not all that could pass.
    fn passing_faces(&self, compare: Compare, against: &str) -> Option<Vec<String>> {
        let ((low, high), against) = (self.faces?, against.parse::<i64>().ok()?);
        if !self.holds_only_faces || high.abs_diff(low) > MAX_FACE_SPREAD {
            return None;
        }
        let passing = (low..=high).filter(|&face| compare.holds(face, against));
        Some(passing.map(|face| format!("{face}s")).collect())
    }
}
