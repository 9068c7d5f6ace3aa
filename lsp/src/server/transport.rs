//! Frames in and out. Left to itself, tower-lsp stops at a malformed message, refuses a `shutdown`
//! that has parameters, and outlives `exit`; so each message passes through here first.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{
    AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream,
    duplex,
};
use tokio::sync::Mutex;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{LspService, Server};

use super::state::Backend;

const PIPE_BYTES: usize = 1 << 16;
const LONGEST_HEADER: u64 = 1 << 12;
const LONGEST_MESSAGE: u64 = 1 << 27;

/// So many heavy hovers would have to be waiting before anything queued behind them.
const CONCURRENCY: usize = 256;

pub(super) async fn run() -> u8 {
    let ((to_server, server_in), (server_out, from_server)) =
        (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
    let (service, socket) = LspService::new(Backend::new);
    let stdout = Mutex::new(tokio::io::stdout());
    let serving = async {
        let replies = async {
            let mut from_server = BufReader::new(from_server);
            while let Some(body) = read_frame(&mut from_server).await {
                write_frame(&mut *stdout.lock().await, &body).await;
            }
        };
        tokio::join!(
            Server::new(server_in, server_out, socket)
                .concurrency_level(CONCURRENCY)
                .serve(service),
            replies
        );
    };
    tokio::pin!(serving);
    let status = tokio::select! {
        status = forward(to_server, &stdout) => status,
        () = &mut serving => return 1,
    };
    // Replies that are nearly ready still go out.
    _ = tokio::time::timeout(Duration::from_millis(500), serving).await;
    status
}

/// Passes messages to the server until `exit` or the end of the input, and returns the exit status.
async fn forward(mut server: DuplexStream, stdout: &Mutex<impl AsyncWrite + Unpin>) -> u8 {
    let (mut stdin, mut status) = (BufReader::new(tokio::io::stdin()), 1);
    while let Some(body) = read_frame(&mut stdin).await {
        match checked(&body) {
            Ok(message) if message["method"] == "exit" => break,
            Ok(message) => {
                status = if message["method"] == "shutdown" { 0 } else { status };
                write_frame(&mut server, message.to_string().as_bytes()).await;
            }
            Err(refusal) => {
                write_frame(&mut *stdout.lock().await, json!(refusal).to_string().as_bytes()).await
            }
        }
    }
    status
}

fn checked(body: &[u8]) -> Result<Value, Response> {
    let mut message: Value = serde_json::from_slice(body)
        .map_err(|_| Response::from_error(Id::Null, Error::parse_error()))?;
    if let (true, Some(fields)) = (message["method"] == "shutdown", message.as_object_mut()) {
        fields.remove("params");
    }
    let is_sound = match message.get("method") {
        Some(_) => serde_json::from_value::<Request>(message.clone()).is_ok(),
        None => serde_json::from_value::<Response>(message.clone()).is_ok(),
    };
    let id = || serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    if is_sound && message.is_object() {
        Ok(message)
    } else {
        Err(Response::from_error(id(), Error::invalid_request()))
    }
}

/// The next body, or `None` at the end of the input. A frame with no usable length gives an empty one.
async fn read_frame(input: &mut BufReader<impl AsyncRead + Unpin>) -> Option<Vec<u8>> {
    const LENGTH: &str = "content-length:";
    let mut length = None;
    loop {
        let mut line = Vec::new();
        (&mut *input)
            .take(LONGEST_HEADER)
            .read_until(b'\n', &mut line)
            .await
            .ok()
            .filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // Anywhere in the line, so that what is left of a bad frame does not hide the next one.
        match line.rsplit_once(LENGTH) {
            Some((_, number)) => length = Some(number.trim().parse().unwrap_or(0)),
            None if line.trim().is_empty() => break,
            None => {}
        }
    }
    let (mut body, mut frame) = (Vec::new(), input.take(length.unwrap_or(0)));
    (&mut frame).take(LONGEST_MESSAGE).read_to_end(&mut body).await.ok()?;
    tokio::io::copy(&mut frame, &mut tokio::io::sink()).await.ok()?;
    Some(body)
}

/// A peer that has gone is noticed on the reading side.
async fn write_frame(output: &mut (impl AsyncWrite + Unpin), body: &[u8]) {
    let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
    _ = output.write_all(&frame).await;
    _ = output.flush().await;
}
