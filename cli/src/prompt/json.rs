//! The prompt for bots: exactly one line of JSON for each line that is read.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use dicevm::{Diagnostic, SourceText};
use serde::Serialize;

use super::answer::{Answer, Answerer, Reply, Stopper};
use super::{LINE_NAME, lines};
use crate::failure::Result;
use crate::terminal::Terminal;

/// The limits bound one trial, but a million heavy trials would keep everyone else waiting for hours.
const MAX_TIME_FOR_A_LINE: Duration = Duration::from_secs(5);

#[derive(Serialize)]
struct Object<'a, D> {
    #[serde(flatten)]
    answer: Option<&'a Answer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<D>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<D>,
}

pub fn serve_json(mut answerer: Answerer, out: &mut Terminal) -> Result {
    lines::for_each(|line| {
        let (text, Reply { answer, warnings, .. }) = match line {
            Ok(line) => (line, answerer.reply(line, &Deadline)),
            Err(unreadable) => ("", unreadable.into()),
        };
        let source = SourceText::new(LINE_NAME, text);
        let of_error = answer.as_ref().err().map_or(&[][..], |error| error.diagnostics());
        let objects = |are_errors: bool| {
            let is_wanted = |one: &&Diagnostic| one.is_error() == are_errors;
            warnings
                .iter()
                .chain(of_error)
                .filter(is_wanted)
                .map(|one| source.object(one))
                .collect()
        };
        out.json(&Object {
            answer: answer.as_ref().ok(),
            errors: objects(true),
            warnings: objects(false),
        })?;
        out.flush()?;
        Ok(true)
    })
}

/// Stops work after [`MAX_TIME_FOR_A_LINE`].
struct Deadline;

impl Stopper for Deadline {
    fn run<R>(&self, work: impl FnOnce(&AtomicBool) -> R) -> R {
        let stop = &AtomicBool::new(false);
        thread::scope(|scope| {
            // The timer ends early when its sender is dropped.
            let (_sender, receiver) = mpsc::channel::<()>();
            let timer = thread::Builder::new().spawn_scoped(scope, move || {
                let waited = receiver.recv_timeout(MAX_TIME_FOR_A_LINE);
                stop.store(waited == Err(RecvTimeoutError::Timeout), SeqCst);
            });
            // With no timer nothing would stop the work, so it is not begun.
            stop.fetch_or(timer.is_err(), SeqCst);
            work(stop)
        })
    }
}
