//! The die that a term rolled, or the deck that it was dealt from.

use dicevm_compiler::syntax::{self, ExprKind};
use dicevm_vm::rules::Die;
use serde::Serialize;

use super::budget::Budget;
use crate::roll::Term;
use crate::roll::tree::RolledTerm;

/// About what a face and its comma take.
const FACE_BYTES: u64 = 8;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Sides {
    /// Faces from 1 to this many.
    Count(i64),
    /// These faces, equally likely.
    Faces(Vec<i64>),
}

impl Sides {
    /// `None` if its faces pass the budget.
    pub fn of(term: &RolledTerm, tree: &syntax::Tree, budget: &Budget) -> Option<Self> {
        // A term that is not dice is a `deal`, whose last argument is its deck.
        let mut expr = term.expr;
        if let ExprKind::Call { arguments, .. } = &tree[expr].kind {
            expr = tree.unbracketed(*arguments.last()?);
        }
        let ExprKind::Dice(dice) = &tree[expr].kind else { return None };
        if let syntax::Sides::Written(sides) = dice.sides {
            return Some(Self::Count(tree.literal(sides).unwrap_or(term.computed_sides.into())));
        }
        if let syntax::Sides::Listed(runs) = &dice.sides {
            runs.iter().try_for_each(|run| budget.spend(run.count().saturating_mul(FACE_BYTES)))?;
        }
        match dice.sides.fixed_die()? {
            Die::Numbered(sides) => sides.constant().map(Self::Count),
            Die::Listed(faces) => Some(Self::Faces(faces.into())),
            die @ (Die::Ranged(_) | Die::Weighted(_)) => die.listed_values().map(Self::Faces),
        }
    }
}

impl Term {
    /// The `sides` of its JSON, if that is a number.
    #[doc(hidden)]
    pub fn numbered_sides(&self) -> Option<i64> {
        let tree = &self.results.compilation.analysis.tree;
        match Sides::of(&self.rolled, tree, &Budget::default())? {
            Sides::Count(sides) => Some(sides),
            Sides::Faces(_) => None,
        }
    }
}
