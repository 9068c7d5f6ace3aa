//! Modifiers that a tool lacks, or does not allow where they stand, and what would put them right.

use super::lexer::leading;
use super::modifier::Subject;
use super::{Read, Reader};
use crate::diagnostic::quote;
use crate::formulas::{Comparisons, Meaning, Spelling};
use crate::ir::{Compare, End};
use crate::syntax::{Modifier, Operation, Rule, Score, Sides};
use crate::{Code, Diagnostic, Span};

impl Reader<'_, '_> {
    /// For another tool's word, which this one may have a word of its own for.
    pub fn foreign_modifier(
        &mut self,
        (word, own): (&str, Option<&str>),
        subject: &Subject<'_>,
    ) -> Diagnostic {
        let after = &self.rest()[word.len()..];
        // It is only the start of some longer word.
        if after.starts_with(char::is_alphabetic) && self.tool.modifier(after).is_none() {
            return self.unknown_modifier();
        }
        // In `(1d4)d6`, the `d` is no drop.
        if word == "d" && subject.sides.is_none() && !self.tool.computed_terms {
            return self.lacks(self.ahead(word.len()), "computed count");
        }
        let Some(spelling) = own.and_then(|own| self.tool.modifier(own)) else {
            return self.respelt(word.len(), own);
        };
        let has_number = after.starts_with(|c: char| c.is_ascii_digit() || "<>=".contains(c));
        let default = self.default_number(spelling.meaning, subject).filter(|_| !has_number);
        let default = default.filter(|_| spelling.meaning.needs_number());
        let own =
            own.map(|own| format!("{own}{}", default.map_or(String::new(), |n| n.to_string())));
        self.respelt(word.len(), own.as_deref())
    }

    /// The number that a modifier most often has.
    fn default_number(&self, meaning: Meaning, subject: &Subject<'_>) -> Option<i64> {
        let faces = subject.sides.and_then(|sides| match *sides {
            Sides::Written(sides) => Some((1, self.parser.tree.literal(sides)?)),
            _ => sides.extreme_faces(),
        });
        let (bottom, top) = (faces.map(|faces| faces.0), faces.map(|faces| faces.1));
        match meaning {
            Meaning::OnSelectors(Operation::Keep | Operation::Drop) | Meaning::Call => Some(1),
            Meaning::OnSelectors(Operation::Explode | Operation::AddOne)
            | Meaning::Count(End::Highest) => top,
            Meaning::Bound(_) | Meaning::Margin => None,
            _ => bottom,
        }
    }

    pub fn unknown_modifier(&mut self) -> Diagnostic {
        let word = leading(self.rest(), |c| c.is_alphabetic() || c == '!');
        let span = self.ahead(word.len());
        let words: Vec<_> = self.tool.modifiers.iter().map(|one| quote(one.doc.word)).collect();
        let unknown = Diagnostic::new(
            Code::UnknownModifier,
            span,
            format!("unknown modifier {}", quote(word)),
        )
        .hint(format!("{} has {}", self.tool.tool, words.join(", ")));
        match self.tool.advantage && matches!(word, "adv" | "dis") {
            true => unknown.fix("put a space before it", &[(span.before(), " ")]),
            false => unknown,
        }
    }

    /// For a modifier that needs a number, a selector or a compare point, and has none.
    pub fn incomplete(
        &mut self,
        spelling: &Spelling,
        word: Span,
        subject: &Subject<'_>,
    ) -> Diagnostic {
        let span = word.to(self.previous());
        let message = format!("{} needs a number", quote(self.text(span)));
        let incomplete = Diagnostic::new(Code::IncompleteModifier, span, message)
            .hint(format!("for example `{}`", spelling.doc.example));
        let operator = match (spelling.meaning, self.text(span)) {
            // What follows is meant as its number, in a form that it does not take.
            _ if self.rest().starts_with(['<', '>', '=', '(', '-']) => return incomplete,
            // Alone, these leave open whether to pick by rank or by value.
            (Meaning::OnSelectors(_), "k" | "p") => return incomplete,
            (Meaning::OnSelectors(_), written) if written.ends_with(['<', '>']) => {
                return incomplete;
            }
            (Meaning::OnSelectors(_) | Meaning::Call | Meaning::Failure, _) => "",
            _ => "=",
        };
        let is_rank = self.text(span).ends_with(['h', 'l']) && span != word;
        match self
            .default_number(spelling.meaning, subject)
            .map(|number| if is_rank { 1 } else { number })
        {
            Some(number) => {
                let point = format!("{operator}{number}");
                incomplete
                    .fix(format!("use `{}{point}`", self.text(span)), &[(span.after(), &point)])
            }
            None => incomplete,
        }
    }

    pub fn point_without_number(&mut self, operator: Span) -> Diagnostic {
        let spaces = leading(self.rest(), |c| c == ' ').len();
        let missing =
            Diagnostic::new(Code::IncompleteModifier, operator, "this compare point has no number");
        match spaces {
            0 => missing.hint(format!("for example `{}4`", self.text(operator))),
            _ => missing.fix("remove the space", &[(self.ahead(spaces), "")]),
        }
    }

    /// For `>=3`, `<=3` or `=3`, where a selector has only `>3`, `<3` and `3`.
    pub fn no_such_selector(&mut self, compare: Compare, len: usize) -> Diagnostic {
        let digits = leading(&self.rest()[len..], |c| c.is_ascii_digit());
        let own = digits.parse::<u32>().ok().and_then(|number| match compare {
            Compare::AtLeast => Some(format!(">{}", number.checked_sub(1)?)),
            Compare::AtMost => Some(format!("<{}", number.checked_add(1)?)),
            Compare::Equal => Some(number.to_string()),
            Compare::NotEqual | Compare::Less | Compare::Greater => None,
        });
        self.respelt(len + digits.len(), own.as_deref())
    }

    /// For `5d10>7`, where a count needs its word.
    pub fn bare_target(&mut self, subject: &Subject<'_>) -> Diagnostic {
        let (_, len) = self.peek();
        let refusal = self.lacks(self.ahead(len), "bare target");
        let counts = |one: &&Spelling| one.meaning == Meaning::Count(End::Highest);
        match self.tool.modifiers.iter().find(counts) {
            Some(Spelling { doc, .. }) => {
                let entries = if subject.sides.is_some() { "dice" } else { "members" };
                refusal.fix(format!("to count {entries}"), &[(self.ahead(0), doc.word)])
            }
            None => refusal,
        }
    }

    /// Refuses a modifier that a group, a coin or a Fate die does not take.
    pub fn check_subject(&self, spelling: &Spelling, sides: Option<&Sides>) -> Read<()> {
        use Meaning::*;
        let counts_with_words = self.tool.comparisons == Comparisons::InModifiers;
        let subject = match (sides, spelling.meaning) {
            (None, Select { .. } | Count(_) | Failure | Sort(_) | Critical(_)) => return Ok(()),
            (None, OnSelectors(Operation::Keep | Operation::Drop)) => return Ok(()),
            (None, _) => "a group",
            (Some(Sides::Coin), Call) => return Ok(()),
            (Some(Sides::Coin), _) => "a coin",
            (Some(_), Call) => "a die",
            (Some(Sides::Fudge(_)), Select { .. } | Redraw { adds_dice: false, .. }) => {
                return Ok(());
            }
            (Some(Sides::Fudge(_)), _) if counts_with_words => "a Fate die",
            (Some(_), _) => return Ok(()),
        };
        let word = spelling.doc.word;
        let message = format!("in {}, {subject} cannot take `{word}`", self.tool.tool);
        Err(Diagnostic::new(Code::NotInDialect, self.ahead(word.len()), message).into())
    }

    /// Refuses a modifier where the tool's documentation leaves its effect open.
    pub fn check_after(&self, modifier: Modifier, subject: &Subject<'_>) -> Read<()> {
        let Modifier { rule, span } = modifier;
        let earlier =
            |wanted: fn(Rule) -> bool| subject.modifiers.iter().find(|one| wanted(one.rule));
        let refusal = |problem: &str| {
            let message = format!("{} {problem}", quote(self.text(span)));
            Diagnostic::new(Code::NotInDialect, span, message)
        };
        let counts_with_words = self.tool.comparisons == Comparisons::InModifiers;
        let refusal = match rule {
            Rule::Select { count: Some(count), .. }
                if counts_with_words && self.parser.tree.literal(count) == Some(0) =>
            {
                refusal("has no sure meaning").hint("keep or drop at least one, or leave it out")
            }
            Rule::Redraw { .. } | Rule::Min(_) | Rule::Max(_) => {
                let Some(score) = earlier(scores_dice) else { return Ok(()) };
                refusal("changes dice that have been counted, which has no sure meaning")
                    .related(score.span, "they are counted")
                    .fix(
                        "put it before the count",
                        &[(score.span.before(), self.text(span)), (span, "")],
                    )
            }
            _ if rule.counts() => {
                let Some(first) = earlier(Rule::counts) else { return Ok(()) };
                self.second_count(
                    refusal("is a second count").related(first.span, "the first is"),
                    span,
                )
            }
            Rule::Score(Score::Margin { .. }) => {
                let is_margin = |rule| matches!(rule, Rule::Score(Score::Margin { .. }));
                let Some(first) = earlier(is_margin) else { return Ok(()) };
                refusal("is a second margin").related(first.span, "the first is")
            }
            _ => return Ok(()),
        };
        Err(refusal.into())
    }

    /// Failures after successes were most likely meant to be taken off.
    fn second_count(&self, refusal: Diagnostic, second: Span) -> Diagnostic {
        let deduct = self.tool.modifiers.iter().find(|one| one.meaning == Meaning::Deduct);
        match (self.tool.modifier(self.text(second)), deduct) {
            (Some(own @ Spelling { meaning: Meaning::Count(End::Lowest), .. }), Some(deduct)) => {
                let point = &self.text(second)[own.doc.word.len()..];
                refusal.fix(
                    "to take failures off",
                    &[(second, &format!("{}{point}", deduct.doc.word))],
                )
            }
            _ => refusal,
        }
    }
}

fn scores_dice(rule: Rule) -> bool {
    rule.counts() || matches!(rule, Rule::Score(Score::Deduct(_) | Score::SubtractFace(_)))
}
