//! `dice sim`

use std::time::{Duration, Instant};

use dicevm::{Program, Simulation};
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::{Failure, Result};
use crate::input::Loaded;
use crate::interrupt::WindDown;
use crate::report::Printer;
use crate::samples::SampleFile;
use crate::sweep::Sweep;
use crate::terminal::{self, Terminal};
use crate::{args, interrupt, output};

pub fn run(args: &args::Sim, out: &mut Terminal) -> Result {
    let sweep = Sweep::new(&args.source.reading.set)?;
    let loaded = Loaded::new(&args.source)?;
    let failure = |error| loaded.failure(error);
    let seed = args.seed.unwrap_or_else(dicevm::random_seed);
    let share = simulation(args, &loaded.program, seed).share_of(args.trials).map_err(failure)?;
    let all_trials = share.saturating_mul(sweep.len());
    let mut samples = None;
    if let Some(path) = &args.samples {
        output::spare_source(args.source.file.as_deref(), path)?;
        samples = Some(SampleFile::create(path, sweep.names(), &loaded.program, all_trials)?);
    }
    let mut printer = Printer::new(args.report.format, sweep.names())
        .plotting(args.report.plot.as_deref(), args.source.file.as_deref())?;
    let has_files = samples.is_some() || args.report.plot.is_some();
    if has_files {
        out.outlive_reader();
    }
    let progress = Progress::new(all_trials);
    let wind_down = WindDown::allow();

    for (done, setting) in (0u64..).zip(sweep.programs(&loaded.program)) {
        let (program, values) = setting.map_err(failure)?;
        let on_progress =
            |trials: u64| progress.set(done.saturating_mul(share).saturating_add(trials));
        let simulation =
            simulation(args, &program, seed).on_progress(&on_progress).cancel_on(wind_down.flag());
        let report = match &mut samples {
            None => simulation.run(args.trials),
            Some(file) => {
                simulation.run_with_samples(args.trials, |batch| file.write(&values, batch))
            }
        };
        samples.as_mut().map_or(Ok(()), SampleFile::check)?;
        let report = report.map_err(|error| sweep.blame(&values, failure(error)))?;
        progress.bar.suspend(|| printer.add(&report, out))?;
        if report.is_partial() {
            break;
        }
    }
    drop((progress, wind_down));

    if interrupt::status().is_some() {
        let unsaved = if has_files { ", and no file was written" } else { "" };
        terminal::note(&format!("interrupted: the results are partial{unsaved}\n"));
        printer.without_plot().finish(out)?;
        return Err(Failure::SILENT);
    }
    samples.map_or(Ok(()), SampleFile::commit)?;
    printer.finish(out)
}

fn simulation<'a>(args: &args::Sim, program: &'a Program, seed: u64) -> Simulation<'a> {
    let simulation = program.simulation().seed(seed).threads(args.threads.map_or(0, usize::from));
    args.shard
        .into_iter()
        .fold(simulation, |simulation, (index, count)| simulation.shard(index, count))
}

/// A bar on standard error, if that is a terminal and the run is long enough to need one.
struct Progress {
    bar: ProgressBar,
    start: Instant,
}

impl Progress {
    fn new(trials: u64) -> Self {
        let style = ProgressStyle::with_template(
            "{wide_bar} {percent:>3}%  {human_pos} trials, {eta} left",
        );
        Self {
            bar: ProgressBar::new(trials).with_style(style.expect("the template is valid")),
            start: Instant::now(),
        }
    }

    fn set(&self, done: u64) {
        if self.start.elapsed() > Duration::from_millis(400) {
            self.bar.set_position(done);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
