//! The tables of getting a program ready: from its source, and from a `.dicec` file.

use std::hint::black_box;
use std::path::Path;

use dicevm_benches::measure::repeating;

use crate::Run;
use crate::markdown::{fine_ratio, heading, mean_and_lowest, pair};

pub fn compiling() {
    let xdy = repeating(|| xdy::compile(black_box("4D6 drop lowest 1 + 2")).unwrap());
    let ours = repeating(|| dicevm::compile(black_box("4d6kh3+2")).unwrap());
    heading(&["ns to compile", "xdy", "dicevm", "ratio"].map(String::from));
    pair("4d6kh3+2", xdy, ours);
}

/// From the source or from a `.dicec` file to the first total, for each program in `examples/`.
pub fn loading(run: &Run) {
    heading(&["ns to a first total", "from source", "from .dicec", "ratio"].map(String::from));
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let mut paths: Vec<_> =
        examples.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "dice"));
    paths.retain(|path| run.wants(&path.file_stem().unwrap().to_string_lossy()));
    paths.sort();
    let first_total = |program: dicevm::Program| program.roller(1).total().unwrap().as_i64();
    let ratios = paths.iter().map(|path| {
        let source = std::fs::read_to_string(path).unwrap();
        let file = dicevm::compile(&source).unwrap().to_bytes();
        [pair(
            &path.file_stem().unwrap().to_string_lossy(),
            repeating(|| first_total(dicevm::compile(black_box(&source)).unwrap())),
            repeating(|| first_total(dicevm::load(black_box(&file)).unwrap())),
        )]
    });
    mean_and_lowest(2, &ratios.collect::<Vec<_>>(), fine_ratio);
}
