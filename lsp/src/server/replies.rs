//! The features' answers as replies, in the forms that the client has announced.

use dicevm_compiler::{Edit, Fix, Span};
use serde_json::json;
use tower_lsp::lsp_types::*;

use super::capabilities::ROLL_COMMAND;
use super::convert::{MAX_LISTED, View, documentation};
use super::uri;
use crate::features::{self, Completion, CompletionKind, Fold, Outline, OutlineKind, Signature};

const MAX_FIXED_DIAGNOSTICS: usize = 50;

impl View<'_> {
    /// `index` is its place in the list, which the client is to keep.
    pub fn completion_item(self, index: usize, item: Completion) -> CompletionItem {
        let (span, word) = item.as_whole_word(self.document);
        let snippet = match item.kind {
            CompletionKind::Snippet(snippet) => Some(snippet.to_owned()),
            _ => None,
        };
        // A snippet is offered only where the word before the cursor is all that it replaces.
        let inserted = snippet.clone().unwrap_or_else(|| word.clone());
        CompletionItem {
            insert_text_format: snippet.map(|_| InsertTextFormat::SNIPPET),
            label: if self.client.inserts_labels { word.clone() } else { item.text },
            kind: Some(match item.kind {
                CompletionKind::Modifier => CompletionItemKind::PROPERTY,
                CompletionKind::Operator => CompletionItemKind::OPERATOR,
                CompletionKind::Function => CompletionItemKind::FUNCTION,
                CompletionKind::Keyword => CompletionItemKind::KEYWORD,
                CompletionKind::Name => CompletionItemKind::VARIABLE,
                CompletionKind::Text => CompletionItemKind::ENUM_MEMBER,
                CompletionKind::Snippet(_) => CompletionItemKind::SNIPPET,
            }),
            documentation: Some(documentation(&item.docs, self.client.markdown_completions)),
            sort_text: Some(format!("{index:04}")),
            filter_text: Some(word.clone()),
            // Older versions of Eglot complete from this, and not from the edit alone.
            insert_text: Some(inserted.clone()),
            text_edit: Some(TextEdit::new(self.range(span), inserted).into()),
            ..Default::default()
        }
    }

    pub fn signature_help(self, found: Signature) -> SignatureHelp {
        // Offsets into a label are in UTF-16, whatever the encoding of positions.
        let width = |text: &str| text.encode_utf16().count() as u32;
        let mut start = width(&found.name) + width("(");
        let parameter = |name: &String| {
            let end = start + width(name);
            let label = if self.client.parameter_offsets {
                ParameterLabel::LabelOffsets([start, end])
            } else {
                ParameterLabel::Simple(name.clone())
            };
            start = end + width(", ");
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
        let entries = features::outline(self.document).take(MAX_LISTED);
        let kind = |entry: &Outline| match entry.kind {
            OutlineKind::Input => SymbolKind::CONSTANT,
            OutlineKind::Let | OutlineKind::Var => SymbolKind::VARIABLE,
            OutlineKind::Control => SymbolKind::EVENT,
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
        if self.client.nested_symbols {
            DocumentSymbolResponse::Nested(entries.map(nested).collect())
        } else {
            DocumentSymbolResponse::Flat(entries.map(flat).collect())
        }
    }

    /// It gives whole lines, which every client can fold.
    pub fn folding_range(self, fold: Fold) -> FoldingRange {
        let Range { start, end } = self.range(fold.span);
        FoldingRange {
            start_line: start.line,
            end_line: end.line,
            kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
            ..Default::default()
        }
    }

    pub fn inlay_hint(self, offset: usize, text: String) -> InlayHint {
        InlayHint {
            position: self.position(offset),
            label: text.into(),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            tooltip: None,
            data: None,
        }
    }

    /// The quick fixes in a span, a translation, and "Roll it". A client that takes only commands
    /// gets only the last.
    pub fn code_actions(self, span: Span, only: Option<&[CodeActionKind]>) -> CodeActionResponse {
        let mut actions = Vec::new();
        let wants_fixes = only.is_none_or(|only| only.contains(&CodeActionKind::QUICKFIX));
        if wants_fixes && self.client.code_action_literals {
            for diagnostic in self.document.diagnostics_at(span).take(MAX_FIXED_DIAGNOSTICS) {
                actions.extend(diagnostic.fixes.iter().map(|fix| self.quick_fix(diagnostic, fix)));
            }
        }
        let kinds = [CodeActionKind::REFACTOR, CodeActionKind::REFACTOR_REWRITE];
        let wants_rewrites = only.is_none_or(|only| only.iter().any(|kind| kinds.contains(kind)));
        if wants_rewrites && self.client.code_action_literals {
            let edit = features::translation(self.document, span.range().start);
            actions.extend(edit.map(|edit| self.translate_action(edit)));
        }
        if only.is_none()
            && let Some(output) = features::rollable(self.document).find(|one| one.touches(span))
        {
            actions.push(self.roll_action(output));
        }
        actions
    }

    fn quick_fix(self, diagnostic: &dicevm_compiler::Diagnostic, fix: &Fix) -> CodeActionOrCommand {
        let is_only_fix = diagnostic.fixes.len() == 1;
        CodeActionOrCommand::CodeAction(CodeAction {
            title: fix.title.clone(),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![self.diagnostic(diagnostic)]),
            edit: Some(self.workspace_edit(fix.edits.clone())),
            is_preferred: self.client.preferred_actions.then_some(is_only_fix),
            ..Default::default()
        })
    }

    fn translate_action(self, edit: Edit) -> CodeActionOrCommand {
        CodeActionOrCommand::CodeAction(CodeAction {
            title: "Translate to standard".into(),
            kind: Some(CodeActionKind::REFACTOR_REWRITE),
            edit: Some(self.workspace_edit(vec![edit])),
            ..Default::default()
        })
    }

    fn roll_action(self, output: Span) -> CodeActionOrCommand {
        let command = self.roll_command(output);
        if !self.client.code_action_literals {
            return command.into();
        }
        let title = command.title.clone();
        CodeAction { title, command: Some(command), ..Default::default() }.into()
    }

    pub fn roll_command(self, output: Span) -> Command {
        let arguments =
            vec![json!(uri::original(self.uri.as_str())), json!(self.range(output).start)];
        Command::new("Roll it".into(), ROLL_COMMAND.into(), Some(arguments))
    }
}
