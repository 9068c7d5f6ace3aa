//! A document's URI, kept exactly as the client spells it.
//!
//! A client knows its documents by that spelling, but the protocol's `Url` type normalises a URI or
//! refuses it: `file://` becomes `file:///`, and `file://My%20Server/a` is an error. So handlers see
//! an alias that holds the whole spelling, and it is turned back on the way out.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use tower_lsp::lsp_types::Url;

const SCHEME: &str = "dice-alias:";

pub(super) fn alias(sent: &str) -> Url {
    let alias = format!("{SCHEME}{}", utf8_percent_encode(sent, NON_ALPHANUMERIC));
    Url::parse(&alias).expect("a scheme and an encoded path make a URL")
}

/// The client's spelling.
pub(super) fn original(alias: &str) -> String {
    alias.strip_prefix(SCHEME).map_or_else(|| alias.into(), decoded)
}

/// The name of the document's file, as a person would write it.
pub(super) fn file_name(alias: &Url) -> String {
    let uri = original(alias.as_str());
    let path = uri.split(['?', '#']).next().unwrap_or_default();
    let path = path.split_once(':').map_or(path, |(_, path)| path);
    match path.rsplit(['/', '\\']).next() {
        Some("") | None => "untitled".into(),
        Some(name) => decoded(name),
    }
}

/// Turns back every alias in a message. The protocol has URIs under `uri`, and as keys of `changes`.
pub(super) fn restore_all(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(restore_all),
        Value::Object(fields) => {
            for (key, value) in fields {
                match (key.as_str(), value) {
                    ("uri", Value::String(uri)) => *uri = original(uri),
                    ("changes", Value::Object(edits)) => {
                        let by_alias = std::mem::take(edits).into_iter();
                        edits.extend(by_alias.map(|(uri, edits)| (original(&uri), edits)));
                    }
                    (_, value) => restore_all(value),
                }
            }
        }
        _ => {}
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
