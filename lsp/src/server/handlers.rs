//! A handler for each request and notification.

use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::capabilities::{self, Client, ROLL_COMMAND};
use super::convert::{MAX_LISTED, markup};
use super::state::Backend;
use super::uri;
use crate::features;

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        // `incoming::adapt` has moved the real parameters here.
        let params = params.capabilities.experimental.unwrap_or_default();
        let client = Client::new(&params);
        self.state().client = client;
        self.take_initial_settings(&params["initializationOptions"]).await;
        let server_info =
            ServerInfo { name: "dice".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult {
            capabilities: capabilities::offered(client),
            server_info: Some(server_info),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.update_settings(&Value::Null).await;
    }

    async fn shutdown(&self) -> Result<()> {
        self.close_all().await;
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.update_settings(&params.settings).await;
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.open(params.text_document).await;
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(params).await;
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {}

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(params.text_document.uri).await;
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        self.answer_unless_stale(&self.pools.hovers, text_document.uri, move |view, cancel| {
            let hover = features::hover(view.document, view.offset(position), cancel)?;
            Some(Hover {
                contents: HoverContents::Markup(markup(&hover.blocks, view.client.markdown_hovers)),
                range: Some(view.range(hover.span)),
            })
        })
        .await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let InlayHintParams { text_document, range, .. } = params;
        self.answer_unless_stale(&self.pools.hints, text_document.uri, move |view, cancel| {
            let hints = features::hints(view.document, view.span(range), cancel);
            Some(hints.into_iter().map(|(offset, text)| view.inlay_hint(offset, text)).collect())
        })
        .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        self.answer(text_document.uri, move |view, _| {
            let mut items = features::complete(view.document, view.offset(position));
            items.retain(|item| {
                view.client.snippets || !matches!(item.kind, features::CompletionKind::Snippet(_))
            });
            let items = (0..).zip(items).map(|(index, item)| view.completion_item(index, item));
            // What is valid changes with every letter, so the client has to ask again.
            Some(CompletionList { is_incomplete: true, items: items.collect() }.into())
        })
        .await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        self.answer(text_document.uri, move |view, _| {
            Some(view.signature_help(features::signature(view.document, view.offset(position))?))
        })
        .await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        self.answer(text_document.uri, move |view, _| {
            Some(view.location(features::definition(view.document, view.offset(position))?).into())
        })
        .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        self.answer(text_document.uri, move |view, _| {
            let (offset, with_definition) =
                (view.offset(position), params.context.include_declaration);
            let spans = features::references(view.document, offset, with_definition);
            Some(spans.into_iter().take(MAX_LISTED).map(|span| view.location(span)).collect())
        })
        .await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.answer(params.text_document.uri, move |view, _| {
            let name = features::name_at(view.document, view.offset(params.position))?;
            Some(PrepareRenameResponse::Range(view.range(name)))
        })
        .await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let renamed = self.answer(text_document.uri, move |view, _| {
            Some(
                features::rename(view.document, view.offset(position), &params.new_name)
                    .map(|edits| view.workspace_edit(edits)),
            )
        });
        renamed.await?.transpose().map_err(Error::invalid_params)
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.answer(params.text_document.uri, |view, _| Some(view.symbols())).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.answer(params.text_document.uri, |view, _| {
            let folds = features::folds(view.document).into_iter().take(MAX_LISTED);
            Some(folds.map(|fold| view.folding_range(fold)).collect())
        })
        .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.answer(params.text_document.uri, |view, _| {
            Some(SemanticTokens { result_id: None, data: view.semantic_tokens() }.into())
        })
        .await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.answer(params.text_document.uri, |view, _| {
            Some(view.edits(features::format(view.document)?))
        })
        .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.answer(params.text_document.uri, move |view, _| {
            Some(view.code_actions(view.span(params.range), params.context.only.as_deref()))
        })
        .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.answer(params.text_document.uri, |view, _| {
            let lens = |output| CodeLens {
                range: view.range(output),
                command: Some(view.roll_command(output)),
                data: None,
            };
            Some(features::rollable(view.document).take(MAX_LISTED).map(lens).collect())
        })
        .await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let (uri, position) = roll_arguments(params)?;
        let rolled = self.answer(uri::alias(&uri), move |view, _| {
            Some(features::roll(view.document, view.offset(position), dicevm::random_seed()))
        });
        let (level, message) = match rolled.await? {
            Some(Ok(dice)) => (MessageType::INFO, dice),
            Some(Err(why)) => (MessageType::ERROR, why),
            None => return Err(Error::invalid_params("the document is not open")),
        };
        self.editor.show_message(level, &message).await;
        Ok(Some(message.into()))
    }
}

fn roll_arguments(params: ExecuteCommandParams) -> Result<(String, Position)> {
    match serde_json::from_value(params.arguments.into()) {
        Ok(arguments) if params.command == ROLL_COMMAND => Ok(arguments),
        _ => Err(Error::invalid_params(format!(
            "the only command is {ROLL_COMMAND}, with a document and a position"
        ))),
    }
}
