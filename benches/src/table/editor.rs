//! The tables of the language server.

use std::path::Path;
use std::time::Duration;

use dicevm_benches::measure::{race, repeating};
use dicevm_benches::server::{self, Server};

use crate::markdown::{heading, number, row};

/// From a changed text to the JSON of its diagnostics.
pub fn diagnostics() {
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
pub fn server_under_load() {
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
    let text: String = (0..240).map(|line| format!("{}d100uo\n", 20 + line % 60)).collect();
    for pause in [0, 1000] {
        let mut server = Server::start(program, &format!("{text}d6\n"));
        let free = server.hover_and_cancel(240, Duration::from_millis(pause));
        let threads = server.status("Threads").map_or("?".into(), |threads| threads.to_string());
        let cells = [number(free.as_secs_f64() * 1e3), peak_mib(&server), threads];
        row(&format!("cancelled after {pause} ms"), cells);
    }
}
