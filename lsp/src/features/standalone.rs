//! One expression of a document as a program of its own, to roll or to simulate.
//!
//! The rest of the document may have errors, or be slow to run. So the expression is compiled with
//! only the statements that it needs. In `let @a = d6; let @b = d8; @a + 1`, the program for
//! `@a + 1` is `let @a = d6` and then `@a + 1`.
//!
//! A `var` also needs each statement that assigns it. And if anything is needed that was rolled, so
//! is each `given`, even one further down.

use std::collections::{BTreeSet, HashSet};

use dicevm::{Limits, Options};
use dicevm_compiler::syntax::{Class, Statement, StatementKind, Tree};
use dicevm_compiler::{Analysis, Span, SymbolId, SymbolKind};

use crate::program::Program;

/// The most source and code that is compiled beside the document's own analysis.
const MAX_BYTES: usize = 1 << 18;

pub(super) struct Standalone<'a> {
    source: String,
    /// The tree that it was taken from, which has its settings.
    tree: &'a Tree,
}

/// Why an expression cannot stand alone.
pub(super) enum Dependent {
    /// It uses a parameter or another name of the statement around it.
    OnName,
    /// It reads a `var` that changes from one turn of its loop, or use of its `def`, to the next.
    OnTurn,
}

impl<'a> Standalone<'a> {
    /// The program whose output is `text`, which uses the names in `written` as they are there.
    pub fn of_part(program: &'a Program, written: Span, text: &str) -> Result<Self, Dependent> {
        let around = program.statement_at(written.range().start).ok_or(Dependent::OnName)?;
        let mut needs = Needs::new(program, around.span.start);
        needs.check_independent(written, around)?;
        // The chance of a condition is measured among the trials that reach it.
        let is_in_given = matches!(around.kind, StatementKind::Given(_));
        needs.add_all(written, if is_in_given { around.span.start } else { u32::MAX });
        if program.analysis.tree.rules.formulas.is_some() {
            return Ok(needs.into_program(text, None));
        }
        // The line break ends any comment.
        Ok(needs.into_program(&format!("({text}\n)"), None))
    }

    /// The program in which `text` stands in place of a whole statement of the top level.
    pub fn of_statement(program: &'a Program, statement: Span, text: &str) -> Self {
        let mut needs = Needs::new(program, statement.start);
        needs.add_all(statement, u32::MAX);
        needs.into_program(text, Some(statement))
    }

    /// The program whose output is a name of the top level, as it is at the end.
    pub fn of_name(program: &'a Program, definition: Span) -> Self {
        let mut needs = Needs::new(program, u32::MAX);
        needs.add_all(definition, u32::MAX);
        needs.into_program(definition.text(program.source()), None)
    }

    /// Compiles it as the document is read, with at most so many steps in a trial.
    pub fn compile(&self, max_steps: u64) -> Result<dicevm::Program, dicevm::Error> {
        let mut limits = Limits::default();
        limits.source_bytes = MAX_BYTES;
        limits.code_bytes = MAX_BYTES;
        limits.steps = limits.steps.min(max_steps);
        let mut options = Options::new().dialect(self.tree.dialect).limits(limits);
        if let Some(order) = &self.tree.order {
            options = options.order(order.clone());
        }
        options.compile(&self.source)
    }

    pub fn analyse(&self) -> Analysis {
        let (dialect, order) = (self.tree.dialect, self.tree.order.clone());
        let mut options = dicevm_compiler::Options { dialect, order, ..Default::default() };
        options.limits.source_bytes = MAX_BYTES;
        options.limits.code_bytes = MAX_BYTES;
        Analysis::trial(&self.source, &options)
    }
}

/// The statements of the top level that are needed. The search stops once they are too long to compile.
struct Needs<'a> {
    program: &'a Program,
    /// Where the output will stand.
    place: u32,
    statements: BTreeSet<Span>,
    bytes: usize,
    has_rolled_name: bool,
}

impl<'a> Needs<'a> {
    fn new(program: &'a Program, place: u32) -> Self {
        Self { program, place, statements: BTreeSet::new(), bytes: 0, has_rolled_name: false }
    }

    fn names_in(&self, span: Span) -> impl Iterator<Item = SymbolId> + use<'a> {
        let program = self.program;
        let skipped = program.tokens_before(span.range().start).len();
        let tokens = program.tokens_before(span.range().end)[skipped..].iter();
        let names = tokens.filter(|token| token.class == Class::Name);
        names.filter_map(|token| program.analysis.names.symbol_at(token.span))
    }

    /// Looks at the names that a part of a statement uses, itself or through `def`s.
    fn check_independent(&self, part: Span, around: &Statement) -> Result<(), Dependent> {
        let (analysis, mut seen) = (&self.program.analysis, HashSet::new());
        let runs_once = !matches!(around.kind, StatementKind::While { .. })
            && around.bodies().next().is_none_or(|first| part.start < first.span.start);
        let mut unvisited = vec![part];
        while let Some(span) = unvisited.pop() {
            for symbol in
                self.names_in(span).filter(|&id| seen.insert(id)).map(|id| &analysis.names[id])
            {
                let is_within =
                    |outer: Span| symbol.definition.is_some_and(|own| outer.overlaps(own));
                let is_assigned_here =
                    || symbol.assignments.iter().any(|one| around.span.overlaps(*one));
                let is_in_def = matches!(around.kind, StatementKind::Def { .. });
                match symbol.kind {
                    _ if is_within(span) => {}
                    SymbolKind::Var { .. } | SymbolKind::Counter if is_within(around.span) => {
                        return Err(Dependent::OnTurn);
                    }
                    _ if is_within(around.span) => return Err(Dependent::OnName),
                    SymbolKind::Var { .. } if is_in_def || (!runs_once && is_assigned_here()) => {
                        return Err(Dependent::OnTurn);
                    }
                    SymbolKind::Def { statement } => {
                        unvisited.push(analysis.tree.statements[statement].span)
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Adds what the names in a span need, and then the `given`s that start before an offset.
    fn add_all(&mut self, span: Span, givens_before: u32) {
        self.add_for(vec![span], self.place);
        if !self.has_rolled_name {
            return;
        }
        let statements = self.program.analysis.tree.statements.iter();
        let givens = statements.filter(|one| matches!(one.kind, StatementKind::Given(_)));
        let mut spans: Vec<_> =
            givens.map(|one| one.span).filter(|one| one.start < givens_before).collect();
        let Some(last) = spans.last().copied() else { return };
        spans.iter().for_each(|&given| _ = self.insert(given));
        // A `var` that has been looked at may be assigned again before a later `given`.
        spans.extend(&self.statements);
        spans.push(span);
        self.add_for(spans, self.place.max(last.start));
    }

    /// Adds the statements before `horizon` that define or assign the names in some spans, and those
    /// that these need in turn.
    fn add_for(&mut self, mut unvisited: Vec<Span>, horizon: u32) {
        let (program, mut seen) = (self.program, HashSet::new());
        while self.bytes <= MAX_BYTES
            && let Some(span) = unvisited.pop()
        {
            for id in self.names_in(span).filter(|&id| seen.insert(id)) {
                let symbol = &program.analysis.names[id];
                // Any other name belongs to the statement that has it.
                if !symbol.is_top_level() {
                    continue;
                }
                self.has_rolled_name |=
                    matches!(symbol.kind, SymbolKind::Let { .. } | SymbolKind::Var { .. });
                for place in symbol.definition.iter().chain(&symbol.assignments) {
                    let statement = program.statement_at(place.range().start).map(|one| one.span);
                    unvisited
                        .extend(statement.filter(|&one| one.start < horizon && self.insert(one)));
                }
            }
        }
    }

    /// Returns whether the statement is new.
    fn insert(&mut self, statement: Span) -> bool {
        let is_new = self.statements.insert(statement);
        self.bytes += if is_new { statement.range().len() } else { 0 };
        is_new
    }

    fn into_program(self, output: &str, replaced: Option<Span>) -> Standalone<'a> {
        let text = |statement: &Span| statement.text(self.program.source());
        let kept = || self.statements.iter().filter(|&&statement| Some(statement) != replaced);
        let before = kept().filter(|one| one.start < self.place).map(text);
        let after = kept().filter(|one| one.start >= self.place).map(text);
        // The line break ends any comment, and the `;` any line that could go on.
        let source = before.chain([output]).chain(after).collect::<Vec<_>>().join("\n;");
        Standalone { source, tree: &self.program.analysis.tree }
    }
}
