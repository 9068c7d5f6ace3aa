//! `dice odds`

use crate::args;
use crate::failure::Result;
use crate::input::Loaded;
use crate::report::Printer;
use crate::sweep::Sweep;
use crate::terminal::Terminal;

pub fn run(args: &args::Odds, out: &mut Terminal) -> Result {
    let sweep = Sweep::new(&args.source.reading.set)?;
    let loaded = Loaded::new(&args.source)?;
    let mut printer = Printer::new(args.report.format, sweep.names())
        .plotting(args.report.plot.as_deref(), args.source.file.as_deref())?;
    if args.report.plot.is_some() {
        out.outlive_reader();
    }
    for setting in sweep.programs(&loaded.program) {
        let (program, values) = setting.map_err(|error| loaded.failure(error))?;
        let calculation = if args.exact { program.odds().fractions() } else { program.odds() };
        printer.add(
            &calculation.run().map_err(|error| sweep.blame(&values, loaded.failure(error)))?,
            out,
        )?;
    }
    printer.finish(out)
}
