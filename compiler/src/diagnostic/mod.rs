//! Errors and warnings as plain data. `render` draws them; the language server converts them.

mod code;
mod list;
mod remedy;

use std::borrow::Borrow;

use dicevm_vm::Fault;

pub use self::code::{Code, Severity};
pub(crate) use self::list::Diagnostics;
pub use self::remedy::Remedy;
use crate::Span;
use crate::text::shortened;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    /// `None` if the cause lies outside the text, such as an option.
    pub span: Option<Span>,
    /// A few words under the span.
    pub label: String,
    /// Other places, each with words that "here" or "at 3:1" completes.
    pub related: Vec<(Span, String)>,
    /// Advice for people. It names no flag or command, since those belong to the host.
    pub hint: Option<String>,
    pub remedy: Option<Remedy>,
    /// Alternatives, the likeliest first. Each one alone removes the diagnostic, and adds no error.
    pub fixes: Vec<Fix>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// In source order, and not overlapping.
    pub edits: Vec<Edit>,
    pub claim: Claim,
}

/// What a fix promises of its result, besides that it compiles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// Its title says what the roll becomes.
    Nothing,
    /// It has the same IR, but for a step that the diagnostic says does nothing.
    SameRoll,
    /// It means what the text meant in each chat tool that can read that.
    SameAsInChat,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    /// A text with some edits made. They are in order, and do not overlap.
    pub fn apply_all(text: &str, edits: impl IntoIterator<Item = impl Borrow<Self>>) -> String {
        let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
        for edit in edits {
            let Self { span, text: new } = edit.borrow();
            edited.extend([&text[done..span.range().start], new]);
            done = span.range().end;
        }
        edited + &text[done..]
    }
}

impl Diagnostic {
    pub fn new(code: Code, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        let (span, message) = (span.into(), message.into());
        Self {
            code,
            message,
            span,
            label: String::new(),
            related: vec![],
            hint: None,
            remedy: None,
            fixes: vec![],
        }
    }

    /// The diagnostic for a fault, whether it was found by folding or by running.
    pub fn from_fault(fault: Fault, span: Span) -> Self {
        let with_hint = |code, hint: &str| Self::new(code, span, fault.to_string()).hint(hint);
        match fault {
            Fault::DivisionByZero => {
                with_hint(Code::DivisionByZero, "guard the divisor with `max(1, …)` or an `if`")
            }
            Fault::Overflow => with_hint(
                Code::Overflow,
                "every value has to stay between about -9.2e18 and 9.2e18",
            ),
            Fault::NotReal => {
                with_hint(Code::NotReal, "`log` needs a number above 0, and roots need 0 or more")
            }
            Fault::Fractional(_) => {
                with_hint(Code::BadCount, "round it with `floor`, `ceil` or `round`")
            }
            Fault::NegativeCount(_) => {
                with_hint(Code::BadCount, "`max(0, …)` makes a negative count 0")
            }
            Fault::EmptySet(_) => with_hint(Code::BadCount, "`sets(…, 2)` counts the pairs"),
            Fault::TooFewCards { .. } => {
                with_hint(Code::BadCount, "a deck has one card for each face of its die")
            }
            Fault::TooManyTurns { .. } => with_hint(Code::Limit, "bring its two ends closer"),
            Fault::NoMatch { .. } => with_hint(Code::NoMatch, "add a last row such as `else: 0`"),
            Fault::NeverGiven => with_hint(
                Code::NeverGiven,
                "the conditions are impossible, or too rare to meet by starting again",
            ),
            Fault::NoSuchText => with_hint(Code::BadFile, "compile the file's source again"),
            Fault::ImpossibleCard { .. } => {
                with_hint(Code::BadFaces, "a card is given by its value, and is dealt only once")
            }
            Fault::NoSides(_) => {
                with_hint(Code::BadDie, "to roll nothing, make the count 0: `0d6`")
            }
            Fault::TooManySides { .. } => {
                with_hint(Code::Limit, "combine smaller dice, as in `(d1000-1)*1000+d1000`")
            }
            Fault::TooManyDice { .. } => {
                with_hint(Code::Limit, "extra dice from explosions count too")
            }
            Fault::CapOutOfRange { .. } => {
                with_hint(Code::Limit, "leave the number out to get the cap itself")
            }
            Fault::TooMuchWork { .. } => {
                with_hint(Code::Limit, "draws, loop turns and dice visited count")
                    .remedy(Remedy::RaiseStepLimit)
            }
            Fault::TooManyFaces { .. } => {
                with_hint(Code::Limit, "its totals alone can still be rolled")
                    .remedy(Remedy::RollTotals)
            }
            Fault::EmptyList => {
                with_hint(Code::EmptyList, "`sum(…)` or `count(…)` describes a list of any length")
            }
            Fault::OutOfFaces { .. } | Fault::ImpossibleFace { .. } => with_hint(
                Code::BadFaces,
                "give every face in draw order: a term's dice first, then extra faces",
            ),
            Fault::TooManyValues { .. } => {
                with_hint(Code::Limit, "choose fewer outputs").remedy(Remedy::SelectOutputs)
            }
            Fault::Improbable => {
                with_hint(Code::Limit, "a single roll has no such bound").remedy(Remedy::Roll)
            }
        }
    }

    /// For setting a name that is not one of `inputs`.
    pub fn unknown_input<'a>(name: &str, inputs: impl Iterator<Item = &'a str>) -> Self {
        let message = format!("{} is set, and the program has no such input", quote(name));
        Self::new(Code::UnknownName, None, message).hint(listing("inputs", inputs))
    }

    /// For an input whose entry in the sheet holds something other than a whole number.
    pub fn bad_sheet_entry(name: &str, held: &str, span: Option<Span>) -> Self {
        let message = format!("{} is {} in the sheet", quote(name), shortened(held, 40));
        Self::new(Code::WrongType, span, message).hint("an input has to be a whole number")
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    /// Whether it is for a name that could be set as an input, or for setting one that is not there.
    pub(crate) fn is_about_inputs(&self) -> bool {
        self.remedy == Some(Remedy::SetInput)
            || (self.code == Code::UnknownName && self.span.is_none())
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// Adds a fix that replaces each span with its text.
    /// Of several that have one title, only the first that works is offered.
    pub fn fix(mut self, title: impl Into<String>, edits: &[(Span, &str)]) -> Self {
        let edits = edits.iter().map(|&(span, text)| Edit { span, text: text.into() }).collect();
        self.fixes.push(Fix { title: title.into(), edits, claim: Claim::Nothing });
        self
    }

    /// Gives the latest fix a claim.
    pub(crate) fn claiming(mut self, claim: Claim) -> Self {
        self.fixes.last_mut().expect("a claim follows its fix").claim = claim;
        self
    }

    /// Adds a fix that puts text on both sides of a span.
    pub fn fix_around(self, title: impl Into<String>, open: &str, span: Span, close: &str) -> Self {
        self.fix(title, &[(span.before(), open), (span.after(), close)])
    }

    /// Offers the candidate nearest to a misspelt word, if any is near.
    pub(crate) fn suggest<'a>(
        self,
        span: Span,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const MAX_WORD_BYTES: usize = 64;
        let word = word.to_lowercase();
        // Any looser, and one short word would pass for another: `mean` for `tan`.
        let tolerance = (word.chars().count() / 3).clamp(1, 3);
        let nearest = (candidates.into_iter())
            .filter(|candidate| word.len() <= MAX_WORD_BYTES && candidate.len() <= MAX_WORD_BYTES)
            .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
            .min_by_key(|&(distance, _)| distance);
        match nearest {
            Some((distance, name)) if distance <= tolerance => {
                self.fix(format!("use `{name}`"), &[(span, name)])
            }
            _ => self,
        }
    }

    /// Moves every span, for a source that is part of a larger document.
    pub fn map_spans(&mut self, map: impl Fn(Span) -> Span) {
        let edits = self.fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.span);
        let related = self.related.iter_mut().map(|(span, _)| span);
        self.span.iter_mut().chain(related).chain(edits).for_each(|span| *span = map(*span));
    }
}

/// Users' text for a message: in backticks, and cut short if it is long.
pub fn quote(text: &str) -> String {
    format!("`{}`", shortened(text, 40))
}

/// Says which inputs or labels a program has.
pub(crate) fn listing<'a>(plural: &str, names: impl Iterator<Item = &'a str>) -> String {
    match names.take(20).map(quote).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => format!("it has no {plural}"),
        names => format!("its {plural} are {names}"),
    }
}
