//! How far each line is indented.
//!
//! The body of a block and the rows of a table are *frames*. A frame's lines are one level in from
//! the line that opens it, and its `end` or `)` is level with that line. Within a frame, a line goes
//! in once more for each open bracket, and at least once if it continues a statement or a row:
//!
//! ```text
//! while @hp > 0 and       level 0
//!   @turns < 9 do         1: it continues the statement
//!   @hp -= table(d6,      1: the body is a frame, opened by the line of the `while`
//!     1: 0,               2: the rows are another
//!     else: d8 +          2
//!       2,                3: it continues the row
//!   )                     1
//! end                     0
//! ```

use crate::Span;
use crate::catalog::{Builtin, Function};
use crate::syntax::{Class, Classified, Edge, ExprKind, Tree};

/// Follows a program token by token.
pub(super) struct Indenter<'a> {
    source: &'a str,
    /// The statements and the values of `do`s that are yet to start, the next one last.
    statements: Vec<Span>,
    /// Where each `do … end` starts, in order.
    do_starts: Vec<u32>,
    frame: Frame,
    outer_frames: Vec<Frame>,
    /// The level of the current line.
    line: usize,
    /// The latest token that is no comment.
    previous: Option<Classified>,
}

#[derive(Default)]
struct Frame {
    level: usize,
    is_table: bool,
    open_brackets: usize,
    /// The latest statement, and the level of the line on which it starts.
    statement: (Span, usize),
}

impl<'a> Indenter<'a> {
    pub fn new(source: &'a str, tree: &Tree) -> Self {
        let mut statements: Vec<_> = tree.all_statements().map(|one| one.span).collect();
        let mut do_starts = Vec::new();
        for expr in &tree.exprs {
            if let ExprKind::Do { value, .. } = expr.kind {
                statements.push(tree[value].span);
                do_starts.push(expr.span.start);
            }
        }
        statements.sort_by(|a, b| b.cmp(a));
        do_starts.sort_unstable();
        let (frame, outer_frames) = Default::default();
        Self { source, statements, do_starts, frame, outer_frames, line: 0, previous: None }
    }

    /// Takes the next token, and gives the level of its line.
    pub fn level_of(&mut self, token: Classified, starts_line: bool) -> usize {
        let closed_level = self.close(token);
        if starts_line {
            self.line = closed_level.unwrap_or_else(|| self.level_in_frame(token));
        }
        if let Some(span) = self.statements.pop_if(|next| next.start <= token.span.start) {
            self.frame.statement = (span, self.line);
        }
        self.open(token);
        if token.class != Class::Comment {
            self.previous = Some(token);
        }
        self.line
    }

    /// Ends the bracket or the frame that a token closes. For a frame, gives the token's level.
    fn close(&mut self, token: Classified) -> Option<usize> {
        match token.class {
            Class::Close if self.frame.open_brackets > 0 => {
                self.frame.open_brackets -= 1;
                None
            }
            Class::Close | Class::Block(Edge::Middle | Edge::Close) => {
                let outer = self.outer_frames.pop()?;
                Some(std::mem::replace(&mut self.frame, outer).level - 1)
            }
            _ => None,
        }
    }

    fn level_in_frame(&self, first: Classified) -> usize {
        let Frame { level, is_table, open_brackets, statement: (statement, _) } = self.frame;
        let continues = if is_table {
            self.previous.is_some_and(|token| !matches!(token.class, Class::Comma | Class::Open))
                && first.class != Class::Comment
        } else {
            first.span.start < statement.end
        };
        level + open_brackets.max(usize::from(continues && first.class != Class::Close))
    }

    fn open(&mut self, token: Classified) {
        let opening_line = match token.class {
            Class::Open if !self.is_after_table() => return self.frame.open_brackets += 1,
            Class::Open => self.line,
            Class::Block(_) if self.do_starts.binary_search(&token.span.start).is_ok() => self.line,
            Class::Block(Edge::Open | Edge::Middle) => self.frame.statement.1,
            _ => return,
        };
        let is_table = token.class == Class::Open;
        let inner = Frame { level: opening_line + 1, is_table, ..Frame::default() };
        self.outer_frames.push(std::mem::replace(&mut self.frame, inner));
    }

    fn is_after_table(&self) -> bool {
        let name = self.previous.filter(|token| token.class == Class::Function);
        let name = name.map(|name| name.span.text(self.source).chars().map(crate::syntax::narrow));
        name.and_then(|name| Function::named(&name.collect::<String>()))
            .is_some_and(|function| function.builtin == Builtin::Table)
    }
}
