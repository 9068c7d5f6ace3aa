//! What the tests share: reading the cases, compiling and replaying, and judging counts.

use std::collections::BTreeMap;

use dicevm::{Diagnostic, Histogram, Options, Program, Value};
use dicevm_harness::statistics::{MIN_EXPECTED, SIGNIFICANCE, p_value};
use dicevm_vm::batch::SimdLevel;
use serde_json::Value as Json;

/// A file of the repository.
pub fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Each line of a file in `tests/cases/`.
pub fn cases(name: &str) -> Vec<Json> {
    let cases: Vec<Json> = read(&format!("tests/cases/{name}.jsonl"))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(!cases.is_empty());
    cases
}

pub fn text<'a>(case: &'a Json, key: &str) -> &'a str {
    case[key].as_str().unwrap()
}

pub fn compile(source: &str) -> Program {
    dicevm::compile(source).unwrap_or_else(|error| panic!("{}", error.render("test", false)))
}

/// The dialect and the inputs of a case.
pub fn options(case: &Json) -> Options {
    let dialect = case["dialect"].as_str().unwrap_or("standard").parse().unwrap();
    let mut options = Options::new().dialect(dialect);
    for (name, value) in case["inputs"].as_object().into_iter().flatten() {
        options = options.input(name, value.as_i64().unwrap());
    }
    options
}

/// Compiles a source with the inputs of a case in `jobs.jsonl`.
pub fn job(case: &Json, source: &str) -> Program {
    options(case).compile(source).unwrap()
}

/// The text of a roll on exactly these faces.
pub fn replay(source: &str, faces: &[i64]) -> String {
    let mut replay = compile(source).replay(faces);
    let roll = replay.roll().unwrap_or_else(|error| panic!("{source}: {error}"));
    replay.finish().unwrap_or_else(|error| panic!("{source}: {error}"));
    roll.to_string()
}

/// The first error, from compiling or else from rolling.
pub fn error_of(options: &Options, source: &str) -> Option<dicevm::Diagnostic> {
    let error =
        options.compile(source).and_then(|program| program.roller(1).total().map(drop)).err()?;
    error.diagnostics().iter().find(|diagnostic| diagnostic.is_error()).cloned()
}

/// The scalar VM, then the batch VM at each level that this machine has.
pub fn engines() -> Vec<Option<SimdLevel>> {
    [None].into_iter().chain(SimdLevel::available().into_iter().map(Some)).collect()
}

/// The batch VM at the best level that this machine has.
pub fn batch_vm() -> Option<SimdLevel> {
    Some(SimdLevel::best())
}

/// An exact key for a total, whether it is whole or has two decimals.
pub fn hundredths(value: &Value) -> i128 {
    match value.as_i64() {
        Some(whole) => i128::from(whole) * 100,
        None => (value.as_f64().unwrap() * 100.0).round() as i128,
    }
}

pub fn counts(histogram: &Histogram) -> BTreeMap<i128, f64> {
    histogram.counts().map(|(value, count)| (hundredths(&value), count as f64)).collect()
}

pub fn assert_fits(what: &str, observed_and_expected: impl IntoIterator<Item = (f64, f64)>) {
    let chance = p_value(observed_and_expected, MIN_EXPECTED);
    assert!(chance > SIGNIFICANCE, "{what}: counts this far out have a chance of {chance:e}");
}

/// `pmf` is by hundredths. A value that it lacks must not occur.
pub fn assert_follows(what: &str, histogram: &Histogram, pmf: &BTreeMap<i128, f64>) {
    let counts = counts(histogram);
    let trials: f64 = counts.values().sum();
    assert!(counts.keys().all(|value| pmf.contains_key(value)), "{what} gave an impossible value");
    assert_fits(
        what,
        pmf.iter()
            .map(|(value, chance)| (counts.get(value).copied().unwrap_or(0.0), chance * trials)),
    );
}

/// The mean and the variance are within five standard errors of those in `expected`.
pub fn assert_moments(what: &str, histogram: &Histogram, expected: &Json) {
    let [mean, variance] = ["mean", "variance"].map(|key| expected[key].as_f64().unwrap());
    let counts = || histogram.counts().map(|(value, n)| (value.as_f64().unwrap(), n as f64));
    let trials: f64 = counts().map(|(_, n)| n).sum();
    let fourth_moment = counts().map(|(value, n)| (value - mean).powi(4) * n).sum::<f64>() / trials;
    assert!((histogram.mean() - mean).abs() < 5.0 * (variance / trials).sqrt(), "{what}");
    assert!(
        (histogram.variance() - variance).abs() < 5.0 * (fourth_moment / trials).sqrt(),
        "{what}"
    );
}

/// The two-sample chi-square test, for equally many trials.
pub fn assert_same_distribution(
    what: &str,
    ours: &BTreeMap<i128, f64>,
    theirs: &BTreeMap<i128, f64>,
) {
    let mut both = theirs.clone();
    ours.iter().for_each(|(value, count)| *both.entry(*value).or_default() += count);
    // Given both counts, the difference has twice the variance that the test expects.
    let cells = both.iter().map(|(value, both)| {
        let difference = ours.get(value).unwrap_or(&0.0) - both / 2.0;
        (both / 2.0 + difference * 2f64.sqrt(), both / 2.0)
    });
    assert_fits(what, cells);
}

pub fn assert_wholly_vectorised(program: &Program) {
    let engine = program.engine();
    let is_whole = engine.starts_with("vectorised") && !engine.contains("lane by lane");
    assert!(is_whole, "{}: {engine}", program.source());
}

/// Every diagnostic of a source, as [`explained`] shows it. There has to be one.
pub fn diagnosed(options: &Options, source: &str) -> String {
    let found = match options.compile(source) {
        Ok(program) => program.warnings().to_vec(),
        Err(error) => error.diagnostics().to_vec(),
    };
    assert!(!found.is_empty(), "{source}");
    found.iter().map(|one| explained(source, one, str::to_owned)).collect()
}

/// The source with the place of a diagnostic marked, what that says, and each fixed source. `shown`
/// shortens a source.
pub fn explained(source: &str, one: &Diagnostic, shown: impl Fn(&str) -> String) -> String {
    let span = one.span().unwrap();
    let marked =
        [&source[..span.start], "‹", &source[span.clone()], "›", &source[span.end..]].concat();
    let mut text = format!("{}\n    [{}] {}\n", shown(&marked), one.code(), one.message());
    text.extend(one.hint().map(|hint| format!("    {hint}\n")));
    for fix in one.fixes() {
        text += &format!("    {}: {}\n", fix.title(), shown(&fix.apply(source)));
    }
    text + "\n"
}
