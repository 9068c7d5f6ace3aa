//! A term's modifiers with their numbers, and the order in which they run.

use dicevm_compiler::syntax::{Point, Rule};

use super::IN_FORMULAS;
use super::pool::Test;
use super::rules::Order;

/// A modifier whose numbers have been evaluated.
pub(super) struct Step {
    pub rule: Rule,
    /// In written order.
    pub numbers: Vec<f64>,
}

impl Step {
    /// Its compare point, or else the default.
    pub fn test_or(&self, point: Option<Point>, default: Test) -> Test {
        point.map_or(default, |point| Test(point.compare, self.numbers[0]))
    }

    pub fn first_or(&self, default: f64) -> f64 {
        self.numbers.first().copied().unwrap_or(default)
    }

    /// Its word in an `order` line, if that can move it.
    fn kind(&self) -> Option<&'static str> {
        Some(match self.rule {
            Rule::Min(_) => "min",
            Rule::Max(_) => "max",
            Rule::Explode { .. } | Rule::Threshold { .. } => "explode",
            Rule::Implode { .. } | Rule::RollOver => "explode",
            Rule::Reroll { .. } => "reroll",
            Rule::Unique { .. } => "unique",
            Rule::Select { keep: true, .. } => "keep",
            Rule::Select { keep: false, .. } => "drop",
            Rule::Target { .. } | Rule::Critical { .. } | Rule::Botch | Rule::Sort(_) => {
                return None;
            }
            Rule::Redraw { .. } | Rule::Pick { .. } | Rule::Score(_) => {
                unreachable!("{IN_FORMULAS}")
            }
        })
    }

    /// An explosion runs first, then an implosion, and then a roll-over.
    fn place_in_kind(&self) -> usize {
        match self.rule {
            Rule::Implode { .. } => 1,
            Rule::RollOver => 2,
            _ => 0,
        }
    }
}

/// Sorts steps by a dialect's usual order, as changed by the text of an `order` line.
pub(super) fn in_run_order(steps: Vec<Step>, usual: Order, setting: &str) -> Vec<Step> {
    // The named kinds swap places among themselves.
    let mut named = setting.split(',');
    let order = usual.map(|kind| if setting.contains(kind) { named.next() } else { Some(kind) });

    let explodes = |step: &Step| step.kind() == Some("explode");
    let explosion = steps.iter().position(|step| explodes(step) && step.place_in_kind() == 0);
    let explosion = explosion.or(steps.iter().position(explodes));

    let mut numbered: Vec<_> = steps.into_iter().enumerate().collect();
    numbered.sort_by_key(|(written_at, step)| {
        let place = match (step.kind(), setting) {
            (None, _) => Some(usize::MAX),
            (Some("explode"), "written") => explosion,
            (Some(_), "written") => Some(*written_at),
            (kind, _) => order.iter().position(|other| *other == kind),
        };
        (place, step.place_in_kind())
    });
    numbered.into_iter().map(|(_, step)| step).collect()
}
