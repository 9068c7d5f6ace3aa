//! `dice lsp`

use std::io::ErrorKind;

use crate::failure::{Failure, Result};

pub fn run() -> Result {
    match dicevm_lsp::serve() {
        Ok(true) => Ok(()),
        Ok(false) => Err(Failure::Reported),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(error.into()),
        Err(error) => Err(Failure::Message(format!("the server cannot run: {error}"))),
    }
}
