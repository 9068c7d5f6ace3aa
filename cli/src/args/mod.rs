//! The commands and their flags.

pub mod arrange;
mod common;
mod values;
mod wildcards;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use dicevm::Dialect;

pub use self::common::*;
pub use self::values::{Assignment, count, input_value};
use self::values::{assignment, dialect, faces, notation, shard};

/// Rolls, simulates and checks dice notation.
#[derive(Parser)]
#[command(
    name = "dice",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  dice                           a prompt
  dice 4d6kh3+2                  with no command, it rolls
  dice sim -n 1e9 4d6kh3
  dice odds '2d20kh1+7 >= 15'

Quote notation that holds spaces or any of ! < > ( ) { } * ; #, which mean something to the shell."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Roll, and show every die
    #[command(after_help = "\
Examples:
  dice roll 4d6kh3+2
  dice roll -n 6 --seed 7 4d6d1
  dice roll -n 1000 --totals '2d6; d20'
  dice roll --faces 4,6,6,2 --trace '2d6!'
  dice roll -f attack.dice --set ac=18")]
    Roll(Roll),
    /// Simulate many trials, and chart the results
    #[command(after_help = "\
Examples:
  dice sim -n 1e9 4d6kh3
  dice sim -f attack.dice --set ac=10..20 --format csv
  dice sim 'let @r = d20; given @r >= 8; table(@r, 20: \"crit\", else: \"hit\")'
  dice sim -n 1e6 --samples rolls.npy '8d6!'
  dice sim -n 1e12 --seed 7 --shard 2/8 --format json 3d6 > 2.json")]
    Sim(Sim),
    /// Work out the exact odds, and chart them
    #[command(after_help = "\
Examples:
  dice odds 4d6kh3
  dice odds --exact 3d6
  dice odds '2d6; 1d12' --view at-least --plot compare.svg
  dice odds -f attack.dice --set ac=10..20")]
    Odds(Odds),
    /// Roll line after line at a prompt, or serve a bot; `dice` alone starts it too
    #[command(after_help = "\
Examples:
  dice repl
  dice repl -f macros.dice --inputs mira.json
  dice repl --format json        one line of JSON for each line that is read")]
    Repl(Repl),
    /// Report errors and warnings in .dice, .dicec and Markdown files
    #[command(after_help = "\
Examples:
  dice check attack.dice rules.md
  dice check --deny-warnings --format json *.dice")]
    Check(Check),
    /// Format .dice and Markdown files in place
    #[command(after_help = "\
Examples:
  dice fmt attack.dice rules.md
  dice fmt --check *.dice")]
    Fmt(Fmt),
    /// Write another dialect's notation in `standard`, with the same odds
    #[command(after_help = "\
Examples:
  dice translate --from roll20 --to standard '/r {3d20+5}>21'
  dice translate --from foundry 5d10x10cs=10
  dice translate -f attack.dice > standard.dice")]
    Translate(Translate),
    /// Save bytecode, which roll, sim and odds take in place of source
    #[command(after_help = "\
Examples:
  dice compile -f attack.dice -o attack.dicec
  dice compile '1d20+@str' --set str=3 -o check.dicec")]
    Compile(Compile),
    /// List the bytecode, and say how sim would run it
    #[command(after_help = "\
Examples:
  dice disasm 4d6kh3+2
  dice disasm -f attack.dicec")]
    Disasm(Disasm),
    /// Join the JSON reports of shards
    #[command(after_help = "\
Examples:
  dice merge shard-*.json
  dice merge --format json shard-*.json > whole.json")]
    Merge(Merge),
    /// Run the language server on standard input and output
    #[command(after_help = "\
Examples:
  dice lsp        as the server command in an editor's settings")]
    Lsp {
        /// Accepted for the editors that pass it
        #[arg(long, hide = true)]
        stdio: bool,
        /// Likewise. The server ends with its input, so it need not watch the process
        #[arg(long = "clientProcessId", hide = true, value_name = "ID")]
        client_process_id: Option<String>,
    },
    /// Print completions for a shell
    #[command(after_help = "\
Examples:
  source <(dice completions bash)
  dice completions fish > ~/.config/fish/completions/dice.fish")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Roll {
    /// How many times to roll
    #[arg(short = 'n', value_name = "N", default_value = "1", value_parser = count)]
    pub times: u64,
    /// The same seed rolls the same, in every release
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Roll these faces, in draw order
    #[arg(long, value_name = "4,6,6,2", conflicts_with = "seed", value_parser = faces)]
    // With the full path, clap takes the list as one value, and not as a flag that may be repeated.
    pub faces: Option<std::vec::Vec<i64>>,
    /// Show each step, and the stack
    #[arg(long)]
    pub trace: bool,
    /// Print only the totals: a line a roll, with tabs between outputs
    #[arg(long, conflicts_with = "trace")]
    pub totals: bool,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: RollFormat,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Sim {
    /// How many trials, such as 1e9 or 1_000; a `given` may throw some of them away
    #[arg(short = 'n', value_name = "N", default_value = "1e6", value_parser = count)]
    pub trials: u64,
    /// The same seed counts the same, on any machine with this release
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Run one part of the trials, numbered from 1; `dice merge` joins the parts
    #[arg(long, value_name = "I/N", requires = "seed", value_parser = shard)]
    pub shard: Option<(u64, u64)>,
    /// Save every counted trial's outputs to a .npy or .csv file
    #[arg(long, value_name = "FILE")]
    pub samples: Option<PathBuf>,
    #[command(flatten)]
    pub report: Reporting,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Odds {
    /// Give fractions, for a roll with no endless tail or loop
    #[arg(long)]
    pub exact: bool,
    #[command(flatten)]
    pub report: Reporting,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Repl {
    /// Start with the definitions and the settings of a .dice file
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    /// The seed of the first roll or simulation; each later one adds 1
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub work: Work,
}

#[derive(Args)]
pub struct Check {
    /// .dice, .dicec or Markdown files, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Exit with status 1 on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Fmt {
    /// .dice or Markdown files, or - to go from standard input to standard output
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and exit with status 1 if there are any
    #[arg(long)]
    pub check: bool,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Translate {
    /// The dialect that it is written in; a `dialect` line wins
    #[arg(long, visible_alias = "dialect", value_name = "DIALECT", ignore_case = true, value_parser = dialect())]
    pub from: Option<Dialect>,
    /// The dialect to write it in
    #[arg(long, value_name = "DIALECT", default_value = "standard", value_parser = ["standard"])]
    pub to: String,
    /// Give an attribute a value, which becomes an `input` line
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<Assignment>,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Read a .dice file, or - for standard input
    #[arg(short, long, conflicts_with = "words")]
    pub file: Option<PathBuf>,
    /// Notation; several words are joined by spaces
    #[arg(value_name = "SOURCE", required_unless_present = "file", value_parser = notation)]
    pub words: Vec<String>,
}

#[derive(Args)]
pub struct Compile {
    /// Where to write the bytecode, or - for standard output
    #[arg(short, long, value_name = "FILE.dicec")]
    pub output: PathBuf,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Disasm {
    /// What to list
    #[arg(long, default_value = "bytecode")]
    pub emit: Stage,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub source: Source,
}

/// A form that a program takes on its way to being run.
#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    /// The typed tree that the checker makes
    Ir,
    /// The instructions that `roll` runs
    Bytecode,
    /// The steps that `sim` runs on columns of trials
    Plan,
}

#[derive(Args)]
pub struct Merge {
    /// What `dice sim --shard … --format json` printed, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub report: Reporting,
}
