//! The open documents, and how work on them is started.
//!
//! Other handlers may run whenever one awaits. To keep messages in order, a handler stores its edit,
//! or takes the revision that its request is about, before its first `await`.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dicevm::DocumentKind;
use dicevm_compiler::Options;
use futures_util::future::join_all;
use tokio::sync::RwLock;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::capabilities::Client;
use super::convert::View;
use super::pool::{Pool, Pools};
use super::revision::{Item, Revision};
use super::settings::Settings;
use super::{GRACE, uri};
use crate::{Change, edited};

pub(super) struct Backend {
    pub editor: tower_lsp::Client,
    pub pools: Pools,
    state: Mutex<State>,
    /// All work on a document holds this for reading, so that a shutdown can wait for it. Work
    /// that starts during that wait goes without the lock, and is not waited for.
    busy: RwLock<()>,
}

#[derive(Default)]
pub(super) struct State {
    pub client: Client,
    pub settings: Settings,
    open: HashMap<Url, Arc<Revision>>,
}

impl State {
    pub fn has_documents(&self) -> bool {
        !self.open.is_empty()
    }
}

/// What answers a request, given a document and a flag that says when to give up.
pub(super) trait Feature<R>:
    FnOnce(View<'_>, &AtomicBool) -> Option<R> + Send + 'static
{
}

impl<R, F: FnOnce(View<'_>, &AtomicBool) -> Option<R> + Send + 'static> Feature<R> for F {}

impl Backend {
    pub fn new(editor: tower_lsp::Client, pools: Pools) -> Self {
        Self { editor, pools, state: Mutex::default(), busy: RwLock::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn latest(&self, uri: &Url) -> Option<Arc<Revision>> {
        self.state().open.get(uri).cloned()
    }

    pub async fn open(&self, item: TextDocumentItem) {
        let TextDocumentItem { uri, language_id, version, text } = item;
        let is_markdown = language_id == "markdown"
            || DocumentKind::from_file_name(&uri::file_name(&uri)) == DocumentKind::Markdown;
        let had_large_expansion = Arc::default();
        let item = Item { uri, version, text: text.into(), is_markdown, had_large_expansion };
        self.publish(self.store(item)).await;
    }

    pub async fn change(&self, params: DidChangeTextDocumentParams) {
        let Some(mut item) = self.latest(&params.text_document.uri).map(|old| old.item.clone())
        else {
            return;
        };
        let changes: Vec<Change> = params.content_changes.into_iter().map(Change::from).collect();
        item.text = edited(&item.text, &changes, self.state().client.columns()).into();
        item.version = params.text_document.version;
        self.publish(self.store(item)).await;
    }

    pub async fn close(&self, uri: Url) {
        if let Some(last) = self.state().open.remove(&uri) {
            last.supersede(&self.pools.analysis);
        }
        self.editor.publish_diagnostics(uri, Vec::new(), None).await;
    }

    /// Gives the work that is under way a moment to finish, and ends the rest.
    pub async fn close_all(&self) {
        _ = tokio::time::timeout(GRACE, self.busy.write()).await;
        for (_, last) in self.state().open.drain() {
            last.supersede(&self.pools.analysis);
        }
    }

    fn store(&self, item: Item) -> Arc<Revision> {
        let mut state = self.state();
        let options = Options { dialect: state.settings.dialect, ..Options::default() };
        let revision = Arc::new(Revision::new(item, options));
        if let Some(old) = state.open.insert(revision.item.uri.clone(), revision.clone()) {
            old.supersede(&self.pools.analysis);
        }
        revision
    }

    /// Makes a new revision of every document, after a change of settings.
    pub async fn analyse_all_again(&self) {
        let items: Vec<Item> = self.state().open.values().map(|old| old.item.clone()).collect();
        join_all(items.into_iter().map(|item| self.publish(self.store(item)))).await;
    }

    /// Analyses a revision and sends its diagnostics, unless it is superseded first. So an old list
    /// never follows a new one.
    async fn publish(&self, revision: Arc<Revision>) {
        let _busy = self.busy.try_read();
        let (own, client) = (revision.clone(), self.state().client);
        let diagnostics = self.pools.analysis.run(move |cancel| {
            let view = View { document: own.analyse(cancel)?, uri: &own.item.uri, client };
            (!cancel.load(Ordering::Relaxed)).then(|| view.diagnostics())
        });
        if let Ok(Some(diagnostics)) = revision.while_latest(diagnostics).await {
            let Item { uri, version, .. } = &revision.item;
            self.editor.publish_diagnostics(uri.clone(), diagnostics, Some(*version)).await;
        }
    }

    /// Answers for the text as it was when the request came. `None` for a document that is not open.
    pub async fn answer<R: Send + 'static>(
        &self,
        uri: Url,
        feature: impl Feature<R>,
    ) -> Result<Option<R>> {
        let Some(revision) = self.latest(&uri) else { return Ok(None) };
        self.answer_on(&self.pools.quick, &revision, feature).await
    }

    /// As [`Backend::answer`], for heavy work, which is dropped if the text changes meanwhile.
    pub async fn answer_unless_stale<R: Send + 'static>(
        &self,
        pool: &Pool,
        uri: Url,
        feature: impl Feature<R>,
    ) -> Result<Option<R>> {
        let Some(revision) = self.latest(&uri) else { return Ok(None) };
        revision.while_latest(self.answer_on(pool, &revision, feature)).await
    }

    async fn answer_on<R: Send + 'static>(
        &self,
        pool: &Pool,
        revision: &Arc<Revision>,
        feature: impl Feature<R>,
    ) -> Result<Option<R>> {
        let _busy = self.busy.try_read();
        let document = revision.document(&self.pools.analysis).await?;
        let (uri, client) = (revision.item.uri.clone(), self.state().client);
        pool.run(move |cancel| feature(View { document: &document, uri: &uri, client }, cancel))
            .await
    }
}
