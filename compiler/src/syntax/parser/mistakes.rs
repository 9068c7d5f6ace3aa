//! Works out what went wrong where the parser is stuck, and what would put it right.

use super::{Enclosure, Parser};
use crate::catalog::KEYWORDS;
use crate::diagnostic::quote;
use crate::syntax::ExprKind;
use crate::syntax::cursor::Gap;
use crate::syntax::lexer::{self, Token};
use crate::{Claim, Code, Diagnostic, Span};

/// For the keyword or the operator of an action, inside an expression.
pub(super) fn action_as_value(word: &str, span: Span) -> Diagnostic {
    Diagnostic::new(
        Code::Misplaced,
        span,
        format!("`{word}` makes a statement, which has no value"),
    )
    .hint("give it a line of its own; `do … end` can hold such lines, and then a value")
}

fn missing(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::MissingOperand, span, message)
}

pub(super) fn stray_character(text: &str, span: Span) -> Diagnostic {
    let code_point = text.chars().next().map_or(0, u32::from);
    let message = format!("stray character {} (U+{code_point:04X})", quote(text));
    let stray = Diagnostic::new(Code::StrayCharacter, span, message);
    match text {
        "&" | "|" => stray.hint("the words are `and` and `or`"),
        _ => stray.hint("other text goes in a description, `[…]`, or after `#`"),
    }
}

impl Parser<'_> {
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        if self.at_statement_end() || self.cursor.next.gap == Gap::Line {
            return Diagnostic::new(
                Code::Expected,
                self.cursor.previous,
                format!("expected {what} after this"),
            );
        }
        // A word's token holds only its letters, which would make `d6` a `d`.
        let span = match self.token() {
            Token::Word => {
                let rest = self.cursor.text_from(self.cursor.next);
                self.span().to(self.cursor.span_from_next(lexer::name_length(rest)))
            }
            _ => self.span(),
        };
        let found = quote(span.text(self.source));
        Diagnostic::new(Code::Expected, span, format!("expected {what}, and found {found}"))
    }

    /// For a token that is wrong wherever it stands.
    fn bad_token(&self) -> Option<Diagnostic> {
        let (span, text) = (self.span(), self.text());
        let line = self.cursor.text_from(self.cursor.next);
        let unclosed = |what: &str, open: usize, closer: &str| {
            let end = self
                .cursor
                .span_from_next(line[..lexer::line_length(line)].trim_end().len())
                .after();
            Diagnostic::new(
                Code::Unclosed,
                self.cursor.span_from_next(open),
                format!("unclosed {what}"),
            )
            .label("it starts here")
            .fix("close it", &[(end, closer)])
        };
        Some(match (self.token(), text) {
            (Token::Description(_), _) if text.starts_with("[[") => self.inline_roll(),
            (Token::Description(false), _) => unclosed("description", 1, "]"),
            (Token::BlockComment(_), _) => unclosed("comment", 2, " */"),
            (Token::Stray, "]") => {
                Diagnostic::new(Code::Unmatched, span, "unmatched closing square bracket")
                    .fix("remove it", &[(span, "")])
            }
            (Token::Stray, ".") if self.cursor.previous.text(self.source).starts_with('@') => {
                Diagnostic::new(Code::BadNumber, span, "a name has no dots")
            }
            (Token::Stray, ".") => Diagnostic::new(Code::BadNumber, span, "malformed number")
                .hint("a number has at most one dot, with digits on both sides, as in `0.5`"),
            (Token::Stray, "@") => {
                Diagnostic::new(Code::StrayCharacter, span, "`@` needs a name after it")
                    .hint("a name starts with a letter or `_`, as in `@bonus`")
            }
            (Token::Dots, _) => Diagnostic::new(Code::BadNumber, span, "a range has no place here")
                .hint("`..` belongs in a `for`, a row of a `table` or a list of faces, as in `d{3..8}`"),
            (Token::Colon, _) if line.starts_with(":=") => {
                action_as_value(":=", self.cursor.span_from_next(2))
            }
            (Token::Colon, _) => {
                Diagnostic::new(Code::StrayCharacter, span, "stray character `:`").hint(
                    "a label starts its line, begins with a letter, and holds letters, digits, \
                     spaces, `_` and `-`",
                )
            }
            // This is a modifier in the wrong place, which the caller explains.
            (Token::Stray, "!") => return None,
            (Token::Stray, _) => stray_character(text, span),
            _ => return None,
        })
    }

    /// For `[[2d6]]`, which the lexer reads as the description `[[2d6]` and a stray `]`.
    fn inline_roll(&self) -> Diagnostic {
        let (text, after) = (self.text(), self.cursor.text_after(self.cursor.next));
        let message = "`[[…]]` belongs to a chat program, not to the roll";
        let diagnostic = |span| Diagnostic::new(Code::ChatSyntax, span, message);
        if !text.ends_with(']') || !after.starts_with(']') {
            return diagnostic(self.span()).hint("write the roll without the square brackets");
        }
        let open = self.cursor.span_from_next(2);
        let close = self
            .cursor
            .span_from_next(text.len() - 1)
            .until(self.cursor.span_from_next(text.len() + 1).after());
        diagnostic(open.to(close))
            .fix("leave the brackets out", &[(open, ""), (close, "")])
            .claiming(Claim::SameAsInChat)
    }

    /// For the `/roll` of `/roll 2d6`, or the like.
    fn chat_command(&self) -> Option<Diagnostic> {
        let line = self.cursor.text_from(self.cursor.next);
        let command = line.strip_prefix(['/', '!', '.'])?;
        let word =
            &command[..command.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(command.len())];
        let known = ["r", "roll", "gr", "gmroll", "br", "dice"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word));
        let roll = command[word.len()..].trim_start_matches(' ');
        let span = self.cursor.span_from_next(1 + word.len());
        known.then(|| {
            Diagnostic::new(
                Code::ChatSyntax,
                span,
                format!("{} is a chat command, not part of the roll", quote(&line[..=word.len()])),
            )
            .fix("leave it out", &[(self.cursor.span_from_next(line.len() - roll.len()), "")])
            .claiming(Claim::SameAsInChat)
        })
    }

    /// Whether the next token starts what would be a modifier, if it touched a term.
    pub(super) fn at_modifier(&self) -> bool {
        let rest = self.cursor.text_from(self.cursor.next);
        self.modifier_word(rest).is_some_and(|(_, len)| {
            let numbered =
                |run| rest[run..].starts_with(|c: char| c.is_ascii_digit() || "!<>=".contains(c));
            !rest[len..].starts_with(char::is_alphabetic)
                || self.modifier_run(rest).is_some_and(numbered)
        })
    }

    /// For a token that stands where an operand has to start.
    pub(super) fn missing_operand(&self) -> Diagnostic {
        self.chat_command()
            .or_else(|| self.bad_token())
            .or_else(|| self.word_for_operand())
            .or_else(|| self.operator_for_operand())
            .unwrap_or_else(|| self.nothing_for_operand())
    }

    /// Whether the last thing consumed is an operator. The `=` of a definition is not one.
    fn after_operator(&self) -> bool {
        let previous = self.cursor.previous.text(self.source);
        let is_symbol =
            previous.ends_with(|c: char| !c.is_alphanumeric() && !"({,;:])}\"".contains(c));
        (is_symbol && previous != "=") || previous.eq_ignore_ascii_case("x")
    }

    /// An unknown word, a keyword, a modifier or a description.
    fn word_for_operand(&self) -> Option<Diagnostic> {
        let span = self.span();
        let at_keyword = KEYWORDS.iter().any(|doc| self.at_word(doc.word));
        Some(
            if self.at_assignment_to_word()
                || self.token() == Token::Word && !at_keyword && !self.at_modifier()
            {
                self.unknown_word()
            } else if self.is_any_word(self.cursor.next, &["var", "while", "for", "given"])
                && !self.starts_line_after_operator()
            {
                action_as_value(&self.text().to_lowercase(), span)
            } else if self.at_word("if") || self.at_word("let") || self.at_word("not") {
                missing(span, format!("{} needs brackets here", quote(self.text())))
                    .hint("for example `1 + (if d6 > 3 then 2 else 0)`")
            } else if self.at_modifier() {
                Diagnostic::new(
                    Code::MisplacedModifier,
                    span,
                    "this modifier has no dice before it",
                )
                .hint("a modifier comes after its dice, as in `4d6kh3` or `2d6!`")
            } else if let Token::Description(_) = self.token() {
                missing(span, "a description needs a roll before it")
                    .hint("for example `2d6 [fire]`")
            } else {
                return None;
            },
        )
    }

    fn starts_line_after_operator(&self) -> bool {
        self.cursor.next.gap == Gap::Line && self.after_operator()
    }

    fn operator_for_operand(&self) -> Option<Diagnostic> {
        let (span, before, text) = (self.span(), self.cursor.previous, quote(self.text()));
        let (previous, after_operator) = (before.text(self.source), self.after_operator());
        let is_assignment = self.cursor.next.gap == Gap::Touching
            && matches!((previous, self.text()), ("+" | "-", "="))
            && self
                .last_operand
                .is_some_and(|id| matches!(self.tree[id].kind, ExprKind::Name { .. }));
        let touches_comparison = self.cursor.next.gap == Gap::Touching
            && (previous == "=" || (after_operator && "<>=".contains(previous)));
        Some(match self.token() {
            Token::Compare(_) if is_assignment => {
                action_as_value(&format!("{previous}="), before.to(span))
            }
            Token::Compare(_) if touches_comparison => self.no_such_comparison(before.to(span)),
            Token::Compare(_) | Token::DoubleEqual | Token::Tally(_) if !after_operator => {
                missing(span, "this comparison has nothing to test")
                    .hint("put dice before it, as in `5d10>=8`")
            }
            Token::Times
            | Token::Slash
            | Token::SlashCaret
            | Token::Percent
            | Token::Caret
            | Token::Compare(_) => {
                if after_operator {
                    missing(before.to(span), "two operators in a row")
                        .fix(format!("remove {text}"), &[(span, "")])
                } else {
                    missing(span, format!("the operator {text} has no left operand"))
                        .hint("put a roll or a number before it")
                }
            }
            _ => return None,
        })
    }

    /// The operand is simply left out, as before a comma, a closing bracket or the end.
    fn nothing_for_operand(&self) -> Diagnostic {
        const EXAMPLE: &str = "a roll or a number goes here, such as `d6` or `3`";
        let (span, before) = (self.span(), self.cursor.previous);
        let previous = before.text(self.source);
        if self.after_operator() {
            return missing(
                before,
                format!("the operator {} has no right operand", quote(previous)),
            )
            .label("a roll or a number has to follow")
            .hint("add one, or remove the operator");
        }
        match (self.token(), self.enclosure) {
            (_, Enclosure::Commas) if previous == ":" => {
                missing(before, "this row has no value").hint(EXAMPLE)
            }
            (Token::Comma | Token::CloseParen | Token::CloseBrace, Enclosure::Commas) => {
                let comma = if self.token() == Token::Comma { span } else { before };
                missing(comma, "a group member or an argument is missing beside this comma")
                    .fix("remove the comma", &[(comma, "")])
            }
            (Token::CloseParen | Token::CloseBrace, Enclosure::None) => self.unmatched(),
            _ if self.at_statement_end() && !previous.is_empty() => {
                missing(before, format!("expected a roll or a number after {}", quote(previous)))
                    .hint(EXAMPLE)
            }
            _ => missing(
                span,
                format!("expected a roll or a number, and found {}", quote(self.text())),
            )
            .hint(EXAMPLE),
        }
    }

    pub(super) fn no_such_comparison(&self, span: Span) -> Diagnostic {
        let text = span.text(self.source);
        let unknown = Diagnostic::new(
            Code::IncompleteModifier,
            span,
            format!("no such compare operator: {}", quote(text)),
        );
        match text {
            "=>" | "=<" | "><" => {
                unknown.fix("turn it round", &[(span, &text.chars().rev().collect::<String>())])
            }
            _ => unknown.hint("they are `=`, `<>`, `<`, `<=`, `>` and `>=`"),
        }
    }

    pub(super) fn chained_comparison(&self) -> Diagnostic {
        Diagnostic::new(Code::Ambiguous, self.span(), "comparisons cannot be chained")
            .hint("name the roll with `let`, and join two comparisons with `and`")
    }

    fn unmatched(&self) -> Diagnostic {
        let what = if self.token() == Token::CloseParen { "parenthesis" } else { "brace" };
        Diagnostic::new(Code::Unmatched, self.span(), format!("unmatched closing {what}"))
            .fix("remove it", &[(self.span(), "")])
    }

    /// For a token that is neither the closer of the open bracket nor a comma in it.
    pub(super) fn unclosed(&self, opener: Span, closer: Token) -> Diagnostic {
        let (what, closer) = match (closer, self.enclosure) {
            (Token::CloseBrace, _) => ("group", "}"),
            (_, Enclosure::Commas) => ("call", ")"),
            _ => ("parenthesis", ")"),
        };
        match self.token() {
            Token::CloseParen | Token::CloseBrace => Diagnostic::new(
                Code::Unmatched,
                self.span(),
                format!("mismatched brackets: expected `{closer}`"),
            )
            .related(opener, "the bracket opens")
            .fix(format!("use `{closer}`"), &[(self.span(), closer)]),
            _ if self.at_fresh_statement() || self.at_start_of_body() => {
                Diagnostic::new(Code::Unclosed, opener, format!("unclosed {what}"))
                    .label(format!("this has no `{closer}`"))
                    .fix("close it", &[(self.cursor.previous.after(), closer)])
            }
            _ => self.unexpected_after_operand(),
        }
    }

    fn at_start_of_body(&self) -> bool {
        let second = self.cursor.second();
        self.at_word("do") && (second.gap == Gap::Line || self.starts_sure_action(second))
    }

    /// For a token that follows a whole operand, and is no operator.
    pub(super) fn unexpected_after_operand(&self) -> Diagnostic {
        if let Some(diagnostic) = self.bad_token() {
            return diagnostic;
        }
        let (span, gap) = (self.span(), self.cursor.previous.until(self.span()));
        let is_touching = gap.start == gap.end;
        if matches!(self.token(), Token::CloseParen | Token::CloseBrace) {
            self.unmatched()
        } else if self.token() == Token::Comma {
            Diagnostic::new(Code::StrayCharacter, span, "a comma belongs in a group or a call").hint(
                "`;` parts two rolls; a number has no thousands mark, and its decimal mark is `.`",
            )
        } else if !is_touching
            && (self.at_operand() || self.at_text())
            && self.enclosure == Enclosure::Commas
        {
            let message = "group members and arguments need a comma between them";
            Diagnostic::new(Code::MissingOperator, span, message)
                .fix("add one", &[(gap.before(), ",")])
        } else if let Some(diagnostic) = self.misjoined(gap) {
            diagnostic
        } else if self.at_operand() {
            Diagnostic::new(
                Code::MissingOperator,
                span,
                "two operands with no operator between them",
            )
            .fix("to add them", &[(span.before(), "+ ")])
        } else if self.at_modifier() && (is_touching || self.token() != Token::Word) {
            Diagnostic::new(Code::MisplacedModifier, span, "this modifier has no dice before it")
                .hint("modifiers touch a dice term, or a group such as `{2d6+d8}kh2`")
        } else if let Token::Text(_) = self.token() {
            Diagnostic::new(Code::MissingOperator, span, "a text cannot follow a value")
                .hint("a description goes in `[…]`, and a label before a `:`")
        } else if self.token() == Token::Word && !self.at_word("then") && !self.at_word("else") {
            self.loose_words()
        } else {
            self.expected("an operator or the end of the roll")
        }
    }

    /// For a token that was probably meant as part of the operand before the gap.
    fn misjoined(&self, gap: Span) -> Option<Diagnostic> {
        let operand = &self.tree[self.last_operand?];
        if operand.span.end != gap.start {
            None
        } else if gap.start == gap.end {
            self.wrongly_touching(&operand.kind)
        } else if gap.text(self.source).trim().is_empty() {
            self.wrongly_spaced(&operand.kind, gap)
        } else {
            None
        }
    }

    /// Such as `1e3` and `d@sides`.
    fn wrongly_touching(&self, operand: &ExprKind) -> Option<Diagnostic> {
        let span = self.span();
        Some(match operand {
            ExprKind::Integer(_) | ExprKind::Real(_) if self.at_word("e") => {
                Diagnostic::new(Code::BadNumber, span, "numbers have no exponent form")
                    .hint("write `1000` or `10^3`")
            }
            ExprKind::Dice(_) if self.token() == Token::Name && self.after_letter() => {
                Diagnostic::new(Code::MissingOperator, span, "a name in a term needs brackets")
                    .fix_around("bracket it", "(", span, ")")
            }
            _ => return None,
        })
    }

    /// Such as `4d6 kh3`, `4 d6`, `4d6kh 3` and `@n d6`.
    fn wrongly_spaced(&self, operand: &ExprKind, gap: Span) -> Option<Diagnostic> {
        let span = self.span();
        let at_die = self.token() == Token::Word && self.at_die() && self.at_operand();
        Some(match operand {
            ExprKind::Dice(_) | ExprKind::Group { .. } if self.at_modifier() => {
                let message = "a modifier has to touch its dice";
                let spaced = Diagnostic::new(Code::MisplacedModifier, span, message)
                    .fix("remove the space", &[(gap, "")]);
                if self.at_operand() {
                    spaced.fix("to add another roll", &[(gap, " + ")])
                } else {
                    spaced
                }
            }
            ExprKind::Integer(_) | ExprKind::Paren(_) if at_die => {
                Diagnostic::new(Code::MissingOperator, gap.to(span), "a count has to touch its die")
                    .fix("remove the space", &[(gap, "")])
            }
            ExprKind::Dice(_) if self.token() == Token::Number && self.after_letter() => {
                Diagnostic::new(Code::MissingOperator, span, "a number in a term has to touch it")
                    .fix("remove the space", &[(gap, "")])
                    .fix("to add the number", &[(gap, " + ")])
            }
            ExprKind::Name { name, .. } if at_die => {
                Diagnostic::new(Code::MissingOperator, span, "a name as a count needs brackets")
                    .fix("bracket it", &[(name.span.before(), "("), (gap, ")")])
            }
            _ => return None,
        })
    }

    fn after_letter(&self) -> bool {
        self.previous_text().ends_with(char::is_alphabetic)
    }

    fn loose_words(&self) -> Diagnostic {
        let rest = self.cursor.text_from(self.cursor.next);
        let ends = |c: char| {
            "\n\r;#[+".contains(c) || (self.enclosure != Enclosure::None && ",)}".contains(c))
        };
        let span = self
            .cursor
            .span_from_next(rest[..rest.find(ends).unwrap_or(rest.len())].trim_end().len());
        self.offer_brackets(
            Diagnostic::new(Code::LooseWords, span, "a description needs brackets"),
            span,
        )
    }
}
