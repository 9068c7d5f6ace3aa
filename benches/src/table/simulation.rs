//! The tables of `sim`: beside hand-written loops, and on two threads.

use dicevm::unstable::SimdLevel;
use dicevm_benches::measure::{Contender, contender, geometric_mean, lowest, race, race_long};
use dicevm_benches::{Loop, Workload, games, plain, sampled, tuned};

use crate::Run;
use crate::markdown::{heading, mean_and_lowest, number, ratio, row};

/// How many times as fast as its plain loop a workload ran, at each of the [`levels`].
pub struct Speedups {
    workload: &'static str,
    by_level: Vec<f64>,
}

pub fn ten(run: &mut Run) {
    table(run, plain::TEN, &tuned::TEN);
}

pub fn more(run: &mut Run) {
    table(run, plain::MORE, &[]);
}

pub fn cliffs(run: &mut Run) {
    table(run, &*plain::CLIFFS, &[]);
}

pub fn chat(run: &mut Run) {
    table(run, plain::CHAT, &[]);
}

pub fn games(run: &mut Run) {
    table(run, games::ALL, &[]);
}

/// The two best that the machine has.
fn levels() -> Vec<SimdLevel> {
    SimdLevel::available().into_iter().take(2).collect()
}

fn simulating(workload: &Workload, level: SimdLevel) -> Contender<'static> {
    let program = workload.program();
    contender(move |trials| {
        program.simulation().seed(1).threads(1).simd(Some(level)).run(trials).unwrap()
    })
}

/// `tuned` has a loop for each workload, or none at all.
fn table(run: &mut Run, workloads: &[Workload], tuned: &[Loop]) {
    let levels = levels();
    let rivals = &["plain", "hand-tuned"][..if tuned.is_empty() { 1 } else { 2 }];
    let mut headings = vec!["ns a trial".to_string()];
    headings.extend(rivals.iter().map(|rival| format!("{rival} loop")));
    headings.extend(levels.iter().map(|level| level.name()));
    for rival in rivals {
        headings.extend(levels.iter().map(|level| format!("{rival} / {}", level.name())));
    }
    heading(&headings);

    let mut all = Vec::new();
    for (index, workload) in workloads.iter().enumerate() {
        if !run.wants(workload.name) {
            continue;
        }
        let mut contenders = vec![contender(workload.plain)];
        contenders.extend(tuned.get(index).copied().map(contender));
        contenders.extend(levels.iter().map(|&level| simulating(workload, level)));
        let times = match workload.long_run {
            Some(trials) => race_long(contenders, trials),
            None => race(contenders),
        };
        let (theirs, ours) = times.split_at(rivals.len());
        let ratios: Vec<f64> =
            theirs.iter().flat_map(|theirs| ours.iter().map(move |ours| theirs / ours)).collect();
        let cells = times.iter().copied().map(number).chain(ratios.iter().copied().map(ratio));
        row(&format!("`{}`", workload.name), cells);
        let by_level = ratios[..levels.len()].to_vec();
        run.simulated.push(Speedups { workload: workload.name, by_level });
        all.push(ratios);
    }
    mean_and_lowest(rivals.len() + levels.len(), &all, ratio);
}

/// A loop that takes each total from a `Sampler`, and counts it as the plain loop does.
pub fn sampler(run: &mut Run) {
    heading(&["ns a trial", "plain loop", "sampler", "plain / sampler"].map(String::from));
    let mut all = Vec::new();
    for workload in plain::TEN.iter().filter(|workload| run.wants(workload.name)) {
        let program = workload.program();
        let times =
            race(vec![contender(workload.plain), contender(|trials| sampled(&program, trials))]);
        let speedup = times[0] / times[1];
        row(&format!("`{}`", workload.name), [number(times[0]), number(times[1]), ratio(speedup)]);
        all.push([speedup]);
    }
    mean_and_lowest(2, &all, ratio);
}

/// A row for each set of workloads that has been measured in full.
pub fn summary(run: &Run) {
    const IN_FIRST_RELEASE: usize = 27;
    let all: Vec<_> = plain::all().collect();
    let sets = [
        ("the ten", plain::TEN.iter().collect()),
        ("those of release 0.1.0", all[..IN_FIRST_RELEASE].to_vec()),
        ("the cliffs", plain::CLIFFS.iter().collect()),
        ("all rolls", all),
        ("the games", games::ALL.iter().collect()),
    ];
    let find = |workload: &Workload| run.simulated.iter().find(|row| row.workload == workload.name);
    let measured: Vec<(_, Vec<_>)> = sets
        .into_iter()
        .filter_map(|(name, set)| Some((name, set.into_iter().map(find).collect::<Option<_>>()?)))
        .collect();
    if measured.is_empty() {
        return;
    }

    println!("\n## summary\n");
    let mut headings = vec!["plain loop / `sim`".to_string(), "workloads".to_string()];
    for level in levels() {
        headings.extend(["geometric mean", "lowest"].map(|of| format!("{}, {of}", level.name())));
    }
    heading(&headings);
    for (name, set) in measured {
        let figures = (0..levels().len()).flat_map(|level| {
            let ratios: Vec<f64> = set.iter().map(|row| row.by_level[level]).collect();
            [geometric_mean(&ratios), lowest(&ratios)]
        });
        row(name, [set.len().to_string()].into_iter().chain(figures.map(ratio)));
    }
}

/// Two runs that share nothing show what the machine's second core can give at best.
pub fn threads() {
    let headings = ["ns a trial", "one thread", "two threads", "two runs", "one / two", "at best"];
    heading(&headings.map(String::from));
    for source in ["1d20+5", "4d6kh3", "8d6!"] {
        let program = &dicevm::compile(source).unwrap();
        // Long enough that starting a thread does not count.
        let run = |threads, trials: u64| {
            program.simulation().seed(1).threads(threads).run(trials << 28).unwrap()
        };
        let apart = contender(|times| {
            std::thread::scope(|scope| [(); 2].map(|()| drop(scope.spawn(|| run(1, times)))))
        });
        let [one, two] = [1, 2].map(|threads| contender(move |times| run(threads, 2 * times)));
        let times: Vec<_> =
            race(vec![one, two, apart]).iter().map(|time| time / 2f64.powi(29)).collect();
        let ratios = times[1..].iter().map(|time| format!("{:.2}x", times[0] / time));
        row(&format!("`{source}`"), times.iter().copied().map(number).chain(ratios));
    }
}
