//! From any dialect to `standard`, with the same odds.
//!
//! The translator reads the syntax tree, and the steps that `desugar` gives for each term, so it
//! knows no dialect by name. It writes each value again, and keeps the text between them. From
//! `foundry`:
//!
//! ```text
//! /r 4d6r1kh3 + @abilities.str.mod    4d6ro1kh3 + @abilities_str_mod
//! 5d10x10cs>=8                        5d10>=8!
//! 3d6even                             sum(map(3d6, @x => @x % 2 == 0))
//! ```
//!
//! The draws may come in another order, so a seed need not roll the same. What `standard` cannot
//! say is refused by name, and never approximated.

#![deny(clippy::wildcard_enum_match_arm)]

mod die;
mod expression;
mod functions;
mod group;
mod modifiers;
mod names;
mod pools;
mod term;

use self::names::NewNames;
use crate::diagnostic::quote;
use crate::syntax::{Class, ExprId, StatementKind, Tree};
use crate::text::separator;
use crate::{Analysis, Code, Diagnostic, Dialect, Edit, Options, Span};

type Written<T = String> = Result<T, Box<Diagnostic>>;

/// The source as a program in `standard`, or else its errors, or what cannot be translated. Names
/// that are not set stay so.
pub fn translate(source: &str, options: &Options) -> Result<String, Vec<Diagnostic>> {
    let (analysis, unset) = analysed(source, options)?;
    if analysis.tree.dialect == Dialect::Standard
        && options.max_reroll.is_none()
        && options.order.is_none()
    {
        return Ok(source.into());
    }
    let mut translator = Translator {
        source,
        analysis: &analysis,
        tree: &analysis.tree,
        options,
        names: NewNames::new(&analysis.names),
        lets: Vec::new(),
        place: Place::Plain,
        die: String::new(),
        needs_order: false,
    };
    let text = translator.program(&unset).map_err(|refusal| vec![*refusal])?;
    let stand_in = |name: &String| (translator.names.spelling(&format!("@{name}"))[1..].into(), 1);
    let inputs = unset.iter().map(stand_in).collect();
    // An analysis of a long source takes hundreds of megabytes, so only one is kept at a time.
    drop(analysis);
    let standard = Options { limits: options.limits, inputs, ..Options::default() };
    match Analysis::trial(&text, &standard).mistakes().next() {
        None => Ok(text),
        Some(error) => {
            let message = format!("this cannot be written in `standard`: there, {}", error.message);
            Err(vec![Diagnostic::new(Code::Untranslatable, None, message)])
        }
    }
}

/// An analysis that has the type of each expression, and the names that had to be set for that.
fn analysed(source: &str, options: &Options) -> Result<(Analysis, Vec<String>), Vec<Diagnostic>> {
    let mut options = Options { for_editor: true, ..options.clone() };
    let unset = names::unset(&Analysis::trial(source, &options));
    options.inputs.extend(unset.iter().map(|name| (name.clone(), 1)));
    let analysis = Analysis::trial(source, &options);
    if !analysis.has_errors() {
        return Ok((analysis, unset));
    }
    // People see these errors, so they need an analysis whose fixes have been tried.
    drop(analysis);
    let mut errors = Analysis::new(source, &options).diagnostics;
    errors.retain(Diagnostic::is_error);
    Err(errors)
}

struct Translator<'a> {
    source: &'a str,
    analysis: &'a Analysis,
    tree: &'a Tree,
    options: &'a Options,
    names: NewNames,
    /// What has to be rolled once before the value that is being written, each with its name.
    lets: Vec<(String, String)>,
    place: Place,
    /// The name of the die, where the place is repeated.
    die: String,
    /// Whether some term's modifiers run in another order than they would in `standard`.
    needs_order: bool,
}

/// Where the expression that is being written stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Plain,
    /// In the only member of a group, whose keeps rank all the dice that are written there.
    Pooled,
    /// In the body of a `map`, which runs once for each die of this term.
    Repeated(ExprId),
}

impl Translator<'_> {
    fn program(&mut self, unset: &[String]) -> Written {
        let (tree, mut edits) = (self.tree, self.trailing_words());
        for statement in &tree.statements {
            if let StatementKind::Setting = statement.kind {
                edits.push(Edit { span: self.with_separator(statement.span), text: String::new() });
            }
            let mut values = Vec::new();
            statement.for_each_expr(&mut |value| values.push(value));
            for value in values {
                edits.push(Edit { span: tree[value].span, text: self.value(value)? });
            }
        }
        edits.sort_by_key(|edit| edit.span);
        let body = Edit::apply_all(self.source, edits);
        let order = self.needs_order.then(|| "order written".to_owned());
        let header = order.into_iter().chain(self.names.declarations(&self.analysis.names, unset));
        Ok(header.chain([body]).collect::<Vec<_>>().join(separator(self.source)))
    }

    /// A setting, with the `;` or the line break after it.
    fn with_separator(&self, setting: Span) -> Span {
        let rest = self.source[setting.range().end..].trim_start_matches([' ', '\t']);
        let next = ["\r\n", "\n", "\r", ";"].iter().find_map(|end| rest.strip_prefix(end));
        let rest = next.map_or(rest, |next| next.trim_start_matches([' ', '\t']));
        Span::new(setting.range().start, self.source.len() - rest.len())
    }

    /// Puts brackets round the words after each roll. Those of a formula are a part of it.
    fn trailing_words(&self) -> Vec<Edit> {
        let is_loose = |span: &Span| !span.text(self.source).starts_with(['[', '［']);
        let descriptions =
            self.tree.tokens.iter().filter(|token| token.class == Class::Description);
        let loose = descriptions
            .map(|token| token.span)
            .filter(|span| self.tree.rules.formulas.is_none() && is_loose(span));
        loose.map(|span| Edit { span, text: bracketed(span.text(self.source)) }).collect()
    }

    /// Refuses the text at a place. `why` says what `standard` lacks.
    fn refuse<T>(&self, span: Span, why: &str) -> Written<T> {
        let message = format!(
            "{} cannot be translated: `standard` has no {why}",
            quote(span.text(self.source))
        );
        let hint = format!("it still rolls in `dialect {}`", self.tree.dialect);
        Err(Diagnostic::new(Code::Untranslatable, span, message).hint(hint).into())
    }
}

/// Some words as a description.
fn bracketed(words: &str) -> String {
    format!("[{}]", words.replace(['[', '［'], "(").replace([']', '］'], ")"))
}
