//! Between byte offsets and the protocol's positions, and from our data to its types.

use dicevm_compiler::syntax::{Class, Rank};
use dicevm_compiler::{Edit, Lines, Span};
use tower_lsp::lsp_types::*;

use crate::Document;
use crate::features::{self, Block};

/// What the client has said that it wants.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Client {
    /// Columns are UTF-8 bytes, and otherwise UTF-16 units.
    pub utf8: bool,
    pub markdown_hovers: bool,
    pub markdown_docs: bool,
}

impl Client {
    pub fn new(capabilities: &ClientCapabilities) -> Self {
        let encodings =
            capabilities.general.as_ref().and_then(|general| general.position_encodings.as_ref());
        let text = capabilities.text_document.as_ref();
        let prefers_markdown = |formats: Option<&Vec<MarkupKind>>| {
            formats.and_then(|formats| formats.first()) == Some(&MarkupKind::Markdown)
        };
        Self {
            utf8: encodings
                .is_some_and(|encodings| encodings.contains(&PositionEncodingKind::UTF8)),
            markdown_hovers: prefers_markdown(
                text.and_then(|text| text.hover.as_ref()?.content_format.as_ref()),
            ),
            markdown_docs: prefers_markdown(text.and_then(|text| {
                text.completion.as_ref()?.completion_item.as_ref()?.documentation_format.as_ref()
            })),
        }
    }

    fn width(self, text: &str) -> u32 {
        (if self.utf8 || text.is_ascii() { text.len() } else { text.encode_utf16().count() }) as u32
    }

    /// A position past the end of a line or inside a character moves back to the nearest place.
    pub fn offset(self, text: &str, lines: &Lines, position: Position) -> usize {
        let line = lines.range(text, position.line as usize);
        let mut column = 0;
        let past = text[line.clone()].char_indices().find(|&(_, c)| {
            column += if self.utf8 { c.len_utf8() } else { c.len_utf16() };
            column > position.character as usize
        });
        past.map_or(line.end, |(at, _)| line.start + at)
    }
}

/// A document as one client sees it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub document: &'a Document,
    pub uri: &'a Url,
    pub client: Client,
}

impl View<'_> {
    pub fn offset(self, position: Position) -> usize {
        self.client.offset(&self.document.text, &self.document.lines, position)
    }

    pub fn span(self, range: Range) -> Span {
        let [start, end] = [range.start, range.end].map(|position| self.offset(position));
        Span::new(start, end.max(start))
    }

    pub fn position(self, offset: usize) -> Position {
        let Document { text, lines, .. } = self.document;
        let line = lines.line_of(offset);
        let bytes = lines.range(text, line);
        Position::new(line as u32, self.client.width(&text[bytes.start..offset.min(bytes.end)]))
    }

    pub fn range(self, span: Span) -> Range {
        Range::new(self.position(span.range().start), self.position(span.range().end))
    }

    pub fn location(self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    pub fn edits(self, edits: &[Edit]) -> Vec<TextEdit> {
        let mut walker = Walker::new(self);
        edits.iter().map(|edit| TextEdit::new(walker.range(edit.span), edit.text.clone())).collect()
    }

    pub fn workspace_edit(self, edits: &[Edit]) -> WorkspaceEdit {
        WorkspaceEdit::new([(self.uri.clone(), self.edits(edits))].into())
    }

    pub fn docs(self, blocks: &[Block]) -> Documentation {
        Documentation::MarkupContent(markup(blocks, self.client.markdown_docs))
    }

    pub fn diagnostic(self, diagnostic: &dicevm_compiler::Diagnostic) -> Diagnostic {
        let related =
            diagnostic.related.iter().map(|(span, message)| DiagnosticRelatedInformation {
                location: self.location(*span),
                message: format!("{message} here"),
            });
        let message = [&diagnostic.message]
            .into_iter()
            .chain(&diagnostic.hint)
            .map(|line| dicevm_compiler::render::one_line(line));
        Diagnostic {
            range: self.range(diagnostic.span.unwrap_or_default()),
            severity: Some(if diagnostic.is_error() {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(diagnostic.code.name().into())),
            source: Some("dice".into()),
            message: message.collect::<Vec<_>>().join("\n"),
            related_information: (!diagnostic.related.is_empty()).then(|| related.collect()),
            tags: (diagnostic.code == dicevm_compiler::Code::Unused)
                .then(|| vec![DiagnosticTag::UNNECESSARY]),
            data: Some(serde_json::json!({ "rendered": self.document.render(diagnostic) })),
            code_description: None,
        }
    }

    pub fn diagnostics(self) -> Vec<Diagnostic> {
        self.document.diagnostics.iter().map(|diagnostic| self.diagnostic(diagnostic)).collect()
    }

    pub fn semantic_tokens(self) -> Vec<SemanticToken> {
        let (mut walker, mut last) = (Walker::new(self), Position::default());
        let typed = features::highlights(self.document)
            .into_iter()
            .filter_map(|token| Some((token.span, token_type(token.class)?)));
        let tokens = typed.map(|(span, token_type)| {
            let Range { start, end } = walker.range(span);
            let before = std::mem::replace(&mut last, start);
            let delta_start =
                start.character - if start.line == before.line { before.character } else { 0 };
            SemanticToken {
                delta_line: start.line - before.line,
                delta_start,
                length: end.character - start.character,
                token_type,
                token_modifiers_bitset: 0,
            }
        });
        tokens.collect()
    }
}

/// Converts spans that come in order, without measuring a long line again for each.
pub(super) struct Walker<'a> {
    view: View<'a>,
    last: (usize, Position),
}

impl<'a> Walker<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, last: Default::default() }
    }

    pub fn range(&mut self, span: Span) -> Range {
        let [start, end] = [span.range().start, span.range().end].map(|offset| {
            let (from, position) = self.last;
            let position = match self
                .view
                .document
                .text
                .get(from..offset)
                .filter(|between| !between.contains(['\n', '\r']))
            {
                Some(between) => Position::new(
                    position.line,
                    position.character + self.view.client.width(between),
                ),
                None => self.view.position(offset),
            };
            self.last = (offset, position);
            position
        });
        Range::new(start, end)
    }
}

pub(super) fn markup(blocks: &[Block], markdown: bool) -> MarkupContent {
    MarkupContent {
        kind: if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText },
        value: Block::join(blocks, markdown),
    }
}

pub(super) const TOKEN_TYPES: [&str; 10] = [
    "comment", "string", "keyword", "property", "variable", "function", "number", "type", "macro",
    "operator",
];

fn token_type(class: Class) -> Option<u32> {
    let name = match class {
        Class::Comment => "comment",
        Class::Description => "string",
        Class::Keyword | Class::Setting | Class::Infix(Rank::And | Rank::Or) => "keyword",
        Class::Label => "property",
        Class::Name => "variable",
        Class::Function => "function",
        Class::Number => "number",
        Class::Die => "type",
        Class::Modifier => "macro",
        Class::Infix(_) | Class::Prefix | Class::Repeat | Class::Define => "operator",
        Class::Open | Class::Close | Class::Comma | Class::Semicolon | Class::Invalid => {
            return None;
        }
    };
    TOKEN_TYPES.iter().position(|other| *other == name).map(|index| index as u32)
}

/// All that the server does from a new text to the JSON of its diagnostics. The benchmark times it.
pub fn publishable(text: String) -> String {
    let document = Document::new("a.dice", text, false, &Default::default());
    let uri = &Url::parse("file:///a.dice").expect("the address is valid");
    serde_json::json!(View { document: &document, uri, client: Client::default() }.diagnostics())
        .to_string()
}
