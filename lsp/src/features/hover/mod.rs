//! Hovers: the diagnostics at the cursor, and then what the thing there means and what it rolls.

mod elsewhere;
mod games;

use std::sync::atomic::AtomicBool;

use dicevm_compiler::catalog::{self, COMPARISONS, Doc, KEYWORDS, MODIFIERS};
use dicevm_compiler::ir::{Kind, Type};
use dicevm_compiler::syntax::{Class, Expr, ExprId, ExprKind, Modifier};
use dicevm_compiler::text::{percent, title};
use dicevm_compiler::{Options, Span, Symbol, SymbolKind};

use super::block::Block;
use super::explain::{in_words, steps_in_words};
use super::figures::{about, chart, headline, number};
use super::odds::{Budget, Figures, Odds};
use super::standalone::{Dependent, Standalone};
use crate::Document;
use crate::program::Program;

/// Steps of exact odds: a few tenths of a second at most.
const MAX_STEPS: u64 = 4_000_000;
const MAX_DIAGNOSTICS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub blocks: Vec<Block>,
}

/// It may take a while, and leaves out the odds once `cancel` is set.
pub fn hover(document: &Document, offset: usize, cancel: &AtomicBool) -> Option<Hover> {
    let diagnostics: Vec<_> =
        document.diagnostics_at(Span::at(offset)).take(MAX_DIAGNOSTICS).collect();
    let mut blocks: Vec<_> =
        diagnostics.iter().map(|diagnostic| Block::Figure(document.render(diagnostic))).collect();
    if let Some(explained) = explanation(document, offset, cancel) {
        blocks.extend(explained.blocks);
        return Some(Hover { span: explained.span, blocks });
    }
    Some(Hover { span: diagnostics.first()?.span?, blocks })
}

/// A [`hover`] without the diagnostics, for an editor that shows those in its own way.
pub fn explanation(document: &Document, offset: usize, cancel: &AtomicBool) -> Option<Hover> {
    let (program, offset) = document.program_at(offset)?;
    let budget = Budget { steps: MAX_STEPS, cancel };
    let hover = Cursor { program, offset, options: &document.options, budget }.hover()?;
    Some(Hover { span: program.in_document(hover.span), ..hover })
}

/// A place in a program.
struct Cursor<'a> {
    program: &'a Program,
    offset: usize,
    options: &'a Options,
    budget: Budget<'a>,
}

impl Cursor<'_> {
    fn hover(&self) -> Option<Hover> {
        let (program, offset) = (self.program, self.offset);
        let token = program.tokens_before(offset + 1).last();
        let Some(token) = token.filter(|token| token.span.contains(offset)) else {
            return self.on_expression();
        };
        if let Some(hover) = self.on_row() {
            return Some(hover);
        }
        let text = token.span.text(program.source());
        let blocks = match token.class {
            Class::Comment | Class::Description | Class::Invalid => return None,
            Class::Modifier => return self.on_modifier(),
            Class::Function => return self.on_function(text),
            Class::Name if !self.is_call(token.span) => self.about_name(program.symbol_at(offset)?),
            Class::Label => self.about_roll(program.statement_at(offset)?.expr()?),
            Class::Boolean => Block::of_doc(catalog::find(KEYWORDS, text)?),
            Class::Keyword | Class::Block(_) | Class::Define | Class::Range => {
                match self.statement_of_token() {
                    Some(statement) => self.about_statement(statement, *token)?,
                    None => return self.on_expression(),
                }
            }
            _ => return self.on_expression(),
        };
        Some(Hover { span: token.span, blocks })
    }

    /// The expressions around the cursor. They go from the inside out, since children come before
    /// their parents in the tree's arena.
    fn enclosing(&self) -> impl Iterator<Item = (ExprId, &Expr)> {
        let all = (0..).map(ExprId).zip(&self.program.analysis.tree.exprs);
        all.filter(|(_, expr)| expr.span.contains(self.offset))
    }

    fn is_call(&self, name: Span) -> bool {
        self.enclosing().any(|(_, expr)| {
            expr.span.start == name.start
                && matches!(expr.kind, ExprKind::Name { arguments: Some(_), .. })
        })
    }

    /// Describes the innermost expression of which there is something to say.
    fn on_expression(&self) -> Option<Hover> {
        let (id, expr) = self.enclosing().find(|(_, expr)| {
            !matches!(
                expr.kind,
                ExprKind::Integer(_)
                    | ExprKind::Real(_)
                    | ExprKind::Text(_)
                    | ExprKind::Test(..)
                    | ExprKind::Error(_)
            )
        })?;
        Some(Hover { span: expr.span, blocks: self.about_roll(id) })
    }

    fn on_function(&self, name: &str) -> Option<Hover> {
        let mut hover = self.on_expression()?;
        if let Some(function) = self.program.analysis.tree.rules.function(name) {
            let docs = format!("`{}`: {}", function.signature(), function.doc.summary);
            hover.blocks.insert(0, Block::Docs(docs));
        }
        Some(hover)
    }

    fn on_modifier(&self) -> Option<Hover> {
        self.enclosing().find_map(|(id, term)| {
            let modifier = *term.modifiers().iter().rfind(|one| one.span.contains(self.offset))?;
            let mut blocks = self.about_modifier(modifier, term)?;
            blocks.extend(self.about_other_dialects(id));
            blocks.extend(self.about_odds(id));
            Some(Hover { span: modifier.span, blocks })
        })
    }

    fn about_modifier(&self, modifier: Modifier, term: &Expr) -> Option<Vec<Block>> {
        let steps = steps_in_words(self.program, self.options, term);
        let index = steps.iter().position(|step| step.span == modifier.span);
        // A run of selectors is one step, and so are a target and its failure.
        let index =
            index.or_else(|| steps.iter().position(|step| step.span.overlaps(modifier.span)))?;
        let when = if steps.len() == 1 {
            "It is the only step, and runs once the dice are rolled.".into()
        } else {
            let order: Vec<_> = steps.iter().map(|step| self.program.title(step.span)).collect();
            let (place, len, order) = (index + 1, steps.len(), order.join(", "));
            format!("It runs as step {place} of {len}, in the order {order}.")
        };
        let mut blocks =
            vec![Block::Words(format!("Here it {}.", steps[index].does)), Block::Words(when)];
        if let Some(Doc { word, summary, example }) = self.doc_of(modifier) {
            blocks.push(Block::Docs(format!("`{word}`: {summary} For example `{example}`.")));
        }
        Some(blocks)
    }

    fn doc_of(&self, modifier: Modifier) -> Option<&'static Doc> {
        if let Some(tool) = self.program.analysis.tree.rules.formulas {
            return Some(&tool.modifier(modifier.span.text(self.program.source()))?.doc);
        }
        let word = modifier.rule.word()?;
        catalog::find(MODIFIERS, word).or(catalog::find(COMPARISONS, word))
    }

    fn about_name(&self, symbol: &Symbol) -> Vec<Block> {
        let (note, value) = match symbol.kind {
            SymbolKind::Input { default } => {
                (format!("an integer input, {default} unless it is set"), None)
            }
            SymbolKind::Var { value } => return self.about_var(symbol, value),
            SymbolKind::Counter => ("each whole number of its range in turn".into(), None),
            SymbolKind::Entry => ("each entry of its pool in turn".into(), None),
            SymbolKind::Parameter => {
                ("a parameter, evaluated once for each use of its def".into(), None)
            }
            SymbolKind::Let { value } if self.is_under_given(symbol) => {
                return self.about_conditioned_let(symbol, value);
            }
            SymbolKind::Let { value } if self.is_in_block(symbol) => {
                ("rolled once each time its block runs".into(), Some(value))
            }
            SymbolKind::Let { value } => {
                ("rolled once, and the same at each use".into(), Some(value))
            }
            SymbolKind::Def { statement } => {
                let body = self.program.analysis.tree.statements[statement].expr();
                ("rolled afresh at each use".into(), body)
            }
        };
        let mut blocks = vec![Block::Words(format!("{} is {note}.", title(&symbol.name)))];
        if let Some(value) = value {
            blocks.extend(self.about_roll(value));
        }
        blocks
    }

    fn about_roll(&self, id: ExprId) -> Vec<Block> {
        let mut blocks = vec![
            Block::Notation(self.program.title(self.program.analysis.tree[id].span)),
            Block::Words(format!("In words: {}.", in_words(self.program, self.options, id))),
        ];
        blocks.extend(self.about_other_dialects(id));
        blocks.extend(self.about_odds(id));
        blocks
    }

    fn about_odds(&self, id: ExprId) -> Vec<Block> {
        self.in_figures(self.odds_of(id), |kind| self.type_in_words(id, kind))
    }

    fn odds_of(&self, id: ExprId) -> Odds {
        // In a `def`, the exact odds would take each `var` as it is at the definition.
        let span = self.program.analysis.tree[id].span;
        if let Err(changing @ Dependent::OnTurn) = Standalone::of_part(self.program, span, "") {
            return changing.into();
        }
        self.budget.odds_of(self.program, &[id]).pop().map_or(Odds::Unknown, |(_, odds)| odds)
    }

    /// `subject` says what the figures are about, to start a sentence.
    fn in_figures(&self, odds: Odds, subject: impl FnOnce(Kind) -> String) -> Vec<Block> {
        let Figures { summary, kept, capped } = match odds {
            Odds::Known(figures) => figures,
            Odds::Refused(why) => return vec![Block::Words(why)],
            Odds::Unknown => return Vec::new(),
        };
        let (subject, mut figures) = (subject(summary.kind()), headline(&summary));
        if !summary.is_boolean() && !summary.is_text() {
            figures += &format!(", standard deviation {}", number(summary.standard_deviation()));
        }
        let method = match summary.trials() {
            Some(trials) => format!("an estimate from {trials} trials"),
            None => "exact".into(),
        };
        let mut blocks = vec![Block::Words(format!("{subject}: {figures} ({method})."))];
        let about = about(&summary);
        match kept {
            Some(kept @ ..1.0) => blocks.push(Block::Docs(format!(
                "These are the {about}{} of all trials that `given` keeps.",
                percent(kept)
            ))),
            None if summary.trials().is_none() && self.is_conditioned() => {
                blocks.push(Block::Docs("These odds are from before any `given`.".into()));
            }
            Some(_) | None => {}
        }
        if capped > 0.0 {
            let capped = percent(capped);
            blocks.push(Block::Docs(format!(
                "In {about}{capped} of the trials, a `while` stopped at its cap."
            )));
        }
        if summary.pmf().len() > 1 && !summary.is_boolean() {
            blocks.push(Block::Figure(chart(&summary)));
        }
        blocks
    }

    /// What the figures are about, to start a sentence.
    fn type_in_words(&self, id: ExprId, kind: Kind) -> String {
        let (capitalised, kind) = match kind {
            Kind::Integer => ("Integer", "integer"),
            Kind::Real => ("Real", "real"),
            Kind::Boolean => ("Boolean", "boolean"),
            Kind::Text => ("Text", "text"),
        };
        match self.program.node_of(id).map(|node| self.program.analysis.ir[node].ty) {
            Some(Type::List(_)) => format!("List; each {kind} entry"),
            Some(Type::Pool(..)) => format!("Pool; its {kind} total"),
            _ => capitalised.into(),
        }
    }
}
