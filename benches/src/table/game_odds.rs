//! The exact odds of whole games, beside icepool's, and of the pools that need the walk over faces.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use dicevm::Program;
use dicevm_benches::measure::{geometric_mean, race, repeating};
use serde_json::Value;

use crate::Run;
use crate::markdown::{heading, number, ratio, row};

const GAMES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases/games.jsonl");
const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/icepool/serve.py");

const RIVALS: [&str; 2] = ["plain", "tuned"];
const ROUNDS: usize = 3;

/// A model that takes longer than this is timed only once.
const LONG_SECONDS: f64 = 10.0;

/// A game counts towards the mean for a model that takes longer than this.
const COUNTED_SECONDS: f64 = 0.01;

/// Python, with the models loaded.
struct Icepool {
    process: Child,
    replies: BufReader<ChildStdout>,
    games: Vec<String>,
}

impl Icepool {
    /// `PYTHON` names an interpreter that has icepool.
    fn start() -> Option<Self> {
        let mut command = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
        command.args([SERVER, GAMES]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().ok()?;
        let replies = BufReader::new(process.stdout.take()?);
        let mut icepool = Self { process, replies, games: Vec::new() };
        icepool.games = serde_json::from_str(&icepool.reply()).ok()?;
        Some(icepool)
    }

    fn reply(&mut self) -> String {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        line
    }

    fn seconds(&mut self, rival: &str, game: &str) -> f64 {
        writeln!(self.process.stdin.as_ref().unwrap(), "{rival} {game}").unwrap();
        self.reply().trim().parse().unwrap()
    }
}

fn our_seconds(program: &Program) -> f64 {
    race(vec![repeating(|| program.odds().run().unwrap())])[0] / 1e9
}

fn compile(case: &Value) -> Program {
    let inputs = case["inputs"].as_object().unwrap().iter();
    let program = dicevm::compile(case["program"].as_str().unwrap()).unwrap();
    inputs.fold(program, |program, (name, value)| {
        program.with_input(name, value.as_i64().unwrap()).unwrap()
    })
}

pub fn games(run: &Run) {
    let mut icepool = Icepool::start();
    if icepool.is_none() {
        println!("Set PYTHON to an interpreter that has icepool, to time it too.\n");
    }
    let headings = ["ms", "dicevm", "plain", "tuned", "plain / dicevm", "tuned / dicevm"];
    heading(&headings.map(String::from));
    let mut counted = [Vec::new(), Vec::new()];
    for line in std::fs::read_to_string(GAMES).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (name, program) = (case["name"].as_str().unwrap(), compile(&case));
        if !run.wants(name) {
            continue;
        }
        let Some(icepool) = icepool.as_mut().filter(|own| own.games.iter().any(|it| it == name))
        else {
            let blanks = std::iter::repeat_n(String::new(), 4);
            row(name, [number(our_seconds(&program) * 1e3)].into_iter().chain(blanks));
            continue;
        };
        let (mut ours, mut theirs) = (f64::MAX, [f64::MAX; 2]);
        for round in 0..ROUNDS {
            ours = ours.min(our_seconds(&program));
            for (rival, best) in RIVALS.iter().zip(&mut theirs) {
                if round == 0 || *best < LONG_SECONDS {
                    *best = best.min(icepool.seconds(rival, name));
                }
            }
        }
        let times = [ours, theirs[0], theirs[1]].map(|seconds| number(seconds * 1e3));
        row(name, times.into_iter().chain(theirs.map(|seconds| ratio(seconds / ours))));
        for (ratios, seconds) in counted.iter_mut().zip(theirs) {
            ratios.extend((seconds > COUNTED_SECONDS).then_some(seconds / ours));
        }
    }
    if counted.iter().all(|ratios| !ratios.is_empty()) {
        let means = counted
            .map(|ratios| format!("{} ({} games)", ratio(geometric_mean(&ratios)), ratios.len()));
        row(
            "geometric mean, where icepool takes over 10 ms",
            vec![String::new(); 3].into_iter().chain(means),
        );
    }
}

pub fn hard_rolls(run: &Run) {
    let rolls = [
        "{3d6+3d8+3d10}kh2",
        "{4d6!+3d8!}kh3",
        "{d4!!, d6!!, d8!!, d10!!, d12!!}kh2",
        "{d6!!, d8!!, d10!!}dl1",
        "5d52u",
        "7d49u",
        "count(7d60u, <= 24)",
        "d100!>5",
        "let @p = 12d6!; count(@p, >= 5) - (count(@p, == 1) * 2 > count(@p))",
    ];
    let each = |count: usize, part: &dyn Fn(usize) -> String, between: &str| {
        (1..=count).map(part).collect::<Vec<_>>().join(between)
    };
    let counts = each(10, &|face| format!("count(@p, == {face})"), ", ");
    let scores = |between| each(6, &|at| format!("@s{at}"), between);
    let six_lets = each(6, &|at| format!("let @s{at} = 4d6kh3"), "; ");
    let hit = "if d20 + 5 >= 15 then d8 + 3 else 0";
    let hits = each(20, &|at| format!("let @hp{at} = @hp{} - ({hit})", at - 1), "; ");
    let standing = each(20, &|at| format!("(@hp{at} > 0)"), " + ");
    let programs = [
        ("the largest of ten `count`s on one `10d10`", format!("let @p = 10d10; max({counts})")),
        (
            "six `let`s of `4d6kh3`, with their sum and their largest in one output",
            format!("{six_lets}; {} >= 75 and max({}) >= 16", scores(" + "), scores(", ")),
        ),
        (
            "twenty `let`s, each one hit less than the last, all read at the end",
            format!("let @hp0 = 20; {hits}; {standing}"),
        ),
    ];
    heading(&["ms", "floats"].map(String::from));
    let rolls = rolls.map(|source| (format!("`{source}`"), source.to_owned()));
    for (name, source) in
        rolls.into_iter().chain(programs.map(|(name, source)| (name.into(), source)))
    {
        if run.wants(&name) {
            row(&name, [number(our_seconds(&dicevm::compile(&source).unwrap()) * 1e3)]);
        }
    }
}
