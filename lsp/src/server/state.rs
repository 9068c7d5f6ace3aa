//! The open documents.
//!
//! Handlers interleave at each `await`. So an edit is stored, and a request takes its snapshot,
//! under a plain mutex before the first one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use dicevm_compiler::{Options, document};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{MessageType, TextDocumentContentChangeEvent, TextDocumentItem, Url};

use super::capabilities::Client;
use super::convert::View;
use super::uri;
use crate::{Change, Document, edited};

pub(super) struct Backend {
    pub editor: tower_lsp::Client,
    state: Mutex<State>,
    /// First come, first served, so that an old list never follows a new one.
    publishing: tokio::sync::Mutex<()>,
}

#[derive(Default)]
pub(super) struct State {
    pub client: Client,
    options: Options,
    open: HashMap<Url, Open>,
}

struct Open {
    document: Arc<Document>,
    version: i32,
    /// The flags of the requests that are working on this version.
    working: Vec<Weak<AtomicBool>>,
}

/// Replacing or closing a document ends the work on it.
impl Drop for Open {
    fn drop(&mut self) {
        self.working
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|flag| flag.store(true, Ordering::Relaxed));
    }
}

/// So does dropping a request, which is how it is cancelled.
struct Working(Arc<AtomicBool>);

impl Drop for Working {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl State {
    fn store(&mut self, uri: &Url, text: String, is_markdown: bool, version: i32) {
        let name = &uri::file_name(uri);
        self.open.remove(uri);
        let document = Arc::new(Document::new(name, text, is_markdown, &self.options));
        self.open.insert(uri.clone(), Open { document, version, working: Vec::new() });
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let is_markdown =
            item.language_id == "markdown" || document::is_markdown(&uri::file_name(&item.uri));
        self.store(&item.uri, item.text, is_markdown, item.version);
    }

    pub fn change(
        &mut self,
        uri: &Url,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) {
        let Some(document) = self.open.get(uri).map(|open| open.document.clone()) else { return };
        let changes: Vec<Change> = changes.into_iter().map(Change::from).collect();
        let text = edited(&document.text, &changes, self.client.columns);
        let is_markdown = document.is_markdown;
        // Or two analyses of a large text would be in memory at once.
        drop(document);
        self.store(uri, text, is_markdown, version);
    }

    pub fn close(&mut self, uri: &Url) {
        self.open.remove(uri);
    }

    pub fn close_all(&mut self) {
        self.open.clear();
    }
}

impl Backend {
    pub fn new(editor: tower_lsp::Client) -> Self {
        Self { editor, state: Mutex::default(), publishing: tokio::sync::Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes `{"dialect": …}`, on its own or under `dice`.
    pub async fn configure(&self, settings: &Value) {
        let Some(dialect) = settings.get("dice").unwrap_or(settings)["dialect"].as_str() else {
            return;
        };
        let dialect = match dialect.parse() {
            Ok(dialect) => dialect,
            Err(unknown) => {
                return self
                    .editor
                    .show_message(MessageType::WARNING, format!("dice.dialect: {unknown}"))
                    .await;
            }
        };
        let uris: Vec<Url> = {
            let mut state = self.state();
            state.options.dialect = dialect;
            let all = std::mem::take(&mut state.open);
            all.iter().for_each(|(uri, open)| {
                state.store(
                    uri,
                    open.document.text.clone(),
                    open.document.is_markdown,
                    open.version,
                )
            });
            all.into_keys().collect()
        };
        for uri in uris {
            self.publish(uri).await;
        }
    }

    /// Sends the diagnostics of the document as it now is; none if it is closed.
    pub async fn publish(&self, uri: Url) {
        let _turn = self.publishing.lock().await;
        let (diagnostics, version) = {
            let state = self.state();
            let open = state.open.get(&uri);
            let view = |open: &Open| {
                View { document: &open.document, uri: &uri, client: state.client }.diagnostics()
            };
            (open.map(view).unwrap_or_default(), open.map(|open| open.version))
        };
        self.editor.publish_diagnostics(uri, diagnostics, version).await;
    }

    /// Answers on another thread. `None` for a document that is not open.
    pub async fn answer<R: Send + 'static>(
        &self,
        uri: Url,
        feature: impl FnOnce(View<'_>, &AtomicBool) -> Option<R> + Send + 'static,
    ) -> Result<Option<R>> {
        let working = Working(Arc::default());
        let (document, client) = {
            let mut state = self.state();
            let client = state.client;
            let Some(open) = state.open.get_mut(&uri) else { return Ok(None) };
            open.working.retain(|flag| flag.strong_count() > 0);
            open.working.push(Arc::downgrade(&working.0));
            (open.document.clone(), client)
        };
        let cancel = working.0.clone();
        let answer = tokio::task::spawn_blocking(move || {
            feature(View { document: &document, uri: &uri, client }, &cancel)
        });
        answer.await.map_err(|_| Error::internal_error())
    }

    /// As [`Backend::answer`], for odds, which are dropped if the text changes meanwhile.
    pub async fn answer_unless_stale<R: Send + 'static>(
        &self,
        uri: Url,
        feature: impl FnOnce(View<'_>, &AtomicBool) -> Option<R> + Send + 'static,
    ) -> Result<Option<R>> {
        let checked = |view: View<'_>, cancel: &AtomicBool| {
            Some((feature(view, cancel), cancel.load(Ordering::Relaxed)))
        };
        match self.answer(uri, checked).await? {
            Some((_, true)) => Err(Error::new(ErrorCode::ContentModified)),
            answer => Ok(answer.and_then(|(answer, _)| answer)),
        }
    }
}
