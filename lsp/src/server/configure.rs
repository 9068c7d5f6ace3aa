//! Takes in the client's settings, whether it sends them or waits to be asked.

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{ConfigurationItem, MessageType};

use super::settings::{SECTION, own_section};
use super::state::Backend;

impl Backend {
    pub async fn take_initial_settings(&self, options: &Value) {
        self.apply(own_section(options).unwrap_or(&Value::Null), 0).await;
        self.state().settings.keep_as_initial();
    }

    /// `sent` is null if the client says only that something may have changed.
    pub async fn update_settings(&self, sent: &Value) {
        let change = self.state().settings.begin_change();
        let can_ask = self.state().client.serves_settings;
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
        let applied = self.state().settings.apply(section, change);
        match applied {
            Ok(true) if self.state().has_documents() => {
                tokio::join!(self.analyse_all_again(), self.request_refresh());
            }
            Ok(_) => {}
            Err(warning) => self.editor.show_message(MessageType::WARNING, warning).await,
        }
    }

    /// An editor asks for hints, lenses and tokens again after an edit, but not after a setting.
    async fn request_refresh(&self) {
        let client = self.state().client;
        let mut requests = Vec::new();
        if client.refreshes_hints {
            requests.push(self.editor.inlay_hint_refresh().boxed());
        }
        if client.refreshes_lenses {
            requests.push(self.editor.code_lens_refresh().boxed());
        }
        if client.refreshes_tokens {
            requests.push(self.editor.semantic_tokens_refresh().boxed());
        }
        join_all(requests).await;
    }
}
