//! What the same text means in other dialects, where that is something else.
//!
//! No list says which spellings differ. The text is read in each dialect, and the odds are compared.

use dicevm::Summary;
use dicevm_compiler::document::Snippet;
use dicevm_compiler::syntax::{Class, ExprId};
use dicevm_compiler::text::listed;
use dicevm_compiler::{Analysis, Dialect, DialectRules, Options};
use dicevm_odds::Request;

use super::Cursor;
use crate::features::block::Block;
use crate::features::explain::in_words;
use crate::features::figures::headline;
use crate::program::Program;

/// A longer text is no common spelling.
const MAX_BYTES: usize = 100;
/// Steps of exact odds for each dialect: a few milliseconds.
const MAX_STEPS: u64 = 100_000;
/// A hover shows no smaller difference between two chances.
const LEAST_DIFFERENCE: f64 = 5e-5;

/// What one or more dialects make of a text.
struct Reading {
    dialects: Vec<Dialect>,
    words: String,
    odds: Summary,
}

impl Cursor<'_> {
    /// A sentence for each other meaning of an expression.
    pub(super) fn about_other_dialects(&self, id: ExprId) -> Vec<Block> {
        let tree = &self.program.analysis.tree;
        let text = tree[id].span.text(self.program.source());
        let options =
            Options { limits: self.options.limits, for_editor: true, ..Options::default() };
        let own = Options { dialect: tree.dialect, order: tree.order.clone(), ..options.clone() };
        let Some(own) = self.read(text, &own) else { return Vec::new() };

        let mut readings = vec![own];
        for dialect in Dialect::all().filter(|&dialect| dialect != tree.dialect) {
            let Some(other) = self.read(text, &Options { dialect, ..options.clone() }) else {
                continue;
            };
            match readings.iter_mut().find(|known| are_alike(&known.odds, &other.odds)) {
                Some(known) => known.dialects.push(dialect),
                None => readings.push(other),
            }
        }
        readings[1..].iter().map(Reading::in_a_sentence).collect()
    }

    /// `None` unless the dialect rolls all of the text, and its odds are cheap.
    fn read(&self, text: &str, options: &Options) -> Option<Reading> {
        if text.len() > MAX_BYTES {
            return None;
        }
        let analysis = Analysis::trial(text, options);
        let takes_words_for_comment = analysis.tree.tokens.iter().any(|token| {
            token.class == Class::Description && !token.span.text(text).starts_with('[')
        });
        if analysis.has_errors() || takes_words_for_comment {
            return None;
        }
        let (ir, cancel) = (&analysis.ir, Some(self.budget.cancel));
        let odds = Request { ir, inputs: &[], budget: MAX_STEPS, cancel }.in_floats().ok()?;
        let odds = Summary::from_odds(odds.outputs.first()?, &ir.texts);
        let program = Program { snippet: Snippet::whole(text), analysis };
        let words = in_words(&program, options, program.outputs().next()?.value);
        Some(Reading { dialects: vec![options.dialect], words, odds })
    }
}

impl Reading {
    fn in_a_sentence(&self) -> Block {
        // The others are variants of `standard`, and go without saying where they agree with it.
        let is_named = |&&dialect: &&Dialect| {
            dialect == Dialect::Standard
                || DialectRules::of(dialect).formulas.is_some()
                || !self.dialects.contains(&Dialect::Standard)
        };
        let names = Vec::from_iter(self.dialects.iter().filter(is_named).map(|one| one.name()));
        let (names, words, figures) = (listed(&names, "or"), &self.words, headline(&self.odds));
        Block::Words(format!("Read as {names}, it means something else: {words} ({figures})."))
    }
}

/// Whether each value is about as likely in both. A truth is the same as 1 or 0.
fn are_alike(first: &Summary, second: &Summary) -> bool {
    let signed = |odds: &Summary, sign: f64| -> Vec<(f64, f64)> {
        let rows = odds.pmf().iter();
        rows.filter_map(|(value, chance)| Some((value.as_f64()?, sign * chance))).collect()
    };
    let mut rows = [signed(first, 1.0), signed(second, -1.0)].concat();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let difference = |rows: &[(f64, f64)]| rows.iter().map(|(_, chance)| chance).sum::<f64>();
    rows.chunk_by(|a, b| a.0 == b.0).all(|rows| difference(rows).abs() < LEAST_DIFFERENCE)
}
