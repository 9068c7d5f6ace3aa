//! Explains an error in a term by the chat tool whose modifiers it has, and translates the term.

use super::Adviser;
use crate::diagnostic::quote;
use crate::text::listed;
use crate::{Code, Diagnostic, Dialect, DialectRules, Options, Span};

impl Adviser<'_> {
    /// `line` is the text around the error.
    pub(super) fn foreign_term(&mut self, line: Span, error: &Diagnostic) -> Option<Diagnostic> {
        // For any other error the parser has understood the modifiers, and says more of them.
        if !matches!(
            error.code,
            Code::UnknownModifier | Code::MissingOperand | Code::MissingOperator | Code::LooseWords
        ) {
            return None;
        }
        // A translation is in `standard`, and another dialect may read it in another way.
        if self.analysis.tree.rules != DialectRules::of(Dialect::Standard)
            || self.analysis.tree.order.is_some()
        {
            return None;
        }
        let term = term_around(self.source, line, error.span?)?;
        let (text, mut tools, mut fixes) = (term.text(self.source), Vec::new(), Vec::new());
        for dialect in Dialect::all() {
            let Some(tool) = DialectRules::of(dialect).formulas else { continue };
            let options = Options { dialect, limits: self.options.limits, ..Options::default() };
            let Some(standard) = self.translated(text, &options) else { continue };
            tools.push(tool.tool);
            // It has to fit in the place of the term, as one operand with no setting before it.
            let is_operand = !standard.contains(' ') || standard.ends_with(')');
            let needs_setting = standard.contains(';');
            let is_new = fixes.iter().all(|(_, other)| *other != standard);
            if is_operand && !needs_setting && is_new {
                fixes.push((tool.tool, standard));
            }
        }
        let message = format!("{} is written for {}", quote(text), listed(&tools, "or"));
        let explained = Diagnostic::new(error.code, error.span, message);
        Some(fixes.iter().fold(explained, |explained, (tool, standard)| {
            explained.fix(format!("to roll it as {tool} does"), &[(term, standard)])
        }))
    }

    pub(super) fn translated(&mut self, text: &str, options: &Options) -> Option<String> {
        if self.analyse(text, options)?.mistakes().next().is_some() {
            return None;
        }
        // A translation analyses the text twice, and then its result.
        self.spend(4 * text.len())?;
        crate::translate(text, options).ok()
    }
}

/// The dice and the modifiers in which an error lies, if they are written with plain numbers.
fn term_around(source: &str, line: Span, error: Span) -> Option<Span> {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || "<>=!".contains(c);
    let (before, after) = line.text(source).split_at((error.start - line.start) as usize);
    let start = before.trim_end_matches(is_inside).len();
    let end = before.len() + after.len() - after.trim_start_matches(is_inside).len();
    let term = Span::new(line.range().start + start, line.range().start + end);
    let sides = term
        .text(source)
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .strip_prefix(['d', 'D'])?;
    (!sides.is_empty()).then_some(term)
}
