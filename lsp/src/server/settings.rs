//! The client's settings, whether it sends them or waits to be asked.

use dicevm_compiler::Dialect;
use futures_util::FutureExt;
use futures_util::future::join_all;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{ConfigurationItem, MessageType};

use super::state::Backend;

const SECTION: &str = "dice";

#[derive(Default)]
pub(super) struct Settings {
    pub dialect: Dialect,
    /// From `initializationOptions`. It holds whenever the settings name no dialect.
    initial_dialect: Dialect,
    /// Changes are numbered, so that a slow answer to our question cannot undo a later change.
    latest_change: u64,
    applied_change: u64,
}

impl Backend {
    pub async fn take_initial_settings(&self, options: &Value) {
        self.apply(own_section(options).unwrap_or(&Value::Null), 0).await;
        let settings = &mut self.state().settings;
        settings.initial_dialect = settings.dialect;
    }

    /// `sent` is null if the client says only that something may have changed.
    pub async fn update_settings(&self, sent: &Value) {
        let (change, can_ask) = {
            let mut state = self.state();
            state.settings.latest_change += 1;
            (state.settings.latest_change, state.client.serves_settings)
        };
        match own_section(sent) {
            Some(section) => self.apply(section, change).await,
            None if can_ask => {
                let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
                if let Ok([section]) = self.editor.configuration(vec![item]).await.as_deref() {
                    self.apply(section, change).await;
                }
            }
            // The user has removed every setting.
            None if *sent == json!({}) => self.apply(&Value::Null, change).await,
            // Null, or the settings of another program, say nothing of ours.
            None => {}
        }
    }

    async fn apply(&self, section: &Value, change: u64) {
        let named = match &section["dialect"] {
            Value::Null => Ok(self.state().settings.initial_dialect),
            Value::String(name) => name.parse(),
            other => other.to_string().parse(),
        };
        let dialect = match named {
            Ok(dialect) => dialect,
            Err(unknown) => {
                let warning = format!("{SECTION}.dialect: {unknown}");
                return self.editor.show_message(MessageType::WARNING, warning).await;
            }
        };
        let is_new = {
            let settings = &mut self.state().settings;
            if change < settings.applied_change {
                return;
            }
            settings.applied_change = change;
            std::mem::replace(&mut settings.dialect, dialect) != dialect
        };
        if is_new && self.state().has_documents() {
            tokio::join!(self.analyse_all_again(), self.request_refresh());
        }
    }

    /// An editor asks for hints, lenses and tokens again after an edit, but not after a setting.
    async fn request_refresh(&self) {
        let client = self.state().client;
        let requests = [
            client.refreshes_hints.then(|| self.editor.inlay_hint_refresh().boxed()),
            client.refreshes_lenses.then(|| self.editor.code_lens_refresh().boxed()),
            client.refreshes_tokens.then(|| self.editor.semantic_tokens_refresh().boxed()),
        ];
        join_all(requests.into_iter().flatten()).await;
    }
}

/// `{"dialect": …}` may stand on its own, or under `dice`.
fn own_section(settings: &Value) -> Option<&Value> {
    settings.get(SECTION).or(settings.get("dialect").map(|_| settings))
}
