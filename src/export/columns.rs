//! Lines of cells, padded so that their columns line up.

use unicode_width::UnicodeWidthStr;

/// The first `left_aligned` columns are aligned to the left, and the others to the right.
pub(super) fn align(lines: &[Vec<String>], left_aligned: usize) -> impl Iterator<Item = String> {
    let mut widths = vec![0; lines.iter().map(Vec::len).max().unwrap_or(0)];
    for line in lines {
        for (width, cell) in widths.iter_mut().zip(line) {
            *width = cell.width().max(*width);
        }
    }
    lines.iter().map(move |line| {
        let cells = line.iter().enumerate().map(|(column, cell)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if column < left_aligned { format!("{cell}{padding}") } else { padding + cell }
        });
        cells.collect::<Vec<_>>().join("  ")
    })
}
