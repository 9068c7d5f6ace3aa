//! A client's message, made fit for tower-lsp.
//!
//! tower-lsp refuses a whole message over one field that its types cannot hold, and drops a refused
//! notification without a word. So fields that this server never reads are taken out first.

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

use super::uri;

pub(super) enum Incoming {
    /// A request or a notification.
    Call(Request),
    /// The answer to a request of the server's.
    Response(Response),
    /// Something that no handler can take, and the reply that says so.
    Refused(Response),
}

impl Incoming {
    pub fn parse(body: &[u8]) -> Self {
        let text = without_lone_surrogates(String::from_utf8_lossy(body).into_owned());
        let Ok(mut message) = serde_json::from_str::<Value>(&text) else {
            return Self::Refused(Response::from_error(Id::Null, Error::parse_error()));
        };
        let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
        let refuse = |error| Self::Refused(Response::from_error(id.clone(), error));
        let parsed = match message["method"].as_str().map(String::from) {
            // tower-lsp would leave such a request waiting for ever.
            Some(method) if method.starts_with("$/") && id != Id::Null => {
                return refuse(Error::method_not_found());
            }
            Some(method) => {
                adapt(&method, &mut message);
                serde_json::from_value(message).map(Self::Call).ok()
            }
            None if message.is_object() && message.get("method").is_none() => {
                serde_json::from_value(message).map(Self::Response).ok()
            }
            None => None,
        };
        parsed.unwrap_or_else(|| refuse(Error::invalid_request()))
    }
}

fn adapt(method: &str, message: &mut Value) {
    let Some(fields) = message.as_object_mut() else { return };
    if method == "shutdown" {
        fields.remove("params");
    }
    let Some(params) = fields.get_mut("params").filter(|params| params.is_object()) else { return };
    if method == "initialize" {
        // tower-lsp passes `experimental` on as plain JSON, so all the parameters travel in it.
        *params = json!({ "capabilities": { "experimental": params.take() } });
    }
    // These diagnostics may come from any server. We find a code action by its range alone.
    if let Some(diagnostics) = params.pointer_mut("/context/diagnostics") {
        *diagnostics = json!([]);
    }
    if let Some(Value::String(sent)) = params.pointer_mut("/textDocument/uri") {
        *sent = uri::alias(sent).into();
    }
}

/// An editor's text may hold half of a surrogate pair, and a Rust string cannot. U+FFFD takes its
/// place, and as many columns in UTF-16 and in UTF-8.
fn without_lone_surrogates(mut json: String) -> String {
    const ESCAPE_LEN: usize = r"\uD800".len();
    let unit_at = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + ESCAPE_LEN)?.strip_prefix(r"\u")?, 16).ok()
    };
    let mut at = 0;
    while let Some(skipped) = json.bytes().skip(at).position(|byte| byte == b'\\') {
        at += skipped;
        at += match (unit_at(&json, at), unit_at(&json, at + ESCAPE_LEN)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 2 * ESCAPE_LEN,
            (Some(0xd800..0xe000), _) => {
                json.replace_range(at..at + ESCAPE_LEN, r"\ufffd");
                ESCAPE_LEN
            }
            // The escaped character is skipped too, since it may be a backslash.
            _ => 2,
        };
    }
    json
}
