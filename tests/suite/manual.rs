//! Runs the manual's examples.

use dicevm_compiler::DIALECT_DOCS;
use dicevm_compiler::catalog::*;
use dicevm_compiler::document::snippets;

use crate::common::*;

fn pages() -> Vec<String> {
    let mut pages = vec![read("README.md")];
    for folder in ["docs", "docs/contributing"] {
        let entries = std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR")));
        let names = entries
            .unwrap()
            .map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()))
            .filter(|name| name.ends_with(".md"));
        pages.extend(names.map(|name| read(&name)));
    }
    pages
}

/// The cells of the rows of each table that has these headings.
fn rows(headings: &str) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for page in pages() {
        for table in page.split("\n\n").filter(|block| block.starts_with(headings)) {
            let cells = |row: &str| {
                row.trim_matches('|')
                    .split(" | ")
                    .map(|cell| cell.trim().trim_matches('`').to_owned())
                    .collect()
            };
            rows.extend(table.lines().skip(2).map(cells));
        }
    }
    assert!(rows.len() > 20, "{headings}");
    rows
}

#[test]
fn every_program_rolls_without_a_warning() {
    let programs: Vec<_> =
        pages().iter().flat_map(|page| snippets(page)).map(|snippet| snippet.source).collect();
    assert!(programs.len() > 5);
    let docs = MODIFIERS
        .iter()
        .chain(COMPARISONS)
        .chain(KEYWORDS)
        .chain(dicevm_compiler::catalog::ASSIGNMENTS)
        .chain(DIALECT_DOCS)
        .chain(ORDER_DOCS)
        .chain(FUNCTIONS.iter().map(|function| &function.doc));
    for source in programs.iter().map(String::as_str).chain(docs.map(|doc| doc.example)) {
        assert!(
            compile(source).warnings().is_empty() && compile(source).roller(1).roll().is_ok(),
            "{source}"
        );
    }
}

#[test]
fn every_worked_example_gives_what_it_says() {
    for row in rows("| Roll | Faces | Gives |") {
        let faces: Vec<i64> =
            row[1].split(',').filter_map(|face| face.trim().parse().ok()).collect();
        let text = replay(&row[0], &faces);
        assert!(text.ends_with(&format!(" {}", row[2])), "{text}");
    }
}

#[test]
fn every_diagnostics_example_raises_its_code() {
    for row in rows("| Code | Example |").into_iter().filter(|row| !row[1].is_empty()) {
        let code = match error_of(&dicevm::Options::new(), &row[1]) {
            Some(error) => error.code(),
            None => compile(&row[1]).warnings()[0].code(),
        };
        assert_eq!(code, row[0]);
    }
}
