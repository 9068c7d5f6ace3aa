//! Operands other than dice: numbers, brackets, names, calls and groups, and their descriptions.

use dicevm_vm::arithmetic::{Compare, checked_real};
use dicevm_vm::rules::End;

use super::mistakes::statistic_hint;
use super::{Enclosure, Parser};
use crate::catalog::{Builtin, FUNCTIONS, Function};
use crate::diagnostic::{Diagnostics, quote};
use crate::syntax::cursor::{Gap, Narrowed};
use crate::syntax::lexer::Token;
use crate::syntax::{Class, ExprId, ExprKind, StatementKind, strip_delimiters};
use crate::{Code, Diagnostic, Options, Span};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> ExprId {
        let id = match self.token() {
            Token::Number => {
                let number = self.number(Class::Number);
                self.maybe_dice(number)
            }
            Token::OpenParen => {
                let paren = self.paren();
                self.maybe_dice(paren)
            }
            Token::OpenBrace => self.nested(Self::group),
            Token::Name => self.use_of_name(),
            Token::Word if self.at_call() => self.nested(Self::call),
            Token::Word if self.at_die() => {
                self.cursor.enter();
                self.dice(None)
            }
            Token::Word if self.at_word("L") || self.at_word("H") => {
                let end = if self.at_word("L") { End::Lowest } else { End::Highest };
                let span = self.cursor.bump(Class::Die);
                self.add(span, ExprKind::Extreme(end))
            }
            _ => {
                self.fail(Self::missing_operand);
                return self.error_node(Vec::new());
            }
        };
        self.last_operand = Some(id);
        self.descriptions(id);
        id
    }

    /// Whether the next token can start an operand.
    pub(super) fn at_operand(&self) -> bool {
        match self.token() {
            Token::Number | Token::OpenParen | Token::OpenBrace | Token::Name => true,
            Token::Word => self.at_call() || (self.at_die() && self.text().len() <= 2),
            _ => false,
        }
    }

    /// Takes the next token, a number, and goes on to read directly.
    pub(super) fn number(&mut self, class: Class) -> ExprId {
        let digits = self.text();
        let span = self.cursor.take(class);
        self.literal(digits, false, span)
    }

    pub(super) fn literal(&mut self, digits: &str, negative: bool, span: Span) -> ExprId {
        let sign = if negative { -1 } else { 1 };
        let kind = match digits.contains('.') {
            false => digits.parse::<i64>().ok().map(|integer| ExprKind::Integer(integer * sign)),
            true => (digits.parse::<f64>().ok())
                .filter(|&real| checked_real(real).is_ok())
                .map(|real| ExprKind::Real(real * sign as f64 + 0.0)),
        };
        let kind = kind.unwrap_or_else(|| {
            let message = "this number is out of range: the limit is 9223372036854775807";
            self.report(
                Diagnostic::new(Code::BadNumber, span, message)
                    .hint("counts and sides have lower limits still"),
            );
            ExprKind::Error(Vec::new())
        });
        self.add_at(span, kind)
    }

    /// Parses `( expr )`, and goes on to read directly.
    pub(super) fn paren(&mut self) -> ExprId {
        self.nested(|this| {
            let start = this.span();
            match this.enclosed(Enclosure::Paren, Token::CloseParen, Self::expression)[..] {
                [inner] => this.add(start, ExprKind::Paren(inner)),
                _ => {
                    let span = start.to(this.cursor.previous);
                    this.report(
                        Diagnostic::new(Code::MissingOperand, span, "these parentheses are empty")
                            .hint("put a roll or a number inside"),
                    );
                    this.add(start, ExprKind::Error(Vec::new()))
                }
            }
        })
    }

    /// Parses from an opening bracket through its closer, and goes on to read directly.
    fn enclosed(
        &mut self,
        enclosure: Enclosure,
        closer: Token,
        item: fn(&mut Self) -> ExprId,
    ) -> Vec<ExprId> {
        let outer = std::mem::replace(&mut self.enclosure, enclosure);
        let opener = self.cursor.bump(Class::Open);
        let mut items = Vec::new();
        while self.token() != closer || !items.is_empty() {
            items.push(item(self));
            let separated =
                |this: &Self| this.token() == Token::Comma && enclosure == Enclosure::Commas;
            if self.token() != closer && !separated(self) {
                self.fail(|this| this.unclosed(opener, closer));
                self.skip_to_separator();
            }
            if !separated(self) {
                break;
            }
            self.cursor.bump(Class::Comma);
            self.recovering = false;
        }
        self.enclosure = outer;
        if matches!(self.token(), Token::CloseParen | Token::CloseBrace) {
            self.recovering &= self.token() != closer;
            self.cursor.take(Class::Close);
        }
        items
    }

    /// Goes back to tokens after reading directly, unless an error has done so already.
    pub(super) fn resume(&mut self) {
        if self.cursor.previous.end > self.span().start {
            self.cursor.resume();
        }
    }

    fn group(&mut self) -> ExprId {
        let start = self.span();
        let members = self.enclosed(Enclosure::Commas, Token::CloseBrace, Self::expression);
        if members.is_empty() {
            let empty = Diagnostic::new(
                Code::MissingOperand,
                start.to(self.cursor.previous),
                "this group is empty",
            );
            self.report(empty.hint("a group holds one or more rolls, as in `{2d6, d12}kh1`"));
        }
        let mut modifiers = Vec::new();
        let sound = self.modifiers(None, &mut modifiers) && !members.is_empty();
        self.resume();
        self.add(
            start,
            if sound { ExprKind::Group { members, modifiers } } else { ExprKind::Error(members) },
        )
    }

    fn use_of_name(&mut self) -> ExprId {
        let Some(name) = self.name() else { return self.error_node(Vec::new()) };
        let start = name.span;
        if self.token() != Token::OpenParen || self.cursor.next.gap != Gap::Touching {
            return self.add(start, ExprKind::Name { name, arguments: None });
        }
        self.nested(|this| {
            let arguments = Some(this.arguments());
            this.add(start, ExprKind::Name { name, arguments })
        })
    }

    fn arguments(&mut self) -> Vec<ExprId> {
        let arguments = self.enclosed(Enclosure::Commas, Token::CloseParen, |this| {
            let compare = match this.token() {
                Token::Compare(compare) => compare,
                Token::DoubleEqual => Compare::Equal,
                _ => return this.expression(),
            };
            let start = this.cursor.bump(Class::Prefix);
            let value = this.expression();
            this.add(start, ExprKind::Test(compare, value))
        });
        self.resume();
        arguments
    }

    fn at_call(&self) -> bool {
        let touching = self.cursor.text_after(self.cursor.next).starts_with('(');
        match Function::named(self.text()) {
            Some(_) => touching || self.cursor.second().token == Token::OpenParen,
            None => {
                touching
                    && !self.at_die()
                    && !["if", "not", "then", "else"].iter().any(|word| self.at_word(word))
            }
        }
    }

    fn call(&mut self) -> ExprId {
        let word = self.text();
        let name = self.cursor.bump(Class::Function);
        let arguments = self.arguments();
        let span = name.to(self.cursor.previous);
        let Some(function) = Function::named(word) else {
            let unknown = Diagnostic::new(
                Code::UnknownFunction,
                name,
                format!("unknown function {}", quote(word)),
            );
            let unknown = match statistic_hint(word) {
                Some(hint) => unknown.hint(hint),
                None => unknown.suggest(name, word, FUNCTIONS.iter().map(|known| known.doc.word)),
            };
            let own =
                "a function of your own starts with `@`, as in `def @hit(@bonus) = d20+@bonus`";
            let has_help = unknown.hint.is_some() || !unknown.fixes.is_empty();
            self.report(if has_help { unknown } else { unknown.hint(own) });
            return self.add(span, ExprKind::Error(arguments));
        };
        let kind = match (function.builtin, &arguments[..]) {
            _ if !function.arity().contains(&arguments.len()) => {
                let problem = if arguments.len() < *function.arity().start() {
                    "too few"
                } else {
                    "too many"
                };
                let message = format!("{problem} arguments for `{}`", function.signature());
                self.report(
                    Diagnostic::new(Code::ArgumentCount, span, message)
                        .hint(format!("for example `{}`", function.doc.example)),
                );
                ExprKind::Error(arguments)
            }
            (Builtin::Repeat, &[count, body]) => ExprKind::Repeat { count, body },
            _ => ExprKind::Call { function, arguments },
        };
        self.add(span, kind)
    }

    fn descriptions(&mut self, id: ExprId) {
        loop {
            self.described_to = self.cursor.previous;
            if let Some((first, last)) = self.cursor.next.comments {
                self.tree.exprs[id.0 as usize].description.get_or_insert(first);
                self.described_to = last;
                self.warn_if_notation(last, id);
            }
            if self.token() != Token::Description(true)
                || self.at_new_line()
                || self.text().starts_with("[[")
            {
                return;
            }
            // A description is not part of its operand's span.
            let span = self.cursor.bump(Class::Description);
            self.tree.exprs[id.0 as usize].description.get_or_insert(span);
        }
    }

    fn warn_if_notation(&mut self, comment: Span, operand: ExprId) {
        let whole = comment.text(self.source);
        let text = strip_delimiters(whole);
        let is_line =
            whole.ends_with(text) && !whole.chars().nth(1).is_some_and(|c| matches!(c, '*' | '＊'));
        if !self.reads_comments
            || !is_line
            || !text.contains(|c: char| c.is_numeric() || c == '%' || c == 'F')
        {
            return;
        }
        let (narrowed, mut found) = (Narrowed::new(text), Diagnostics::default());
        let options = Options { limits: self.options.limits, ..Options::default() };
        let tree =
            Parser { reads_comments: false, ..Parser::new(text, &narrowed, &options, &mut found) }
                .file();
        let kinds: Vec<_> = tree.statements.iter().map(|statement| &statement.kind).collect();
        let is_roll = matches!(kinds[..], [StatementKind::Output { label: None, .. }]);
        if !is_roll || found.errors() > 0 {
            return;
        }
        let mut warning =
            Diagnostic::new(Code::NotRolled, comment, "this is a comment, so it is not rolled");
        let body = Span { start: comment.end - text.trim_start().len() as u32, ..comment };
        let left = &self.tree[operand];
        if whole.starts_with(['/', '／']) {
            warning = warning.fix("to divide", &[(comment.before().until(body), "/")]);
        } else if matches!(left.kind, ExprKind::Integer(_))
            && [self.cursor.previous, self.expression_start] == [left.span; 2]
            && left.span.end < comment.start
        {
            warning = warning.fix("to repeat", &[(left.span.until(body), "#")]);
        }
        if !text.contains([']', '］']) {
            warning = warning.fix(
                "to keep it as a description",
                &[(comment.before().until(body), "["), (comment.after(), "]")],
            );
        }
        self.report(warning);
    }
}
