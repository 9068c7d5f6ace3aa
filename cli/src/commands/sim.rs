//! `dice sim`

use std::time::{Duration, Instant};

use dicevm::{Program, Simulation};
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::{Failure, Result};
use crate::input::Loaded;
use crate::interrupt::WindDown;
use crate::printer::Printer;
use crate::samples::SampleFile;
use crate::terminal::Terminal;
use crate::{args, interrupt, messages, output, sweep};

/// A shorter run shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);

pub fn run(args: &args::Sim, out: &mut Terminal) -> Result {
    let sweep = sweep::from_assignments(&args.source.reading.set)?;
    let loaded = Loaded::new(&args.source)?;
    let failure = |error| loaded.failure(error);
    let seed = args.seed.unwrap_or_else(dicevm::random_seed);
    let trials_per_setting =
        simulation(args, &loaded.program, seed).share_of(args.trials).map_err(failure)?;
    let all_trials = trials_per_setting.saturating_mul(sweep.setting_count() as u64);

    let source_file = args.source.file.as_deref();
    let mut samples = None;
    if let Some(path) = &args.samples {
        output::refuse_to_overwrite(source_file, path)?;
        samples = Some(SampleFile::create(path, &loaded, &sweep, all_trials)?);
    }
    let mut printer = Printer::new(&args.report, sweep.names(), source_file)?;
    let has_files = args.samples.is_some() || args.report.plot.is_some();
    if has_files {
        out.outlive_reader();
    }

    let progress = Progress::new(all_trials, loaded.program.has_given());
    let wind_down = WindDown::allow();
    let mut earlier_trials = 0u64;
    for (program, values) in sweep.programs(&loaded.program).map_err(failure)? {
        let on_progress = |trials: u64| progress.set(earlier_trials.saturating_add(trials));
        let simulation =
            simulation(args, &program, seed).on_progress(&on_progress).cancel_on(wind_down.flag());
        let report = match &mut samples {
            None => simulation.run(args.trials),
            Some(file) => {
                let report =
                    simulation.run_with_samples(args.trials, |batch| file.write(&values, batch));
                file.check()?;
                report
            }
        };
        let report = report.map_err(|error| sweep::blame(failure(error), &sweep, &values))?;
        progress.bar.suspend(|| printer.add(&report, out))?;
        if report.is_partial() {
            break;
        }
        earlier_trials = earlier_trials.saturating_add(trials_per_setting);
    }
    drop((progress, wind_down));

    if interrupt::status().is_some() {
        let unsaved = if has_files { ", and no file was written" } else { "" };
        messages::note(&format!("interrupted: the results are partial{unsaved}"));
        printer.discard_plot();
        printer.finish(out)?;
        return Err(Failure::Reported);
    }
    if let Some(file) = samples {
        file.commit()?;
    }
    printer.finish(out)
}

fn simulation<'a>(args: &args::Sim, program: &'a Program, seed: u64) -> Simulation<'a> {
    let simulation = program.simulation().seed(seed).threads(args.threads.map_or(0, usize::from));
    match args.shard {
        Some((index, count)) => simulation.shard(index, count),
        None => simulation,
    }
}

/// A bar on standard error, if that is a terminal and the run is long enough to need one.
struct Progress {
    bar: ProgressBar,
    start: Instant,
}

impl Progress {
    fn new(trials: u64, has_given: bool) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {percent:>3}%  {human_pos} {msg}, {eta} left");
        let unit = if has_given { "attempts" } else { "trials" };
        Self {
            bar: ProgressBar::new(trials)
                .with_style(style.expect("the template is valid"))
                .with_message(unit),
            start: Instant::now(),
        }
    }

    fn set(&self, done: u64) {
        if self.start.elapsed() > PROGRESS_DELAY {
            self.bar.set_position(done);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
