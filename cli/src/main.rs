//! The `dice` command. It knows arguments, files and terminals, and no dice rules.

mod advice;
mod args;
mod commands;
mod encoding;
mod failure;
mod input;
mod interrupt;
mod messages;
mod output;
mod printer;
mod prompt;
mod samples;
mod sheet;
mod sweep;
mod terminal;

use std::process::ExitCode;

use args::Command;
use failure::{Failure, Result};
use terminal::Terminal;

fn main() -> ExitCode {
    args::arrange::parse().and_then(run).map_or_else(Failure::exit, |()| ExitCode::SUCCESS)
}

fn run(command: Option<Command>) -> Result {
    let Some(command) = command else { return Ok(()) };
    let mut terminal = Terminal::stdout();
    let out = &mut terminal;
    let result = match command {
        Command::Roll(args) => commands::roll::run(&args, out),
        Command::Sim(args) => commands::sim::run(&args, out),
        Command::Odds(args) => commands::odds::run(&args, out),
        Command::Repl(args) => commands::repl::run(&args, out),
        Command::Check(args) => commands::check::run(&args, out),
        Command::Fmt(args) => commands::fmt::run(&args, out),
        // The server writes for itself, and may leave standard output blocked.
        Command::Lsp { .. } => return commands::lsp::run(),
        Command::Completions { shell } => commands::completions::run(shell, out),
        Command::Compile(args) => commands::compile::run(&args, out),
        Command::Disasm(args) => commands::disasm::run(&args, out),
        Command::Translate(args) => commands::translate::run(&args, out),
        Command::Merge(args) => commands::merge::run(&args, out),
    };
    let finished = terminal.finish();
    result.and(finished.map_err(Failure::Output))
}
