//! `dice disasm`

use std::io::Write;

use crate::args::{self, Format};
use crate::failure::Result;
use crate::input::Loaded;
use crate::sweep;
use crate::terminal::Terminal;

pub fn run(args: &args::Disasm, out: &mut Terminal) -> Result {
    sweep::forbid(&args.source.reading.set)?;
    let listing = Loaded::new(&args.source)?.program.disassemble();
    match args.format {
        Format::Text => write!(out, "{listing}")?,
        Format::Json => {
            out.json(&serde_json::json!({ "listing": listing.lines().collect::<Vec<_>>() }))?;
        }
    }
    Ok(())
}
