//! Any text, in any dialect: through the compiler, the reports and their fixes, the formatter, the
//! translator, every engine and a prompt.

use dicevm::unstable::Sitting;
use dicevm::{Diagnostic, Dialect, Options, Program, SourceText};
use dicevm_lsp::{Document, features};

use super::programs::check_simulation;
use crate::agreement::{Singly, face_for_face_as_shown, save_then_load};
use crate::{Subject, fixes, json_tree, translation};

pub fn check(bytes: &[u8]) {
    let source = &*String::from_utf8_lossy(bytes);
    let dialect = Dialect::all().nth(bytes.len() % Dialect::all().len()).unwrap();
    let limits = super::tight_limits();
    fixes::all_compile(source, &dicevm_compiler::Options { dialect, limits, ..Default::default() });
    let options = Options::new().dialect(dialect).limits(limits);
    if source.contains('@') {
        line_by_line(source, &options);
    }
    match options.compile(source) {
        Err(error) => check_report(source, error.diagnostics(), &error.render("a", false)),
        Ok(program) => {
            check_report(source, program.warnings(), &program.render_warnings("a", false));
            face_for_face_as_shown(&program, Singly::seeded(1));
            if let Ok(roll) = program.roller(1).trace(assert_inert) {
                json_tree::draws_the_text(&roll);
            }
            // These are slow, so only some inputs get them.
            if bytes.len().is_multiple_of(6) {
                let subject = Subject::of(&program);
                check_simulation(&subject);
                fixes::harmless_ones_roll_the_same(&subject);
                translation::has_the_same_odds(&subject);
            }
            save_then_load(&program);
            format_then_parse(&program);
        }
    }
}

/// Enters each line at a prompt. Whatever is reported has to point into that line.
pub fn line_by_line(source: &str, options: &Options) {
    let mut sitting = Sitting::new(options);
    for line in source.lines() {
        let diagnostics = match sitting.enter(line, 0) {
            Err(error) => error.diagnostics().to_vec(),
            Ok(entered) => {
                let fault =
                    entered.program.as_ref().and_then(|program| program.roller(1).roll().err());
                fault.map_or(entered.warnings.clone(), |fault| {
                    entered.locate(&fault).diagnostics().to_vec()
                })
            }
        };
        check_report(line, &diagnostics, &SourceText::new("a", line).render(&diagnostics, false));
    }
}

fn check_report(source: &str, diagnostics: &[Diagnostic], drawn: &str) {
    assert_eq!(drawn.is_empty(), diagnostics.is_empty());
    assert_inert(drawn);
    for diagnostic in diagnostics {
        assert!(diagnostic.span().is_none_or(|span| source.get(span).is_some()));
        diagnostic.fixes().for_each(|fix| assert_ne!(fix.apply(source), source));
    }
}

/// The text has no control character that a terminal would obey.
pub(super) fn assert_inert(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
}

/// Formatting keeps the code, and a second time changes nothing.
pub fn format_then_parse(program: &Program) {
    let (dialect, limits) = (program.dialect(), *program.code().limits());
    let reading = dicevm_compiler::Options { dialect, limits, ..Default::default() };
    let formatted = |text: &str| {
        let document = Document::new("a", text.into(), false, &reading);
        dicevm_compiler::Edit::apply_all(text, features::format(&document).expect(text))
    };
    let once = formatted(program.source());
    let again = Options::new().dialect(dialect).limits(limits).compile(&once).expect(&once);
    assert_eq!(again.code().ops(), program.code().ops(), "{once}");
    assert_eq!(formatted(&once), once);
}
