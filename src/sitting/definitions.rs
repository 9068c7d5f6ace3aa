//! The definitions of a sitting, and which of them a line needs.

use std::collections::{HashMap, HashSet};

use dicevm_compiler::syntax::{ExprKind, Name, StatementKind};
use dicevm_compiler::{Analysis, Code, Diagnostic, Dialect, Order, Span, quote, recurse};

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
    /// Its parameters and its locals.
    locals: Vec<Box<str>>,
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
        let locals = analysis.names.symbols.iter().filter(|symbol| !symbol.is_top_level());
        let mut locals: Vec<_> =
            locals.filter_map(|one| Some((one.definition?.start, &one.name))).collect();
        locals.sort_unstable();
        let locals_before = |offset| locals.partition_point(|&(start, _)| start < offset);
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
                locals: locals
                    [locals_before(statement.span.start)..locals_before(statement.span.end)]
                    .iter()
                    .map(|&(_, name)| name.clone())
                    .collect(),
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
        let redefined: HashSet<&str> =
            redefined.filter_map(|one| Some(&*one.defined_name()?.text)).collect();
        let is_free = |name: &&Name| {
            alone.names.symbol_of(name).is_none_or(|id| alone.names[id].definition.is_none())
        };
        let free = uses.0.iter().copied().filter(is_free).map(|name| &*name.text);
        let mut sorter = Sorter::new(self, free, redefined);
        let mut pasted = Pasted::new(line, start);
        for statement in statements {
            for name in uses.within(statement.span).filter(is_free) {
                let blame =
                    Span::new(start + name.span.range().start, start + name.span.range().end);
                for definition in sorter.needed_for(&name.text) {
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

    /// Every definition, in an order that compiles.
    pub fn all_text(&self) -> String {
        let mut names: Vec<&str> = self.by_name.keys().map(|name| &**name).collect();
        names.sort_unstable();
        let mut sorter = Sorter::new(self, names.iter().copied(), HashSet::new());
        let all = names.iter().flat_map(|name| sorter.needed_for(name));
        all.flat_map(|one| [&one.text, END_OF_DEFINITION]).collect()
    }
}

/// Hands out definitions in an order that compiles. Each comes after those that it uses. Since a
/// parameter may not hide a name above it, each also comes after any that have its name for a local.
///
/// With `input @bonus = 2`, `def @hit(@bonus) = …` and `def @damage = d8 + @bonus`, the line
/// `@damage + @hit(1)` gets `@hit`, then `@bonus`, and then `@damage`.
struct Sorter<'a> {
    definitions: &'a Definitions,
    /// The names that have been handed out, or that are not to be.
    done: HashSet<&'a str>,
    /// For each local name, the needed definitions that have it.
    with_local: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Sorter<'a> {
    /// `wanted` are all the names that it will be asked for.
    fn new<'n>(
        definitions: &'a Definitions,
        wanted: impl Iterator<Item = &'n str>,
        left_out: HashSet<&'a str>,
    ) -> Self {
        let mut by_use_alone =
            Self { definitions, done: left_out.clone(), with_local: HashMap::new() };
        let mut with_local: HashMap<_, Vec<_>> = HashMap::new();
        for needed in wanted.flat_map(|name| by_use_alone.needed_for(name)) {
            needed
                .locals
                .iter()
                .for_each(|local| with_local.entry(&**local).or_default().push(&*needed.name));
        }
        Self { definitions, done: left_out, with_local }
    }

    /// The definition of a name, after all that have to precede it, without those that are done.
    fn needed_for(&mut self, name: &str) -> Vec<&'a Definition> {
        let mut needed = Vec::new();
        self.add(name, &mut needed);
        needed
    }

    fn add(&mut self, name: &str, needed: &mut Vec<&'a Definition>) {
        if let Some(definition) = self.definitions.by_name.get(name)
            && self.done.insert(&definition.name)
        {
            let with_local = self.with_local.remove(name).unwrap_or_default();
            for earlier in definition.uses.iter().map(|used| &**used).chain(with_local) {
                recurse(|| self.add(earlier, needed));
            }
            needed.push(definition);
        }
    }
}

fn other_settings(definition: &Definition, blame: Span) -> Diagnostic {
    let (name, dialect) = (quote(&definition.name), definition.settings.0);
    let message = format!("{name} was defined under another dialect or order, in `{dialect}`");
    Diagnostic::new(Code::BadSetting, blame, message)
        .hint("it might not mean the same here, so define it again")
}
