//! Chooses the distributions that share a panel: some outputs, or some settings of one output.

use super::distribution::{self, Series};
use super::frame::Frame;
use super::names;
use super::palette::{MAX_PENS, Pen};
use super::panel::{Legend, Panel};
use crate::export::View;
use crate::export::collected::{Collected, SweptOutput};
use crate::export::numbers::short;
use crate::export::results::Output;
use crate::export::rows::Row;

pub(super) fn of_outputs(outputs: &[&Output], view: View, frame: Frame) -> Panel {
    let series =
        outputs.iter().zip(Pen::distinct(outputs.len(), frame)).map(|(output, pen)| Series {
            name: output.short_title(),
            mean: Some(output.summary.mean()),
            pmf: output.summary.pmf(),
            pen,
        });
    let heading = names(outputs.iter().map(|output| output.short_title()).collect());
    let mut panel = distribution::panel(heading, &series.collect::<Vec<_>>(), view, frame);
    if let [Output { summary, .. }] = outputs {
        let (mean, deviation) = (short(summary.mean()), short(summary.standard_deviation()));
        panel.notes.insert(0, format!("mean {mean}, standard deviation {deviation}"));
        panel.legend = Legend::None;
    }
    panel
}

/// The distributions of one output in some settings, which are evenly spaced if there are too many.
/// `None` if no setting kept a trial.
pub(super) fn of_settings(
    sweep: &Collected,
    output: &SweptOutput,
    pmfs: &[Vec<Row>],
    view: View,
    frame: Frame,
) -> Option<Panel> {
    let all: Vec<_> = sweep.settings.iter().zip(pmfs).filter(|(_, pmf)| !pmf.is_empty()).collect();
    let shown: Vec<_> = all.iter().step_by(all.len().div_ceil(MAX_PENS).max(1)).collect();
    let series = shown.iter().zip(Pen::ordered(shown.len(), frame)).map(|((setting, pmf), pen)| {
        Series { name: sweep.describe(0, &setting.values), mean: None, pmf, pen }
    });
    let series: Vec<_> = series.collect();
    let mut panel = (!series.is_empty())
        .then(|| distribution::panel(output.title.clone(), &series, view, frame))?;
    if shown.len() < all.len() {
        panel.notes.push(format!("{} of the {} settings are drawn", shown.len(), all.len()));
    }
    Some(panel)
}
