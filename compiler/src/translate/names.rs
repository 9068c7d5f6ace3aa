//! The names of a translation: its inputs, and those that it makes up.

use foldhash::{HashMap, HashSet};

use crate::syntax::{ExprKind, is_name};
use crate::{Analysis, Names, Span, SymbolKind};

pub(super) struct NewNames {
    /// For each input whose name `standard` cannot spell.
    respelt: HashMap<Box<str>, String>,
    taken: HashSet<String>,
    /// How many of each stem have been tried.
    counts: HashMap<String, usize>,
}

impl NewNames {
    pub fn new(names: &Names) -> Self {
        let (own, foreign): (Vec<_>, Vec<_>) =
            names.symbols.iter().map(|symbol| &symbol.name).partition(|name| is_name(name));
        let taken = own.into_iter().map(ToString::to_string).collect();
        let mut new = Self { respelt: HashMap::default(), taken, counts: HashMap::default() };
        for name in foreign {
            let spelling = new.fresh(&stem_of(name));
            new.respelt.insert(name.clone(), spelling);
        }
        new
    }

    /// A name, with its `@`, that nothing else has.
    pub fn fresh(&mut self, stem: &str) -> String {
        let count = self.counts.entry(stem.into()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { format!("@{stem}") } else { format!("@{stem}{count}") };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    pub fn spelling<'a>(&'a self, name: &'a str) -> &'a str {
        self.respelt.get(name).map_or(name, String::as_str)
    }

    /// An `input` line for each input that has a value, and no such line yet.
    pub fn declarations(&self, names: &Names, unset: &[String]) -> impl Iterator<Item = String> {
        let unset: HashSet<&str> = unset.iter().map(String::as_str).collect();
        let undeclared = names.symbols.iter().filter(move |symbol| {
            symbol.definition.is_none() && !unset.contains(&symbol.name["@".len()..])
        });
        undeclared.filter_map(|symbol| {
            let SymbolKind::Input { default } = symbol.kind else { return None };
            Some(format!("input {} = {default}", self.spelling(&symbol.name)))
        })
    }
}

/// `abilities_str_mod` for `@abilities.str.mod`.
fn stem_of(name: &str) -> String {
    let words = name.split(|c: char| !is_name(&format!("@_{c}"))).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("_");
    if is_name(&format!("@{stem}")) { stem } else { format!("_{stem}") }
}

/// The names that are used and could be set, each once, without their `@`.
pub(super) fn unset(analysis: &Analysis) -> Vec<String> {
    let errors = analysis.diagnostics.iter().filter(|one| one.is_about_inputs());
    let places: HashSet<Span> = errors.filter_map(|error| error.span).collect();
    let names = analysis.tree.exprs.iter().filter_map(|expr| {
        let ExprKind::Name { name, .. } = &expr.kind else { return None };
        places.contains(&name.span).then(|| name.text["@".len()..].to_owned())
    });
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.dedup();
    names
}
