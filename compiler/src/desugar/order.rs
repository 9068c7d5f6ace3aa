//! The order in which modifiers run.

use smallvec::SmallVec;

use crate::Sequence;
use crate::ir::End;
use crate::order::ModifierKind;
use crate::syntax::{Modifier, Rule, Tree};

type InOrder<'a> = SmallVec<[&'a Modifier; 4]>;

/// Where a dialect allows one modifier of each kind, a term has one place for each of these. Those
/// that an `order` line cannot tell apart run in the order in which they are declared here.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    Botch,
    Min,
    Max,
    Explode,
    Implode,
    RollOver,
    Reroll,
    Unique,
    KeepHighest,
    KeepLowest,
    DropLowest,
    DropHighest,
    Target,
    CriticalSuccess,
    CriticalFailure,
    Sort,
}

/// When a slot runs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn<T> {
    First,
    Movable(T),
    Last,
}

impl Slot {
    pub fn of(rule: Rule) -> Self {
        match rule {
            Rule::Botch => Self::Botch,
            Rule::Min(_) => Self::Min,
            Rule::Max(_) => Self::Max,
            Rule::Explode { .. } | Rule::Threshold { .. } => Self::Explode,
            Rule::Implode { .. } => Self::Implode,
            Rule::RollOver => Self::RollOver,
            Rule::Reroll { .. } => Self::Reroll,
            Rule::Unique { .. } => Self::Unique,
            Rule::Select { keep: true, end: End::Highest, .. } => Self::KeepHighest,
            Rule::Select { keep: true, end: End::Lowest, .. } => Self::KeepLowest,
            Rule::Select { keep: false, end: End::Lowest, .. } => Self::DropLowest,
            Rule::Select { keep: false, end: End::Highest, .. } => Self::DropHighest,
            Rule::Target { .. } => Self::Target,
            Rule::Critical { end: End::Highest, .. } => Self::CriticalSuccess,
            Rule::Critical { end: End::Lowest, .. } => Self::CriticalFailure,
            Rule::Sort(_) => Self::Sort,
        }
    }

    fn turn(self) -> Turn<ModifierKind> {
        Turn::Movable(match self {
            Self::Botch => return Turn::First,
            Self::Min => ModifierKind::Min,
            Self::Max => ModifierKind::Max,
            Self::Explode | Self::Implode | Self::RollOver => ModifierKind::Explode,
            Self::Reroll => ModifierKind::Reroll,
            Self::Unique => ModifierKind::Unique,
            Self::KeepHighest | Self::KeepLowest => ModifierKind::Keep,
            Self::DropLowest | Self::DropHighest => ModifierKind::Drop,
            Self::Target | Self::CriticalSuccess | Self::CriticalFailure | Self::Sort => {
                return Turn::Last;
            }
        })
    }
}

pub(super) fn in_term<'a>(written: &'a [Modifier], tree: &Tree) -> InOrder<'a> {
    let mut modifiers: InOrder<'a> = written.iter().collect();
    let own_order = tree.order.as_ref().filter(|order| !order.is_written());
    let kinds = match (tree.rules.sequence, own_order) {
        (Sequence::AsWritten, None) => return modifiers,
        (Sequence::AsWritten, Some(order)) => Some(order.apply(Sequence::USUAL_ORDER)),
        (Sequence::OneOfEach(kinds), Some(order)) => Some(order.apply(kinds)),
        (Sequence::OneOfEach(_), None) if tree.order.is_some() => None,
        (Sequence::OneOfEach(kinds), None) => Some(kinds),
    };
    modifiers.sort_by_key(|modifier| {
        let slot = Slot::of(modifier.rule);
        let turn = match (slot.turn(), kinds) {
            (Turn::First, _) => Turn::First,
            (Turn::Last, _) => Turn::Last,
            (Turn::Movable(kind), Some(kinds)) => {
                Turn::Movable(kinds.iter().position(|&other| other == kind))
            }
            (Turn::Movable(_), None) => Turn::Movable(written_place(slot, written)),
        };
        (turn, slot)
    });
    modifiers
}

/// Where `order written` puts a slot. Implosion and roll-over go with the explosion, or without
/// one, with whichever of them comes first.
fn written_place(slot: Slot, written: &[Modifier]) -> Option<usize> {
    let slots = || written.iter().map(|modifier| Slot::of(modifier.rule));
    if slot.turn() != Slot::Explode.turn() {
        return slots().position(|other| other == slot);
    }
    let explosion = slots().position(|other| other == Slot::Explode);
    explosion.or_else(|| slots().position(|other| other.turn() == slot.turn()))
}

/// A group's keeps and drops run as they are written, then its target, and then its sort.
pub(super) fn in_group(written: &[Modifier]) -> InOrder<'_> {
    let mut modifiers: InOrder<'_> = written.iter().collect();
    modifiers.sort_by_key(|modifier| {
        Some(Slot::of(modifier.rule)).filter(|slot| slot.turn() == Turn::Last)
    });
    modifiers
}
