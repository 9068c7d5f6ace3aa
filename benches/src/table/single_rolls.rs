//! The tables of one roll at a time, beside other libraries.

use dicevm_benches::measure::{contender, race};
use dicevm_benches::{peers, plain};

use crate::Run;
use crate::markdown::{fine_ratio, heading, mean_and_lowest, number, pair, ratio, row};

fn sources(run: &Run) -> impl Iterator<Item = &'static str> {
    plain::TEN.iter().map(|workload| workload.source).filter(|source| run.wants(source))
}

pub fn totals(run: &Run) {
    let headings = [&["ns a roll"][..], &peers::NAMES, &["dicevm", "fastest peer / dicevm"]];
    heading(&headings.concat().into_iter().map(String::from).collect::<Vec<_>>());
    let mut ratios = Vec::new();
    for source in sources(run) {
        let (places, rivals): (Vec<_>, Vec<_>) = peers::rollers(source).into_iter().unzip();
        let mut times =
            race(rivals.into_iter().chain([peers::dicevm(source)]).map(contender).collect());
        let ours = times.pop().unwrap();
        let mut cells = vec![String::new(); peers::NAMES.len()];
        places.into_iter().zip(&times).for_each(|(place, &time)| cells[place] = number(time));
        let speedup = times.into_iter().fold(f64::MAX, f64::min) / ours;
        row(&format!("`{source}`"), cells.into_iter().chain([number(ours), ratio(speedup)]));
        ratios.push([speedup]);
    }
    mean_and_lowest(peers::NAMES.len() + 1, &ratios, ratio);
}

pub fn texts(run: &Run) {
    heading(&["ns a roll and its text", "tyche", "dicevm", "tyche / dicevm"].map(String::from));
    let ratios = sources(run).filter_map(|source| {
        let tyche = contender(peers::tyche_with_text(source)?);
        Some([pair(source, tyche, contender(peers::dicevm_with_text(source)))])
    });
    mean_and_lowest(2, &ratios.collect::<Vec<_>>(), fine_ratio);
}
