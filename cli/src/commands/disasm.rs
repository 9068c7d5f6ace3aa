//! `dice disasm`

use std::io::Write;

use crate::args::{self, Format, Stage};
use crate::failure::Result;
use crate::input::Loaded;
use crate::sweep;
use crate::terminal::Terminal;

pub fn run(args: &args::Disasm, out: &mut Terminal) -> Result {
    sweep::forbid(&args.source.reading.set)?;
    let loaded = Loaded::new(&args.source)?;
    let listing = match args.emit {
        Stage::Ir => loaded.program.disassemble_ir().map_err(|error| loaded.failure(error))?,
        Stage::Bytecode => loaded.program.disassemble(),
        Stage::Plan => loaded.program.disassemble_plan(),
    };
    match args.format {
        Format::Text => write!(out, "{listing}")?,
        Format::Json => {
            out.json(&serde_json::json!({ "listing": listing.lines().collect::<Vec<_>>() }))?;
        }
    }
    Ok(())
}
