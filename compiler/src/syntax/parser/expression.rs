//! Expressions, and their operators by precedence climbing.
//!
//! After an operator, the parser asks for an operand that holds only operators that bind more
//! tightly. In `1 + 2 * 3 - 4`, the operand after `+` is `2 * 3`, and stops at the `-`. That has the
//! rank of `+`, so it joins the same chain: the tree is one chain of `1`, `+ (2 * 3)` and `- 4`. A long
//! sum therefore takes no recursion.

use dicevm_vm::arithmetic::Compare;

use super::Parser;
use super::block::If;
use super::mistakes::action_as_value;
use crate::catalog::Function;
use crate::syntax::cursor::{Gap, Lexeme};
use crate::syntax::lexer::{self, Token};
use crate::syntax::{Class, ExprId, ExprKind, Link, Name, Operator, Prefix, Rank};
use crate::{Claim, Code, Diagnostic, Span};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> ExprId {
        self.expression_start = self.span();
        if self.recovering {
            self.error_node(Vec::new())
        } else if let Some(formulas) = self.tree.rules.formulas {
            self.formula(formulas)
        } else if self.at_word("if") {
            self.nested(Self::if_as_value)
        } else if self.at_word("let") {
            self.nested(|this| {
                let start = this.span();
                match this.binding() {
                    Some((name, value)) => this.let_body(start, name, value),
                    None => this.error_node(Vec::new()),
                }
            })
        } else if self.at_repeat() {
            self.nested(Self::repeat)
        } else {
            self.operators(Rank::Or)
        }
    }

    fn if_as_value(&mut self) -> ExprId {
        let start = self.span();
        match self.either_if() {
            If::Value(value) => value,
            If::Action(_) => {
                self.report(action_as_value("if … do", start));
                self.add(start, ExprKind::Error(Vec::new()))
            }
        }
    }

    /// The rest of an `if` that has a value, after its condition.
    pub(super) fn conditional(&mut self, start: Span, condition: ExprId) -> ExprId {
        let then = self.after_keyword("then", "an `if` reads `if … then … else …`");
        let otherwise = self.after_keyword(
            "else",
            "every `if` needs a value for when it is false, such as `else 0`",
        );
        self.add(start, ExprKind::If { condition, then, otherwise })
    }

    pub(super) fn let_body(&mut self, start: Span, name: Name, value: ExprId) -> ExprId {
        let body = self.after_keyword("in", "inside an expression, `let` reads `let @x = … in …`");
        self.add(start, ExprKind::Let { name, value, body })
    }

    /// Takes a keyword that has to come next, and the expression after it.
    fn after_keyword(&mut self, keyword: &str, hint: &str) -> ExprId {
        if self.at_word(keyword) {
            self.cursor.bump(Class::Keyword);
            self.recovering = false;
        } else {
            self.fail(|this| {
                let expected = this.expected(&format!("`{keyword}`")).hint(hint);
                match this.token() {
                    Token::Word if this.cursor.next.gap != Gap::Line => {
                        expected.suggest(this.span(), this.text(), [keyword])
                    }
                    _ if keyword == "else" => expected
                        .fix("give 0 otherwise", &[(this.cursor.previous.after(), " else 0")]),
                    _ => expected,
                }
            });
        }
        self.expression()
    }

    /// Whether a count and then `#` or `x` come next.
    fn at_repeat(&self) -> bool {
        if self.token() != Token::Number || self.text().contains('.') {
            return false;
        }
        let after = self.cursor.text_after(self.cursor.next);
        if after.starts_with('#') {
            return true;
        }
        // These follow most numbers, and spare a look at the second token.
        if !self.tree.rules.x_repeats || after.starts_with(['d', '+', '-', ')']) {
            return false;
        }
        let second = self.cursor.second();
        second.gap != Gap::Line && self.is_times(second)
    }

    fn repeat(&mut self) -> ExprId {
        let count = self.number(Class::Number);
        let start = self.tree[count].span;
        // A `#` is read directly, since as a token it would start a comment.
        let is_hash = self.cursor.rest().starts_with('#');
        if !is_hash {
            self.cursor.resume();
            self.cursor.enter();
        }
        let mark = self.cursor.eat(1, Class::Repeat);
        self.cursor.resume();
        if !is_hash {
            self.warn_of_spaced_x(start, mark);
        }
        let body = self.expression();
        self.add(start, ExprKind::Repeat { count, body })
    }

    /// `6 x 2d6` repeats, as `6x2d6` does, but with spaces it looks like a product.
    fn warn_of_spaced_x(&mut self, count: Span, x: Span) {
        let (before, after) = (count.until(x), x.until(self.span()));
        let is_spaced = |gap: Span| gap.text(self.source).starts_with(char::is_whitespace);
        if !is_spaced(before) && !is_spaced(after) {
            return;
        }
        // The fix takes out the gap after the `x` too, unless there is a comment to keep.
        let has_only_spaces = before.to(after).text(self.source).trim().chars().count() == 1;
        let replaced = before.to(if has_only_spaces { after } else { x });
        self.report(
            Diagnostic::new(Code::SpacedRepeat, x, "this repeats the roll, and gives a list")
                .fix("to multiply", &[(x, "*")])
                .fix("to repeat", &[(replaced, "#")])
                .claiming(Claim::SameRoll),
        );
    }

    /// Whether a token starts with the `x` of a product or a repeat. The lexer reads the `xd` of
    /// `2xd6` as one word, so whatever follows the `x` in it has to start an operand.
    fn is_times(&self, lexeme: Lexeme) -> bool {
        if lexeme.token != Token::Word {
            return false;
        }
        let Some(rest) = self.cursor.text(lexeme).strip_prefix(['x', 'X']) else { return false };
        let is_die =
            rest.strip_prefix(['d', 'D']).is_some_and(|more| self.modifier_run(more).is_some());
        is_die
            || matches!(rest, "" | "s" | "S" | "B" | "G" | "W")
            || Function::named(rest).is_some()
    }

    /// The operator that comes next, and its length, which is 0 for the product in `2(3)`.
    fn infix(&self) -> Option<(Operator, usize)> {
        let next = self.cursor.next;
        let doubled = |sign| {
            self.tree.rules.per_die_arithmetic
                && lexer::token(self.cursor.text_after(next)).0 == sign
        };
        let doubled_len = || self.text().len() + lexer::token(self.cursor.text_after(next)).1;
        let operator = match next.token {
            _ if self.recovering => return None,
            Token::Word if self.at_word("or") => Operator::Or,
            Token::Word if self.at_word("and") => Operator::And,
            _ if self.at_new_line() => return None,
            Token::Plus if doubled(Token::Plus) => {
                return Some((Operator::AddToEach, doubled_len()));
            }
            Token::Minus if doubled(Token::Minus) => {
                return Some((Operator::SubtractFromEach, doubled_len()));
            }
            Token::Word if self.is_times(next) => return Some((Operator::Multiply, 1)),
            Token::OpenParen if next.gap == Gap::Touching && self.ends_in_factor() => {
                return Some((Operator::Multiply, 0));
            }
            Token::Compare(compare) => Operator::Compare(compare),
            Token::DoubleEqual => Operator::Compare(Compare::Equal),
            Token::Tally(compare) => Operator::Tally(compare),
            Token::Plus => Operator::Add,
            Token::Minus => Operator::Subtract,
            Token::Times => Operator::Multiply,
            Token::Slash => Operator::Divide,
            Token::SlashCaret => Operator::DivideUp,
            Token::Percent => Operator::Remainder,
            _ => return None,
        };
        Some((operator, self.text().len()))
    }

    /// Whether a touching `(` would multiply, as in `2(3)` and `(d6)(3)`. After a name, it calls.
    fn ends_in_factor(&self) -> bool {
        let previous = self.previous_text();
        previous.ends_with(|c: char| c.is_numeric() || c == ')') && !previous.starts_with('@')
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub(super) fn operators(&mut self, loosest: Rank) -> ExprId {
        let mut left = if loosest <= Rank::Not && self.at_word("not") {
            self.prefixed(Prefix::Not, Class::Keyword, |this| this.operators(Rank::Not))
        } else {
            self.unary()
        };
        while let Some((operator, _)) = self.infix()
            && operator.rank() >= loosest
        {
            left = self.chain(left, operator.rank());
        }
        left
    }

    /// Takes all the operators of one rank that follow `first`, each with its operand.
    fn chain(&mut self, first: ExprId, rank: Rank) -> ExprId {
        let mut links = Vec::new();
        while let Some((operator, len)) = self.infix()
            && operator.rank() == rank
        {
            if matches!(rank, Rank::Compare | Rank::Tally) && !links.is_empty() {
                self.fail(Self::chained_comparison);
                break;
            }
            links.push(self.link(operator, len));
        }
        self.add(self.tree[first].span, ExprKind::Chain(first, links))
    }

    /// Takes an operator of `len` bytes, and an operand that holds only tighter operators.
    fn link(&mut self, operator: Operator, len: usize) -> Link {
        let mut span = self.span().before();
        if len > 0 {
            self.cursor.enter();
            span = self.cursor.eat(len, Class::Infix(operator.rank()));
            self.cursor.resume();
        }
        let operand = match operator.rank() {
            Rank::Or => self.operators(Rank::And),
            Rank::And => self.operators(Rank::Not),
            Rank::Not | Rank::Compare => self.operators(Rank::Tally),
            Rank::Tally => self.operators(Rank::Sum),
            Rank::Sum => self.operators(Rank::Product),
            Rank::Product | Rank::Power => self.unary(),
        };
        Link { operator, span, operand }
    }

    fn prefixed(
        &mut self,
        prefix: Prefix,
        class: Class,
        operand: fn(&mut Self) -> ExprId,
    ) -> ExprId {
        self.nested(|this| {
            let start = this.cursor.bump(class);
            let operand = operand(this);
            this.add(start, ExprKind::Prefix(prefix, operand))
        })
    }

    /// An operand with any signs and any power. A power binds to the right, and before a sign.
    fn unary(&mut self) -> ExprId {
        match self.token() {
            Token::Minus => return self.prefixed(Prefix::Minus, Class::Prefix, Self::unary),
            Token::Plus => return self.prefixed(Prefix::Plus, Class::Prefix, Self::unary),
            _ => {}
        }
        let base = self.operand();
        if self.token() != Token::Caret || self.at_new_line() || self.recovering {
            return base;
        }
        self.nested(|this| {
            let link = this.link(Operator::Power, this.text().len());
            this.add(this.tree[base].span, ExprKind::Chain(base, vec![link]))
        })
    }
}
