//! The definitions of a sitting, and which of them a line needs.

use std::collections::{HashMap, HashSet};

use dicevm_compiler::syntax::{ExprKind, Name, StatementKind};
use dicevm_compiler::text::shortened;
use dicevm_compiler::{Analysis, Code, Diagnostic, Dialect, Order, Span, recurse};

use super::pasted::{END_OF_DEFINITION, Pasted};
use crate::Error;

/// A sitting may serve strangers for days, so it cannot keep all that they define.
const MAX_DEFINITIONS: usize = 10_000;

#[derive(Debug, Clone)]
pub(super) struct Definition {
    /// With its `@`.
    name: Box<str>,
    /// Where the name stood in the text that it came from.
    pub name_start: usize,
    text: Box<str>,
    /// False for an `input`.
    is_roll: bool,
    /// The names in it, other than its own parameters and locals.
    uses: Vec<Box<str>>,
    /// Under other settings the same text may mean something else.
    settings: (Dialect, Option<Order>),
}

impl Definition {
    /// The statements of a text that `is_kept` picks, in source order.
    pub fn all_in(
        source: &str,
        analysis: &Analysis,
        uses: &Uses<'_>,
        is_kept: impl Fn(&StatementKind) -> bool,
    ) -> Vec<Self> {
        let tree = &analysis.tree;
        let kept = tree.statements.iter().filter(|statement| is_kept(&statement.kind));
        kept.filter_map(|statement| {
            let name = statement.defined_name()?;
            let mut seen = HashSet::new();
            let names = uses.within(statement.span).map(|name| &name.text);
            Some(Self {
                name: name.text.clone(),
                name_start: name.span.range().start,
                text: statement.span.text(source).into(),
                is_roll: !matches!(statement.kind, StatementKind::Input { .. }),
                uses: names.filter(|&name| seen.insert(name)).cloned().collect(),
                settings: (tree.dialect, tree.order.clone()),
            })
        })
        .collect()
    }

    /// An `input` is a plain number, which means the same everywhere.
    fn fits(&self, line: &Analysis) -> bool {
        !self.is_roll
            || (self.settings.0 == line.tree.dialect && self.settings.1 == line.tree.order)
    }
}

/// The uses of names that are defined at the top level of a text or not at all, in source order.
pub(super) struct Uses<'a>(Vec<&'a Name>);

impl<'a> Uses<'a> {
    pub fn of(Analysis { tree, names, .. }: &'a Analysis) -> Self {
        let is_outer = |name| names.symbol_of(name).is_none_or(|id| names[id].is_top_level());
        let uses = tree.exprs.iter().filter_map(|expr| match &expr.kind {
            ExprKind::Name { name, .. } if is_outer(name) => Some(name),
            _ => None,
        });
        let mut uses: Vec<_> = uses.collect();
        uses.sort_by_key(|name| name.span.start);
        Self(uses)
    }

    fn within(&self, span: Span) -> impl Iterator<Item = &'a Name> {
        let first = self.0.partition_point(|name| name.span.start < span.start);
        self.0[first..].iter().copied().take_while(move |name| name.span.start < span.end)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Definitions {
    by_name: HashMap<Box<str>, Definition>,
    /// Of all their texts.
    bytes: usize,
    max_bytes: usize,
}

impl Definitions {
    pub fn new(max_bytes: usize) -> Self {
        Self { by_name: HashMap::new(), bytes: 0, max_bytes }
    }

    /// Adds all of them, or none if that would pass a limit. They have distinct names.
    pub fn add(&mut self, new: Vec<Definition>) -> Result<(), Error> {
        let replaced: Vec<_> = new.iter().filter_map(|one| self.by_name.get(&one.name)).collect();
        let count = self.by_name.len() + new.len() - replaced.len();
        let bytes = self.bytes + new.iter().map(|one| one.text.len()).sum::<usize>()
            - replaced.iter().map(|one| one.text.len()).sum::<usize>();
        if count > MAX_DEFINITIONS || bytes > self.max_bytes {
            let message = format!(
                "the definitions would pass the limit of {MAX_DEFINITIONS} names or {} bytes",
                self.max_bytes
            );
            return Err(Error::placeless(Code::Limit, message, "use one of the old names again"));
        }
        self.bytes = bytes;
        self.by_name.extend(new.into_iter().map(|one| (one.name.clone(), one)));
        Ok(())
    }

    /// The notation of a line, with each definition that it needs ahead of the statement that first
    /// needs it. `alone` is the analysis of the notation by itself.
    pub fn paste_into(
        &self,
        line: &str,
        start: usize,
        alone: &Analysis,
        uses: &Uses<'_>,
    ) -> Result<Pasted, Error> {
        let statements = &alone.tree.statements;
        // The line's own definitions take the place of the old ones.
        let redefined = statements.iter().filter(|one| super::lasts(&one.kind));
        let mut done: HashSet<&str> =
            redefined.filter_map(|one| Some(&*one.defined_name()?.text)).collect();
        let is_free = |name: &&Name| {
            alone.names.symbol_of(name).is_none_or(|id| alone.names[id].definition.is_none())
        };
        let mut pasted = Pasted::new(line, start);
        for statement in statements {
            let mut free: Vec<_> = uses.within(statement.span).filter(is_free).collect();
            // A parameter may not have the name of an input above it, so inputs go last.
            free.sort_by_key(|name| !self.by_name.get(&name.text).is_some_and(|one| one.is_roll));
            for name in free {
                let mut needed = Vec::new();
                self.gather(&name.text, &mut done, &mut needed);
                let blame =
                    Span::new(start + name.span.range().start, start + name.span.range().end);
                for definition in needed {
                    if !definition.fits(alone) {
                        return Err(Error::new(pasted.line(), [other_settings(definition, blame)]));
                    }
                    let at = start + statement.span.range().start;
                    pasted.paste(at, &definition.name, &definition.text, blame);
                }
            }
        }
        Ok(pasted.finish())
    }

    /// Every definition, each after those that it uses.
    pub fn all_text(&self) -> String {
        let mut names: Vec<_> =
            self.by_name.values().map(|one| (!one.is_roll, &*one.name)).collect();
        names.sort_unstable();
        let (mut done, mut all) = (HashSet::new(), Vec::new());
        for (_, name) in names {
            self.gather(name, &mut done, &mut all);
        }
        all.iter().flat_map(|one| [&one.text, END_OF_DEFINITION]).collect()
    }

    /// Adds the definition of a name after those that it uses, unless the name is done.
    fn gather<'a>(
        &'a self,
        name: &str,
        done: &mut HashSet<&'a str>,
        into: &mut Vec<&'a Definition>,
    ) {
        if let Some(definition) = self.by_name.get(name)
            && done.insert(&definition.name)
        {
            recurse(|| definition.uses.iter().for_each(|used| self.gather(used, done, into)));
            into.push(definition);
        }
    }
}

fn other_settings(definition: &Definition, blame: Span) -> Diagnostic {
    let (name, dialect) = (shortened(&definition.name, 40), definition.settings.0);
    let message = format!("`{name}` was defined under another dialect or order, in `{dialect}`");
    Diagnostic::new(Code::BadSetting, blame, message)
        .hint("it might not mean the same here, so define it again")
}
