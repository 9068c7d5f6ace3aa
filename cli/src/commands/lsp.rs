//! `dice lsp`

use crate::failure::{Failure, Result, error_line};

pub fn run() -> Result {
    match dicevm_lsp::serve() {
        Ok(0) => Ok(()),
        Ok(_) => Err(Failure::SILENT),
        Err(error) => Err(Failure::Error(error_line(&format!("the server cannot run: {error}")))),
    }
}
