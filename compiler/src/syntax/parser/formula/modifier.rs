//! The modifiers of a formula. A tool's table gives each word its [`Meaning`].

use super::lexer::Piece;
use super::{Read, Reader};
use crate::diagnostic::quote;
use crate::formulas::{Comparisons, Meaning, Spelling};
use crate::ir::{Compare, End};
use crate::syntax::parser::modifier::{MAX_MODIFIERS, too_many_modifiers};
use crate::syntax::{Class, ExprId, Modifier, Operation, Point, Rule, Score, Selector, Sides};
use crate::{Claim, Code, Diagnostic, Span};

/// The term or the group whose modifiers are being read.
pub(super) struct Subject<'s> {
    /// `None` for a group.
    pub sides: Option<&'s Sides>,
    /// Those so far.
    pub modifiers: Vec<Modifier>,
}

impl Reader<'_, '_> {
    pub fn modifiers(&mut self, sides: Option<&Sides>) -> Read<Vec<Modifier>> {
        let mut subject = Subject { sides, modifiers: Vec::new() };
        loop {
            let start = self.ahead(0);
            let rule = match self.spelling(&subject)? {
                // Character sheets put these after a group, and the caller warns of them.
                Some(Spelling { meaning: Meaning::Critical(_), .. }) if sides.is_none() => break,
                Some(spelling) => self.modifier(spelling, &mut subject)?,
                None if self.at_target() => Some(self.target(&subject)?),
                None => break,
            };
            let Some(rule) = rule else { continue };
            let modifier = Modifier { rule, span: start.to(self.previous()) };
            self.check_after(modifier, &subject)?;
            self.append_modifiers(&mut subject.modifiers, vec![modifier])?;
        }
        Ok(subject.modifiers)
    }

    pub fn append_modifiers(&self, list: &mut Vec<Modifier>, more: Vec<Modifier>) -> Read<()> {
        list.extend(more);
        list.get(MAX_MODIFIERS).map_or(Ok(()), |last| Err(too_many_modifiers(last.span).into()))
    }

    /// The modifier word that touches, if one does. Any other word that touches is an error.
    fn spelling(&mut self, subject: &Subject<'_>) -> Read<Option<&'static Spelling>> {
        let rest = self.rest();
        let is_comparison =
            self.tool.comparisons == Comparisons::OfTotals && rest.starts_with("!=");
        if is_comparison || !rest.starts_with(|c: char| c.is_alphabetic() || c == '!') {
            return Ok(None);
        }
        let own = self.tool.modifier(rest);
        let own_len = own.map_or(0, |own| own.doc.word.len());
        match (own, self.tool.foreign_modifier(rest)) {
            (_, Some(foreign)) if foreign.0.len() > own_len => {
                Err(self.foreign_modifier(foreign, subject).into())
            }
            (None, _) => Err(self.unknown_modifier().into()),
            (Some(own), _) if !self.tool.ignores_case && !rest.starts_with(own.doc.word) => {
                Err(self.wrong_case(own_len).into())
            }
            (Some(own), _) => Ok(Some(own)),
        }
    }

    /// Reads a modifier from its word on. `None` for one that adds nothing to the list.
    fn modifier(&mut self, spelling: &Spelling, subject: &mut Subject<'_>) -> Read<Option<Rule>> {
        self.check_subject(spelling, subject.sides)?;
        let word = self.eat(spelling.doc.word.len(), Class::Modifier);
        let incomplete = |this: &mut Self| this.incomplete(spelling, word, subject);
        Ok(Some(match spelling.meaning {
            Meaning::Explode { compound, penetrate } => {
                Rule::Explode { compound, penetrate, point: self.point_or_face()? }
            }
            Meaning::Redraw { adds_dice, once } => {
                let (quota, point) = self.quota_and_point()?;
                if point.is_none() && matches!(subject.sides, Some(Sides::Fudge(_))) {
                    return Err(incomplete(self).into());
                }
                Rule::Redraw { adds_dice, once, quota, point }
            }
            Meaning::OnPoints(operation) => {
                let selector = Selector::Value(self.point_or_face()?);
                Rule::Pick { operation, selector, is_apart: false }
            }
            Meaning::OnSelectors(operation) => {
                let selector = self.selector()?.ok_or_else(|| incomplete(self))?;
                self.check_can_stop(operation, selector, word)?;
                Rule::Pick { operation, selector, is_apart: subject.modifiers.is_empty() }
            }
            Meaning::Select { keep, end } => {
                Rule::Select { keep, end, count: self.argument(Class::Modifier)? }
            }
            Meaning::Bound(end) => match self.argument(Class::Modifier)? {
                Some(bound) if end == End::Lowest => Rule::Min(bound),
                Some(bound) => Rule::Max(bound),
                None if self.is_bare_bound() => {
                    let message =
                        format!("{} does nothing without a number", quote(self.text(word)));
                    let example = format!("for example `{}`", spelling.doc.example);
                    self.warn(Diagnostic::new(Code::NoEffect, word, message).hint(example));
                    return Ok(None);
                }
                None => return Err(incomplete(self).into()),
            },
            Meaning::Critical(end) => Rule::Critical { end, point: self.point_or_face()? },
            Meaning::Sort(first) => Rule::Sort(Some(first)),
            Meaning::Failure => {
                let failure = self.point_or_face()?.ok_or_else(|| incomplete(self))?;
                self.add_failure(failure, word, &mut subject.modifiers)?;
                return Ok(None);
            }
            Meaning::Count(_) | Meaning::Call => {
                let success = self.point_or_face()?.ok_or_else(|| incomplete(self))?;
                Rule::Target { success, failure: None }
            }
            Meaning::Parity { odd } => Rule::Score(Score::Parity { odd }),
            Meaning::Deduct => match self.point_or_face()? {
                None if !self.follows_successes(subject) => return Err(incomplete(self).into()),
                point => Rule::Score(Score::Deduct(point)),
            },
            Meaning::SubtractFace => Rule::Score(Score::SubtractFace(
                self.point_or_face()?.ok_or_else(|| incomplete(self))?,
            )),
            Meaning::Margin => {
                let point = self.point_or_face()?.ok_or_else(|| incomplete(self))?;
                let is_under = matches!(point.compare, Compare::Less | Compare::AtMost);
                Rule::Score(Score::Margin { number: point.value, is_under })
            }
            Meaning::Matches { counts } => {
                let size = self.argument(Class::Modifier)?;
                Rule::Score(Score::Matches { counts, size, point: self.point()? })
            }
        }))
    }

    /// A tool whose numbers are only digits always needs one.
    fn is_bare_bound(&mut self) -> bool {
        let is_signed = self.rest().starts_with('-');
        self.tool.computed_terms && !is_signed && !matches!(self.peek().0, Piece::Compare(_))
    }

    fn follows_successes(&self, subject: &Subject<'_>) -> bool {
        subject.modifiers.iter().any(|earlier| {
            let spelling = self.tool.modifier(self.text(earlier.span));
            spelling.is_some_and(|one| one.meaning == Meaning::Count(End::Highest))
        })
    }

    fn at_target(&mut self) -> bool {
        self.tool.comparisons != Comparisons::OfTotals && matches!(self.peek().0, Piece::Compare(_))
    }

    fn target(&mut self, subject: &Subject<'_>) -> Read<Rule> {
        if self.tool.comparisons != Comparisons::InclusiveTargets {
            return Err(self.bare_target(subject).into());
        }
        let success = self.point()?.expect("the caller has seen its operator");
        Ok(Rule::Target { success, failure: None })
    }

    /// Other modifiers may stand between a target and its failure.
    fn add_failure(&self, point: Point, word: Span, earlier: &mut [Modifier]) -> Read<()> {
        let span = word.to(self.previous());
        for modifier in earlier {
            if let Rule::Target { failure: failure @ None, .. } = &mut modifier.rule {
                *failure = Some(point);
                if modifier.span.end == word.start {
                    modifier.span = modifier.span.to(span);
                }
                return Ok(());
            }
        }
        let message = "a failure needs a success target of its own before it";
        Err(Diagnostic::new(Code::MisplacedModifier, span, message)
            .hint("for example `6d10>8f1`")
            .into())
    }

    /// Takes any `cs` and `cf` after something that is no die. Character sheets often have them.
    pub fn ignored_criticals(&mut self) -> Read<()> {
        let (start, inline_rolls) = (self.ahead(0), self.inline_rolls.len());
        while let Some(spelling @ Spelling { meaning: Meaning::Critical(_), .. }) =
            self.tool.modifier(self.rest())
        {
            self.eat(spelling.doc.word.len(), Class::Modifier);
            self.point_or_face()?;
        }
        if self.previous().end > start.start {
            self.inline_rolls.truncate(inline_rolls);
            let span = start.to(self.previous());
            let message =
                format!("{} never does anything: it follows no dice", quote(self.text(span)));
            self.warn(
                Diagnostic::new(Code::NoEffect, span, message)
                    .fix("remove it", &[(span, "")])
                    .claiming(Claim::SameRoll),
            );
        }
        Ok(())
    }

    /// In `x2>=9` the first number is a quota. With no operator after it, it is the face.
    fn quota_and_point(&mut self) -> Read<(Option<ExprId>, Option<Point>)> {
        let operator = self.ahead(0);
        Ok(match (self.argument(Class::Modifier)?, self.point()?) {
            (Some(value), None) => (None, Some(Point { compare: Compare::Equal, value, operator })),
            both => both,
        })
    }

    /// A compare point, or a bare number that has to be matched exactly.
    fn point_or_face(&mut self) -> Read<Option<Point>> {
        let operator = self.ahead(0);
        match self.argument(Class::Modifier)? {
            Some(value) => Ok(Some(Point { compare: Compare::Equal, value, operator })),
            None => self.point(),
        }
    }

    fn point(&mut self) -> Read<Option<Point>> {
        let (Piece::Compare(written), len) = self.peek() else { return Ok(None) };
        let is_inclusive = self.tool.comparisons == Comparisons::InclusiveTargets;
        let compare = match (written, &self.rest()[..len]) {
            // This `!` starts the next modifier.
            (_, "!=") => return Ok(None),
            (_, "<>") => return Err(self.respelt(len, None).into()),
            (_, "==") => return Err(self.respelt(len, Some("=")).into()),
            (Compare::Less, _) if is_inclusive => Compare::AtMost,
            (Compare::Greater, _) if is_inclusive => Compare::AtLeast,
            _ => written,
        };
        let operator = self.eat(len, Class::Modifier);
        let value = self.signed_argument()?.ok_or_else(|| self.point_without_number(operator))?;
        Ok(Some(Point { compare, value, operator }))
    }

    /// `h2`, `l1`, `>3`, `<3` or `3`.
    fn selector(&mut self) -> Read<Option<Selector>> {
        if let (Piece::Compare(compare), len) = self.peek()
            && !matches!(compare, Compare::Less | Compare::Greater)
        {
            return Err(self.no_such_selector(compare, len).into());
        }
        let (first, mut operator) = (self.rest().chars().next(), self.ahead(0));
        match first {
            Some('H' | 'L') => return Err(self.wrong_case(1).into()),
            Some('h' | 'l' | '<' | '>') => operator = self.eat(1, Class::Modifier),
            _ => {}
        }
        let Some(value) = self.argument(Class::Modifier)? else { return Ok(None) };
        let compared = |compare| Selector::Value(Some(Point { compare, value, operator }));
        Ok(Some(match first {
            Some('h') => Selector::Rank(End::Highest, value),
            Some('l') => Selector::Rank(End::Lowest, value),
            Some('<') => compared(Compare::Less),
            Some('>') => compared(Compare::Greater),
            _ => compared(Compare::Equal),
        }))
    }

    fn check_can_stop(&self, operation: Operation, selector: Selector, word: Span) -> Read<()> {
        match (operation, selector) {
            (Operation::Reroll, Selector::Rank(_, count))
                if self.parser.tree.literal(count) != Some(0) =>
            {
                let span = word.to(self.previous());
                let message = format!(
                    "{} can never stop, since some die is always picked",
                    quote(self.text(span))
                );
                Err(Diagnostic::new(Code::NotInDialect, span, message)
                    .fix("to reroll once", &[(word, "ro")])
                    .into())
            }
            _ => Ok(()),
        }
    }
}
