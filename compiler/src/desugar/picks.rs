//! From a run of selectors with one operation to steps.
//!
//! Most runs are a keep, a reroll or an explosion of the usual kind, which every engine is quickest
//! at. So is `ro1ro2`, since no die is below 1: it comes to `ro<=2`. Only what is left, such as
//! `kh1kl1`, becomes picks and an act.

use super::{Argument, Defaults};
use crate::ir::{Act, Cap, Compare, End, Modifier, Select, Selector, Step, Test, Word};
use crate::syntax::{self, Operation, Rule};

pub(crate) fn is_one_run(earlier: Rule, later: Rule) -> bool {
    matches!(
        (earlier, later),
        (Rule::Pick { operation: first, .. }, Rule::Pick { operation, is_apart: false, .. })
            if operation == first
    )
}

impl Defaults<'_> {
    /// Adds the steps of a run to those before it.
    pub(super) fn picks(
        &self,
        operation: Operation,
        run: &[&syntax::Modifier],
        steps: &mut Vec<Step<Argument>>,
    ) {
        let span = run[0].span.to(run[run.len() - 1].span);
        let mut selectors: Vec<_> = run.iter().filter_map(|one| self.selector(one.rule)).collect();
        let has_bounds =
            steps.iter().any(|step| matches!(step.modifier, Modifier::Min(_) | Modifier::Max(_)));
        if let Some(test) = self.as_one_test(&selectors).filter(|_| !has_bounds) {
            selectors = vec![Selector::Value(test)];
        }
        let (adds_dice, once) = match operation {
            Operation::Keep | Operation::Drop | Operation::Reroll => (false, false),
            Operation::RerollOnce => (false, true),
            Operation::Explode => (true, false),
            Operation::AddOne => (true, true),
        };
        let last = match (operation, &selectors[..]) {
            (Operation::Keep | Operation::Drop, &[Selector::Rank(end, count)]) => {
                let (keep, ranking) = (operation == Operation::Keep, self.tree.rules.ranking);
                Modifier::Select(Select { keep, end, count, ranking })
            }
            (
                Operation::Reroll | Operation::RerollOnce | Operation::Explode,
                &[Selector::Value(test)],
            ) => self.redraw(adds_dice, once, test),
            (Operation::AddOne, &[Selector::Value(test)]) => {
                self.with_quota(adds_dice, once, test, Argument::Default(1))
            }
            _ => {
                steps.extend(
                    selectors.iter().map(|&one| Step { modifier: Modifier::Pick(one), span }),
                );
                let cap = Cap(self.draws_each(adds_dice, once));
                Modifier::Act(match operation {
                    Operation::Keep => Act::Keep,
                    Operation::Drop => Act::Drop,
                    Operation::Reroll | Operation::RerollOnce => Act::Reroll(cap),
                    Operation::Explode => Act::Explode(cap),
                    Operation::AddOne => Act::AddOne,
                })
            }
        };
        steps.push(Step { modifier: last, span });
    }

    fn selector(&self, rule: Rule) -> Option<Selector<Argument>> {
        let Rule::Pick { selector, .. } = rule else { return None };
        Some(match selector {
            syntax::Selector::Value(point) => Selector::Value(self.test(point, End::Lowest)),
            syntax::Selector::Rank(end, count) => Selector::Rank(end, Argument::Written(count)),
        })
    }

    /// The one test that the same faces pass as pass any of several, if there is one.
    fn as_one_test(&self, selectors: &[Selector<Argument>]) -> Option<Test<Argument>> {
        if selectors.len() < 2 || !self.has_faces {
            return None;
        }
        let bottom = self.bottom_face.literal(self.tree)?;
        let top = self.top_face.literal(self.tree).unwrap_or(Word::MAX);
        let faces = |selector: &Selector<Argument>| {
            let (low, high) = self.passing(selector.test()?)?;
            Some((low.max(bottom), high.min(top)))
        };
        let mut runs = selectors.iter().map(faces).collect::<Option<Vec<_>>>()?;
        runs.retain(|(low, high)| low <= high);
        runs.sort_unstable();
        let (low, high) =
            runs.iter().try_fold(*runs.first()?, |(low, high), &(next_low, next_high)| {
                (next_low <= high.saturating_add(1)).then_some((low, high.max(next_high)))
            })?;
        let (compare, against) = match (low == bottom, high == top) {
            _ if low == high => (Compare::Equal, low),
            (_, true) => (Compare::AtLeast, low),
            (true, false) => (Compare::AtMost, high),
            (false, false) => return None,
        };
        Some(Test { compare, against: Argument::Default(against) })
    }

    /// The lowest and the highest whole number that pass a test, if all between them do.
    pub(super) fn passing(
        &self,
        Test { compare, against }: Test<Argument>,
    ) -> Option<(Word, Word)> {
        let against = against.literal(self.tree)?;
        Some(match compare {
            Compare::Equal => (against, against),
            Compare::Less => (Word::MIN, against.checked_sub(1)?),
            Compare::AtMost => (Word::MIN, against),
            Compare::Greater => (against.checked_add(1)?, Word::MAX),
            Compare::AtLeast => (against, Word::MAX),
            Compare::NotEqual => return None,
        })
    }
}
