//! `dice compile`

use std::io::{self, IsTerminal, Write};

use crate::args::{self, Format};
use crate::failure::{Failure, Result};
use crate::input::{self, Loaded};
use crate::output::{self, OutputFile};
use crate::terminal::{self, Terminal};
use crate::{messages, sweep};

pub fn run(args: &args::Compile, out: &mut Terminal) -> Result {
    sweep::forbid(&args.source.reading.set)?;
    let to_stdout =
        input::is_standard_stream(&args.output) || output::leads_to_stdout(&args.output);
    let refuse = |problem: &str| Err(Failure::Usage(problem.into()));
    if args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dice")) {
        return refuse("a .dice file is for source; bytecode goes in a .dicec file");
    }
    if to_stdout && io::stdout().is_terminal() {
        return refuse("bytecode is not text; send it to a file or a pipe, or use `dice disasm`");
    }
    if !to_stdout {
        output::refuse_to_overwrite(args.source.file.as_deref(), &args.output)?;
        output::refuse_to_overwrite(args.source.reading.inputs.as_deref(), &args.output)?;
    }
    let loaded = Loaded::new(&args.source)?;
    loaded.program.check_source().map_err(|error| loaded.failure(error))?;
    let bytes = loaded.program.to_bytes();
    // A file that could not be loaded, such as one past the limit on size, is not written.
    dicevm::load(&bytes).map_err(|error| Failure::from_dice(error, input::ARGUMENTS_NAME))?;
    if to_stdout {
        out.write_all(&bytes)?;
    } else {
        OutputFile::create(&args.output)?.save(&bytes)?;
    }
    if args.source.work.max_steps.is_some() {
        messages::note(
            "note: a file cannot set its own limits, so give --max-steps again when you run it",
        );
    }
    let summary =
        serde_json::json!({ "file": args.output.to_string_lossy(), "bytes": bytes.len() });
    match args.format {
        Format::Json if to_stdout => out.write_to_stderr(&terminal::json_line(&summary)),
        Format::Json => out.json(&summary)?,
        Format::Text => {}
    }
    Ok(())
}
