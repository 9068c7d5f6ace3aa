//! The order in which modifiers run.

use smallvec::SmallVec;

use crate::Sequence;
use crate::ir::End;
use crate::order::ModifierKind;
use crate::syntax::{Modifier, Operation, Rule, Tree};

type InOrder<'a> = SmallVec<[&'a Modifier; 4]>;

/// Modifiers that count as the same, where a dialect allows only one of each. Families that an
/// `order` line cannot tell apart run in the order in which they are declared here.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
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
    Score,
    CriticalSuccess,
    CriticalFailure,
    Sort,
}

/// When a family runs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Timing<T> {
    First,
    Movable(T),
    /// After every movable one, whatever an `order` line says. Only for what changes no value.
    Last,
}

impl Family {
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
            Rule::Redraw { adds_dice: true, .. } => Self::Explode,
            Rule::Redraw { adds_dice: false, .. } => Self::Reroll,
            Rule::Pick { operation, .. } => match operation {
                Operation::Keep => Self::KeepHighest,
                Operation::Drop => Self::DropLowest,
                Operation::Reroll | Operation::RerollOnce => Self::Reroll,
                Operation::Explode | Operation::AddOne => Self::Explode,
            },
            Rule::Score(_) => Self::Score,
        }
    }

    /// Whether these would run in the order in which they come, with no `order` line.
    pub fn are_in_usual_order(families: impl Iterator<Item = Self>) -> bool {
        let place = |family: Self| {
            Sequence::USUAL_ORDER.iter().position(|&kind| family.timing() == Timing::Movable(kind))
        };
        families.filter_map(place).is_sorted()
    }

    fn timing(self) -> Timing<ModifierKind> {
        Timing::Movable(match self {
            Self::Botch => return Timing::First,
            Self::Min => ModifierKind::Min,
            Self::Max => ModifierKind::Max,
            Self::Explode | Self::Implode | Self::RollOver => ModifierKind::Explode,
            Self::Reroll => ModifierKind::Reroll,
            Self::Unique => ModifierKind::Unique,
            Self::KeepHighest | Self::KeepLowest => ModifierKind::Keep,
            Self::DropLowest | Self::DropHighest => ModifierKind::Drop,
            Self::Target
            | Self::Score
            | Self::CriticalSuccess
            | Self::CriticalFailure
            | Self::Sort => {
                return Timing::Last;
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
        let family = Family::of(modifier.rule);
        let timing = match (family.timing(), kinds) {
            (Timing::First, _) => Timing::First,
            (Timing::Last, _) => Timing::Last,
            (Timing::Movable(kind), Some(kinds)) => {
                Timing::Movable(kinds.iter().position(|&other| other == kind))
            }
            (Timing::Movable(_), None) => Timing::Movable(written_position(family, written)),
        };
        (timing, family)
    });
    modifiers
}

/// Where `order written` puts a family. Implosion and roll-over go with the explosion, or without
/// one, with whichever of them comes first.
fn written_position(family: Family, written: &[Modifier]) -> Option<usize> {
    let families = || written.iter().map(|modifier| Family::of(modifier.rule));
    if family.timing() != Family::Explode.timing() {
        return families().position(|other| other == family);
    }
    let explosion = families().position(|other| other == Family::Explode);
    explosion.or_else(|| families().position(|other| other.timing() == family.timing()))
}

/// A group's keeps and drops run as they are written, then its target, and then its sort.
pub(super) fn in_group(written: &[Modifier]) -> InOrder<'_> {
    let mut modifiers: InOrder<'_> = written.iter().collect();
    modifiers.sort_by_key(|modifier| {
        Some(Family::of(modifier.rule)).filter(|family| family.timing() == Timing::Last)
    });
    modifiers
}
