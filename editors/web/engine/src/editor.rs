//! The editor features, with their answers as JSON.

use std::sync::atomic::AtomicBool;

use dicevm_compiler::text::one_line;
use dicevm_compiler::{Diagnostic, Edit, Fix, Span};
use dicevm_lsp::Document;
use dicevm_lsp::features::{self, Block, Colour, Completion, CompletionKind};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::problem::advice;
use crate::setup::Setup;
use crate::text::Text;

// More than these would keep the page's own thread busy.
const MAX_COLOURS: usize = 20_000;
const MAX_DIAGNOSTICS: usize = 100;
const MAX_EDITS: usize = 5000;
const MAX_INPUTS: usize = 100;

/// The page cancels by ending the worker.
static NEVER_CANCELLED: AtomicBool = AtomicBool::new(false);

/// One state of the text.
#[wasm_bindgen]
pub struct Editor(Document);

#[wasm_bindgen]
impl Editor {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &str) -> Self {
        let setup = Setup::parse(setup);
        let options = setup.compiler_options();
        Self(Document::new("program", setup.source, false, &options))
    }

    pub fn analysis(&self) -> String {
        let document = &self.0;
        let colours = features::highlights(document).take(MAX_COLOURS).filter_map(|token| {
            Some((self.text().range(token.span), css_name(Colour::of(token.class)?)))
        });
        // Errors come first, so that many warnings cannot hide them.
        let (errors, warnings): (Vec<_>, Vec<_>) =
            document.diagnostics.iter().partition(|one| one.is_error());
        let diagnostics = errors.into_iter().chain(warnings).take(MAX_DIAGNOSTICS);
        // A default is a text, since it may be too large for a number.
        let inputs = features::inputs(document).into_iter().take(MAX_INPUTS).map(|input| {
            json!({ "name": input.name, "default": input.default.map(|value| value.to_string()) })
        });
        let analysis = json!({
            "colours": colours.collect::<Vec<_>>(),
            "diagnostics": diagnostics.map(|one| self.diagnostic(one)).collect::<Vec<_>>(),
            "inputs": inputs.collect::<Vec<_>>(),
            "dialect": document.dialect().name(),
        });
        analysis.to_string()
    }

    pub fn hover(&self, offset: usize) -> String {
        let offset = self.text().byte_offset(offset);
        let hover = features::explanation(&self.0, offset, &NEVER_CANCELLED).map(|hover| {
            let range = self.text().range(hover.span);
            json!({ "range": range, "blocks": blocks(&hover.blocks) })
        });
        json!(hover).to_string()
    }

    /// The offset and the text of each.
    pub fn hints(&self) -> String {
        let whole = Span::new(0, self.0.text.len());
        let hints = features::hints(&self.0, whole, &NEVER_CANCELLED).into_iter();
        let placed = hints
            .map(|(offset, text)| json!([self.text().range(Span::at(offset))[0], one_line(&text)]));
        placed.collect::<Value>().to_string()
    }

    pub fn completions(&self, offset: usize) -> String {
        let all = features::complete(&self.0, self.text().byte_offset(offset));
        all.iter().map(|one| self.completion(one)).collect::<Value>().to_string()
    }

    /// The edits, or null if the text has errors.
    pub fn format(&self) -> String {
        let edits = features::format(&self.0)
            .map(|edits| self.edits(&self.0.list_or_merge(edits, MAX_EDITS + 1)));
        json!(edits).to_string()
    }
}

impl Editor {
    fn text(&self) -> Text<'_> {
        Text { text: &self.0.text, lines: &self.0.lines }
    }

    fn edits(&self, edits: &[Edit]) -> Value {
        edits.iter().map(|edit| self.text().edit(edit)).collect()
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) -> Value {
        let hint = diagnostic.hint.as_deref().map(|hint| {
            let reworded = diagnostic.remedy.and_then(|remedy| advice(remedy.name(), hint));
            one_line(reworded.as_deref().unwrap_or(hint))
        });
        let fix =
            |fix: &Fix| json!({ "title": one_line(&fix.title), "edits": self.edits(&fix.edits) });
        json!({
            "range": self.text().range(diagnostic.span.unwrap_or_default()),
            "severity": if diagnostic.is_error() { "error" } else { "warning" },
            "code": diagnostic.code.name(),
            "message": one_line(&diagnostic.message),
            "hint": hint,
            "fixes": diagnostic.fixes.iter().map(fix).collect::<Value>(),
        })
    }

    fn completion(&self, completion: &Completion) -> Value {
        let (colour, snippet) = match completion.kind {
            CompletionKind::Modifier => (Colour::Modifier, None),
            CompletionKind::Operator => (Colour::Operator, None),
            CompletionKind::Function => (Colour::Function, None),
            CompletionKind::Keyword => (Colour::Keyword, None),
            CompletionKind::Name => (Colour::Name, None),
            CompletionKind::Text => (Colour::Quoted, None),
            CompletionKind::Snippet(snippet) => (Colour::Keyword, Some(snippet)),
        };
        json!({
            "text": completion.text,
            "colour": css_name(colour),
            "snippet": snippet,
            "replaces": self.text().range(completion.replaces),
            "docs": blocks(&completion.docs),
        })
    }
}

fn blocks(blocks: &[Block]) -> Value {
    let block = |block: &Block| {
        let kind = match block {
            Block::Words(_) => "words",
            Block::Docs(_) => "docs",
            Block::Notation(_) => "notation",
            Block::Figure(_) => "figure",
        };
        json!({ "kind": kind, "text": block.to_plain_text() })
    };
    blocks.iter().map(block).collect()
}

/// The page gives a token a class such as `colour-die`.
fn css_name(colour: Colour) -> &'static str {
    match colour {
        Colour::Comment => "comment",
        Colour::Quoted => "quoted",
        Colour::Keyword => "keyword",
        Colour::Label => "label",
        Colour::Name => "name",
        Colour::Function => "function",
        Colour::Number => "number",
        Colour::Die => "die",
        Colour::Modifier => "modifier",
        Colour::Operator => "operator",
    }
}
