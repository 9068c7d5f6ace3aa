//! The `dice` command. It knows arguments, files and terminals, and no dice rules.

mod args;
mod commands;
mod encoding;
mod failure;
mod input;
mod interrupt;
mod output;
mod report;
mod samples;
mod sweep;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use args::Command;
use failure::Failure;
use terminal::Terminal;

fn main() -> ExitCode {
    let mut out = Terminal::stdout();
    let result = match args::parse() {
        Command::Roll(args) => commands::roll::run(&args, &mut out),
        Command::Sim(args) => commands::sim::run(&args, &mut out),
        Command::Odds(args) => commands::odds::run(&args, &mut out),
        Command::Check(args) => commands::check::run(&args, &mut out),
        Command::Fmt(args) => commands::fmt::run(&args, &mut out),
        Command::Lsp { .. } => match dicevm_lsp::serve() {
            Ok(status) => return ExitCode::from(status),
            Err(error) => Err(error.into()),
        },
        Command::Completions { shell } => commands::completions::run(shell, &mut out),
        Command::Compile(args) => commands::compile::run(&args, &mut out),
        Command::Disasm(args) => commands::disasm::run(&args, &mut out),
        Command::Merge(args) => commands::merge::run(&args, &mut out),
    };
    let flushed = out.flush().map_err(Failure::from);
    result.and(flushed).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
