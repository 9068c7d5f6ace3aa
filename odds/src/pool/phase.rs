//! Splits any list of modifiers into phases.
//!
//! Within a phase the dice are independent until its end, so they can be worked out one at a time.
//! Between phases, every list of dice has to be told apart. `4d6r1!kh3` is one phase, as is every
//! term in the usual order. Run as written, `4d6>=5!kh3r1!!=1!=2!=3` is three:
//!
//! ```text
//! !           kh3     a keep needs all the dice, so it ends a phase
//! r1 !!=1 !=2         a die brings one line of extra dice in a phase,
//! !=3                 so a second explosion that adds dice starts another
//! ```
//!
//! The target is in none of them, since it scores the values as they finally stand.

use dicevm_compiler::ir::{Act, Modifier, Redraw, Select, Selector, Ties, Word};

use super::joint::Joint;
use super::query::Valuation;

#[derive(Debug, Default)]
pub(super) struct Phase {
    /// Whether the values are reals when it starts.
    pub starts_real: bool,
    /// Whether an earlier phase may have dropped dice.
    pub starts_with_drops: bool,
    /// What happens to each die alone. At most one of these adds dice.
    pub each_die: Vec<Modifier<Word>>,
    /// Runs after those.
    pub unique: Option<Redraw<Word>>,
    /// These run next.
    pub selects: Vec<Select<Word>>,
    /// Runs last, and never in a term's last phase.
    pub joint: Option<Joint>,
}

impl Phase {
    pub fn ends_real(&self) -> bool {
        self.starts_real || self.each_die.contains(&Modifier::Widen)
    }

    /// Whether what happens to a die depends on no other die.
    pub fn is_independent(&self) -> bool {
        self.unique.is_none() && self.selects.is_empty() && self.joint.is_none()
    }

    /// Whether some dice may have been dropped before its own keeps and drops.
    pub fn has_dropped_dice(&self) -> bool {
        let drops =
            |modifier: &Modifier<Word>| matches!(modifier, Modifier::Act(Act::Keep | Act::Drop));
        self.starts_with_drops || self.each_die.iter().any(drops)
    }

    fn implodes(&self) -> bool {
        self.each_die.iter().any(|modifier| matches!(modifier, Modifier::Implode(_)))
    }
}

/// One phase or more.
#[derive(Debug, Default)]
pub(super) struct Phases {
    pub earlier: Vec<Phase>,
    pub last: Phase,
    /// How to read the pool that they leave.
    pub valuation: Valuation,
    /// Whether an implosion can follow an explosion, and so treat equal dice differently.
    implodes_after_explosion: bool,
    has_exploded: bool,
    /// The selectors that wait for their act.
    picks: Vec<Selector<Word>>,
}

impl Phases {
    /// No modifiers yet, for the pool that `self` leaves.
    pub fn sequel(&self) -> Self {
        Self {
            last: self.next_phase(),
            valuation: self.valuation,
            has_exploded: self.has_exploded,
            ..Self::default()
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Phase> {
        self.earlier.iter().chain([&self.last])
    }

    pub fn first(&self) -> &Phase {
        self.earlier.first().unwrap_or(&self.last)
    }

    pub fn push(&mut self, modifier: Modifier<Word>) {
        match modifier {
            Modifier::Min(_) | Modifier::Max(_) | Modifier::Adjust(..) | Modifier::Reroll(_) => {
                self.push_for_each_die(modifier)
            }
            Modifier::Widen => {
                self.push_for_each_die(modifier);
                self.valuation = self.valuation.widened();
            }
            Modifier::Explode(_) => {
                self.push_for_each_die(modifier);
                self.has_exploded = true;
            }
            Modifier::Implode(_) => {
                self.push_for_each_die(modifier);
                self.implodes_after_explosion |= self.has_exploded;
            }
            Modifier::Unique(redraw) => {
                if !self.last.is_independent() {
                    self.start_phase();
                }
                self.last.unique = Some(redraw);
            }
            Modifier::Select(select) => self.last.selects.push(select),
            Modifier::Target(target) => self.valuation.scoring = Some(target.scoring()),
            Modifier::Critical(..) | Modifier::Sort(_) => {}
            Modifier::Pick(selector) => self.picks.push(selector),
            Modifier::Act(act) => self.push_act(act),
            Modifier::Quota(rule) => self.push_joint(Joint::Quota(rule)),
        }
    }

    fn push_act(&mut self, act: Act) {
        let picks = std::mem::take(&mut self.picks);
        if act == Act::AddOne || picks.iter().any(|selector| selector.test().is_none()) {
            return self.push_joint(Joint::Act(picks, act));
        }
        // The act goes in first, since it may start a phase, and its picks belong in the same one.
        self.push_for_each_die(Modifier::Act(act));
        let before_act = self.last.each_die.len() - 1;
        self.last.each_die.splice(before_act..before_act, picks.into_iter().map(Modifier::Pick));
    }

    fn push_joint(&mut self, joint: Joint) {
        self.last.joint = Some(joint);
        self.start_phase();
    }

    /// Keeps a later keep or drop out of the run so far.
    pub fn end_run(&mut self) {
        match self.last.selects.last().map(|select| select.ranking.ties) {
            Some(Ties::EarlierStays) => self.start_phase(),
            // Under this rule a run drops the same dice as its parts would.
            Some(Ties::EarlierIsLower) | None => {}
        }
    }

    fn push_for_each_die(&mut self, modifier: Modifier<Word>) {
        let adds_dice_again =
            modifier.adds_dice() && self.last.each_die.iter().any(Modifier::adds_dice);
        if adds_dice_again || !self.last.is_independent() {
            self.start_phase();
        }
        self.last.each_die.push(modifier);
    }

    fn start_phase(&mut self) {
        let next = self.next_phase();
        self.earlier.push(std::mem::replace(&mut self.last, next));
    }

    fn next_phase(&self) -> Phase {
        Phase {
            starts_real: self.valuation.real,
            starts_with_drops: self.last.has_dropped_dice()
                || !self.last.selects.is_empty()
                || matches!(self.last.joint, Some(Joint::Act(_, Act::Keep | Act::Drop))),
            ..Phase::default()
        }
    }

    /// For each of the earlier phases, whether its lists have to stay in order. Sorted lists are
    /// far fewer, and serve unless something tells places apart. A later `unique` does, and so does
    /// a keep or drop that chooses between equal dice that are not alike: one may have been dropped
    /// already, or have exploded and so be safe from an implosion that is still to come.
    pub fn which_keep_order(&self, last_keeps_order: bool) -> Vec<bool> {
        let mut order_is_needed = last_keeps_order || self.last.unique.is_some();
        let mut implodes_later = self.last.implodes();
        let mut keeps_order = vec![false; self.earlier.len()];
        for (phase, keeps_order) in self.earlier.iter().zip(&mut keeps_order).rev() {
            let equals_differ =
                phase.has_dropped_dice() || (implodes_later && self.implodes_after_explosion);
            *keeps_order = order_is_needed
                || (equals_differ && !phase.selects.is_empty())
                || phase.joint.as_ref().is_some_and(Joint::needs_order);
            order_is_needed = *keeps_order || phase.unique.is_some();
            implodes_later |= phase.implodes();
        }
        keeps_order
    }
}
