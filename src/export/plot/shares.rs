//! Panels with a bar for each side of a boolean, or each text. The bars lie flat, so that each label
//! can be read beside its own.

use dicevm_compiler::text::shortened;
use plotters::style::Color;

use super::axis::Axis;
use super::frame::Frame;
use super::names;
use super::palette::{INK, MAIN};
use super::panel::{Mark, Panel, Side};
use crate::export::chance::Chance;
use crate::export::results::Output;
use crate::export::rows::text_label;

const MAX_BARS: usize = 100;

/// In pixels.
const ROW_HEIGHT: f64 = 30.0;

/// One boolean has a bar for true and one for false. Several have a bar each, for true.
pub(super) fn of_booleans(outputs: &[&Output], frame: Frame) -> Panel {
    let heading = names(outputs.iter().map(|output| output.short_title()).collect());
    if let [only] = outputs {
        let bars = [true, false].map(|side| (side.to_string(), only.chance_of(side)));
        return panel(heading, "chance", 1.0, bars.into(), frame);
    }
    let bar = |output: &&Output| {
        (shortened(&output.short_title(), frame.max_label_chars()), output.chance_of(true))
    };
    panel(heading, "chance of true", 1.0, outputs.iter().map(bar).collect(), frame)
}

pub(super) fn of_text(output: &Output, frame: Frame) -> Panel {
    let rows = output.summary.pmf();
    let shown = &rows[..rows.len().min(MAX_BARS)];
    let highest = shown.iter().map(|row| row.1).fold(0.0, f64::max);
    let bars = shown
        .iter()
        .map(|(text, chance)| (text_label(text, frame.max_label_chars()), output.chance(*chance)));
    let mut panel = panel(output.short_title(), "chance", highest, bars.collect(), frame);
    if shown.len() < rows.len() {
        panel.notes.push(format!("the first {MAX_BARS} of {} texts are drawn", rows.len()));
    }
    panel
}

fn panel(
    heading: String,
    scale_name: &str,
    highest: f64,
    bars: Vec<(String, Chance)>,
    frame: Frame,
) -> Panel {
    let x = Axis::of_chances(scale_name, highest, frame.steps_across());
    let (labels, chances): (Vec<_>, Vec<_>) = bars.into_iter().unzip();
    let mut marks = Vec::new();
    for (row, chance) in chances.iter().enumerate() {
        let y = row as f64;
        marks.push(Mark::Rectangle([(0.0, y + 0.34), (chance.value, y - 0.34)], MAIN.to_rgba()));
        let mut label = chance.percent();
        if !frame.is_narrow() {
            label.extend(chance.short_interval_text().map(|interval| format!(" {interval}")));
            label.extend(chance.one_in().map(|odds| format!(", {odds}")));
        }
        marks.push(Mark::Label((x.range.end, y), Side::RightOfData, label, INK));
    }
    let has_intervals = !frame.is_narrow() && chances.iter().any(|chance| chance.trials.is_some());
    Panel {
        notes: Vec::from_iter(has_intervals.then(|| "with 95% intervals".into())),
        height: Some(ROW_HEIGHT * chances.len() as f64),
        ..Panel::new(heading, x, Axis::of_rows(labels), marks)
    }
}
