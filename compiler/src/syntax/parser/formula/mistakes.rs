//! Works out what went wrong where a formula is stuck, and what the tool would have in its place.

use super::Reader;
use super::lexer::{self, Piece, leading, unpaired};
use crate::catalog::Function;
use crate::diagnostic::quote;
use crate::formulas::{Comparisons, References, starts_with_word};
use crate::syntax::lexer::{line_length, name_length, starts_macro};
use crate::syntax::parser::mistakes::stray_character;
use crate::syntax::{ExprId, ExprKind};
use crate::{Code, Diagnostic, Span};

impl Reader<'_, '_> {
    pub fn lacks(&self, span: Span, what: &str) -> Diagnostic {
        Diagnostic::new(Code::NotInDialect, span, format!("{} has no {what}", self.tool.tool))
    }

    /// For the next `len` bytes, which the tool lacks or writes in another way.
    pub fn respelt(&mut self, len: usize, own: Option<&str>) -> Diagnostic {
        let (span, written) = (self.ahead(len), quote(&self.rest()[..len]));
        let refusal = self.lacks(span, &written);
        match own {
            Some(own) => refusal.fix(format!("use `{own}`"), &[(span, own)]),
            None => refusal,
        }
    }

    /// For a capital in the next `len` bytes. The fix lowers the rest of the term too.
    pub fn wrong_case(&mut self, len: usize) -> Diagnostic {
        let term = leading(self.rest(), |c| c.is_ascii_alphanumeric() || "<>%".contains(c));
        let message = format!("{} reads a term only in lower case", self.tool.tool);
        Diagnostic::new(Code::NotInDialect, self.ahead(len), message)
            .fix("use lower case", &[(self.ahead(term.len()), &term.to_ascii_lowercase())])
    }

    /// For what comes next, if only the tool itself can run it.
    pub fn chat_only(&mut self) -> Option<Diagnostic> {
        let rest = self.rest();
        let is_field = rest.strip_prefix("{{").is_some_and(|inside| {
            let name = leading(inside, |c| c.is_alphanumeric() || " _-".contains(c));
            name.starts_with(char::is_alphabetic)
                && !self.starts_die(name)
                && inside[name.len()..].starts_with('=')
        });
        let fits = |&(start, _): &(&str, &str)| {
            rest.starts_with(start) && (start != "#" || starts_macro(rest))
        };
        let field = is_field.then_some(("{{", "a field of a roll template"));
        let (start, what) = field.or_else(|| self.tool.chat_only.iter().copied().find(fits))?;
        let len = start.len() + name_length(&rest[start.len()..]);
        Some(self.needs_tool(self.ahead(len), what))
    }

    fn needs_tool(&self, span: Span, what: &str) -> Diagnostic {
        let message = format!("this is {what}, which only {} can run", self.tool.tool);
        Diagnostic::new(Code::ChatSyntax, span, message).hint(match self.tool.inline_rolls {
            true => "paste just one roll, such as one `[[…]]`",
            false => "write the roll out, with numbers or inputs in place of the character's",
        })
    }

    pub fn unknown_command(&self, word: &str) -> Diagnostic {
        let commands: Vec<_> = self.tool.commands.iter().map(|(word, _)| quote(word)).collect();
        let message =
            format!("{} is not a command that just rolls in {}", quote(word), self.tool.tool);
        Diagnostic::new(Code::ChatSyntax, self.ahead(word.len()), message).hint(format!(
            "those are {}; any other needs the chat, a character or a game system",
            commands.join(", ")
        ))
    }

    /// For `!rrr 3 1d20+5 15`.
    pub fn counted_repeats(&mut self, word: &str) -> Diagnostic {
        let rest = self.rest();
        let mut parts = rest[word.len()..line_length(rest)].split_whitespace();
        let [count, roll, target] = ["N", "roll", "DC"].map(|name| parts.next().unwrap_or(name));
        let standard = format!("count(repeat({count}, {roll}), >= {target})");
        self.needs_tool(self.ahead(word.len()), "a counted repeat")
            .hint(format!("in `standard`, write {}", quote(&standard)))
    }

    pub fn unknown_function(&mut self, word: &str) -> Diagnostic {
        let (span, arguments) = (self.ahead(word.len()), &self.rest()[word.len() + "(".len()..]);
        let refusal = self.lacks(span, &format!("function {}", quote(word)));
        let keep = match word.to_ascii_lowercase().as_str() {
            "max" => "kh1",
            "min" => "kl1",
            _ if self.tool.functions.is_empty() || Function::named(word).is_some() => {
                return refusal;
            }
            _ => {
                let known = self.tool.functions.iter().copied();
                return refusal
                    .hint("a game system's own functions cannot be run here")
                    .suggest(span, word, known);
            }
        };
        let Some(len) = unpaired(arguments, '(', ')') else { return refusal };
        let (open, close) = if self.tool.sets { ("(", ")") } else { ("{", "}") };
        let closer = self.parser.cursor.span_ahead(word.len() + "(".len() + len, ")".len());
        let opener = self.ahead(word.len() + "(".len());
        refusal.fix("keep one of a group", &[(opener, open), (closer, &format!("{close}{keep}"))])
    }

    /// For something that opens with the next `len` bytes, and is not closed on its line.
    pub fn unclosed(&mut self, what: &str, len: usize, closer: &str) -> Diagnostic {
        let rest = self.rest();
        let end = self.ahead(rest[..line_length(rest)].trim_end().len()).after();
        let unclosed = Diagnostic::new(Code::Unclosed, self.ahead(len), format!("unclosed {what}"))
            .label("it starts here");
        // Any notation after it would be closed in with it.
        match rest[len..line_length(rest)].contains(['+', '*', '/', ')', ']']) {
            true => unclosed,
            false => unclosed.fix("close it", &[(end, closer)]),
        }
    }

    /// For what stands where a closing bracket has to.
    pub fn not_closed(&mut self, opener: Span, closer: Piece) -> Diagnostic {
        let (what, closer) = match closer {
            Piece::CloseParen => ("parenthesis", ")"),
            Piece::CloseBrace => ("group", "}"),
            _ => ("inline roll", "]]"),
        };
        match self.peek().0 {
            Piece::End | Piece::CloseParen | Piece::CloseBrace | Piece::CloseInline => {
                Diagnostic::new(Code::Unclosed, opener, format!("unclosed {what}"))
                    .label(format!("this has no `{closer}`"))
                    .fix("close it", &[(self.previous().after(), closer)])
            }
            _ => self.unexpected_after_operand(),
        }
    }

    /// For what stands where an operand has to start.
    pub fn missing_operand(&mut self) -> Diagnostic {
        let (rest, (piece, len)) = (self.rest(), self.peek());
        let (span, before) = (self.ahead(len), self.previous());
        let missing = |span, message: String| {
            Diagnostic::new(Code::MissingOperand, span, message)
                .hint("a roll or a number goes here, such as `1d6` or `3`")
        };
        match piece {
            Piece::End if self.text(before).is_empty() => missing(span, "expected a roll".into()),
            Piece::End => missing(
                before,
                format!("expected a roll or a number after {}", quote(self.text(before))),
            ),
            Piece::OpenBrace => {
                self.lacks(span, "groups in braces").hint("a set is written `(1d6, 1d8)kh1`")
            }
            Piece::OpenInline => {
                self.lacks(span, "inline rolls").hint("`[[…]]` can only wrap a whole roll")
            }
            _ if name_length(rest) > 0 => {
                let word = &rest[..name_length(rest)];
                let reference = match self.tool.references {
                    References::Braces => "an attribute is written `@{name}`",
                    References::Paths | References::Names => "an input starts with `@`",
                };
                Diagnostic::new(
                    Code::LooseWords,
                    self.ahead(word.len()),
                    format!("unknown word {}", quote(word)),
                )
                .hint(format!("{reference}, and a comment comes after the roll"))
            }
            Piece::Other => stray_character(&rest[..len], span),
            _ => missing(
                span,
                format!("expected a roll or a number, and found {}", quote(&rest[..len])),
            ),
        }
    }

    /// For what follows a whole operand, and is no operator and no comment.
    pub fn unexpected_after_operand(&mut self) -> Diagnostic {
        if let Some(known) = self.chat_only().or_else(|| self.stray_part_of_term()) {
            return known;
        }
        let (rest, (piece, len)) = (self.rest(), self.peek());
        let (span, touches) = (self.ahead(len), !self.is_spaced);
        let after_reference = self.text(self.previous()).starts_with(['@', '?']);
        let is_reference = matches!(piece, Piece::At | Piece::Attribute | Piece::Prompt);
        let may_be_modifier = piece == Piece::Letter || rest.starts_with('!');
        match piece {
            _ if touches && (is_reference || (after_reference && may_be_modifier)) => {
                let span = if is_reference { span } else { self.previous() };
                self.needs_tool(span, "a reference that supplies notation")
                    .hint("a reference becomes an input, which holds a whole number; write the notation in its place")
            }
            Piece::CloseParen | Piece::CloseBrace | Piece::CloseInline => {
                Diagnostic::new(Code::Unmatched, span, "unmatched closing bracket")
                    .fix("remove it", &[(span, "")])
            }
            Piece::OpenParen if touches => self
                .lacks(span, "product without a `*`")
                .fix("to multiply", &[(span.before(), "*")]),
            Piece::Operator(_) | Piece::Compare(_) => {
                self.lacks(span, "arithmetic on `[[…]]`").hint("`[[…]]` can only wrap a whole roll")
            }
            _ if may_be_modifier && touches && self.starts_modifier(rest) => Diagnostic::new(
                Code::MisplacedModifier,
                span,
                "this modifier has no dice before it",
            )
            .hint("a modifier touches its dice, and comes before any label"),
            _ if is_reference
                || self.at_operand()
                || matches!(piece, Piece::OpenBrace | Piece::OpenInline) =>
            {
                Diagnostic::new(
                    Code::MissingOperator,
                    span,
                    "two operands with no operator between them",
                )
                .fix("to add them", &[(span.before(), "+ ")])
            }
            _ if name_length(rest) > 0 => {
                let span = self.ahead(name_length(rest));
                let (message, mark) = match self.tool.trailing_words {
                    true => ("a comment comes last, after a space", " "),
                    false => ("a comment needs a `#` before it", "# "),
                };
                Diagnostic::new(Code::LooseWords, span, message)
                    .fix("as a comment", &[(span.before(), mark)])
            }
            _ => stray_character(&rest[..len], span),
        }
    }

    fn starts_modifier(&self, text: &str) -> bool {
        self.tool.modifier(text).is_some() || self.tool.foreign_modifier(text).is_some()
    }

    /// For `4d6 kh3` and `1d10 x 10`, which a tool would read as a roll and a comment.
    pub fn stray_part_of_term(&mut self) -> Option<Diagnostic> {
        let (rest, gap) = (self.rest(), self.previous().until(self.ahead(0)));
        let letters = leading(rest, |c| c.is_ascii_alphabetic() || c == '!');
        let after = &rest[letters.len()..];
        let span = self.ahead(letters.len());
        let is_times = starts_with_word(letters, "x")
            && self.starts_operand(rest[1..].trim_start_matches(' '));
        if is_times {
            let x = self.ahead("x".len());
            let message = format!("in {}, `x` does not multiply", self.tool.tool);
            return Some(
                Diagnostic::new(Code::MisplacedModifier, x, message)
                    .fix("to multiply", &[(x, "*")]),
            );
        }
        // Words such as `for` and `dice` start with a modifier too, but have no number.
        let has_number = matches!(lexer::piece(after).0, Piece::Number | Piece::Compare(_));
        let is_modifier =
            self.starts_modifier(letters) && !self.starts_die(rest) && letters.len() <= 3;
        let is_whole = has_number || matches!(letters, "!" | "!!" | "kh" | "kl");
        (self.is_spaced && is_modifier && is_whole && !letters.starts_with(char::is_uppercase))
            .then(|| {
                Diagnostic::new(Code::MisplacedModifier, span, "a modifier has to touch its dice")
                    .fix("remove the space", &[(gap, "")])
            })
    }

    /// For a comparison of `left`, whose expressions start at `first_expr`, in a tool that has only
    /// targets.
    pub fn no_comparisons(&mut self, left: ExprId, first_expr: usize) -> Diagnostic {
        let (rest, (_, len)) = (self.rest(), self.peek());
        let spaces = leading(&rest[len..], |c| c == ' ').len();
        let (operator, open) = (&rest[..len], self.span_of(left).before());
        let (span, replaced) =
            (self.ahead(len), self.previous().after().to(self.ahead(len + spaces)));
        let as_group = |refusal: Diagnostic, title: &str, opener: &str, closer: &str| {
            refusal.fix(title, &[(open, opener), (replaced, &format!("{closer}{operator}"))])
        };
        if self.tool.comparisons != Comparisons::InclusiveTargets {
            return as_group(self.lacks(span, "comparisons"), "to test the total", "{", "}cs");
        }
        let message = format!("in {}, a target has to touch dice or a group", self.tool.tool);
        let refusal = Diagnostic::new(Code::Ambiguous, span, message);
        let tree = &self.parser.tree;
        let mut counts = tree.exprs[first_expr..].iter().filter_map(|expr| match &expr.kind {
            ExprKind::Dice(dice) => Some(dice.count.and_then(|count| tree.literal(count))),
            _ => None,
        });
        match (counts.next(), counts.next()) {
            (None | Some(Some(1)), None) => as_group(refusal, "to test the total", "{", "}"),
            _ => {
                let refusal = as_group(refusal, "to test the total", "{[[", "]]}");
                as_group(refusal, "to test each die", "{", "}")
            }
        }
    }
}
