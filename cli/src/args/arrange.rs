//! Puts the arguments as people type them into the form that clap expects.

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use super::{Cli, Command};
use crate::failure::Result;

/// `None` if all that was asked for is the help or the version, which has been printed.
pub fn parse() -> Result<Option<Command>> {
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
    match Cli::try_parse_from(args) {
        Ok(cli) => Ok(Some(cli.command)),
        Err(help) if !help.use_stderr() => Ok(help.print().map(|()| None)?),
        Err(error) => error.exit(),
    }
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

/// The command that a word such as `simulate` or `odd` may be meant for.
pub fn command_like(word: &str) -> Option<String> {
    let is_like =
        |name: &&str| word.starts_with(name) || (word.len() > 2 && name.starts_with(word));
    Cli::command().get_subcommands().map(clap::Command::get_name).find(is_like).map(String::from)
}
