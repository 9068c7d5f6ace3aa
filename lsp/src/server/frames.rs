//! Frames on standard input and output, each stream on a thread of its own.

use std::io::{self, BufRead, Read, Write};
use std::{sync, thread};

use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::incoming::Incoming;
use super::uri;

const LONGEST_HEADER: u64 = 1 << 12;
const LONGEST_MESSAGE: u64 = 1 << 27;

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

/// The next body, or `None` at the end of the input. A frame with no usable length gives an empty one.
fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    const LENGTH: &str = "content-length:";
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // Anywhere in the line, so that what is left of a bad frame does not hide the next one.
        match line.rsplit_once(LENGTH) {
            Some((_, number)) => length = Some(number.trim().parse().unwrap_or(0)),
            None if line.trim().is_empty() => break,
            None => {}
        }
    }
    let (mut body, mut frame) = (Vec::new(), input.take(length.unwrap_or(0)));
    (&mut frame).take(LONGEST_MESSAGE).read_to_end(&mut body).ok()?;
    io::copy(&mut frame, &mut io::sink()).ok()?;
    Some(body)
}
