//! `dice lsp`

use std::io::ErrorKind;

use crate::failure::{Failure, Result, error_line};

pub fn run() -> Result {
    match dicevm_lsp::serve() {
        Ok(true) => Ok(()),
        Ok(false) => Err(Failure::SILENT),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(error.into()),
        Err(error) => Err(Failure::Error(error_line(&format!("the server cannot run: {error}")))),
    }
}
