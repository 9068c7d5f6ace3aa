//! The words of the language, for the reference and the dialect picker. The build reads this once.

use dicevm_compiler::DIALECT_DOCS;
use dicevm_compiler::catalog::{ASSIGNMENTS, COMPARISONS, Doc, FUNCTIONS, KEYWORDS, MODIFIERS};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

/// What the compiler's catalog lacks, since none of it is a word.
const BASICS: &[Doc] = &[
    Doc { word: "3d6", summary: "Three dice with six sides, added up.", example: "3d6" },
    Doc { word: "d%  dF", summary: "A percentile die, and a Fudge die.", example: "d%; 4dF" },
    Doc {
        word: "d{…}", summary: "A die with the faces that you list.", example: "2d{0, 0, 1, 2}"
    },
    Doc {
        word: "+ - * /",
        summary: "Arithmetic. Division keeps its fraction.",
        example: "(2d6 + 3) * 2",
    },
    Doc {
        word: "{a, b}",
        summary: "A group, of which some can be kept.",
        example: "{d8, d6, d4}kh2",
    },
    Doc {
        word: "6#…",
        summary: "Rolls something several times, as a list.",
        example: "sum(6#4d6kh3)",
    },
    Doc {
        word: "label:",
        summary: "Names an output. Each line, or each part between `;`, is one.",
        example: "sword: d8 + 3; axe: d12",
    },
    Doc { word: "//", summary: "Starts a comment.", example: "2d20kh1 // with advantage" },
];

#[wasm_bindgen]
pub fn catalog() -> String {
    let entries = |docs: &[Doc]| docs.iter().map(|doc| entry(doc.word, doc)).collect::<Vec<_>>();
    let functions: Vec<_> = FUNCTIONS.iter().map(|one| entry(&one.signature(), &one.doc)).collect();
    let sections = [
        ("Dice", entries(BASICS)),
        ("Modifiers", entries(MODIFIERS)),
        ("Comparisons", entries(COMPARISONS)),
        ("Programs and games", entries(&[KEYWORDS, ASSIGNMENTS].concat())),
        ("Functions", functions),
        ("Dialects", entries(DIALECT_DOCS)),
    ];
    json!({ "sections": sections, "dialects": entries(DIALECT_DOCS) }).to_string()
}

fn entry(word: &str, doc: &Doc) -> Value {
    json!({ "word": word, "summary": doc.summary, "example": doc.example })
}
