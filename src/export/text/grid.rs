//! Results as tables of cells, for a host that lays them out itself, as a web page does.

use std::io;

use dicevm_compiler::text::percent;

use super::merged::MergedRows;
use super::sweep::{columns_of, input_columns};
use super::table::{self, Column, cells};
use crate::export::View;
use crate::export::collected::{Collected, SweptOutput};
use crate::export::results::{Output, Results};
use crate::export::rows::{Row, text_label};
use crate::export::statistics::Statistics;

/// With more values than this, a number's rows are merged, and a text's are cut off.
const MAX_ROWS: usize = 500;

/// A sweep has no more columns than this for the settings of a number, or for the values of a text.
const MAX_COLUMNS: usize = 60;

const MAX_TEXT_CHARS: usize = 200;

/// One table.
#[derive(Debug, Clone)]
pub struct Grid {
    /// What it shows.
    pub title: String,
    /// What it leaves out.
    pub notes: Vec<String>,
    /// The first says what the rows are.
    pub columns: Vec<GridColumn>,
}

/// A column of a [`Grid`].
#[derive(Debug, Clone)]
pub struct GridColumn {
    /// It is empty if the column goes on with the one before it.
    pub heading: String,
    /// One for each row.
    pub cells: Vec<String>,
    /// The length of a bar for each cell, from 0 to 1. It is empty if the column has none.
    pub bars: Vec<f64>,
}

impl Grid {
    /// Leaves out the columns that have nothing in them.
    fn new(title: String, columns: impl IntoIterator<Item = impl Into<GridColumn>>) -> Self {
        let has_text = |column: &GridColumn| column.cells.iter().any(|cell| !cell.is_empty());
        let columns = columns.into_iter().map(Into::into).filter(has_text).collect();
        Self { title, notes: Vec::new(), columns }
    }

    /// The tables of one setting.
    pub fn of_results(results: &Results, view: View) -> Vec<Self> {
        let is_summed_up = |output: &&Output| view == View::Summary && output.is_number();
        let (summed_up, by_value): (Vec<_>, Vec<_>) =
            results.counted_outputs().partition(is_summed_up);
        let mut grids = Vec::new();
        if !summed_up.is_empty() {
            grids.push(summary(&summed_up));
        }
        for output in by_value {
            let mut grid =
                if output.is_number() { of_number(output, view) } else { of_choices(output) };
            grid.notes.extend(output.left_out());
            grids.push(grid);
        }
        grids
    }

    /// The tables of a sweep. The errors are those of [`SweepTable::add`](super::SweepTable::add).
    pub fn of_sweep(swept: &[String], settings: &[Results], view: View) -> io::Result<Vec<Self>> {
        let mut sweep = Collected::new(swept);
        settings.iter().try_for_each(|results| sweep.add(results, view))?;
        let (by_value, measured) = sweep.split(view);
        let by_value = by_value
            .into_iter()
            .map(|(output, pmfs)| values_by_setting(&sweep, output, pmfs, view));
        Ok(by_value
            .chain(measured.into_iter().map(|output| measures_by_setting(&sweep, output)))
            .collect())
    }
}

impl GridColumn {
    fn with_bars(column: Column, chances: &[Option<f64>]) -> Self {
        let highest = chances.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
        let bars = chances.iter().map(|chance| chance.unwrap_or(0.0) / highest);
        Self { bars: bars.collect(), ..column.into() }
    }
}

impl From<Column> for GridColumn {
    fn from(Column { mut cells, .. }: Column) -> Self {
        Self { heading: cells.remove(0), cells, bars: Vec::new() }
    }
}

fn summary(outputs: &[&Output]) -> Grid {
    let all: Vec<_> = outputs.iter().map(|output| Statistics::of(&output.summary)).collect();
    let titles = Column::left("output", outputs.iter().map(|output| output.short_title()));
    let figures = table::moments("mean".into(), &all).into_iter().chain(table::quantiles(&all));
    Grid::new("summary".into(), [titles].into_iter().chain(figures))
}

/// It has all three views, and the chosen one has the bars.
fn of_number(output: &Output, chosen: View) -> Grid {
    let pmf = output.summary.pmf();
    let rows = MergedRows::new(&[pmf], pmf.len() <= MAX_ROWS);
    let figures = [View::Exactly, View::AtLeast, View::AtMost].map(|view| {
        let chances = rows.chances(pmf, view);
        let column = percents(view.words(), &chances);
        if view == chosen { GridColumn::with_bars(column, &chances) } else { column.into() }
    });
    let values = Column::right("value", rows.labels(View::Exactly)).into();
    Grid::new(output.short_title(), [values].into_iter().chain(figures))
}

/// For a boolean or a text.
fn of_choices(output: &Output) -> Grid {
    let pmf = output.summary.pmf();
    let (labels, chances): (Vec<_>, Vec<_>) = if output.summary.is_boolean() {
        [true, false].into_iter().map(|side| (side.to_string(), output.chance_of(side))).unzip()
    } else {
        let row = |(text, chance): &Row| (text_label(text, MAX_TEXT_CHARS), output.chance(*chance));
        pmf.iter().take(MAX_ROWS).map(row).unzip()
    };
    let shares: Vec<_> = chances.iter().map(|chance| Some(chance.value)).collect();
    let intervals = chances.iter().map(|chance| chance.short_interval_text().unwrap_or_default());
    let columns = [
        Column::left("value", labels).into(),
        GridColumn::with_bars(
            Column::right("chance", chances.iter().map(|own| own.percent())),
            &shares,
        ),
        Column::left("95% interval", intervals).into(),
    ];
    let mut grid = Grid::new(output.short_title(), columns);
    if pmf.len() > MAX_ROWS {
        grid.notes.push(format!("only the first {MAX_ROWS} texts are listed"));
    }
    grid
}

fn values_by_setting(
    sweep: &Collected,
    output: &SweptOutput,
    pmfs: &[Vec<Row>],
    view: View,
) -> Grid {
    let shown: Vec<_> = pmfs.iter().take(MAX_COLUMNS).map(Vec::as_slice).collect();
    let rows = MergedRows::new(&shown, false);
    let columns = sweep.settings.iter().zip(&shown).map(|(setting, pmf)| {
        percents(&sweep.describe(0, &setting.values), &rows.chances(pmf, view))
    });
    let values = Column::right(view.words(), rows.labels(view));
    let mut grid = Grid::new(output.title.clone(), [values].into_iter().chain(columns));
    if pmfs.len() > MAX_COLUMNS {
        grid.notes.push(format!("only the first {MAX_COLUMNS} settings are listed"));
    }
    grid
}

fn measures_by_setting(sweep: &Collected, output: &SweptOutput) -> Grid {
    let mut measures = sweep.measures(output);
    let figures: Vec<_> =
        measures.by_ref().take(MAX_COLUMNS).flat_map(|one| columns_of(&one, true)).collect();
    let mut grid = Grid::new(output.title.clone(), input_columns(sweep).into_iter().chain(figures));
    if measures.next().is_some() {
        grid.notes.push(format!("only the first {MAX_COLUMNS} texts are listed"));
    }
    grid
}

fn percents(heading: &str, chances: &[Option<f64>]) -> Column {
    Column::right(heading, cells(chances, |&chance| percent(chance)))
}
