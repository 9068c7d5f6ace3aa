//! Results as text: a [`Chart`] for one setting, and a [`SweepTable`] for many.

mod bars;
mod chart;
pub(crate) mod grid;
mod merged;
mod sweep;
mod table;

pub use self::chart::Chart;
pub use self::sweep::SweepTable;
