//! The loop that carries messages between the client and tower-lsp's service.
//!
//! tower-lsp's own loop stops at a malformed message, outlives `exit`, and stops reading once a
//! fixed number of requests are waiting, so that it never sees them cancelled.

use std::io;

use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout};
use tower_lsp::LspService;
use tower_lsp::jsonrpc::Response;
use tower_service::Service;

use super::incoming::Incoming;
use super::pool::Pools;
use super::state::Backend;
use super::{GRACE, frames};

/// Returns whether the client asked for a shutdown before it left.
pub(super) async fn run() -> io::Result<bool> {
    let mut incoming = frames::start_reading()?;
    let (outgoing, mut written) = frames::start_writing()?;
    let pools = Pools::start()?;
    // A failure to write arrives through `written`.
    let send = move |message: Value| _ = outgoing.send(message);
    let (mut service, socket) = LspService::new(|editor| Backend::new(editor, pools));
    let (mut calls_to_client, mut responses_from_client) = socket.split();
    let mut handlers = FuturesUnordered::new();
    let mut is_shut_down = false;
    // Set once the client has said `exit` or has gone. Handlers have until then to finish.
    let mut deadline = None;
    loop {
        // The branches are tried in order, so a handler reaches its first `await` before the next
        // message is read.
        tokio::select! {
            biased;
            Ok(Err(error)) = &mut written => return Err(error),
            Some(call) = calls_to_client.next() => send(json!(call)),
            Some(handled) = handlers.next() => {
                if let Ok(Some(response)) = handled {
                    send(into_json(response));
                }
            }
            message = incoming.recv(), if deadline.is_none() => match message {
                Some(Incoming::Call(call)) if call.method() != "exit" => {
                    is_shut_down |= call.method() == "shutdown";
                    handlers.push(service.call(call));
                }
                Some(Incoming::Response(response)) => _ = responses_from_client.send(response).await,
                Some(Incoming::Refused(response)) => send(into_json(response)),
                Some(Incoming::Call(_)) | None => deadline = Some(Instant::now() + GRACE),
            },
            () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => break,
        }
        if deadline.is_some() && handlers.is_empty() {
            // No `break` here, so that what the last handler queued for the client is sent first.
            deadline = Some(Instant::now());
        }
    }
    drop(send);
    match timeout(GRACE, written).await {
        Ok(Ok(written)) => written.map(|()| is_shut_down),
        Ok(Err(_)) | Err(_) => Err(io::Error::other("the client has stopped reading its replies")),
    }
}

/// Moves the result, which may be large, where serialising would copy it.
fn into_json(response: Response) -> Value {
    let (id, result) = response.into_parts();
    let mut message = json!({ "jsonrpc": "2.0", "id": id });
    match result {
        Ok(result) => message["result"] = result,
        Err(error) => message["error"] = json!(error),
    }
    message
}
