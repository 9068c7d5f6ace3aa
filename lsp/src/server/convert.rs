//! Between byte offsets and the protocol's positions, and from our data to its types.

use dicevm_compiler::text::one_line;
use dicevm_compiler::{Edit, Span};
use tower_lsp::lsp_types::*;

use super::capabilities::Client;
use super::tokens;
use crate::features::{self, Block, Colour};
use crate::{Change, Document};

/// The most entries in a reply. tower-lsp builds each as a JSON tree, at kilobytes an entry.
pub(super) const MAX_LISTED: usize = 25_000;
const MAX_TOKENS: usize = 500_000;

/// A document as one client sees it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub document: &'a Document,
    pub uri: &'a Url,
    pub client: Client,
}

impl View<'_> {
    pub fn offset(self, position: Position) -> usize {
        self.document.lines.offset(
            &self.document.text,
            own_position(position),
            self.client.columns(),
        )
    }

    pub fn span(self, range: Range) -> Span {
        let [start, end] = [range.start, range.end].map(|position| self.offset(position));
        Span::new(start, end.max(start))
    }

    pub fn position(self, offset: usize) -> Position {
        let Document { text, lines, .. } = self.document;
        let position = lines.position(text, offset, self.client.columns());
        Position::new(position.line as u32, position.column as u32)
    }

    pub fn range(self, span: Span) -> Range {
        Range::new(self.position(span.range().start), self.position(span.range().end))
    }

    pub fn location(self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    pub fn edits(self, edits: impl Iterator<Item = Edit>) -> Vec<TextEdit> {
        let listed = self.document.list_or_merge(edits, MAX_LISTED);
        listed.into_iter().map(|edit| TextEdit::new(self.range(edit.span), edit.text)).collect()
    }

    pub fn workspace_edit(self, edits: Vec<Edit>) -> WorkspaceEdit {
        WorkspaceEdit::new([(self.uri.clone(), self.edits(edits.into_iter()))].into())
    }

    pub fn diagnostic(self, diagnostic: &dicevm_compiler::Diagnostic) -> Diagnostic {
        let mut message = vec![diagnostic.message.clone()];
        let mut related = Vec::new();
        for (span, words) in &diagnostic.related {
            if self.client.related_information {
                let (location, message) = (self.location(*span), format!("{words} here"));
                related.push(DiagnosticRelatedInformation { location, message });
            } else {
                let Document { text, lines, .. } = self.document;
                let (line, column) = lines.locate(text, span.range().start);
                message.push(format!("{words} at {line}:{column}"));
            }
        }
        message.extend(diagnostic.hint.clone());
        let is_unused = diagnostic.code == dicevm_compiler::Code::Unused;
        Diagnostic {
            range: self.range(diagnostic.span.unwrap_or_default()),
            severity: Some(if diagnostic.is_error() {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(diagnostic.code.name().into())),
            source: Some("dice".into()),
            message: message.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n"),
            related_information: (!related.is_empty()).then_some(related),
            tags: (is_unused && self.client.diagnostic_tags)
                .then(|| vec![DiagnosticTag::UNNECESSARY]),
            data: Some(serde_json::json!({ "rendered": self.document.render(diagnostic) })),
            code_description: None,
        }
    }

    pub fn diagnostics(self) -> Vec<Diagnostic> {
        self.document.diagnostics.iter().map(|diagnostic| self.diagnostic(diagnostic)).collect()
    }

    /// The protocol gives each token's place as a distance from the start of the one before it.
    pub fn semantic_tokens(self) -> Vec<SemanticToken> {
        let (mut tokens, mut previous) = (Vec::new(), Position::default());
        for token in features::highlights(self.document).take(MAX_TOKENS) {
            let Some(colour) = Colour::of(token.class) else { continue };
            let Range { start, end } = self.range(token.span);
            let counted_from = if start.line == previous.line { previous.character } else { 0 };
            tokens.push(SemanticToken {
                delta_line: start.line - previous.line,
                delta_start: start.character - counted_from,
                length: end.character - start.character,
                token_type: tokens::type_of(colour),
                token_modifiers_bitset: 0,
            });
            previous = start;
        }
        tokens
    }
}

fn own_position(position: Position) -> dicevm_compiler::Position {
    dicevm_compiler::Position { line: position.line as usize, column: position.character as usize }
}

impl From<TextDocumentContentChangeEvent> for Change {
    fn from(event: TextDocumentContentChangeEvent) -> Self {
        Self {
            range: event.range.map(|range| [range.start, range.end].map(own_position)),
            text: event.text,
        }
    }
}

pub(super) fn markup(blocks: &[Block], markdown: bool) -> MarkupContent {
    MarkupContent {
        kind: if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText },
        value: Block::join(blocks, markdown),
    }
}

/// Plain text goes as a bare string, which every client takes.
pub(super) fn documentation(blocks: &[Block], markdown: bool) -> Documentation {
    if markdown {
        Documentation::MarkupContent(markup(blocks, true))
    } else {
        Documentation::String(Block::join(blocks, false))
    }
}

/// All that the server does from a new text to the JSON of its diagnostics. The benchmark times it.
pub fn publishable(text: String) -> String {
    let document = Document::new("a.dice", text, false, &Default::default());
    let uri = &Url::parse("file:///a.dice").expect("the address is valid");
    serde_json::json!(View { document: &document, uri, client: Client::default() }.diagnostics())
        .to_string()
}
