//! Hovers.

use std::sync::atomic::AtomicBool;

use dicevm_compiler::catalog::{self, COMPARISONS, Function, KEYWORDS, MODIFIERS};
use dicevm_compiler::ir::{Kind, Type};
use dicevm_compiler::syntax::{Class, Expr, ExprId, ExprKind, Modifier};
use dicevm_compiler::{Span, Symbol, SymbolKind};

use super::Block;
use super::summary::number;
use crate::Document;
use crate::document::Program;
use dicevm_compiler::text::title;

/// Steps of exact odds: a few tenths of a second at most.
const BUDGET: u64 = 4_000_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub blocks: Vec<Block>,
}

/// It may take a while, and gives up once `cancel` is set.
pub fn hover(document: &Document, offset: usize, cancel: &AtomicBool) -> Option<Hover> {
    let here = Span::new(offset, offset);
    let reports: Vec<_> = document.diagnostics_at(here).take(3).collect();
    let about = document.program_at(offset).and_then(|(program, offset)| {
        let (span, blocks) = program.about(offset, cancel)?;
        Some((program.place(span), blocks))
    });
    let (span, blocks) = about.or_else(|| Some((reports.first()?.span?, Vec::new())))?;
    let reports = reports.into_iter().map(|diagnostic| Block::Figure(document.render(diagnostic)));
    Some(Hover { span, blocks: reports.chain(blocks).collect() })
}

impl Program {
    fn about(&self, offset: usize, cancel: &AtomicBool) -> Option<(Span, Vec<Block>)> {
        let tree = &self.analysis.tree;
        let token =
            self.tokens_before(offset + 1).last().filter(|token| token.span.contains(offset));
        let (span, text) =
            token.map(|token| (token.span, token.span.text(self.source()))).unwrap_or_default();
        // Children come first in the arena, so these go from the inside out.
        let mut around =
            (0..).map(ExprId).zip(&tree.exprs).filter(|(_, expr)| expr.span.contains(offset));
        let mut before = Vec::new();
        match token.map(|token| token.class) {
            Some(Class::Comment | Class::Description | Class::Invalid) => return None,
            Some(Class::Name) if !self.is_call(span) => {
                return Some((span, self.about_name(self.symbol_at(offset)?, cancel)));
            }
            Some(Class::Label) => {
                return Some((span, self.about_roll(self.statement_at(offset)?.1.expr()?, cancel)));
            }
            Some(Class::Modifier) => {
                let has_it = |(_, expr): (ExprId, &Expr)| {
                    Some((
                        *expr
                            .modifiers()
                            .iter()
                            .rfind(|modifier| modifier.span.contains(offset))?,
                        expr.span,
                    ))
                };
                let (modifier, term) = around.clone().find_map(has_it)?;
                let (id, term) = around.find(|(_, expr)| expr.span == term)?;
                return Some((
                    modifier.span,
                    [self.about_modifier(modifier, term), self.about_odds(id, cancel)].concat(),
                ));
            }
            Some(Class::Function) => before.extend(Function::named(text).map(|function| {
                Block::Docs(format!("`{}`: {}", function.signature(), function.doc.summary))
            })),
            Some(Class::Keyword) if around.clone().next().is_none() => {
                return Some((span, Block::of_doc(catalog::find(KEYWORDS, text)?).into()));
            }
            _ => {}
        }
        let (id, expr) = around.find(|(_, expr)| {
            !matches!(
                expr.kind,
                ExprKind::Integer(_) | ExprKind::Real(_) | ExprKind::Test(..) | ExprKind::Error(_)
            )
        })?;
        Some((expr.span, [before, self.about_roll(id, cancel)].concat()))
    }

    fn is_call(&self, name: Span) -> bool {
        let is_this = |expr: &Expr| {
            expr.span.start == name.start
                && matches!(expr.kind, ExprKind::Name { arguments: Some(_), .. })
        };
        self.analysis.tree.exprs.iter().any(is_this)
    }

    fn about_modifier(&self, modifier: Modifier, term: &Expr) -> Vec<Block> {
        let order = self.in_run_order(term);
        let place = order.iter().position(|other| other.span == modifier.span).unwrap_or(0) + 1;
        let steps: Vec<_> = order.iter().map(|step| title(step.span.text(self.source()))).collect();
        let noun = if matches!(&term.kind, ExprKind::Group { members, .. } if members.len() > 1) {
            "members"
        } else {
            "dice"
        };
        let doc = catalog::find(MODIFIERS, modifier.rule.word())
            .or(catalog::find(COMPARISONS, modifier.rule.word()));
        let mut blocks =
            vec![Block::Words(format!("Here it {}.", self.does(modifier.rule, term, noun)))];
        blocks.push(Block::Words(match order.len() {
            1 => "It is the only step, and runs once the dice are rolled.".into(),
            len => format!("It runs as step {place} of {len}, in the order {}.", steps.join(", ")),
        }));
        blocks.extend(doc.map(|doc| {
            Block::Docs(format!("`{}`: {} For example `{}`.", doc.word, doc.summary, doc.example))
        }));
        blocks
    }

    fn about_name(&self, symbol: &Symbol, cancel: &AtomicBool) -> Vec<Block> {
        let (note, value) = match symbol.kind {
            SymbolKind::Input { default } => {
                (format!("an integer input, {default} unless it is set"), None)
            }
            SymbolKind::Parameter => {
                ("a parameter, evaluated once for each use of its def".into(), None)
            }
            SymbolKind::Let { value } => {
                ("rolled once, and the same at each use".into(), Some(value))
            }
            SymbolKind::Def { statement } => (
                "rolled afresh at each use".into(),
                self.analysis.tree.statements[statement].expr(),
            ),
        };
        let note = Block::Words(format!("{} is {note}.", title(&symbol.name)));
        [note]
            .into_iter()
            .chain(value.into_iter().flat_map(|value| self.about_roll(value, cancel)))
            .collect()
    }

    fn about_roll(&self, id: ExprId, cancel: &AtomicBool) -> Vec<Block> {
        let notation = Block::Notation(title(self.analysis.tree[id].span.text(self.source())));
        [notation, Block::Words(format!("In words: {}.", self.in_words(id)))]
            .into_iter()
            .chain(self.about_odds(id, cancel))
            .collect()
    }

    fn about_odds(&self, id: ExprId, cancel: &AtomicBool) -> Vec<Block> {
        let summary = match self.summaries(&[id], BUDGET, cancel).pop() {
            Some((_, Ok(summary))) => summary,
            Some((_, Err(Some(why)))) => return vec![Block::Words(why)],
            _ => return Vec::new(),
        };
        let kind = ["integer", "real", "boolean"][summary.kind as usize];
        let ty = match self.node_of(id).map(|node| self.analysis.ir[node].ty) {
            Some(Type::List(_)) => format!("List; each {kind} entry"),
            Some(Type::Pool(..)) => format!("Pool; its {kind} total"),
            _ => kind[..1].to_uppercase() + &kind[1..],
        };
        let method = summary
            .trials
            .map_or("exact".into(), |trials| format!("an estimate from {trials} trials"));
        if summary.kind == Kind::Boolean {
            return vec![Block::Words(format!("{ty}: {} ({method}).", summary.headline()))];
        }
        let figures = format!(
            "{ty}: {}, standard deviation {} ({method}).",
            summary.headline(),
            number(summary.deviation)
        );
        [Block::Words(figures)]
            .into_iter()
            .chain((summary.pmf.len() > 1).then(|| Block::Figure(summary.chart())))
            .collect()
    }
}
