//! The tables of exact odds.

use dicevm_benches::measure::{race, repeating};
use dicevm_benches::plain;

use crate::markdown::{heading, mean_and_lowest, number, ratio, row};

pub fn odds() {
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
    mean_and_lowest(3, &all, ratio);

    println!();
    heading(&["µs", "floats"].map(String::from));
    let jobs = plain::MORE
        .iter()
        .filter(|workload| workload.name != workload.source)
        .map(|job| (job.name, job.source));
    for (name, source) in
        ["8d6!", "10d10!!kh5"].map(|source| (source, source)).into_iter().chain(jobs)
    {
        row(&format!("`{name}`"), [number(race(vec![ours(source, false)])[0] / 1e3)]);
    }
}
