//! Prints the tables of `docs/performance.md`. Name some tables to print only those.

use dicevm::unstable::SimdLevel;
use dicevm_benches::measure::{Contender, contender, geometric_mean, race, repeating};
use dicevm_benches::{Workload, peers, plain, tuned};
use dicevm_vm::{FaceSource, Faces, Random};

const TABLES: [(&str, fn()); 6] = [
    ("sim", || simulation(plain::TEN, true)),
    ("more", || simulation(plain::MORE, false)),
    ("roll", single_rolls),
    ("compile", compiling),
    ("threads", threads),
    ("mapping", mapping),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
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

fn pair(headings: [&str; 4], name: &str, rival: Contender<'_>, ours: Contender<'_>) {
    if !headings[0].is_empty() {
        heading(&headings.map(String::from));
    }
    let times = race(vec![rival, ours]);
    row(
        &format!("`{name}`"),
        [number(times[0]), number(times[1]), format!("{:.2}x", times[0] / times[1])],
    );
}

fn compiling() {
    let xdy = repeating(|| xdy::compile(std::hint::black_box("4D6 drop lowest 1 + 2")).unwrap());
    let ours = repeating(|| dicevm::compile(std::hint::black_box("4d6kh3+2")).unwrap());
    pair(["ns to compile", "xdy", "dicevm", "ratio"], "4d6kh3+2", xdy, ours);
}

fn threads() {
    heading(&["ns a trial", "one thread", "two threads", "ratio"].map(String::from));
    for source in ["1d20+5", "4d6kh3", "8d6!"] {
        // Long enough runs that starting a thread does not count.
        let [one, two] = [1, 2].map(|threads| simulating(source, SimdLevel::best(), threads));
        let times = race([one, two].map(|mut run| contender(move |times| run(times << 28))).into());
        let [one, two] = [times[0], times[1]].map(|time| time / f64::from(1 << 28));
        row(&format!("`{source}`"), [number(one), number(two), format!("{:.2}x", one / two)]);
    }
}

/// Why a word gives many faces.
fn mapping() {
    heading(&["ns a term", "a word a die", "packed", "ratio"].map(String::from));
    for (count, sides) in [(3, 6), (10, 10), (100, 6)] {
        let drawing = |calls: usize, each: usize| {
            let mut source = Random::seeded(1);
            repeating(move || {
                let (mut sum, faces) = (0, std::hint::black_box(Faces::Numbered(sides)));
                (0..calls).for_each(|_| source.draw(faces, each, |face| sum += face).unwrap());
                sum
            })
        };
        pair([""; 4], &format!("{count}d{sides}"), drawing(count, 1), drawing(1, count));
    }
}
