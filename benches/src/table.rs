//! Prints the tables of `docs/performance.md`. Name some tables to print only those.

use dicevm::unstable::SimdLevel;
use dicevm_benches::measure::{Contender, contender, geometric_mean, race, repeating};
use dicevm_benches::{Workload, peers, plain, tuned};
use dicevm_vm::{FaceSource, Faces, Random};

const TABLES: [(&str, fn()); 8] = [
    ("sim", || simulation(plain::TEN, true)),
    ("more", || simulation(plain::MORE, false)),
    ("roll", single_rolls),
    ("compile", compiling),
    ("threads", threads),
    ("mapping", mapping),
    ("odds", odds),
    ("editor", editor),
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

/// From a changed text to the JSON of its diagnostics. One line in ten has a warning or an error.
fn editor() {
    let ten_lines = |n: usize| {
        format!(
            "// Monster {n}\ninput @ac{n} = 15\nlet @roll{n} = 2d20kh1\nlet @hits{n} = @roll{n} == 20 or @roll{n} + 7 >= @ac{n}\n\
             def @bite{n}(@bonus) = 2d8ro<3 + @bonus\nhit {n}: @hits{n}\ndamage {n}: if @hits{n} then @bite{n}(4) else 0\n\
             pool {n}: count(8d10!, >= 8) + {{d6, d8}}kh1\n\nslip {n}: {}\n",
            ["3d6>=10", "4d6 kh3"][n % 2]
        )
    };
    heading(&["lines", "ms", "µs a line"].map(String::from));
    let sizes = [200, 2000, 20_000];
    let texts = sizes.map(|lines| (0..lines / 10).map(ten_lines).collect::<String>());
    let times =
        race(texts.map(|text| repeating(move || dicevm_lsp::publishable(text.clone()))).into());
    sizes.into_iter().zip(times).for_each(|(lines, time)| {
        row(&lines.to_string(), [number(time / 1e6), number(time / 1e3 / lines as f64)])
    });
}
