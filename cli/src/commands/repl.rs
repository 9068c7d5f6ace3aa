//! `dice repl`

use std::io::{self, IsTerminal};

use dicevm::SourceText;
use dicevm::unstable::Sitting;

use crate::args::{self, Format};
use crate::failure::{Failure, Result};
use crate::terminal::Terminal;
use crate::{input, messages, prompt, sweep};

pub fn run(args: &args::Repl, out: &mut Terminal) -> Result {
    sweep::forbid(&args.reading.set)?;
    let mut files = args.file.iter().chain(&args.reading.inputs);
    if files.any(|path| input::is_standard_stream(path)) {
        return Err(Failure::Usage("standard input is for the lines, so name a file".into()));
    }
    let mut sitting = Sitting::new(&input::options(&args.reading)?.limits(args.work.limits()));
    if let Some(path) = &args.file {
        let source = input::read_source(path)?;
        let warnings = sitting.read_file(&source).map_err(|error| Failure::in_file(error, path))?;
        messages::diagnostics(&SourceText::new(&input::display_name(path), &source), &warnings);
    }
    let answerer = prompt::Answerer::new(sitting, args.seed);
    match args.format {
        Format::Json => prompt::serve_json(answerer, out),
        Format::Text if io::stdin().is_terminal() && io::stdout().is_terminal() => {
            prompt::converse(answerer, out)
        }
        Format::Text => prompt::answer_lines(answerer, out),
    }
}
