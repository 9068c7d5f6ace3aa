//! Spells each expression of the syntax tree once, and leaves holes for its results.

mod statements;

use std::fmt::{Display, Write};
use std::ops::Range;

use smallvec::SmallVec;

use super::template::*;
use crate::catalog::{Builtin, Function};
use crate::syntax::{
    ExprId, ExprKind, Link, Modifier, Name, Operator, Pattern, Prefix, Row, Rule, Sides,
};
use crate::text::quoted;
use crate::{Analysis, SymbolKind};

/// Outlines an analysis that has no errors.
pub fn build(source: &str, analysis: &Analysis, is_game: bool) -> Outline {
    let outline = Outline {
        is_game,
        text: String::with_capacity(2 * source.len().min(1 << 16)),
        result_holes: vec![None; analysis.tree.exprs.len()],
        ..Outline::default()
    };
    let mut builder = Builder {
        source,
        analysis,
        outline,
        statements: SmallVec::new(),
        draft_holes: SmallVec::new(),
        draft_text: String::new(),
        draft_text_start: 0,
    };
    for statement in &analysis.tree.statements {
        let template = builder.top_level(statement);
        builder.statements.push(template);
    }
    builder.lines();
    builder.outline
}

struct Builder<'a> {
    source: &'a str,
    analysis: &'a Analysis,
    outline: Outline,
    /// The template of each statement so far. A `def` always comes before its uses.
    statements: SmallVec<[Option<TemplateId>; 8]>,
    /// The holes of the templates that are unfinished, outermost first.
    draft_holes: SmallVec<[Hole; 8]>,
    /// The text that each of those templates has had since its latest hole.
    draft_text: String,
    /// Where the innermost one's share of `draft_text` starts.
    draft_text_start: usize,
}

impl Builder<'_> {
    fn statement_template(&self, statement: usize) -> TemplateId {
        self.statements[statement].expect("a `def` or a statement with a line has a template")
    }

    /// Spells an expression as a template of its own.
    fn template(&mut self, expr: ExprId) -> TemplateId {
        self.template_of(expr, |this| this.expr(expr))
    }

    /// Makes a template of all that `spell` writes.
    fn template_of(&mut self, expr: ExprId, spell: impl FnOnce(&mut Self)) -> TemplateId {
        let first_draft = self.draft_holes.len();
        let outer_start = std::mem::replace(&mut self.draft_text_start, self.draft_text.len());
        spell(self);
        let tail = self.store_draft_text();
        self.draft_text_start = outer_start;

        let outline = &mut self.outline;
        let drafts = &self.draft_holes[first_draft..];
        let first_hole = outline.holes.len() as u32;
        let template = Template {
            expr,
            holes: first_hole..first_hole + drafts.len() as u32,
            text_len: tail.len() + drafts.iter().map(|hole| hole.lead.len()).sum::<usize>(),
            tail,
            has_dice: drafts.iter().any(|hole| has_dice(&hole.filling, outline)),
            is_constant: drafts.iter().all(
                |hole| matches!(hole.filling, Filling::Call(body) if outline[body].is_constant),
            ),
        };
        for hole in self.draft_holes.drain(first_draft..) {
            store_hole(hole, outline);
        }
        outline.templates.push(template);
        TemplateId(outline.templates.len() as u32 - 1)
    }

    fn store(&mut self, text: &str) -> Range<usize> {
        let start = self.outline.text.len();
        self.outline.text.push_str(text);
        start..self.outline.text.len()
    }

    fn store_draft_text(&mut self) -> Range<usize> {
        let start = self.outline.text.len();
        self.outline.text.push_str(&self.draft_text[self.draft_text_start..]);
        self.draft_text.truncate(self.draft_text_start);
        start..self.outline.text.len()
    }

    fn write(&mut self, text: &str) {
        self.draft_text.push_str(text);
    }

    fn write_number(&mut self, number: impl Display) {
        write!(self.draft_text, "{number}").expect("a string takes any text");
    }

    fn hole(&mut self, expr: ExprId, filling: Filling) {
        let lead = self.store_draft_text();
        self.draft_holes.push(Hole { lead, expr, filling });
    }

    fn expr(&mut self, id: ExprId) {
        crate::recurse(|| self.expr_here(id));
    }

    fn expr_here(&mut self, id: ExprId) {
        let tree = &self.analysis.tree;
        match tree[id].kind {
            ExprKind::Error(_) => unreachable!("only a program with no errors is outlined"),
            ExprKind::Integer(integer) => self.write_number(integer),
            ExprKind::Real(real) => self.write_number(real),
            ExprKind::Boolean(boolean) => self.write(if boolean { "true" } else { "false" }),
            ExprKind::Text(index) => self.write_text(index),
            ExprKind::Name { ref name, ref arguments } => self.name(id, name, arguments.as_deref()),
            ExprKind::Extreme(_) => self.hole(id, Filling::Value),
            ExprKind::Paren(inner) | ExprKind::Inline(inner) => self.bracketed(&[inner]),
            ExprKind::Formula { value, .. } => self.expr(value),
            ExprKind::Prefix(prefix, operand) => {
                self.write(prefix.symbol());
                if prefix == Prefix::Not {
                    self.write(" ");
                }
                self.expr(operand);
            }
            ExprKind::Chain(first, ref links) => {
                self.expr(first);
                for link in links {
                    self.link(link);
                }
            }
            ExprKind::Dice(ref dice) => {
                tree[id].for_each_child(|argument| self.argument(argument));
                self.hole(id, Filling::Term(self.die_style(&dice.sides)));
            }
            ExprKind::Group { ref members, ref modifiers } => self.group(id, members, modifiers),
            ExprKind::Call { function, ref arguments } => self.call(id, function, arguments),
            ExprKind::Test(compare, against) => {
                self.write(compare.symbol());
                self.expr(against);
            }
            ExprKind::If { condition, then, otherwise } => {
                self.write("if ");
                self.expr(condition);
                let (then, otherwise) = (self.template(then), self.template(otherwise));
                self.hole(id, Filling::Branch { then, otherwise });
            }
            ExprKind::Let { ref name, value, body } => {
                self.write("let ");
                self.write(&name.text);
                self.write("=");
                self.expr(value);
                self.write(" in ");
                self.expr(body);
            }
            ExprKind::Repeat { count, body } => {
                self.argument(count);
                let body = self.template(body);
                self.hole(id, Filling::Repeat(body));
            }
            ExprKind::Do { ref body, value } => self.block(body, value),
            ExprKind::Table { key, ref rows } => {
                self.write("table(");
                self.expr(key);
                self.write(", ");
                let rows = rows
                    .iter()
                    .map(|row| self.template_of(row.value, |this| this.row(row)))
                    .collect();
                self.hole(id, Filling::Row(rows));
                self.write(")");
            }
            ExprKind::Map { pool, ref name, body } => {
                self.write("map(");
                self.expr(pool);
                for text in [", ", &name.text, " => "] {
                    self.write(text);
                }
                let body = self.template(body);
                self.hole(id, Filling::Repeat(body));
                self.write(")");
            }
        }
    }

    fn call(&mut self, id: ExprId, function: &Function, arguments: &[ExprId]) {
        // A hand is shown as a term is: by its cards, and not by its count and its deck.
        if let (Builtin::Deal, &[count, deck]) = (function.builtin, arguments) {
            self.argument(count);
            self.analysis.tree[self.analysis.tree.unbracketed(deck)]
                .for_each_child(|sides| self.argument(sides));
            return self.hole(id, Filling::Term(DieStyle::Number));
        }
        self.write(function.doc.word);
        self.bracketed(arguments);
        if matches!(function.builtin, Builtin::Filter | Builtin::Without) {
            self.write("→");
            self.hole(id, Filling::Value);
        }
    }

    fn row(&mut self, row: &Row) {
        match row.pattern {
            Pattern::Range(first, last) if first == last => self.write_number(first),
            Pattern::Range(first, last) => self.write_number(format_args!("{first}..{last}")),
            Pattern::Compare(compare, against) => {
                self.write(compare.symbol());
                self.write_number(against);
            }
            Pattern::Text(index) => self.write_text(index),
            Pattern::Else => self.write("else"),
        }
        self.write(": ");
        self.expr(row.value);
    }

    fn write_text(&mut self, index: u32) {
        self.write(&quoted(&self.analysis.tree.texts[index as usize]));
    }

    fn bracketed(&mut self, exprs: &[ExprId]) {
        self.write("(");
        for (index, &expr) in exprs.iter().enumerate() {
            if index > 0 {
                self.write(",");
            }
            self.expr(expr);
        }
        self.write(")");
    }

    fn link(&mut self, link: &Link) {
        let symbol = link.operator.symbol();
        if matches!(link.operator, Operator::And | Operator::Or) {
            for text in [" ", symbol, " "] {
                self.write(text);
            }
            let operand = self.template(link.operand);
            self.hole(link.operand, Filling::Operand(operand));
        } else {
            self.write(symbol);
            self.expr(link.operand);
        }
    }

    fn name(&mut self, id: ExprId, name: &Name, arguments: Option<&[ExprId]>) {
        let names = &self.analysis.names;
        let kind = names.symbol_of(name).map(|symbol| &names[symbol].kind);
        let Some(&SymbolKind::Def { statement }) = kind else {
            return self.hole(id, Filling::Value);
        };
        self.write(&name.text);
        if let Some(arguments) = arguments {
            self.bracketed(arguments);
        }
        self.hole(id, Filling::Call(self.statement_template(statement)));
    }

    fn group(&mut self, id: ExprId, members: &[ExprId], modifiers: &[Modifier]) {
        for argument in modifiers.iter().flat_map(|modifier| modifier.rule.arguments()) {
            self.argument(argument);
        }
        let sort = modifiers
            .iter()
            .find_map(|modifier| if let Rule::Sort(first) = modifier.rule { first } else { None });
        let members = members.iter().map(|&member| self.template(member)).collect();
        self.hole(id, Filling::Group { members, sort });
    }

    /// A count, a number of sides or a number in a modifier. A roll lists its dice and does not
    /// show its text, so it gets a hole only if it has dice.
    fn argument(&mut self, expr: ExprId) {
        if matches!(self.analysis.tree[expr].kind, ExprKind::Integer(_)) {
            return;
        }
        let template = self.template(expr);
        if self.outline[template].has_dice {
            self.hole(expr, Filling::Argument(template));
        }
    }

    fn die_style(&self, sides: &Sides) -> DieStyle {
        if matches!(sides, Sides::Fudge(_)) && self.analysis.tree.rules.fudge_signs {
            DieStyle::Sign
        } else if *sides == Sides::WithCheckDigit {
            DieStyle::WithCheckDigit
        } else {
            DieStyle::Number
        }
    }
}

/// Adds a hole to the outline, where a mark on its expression will find it.
fn store_hole(hole: Hole, outline: &mut Outline) {
    let id = HoleId(outline.holes.len() as u32);
    match hole.filling {
        Filling::Value
        | Filling::Term(_)
        | Filling::Group { .. }
        | Filling::Call(_)
        | Filling::Branch { .. }
        | Filling::Row(_)
        | Filling::Repeat(_) => outline.result_holes[hole.expr.0 as usize] = Some(id),
        Filling::Operand(_) | Filling::Statement(_) => {
            _ = outline.inner_holes.insert(hole.expr, id)
        }
        // These always have a result when the template around them has, so they need no mark.
        Filling::Argument(_) | Filling::Var(_) => {}
    }
    crate::push_growing_slowly(&mut outline.holes, hole);
}

fn has_dice(filling: &Filling, outline: &Outline) -> bool {
    let inside = |template: &TemplateId| outline[*template].has_dice;
    match filling {
        Filling::Value | Filling::Var(_) => false,
        Filling::Term(_) => true,
        Filling::Group { members: templates, .. } | Filling::Row(templates) => {
            templates.iter().any(inside)
        }
        Filling::Branch { then, otherwise } => inside(then) || inside(otherwise),
        Filling::Call(template)
        | Filling::Operand(template)
        | Filling::Statement(template)
        | Filling::Repeat(template)
        | Filling::Argument(template) => inside(template),
    }
}
