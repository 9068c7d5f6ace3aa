//! The front end of dicevm: text to syntax tree, to typed IR, to bytecode.
//!
//! This is an inner crate: only `dicevm` promises a stable API.

mod advice;
pub mod catalog;
mod check;
pub mod desugar;
mod diagnostic;
mod dialect;
#[cfg(feature = "markdown")]
pub mod document;
mod emit;
#[cfg(feature = "markdown")]
pub mod format;
pub mod ir;
mod lines;
mod lint;
mod misread;
mod options;
mod order;
pub mod render;
mod resolve;
mod span;
pub mod syntax;
pub mod text;
mod translate;

use std::sync::atomic::{AtomicBool, Ordering};

pub use advice::Allowance;
pub use diagnostic::{Claim, Code, Diagnostic, Edit, Fix, Remedy, Severity, quote};
pub use dialect::{
    DIALECT_DOCS, Dialect, DialectRules, Division, LoneMember, Remainder, Sequence, ZeroSides,
    formulas,
};
pub use emit::{Arm, Compiled, Cue, Event, Mark, Role, Site, emit, outline};
pub use lines::{Lines, Position, Unit};
pub use options::{Options, Sheet};
pub use order::Order;
pub use resolve::{Names, Symbol, SymbolId, SymbolKind};
pub use span::Span;
pub use translate::translate;

/// All that the front end knows of a text. It exists for broken text too.
#[derive(Debug)]
pub struct Analysis {
    pub tree: syntax::Tree,
    pub names: Names,
    pub ir: ir::Ir,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Analysis {
    pub fn new(source: &str, options: &Options) -> Self {
        Self::unless_cancelled(source, options, &mut Allowance::default(), &AtomicBool::new(false))
            .expect("nothing sets the flag")
    }

    /// Gives up between two passes if the flag is set. Trying out fixes takes from the allowance.
    pub fn unless_cancelled(
        source: &str,
        options: &Options,
        allowance: &mut Allowance,
        cancel: &AtomicBool,
    ) -> Option<Self> {
        let mut analysis = Self::run_passes(source, options, cancel)?;
        if !analysis.diagnostics.is_empty() {
            analysis.diagnostics = advice::checked(source, options, &analysis, allowance, cancel);
        }
        (!cancel.load(Ordering::Relaxed)).then_some(analysis)
    }

    /// An analysis whose fixes are only guesses, since they have not been tried. It is for asking
    /// what the compiler makes of a text, and not for showing to people.
    pub fn trial(source: &str, options: &Options) -> Self {
        Self::run_passes(source, options, &AtomicBool::new(false)).expect("nothing sets the flag")
    }

    fn run_passes(source: &str, options: &Options, cancel: &AtomicBool) -> Option<Self> {
        let mut diagnostics = diagnostic::Diagnostics::default();
        let tree = syntax::parse(source, options, &mut diagnostics);
        if cancel.load(Ordering::Relaxed) {
            return None;
        }
        misread::warn(source, &tree, &mut diagnostics);
        let names = resolve::resolve(source, &tree, options, &mut diagnostics);
        if cancel.load(Ordering::Relaxed) {
            return None;
        }
        let ir = check::check(source, &tree, &names, options, &mut diagnostics);
        Some(Self { tree, names, ir, diagnostics: diagnostics.into_sorted() })
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The errors that setting some inputs would not mend.
    pub fn mistakes(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|one| one.is_error() && !one.is_about_inputs())
    }

    /// Roughly what it costs to make and to keep.
    pub(crate) fn size_in_nodes(&self) -> usize {
        /// What the program itself counts for, and so does each of its diagnostics.
        const OVERHEAD_NODES: usize = 16;
        let Self { tree, ir, diagnostics, .. } = self;
        OVERHEAD_NODES * (1 + diagnostics.len())
            + tree.exprs.len()
            + ir.nodes.len()
            + ir.expanded_exprs
    }
}

/// Runs one level of a recursive walk, on a fresh stack segment if this one is nearly used up.
/// The nesting limit bounds the depth, whatever stack the caller has.
pub fn recurse<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}

/// Adds to a list that has an entry for every few bytes of source. Once it is long it grows by an
/// eighth, since doubling would reserve hundreds of megabytes for the largest programs.
#[inline(always)]
fn push_growing_slowly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() && list.len() > 1 << 16 {
        list.reserve_exact(list.len() / 8);
    }
    list.push(item);
}
