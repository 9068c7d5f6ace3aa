//! From modifiers as they are written to steps as they run.
//!
//! This is where spellings, defaults, dialects and `order` lines end. In `d7`, `4d6kh!r` becomes:
//!
//! ```text
//! reroll =1 cap 5
//! explode =6 cap 1000, whose extra faces get that reroll
//! select keep highest 1
//! ```
//!
//! Nothing is evaluated here, so it works on any term that parses. The checker goes on to evaluate
//! the [`Argument`]s, and an editor puts the same steps into words.

#![deny(clippy::wildcard_enum_match_arm)]

mod order;
mod picks;
mod scores;

pub(crate) use self::order::Family;
pub(crate) use self::picks::is_one_run;
pub use self::scores::{Margin, Matches, Scores, Worth};
use crate::Options;
use crate::ir::{Compare, End, Explode, Modifier, Quota, Redraw, Select, Step, Target, Test, Word};
use crate::syntax::{self, Dice, ExprId, Point, Rule, Sides, Tree};

/// A number of a step, before it is evaluated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Written(ExprId),
    /// A default, which is a whole number.
    Default(Word),
    /// The default of a die's top face, where that is its number of sides, written as this.
    TopFace(ExprId),
}

impl Argument {
    /// Its value, if that is known without evaluating anything.
    pub fn literal(self, tree: &Tree) -> Option<Word> {
        match self {
            Self::Written(id) | Self::TopFace(id) => tree.literal(id),
            Self::Default(word) => Some(word),
        }
    }
}

/// What the modifiers of a term or a group come to.
#[derive(Debug, Default)]
pub struct Steps {
    /// In run order. A step that no modifier asked for has the span of the term's head.
    pub list: Vec<Step<Argument>>,
    /// For a roll-over, how many of the steps each round repeats.
    pub each_round: Option<usize>,
    /// How the pool that they leave makes a total, unless that is its sum or its target's count.
    pub scores: Option<Box<Scores>>,
}

impl Steps {
    pub fn of_term(dice: &Dice, tree: &Tree, options: &Options) -> Self {
        let mut steps = Self::default();
        if !dice.modifiers.is_empty() {
            let defaults = Defaults::new(Some(&dice.sides), tree, options);
            steps = defaults.steps(&order::in_term(&dice.modifiers, tree));
        }
        // Sorting would mix up the rounds of a roll-over.
        let sets_order =
            |written: &syntax::Modifier| matches!(written.rule, Rule::Sort(_) | Rule::RollOver);
        if let Some(first) = tree.rules.default_sort
            && !dice.modifiers.iter().any(sets_order)
        {
            steps.list.reserve_exact(1);
            steps.list.push(Step { modifier: Modifier::Sort(first), span: dice.head });
        }
        if tree.rules.rerolls_extra_faces {
            steps.reroll_extra_faces();
        }
        steps
    }

    pub fn of_group(modifiers: &[syntax::Modifier], tree: &Tree, options: &Options) -> Self {
        Defaults::new(None, tree, options).steps(&order::in_group(modifiers))
    }

    fn reroll_extra_faces(&mut self) {
        let mut latest = None;
        for step in &mut self.list {
            if let Modifier::Reroll(reroll) = step.modifier {
                latest = Some(reroll);
            } else if let Modifier::Explode(explode) = &mut step.modifier {
                explode.reroll = latest;
            }
        }
    }
}

/// What fills the gaps in a modifier.
struct Defaults<'a> {
    bottom_face: Argument,
    top_face: Argument,
    /// Whether the faces are those of a die, and not of a group.
    has_faces: bool,
    tree: &'a Tree,
    options: &'a Options,
}

impl<'a> Defaults<'a> {
    /// A group has no sides, and none of its modifiers refers to a face.
    fn new(sides: Option<&Sides>, tree: &'a Tree, options: &'a Options) -> Self {
        let (bottom_face, top_face) = if let Some(&Sides::Written(sides)) = sides {
            (Argument::Default(1), Argument::TopFace(sides))
        } else {
            let (bottom, top) = sides.and_then(Sides::extreme_faces).unwrap_or_default();
            (Argument::Default(bottom), Argument::Default(top))
        };
        Self { bottom_face, top_face, has_faces: sides.is_some(), tree, options }
    }

    fn steps(&self, in_order: &[&syntax::Modifier]) -> Steps {
        let mut steps = Steps { list: Vec::with_capacity(in_order.len()), ..Steps::default() };
        for run in in_order.chunk_by(|earlier, later| picks::is_one_run(earlier.rule, later.rule)) {
            let syntax::Modifier { rule, span } = *run[0];
            if let Rule::RollOver = rule {
                steps.each_round = Some(steps.list.len());
            } else if let Rule::Pick { operation, .. } = rule {
                self.picks(operation, run, &mut steps.list);
            }
            steps.list.extend(self.modifier(rule).map(|modifier| Step { modifier, span }));
        }
        if self.tree.rules.formulas.is_some() {
            self.score(in_order, &mut steps);
        }
        steps
    }

    /// `None` for `ns`, which only stops a default, and for the rules that are not a single step.
    fn modifier(&self, rule: Rule) -> Option<Modifier<Argument>> {
        let iterations = self.options.limits.iterations;
        let full_cap = self.cap(iterations);
        let threshold = |compare, face: Option<ExprId>, default, cap: Option<ExprId>| Redraw {
            test: Test { compare, against: face.map_or(default, Argument::Written) },
            cap: cap.map_or(full_cap, Argument::Written),
        };
        Some(match rule {
            Rule::Min(floor) => Modifier::Min(Argument::Written(floor)),
            Rule::Max(ceiling) => Modifier::Max(Argument::Written(ceiling)),
            Rule::Explode { compound, penetrate, point } => {
                let redraw = Redraw { test: self.test(point, End::Highest), cap: full_cap };
                Modifier::Explode(Explode { redraw, compound, penetrate, reroll: None })
            }
            Rule::Threshold { from, cap } => {
                let redraw = threshold(Compare::AtLeast, from, self.top_face, cap);
                Modifier::Explode(Explode {
                    redraw,
                    compound: true,
                    penetrate: false,
                    reroll: None,
                })
            }
            Rule::Implode { up_to, cap } => {
                Modifier::Implode(threshold(Compare::AtMost, up_to, Argument::Default(1), cap))
            }
            Rule::Reroll { once, point } => self.redraw(false, once, self.test(point, End::Lowest)),
            Rule::Redraw { adds_dice, once, quota, point } => {
                let test = self.test(point, if adds_dice { End::Highest } else { End::Lowest });
                match quota {
                    Some(quota) => self.with_quota(adds_dice, once, test, Argument::Written(quota)),
                    None => self.redraw(adds_dice, once, test),
                }
            }
            Rule::Unique { once, point } => {
                let any_value =
                    Test { compare: Compare::AtLeast, against: Argument::Default(Word::MIN) };
                let cap = if once { self.cap(1) } else { full_cap };
                Modifier::Unique(Redraw { test: point.map_or(any_value, written), cap })
            }
            Rule::Select { keep, end, count } => {
                let count = count.map_or(Argument::Default(1), Argument::Written);
                Modifier::Select(Select { keep, end, count, ranking: self.tree.rules.ranking })
            }
            Rule::Target { success, failure } => Modifier::Target(Target {
                success: written(success),
                failure: failure.map(written),
            }),
            Rule::Critical { end, point } => Modifier::Critical(end, self.test(point, end)),
            Rule::Botch => Modifier::Critical(End::Lowest, self.test(None, End::Lowest)),
            Rule::Sort(first) => Modifier::Sort(first?),
            Rule::RollOver | Rule::Pick { .. } | Rule::Score(_) => return None,
        })
    }

    /// A reroll, or an explosion that adds plain dice.
    fn redraw(&self, adds_dice: bool, once: bool, test: Test<Argument>) -> Modifier<Argument> {
        let redraw = Redraw { test, cap: self.cap(self.draws_each(adds_dice, once)) };
        match adds_dice {
            true => Modifier::Explode(Explode {
                redraw,
                compound: false,
                penetrate: false,
                reroll: None,
            }),
            false => Modifier::Reroll(redraw),
        }
    }

    fn with_quota(
        &self,
        adds_dice: bool,
        once: bool,
        test: Test<Argument>,
        draws: Argument,
    ) -> Modifier<Argument> {
        let redraw = Redraw { test, cap: self.cap(self.draws_each(adds_dice, once)) };
        Modifier::Quota(Quota { redraw, adds_dice, draws })
    }

    /// How often a reroll or an explosion may draw for one die.
    fn draws_each(&self, adds_dice: bool, once: bool) -> u32 {
        let iterations = self.options.limits.iterations;
        match (once, adds_dice) {
            (true, _) => iterations.min(1),
            (false, true) => iterations,
            (false, false) => iterations.min(self.options.reroll_cap(self.tree.rules)),
        }
    }

    /// The compare point that is written, or else the face at one end of the die.
    fn test(&self, point: Option<Point>, default: End) -> Test<Argument> {
        let against = match default {
            End::Lowest => self.bottom_face,
            End::Highest => self.top_face,
        };
        point.map_or(Test { compare: Compare::Equal, against }, written)
    }

    /// No default may pass the iteration cap.
    fn cap(&self, draws: u32) -> Argument {
        Argument::Default(draws.min(self.options.limits.iterations).into())
    }
}

fn written(point: Point) -> Test<Argument> {
    Test { compare: point.compare, against: Argument::Written(point.value) }
}
