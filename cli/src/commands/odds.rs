//! `dice odds`

use crate::failure::Result;
use crate::input::Loaded;
use crate::printer::Printer;
use crate::terminal::Terminal;
use crate::{args, sweep};

pub fn run(args: &args::Odds, out: &mut Terminal) -> Result {
    let sweep = sweep::from_assignments(&args.source.reading.set)?;
    let loaded = Loaded::new(&args.source)?;
    let failure = |error| loaded.failure(error);
    let mut printer = Printer::new(&args.report, sweep.names(), args.source.file.as_deref())?;
    if args.report.plot.is_some() {
        out.outlive_reader();
    }
    for (program, values) in sweep.programs(&loaded.program).map_err(failure)? {
        let calculation = if args.exact { program.odds().fractions() } else { program.odds() };
        let odds =
            calculation.run().map_err(|error| sweep::blame(failure(error), &sweep, &values))?;
        printer.add(&odds, out)?;
    }
    printer.finish(out)
}
