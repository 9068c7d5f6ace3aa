//! The replies whose form depends on what the client has announced.

use dicevm_compiler::Span;
use serde_json::json;
use tower_lsp::lsp_types::*;

use super::capabilities::ROLL;
use super::convert::{MOST_LISTED, View, documentation};
use super::uri;
use crate::document::touches;
use crate::features::{self, Completion, CompletionKind, Outline, OutlineKind, Signature};

impl View<'_> {
    pub fn completion_item(self, place: usize, item: Completion) -> CompletionItem {
        let (span, word) = item.as_whole_word(self.document);
        CompletionItem {
            label: if self.client.inserts_labels { word.clone() } else { item.text },
            kind: Some(match item.kind {
                CompletionKind::Modifier => CompletionItemKind::PROPERTY,
                CompletionKind::Operator => CompletionItemKind::OPERATOR,
                CompletionKind::Function => CompletionItemKind::FUNCTION,
                CompletionKind::Keyword => CompletionItemKind::KEYWORD,
                CompletionKind::Name => CompletionItemKind::VARIABLE,
            }),
            documentation: Some(documentation(&item.docs, self.client.markdown_completions)),
            sort_text: Some(format!("{place:04}")),
            filter_text: Some(word.clone()),
            // Older versions of Eglot complete from this, and not from the edit alone.
            insert_text: Some(word.clone()),
            text_edit: Some(TextEdit::new(self.range(span), word).into()),
            ..Default::default()
        }
    }

    pub fn signature_help(self, found: Signature) -> SignatureHelp {
        // Offsets into a label are in UTF-16, whatever the encoding of positions.
        let width = |text: &str| text.encode_utf16().count() as u32;
        let mut start = width(&found.name) + width("(");
        let parameter = |name: &String| {
            let offsets = [start, start + width(name)];
            start = offsets[1] + width(", ");
            let label = match self.client.parameter_offsets {
                true => ParameterLabel::LabelOffsets(offsets),
                false => ParameterLabel::Simple(name.clone()),
            };
            ParameterInformation { label, documentation: None }
        };
        let signature = SignatureInformation {
            label: format!("{}({})", found.name, found.parameters.join(", ")),
            documentation: Some(documentation(&found.docs, self.client.markdown_signatures)),
            parameters: Some(found.parameters.iter().map(parameter).collect()),
            active_parameter: None,
        };
        SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter: Some(found.active as u32),
        }
    }

    #[expect(deprecated, reason = "the field `deprecated` has to be given")]
    pub fn symbols(self) -> DocumentSymbolResponse {
        let entries = features::outline(self.document).take(MOST_LISTED);
        let kind = |entry: &Outline| match entry.kind {
            OutlineKind::Input => SymbolKind::CONSTANT,
            OutlineKind::Let => SymbolKind::VARIABLE,
            OutlineKind::Def => SymbolKind::FUNCTION,
            OutlineKind::Output => SymbolKind::PROPERTY,
        };
        let nested = |entry: Outline| DocumentSymbol {
            kind: kind(&entry),
            range: self.range(entry.span),
            selection_range: self.range(entry.name_span),
            name: entry.name,
            detail: None,
            tags: None,
            deprecated: None,
            children: None,
        };
        let flat = |entry: Outline| SymbolInformation {
            kind: kind(&entry),
            location: self.location(entry.span),
            name: entry.name,
            tags: None,
            deprecated: None,
            container_name: None,
        };
        match self.client.nested_symbols {
            true => DocumentSymbolResponse::Nested(entries.map(nested).collect()),
            false => DocumentSymbolResponse::Flat(entries.map(flat).collect()),
        }
    }

    /// The quick fixes in a span, and "Roll it". A client that takes only commands gets no fixes.
    pub fn code_actions(self, span: Span, only: Option<&[CodeActionKind]>) -> CodeActionResponse {
        let mut actions = Vec::new();
        let wants_fixes = only.is_none_or(|only| only.contains(&CodeActionKind::QUICKFIX));
        if wants_fixes && self.client.code_action_literals {
            for diagnostic in self.document.diagnostics_at(span).take(50) {
                let is_preferred = diagnostic.fixes.len() == 1;
                actions.extend(diagnostic.fixes.iter().map(|fix| {
                    CodeActionOrCommand::CodeAction(CodeAction {
                        title: fix.title.clone(),
                        kind: Some(CodeActionKind::QUICKFIX),
                        diagnostics: Some(vec![self.diagnostic(diagnostic)]),
                        edit: Some(self.workspace_edit(fix.edits.clone())),
                        is_preferred: self.client.preferred_actions.then_some(is_preferred),
                        ..Default::default()
                    })
                }));
            }
        }
        if only.is_none()
            && let Some(output) =
                features::rollable(self.document).find(|&output| touches(output, span))
        {
            let command = self.roll_command(output);
            let title = command.title.clone();
            actions.push(match self.client.code_action_literals {
                true => CodeAction { title, command: Some(command), ..Default::default() }.into(),
                false => command.into(),
            });
        }
        actions
    }

    pub fn roll_command(self, output: Span) -> Command {
        let arguments =
            vec![json!(uri::original(self.uri.as_str())), json!(self.range(output).start)];
        Command::new("Roll it".into(), ROLL.into(), Some(arguments))
    }
}
