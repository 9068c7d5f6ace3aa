//! Formulas: rolls in the grammar of a chat tool, as [`Formulas`] describes it.
//!
//! A formula takes the rest of its line, or ends at a `;`. It is read directly, since `#`, `[` and
//! `//` mean other things in it than between statements. In Roll20:
//!
//! ```text
//! /r [[1d4]]d6>5 + @{bonus}[luck] to hit
//! ├┘ ├─────┘├┘├┘   ├──────┘├────┘ └ a comment                  line
//! │  │      │ │    │       └ a label                           line
//! │  │      │ │    └ a reference, which is an input            reference
//! │  │      │ └ a modifier                                     modifier
//! │  │      └ the die                                          term
//! │  └ an inline roll, here as a count                         operand
//! └ a command                                                  line
//! ```
//!
//! It gives the same tree as the standard grammar. The first error ends the formula, and parsing
//! goes on with the next statement.

mod advantage;
mod expression;
mod lexer;
mod line;
mod mistakes;
mod modifier;
mod modifier_mistakes;
mod operand;
mod reference;
mod term;

use self::advantage::Advantage;
use self::lexer::Piece;
use super::{Parser, too_deep};
use crate::formulas::Formulas;
use crate::syntax::{Class, ExprId, ExprKind};
use crate::{Diagnostic, Span};

type Read<T> = Result<T, Box<Diagnostic>>;

/// Reads one formula.
struct Reader<'p, 'a> {
    parser: &'p mut Parser<'a>,
    tool: &'static Formulas,
    /// In the order in which they close.
    inline_rolls: Vec<ExprId>,
    advantage: Option<Advantage>,
    /// Whether there was a space, or the start of the formula, before what comes next.
    is_spaced: bool,
}

impl Parser<'_> {
    pub(super) fn formula(&mut self, tool: &'static Formulas) -> ExprId {
        self.cursor.enter();
        let (inline_rolls, first_expr) = (Vec::new(), self.tree.exprs.len());
        let mut reader =
            Reader { parser: self, tool, inline_rolls, advantage: None, is_spaced: true };
        let id = reader.line().unwrap_or_else(|error| {
            reader.skip_statement();
            reader.parser.diagnostics.push(*error);
            // No part of it has a parent, so an editor could make nothing of them.
            reader.parser.tree.exprs.truncate(first_expr);
            reader.parser.error_node(Vec::new())
        });
        // An empty formula has consumed nothing, and its `;` or its label is still to come.
        self.resume();
        id
    }
}

impl<'a> Reader<'_, 'a> {
    fn rest(&mut self) -> &'a str {
        self.parser.cursor.rest()
    }

    /// What comes next, and its length.
    fn peek(&mut self) -> (Piece, usize) {
        lexer::piece(self.rest())
    }

    fn at(&mut self, piece: Piece) -> bool {
        self.peek().0 == piece
    }

    /// The span of the next `len` bytes.
    fn ahead(&self, len: usize) -> Span {
        self.parser.cursor.span_ahead(0, len)
    }

    fn previous(&self) -> Span {
        self.parser.cursor.previous
    }

    fn text(&self, span: Span) -> &'a str {
        self.parser.cursor.text_of(span)
    }

    fn eat(&mut self, len: usize, class: Class) -> Span {
        self.is_spaced = false;
        self.parser.cursor.eat(len, class)
    }

    /// Consumes what comes next.
    fn take(&mut self, class: Class) -> Span {
        let (_, len) = self.peek();
        self.eat(len, class)
    }

    fn span_of(&self, id: ExprId) -> Span {
        self.parser.tree[id].span
    }

    fn kind_of(&self, id: ExprId) -> &ExprKind {
        &self.parser.tree[id].kind
    }

    /// Adds an expression that runs from `start` to the last thing consumed.
    fn add(&mut self, start: Span, kind: ExprKind) -> ExprId {
        self.parser.add(start, kind)
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.parser.report(warning);
    }

    /// Reads one level deeper.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let limit = self.parser.options.limits.nesting;
        if self.parser.nesting >= limit {
            let (_, len) = self.peek();
            return Err(too_deep(limit, self.ahead(len)).into());
        }
        self.parser.nesting += 1;
        let read = crate::recurse(|| read(self));
        self.parser.nesting -= 1;
        read
    }

    fn skip_statement(&mut self) {
        let rest = self.rest();
        let len = rest.find([';', '\n', '\r']).unwrap_or(rest.len());
        if len > 0 {
            self.eat(len, Class::Invalid);
        }
    }
}
