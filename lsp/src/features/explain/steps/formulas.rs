//! The words for the steps that only chat tools have: picks, quotas and scores.

use dicevm_compiler::desugar::{Argument, Margin, Matches, Scores, Worth};
use dicevm_compiler::ir::{Act, Cap, Modifier, Quota, Redraw, Selector};

use super::{Pool, StepInWords, end_word};

impl Pool<'_> {
    pub(super) fn picks(&self, selector: Selector<Argument>) -> String {
        match selector {
            Selector::Value(test) => self.passing(test),
            Selector::Rank(end, count) => format!("the {} {}", end_word(end), self.number(count)),
        }
    }

    pub(super) fn acts(&self, act: Act, picked: &str) -> String {
        match act {
            Act::Keep => format!("keeps {picked}"),
            Act::Drop => format!("drops {picked}"),
            Act::Reroll(Cap(cap)) => {
                format!("rerolls {picked}, {}", self.how_often(Argument::Default(cap.into())))
            }
            Act::Explode(_) => format!("adds another die for each of {picked}, and picks again"),
            Act::AddOne => format!("adds one die if there is any of {picked}"),
        }
    }

    pub(super) fn within_quota(&self, quota: Quota<Argument>) -> String {
        let Quota { redraw: Redraw { test, cap }, adds_dice, draws } = quota;
        let verb = if adds_dice { "adds another die on" } else { "rerolls" };
        let (faces, how_often, draws) =
            (self.passing(test), self.how_often(cap), self.number(draws));
        format!("{verb} {faces}, {how_often}, but draws at most {draws} for the whole term")
    }

    /// Adds the scores after the steps. A target that a score takes the place of is only there to
    /// mark the dice, so its words go.
    pub(super) fn describe_scores(&self, scores: &Scores, words: &mut Vec<StepInWords>) {
        words.retain(|step| scores.each_die.iter().all(|(_, span)| *span != step.span));
        let worths = scores
            .each_die
            .iter()
            .map(|&(worth, span)| StepInWords { span, does: self.worth(worth) });
        words.extend(worths);
        if let Some(Matches { size, test, span }) = scores.matches {
            let among =
                test.map_or(String::new(), |test| format!(", among {}", self.passing(test)));
            let does =
                format!("counts the values that {} or more dice show{among}", self.number(size));
            words.push(StepInWords { span, does });
        }
        if let Some(Margin { number, is_under, span }) = scores.margin {
            let does = match is_under {
                true => format!("takes the total from {}", self.number(number)),
                false => format!("takes {} from the total", self.number(number)),
            };
            words.push(StepInWords { span, does });
        }
    }

    fn worth(&self, worth: Worth) -> String {
        let as_step = |modifier| self.does(modifier, &mut Vec::new()).unwrap_or_default();
        match worth {
            Worth::AtLeast(floor) => as_step(Modifier::Min(floor)),
            Worth::AtMost(ceiling) => as_step(Modifier::Max(ceiling)),
            Worth::Count(test) => format!("counts {}", self.passing(test)),
            Worth::Parity { odd } => {
                format!("counts the {} dice", if odd { "odd" } else { "even" })
            }
            Worth::Cancel(test) => format!("takes 1 off for {}", self.passing(test)),
            Worth::Deduct(test) => format!("counts {} as -1", self.passing(test)),
            Worth::SubtractFace(test) => {
                format!("counts {} as minus their faces", self.passing(test))
            }
        }
    }
}
