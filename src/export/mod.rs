//! Results as text charts, tables, CSV, NumPy arrays and SVG plots. This needs the feature `export`.
//!
//! Everything is written to a [`Write`](std::io::Write) that the host supplies. The CSV columns and
//! the arrays are those of the `dice` command. The look of text and of plots may change.
//!
//! ```
//! use dicevm::Sweep;
//! use dicevm::export::{Csv, Plot, Results, SweepTable};
//!
//! let program = dicevm::compile("input @sides = 6; d(@sides)")?;
//! let sweep = Sweep::new([("sides", [2, 4])])?;
//! let (mut table, mut plot) = (SweepTable::new(sweep.names()), Plot::new(sweep.names()));
//! let (mut csv, mut rows) = (Csv::new(), Vec::new());
//! for (program, _) in sweep.programs(&program)? {
//!     let results = Results::from(&program.odds().run()?);
//!     table.add(&results)?;
//!     plot.add(&results)?;
//!     csv.write(&results, &mut rows)?;
//! }
//! table.write(std::io::stdout())?;
//! let mut svg = Vec::new();
//! plot.write_svg(&mut svg)?;
//!
//! assert!(rows.starts_with(b"sides,output,value,probability\n2,d(@sides),1,0.5\n"));
//! assert!(svg.starts_with(b"<svg"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod array;
mod chance;
mod collected;
mod comparable;
mod csv;
mod measure;
mod npy;
mod numbers;
pub(crate) mod plot;
mod results;
mod rows;
mod samples;
mod statistics;
pub(crate) mod text;
pub(crate) mod tidy;
mod view;

pub use self::csv::Csv;
pub use self::plot::Plot;
pub use self::results::Results;
pub use self::samples::SampleWriter;
pub use self::text::{Chart, SweepTable};
pub use self::view::View;
