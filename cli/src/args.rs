//! The commands and their flags.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use dicevm::unstable::MOST_TRIALS;
use dicevm::{Dialect, Order};

use crate::sweep::Setting;

/// Rolls, simulates and checks dice notation.
#[derive(Parser)]
#[command(
    name = "dice",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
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
  dice roll --faces 4,6,6,2 --trace '2d6!'
  dice roll -f attack.dice --set ac=18")]
    Roll(Roll),
    /// Simulate many trials, and chart the results
    #[command(after_help = "\
Examples:
  dice sim -n 1e9 4d6kh3
  dice sim -f attack.dice --set ac=10..20 --format csv
  dice sim -n 1e6 --samples rolls.npy '8d6!'
  dice sim -n 1e12 --seed 7 --shard 2/8 --format json 3d6 > 2.json")]
    Sim(Sim),
    /// Work out the exact odds, and chart them
    #[command(after_help = "\
Examples:
  dice odds 4d6kh3
  dice odds --exact 3d6
  dice odds '2d6; 1d12' --plot compare.svg
  dice odds -f attack.dice --set ac=10..20")]
    Odds(Odds),
    /// Report errors and warnings in .dice and Markdown files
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
    /// Save bytecode, which roll and sim take in place of source
    #[command(after_help = "\
Examples:
  dice compile -f attack.dice -o attack.dicec
  dice compile '1d20+@str' --set str=3 -o check.dicec")]
    Compile(Compile),
    /// List the bytecode, and say whether sim would vectorise it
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
    },
    /// Print completions for a shell
    #[command(after_help = "\
Examples:
  source <(dice completions bash)
  dice completions fish > ~/.config/fish/completions/dice.fish")]
    Completions { shell: clap_complete::Shell },
}

/// How to read notation.
#[derive(Args)]
#[command(next_help_heading = "Notation")]
pub struct Reading {
    /// Whose meaning to use where tools disagree; a `dialect` line wins
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["standard", "rollem", "d7", "classic"]).try_map(|name| name.parse::<Dialect>()))]
    pub dialect: Option<Dialect>,
    /// The order of modifiers: `written`, or kinds such as `reroll,explode`; an `order` line wins
    #[arg(long)]
    pub order: Option<Order>,
    /// Stop `r` after this many rerolls of a die [default: 1000, or 5 in d7]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=1000))]
    pub max_reroll: Option<u32>,
    /// Set an input. For sim and odds, VALUE may be a sweep: 10..20 or 1,3,5
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<Setting>,
}

#[derive(Args)]
pub struct Source {
    /// Notation; several words are joined by spaces
    #[arg(value_name = "SOURCE", required_unless_present = "file", value_parser = notation)]
    pub words: Vec<String>,
    /// Read a .dice or .dicec file, or - for standard input
    #[arg(short, long, conflicts_with = "words")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    /// The most work in one trial: draws, loop turns and dice visited [default: 1e7]
    #[arg(long, value_name = "N", value_parser = count)]
    pub max_steps: Option<u64>,
    /// Report only the output with this label; may be repeated
    #[arg(long, value_name = "LABEL")]
    pub only: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum RollFormat {
    Text,
    Json,
    D7,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TableFormat {
    Text,
    Json,
    Csv,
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
    pub faces: Option<std::vec::Vec<i64>>,
    /// Show each step, and the stack
    #[arg(long)]
    pub trace: bool,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: RollFormat,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Sim {
    /// How many trials, such as 1e9 or 1_000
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
    /// Save every trial's outputs to a .npy or .csv file
    #[arg(long, value_name = "FILE")]
    pub samples: Option<PathBuf>,
    /// Draw the results
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: TableFormat,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Odds {
    /// Give fractions, for a roll with no endless tail
    #[arg(long)]
    pub exact: bool,
    /// Draw the results
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: TableFormat,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Check {
    /// .dice or Markdown files, or - for standard input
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
pub struct Compile {
    /// Where to write the bytecode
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
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Merge {
    /// What `dice sim --shard … --format json` printed, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: TableFormat,
}

pub fn parse() -> Command {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    put_command_first(&mut args);
    // A space keeps `-1d6` from being read as flags.
    for arg in args.iter_mut().skip(1) {
        if let Some(rest) = arg.to_str().and_then(|arg| arg.strip_prefix('-'))
            && (rest.starts_with(|c: char| c.is_ascii_digit() || "dD({@ ".contains(c))
                || matches!(rest, "L" | "H"))
        {
            *arg = format!(" -{rest}").into();
        }
    }
    Cli::parse_from(args).command
}

/// Moves the command ahead of any flags, or supplies `roll`.
fn put_command_first(args: &mut Vec<OsString>) {
    let cli = Cli::command();
    let takes_value = |flag: &str| {
        let named = |arg: &&clap::Arg| {
            arg.get_long().is_some_and(|long| flag == format!("--{long}"))
                || arg.get_short().is_some_and(|short| flag == format!("-{short}"))
        };
        let mut all = cli.get_subcommands().flat_map(clap::Command::get_arguments);
        all.find(named).is_some_and(|arg| arg.get_action().takes_values())
    };
    let mut at = 1;
    while let Some(flag) =
        args.get(at).and_then(|arg| arg.to_str()).filter(|arg| arg.starts_with('-') && *arg != "--")
    {
        if at == 1 && matches!(flag, "-h" | "--help" | "-V" | "--version") {
            return;
        }
        at += 1 + usize::from(takes_value(flag));
    }
    match args.get(at) {
        Some(word) if word == "help" || cli.find_subcommand(word).is_some() => {
            args[1..=at].rotate_right(1)
        }
        _ if args.len() > 1 => args.insert(1, "roll".into()),
        _ => {}
    }
}

fn notation(word: &str) -> Result<String, String> {
    Ok(word.strip_prefix(' ').filter(|rest| rest.starts_with('-')).unwrap_or(word).into())
}

/// A whole number from 1, such as `1000`, `1_000`, `1e9` or `2.5e6`.
fn count(text: &str) -> Result<u64, String> {
    let text = text.trim().replace('_', "").to_lowercase();
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) =
        mantissa.split_once('.').filter(|_| text.contains('e')).unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let number = || {
        let scale =
            10u64.checked_pow(exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?)?;
        format!("{whole}{fraction}").parse::<u64>().ok()?.checked_mul(scale)
    };
    let in_range = number().filter(|number| (1..=MOST_TRIALS).contains(number));
    in_range
        .ok_or_else(|| "expected a whole number from 1 to 2^53, such as 1000, 1_000 or 1e9".into())
}

fn faces(list: &str) -> Result<Vec<i64>, String> {
    let list = list.trim().trim_start_matches('[').trim_end_matches(']');
    let faces = list.split(',').filter(|_| !list.is_empty());
    faces
        .map(|face| {
            face.trim().parse().map_err(|_| format!("`{}` is not a whole number", face.trim()))
        })
        .collect()
}

fn shard(text: &str) -> Result<(u64, u64), String> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    let valid = parsed.filter(|&(index, count)| (1..=count).contains(&index));
    valid.ok_or_else(|| "expected I/N with I from 1 to N, such as 2/8".into())
}
