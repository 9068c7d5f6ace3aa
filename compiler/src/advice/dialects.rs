//! Finds the dialects in which a text that has an error is valid.

use super::Adviser;
use crate::syntax::{Class, Classified, StatementKind};
use crate::text::listed;
use crate::{Analysis, Claim, Code, Diagnostic, Dialect, DialectRules, Edit, Fix, Options, Span};

impl Adviser<'_> {
    /// Names them in the hint of the first error, and offers the `dialect` line of each.
    ///
    /// Some dialects take any words for a comment. They count only if `may_be_comment` says that
    /// nothing better is known of the words, and then one of them is enough.
    pub(super) fn offer_dialects(&mut self, error: &mut Diagnostic, may_be_comment: bool) {
        // No other dialect would mend these.
        if matches!(error.code, Code::Limit | Code::BadSetting | Code::UnknownName) {
            return;
        }
        let Some(place) = error.span else { return };
        let is_in_chat = self.analysis.tree.rules.formulas.is_some();
        let mut found: Vec<Dialect> = Vec::new();
        for dialect in Dialect::all().filter(|&dialect| dialect != self.analysis.tree.dialect) {
            // Beside `standard` the others are only noise, unless one chat is taken for another.
            let is_other_chat = is_in_chat && DialectRules::of(dialect).formulas.is_some();
            if found.contains(&Dialect::Standard) && !is_other_chat {
                continue;
            }
            let edit = self.setting(dialect);
            let Some(Reading { is_comment }) = self.read_with(&edit, place) else { continue };
            if !is_comment || (may_be_comment && found.is_empty()) {
                found.push(dialect);
                let title = format!("read it as `{dialect}`");
                error.fixes.push(Fix { title, edits: vec![edit], claim: Claim::Nothing });
            }
        }
        let names: Vec<_> = found.iter().map(|dialect| format!("`dialect {dialect}`")).collect();
        if !names.is_empty() {
            let valid = format!("this is valid in {}", listed(&names, "and"));
            error.hint =
                Some(error.hint.take().map_or(valid.clone(), |hint| format!("{hint}; {valid}")));
        }
    }

    /// The edit that adds a `dialect` line, or changes the one that there is.
    fn setting(&self, dialect: Dialect) -> Edit {
        let (tree, setting) = (&self.analysis.tree, format!("dialect {dialect}"));
        let settings =
            tree.statements.iter().take_while(|one| matches!(one.kind, StatementKind::Setting));
        let mut spans = settings.map(|one| one.span);
        match spans.find(|span| span.text(self.source).starts_with(['d', 'D'])) {
            Some(span) => Edit { span, text: setting },
            None => {
                let (span, text) = tree.new_setting(self.source, &setting);
                Edit { span, text }
            }
        }
    }

    /// `None` unless the source is valid after the edit, and all of it that looks like a roll is rolled.
    fn read_with(&mut self, edit: &Edit, error: Span) -> Option<Reading> {
        self.spend(self.source.len())?;
        let text = Edit::apply_all(self.source, [edit]);
        let other = self.analyse(&text, &Options { for_editor: true, ..self.options.clone() })?;
        let ignores_notation = |analysis: &Analysis| {
            analysis.diagnostics.iter().filter(|one| one.code == Code::NotRolled).count()
        };
        if other.mistakes().next().is_some()
            || ignores_notation(&other) > ignores_notation(self.analysis)
        {
            return None;
        }
        let start = (error.range().start + edit.text.len()).saturating_sub(edit.span.range().len());
        let place = Span::new(start, start + error.range().len());
        let is_words = |token: &&Classified| {
            matches!(token.class, Class::Description | Class::Comment) && token.span.overlaps(place)
        };
        let words = other.tree.tokens.iter().find(is_words).map(|token| token.span.text(&text));
        // Whatever follows these is a comment in most dialects, and says nothing of this one.
        if !other.tree.has_output() || words.is_some_and(|words| words.starts_with(['#', '/'])) {
            return None;
        }
        let is_comment = words.is_some_and(|words| !words.starts_with(['[', '\\', '{']));
        Some(Reading { is_comment })
    }
}

/// What another dialect makes of the text at an error.
struct Reading {
    is_comment: bool,
}
