//! Puts the arguments as people type them into the form that clap expects.
//!
//! `dice --seed 7 -1d6` has no command, and its notation looks like a flag. It reaches clap as
//! `dice roll --seed 7 " -1d6"`. Clap's own `allow_hyphen_values` would not do: it would also read a
//! mistyped flag, and every flag after the notation, as more notation.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use clap::{CommandFactory, Parser};

use super::{Check, Cli, Command, Fmt, Merge, wildcards};
use crate::failure::{Failure, Result};
use crate::messages;

/// `None` if all that was asked for is the help or the version, which has been printed.
pub fn parse() -> Result<Option<Command>> {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    if args.len() == 1 && io::stdin().is_terminal() && io::stdout().is_terminal() {
        args.push("repl".into());
    }
    if asks_for_json(&args) {
        messages::use_json();
    }
    let unknown_command = put_command_first(&mut args).and_then(|word| suggest_command(&word));
    args.iter_mut().skip(1).for_each(shield_leading_minus);
    let mut command = match (Cli::try_parse_from(args), &unknown_command) {
        (Ok(cli), _) => cli.command,
        (Err(help), _) if !help.use_stderr() => {
            help.print()?;
            return Ok(None);
        }
        (Err(_), Some(message)) => return Err(Failure::Usage(message.clone())),
        (Err(error), None) if messages::is_json() => return Err(Failure::Usage(summary(&error))),
        (Err(error), None) => error.exit(),
    };
    match &mut command {
        Command::Roll(roll) => roll.source.unknown_command = unknown_command,
        Command::Check(Check { files, .. })
        | Command::Fmt(Fmt { files, .. })
        | Command::Merge(Merge { files, .. })
            if cfg!(windows) =>
        {
            *files = std::mem::take(files).into_iter().flat_map(wildcards::expand).collect();
        }
        _ => {}
    }
    Ok(Some(command))
}

/// This does not wait for clap, so that its errors can be JSON too.
fn asks_for_json(args: &[OsString]) -> bool {
    let flags = args.split(|arg| arg == "--").next().unwrap_or_default();
    flags.iter().any(|flag| flag == "--format=json")
        || flags.windows(2).any(|pair| pair == ["--format", "json"])
}

/// What clap has to say, on one line and without its advice on usage.
pub fn summary(error: &clap::Error) -> String {
    let text = error.to_string();
    let first_paragraph = text.lines().take_while(|line| !line.is_empty()).map(str::trim);
    first_paragraph.collect::<Vec<_>>().join(" ").trim_start_matches("error: ").into()
}

/// Puts a space before notation such as `-1d6`, so that it is not read as flags. `values::notation`
/// takes the space off again.
fn shield_leading_minus(arg: &mut OsString) {
    let Some(rest) = arg.to_str().and_then(|arg| arg.strip_prefix('-')) else { return };
    let is_notation = rest.starts_with(|c: char| c.is_ascii_digit() || "dD({@ ".contains(c))
        || matches!(rest, "L" | "H");
    if is_notation {
        *arg = format!(" -{rest}").into();
    }
}

/// Moves the command ahead of any flags. If there is none, it supplies `roll` and returns the word
/// that stands where the command would.
fn put_command_first(args: &mut Vec<OsString>) -> Option<String> {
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
            return None;
        }
        at += 1 + usize::from(takes_value(flag));
    }
    let word = args.get(at).and_then(|word| word.to_str()).map(String::from);
    if word.as_ref().is_some_and(|word| word == "help" || cli.find_subcommand(word).is_some()) {
        args[1..=at].rotate_right(1);
        return None;
    }
    if args.len() > 1 {
        args.insert(1, "roll".into());
    }
    word
}

/// What to say of a word such as `simulate`, `odd` or `chekc`, if it turns out to be no notation.
fn suggest_command(word: &str) -> Option<String> {
    if !word.chars().all(char::is_alphabetic) || dicevm::is_function(word) {
        return None;
    }
    let typed = word.to_lowercase();
    let is_like = |name: &&str| {
        typed.starts_with(name)
            || (typed.len() > 2 && name.starts_with(&typed))
            || strsim::osa_distance(&typed, name) <= name.len().div_ceil(4)
    };
    let cli = Cli::command();
    let names = cli.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let meant = names.filter(is_like).min_by_key(|name| strsim::osa_distance(&typed, name))?;
    Some(format!("there is no command `{word}`; did you mean `dice {meant}`?"))
}
