//! Operands other than dice: numbers, brackets, names, calls and groups.

use dicevm_vm::arithmetic::{Compare, checked_real};
use dicevm_vm::rules::End;

use super::unknown_word::{is_statistic, point_to_odds};
use super::{Enclosure, Parser};
use crate::catalog::{Builtin, FUNCTIONS, Function};
use crate::diagnostic::quote;
use crate::syntax::cursor::Gap;
use crate::syntax::lexer::Token;
use crate::syntax::{Class, ExprId, ExprKind};
use crate::{Code, Diagnostic, Span};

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
            Token::Word if self.at_do_block() => self.do_block(),
            Token::Word if self.at_word("true") || self.at_word("false") => {
                let kind = ExprKind::Boolean(self.at_word("true"));
                let span = self.cursor.bump(Class::Boolean);
                self.add(span, kind)
            }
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
            _ if self.at_text() => {
                let (start, index) = (self.span(), self.quoted_text());
                let kind = if self.recovering {
                    ExprKind::Error(Vec::new())
                } else {
                    ExprKind::Text(index)
                };
                self.add(start, kind)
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
        let kind = if digits.contains('.') {
            let real = digits.parse::<f64>().ok().filter(|&real| checked_real(real).is_ok());
            // Adding zero turns -0 into 0.
            real.map(|real| ExprKind::Real(real * sign as f64 + 0.0))
        } else {
            digits.parse::<i64>().ok().map(|integer| ExprKind::Integer(integer * sign))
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
        if self.token() != closer {
            items.push(item(self));
            while self.next_item(opener, closer) {
                items.push(item(self));
            }
        }
        self.close_bracket(outer, closer);
        items
    }

    /// After an item in brackets: takes a comma, if they have those, and says whether it did.
    pub(super) fn next_item(&mut self, opener: Span, closer: Token) -> bool {
        let at_comma =
            |this: &Self| this.token() == Token::Comma && this.enclosure == Enclosure::Commas;
        if self.token() != closer && !at_comma(self) {
            self.fail(|this| this.unclosed(opener, closer));
            self.skip_to_separator();
        }
        if !at_comma(self) {
            return false;
        }
        self.cursor.bump(Class::Comma);
        self.recovering = false;
        true
    }

    /// Takes the closing bracket, if it is there, and goes on to read directly.
    pub(super) fn close_bracket(&mut self, outer: Enclosure, closer: Token) {
        self.enclosure = outer;
        if self.token() == closer {
            self.recovering = false;
        }
        // A closing bracket of the wrong kind has been reported, and is taken as this one.
        if matches!(self.token(), Token::CloseParen | Token::CloseBrace) {
            self.cursor.take(Class::Close);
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
        let is_valid = self.modifiers(None, &mut modifiers) && !members.is_empty();
        self.resume();
        self.add(
            start,
            if is_valid {
                ExprKind::Group { members, modifiers }
            } else {
                ExprKind::Error(members)
            },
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

    /// Parses the brackets of a call. An argument may be a test, such as `>= 5`.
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

    /// Whether the next token, a word, is called. An unknown word is called only if `(` touches it.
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
        let function = Function::named(word);
        match function.map(|function| function.builtin) {
            Some(Builtin::Table) => return self.table(name),
            Some(Builtin::Map) => return self.map(name),
            _ => {}
        }
        let arguments = self.arguments();
        let span = name.to(self.cursor.previous);
        let Some(function) = function else {
            self.report(unknown_function(word, name));
            return self.add(span, ExprKind::Error(arguments));
        };
        if !function.arity().contains(&arguments.len()) {
            self.report(wrong_argument_count(function, arguments.len(), span));
            return self.add(span, ExprKind::Error(arguments));
        }
        let kind = match (function.builtin, &arguments[..]) {
            (Builtin::Repeat, &[count, body]) => ExprKind::Repeat { count, body },
            _ => ExprKind::Call { function, arguments },
        };
        self.add(span, kind)
    }
}

fn unknown_function(word: &str, span: Span) -> Diagnostic {
    let message = format!("unknown function {}", quote(word));
    let unknown = Diagnostic::new(Code::UnknownFunction, span, message);
    if is_statistic(word) {
        return point_to_odds(unknown);
    }
    let unknown = unknown.suggest(span, word, FUNCTIONS.iter().map(|known| known.doc.word));
    if !unknown.fixes.is_empty() {
        return unknown;
    }
    unknown.hint("a function of your own starts with `@`, as in `def @hit(@bonus) = d20+@bonus`")
}

pub(super) fn wrong_argument_count(function: &Function, count: usize, call: Span) -> Diagnostic {
    let problem = if count < *function.arity().start() { "too few" } else { "too many" };
    let message = format!("{problem} arguments for `{}`", function.signature());
    let hint = match (function.doc.word, count) {
        ("max", 1) => "`highest(…)` gives the highest entry of one pool or list".into(),
        ("min", 1) => "`lowest(…)` gives the lowest entry of one pool or list".into(),
        _ => format!("for example `{}`", function.doc.example),
    };
    Diagnostic::new(Code::ArgumentCount, call, message).hint(hint)
}
