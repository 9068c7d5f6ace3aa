//! The flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use dicevm::{Dialect, Limits, Order};

use super::values::{Assignment, assignment, count, dialect, notation};

/// How to read notation.
#[derive(Args, Default)]
#[command(next_help_heading = "Notation")]
pub struct Reading {
    /// Whose meaning to use where tools disagree; a `dialect` line wins
    #[arg(long, ignore_case = true, value_parser = dialect())]
    pub dialect: Option<Dialect>,
    /// The order of modifiers: `written`, or kinds such as `reroll,explode`; an `order` line wins
    #[arg(long)]
    pub order: Option<Order>,
    /// Stop `r` after this many rerolls of a die [default: 1000, or 5 in d7]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=1000))]
    pub max_reroll: Option<u32>,
    /// Set an input. For sim and odds, VALUE may be a sweep: 10..20, 10..100:10 or 1,3,5
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<Assignment>,
    /// Set inputs from a JSON object, such as a character sheet; --set wins
    #[arg(long, value_name = "FILE.json")]
    pub inputs: Option<PathBuf>,
}

#[derive(Args)]
pub struct Work {
    /// The most work in one trial: draws, loop turns and dice visited [default: 1e7]
    #[arg(long, value_name = "N", value_parser = count)]
    pub max_steps: Option<u64>,
}

impl Work {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.steps = self.max_steps.unwrap_or(limits.steps);
        limits
    }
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
    #[command(flatten)]
    pub work: Work,
    /// Report only the output with this label; may be repeated
    #[arg(long, value_name = "LABEL")]
    pub only: Vec<String>,
    /// The error to give if the first word is no notation, since it looks like a command.
    #[arg(skip)]
    pub unknown_command: Option<String>,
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

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum View {
    Exactly,
    AtLeast,
    AtMost,
    Summary,
}

/// What to show of a distribution.
#[derive(Args, Clone, Copy, Default)]
pub struct Showing {
    /// What a chart, a plot or a sweep's table shows of a number; CSV has only `summary`
    #[arg(long)]
    pub view: Option<View>,
    /// Give every value its own row, however many there are
    #[arg(long)]
    pub all_rows: bool,
}

#[derive(Args)]
pub struct Reporting {
    /// Draw the results
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// The title of the plot
    #[arg(long, value_name = "TEXT", requires = "plot", value_parser = notation)]
    pub title: Option<String>,
    #[command(flatten)]
    pub showing: Showing,
    /// How to print
    #[arg(long, default_value = "text")]
    pub format: TableFormat,
}
