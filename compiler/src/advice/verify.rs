//! Decides whether a fix works, by compiling its result.

use super::Adviser;
use crate::syntax::{StatementKind, Tree};
use crate::{Analysis, Claim, Code, Diagnostic, Dialect, DialectRules, Edit, Fix, Options, Span};

/// In a longer source, a statement that has no names is tried on its own. So the allowance lasts
/// for a long list of rolls.
const MAX_WHOLE_BYTES: usize = 2000;

/// A text with one fix made, and the analyses from before and after.
struct Attempt<'a> {
    source: &'a str,
    before: &'a Analysis,
    diagnostic: &'a Diagnostic,
    fix: &'a Fix,
    fixed: &'a str,
    after: &'a Analysis,
}

impl Adviser<'_> {
    pub(super) fn with_working_fixes(&mut self, mut diagnostic: Diagnostic) -> Diagnostic {
        for fix in std::mem::take(&mut diagnostic.fixes) {
            let is_offered = diagnostic.fixes.iter().any(|other| other.title == fix.title);
            if !is_offered && self.works(&diagnostic, &fix) == Some(true) {
                diagnostic.fixes.push(fix);
            }
        }
        diagnostic
    }

    /// `None` if the allowance is spent.
    fn works(&mut self, diagnostic: &Diagnostic, fix: &Fix) -> Option<bool> {
        let Some(statement) = self.lone_statement(diagnostic, fix) else {
            return self.works_in(self.source, self.analysis, self.options, diagnostic, fix);
        };
        let (source, options) = (statement.text(self.source), self.options_for_part());
        let mut moved =
            Diagnostic { fixes: vec![fix.clone()], related: Vec::new(), ..diagnostic.clone() };
        moved.map_spans(|span| Span {
            start: span.start - statement.start,
            end: span.end - statement.start,
        });
        let before = self.analyse(source, &options)?;
        self.works_in(source, &before, &options, &moved, &moved.fixes[0])
    }

    /// The statement that holds a diagnostic and its fix, if it is to be tried on its own.
    fn lone_statement(&self, diagnostic: &Diagnostic, fix: &Fix) -> Option<Span> {
        let places = fix.edits.iter().map(|edit| edit.span).fold(diagnostic.span?, Span::to);
        let statements = &self.analysis.tree.statements;
        let statement = statements
            [..statements.partition_point(|one| one.span.start <= places.start)]
            .last()?;
        let is_alone = self.source.len() > MAX_WHOLE_BYTES
            && matches!(statement.kind, StatementKind::Output { .. })
            && places.end <= statement.span.end
            && statement.span.range().len() <= MAX_WHOLE_BYTES
            && !statement.span.text(self.source).contains('@')
            && !fix.edits.iter().any(|edit| edit.text.contains('@'));
        is_alone.then_some(statement.span)
    }

    fn works_in(
        &mut self,
        source: &str,
        before: &Analysis,
        options: &Options,
        diagnostic: &Diagnostic,
        fix: &Fix,
    ) -> Option<bool> {
        let is_in_order =
            fix.edits.is_sorted_by(|first, second| first.span.end <= second.span.start);
        if !is_in_order {
            return Some(false);
        }
        self.spend(source.len())?;
        let fixed = &Edit::apply_all(source, &fix.edits);
        let attempt = Attempt {
            source,
            before,
            diagnostic,
            fix,
            fixed,
            after: &self.analyse(fixed, options)?,
        };
        Some(
            attempt.removes_diagnostic()
                && attempt.adds_no_error()
                && attempt.leaves_other_modifiers()
                && match fix.claim {
                    Claim::Nothing => true,
                    Claim::SameRoll => attempt.is_same_roll(),
                    Claim::SameAsInChat => {
                        self.is_same_as_in_chat(source, attempt.after, options)?
                    }
                },
        )
    }

    fn is_same_as_in_chat(
        &mut self,
        source: &str,
        after: &Analysis,
        options: &Options,
    ) -> Option<bool> {
        let (listing, standard) = (
            after.ir.to_string(),
            Options { dialect: Dialect::Standard, custom_rules: None, ..options.clone() },
        );
        for dialect in
            Dialect::all().filter(|&dialect| DialectRules::of(dialect).formulas.is_some())
        {
            let in_chat = Options { dialect, ..standard.clone() };
            if self.analyse(source, &in_chat)?.mistakes().next().is_some() {
                continue;
            }
            let Some(translated) = self.translated(source, &in_chat) else { return Some(false) };
            if self.analyse(&translated, &standard)?.ir.to_string() != listing {
                return Some(false);
            }
        }
        Some(true)
    }
}

/// One of the two texts of an [`Attempt`]. An edit has other offsets in each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Before,
    After,
}

impl Attempt<'_> {
    fn removes_diagnostic(&self) -> bool {
        // Mending one warning may bring out another of its code, which then has other words.
        let is_alike = |other: &&Diagnostic| {
            other.code == self.diagnostic.code
                && (other.is_error() || other.message == self.diagnostic.message)
        };
        let count = |side| self.compared(side).filter(is_alike).count();
        count(Side::After) < count(Side::Before)
            && (self.after.tree.has_output() || !self.before.tree.has_output())
    }

    /// The errors that are left have to be among those that there were.
    fn adds_no_error(&self) -> bool {
        let errors = |side| {
            let errors = self.compared(side).filter(|one| one.is_error());
            let mut codes: Vec<&str> = errors.map(|one| one.code.name()).collect();
            codes.sort_unstable();
            codes
        };
        let mut old = errors(Side::Before).into_iter();
        errors(Side::After).into_iter().all(|code| old.any(|other| other == code))
    }

    /// The diagnostics of one side that count in a comparison with the other.
    fn compared(&self, side: Side) -> impl Iterator<Item = &Diagnostic> {
        let analysis = if side == Side::Before { self.before } else { self.after };
        analysis.diagnostics.iter().filter(move |one| !self.was_hidden(one, side))
    }

    /// Whether it is for an unset input that the fix did not write. A syntax error keeps such
    /// inputs from being reported, so mending it may bring them out.
    fn was_hidden(&self, other: &Diagnostic, side: Side) -> bool {
        let mut offset = 0i64;
        let is_edited = |edit: &Edit| {
            let start = (i64::from(edit.span.start) + offset) as usize;
            offset += edit.text.len() as i64 - edit.span.range().len() as i64;
            let new = Span::new(start, start + edit.text.len());
            let edited = if side == Side::Before { edit.span } else { new };
            !edit.text.is_empty() && other.span.is_some_and(|span| span.touches(edited))
        };
        let is_own =
            self.diagnostic.code == Code::UnknownName && other.span == self.diagnostic.span;
        other.is_about_inputs() && !is_own && !self.fix.edits.iter().any(is_edited)
    }

    /// Taking out one modifier must not join its neighbours, as `!` and `>4` would join.
    fn leaves_other_modifiers(&self) -> bool {
        let [Edit { span: removed, ref text }] = self.fix.edits[..] else { return true };
        let spans = |tree: &Tree| -> Vec<Span> {
            tree.exprs.iter().flat_map(|expr| expr.modifiers()).map(|one| one.span).collect()
        };
        let old = spans(&self.before.tree);
        if !text.is_empty() || !old.contains(&removed) {
            return true;
        }
        let others = old.iter().filter(|&&span| span != removed && !span.overlaps(removed));
        let new = spans(&self.after.tree);
        let kept = new.iter().map(|span| span.text(self.fixed));
        let is_inside_another = old.iter().any(|&span| span != removed && span.overlaps(removed));
        is_inside_another || others.map(|span| span.text(self.source)).eq(kept)
    }

    fn is_same_roll(&self) -> bool {
        let dead_step = self.diagnostic.span.filter(|_| self.diagnostic.code == Code::NoEffect);
        self.before.ir.listing_without(dead_step) == self.after.ir.to_string()
    }
}
