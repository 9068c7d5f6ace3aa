//! Mistakes in the keywords of a block.
//!
//! A block in another language's spelling, such as `while @hp > 0 { … }`, is read as it was meant.
//! It gets one error, whose fix mends all its keywords.
//!
//! A missing `end` shows only at the end of the text, since each block takes the next `end` that
//! comes. So the text is then parsed again, knowing how many are missing, and that many blocks end
//! where their indentation says. Here the `if` does, and the `while` keeps its own `end`:
//!
//! ```text
//! while @hp > 0 do
//!   if d6 > 3 do
//!     @hp -= 1
//! end
//! ```

use dicevm_vm::arithmetic::Compare;

use super::Parser;
use super::block::{Owner, Surroundings, bare_expression};
use crate::diagnostic::quote;
use crate::syntax::cursor::{Gap, Lexeme};
use crate::syntax::lexer::Token;
use crate::syntax::{Body, Class, Edge, ExprId, ExprKind, Operator, Statement};
use crate::{Claim, Code, Diagnostic, Edit, Fix, Span};

const OTHER_ENDS: [&str; 6] = ["endif", "endwhile", "endfor", "done", "fi", "wend"];
const OTHER_ELSE_IFS: [&str; 3] = ["elif", "elseif", "elsif"];
const FOR_READS: &str = "a `for` reads `for @i in 1..5 do … end`";

/// What one parse finds out too late, and a second can use.
#[derive(Default)]
pub(super) struct Hindsight {
    /// How many blocks have no `end`.
    pub missing_ends: usize,
    /// The start of each `do` that was read as an operand, and belongs to the block before it.
    pub own_dos: Vec<u32>,
}

/// A block that is being parsed.
pub(super) struct Opened {
    pub keyword: Span,
    /// The keyword that the next `do` belongs to: the first, or the `if` of an `else if`.
    pub head: Span,
    /// Of the keyword's line.
    pub indent: u32,
    /// Whether its actions start lines that are indented no more than that.
    is_flat: bool,
    pub has_braces: bool,
    /// Whether it is an `if` that has had no `else` yet.
    pub is_on_first_arm: bool,
    /// Whether it has been found to stop without its `end`.
    pub lacks_end: bool,
    /// Whether its body has been read as an operand. The text will then be parsed again.
    pub has_lost_body: bool,
    /// Whether its first line has an error that has been reported.
    is_broken: bool,
    /// Its first wrong or missing keyword, and the edits that mend them all.
    mistake: Option<Box<Diagnostic>>,
    edits: Vec<Edit>,
}

impl Opened {
    pub fn at(keyword: Lexeme) -> Self {
        Self {
            keyword: keyword.span,
            head: keyword.span,
            indent: keyword.indent,
            is_flat: false,
            has_braces: false,
            is_on_first_arm: false,
            lacks_end: false,
            has_lost_body: false,
            is_broken: false,
            mistake: None,
            edits: Vec::new(),
        }
    }

    fn note(&mut self, mistake: Diagnostic, span: Span, text: &str) {
        self.mistake.get_or_insert(Box::new(mistake));
        self.edit(span, text);
    }

    fn edit(&mut self, span: Span, text: &str) {
        self.edits.push(Edit { span, text: text.into() });
    }
}

impl Parser<'_> {
    /// Takes the next token in place of a keyword, and notes that.
    fn take_as(&mut self, keyword: &str, class: Class, hint: &str, opened: &mut Opened) {
        let found = quote(self.span().text(self.source));
        let message = format!("expected `{keyword}`, and found {found}");
        let mistake = Diagnostic::new(Code::Expected, self.span(), message).hint(hint);
        let space = |lexeme: Lexeme| {
            let is_apart = matches!(lexeme.token, Token::End | Token::Semicolon);
            if lexeme.gap == Gap::Touching && !is_apart { " " } else { "" }
        };
        let text = [space(self.cursor.next), keyword, space(self.cursor.second())].concat();
        opened.note(mistake, self.span(), &text);
        self.cursor.bump(class);
    }

    /// Takes the next token, which does not belong here, and notes that.
    fn take_needless(&mut self, hint: &str, opened: &mut Opened) {
        let message = format!("{} is not needed here", quote(self.span().text(self.source)));
        let mistake = Diagnostic::new(Code::Expected, self.span(), message).hint(hint);
        opened.note(mistake, self.cursor.previous.after().to(self.span()), "");
        self.cursor.bump(Class::Invalid);
    }

    /// After the condition of an `if`: whether actions follow, with or without their `do`.
    pub(super) fn at_arm(&mut self) -> bool {
        if self.recovering && self.do_is_on_this_line() {
            self.skip_to_do();
        }
        if self.at_word("then") {
            return self.are_actions(self.cursor.second());
        }
        self.note_do_as_operand();
        self.at_word("do")
            || (!self.recovering && matches!(self.token(), Token::OpenBrace | Token::Colon))
            || self.are_actions(self.cursor.next)
            || (!self.recovering && self.do_is_on_this_line())
    }

    /// Whether a token starts what can only be actions. A `let` does if one follows before an `in`.
    fn are_actions(&self, first: Lexeme) -> bool {
        const MAX_TOKENS: usize = 64;
        if !self.is_word(first, "let") {
            return self.starts_sure_action(first);
        }
        // What looks like a comment may be a repeat, as in `3#d6`, and hide the `in`.
        let goes_on = |one: &Lexeme| {
            let is_keyword = ["in", "do", "else"].iter().any(|word| self.is_word(*one, word));
            !is_keyword && !self.cursor.text_after(*one).starts_with('#')
        };
        let ahead = self.cursor.tokens_from(first).take(MAX_TOKENS);
        ahead.take_while(goes_on).any(|one| self.starts_sure_action(one))
    }

    pub(super) fn do_is_on_this_line(&self) -> bool {
        const MAX_TOKENS: usize = 32;
        let on_line = |one: &Lexeme| {
            one.gap != Gap::Line && one.token != Token::Semicolon && !self.is_word(*one, "then")
        };
        let ahead = self.cursor.tokens_from(self.cursor.next).take(MAX_TOKENS);
        ahead.take_while(on_line).any(|one| self.is_word(one, "do"))
    }

    fn skip_to_do(&mut self) {
        let is_opener = |this: &Self| this.at_word("do") || this.at_word("then");
        while !self.at_statement_end() && self.cursor.next.gap != Gap::Line && !is_opener(self) {
            self.cursor.bump(Class::Invalid);
        }
    }

    /// In `while @hp > do … end`, the block is first read as the operand that is missing. Where a `do`
    /// is then wanted, this notes for the second parse that that one is no operand.
    fn note_do_as_operand(&mut self) -> bool {
        let Some(last) = self.last_operand.map(|id| &self.tree[id]) else { return false };
        let was_operand = matches!(last.kind, ExprKind::Do { .. })
            && last.span.end == self.cursor.previous.end
            && !self.at_word("do");
        if was_operand {
            self.found.own_dos.push(last.span.start);
        }
        was_operand
    }

    /// Whether a `do` comes next that starts an operand.
    pub(super) fn at_do_block(&self) -> bool {
        self.at_word("do") && self.known.own_dos.binary_search(&self.span().start).is_err()
    }

    /// For anything else where a `do` has to be.
    pub(super) fn missing_do(&mut self, opened: &mut Opened) {
        let (open, hint) = (Class::Block(Edge::Open), "actions stand between `do` and `end`");
        if self.note_do_as_operand() {
            self.fail(|this| this.expected("`do`"));
            // There is no body to read, and no `end` to miss.
            return opened.has_lost_body = true;
        } else if self.recovering {
            // This is no place for an error, so the rest of the line is skipped.
        } else if self.at_word("then") {
            let hint = "`then` chooses a value; actions stand between `do` and `end`";
            return self.take_as("do", open, hint, opened);
        } else if matches!(self.token(), Token::OpenBrace | Token::Colon) {
            opened.has_braces = self.token() == Token::OpenBrace;
            return self.take_as("do", open, hint, opened);
        } else if self.at_statement_end() || self.cursor.next.gap == Gap::Line || self.at_action() {
            let message = format!("this {} has no `do`", quote(opened.head.text(self.source)));
            let mistake = Diagnostic::new(Code::Expected, opened.head, message).hint(hint);
            return opened.note(mistake, self.cursor.previous.after(), " do");
        } else {
            self.fail(|this| match this.token() {
                Token::Word => this.expected("`do`").suggest(this.span(), this.text(), ["do"]),
                _ => this.unexpected_after_operand(),
            });
        }
        self.skip_to_do();
        if self.at_word("do") || self.at_word("then") {
            self.cursor.bump(open);
        } else {
            opened.is_broken = true;
        }
    }

    /// Takes the `in` of a `for`.
    pub(super) fn keyword_in(&mut self, opened: &mut Opened) {
        if self.at_word("in") {
            self.cursor.bump(Class::Keyword);
        } else if !self.recovering
            && (self.token() == Token::Compare(Compare::Equal) || self.at_word("from"))
        {
            self.take_as("in", Class::Keyword, FOR_READS, opened);
        } else {
            self.fail(|this| this.expected("`in`").hint(FOR_READS));
        }
    }

    /// Takes the `..` of a `for`.
    pub(super) fn dots(&mut self, opened: &mut Opened, first: ExprId) {
        if self.recovering {
            return;
        }
        if self.token() == Token::Dots {
            self.cursor.bump(Class::Range);
            if self.cursor.next.gap == Gap::Touching && matches!(self.text(), "." | "=") {
                self.take_needless("`..` includes both ends", opened);
            }
        } else if self.at_word("to") || matches!(self.text(), "," | "…") {
            let mistake = self.expected("`..`").hint(FOR_READS);
            let before = self.cursor.previous;
            self.cursor.bump(Class::Range);
            opened.note(mistake, before.until(self.span()), "..");
        } else {
            self.fail(|this| {
                let (expected, first) = (this.expected("`..`").hint(FOR_READS), &this.tree[first]);
                match &first.kind {
                    ExprKind::Chain(_, links) if links[0].operator == Operator::Subtract => {
                        expected.fix("write the range with `..`", &[(links[0].span, "..")])
                    }
                    ExprKind::Dice(_) | ExprKind::Name { .. } => expected
                        .hint("a `for` counts through a range; `map` visits the entries of a pool")
                        .fix("to turn that many times", &[(first.span.before(), "1..")]),
                    _ => expected.fix("to turn that many times", &[(first.span.before(), "1..")]),
                }
            });
        }
    }

    pub(super) fn skip_brace_before_else(&mut self, opened: &mut Opened) {
        if opened.has_braces && self.token() == Token::CloseBrace {
            let second = self.cursor.second();
            if self.is_word(second, "else") || self.is_any_word(second, &OTHER_ELSE_IFS) {
                opened.edit(self.span().to(second.span.before()), "");
                self.cursor.bump(Class::Invalid);
            }
        }
    }

    /// Takes `elif` or the like, or `else:`, and says whether a condition follows.
    pub(super) fn misspelt_else(&mut self, opened: &mut Opened) -> Option<bool> {
        let has_condition = self.is_any_word(self.cursor.next, &OTHER_ELSE_IFS);
        if !has_condition && !self.at_else_label() {
            return None;
        }
        let (keyword, edge) =
            if has_condition { ("else if", Edge::Close) } else { ("else", Edge::Middle) };
        let hint = "an `if` reads `if … do … else if … do … else … end`";
        self.take_as(keyword, Class::Block(edge), hint, opened);
        self.recovering = false;
        Some(has_condition)
    }

    /// Skips the `{` of `else {`, or the like. A `do` there would be a value, which no arm has.
    pub(super) fn skip_opener_after_else(&mut self, opened: &mut Opened) {
        let is_opener = self.at_word("do")
            || self.at_word("then")
            || self.token() == Token::Colon
            || (opened.has_braces && self.token() == Token::OpenBrace);
        if is_opener && self.cursor.next.gap != Gap::Line {
            self.take_needless("the actions follow `else` directly", opened);
        }
    }

    /// The value in `if … do 1 else 0`, at its `else`.
    pub(super) fn value_in_arm(&self, body: &Body) -> Option<ExprId> {
        let [only] = &body.statements[..] else { return None };
        bare_expression(only).filter(|_| self.at_word("else"))
    }

    /// The rest of `if … do 1 else 0 end`, from its `else`.
    pub(super) fn conditional_with_do(
        &mut self,
        start: Span,
        condition: ExprId,
        then: ExprId,
        opened: Opened,
    ) -> ExprId {
        let keyword = self.trimmed(self.tree[condition].span.until(self.tree[then].span));
        self.cursor.bump(Class::Keyword);
        let otherwise = self.expression();
        let id = self.add(start, ExprKind::If { condition, then, otherwise });
        let mut edits = vec![(keyword, "then")];
        if self.at_word("end") && self.cursor.next.indent >= opened.indent {
            edits.push((self.described_to.max(self.cursor.previous).after().to(self.span()), ""));
            self.cursor.bump(Class::Invalid);
        }
        let mistake = Diagnostic::new(Code::Expected, keyword, "an `if` with a value needs `then`")
            .hint("`do` starts actions, such as `@hp -= 1`");
        let is_plain = self.cursor.text_of(keyword).eq_ignore_ascii_case("do");
        self.diagnostics.push(if is_plain { mistake.fix("use `then`", &edits) } else { mistake });
        id
    }

    fn trimmed(&self, span: Span) -> Span {
        let text = span.text(self.source);
        let start = span.range().end - text.trim_start().len();
        Span::new(start, start + text.trim().len())
    }

    /// Whether the next token ends the innermost body, rightly or not.
    pub(super) fn at_body_end(&self) -> bool {
        let Surroundings { owner, in_arm, in_brackets, in_braces, .. } = self.around;
        let next = self.cursor.next;
        owner.is_some()
            && match next.token {
                Token::End => true,
                Token::CloseBrace => in_brackets || in_braces,
                Token::CloseParen | Token::Comma => in_brackets,
                Token::Label => in_arm && self.at_else_label(),
                Token::Word if self.at_word("end") || self.is_any_word(next, &OTHER_ENDS) => true,
                _ => in_arm && (self.at_word("else") || self.is_any_word(next, &OTHER_ELSE_IFS)),
            }
    }

    /// Whether to take it that the block's `end` is missing here. That is never so in the first parse.
    pub(super) fn seems_closed(
        &self,
        opened: &mut Opened,
        owner: Owner,
        so_far: &[Statement],
    ) -> bool {
        if self.known.missing_ends == 0 {
            return false;
        }
        let (next, at_end) = (self.cursor.next, self.at_body_end());
        let starts_line = next.gap == Gap::Line;
        if starts_line && next.indent > opened.indent {
            return false;
        }
        let is_level = starts_line && next.indent == opened.indent;
        let is_in_place = match owner {
            Owner::Value => so_far.last().is_none_or(|last| bare_expression(last).is_none()),
            Owner::Arm | Owner::Plain => self.at_action() || (so_far.is_empty() && !starts_line),
        };
        opened.is_flat |= is_level && so_far.is_empty() && !opened.is_broken;
        opened.lacks_end = if starts_line && !is_level {
            true
        } else {
            !at_end && (!is_in_place || (is_level && !opened.is_flat))
        };
        opened.lacks_end
    }

    /// Takes a block's `end`, and reports what was wrong with its keywords.
    pub(super) fn end(&mut self, mut opened: Opened, outer: Surroundings) {
        let close = Class::Block(Edge::Close);
        let hint = "every block closes with `end`";
        let at_other_end = self.is_any_word(self.cursor.next, &OTHER_ENDS)
            || (opened.has_braces && self.token() == Token::CloseBrace);
        if self.has_given_up || opened.has_lost_body {
            return;
        } else if opened.lacks_end || !(at_other_end || self.at_word("end")) {
            self.missing_end(&mut opened, outer);
        } else if at_other_end {
            self.take_as("end", close, hint, &mut opened);
        } else {
            self.cursor.bump(close);
            if self.cursor.next.gap != Gap::Line
                && self.is_any_word(self.cursor.next, &["if", "while", "for"])
                && self.ends_action(self.cursor.second())
            {
                self.take_needless(hint, &mut opened);
            }
        }
        (self.recovering, self.last_operand) = (false, None);
        if let Some(mut mistake) = opened.mistake {
            let title = match &opened.edits[..] {
                [only] if only.text.is_empty() => "remove it".into(),
                [only] if only.span.start == only.span.end => format!("add `{}`", only.text.trim()),
                [only] => format!("use `{}`", only.text.trim()),
                _ => "mend the block's keywords".into(),
            };
            mistake.fixes.push(Fix { title, edits: opened.edits, claim: Claim::Nothing });
            self.diagnostics.push(*mistake);
        }
    }

    fn missing_end(&mut self, opened: &mut Opened, outer: Surroundings) {
        const MAX_INDENT: u32 = 80;
        self.found.missing_ends += 1;
        self.known.missing_ends = self.known.missing_ends.saturating_sub(1);
        if opened.is_broken {
            return;
        }
        let message = format!("this {} has no `end`", quote(opened.keyword.text(self.source)));
        let mut mistake = Diagnostic::new(Code::Unclosed, opened.keyword, message);
        if self.at_word("else") && !outer.in_arm {
            mistake = mistake.hint("an `if` has one `else`, which comes last");
        }
        let last = self.described_to.max(self.cursor.previous);
        let has_comment = last != self.cursor.previous || self.cursor.next.comments.is_some();
        let last = self.cursor.next.comments.map_or(last, |(_, comment)| comment);
        let text = if has_comment || self.cursor.line_start > opened.keyword.start {
            format!("\n{}end", " ".repeat(opened.indent.min(MAX_INDENT) as usize))
        } else {
            " end".into()
        };
        let before_semicolon = text == " end" && self.cursor.text_of(last) == ";";
        let place = if before_semicolon { last.before() } else { last.after() };
        opened.note(mistake.label("it starts here"), place, &text);
    }
}
