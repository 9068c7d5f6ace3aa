//! `var` and assignments, and the ways in which other languages spell them.

use dicevm_vm::arithmetic::Compare;

use super::Parser;
use super::block::Owner;
use crate::diagnostic::quote;
use crate::syntax::cursor::{Gap, Lexeme};
use crate::syntax::lexer::{self, Token};
use crate::syntax::{Assignment, Class, ExprId, ExprKind, Name, Prefix, Rank, StatementKind};
use crate::{Code, Diagnostic, Span};

/// What may follow the name in an assignment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Right(Assignment),
    /// `=`, which compares.
    Equals,
    /// `*=` and the like.
    Compound,
    /// `++` or `--`.
    Step(Assignment),
}

impl Parser<'_> {
    pub(super) fn var(&mut self) -> Option<StatementKind> {
        self.refuse_in_dialect(self.span());
        self.cursor.bump(Class::Keyword);
        let name = self.declared_name()?;
        self.vars.get_or_insert_default().insert(name.text.clone());
        if self.ends_action(self.cursor.next) && self.token() != Token::Compare(Compare::Equal) {
            self.fail(|this| {
                this.expected("`=` and a first value")
                    .hint("the first value fixes the type of a `var`")
                    .fix("start at 0", &[(name.span.after(), " = 0")])
            });
        }
        self.equals();
        Some(StatementKind::Var { name, value: self.expression() })
    }

    /// A name that is being declared. A word that only lacks its `@` is reported, and taken.
    pub(super) fn declared_name(&mut self) -> Option<Name> {
        if self.token() != Token::Word || self.cursor.next.gap == Gap::Line || self.at_word("in") {
            return self.name();
        }
        let rest = self.cursor.text_from(self.cursor.next);
        let word = &rest[..lexer::name_length(rest)];
        self.cursor.enter();
        let span = self.cursor.eat(word.len(), Class::Invalid);
        self.cursor.resume();
        let message = format!("expected a name, and found {}", quote(word));
        self.report(
            Diagnostic::new(Code::Expected, span, message)
                .fix("names start with `@`", &[(span.before(), "@")]),
        );
        Some(Name { text: format!("@{word}").into(), span })
    }

    /// The operator after a name, and its length, if it could be that of an assignment.
    fn spelling_after(&self, name: Lexeme) -> Option<(Spelling, usize)> {
        let operator = self.cursor.after(name);
        let (len, rest) = (self.cursor.text(operator).len(), self.cursor.text_after(operator));
        let (has_equals, (second, second_len)) = (rest.starts_with('='), lexer::token(rest));
        let sum =
            if operator.token == Token::Plus { Assignment::Add } else { Assignment::Subtract };
        Some(match operator.token {
            _ if operator.gap == Gap::Line => return None,
            Token::Colon if has_equals => (Spelling::Right(Assignment::Set), len + 1),
            Token::Plus | Token::Minus if has_equals => (Spelling::Right(sum), len + 1),
            Token::Plus | Token::Minus
                if second == operator.token
                    && self.ends_action(self.cursor.after(self.cursor.after(operator))) =>
            {
                (Spelling::Step(sum), len + second_len)
            }
            Token::Times | Token::Slash | Token::SlashCaret | Token::Percent | Token::Caret
                if has_equals =>
            {
                (Spelling::Compound, len + 1)
            }
            Token::Compare(Compare::Equal) => (Spelling::Equals, len),
            _ => return None,
        })
    }

    /// How the assignment that starts at a token is spelt, if one does.
    fn assignment_at(&self, name: Lexeme) -> Option<(Spelling, usize)> {
        if name.token != Token::Name {
            return None;
        }
        let (spelling, len) = self.spelling_after(name)?;
        let is_var = self.vars.as_ref().is_some_and(|vars| vars.contains(self.cursor.text(name)));
        let is_assignment = match spelling {
            // Where a roll may stand, `@x = 1` compares, and `@x++` adds the next line.
            Spelling::Equals | Spelling::Step(_) => {
                is_var || matches!(self.around.owner, Some(Owner::Plain | Owner::Arm))
            }
            // After a space, this starts a description.
            Spelling::Right(Assignment::Set) if self.tree.rules.trailing_words => {
                is_var || self.around.in_block || self.cursor.after(name).gap == Gap::Touching
            }
            Spelling::Right(_) | Spelling::Compound => true,
        };
        is_assignment.then_some((spelling, len))
    }

    pub(super) fn at_assignment(&self) -> bool {
        self.assignment_at(self.cursor.next).is_some()
    }

    /// Whether an action starts at the next token, or may.
    pub(super) fn at_action(&self) -> bool {
        self.is_any_word(self.cursor.next, &["let", "if", "var", "while", "for"])
            || self.at_assignment()
    }

    /// Whether an action starts at a token, and no expression could.
    pub(super) fn starts_sure_action(&self, first: Lexeme) -> bool {
        self.is_any_word(first, &["var", "while", "for"])
            || (first.token == Token::Name
                && matches!(
                    self.spelling_after(first),
                    Some((Spelling::Right(_) | Spelling::Compound, _))
                ))
    }

    /// Whether an action would be over at this token.
    pub(super) fn ends_action(&self, lexeme: Lexeme) -> bool {
        lexeme.gap == Gap::Line
            || matches!(lexeme.token, Token::End | Token::Semicolon | Token::CloseBrace)
            || self.is_any_word(lexeme, &["end", "else"])
    }

    pub(super) fn assignment(&mut self) -> Option<StatementKind> {
        let (spelling, len) = self.assignment_at(self.cursor.next)?;
        let name = self.name()?;
        self.cursor.enter();
        let operator_span = self.cursor.eat(len, Class::Define);
        self.cursor.resume();
        let is_var = self.vars.as_ref().is_some_and(|vars| vars.contains(&name.text));
        let written = self.cursor.text_of(operator_span);
        let mistake =
            |message: String| Diagnostic::new(Code::BadAssignment, operator_span, message);
        let no_such = || mistake(format!("there is no `{written}`"));
        let (operator, value) = match spelling {
            Spelling::Right(operator) => {
                self.refuse_in_dialect(operator_span);
                (operator, self.expression())
            }
            // For any other name, the resolver has a better error.
            Spelling::Equals if !is_var => (Assignment::Set, self.expression()),
            Spelling::Equals => {
                // What is meant is in doubt, so the value's type is not checked.
                let value = self.expression();
                self.report(self.offer_both(
                    mistake("`=` does not assign to a `var`".into()),
                    operator_span,
                    value,
                ));
                (Assignment::Set, self.error_node(vec![value]))
            }
            Spelling::Compound => {
                let value = self.expression();
                self.report(self.spell_out(no_such(), &name, operator_span, self.tree[value].span));
                (Assignment::Set, self.error_node(vec![value]))
            }
            Spelling::Step(operator) => {
                let (gap, text) = (name.span.after(), format!(" {} 1", operator.symbol()));
                let title = format!("use `{}`", text.trim());
                self.report(no_such().fix(title, &[(gap.to(operator_span), &text)]));
                (operator, self.error_node(Vec::new()))
            }
        };
        Some(StatementKind::Assign { name, operator, operator_span, value })
    }

    /// Adds the fixes for `@x = 1`. Among actions, a comparison would be an error too.
    fn offer_both(&self, mistake: Diagnostic, operator: Span, value: ExprId) -> Diagnostic {
        let mistake = mistake.fix("to assign", &[(operator, ":=")]);
        let value = &self.tree[value];
        let needs_brackets = match &value.kind {
            ExprKind::If { .. } | ExprKind::Let { .. } | ExprKind::Prefix(Prefix::Not, _) => true,
            ExprKind::Chain(_, links) => {
                links.iter().any(|link| link.operator.rank() == Rank::Compare)
            }
            _ => false,
        };
        let edits = [(operator, "=="), (value.span.before(), "("), (value.span.after(), ")")];
        match self.around.owner {
            Some(Owner::Plain | Owner::Arm) => mistake,
            _ => mistake.fix("to compare", &edits[..if needs_brackets { 3 } else { 1 }]),
        }
    }

    /// Adds the fix that makes `@x := @x * 2` of `@x *= 2`.
    fn spell_out(
        &self,
        mistake: Diagnostic,
        name: &Name,
        operator: Span,
        value: Span,
    ) -> Diagnostic {
        let symbol = self.cursor.text_of(operator).trim_end_matches('=');
        let start = format!(":= {} {symbol}", name.text);
        let mistake = mistake.hint("the assignments are `:=`, `+=` and `-=`");
        if value.text(self.source).chars().all(|c| c.is_alphanumeric() || "@_.".contains(c)) {
            mistake.fix("spell it out", &[(operator, &start)])
        } else {
            let edits = [(operator, &*start), (value.before(), "("), (value.after(), ")")];
            mistake.fix("spell it out", &edits)
        }
    }

    /// Whether a word comes next and then an assignment's operator, as in `hp -= 1`.
    pub(super) fn at_assignment_to_word(&self) -> bool {
        let rest = self.cursor.text_from(self.cursor.next);
        self.token() == Token::Word && {
            let after = rest[lexer::name_length(rest)..].trim_start_matches([' ', '\t']);
            [":=", "+=", "-="].iter().any(|operator| after.starts_with(operator))
        }
    }
}
