//! What the client and the server tell each other that they can do.

use dicevm_compiler::Unit;
use serde_json::Value;
use tower_lsp::lsp_types::*;

use super::convert::TOKEN_TYPES;

pub(super) const ROLL: &str = "dice.roll";

/// What the client has said that it wants.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Client {
    pub columns: Unit,
    pub markdown_hovers: bool,
    pub markdown_docs: bool,
}

impl Client {
    /// Reads the capabilities as plain JSON, so that a value from a later protocol does no harm.
    pub fn new(capabilities: &Value) -> Self {
        let announced = |path: &str| capabilities.pointer(path).unwrap_or(&Value::Null);
        let prefers_markdown = |path: &str| announced(path)[0] == "markdown";
        let encodings = announced("/general/positionEncodings").as_array();
        let utf8 = encodings.is_some_and(|offered| offered.contains(&"utf-8".into()));
        Self {
            columns: if utf8 { Unit::Byte } else { Unit::Utf16 },
            markdown_hovers: prefers_markdown("/textDocument/hover/contentFormat"),
            markdown_docs: prefers_markdown(
                "/textDocument/completion/completionItem/documentationFormat",
            ),
        }
    }
}

pub(super) fn offered(client: Client) -> ServerCapabilities {
    let strings = |characters: &str| Some(characters.chars().map(String::from).collect());
    let legend = SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(SemanticTokenType::new).into(),
        token_modifiers: Vec::new(),
    };
    ServerCapabilities {
        position_encoding: Some(if client.columns == Unit::Byte {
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
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![ROLL.into()],
            ..Default::default()
        }),
        semantic_tokens_provider: Some(
            SemanticTokensOptions {
                legend,
                full: Some(SemanticTokensFullOptions::Bool(true)),
                ..Default::default()
            }
            .into(),
        ),
        ..Default::default()
    }
}
