//! `dice completions`

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::args::Cli;
use crate::failure::Result;
use crate::terminal::Terminal;

pub fn run(shell: Shell, out: &mut Terminal) -> Result {
    // Through a buffer, since the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dice", &mut script);
    Ok(out.write_all(&script)?)
}
