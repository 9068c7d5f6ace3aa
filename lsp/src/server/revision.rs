//! One state of an open document, between two edits.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use dicevm_compiler::Options;
use tokio_util::sync::CancellationToken;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::Url;

use super::pool::Pool;
use super::uri;
use crate::Document;

/// A document is small if it has at most this many bytes, and expands to at most this many nodes.
/// It takes less than a keystroke to analyse, so its requests are answered even after a later edit.
const MAX_SMALL_SIZE: usize = 16 << 10;

/// What the client has said of a document.
#[derive(Clone)]
pub(super) struct Item {
    pub uri: Url,
    pub version: i32,
    pub text: Arc<str>,
    pub is_markdown: bool,
    /// Whether the document was large with its `def`s expanded, when it was last analysed. All its
    /// revisions share the flag.
    pub had_large_expansion: Arc<AtomicBool>,
}

/// A revision is cheap to store, since it is analysed only when its turn comes. If a later edit has
/// superseded it by then, it is skipped. So a burst of edits costs one analysis.
pub(super) struct Revision {
    pub item: Item,
    options: Options,
    analysis: OnceLock<Arc<Document>>,
    superseded: CancellationToken,
}

impl Revision {
    pub fn new(item: Item, options: Options) -> Self {
        Self { item, options, analysis: OnceLock::new(), superseded: CancellationToken::new() }
    }

    /// Cancels the work on this revision, and frees its analysis off the thread that carries messages.
    pub fn supersede(self: Arc<Self>, analysis_pool: &Pool) {
        self.superseded.cancel();
        if self.analysis.get().is_some() {
            analysis_pool.discard(self);
        }
    }

    /// Gives up on `work`, and so cancels it, as soon as the document changes or is closed.
    pub async fn while_latest<R>(&self, work: impl Future<Output = Result<R>>) -> Result<R> {
        tokio::select! {
            biased;
            () = self.superseded.cancelled() => Err(content_modified()),
            result = work => result,
        }
    }

    /// The analysed document. A large one is given up on once an edit has superseded it.
    pub async fn document(self: &Arc<Self>, analysis_pool: &Pool) -> Result<Arc<Document>> {
        if let Some(document) = self.analysis.get() {
            return Ok(document.clone());
        }
        let revision = self.clone();
        let analyse = move |cancel: &AtomicBool| {
            if revision.superseded.is_cancelled() && revision.item.had_large_expansion.load(Relaxed)
            {
                // It is too costly to analyse now, but that may have been done while this waited.
                return revision.analysis.get().cloned();
            }
            revision.analyse(cancel).cloned()
        };
        let analysed = async { analysis_pool.run(analyse).await?.ok_or_else(content_modified) };
        if self.item.text.len() <= MAX_SMALL_SIZE {
            analysed.await
        } else {
            self.while_latest(analysed).await
        }
    }

    /// Runs on the analysis pool. `None` if it has given up because `cancel` is set.
    pub fn analyse(&self, cancel: &AtomicBool) -> Option<&Arc<Document>> {
        if let Some(document) = self.analysis.get() {
            return Some(document);
        }
        let Item { uri, text, is_markdown, had_large_expansion, .. } = &self.item;
        let (name, text) = (uri::file_name(uri), text.to_string());
        let document =
            Document::unless_cancelled(&name, text, *is_markdown, &self.options, cancel)?;
        had_large_expansion.store(document.expanded_nodes() > MAX_SMALL_SIZE, Relaxed);
        Some(self.analysis.get_or_init(|| Arc::new(document)))
    }
}

fn content_modified() -> Error {
    Error::new(ErrorCode::ContentModified)
}
