//! What the client and the server tell each other that they can do.

use dicevm_compiler::Unit;
use serde_json::Value;
use tower_lsp::lsp_types::*;

use super::tokens;

pub(super) const ROLL_COMMAND: &str = "dice.roll";

/// What the client has said that it can take, where that changes a reply.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Client {
    pub utf8_columns: bool,
    pub markdown_hovers: bool,
    pub markdown_completions: bool,
    pub markdown_signatures: bool,
    pub snippets: bool,
    pub parameter_offsets: bool,
    pub nested_symbols: bool,
    pub code_action_literals: bool,
    pub preferred_actions: bool,
    pub related_information: bool,
    pub diagnostic_tags: bool,
    pub prepares_rename: bool,
    pub serves_settings: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub refreshes_tokens: bool,
    /// Eglot puts a completion's label in place of the whole word before it makes the edit, and
    /// deletes the text after the cursor if the label is shorter than that word.
    pub inserts_labels: bool,
}

impl Client {
    /// Reads the parameters of `initialize` as plain JSON, so that a value from a later version of
    /// the protocol does no harm.
    pub fn new(params: &Value) -> Self {
        let capabilities = &params["capabilities"];
        let (text, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        let signature = &text["signatureHelp"]["signatureInformation"];
        let prefers_markdown = |formats: &Value| formats[0] == "markdown";
        let encodings = capabilities["general"]["positionEncodings"].as_array();
        Self {
            utf8_columns: encodings.is_some_and(|offered| offered.contains(&"utf-8".into())),
            markdown_hovers: prefers_markdown(&text["hover"]["contentFormat"]),
            markdown_completions: prefers_markdown(
                &text["completion"]["completionItem"]["documentationFormat"],
            ),
            markdown_signatures: prefers_markdown(&signature["documentationFormat"]),
            snippets: text["completion"]["completionItem"]["snippetSupport"] == true,
            parameter_offsets: signature["parameterInformation"]["labelOffsetSupport"] == true,
            nested_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            code_action_literals: text["codeAction"]["codeActionLiteralSupport"].is_object(),
            preferred_actions: text["codeAction"]["isPreferredSupport"] == true,
            related_information: text["publishDiagnostics"]["relatedInformation"] == true,
            diagnostic_tags: text["publishDiagnostics"]["tagSupport"].is_object(),
            prepares_rename: text["rename"]["prepareSupport"] == true,
            serves_settings: workspace["configuration"] == true,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            refreshes_lenses: workspace["codeLens"]["refreshSupport"] == true,
            refreshes_tokens: workspace["semanticTokens"]["refreshSupport"] == true,
            inserts_labels: params["clientInfo"]["name"] == "Eglot",
        }
    }

    /// The protocol counts in UTF-16, unless both sides agree on something else.
    pub fn columns(self) -> Unit {
        if self.utf8_columns { Unit::Byte } else { Unit::Utf16 }
    }
}

pub(super) fn offered(client: Client) -> ServerCapabilities {
    let strings = |characters: &str| Some(characters.chars().map(String::from).collect());
    ServerCapabilities {
        position_encoding: Some(if client.utf8_columns {
            PositionEncodingKind::UTF8
        } else {
            PositionEncodingKind::UTF16
        }),
        text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: strings("@"),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: strings("(,"),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(match client.prepares_rename {
            true => OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            }),
            false => OneOf::Left(true),
        }),
        document_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![ROLL_COMMAND.into()],
            ..Default::default()
        }),
        semantic_tokens_provider: Some(
            SemanticTokensOptions {
                legend: tokens::legend(),
                full: Some(SemanticTokensFullOptions::Bool(true)),
                ..Default::default()
            }
            .into(),
        ),
        ..Default::default()
    }
}
