//! Modifiers: what can be done to a pool between rolling it and reading it.
//!
//! A term is any ordered list of them. They may repeat, and may follow a keep or a target. Each
//! sees the pool that the one before it left, and an engine either runs the list so or refuses it
//! by name. That a term has one of each kind, in a fixed order, is only a rule of some dialects.

use std::convert::Infallible;

use super::{Act, Arg, ArgRole, Band, End, Select, Selector, Target, Test};
use crate::arithmetic::Binary;
use crate::word::Word;
use crate::{Fault, Limits};

/// One change to a pool. Those that [draw](Modifier::draws) go through the dice from the left, and
/// leave dropped dice alone. Those that only change values change dropped ones too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
// A plain tag is quicker to match on than one that is folded into a field.
#[repr(u8)]
pub enum Modifier<A = Arg> {
    /// Turns integers into reals.
    Widen,
    /// Raises values below this one to it.
    Min(A),
    /// Lowers values above this one to it.
    Max(A),
    /// Draws an extra face for as long as the newest one passes.
    Explode(Explode<A>),
    /// Subtracts an extra face for as long as the newest one passes. It skips dice that exploded
    /// or came from an explosion.
    Implode(Redraw<A>),
    /// Replaces a value for as long as it passes.
    Reroll(Redraw<A>),
    /// Replaces a value for as long as it passes and equals one to its left.
    Unique(Redraw<A>),
    /// Keeps or drops by rank.
    Select(Select<A>),
    /// Makes the total a count of successes. It scores the values as they stand when the total is
    /// read, and a later target replaces it.
    Target(Target<A>),
    /// Flags critical successes (at the highest end) or failures. It changes no result.
    Critical(End, Test<A>),
    /// Shows the entries in order, with this end first. It changes no result: wherever it stands in
    /// the IR's list, it runs after the rest.
    Sort(End),
    /// Applies an operator to every value, with the argument on its right.
    Adjust(Binary, A),
    /// Picks entries for an [`Act`]. Another pick or that act comes next.
    Pick(Selector<A>),
    /// Works on the entries that any of the picks just before it has chosen.
    Act(Act),
    /// A reroll or an explosion whose dice share a number of draws.
    Quota(Quota<A>),
}

/// Draws again for each die in turn, until the whole pool has had `draws` faces.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Quota<A = Arg> {
    pub redraw: Redraw<A>,
    /// Each face joins the list after its die, and does not replace it.
    pub adds_dice: bool,
    pub draws: A,
}

/// Draws again while a die passes `test`, at most `cap` times for that die.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Redraw<A = Arg> {
    pub test: Test<A>,
    pub cap: A,
}

/// One of the four explosions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Explode<A = Arg> {
    pub redraw: Redraw<A>,
    /// Extra faces add to their die instead of joining the list after it.
    pub compound: bool,
    /// Each extra face counts one less.
    pub penetrate: bool,
    /// A reroll that each extra face gets before it is tested.
    pub reroll: Option<Redraw<A>>,
}

impl<A> Modifier<A> {
    /// Whether it draws from the term's kind of die, which a group or a list does not have.
    pub fn draws(&self) -> bool {
        match self {
            Self::Explode(_) | Self::Implode(_) | Self::Reroll(_) | Self::Unique(_) => true,
            Self::Quota(_) => true,
            Self::Act(act) => act.draws(),
            Self::Widen
            | Self::Pick(_)
            | Self::Min(_)
            | Self::Max(_)
            | Self::Select(_)
            | Self::Target(_)
            | Self::Critical(..)
            | Self::Sort(_)
            | Self::Adjust(..) => false,
        }
    }

    /// Whether it can leave more dice than it found.
    pub fn adds_dice(&self) -> bool {
        match self {
            Self::Explode(rule) => !rule.compound,
            Self::Quota(rule) => rule.adds_dice,
            Self::Act(act) => act.adds_dice(),
            Self::Widen
            | Self::Pick(_)
            | Self::Min(_)
            | Self::Max(_)
            | Self::Implode(_)
            | Self::Reroll(_)
            | Self::Unique(_)
            | Self::Select(_)
            | Self::Target(_)
            | Self::Critical(..)
            | Self::Sort(_)
            | Self::Adjust(..) => false,
        }
    }

    /// The same modifier with other arguments. Only this and the `try_map` of each rule say what
    /// the arguments are, and what [role](ArgRole) each has.
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Modifier<B>, E> {
        let convert = &mut convert;
        Ok(match self {
            Self::Widen => Modifier::Widen,
            Self::Min(floor) => Modifier::Min(convert(floor, ArgRole::Value)?),
            Self::Max(ceiling) => Modifier::Max(convert(ceiling, ArgRole::Value)?),
            Self::Explode(rule) => Modifier::Explode(rule.try_map(convert)?),
            Self::Implode(redraw) => Modifier::Implode(redraw.try_map(convert)?),
            Self::Reroll(redraw) => Modifier::Reroll(redraw.try_map(convert)?),
            Self::Unique(redraw) => Modifier::Unique(redraw.try_map(convert)?),
            Self::Select(rule) => Modifier::Select(rule.try_map(convert)?),
            Self::Target(rule) => Modifier::Target(rule.try_map(convert)?),
            Self::Critical(end, test) => Modifier::Critical(end, test.try_map(convert)?),
            Self::Sort(first) => Modifier::Sort(first),
            Self::Adjust(op, by) => Modifier::Adjust(op, convert(by, ArgRole::Value)?),
            Self::Pick(selector) => Modifier::Pick(selector.try_map(convert)?),
            Self::Act(act) => Modifier::Act(act),
            Self::Quota(rule) => Modifier::Quota(rule.try_map(convert)?),
        })
    }

    pub fn map<B>(self, mut convert: impl FnMut(A, ArgRole) -> B) -> Modifier<B> {
        let Ok(mapped) = self.try_map(|arg, role| Ok::<_, Infallible>(convert(arg, role)));
        mapped
    }

    pub fn for_each_arg(self, visit: impl FnMut(A, ArgRole)) {
        self.map(visit);
    }

    /// Calls `visit` on each compare point.
    pub fn for_each_test(&mut self, mut visit: impl FnMut(&mut Test<A>)) {
        let (first, second) = match self {
            Self::Explode(Explode { redraw, reroll, .. }) => {
                (&mut redraw.test, reroll.as_mut().map(|reroll| &mut reroll.test))
            }
            Self::Implode(redraw) | Self::Reroll(redraw) | Self::Unique(redraw) => {
                (&mut redraw.test, None)
            }
            Self::Target(Target { success, failure }) => (success, failure.as_mut()),
            Self::Quota(rule) => (&mut rule.redraw.test, None),
            Self::Critical(_, test) | Self::Pick(Selector::Value(test)) => (test, None),
            Self::Widen
            | Self::Pick(Selector::Rank(..))
            | Self::Act(_)
            | Self::Min(_)
            | Self::Max(_)
            | Self::Select(_)
            | Self::Sort(_)
            | Self::Adjust(..) => return,
        };
        visit(first);
        if let Some(second) = second {
            visit(second);
        }
    }

    /// The modifier with numbers for its arguments, each checked for its [role](ArgRole).
    pub fn resolve(
        self,
        limits: &Limits,
        mut word: impl FnMut(A) -> Word,
    ) -> Result<Modifier<Word>, Fault> {
        self.try_map(|arg, role| role.check(word(arg), limits))
    }
}

impl<A> Explode<A> {
    #[inline(always)]
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Explode<B>, E> {
        let Self { redraw, compound, penetrate, reroll } = self;
        let redraw = redraw.try_map(&mut convert)?;
        let reroll = reroll.map(|reroll| reroll.try_map(convert)).transpose()?;
        Ok(Explode { redraw, compound, penetrate, reroll })
    }
}

impl<A> Quota<A> {
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Quota<B>, E> {
        let redraw = self.redraw.try_map(&mut convert)?;
        Ok(Quota { redraw, adds_dice: self.adds_dice, draws: convert(self.draws, ArgRole::Count)? })
    }
}

impl<A> Redraw<A> {
    #[inline(always)]
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Redraw<B>, E> {
        Ok(Redraw { test: self.test.try_map(&mut convert)?, cap: convert(self.cap, ArgRole::Cap)? })
    }
}

impl Redraw<Word> {
    /// The values that draw again, and how often one die may.
    #[inline(always)]
    pub fn band_and_cap(self) -> (Band, u32) {
        (self.test.band(), self.cap as u32)
    }
}
