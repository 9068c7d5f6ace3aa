//! A roll as JSON.

mod budget;
mod node;
mod sides;
mod tree;

use serde::{Serialize, Serializer};

use self::budget::Budget;
use self::node::Node;
use self::sides::Sides;
use super::{Die, Outcome, Roll, Term};
use crate::Value;

/// All the lines of a roll share these.
#[derive(Default)]
struct Budgets {
    sides: Budget,
    trees: Budget,
}

/// A list that is made while it is written, so that only one of its items is in memory at a time.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct RollObject<'a, Lines> {
    seed: Option<u64>,
    faces: &'a [i64],
    capped: bool,
    outputs: Lines,
    #[serde(skip_serializing_if = "Option::is_none")]
    lets: Option<Lines>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vars: Option<Lines>,
}

#[derive(Serialize)]
struct OutcomeObject<'a, Terms> {
    name: Option<&'a str>,
    total: &'a Value,
    text: &'a str,
    terms: Terms,
    tree: Option<Node<'a>>,
}

#[derive(Serialize)]
struct TermObject<'a> {
    notation: &'a str,
    description: Option<&'a str>,
    dice: &'a [Die],
    sides: Option<Sides>,
}

fn lines<'a>(outcomes: &'a [Outcome], budgets: &'a Budgets) -> impl Serialize {
    Streamed(|| outcomes.iter().map(|outcome| outcome_object(outcome, budgets)))
}

fn outcome_object<'a>(outcome: &'a Outcome, budgets: &'a Budgets) -> impl Serialize {
    OutcomeObject {
        name: outcome.name(),
        total: outcome.total(),
        text: outcome.text(),
        terms: Streamed(|| outcome.terms().iter().map(|term| term_object(term, &budgets.sides))),
        tree: tree::of_line(&outcome.results, &outcome.root, &budgets.trees),
    }
}

fn term_object<'a>(term: &'a Term, budget: &Budget) -> TermObject<'a> {
    TermObject {
        notation: term.notation(),
        description: term.description(),
        dice: term.dice(),
        sides: Sides::of(&term.rolled, &term.results.compilation.analysis.tree, budget),
    }
}

impl Serialize for Roll {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let budgets = &Budgets::default();
        let object = RollObject {
            seed: self.seed(),
            faces: self.faces(),
            capped: self.is_capped(),
            outputs: lines(self.outputs(), budgets),
            lets: (!self.lets().is_empty()).then(|| lines(self.lets(), budgets)),
            vars: (!self.vars().is_empty()).then(|| lines(self.vars(), budgets)),
        };
        object.serialize(serializer)
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        outcome_object(self, &Budgets::default()).serialize(serializer)
    }
}

impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        term_object(self, &Budget::default()).serialize(serializer)
    }
}
