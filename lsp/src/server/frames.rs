//! Frames on standard input and output, each stream on a thread of its own.

use std::io::{self, BufRead, Read, Write};
use std::{sync, thread};

use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::incoming::Incoming;
use super::uri;

const MAX_HEADER_BYTES: u64 = 1 << 12;
const MAX_MESSAGE_BYTES: u64 = 1 << 27;

/// The client's messages, until its input ends.
pub(super) fn start_reading() -> io::Result<mpsc::Receiver<Incoming>> {
    let (sender, receiver) = mpsc::channel(16);
    thread::Builder::new().name("reader".into()).spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_frame(&mut input) {
            if sender.blocking_send(Incoming::parse(&body)).is_err() {
                break;
            }
        }
    })?;
    Ok(receiver)
}

/// Takes messages for the client. The receiver is told when all are written, or one cannot be.
pub(super) fn start_writing()
-> io::Result<(sync::mpsc::Sender<Value>, oneshot::Receiver<io::Result<()>>)> {
    let (sender, messages) = sync::mpsc::channel();
    let (finish, finished) = oneshot::channel();
    thread::Builder::new().name("writer".into()).spawn(move || {
        let mut output = io::stdout().lock();
        _ = finish.send(messages.into_iter().try_for_each(|mut message: Value| {
            uri::restore_all(&mut message);
            let body = message.to_string();
            write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
            output.flush()
        }));
    })?;
    Ok((sender, finished))
}

/// The next body, or `None` at the end of the input. A body that is too long is cut short, and so
/// fails to parse.
fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let length = read_headers(input)?;
    let (mut body, mut frame) = (Vec::new(), input.take(length));
    (&mut frame).take(MAX_MESSAGE_BYTES).read_to_end(&mut body).ok()?;
    io::copy(&mut frame, &mut io::sink()).ok()?;
    Some(body)
}

/// Reads through the blank line, and gives the length of the body: 0 if no usable one is stated.
fn read_headers(input: &mut impl BufRead) -> Option<u64> {
    let mut length = 0;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // It is found anywhere in the line, so that the remains of a bad frame do not hide it.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().unwrap_or(0);
        } else if line.trim().is_empty() {
            return Some(length);
        }
    }
}
