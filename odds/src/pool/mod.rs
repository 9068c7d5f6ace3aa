//! The odds of the answers that a pool gives.
//!
//! A pool can fall in far more ways than its answers can, so as little of it is kept as the
//! [`Inquiry`] needs. [`roll`] turns a term into dice, and a [`Part`] puts pools together. The
//! [`walk`] over faces answers any question about them. [`ending`] says where something else serves.

mod array;
mod bag;
mod deck;
mod die;
mod ending;
mod fold;
mod inquiry;
mod joint;
mod lists;
mod loops;
mod part;
mod phase;
mod query;
mod ranked;
mod roll;
mod rounds;
mod selection;
mod series;
mod sides;
mod summary;
mod sums;
mod walk;

use dicevm_compiler::ir::Word;

pub(crate) use self::bag::Bag;
pub(crate) use self::deck::Deck;
use self::ending::Ending;
pub(crate) use self::inquiry::{Answer, AnswerOdds, Inquiry};
pub(crate) use self::part::Part;
use self::query::Valuation;
pub(crate) use self::roll::Roll;
pub(crate) use self::sides::Sides;
pub(crate) use self::walk::View;
use crate::Weight;
use crate::context::{Context, Result};
use crate::dist::Dist;

/// A die, a member of a group or an entry of a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Entry {
    value: Word,
    dropped: bool,
    /// It exploded or came from an explosion, so an implosion skips it.
    exploded: bool,
}

impl Entry {
    fn new(value: Word) -> Self {
        Self { value, dropped: false, exploded: false }
    }
}

/// The odds of whole pools.
type Lists<W> = Dist<Vec<Entry>, W>;

/// A group or a list: so many independent entries from each distribution. The chance that an entry
/// fails is left to the caller.
pub(crate) fn of_entries<W: Weight>(
    cx: &mut Context<'_>,
    parts: &[(&Dist<Word, W>, usize)],
    real: bool,
    inquiry: &Inquiry,
) -> Result<AnswerOdds<W>> {
    if let [(entry, count)] = *parts
        && inquiry.wants_first()
    {
        let others_succeed =
            if entry.failed > 0.0 { entry.mass().power(count - 1) } else { W::one() };
        let first = inquiry.of_lone_entry(cx, entry, real)?;
        return Ok(AnswerOdds::Number(first.scaled(&others_succeed)));
    }
    cx.spend(parts.iter().map(|(dist, _)| dist.cost()).sum())?;
    let dice = part::as_dice(parts);
    let mut ending = Ending::new(Valuation { real, scoring: None }, &[], inquiry);
    // Reals are added in list order, which can show in the last bit.
    ending.keeps_order |= real && dice.len() > 1;
    ending.solve(cx, &dice[..])
}
