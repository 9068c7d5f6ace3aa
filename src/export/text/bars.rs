//! Tables of chances with a bar in each row, for one output or for a few side by side.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::Style;
use dicevm_compiler::text::{percent, shortened};
use dicevm_odds::Fraction;

use super::merged::{MAX_ROWS, MergedRows};
use super::table::{self, Column, cells};
use crate::export::View;
use crate::export::results::Output;
use crate::export::rows::text_label;

/// How long the longest bar is, in characters, with one output in a table, with two, and so on.
const BAR_WIDTHS: [usize; 4] = [40, 24, 15, 12];
pub(super) const MAX_SIDE_BY_SIDE: usize = BAR_WIDTHS.len();

/// A longer text is cut short.
const MAX_TEXT_CHARS: usize = 60;

/// What one output has in each row of a table. It is `None` where that cannot happen.
struct RowChances<'a> {
    output: &'a Output,
    chances: Vec<Option<f64>>,
    fractions: Option<Vec<Option<Fraction>>>,
}

impl RowChances<'_> {
    fn fractions(&self, heading: &str) -> Option<Column> {
        Some(Column::right(heading, cells(self.fractions.as_ref()?, Fraction::to_string)))
    }
}

pub(super) struct Bars {
    pub view: View,
    pub all_rows: bool,
    pub style: Style,
}

impl Bars {
    /// The outputs are all numbers, and each has a heading.
    pub fn write_numbers(
        &self,
        outputs: &[(&Output, String)],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let pmfs: Vec<_> = outputs.iter().map(|(output, _)| output.summary.pmf()).collect();
        // Whoever asks for fractions wants them all.
        let rows = MergedRows::new(&pmfs, self.all_rows || outputs[0].0.fractions.is_some());
        let all = outputs.iter().zip(&pmfs).map(|((output, _), pmf)| RowChances {
            output,
            chances: rows.chances(pmf, self.view),
            fractions: (output.fractions.as_ref())
                .map(|own| rows.gather(pmf, own.iter().cloned(), self.view, Fraction::plus)),
        });
        let all: Vec<_> = all.collect();
        rows.write_note(self.view, out)?;
        let labels = |heading| [Column::right(heading, rows.labels(self.view))];
        let [only] = &all[..] else {
            return table::write(&labels(self.view.words()), self.side_by_side(outputs, &all), out);
        };
        let percents = |view: View, chances: &[_]| {
            Column::right(view.words(), cells(chances, |&own| percent(own)))
        };
        let mut columns = Vec::from_iter(only.fractions("fraction"));
        columns.push(percents(self.view, &only.chances));
        if self.view == View::Exactly {
            columns.push(percents(View::AtLeast, &rows.chances(pmfs[0], View::AtLeast)));
        }
        columns.push(self.bar_column("", bars(only, highest(&all), BAR_WIDTHS[0])));
        table::write(&labels("value"), columns.into_iter().map(Column::continuing), out)
    }

    /// The outputs are all texts, and each has a heading.
    pub fn write_texts(
        &self,
        outputs: &[(&Output, String)],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let rows = TextRows::new(outputs, self.all_rows);
        let all: Vec<_> = outputs.iter().map(|(output, _)| rows.figures(output)).collect();
        let labels = [Column::left("", rows.labels)];
        let [only] = &all[..] else {
            return table::write(&labels, self.side_by_side(outputs, &all), out);
        };
        // Texts have no mean to carry the margin of error, so each chance has its own.
        let interval =
            |&own: &f64| only.output.chance(own).short_interval_text().unwrap_or_default();
        let interval_heading =
            if only.output.summary.trials().is_some() { "95% interval" } else { "" };
        let mut columns = Vec::from_iter(only.fractions(""));
        columns.extend([
            Column::right("", cells(&only.chances, |&own| only.output.chance(own).percent())),
            Column::left(interval_heading, cells(&only.chances, interval)),
            self.bar_column("", bars(only, highest(&all), BAR_WIDTHS[0])),
        ]);
        table::write(&labels, columns.into_iter().map(Column::continuing), out)
    }

    /// A column for each output, with a percentage and a bar in each cell. The bars share a scale.
    fn side_by_side(&self, outputs: &[(&Output, String)], all: &[RowChances<'_>]) -> Vec<Column> {
        let (highest, bar_width) = (highest(all), BAR_WIDTHS[all.len() - 1]);
        let mut columns = Vec::new();
        for ((_, heading), figures) in outputs.iter().zip(all) {
            let percents = cells(&figures.chances, |&own| percent(own));
            let width = percents.iter().map(String::len).max().unwrap_or(0);
            let fractions =
                figures.fractions.as_ref().map(|own| cells(own, |own| format!("{own}  ")));
            let fraction_width = fractions.iter().flatten().map(String::len).max().unwrap_or(0);
            let cell = |(row, bar): (usize, String)| {
                let fraction = fractions.as_ref().map_or("", |own| &own[row]);
                let padding = " ".repeat(fraction_width - fraction.len());
                format!("{padding}{fraction}{:>width$} {bar}", percents[row])
            };
            let cells = bars(figures, highest, bar_width).into_iter().enumerate().map(cell);
            columns.push(self.bar_column(heading, cells.collect()));
        }
        columns
    }

    fn bar_column(&self, heading: &str, cells: Vec<String>) -> Column {
        Column { bar_style: self.style, ..Column::left(heading, cells) }
    }
}

/// The headings of outputs that stand side by side: their titles, or numbers if those are too long.
pub(super) fn headings<'a>(outputs: &[&'a Output]) -> Vec<(&'a Output, String)> {
    let room = BAR_WIDTHS[outputs.len() - 1] + "100.00%".len();
    let headed = outputs.iter().zip(1..).map(|(&output, number)| {
        let title = output.short_title();
        let fits = title.chars().count() <= room;
        (output, if fits { title } else { format!("({number}) {}", shortened(&title, room - 5)) })
    });
    headed.collect()
}

fn highest(all: &[RowChances<'_>]) -> f64 {
    all.iter().flat_map(|figures| figures.chances.iter().flatten()).copied().fold(0.0, f64::max)
}

/// A bar for each chance, to the nearest eighth of a character. A small chance leaves room after its
/// bar, and is spelt out there.
fn bars(figures: &RowChances<'_>, highest: f64, width: usize) -> Vec<String> {
    cells(&figures.chances, |&chance| {
        let eighths = (chance / highest * width as f64 * 8.0).round() as usize;
        let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        match figures.output.chance(chance).one_in() {
            Some(odds) => format!("{bar} {odds}").trim_start().into(),
            None => bar,
        }
    })
}

/// The rows of a table of texts, in source order. If there are too many, the rarest share a last row.
struct TextRows {
    labels: Vec<String>,
    /// By the place of a text in source order. Those that are missing are in the last row.
    row_of: BTreeMap<usize, usize>,
}

impl TextRows {
    fn new(outputs: &[(&Output, String)], keeps_all: bool) -> Self {
        let mut chances = BTreeMap::new();
        for (output, _) in outputs {
            for (&index, (text, chance)) in output.text_indices.iter().zip(output.summary.pmf()) {
                chances.entry(index).or_insert((text, 0.0)).1 += chance;
            }
        }
        let mut texts = Vec::from_iter(chances);
        let mut last_label = None;
        if !keeps_all && texts.len() > MAX_ROWS {
            texts.sort_by(|(_, (_, a)), (_, (_, b))| f64::total_cmp(b, a));
            last_label = Some(format!("({} others)", texts.split_off(MAX_ROWS - 1).len()));
            texts.sort_by_key(|&(index, _)| index);
        }
        let labels = texts.iter().map(|(_, (text, _))| text_label(text, MAX_TEXT_CHARS));
        Self {
            labels: labels.chain(last_label).collect(),
            row_of: texts.iter().map(|&(index, _)| index).zip(0..).collect(),
        }
    }

    fn figures<'a>(&self, output: &'a Output) -> RowChances<'a> {
        let chances = output.summary.pmf().iter().map(|row| &row.1);
        RowChances {
            output,
            chances: self.gather(output, chances, |a, b| a + b),
            fractions: output
                .fractions
                .as_ref()
                .map(|own| self.gather(output, own.iter(), Fraction::plus)),
        }
    }

    fn gather<'a, T: Clone + 'a>(
        &self,
        output: &Output,
        chances: impl Iterator<Item = &'a T>,
        add: impl Fn(&T, &T) -> T,
    ) -> Vec<Option<T>> {
        let mut sums = vec![None; self.labels.len()];
        for (index, chance) in output.text_indices.iter().zip(chances) {
            let sum = &mut sums[self.row_of.get(index).copied().unwrap_or(self.row_of.len())];
            *sum = Some(sum.as_ref().map_or_else(|| chance.clone(), |sum| add(sum, chance)));
        }
        sums
    }
}
