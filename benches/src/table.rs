//! Prints the tables of `docs/performance.md`. Name some tables to print only those.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use dicevm::unstable::SimdLevel;
use dicevm_benches::measure::{Contender, contender, geometric_mean, race, repeating};
use dicevm_benches::server::{self, Server};
use dicevm_benches::{Workload, peers, plain, tuned};

const TABLES: [(&str, fn()); 9] = [
    ("sim", || simulation(plain::TEN, true)),
    ("more", || simulation(plain::MORE, false)),
    ("roll", single_rolls),
    ("compile", compiling),
    ("dicec", loading),
    ("threads", threads),
    ("odds", odds),
    ("editor", editor),
    ("load", server_under_load),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    // The `load` table runs this program again as its server.
    if wanted == ["lsp"] {
        return drop(dicevm_lsp::serve());
    }
    for (name, print) in TABLES
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n## {name}\n");
        print();
    }
}

fn heading(cells: &[String]) {
    println!("| {} |\n|---{}|", cells.join(" | "), "|--:".repeat(cells.len() - 1));
}

fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

fn number(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
}

fn ratio(value: f64) -> String {
    format!("{value:.1}x")
}

fn simulating(source: &str, level: SimdLevel, threads: usize) -> Contender<'static> {
    let program = dicevm::compile(source).unwrap();
    contender(move |trials| {
        program.simulation().seed(1).threads(threads).simd(Some(level)).run(trials).unwrap()
    })
}

fn simulation(workloads: &[Workload], with_tuned: bool) {
    let levels: Vec<_> = SimdLevel::available().into_iter().take(2).collect();
    let rivals = &["plain loop", "hand-tuned"][..1 + usize::from(with_tuned)];
    let names = || levels.iter().map(|level| level.name());
    let ratios = names().map(|name| format!("plain / {name}"));
    heading(
        &["ns a trial"]
            .iter()
            .chain(rivals)
            .map(ToString::to_string)
            .chain(names())
            .chain(ratios)
            .collect::<Vec<_>>(),
    );
    let mut all = Vec::new();
    for (index, workload) in workloads.iter().enumerate() {
        let mut contenders = vec![contender(workload.plain)];
        contenders.extend(with_tuned.then(|| contender(tuned::TEN[index])));
        contenders.extend(levels.iter().map(|&level| simulating(workload.source, level, 1)));
        let times = race(contenders);
        let ratios: Vec<f64> = times[rivals.len()..].iter().map(|ours| times[0] / ours).collect();
        row(
            &format!("`{}`", workload.name),
            times.into_iter().map(number).chain(ratios.iter().copied().map(ratio)),
        );
        all.push(ratios);
    }
    let means = (0..levels.len())
        .map(|level| ratio(geometric_mean(all.iter().map(|ratios| ratios[level]))));
    row(
        "geometric mean",
        vec![String::new(); rivals.len() + levels.len()].into_iter().chain(means),
    );
}

fn single_rolls() {
    heading(
        &["ns a roll"]
            .into_iter()
            .chain(peers::NAMES)
            .chain(["dicevm", "fastest peer / dicevm"])
            .map(String::from)
            .collect::<Vec<_>>(),
    );
    let mut ratios = Vec::new();
    for Workload { source, .. } in plain::TEN {
        let (places, rivals): (Vec<_>, Vec<_>) = peers::rollers(source).into_iter().unzip();
        let mut times =
            race(rivals.into_iter().chain([peers::dicevm(source)]).map(contender).collect());
        let ours = times.pop().unwrap();
        let mut cells = vec![String::new(); peers::NAMES.len()];
        places.into_iter().zip(&times).for_each(|(place, &time)| cells[place] = number(time));
        ratios.push(times.into_iter().fold(f64::MAX, f64::min) / ours);
        row(
            &format!("`{source}`"),
            cells.into_iter().chain([number(ours), ratio(ratios[ratios.len() - 1])]),
        );
    }
    row(
        "geometric mean",
        vec![String::new(); 4].into_iter().chain([ratio(geometric_mean(ratios.into_iter()))]),
    );
}

/// Prints the times of two contenders and their ratio, which it returns.
fn pair(name: &str, rival: Contender<'_>, ours: Contender<'_>) -> f64 {
    let times = race(vec![rival, ours]);
    let ratio = times[0] / times[1];
    row(&format!("`{name}`"), [number(times[0]), number(times[1]), format!("{ratio:.2}x")]);
    ratio
}

fn compiling() {
    let xdy = repeating(|| xdy::compile(black_box("4D6 drop lowest 1 + 2")).unwrap());
    let ours = repeating(|| dicevm::compile(black_box("4d6kh3+2")).unwrap());
    heading(&["ns to compile", "xdy", "dicevm", "ratio"].map(String::from));
    pair("4d6kh3+2", xdy, ours);
}

/// From the source or from a `.dicec` file to the first total, for each program in `examples/`.
fn loading() {
    heading(&["ns to a first total", "from source", "from .dicec", "ratio"].map(String::from));
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let mut paths: Vec<_> =
        examples.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "dice"));
    paths.sort();
    let first_total = |program: dicevm::Program| program.roller(1).total().unwrap().as_i64();
    let ratios = paths.iter().map(|path| {
        let source = std::fs::read_to_string(path).unwrap();
        let file = dicevm::compile(&source).unwrap().to_bytes();
        pair(
            &path.file_stem().unwrap().to_string_lossy(),
            repeating(|| first_total(dicevm::compile(black_box(&source)).unwrap())),
            repeating(|| first_total(dicevm::load(black_box(&file)).unwrap())),
        )
    });
    row(
        "geometric mean",
        [String::new(), String::new(), format!("{:.2}x", geometric_mean(ratios))],
    );
}

/// Two runs that share nothing show what the machine's second core can give at best.
fn threads() {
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

fn odds() {
    let with_xdy = [
        ("4d6kh3", "4D6 drop lowest 1"),
        ("100d6", "100D6"),
        ("20d6kh10", "20D6 drop lowest 10"),
        ("100d20kh10", "100D20 drop lowest 90"),
        ("50d10>=8", "50D[0,0,0,0,0,0,0,1,1,1]"),
        ("1000d6", "1000D6"),
    ];
    let ours = |source: &str, fractions: bool| {
        let program = dicevm::compile(source).unwrap();
        repeating(move || {
            if fractions { program.odds().fractions() } else { program.odds() }.run().unwrap()
        })
    };
    heading(
        &["µs", "xdy", "floats", "fractions", "xdy / floats", "xdy / fractions"].map(String::from),
    );
    let mut all = Vec::new();
    for (source, spelling) in with_xdy {
        let evaluator = xdy::Evaluator::new(xdy::compile(spelling).unwrap());
        let budget = xdy::Budget { steps: u64::MAX, cells: u64::MAX };
        let xdy = repeating(move || {
            evaluator.plan_distribution([]).unwrap().build(budget, &xdy::Unobserved).unwrap()
        });
        let times = race(vec![xdy, ours(source, false), ours(source, true)]);
        let ratios = [times[0] / times[1], times[0] / times[2]];
        row(
            &format!("`{source}`"),
            times.iter().map(|time| number(time / 1e3)).chain(ratios.map(ratio)),
        );
        all.push(ratios);
    }
    let means = [0, 1].map(|at| ratio(geometric_mean(all.iter().map(|ratios| ratios[at]))));
    row("geometric mean", vec![String::new(); 3].into_iter().chain(means));

    println!();
    heading(&["µs", "floats"].map(String::from));
    let jobs = plain::MORE
        .iter()
        .filter(|workload| workload.name != workload.source)
        .map(|job| (job.name, job.source));
    let savage_worlds = ("savage-worlds", include_str!("../../examples/savage-worlds.dice"));
    for (name, source) in ["8d6!", "10d10!!kh5"]
        .map(|source| (source, source))
        .into_iter()
        .chain(jobs)
        .chain([savage_worlds])
    {
        row(&format!("`{name}`"), [number(race(vec![ours(source, false)])[0] / 1e3)]);
    }
}

/// From a changed text to the JSON of its diagnostics.
fn editor() {
    heading(&["lines", "ms", "µs a line"].map(String::from));
    let sizes = [200, 2000, 20_000];
    let texts = sizes.map(|lines| server::document(lines, true));
    let times =
        race(texts.map(|text| repeating(move || dicevm_lsp::publishable(text.clone()))).into());
    sizes.into_iter().zip(times).for_each(|(lines, time)| {
        row(&lines.to_string(), [number(time / 1e6), number(time / 1e3 / lines as f64)])
    });
}

/// `DICE` may name another build of the command to measure.
fn server_under_load() {
    let program =
        std::env::var_os("DICE").map_or_else(|| std::env::current_exe().unwrap(), Into::into);
    keystrokes(&program);
    println!();
    cancelled_hovers(&program);
}

fn peak_mib(server: &Server) -> String {
    server.status("VmHWM").map_or("?".into(), |kib| number(kib / 1024.0))
}

fn keystrokes(program: &Path) {
    const ROUNDS: usize = 9;
    let sorted = |mut figures: [f64; ROUNDS]| {
        figures.sort_by(f64::total_cmp);
        figures
    };
    let columns = ["MB", "ms for one key", "ms after the last of 40", "ratio", "worst", "peak MiB"];
    heading(&columns.map(String::from));
    // The wait depends on how far an analysis has got at the last key, and so on the exact size.
    for (lines, has_mistakes) in
        [34_000, 36_000, 38_000].into_iter().flat_map(|n| [(n, true), (n, false)])
    {
        let text = server::document(lines, has_mistakes);
        let mut server = Server::start(program, &text);
        let mut time = |keys| server.type_keys(keys, Duration::from_millis(30)).as_secs_f64() * 1e3;
        let rounds: [_; ROUNDS] = std::array::from_fn(|_| (time(1), time(40)));
        let one = sorted(rounds.map(|(one, _)| one))[ROUNDS / 2];
        let last = sorted(rounds.map(|(_, last)| last))[ROUNDS / 2];
        let ratios = sorted(rounds.map(|(one, last)| last / one));
        let [median, worst] = [ROUNDS / 2, ROUNDS - 1].map(|at| format!("{:.2}x", ratios[at]));
        let name = format!(
            "{:.2}{}",
            text.len() as f64 / 1e6,
            if has_mistakes { ", with mistakes" } else { "" }
        );
        row(&name, [number(one), number(last), median, worst, peak_mib(&server)]);
    }
}

fn cancelled_hovers(program: &Path) {
    heading(&["240 heavy hovers", "ms until free", "peak MiB", "threads"].map(String::from));
    let text: String = (0..240).map(|line| format!("{}d100u\n", 20 + line % 60)).collect();
    for pause in [0, 1000] {
        let mut server = Server::start(program, &format!("{text}d6\n"));
        let free = server.hover_and_cancel(240, Duration::from_millis(pause));
        let threads = server.status("Threads").map_or("?".into(), |threads| threads.to_string());
        let cells = [number(free.as_secs_f64() * 1e3), peak_mib(&server), threads];
        row(&format!("cancelled after {pause} ms"), cells);
    }
}
