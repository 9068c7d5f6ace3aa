//! Prints the tables of `docs/performance.md`.
//!
//! Name some tables to print only those. Any other word chooses the rows whose names contain it, in
//! the tables of workloads and examples: `table sim more kh` prints only the rolls with a `kh`.

mod compiling;
mod editor;
mod game_odds;
mod markdown;
mod odds;
mod simulation;
mod single_rolls;

use std::process::ExitCode;

type Table = fn(&mut Run);

const TABLES: [(&str, Table); 16] = [
    ("sim", simulation::ten),
    ("more", simulation::more),
    ("cliffs", simulation::cliffs),
    ("chat", simulation::chat),
    ("games", simulation::games),
    ("sampler", simulation::sampler),
    ("roll", |run| single_rolls::totals(run)),
    ("text", |run| single_rolls::texts(run)),
    ("compile", |_| compiling::compiling()),
    ("dicec", |run| compiling::loading(run)),
    ("threads", |_| simulation::threads()),
    ("odds", |_| odds::odds()),
    ("game-odds", |run| game_odds::games(run)),
    ("hard-odds", |run| game_odds::hard_rolls(run)),
    ("editor", |_| editor::diagnostics()),
    ("load", |_| editor::server_under_load()),
];

/// What the tables of one run share.
struct Run {
    filters: Vec<String>,
    simulated: Vec<simulation::Speedups>,
}

impl Run {
    fn wants(&self, row: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| row.contains(filter))
    }
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    // The `load` table runs this program again as its server.
    if words == ["lsp"] {
        drop(dicevm_lsp::serve());
        return ExitCode::SUCCESS;
    }
    let names = TABLES.map(|(name, _)| name);
    let (wanted, filters): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|word| names.contains(&word.as_str()));
    if wanted.is_empty() && !filters.is_empty() {
        eprintln!("name a table to choose rows from: {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    let mut run = Run { filters, simulated: Vec::new() };
    for (name, print) in TABLES {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            print(&mut run);
        }
    }
    simulation::summary(&run);
    ExitCode::SUCCESS
}
