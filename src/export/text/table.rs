//! Columns of cells, padded so that they line up.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::export::numbers::{decimals_for, in_one_format};
use crate::export::statistics::{PERCENTILES, Statistics};

/// A wider table is cut into blocks, one below the other.
const MAX_WIDTH: usize = 110;

const GAP: usize = 2;

/// Its cells from the top, with any headings. A column with nothing in it takes no room.
#[derive(Default)]
pub(super) struct Column {
    pub cells: Vec<String>,
    pub is_left_aligned: bool,
    /// Whether it goes on with the column before it, so that a block cannot start with it.
    pub is_continuation: bool,
    /// The characters of bars get this style.
    pub bar_style: Style,
}

impl Column {
    pub fn right(heading: impl Into<String>, cells: impl IntoIterator<Item = String>) -> Self {
        Self { cells: [heading.into()].into_iter().chain(cells).collect(), ..Self::default() }
    }

    pub fn left(heading: impl Into<String>, cells: impl IntoIterator<Item = String>) -> Self {
        Self { is_left_aligned: true, ..Self::right(heading, cells) }
    }

    pub fn continuing(self) -> Self {
        Self { is_continuation: true, ..self }
    }

    /// With the gap before it.
    fn width(&self) -> usize {
        let widest = self.cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        if widest == 0 { 0 } else { GAP + widest }
    }
}

/// Writes a table, indented. Each block starts with the `labels`, which say what the rows are.
pub(super) fn write(
    labels: &[Column],
    columns: impl IntoIterator<Item = Column>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let room = MAX_WIDTH.saturating_sub(labels.iter().map(Column::width).sum());
    let (mut block, mut used) = (Vec::new(), 0);
    let mut columns = columns.into_iter().peekable();
    while let Some(first) = columns.next() {
        let mut run = vec![first];
        run.extend(std::iter::from_fn(|| columns.next_if(|next| next.is_continuation)));
        let width: usize = run.iter().map(Column::width).sum();
        if used > 0 && used + width > room {
            write_block(labels, &std::mem::take(&mut block), out)?;
            writeln!(out)?;
            used = 0;
        }
        block.append(&mut run);
        used += width;
    }
    write_block(labels, &block, out)
}

fn write_block(labels: &[Column], columns: &[Column], out: &mut dyn Write) -> io::Result<()> {
    let columns = labels.iter().chain(columns).map(|column| (column, column.width()));
    let columns: Vec<_> = columns.filter(|&(_, width)| width > 0).collect();
    for row in 0..columns.first().map_or(0, |(column, _)| column.cells.len()) {
        let mut line = String::new();
        for &(column, width) in &columns {
            let cell = &column.cells[row];
            let padding = " ".repeat(width - GAP - cell.width());
            let cell = with_styled_bar(cell, column.bar_style);
            let parts = if column.is_left_aligned { [&cell, &padding] } else { [&padding, &cell] };
            line.extend([&" ".repeat(GAP), parts[0], parts[1]].map(String::as_str));
        }
        // Only a line of headings can be blank, and then it is left out.
        if row > 0 || !line.trim_end().is_empty() {
            writeln!(out, "{}", line.trim_end())?;
        }
    }
    Ok(())
}

fn with_styled_bar(cell: &str, style: Style) -> String {
    let is_of_bar = |c: char| ('█'..='▏').contains(&c);
    let Some(start) = cell.find(is_of_bar) else { return cell.into() };
    let after = cell[start..].trim_start_matches(is_of_bar);
    format!("{}{style}{}{style:#}{after}", &cell[..start], &cell[start..cell.len() - after.len()])
}

/// A cell for each item, which is empty where the item is missing.
pub(super) fn cells<T>(items: &[Option<T>], show: impl Fn(&T) -> String) -> Vec<String> {
    items.iter().map(|item| item.as_ref().map(&show).unwrap_or_default()).collect()
}

/// The means, with their margins if they were simulated, and the standard deviations.
pub(super) fn moments(heading: String, all: &[Option<Statistics>]) -> Vec<Column> {
    let known = || all.iter().flatten();
    let exact_mean = in_one_format(known().map(|own| own.mean), 4);
    let deviation = in_one_format(known().map(|own| own.deviation), 2);
    let margin_decimals = known().filter_map(|own| own.margin).map(decimals_for).max();
    let mean = |own: &Statistics| match margin_decimals {
        Some(decimals) => format!("{:.decimals$}", own.mean),
        None => exact_mean(own.mean),
    };
    let margin = |own: &Statistics| match (own.margin, margin_decimals) {
        (Some(margin), Some(decimals)) => format!("± {margin:.decimals$}"),
        _ if own.trials_agree => "(all trials)".into(),
        _ => String::new(),
    };
    vec![
        Column::right(heading, cells(all, mean)),
        Column::left("", cells(all, margin)).continuing(),
        Column::right("sd", cells(all, |own| deviation(own.deviation))).continuing(),
    ]
}

/// The extremes, and the percentiles between them.
pub(super) fn quantiles(all: &[Option<Statistics>]) -> Vec<Column> {
    let mut columns = vec![Column::right("min", cells(all, |own| own.min.to_string()))];
    for (index, percent) in PERCENTILES.into_iter().enumerate() {
        let heading = if percent == 50 { "median".into() } else { format!("{percent}%") };
        columns.push(Column::right(heading, cells(all, |own| own.percentiles[index].to_string())));
    }
    columns.push(Column::right("max", cells(all, |own| own.max.to_string())));
    columns.into_iter().map(Column::continuing).collect()
}
