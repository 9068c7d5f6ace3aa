//! `dice compile`

use crate::args::{self, Format};
use crate::failure::{Failure, Result};
use crate::input::Loaded;
use crate::output::{self, Replacement};
use crate::sweep::Sweep;
use crate::terminal::{self, Terminal};

pub fn run(args: &args::Compile, out: &mut Terminal) -> Result {
    Sweep::forbid(&args.source.reading.set)?;
    if args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dice")) {
        return Err(Failure::Usage(
            "a .dice file is for source; bytecode goes in a .dicec file".into(),
        ));
    }
    output::spare_source(args.source.file.as_deref(), &args.output)?;
    let bytes = Loaded::new(&args.source)?.program.to_bytes();
    // Whatever is written has to load again.
    dicevm::load(&bytes).map_err(|error| Failure::from_dice(&error, "roll"))?;
    Replacement::create(&args.output)?.commit(&bytes)?;
    if args.source.max_steps.is_some() {
        terminal::note(
            "note: a file cannot set its own limits, so give --max-steps again when you run it\n",
        );
    }
    match args.format {
        Format::Json => out.json(
            &serde_json::json!({ "file": args.output.to_string_lossy(), "bytes": bytes.len() }),
        ),
        Format::Text => Ok(()),
    }
}
