//! Panels with a bar for each side of a boolean, or each text. The bars lie flat, so that each label
//! can be read beside its own.

use dicevm_compiler::text::shortened;
use plotters::style::Color;

use super::axis::Axis;
use super::names;
use super::palette::{INK, MAIN};
use super::panel::{Mark, Panel, Side};
use crate::export::chance::Chance;
use crate::export::results::Output;
use crate::export::rows::text_label;

const MAX_BARS: usize = 100;

/// A longer label is cut short.
pub(super) const MAX_LABEL_CHARS: usize = 32;

/// In pixels.
const ROW_HEIGHT: f64 = 30.0;

/// One boolean has a bar for true and one for false. Several have a bar each, for true.
pub(super) fn of_booleans(outputs: &[&Output]) -> Panel {
    let heading = names(outputs.iter().map(|output| output.short_title()).collect());
    if let [only] = outputs {
        let bars = [true, false].map(|side| (side.to_string(), only.chance_of(side)));
        return panel(heading, Axis::of_chances("chance", 1.0), bars.into());
    }
    let bar = |output: &&Output| {
        (shortened(&output.short_title(), MAX_LABEL_CHARS), output.chance_of(true))
    };
    panel(heading, Axis::of_chances("chance of true", 1.0), outputs.iter().map(bar).collect())
}

pub(super) fn of_text(output: &Output) -> Panel {
    let rows = output.summary.pmf();
    let shown = &rows[..rows.len().min(MAX_BARS)];
    let x = Axis::of_chances("chance", shown.iter().map(|row| row.1).fold(0.0, f64::max));
    let bars = shown
        .iter()
        .map(|(text, chance)| (text_label(text, MAX_LABEL_CHARS), output.chance(*chance)));
    let mut panel = panel(output.short_title(), x, bars.collect());
    if shown.len() < rows.len() {
        panel.notes.push(format!("the first {MAX_BARS} of {} texts are drawn", rows.len()));
    }
    panel
}

fn panel(heading: String, x: Axis, bars: Vec<(String, Chance)>) -> Panel {
    let (labels, chances): (Vec<_>, Vec<_>) = bars.into_iter().unzip();
    let mut marks = Vec::new();
    for (row, chance) in chances.iter().enumerate() {
        let y = row as f64;
        marks.push(Mark::Rectangle([(0.0, y + 0.34), (chance.value, y - 0.34)], MAIN.to_rgba()));
        let mut label = chance.percent();
        label.extend(chance.short_interval_text().map(|interval| format!(" {interval}")));
        label.extend(chance.one_in().map(|odds| format!(", {odds}")));
        marks.push(Mark::Label((x.range.end, y), Side::RightOfData, label, INK));
    }
    let is_simulated = chances.iter().any(|chance| chance.trials.is_some());
    Panel {
        notes: Vec::from_iter(is_simulated.then(|| "with 95% intervals".into())),
        height: ROW_HEIGHT * chances.len() as f64,
        ..Panel::new(heading, x, Axis::of_rows(labels), marks)
    }
}
