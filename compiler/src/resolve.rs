//! Ties each use of a name to its definition.
//!
//! The tree is walked in source order, with a table of the names that are visible. A name enters the
//! table only after its own value has been walked, so nothing can refer to itself or to what comes
//! later. In `let @a = d6; def @f(@x) = @x + @a; @f(1)`, the table holds `@a` and `@x` in the body of
//! `@f`, and then `@a` and `@f`.

use foldhash::{HashMap, HashSet};

use crate::diagnostic::{Diagnostics, quote};
use crate::syntax::{ExprId, ExprKind, Name, Statement, StatementKind, Tree};
use crate::{Code, Diagnostic, Options, Remedy, Span};

/// A suggestion compares a name with many others, so only the first undefined names get one, and
/// only from among the latest symbols.
const MAX_SUGGESTIONS: usize = 20;
const MAX_CANDIDATES: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Input {
        default: i64,
    },
    Let {
        value: ExprId,
    },
    /// With the index of its statement.
    Def {
        statement: usize,
    },
    Parameter,
    /// With its first value.
    Var {
        value: ExprId,
    },
    /// The name that a `for` counts with.
    Counter,
    /// The name that a `map` gives to each entry.
    Entry,
}

#[derive(Debug, Clone)]
pub struct Symbol {
    /// With its `@`.
    pub name: Box<str>,
    pub kind: SymbolKind,
    /// `None` for an input that only the options declare.
    pub definition: Option<Span>,
    /// The part of the source in which it can be used.
    pub scope: Span,
    pub uses: Vec<Span>,
}

#[derive(Debug, Default)]
pub struct Names {
    pub symbols: Vec<Symbol>,
    /// The symbol of each definition and each use, by the place where it starts. Most programs
    /// have no names, and make no map.
    by_start: Option<HashMap<u32, SymbolId>>,
}

impl Names {
    /// `None` for a name that is not defined.
    pub fn symbol_of(&self, name: &Name) -> Option<SymbolId> {
        self.by_start.as_ref()?.get(&name.span.start).copied()
    }
}

impl std::ops::Index<SymbolId> for Names {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

pub(crate) fn resolve(tree: &Tree, options: &Options, diagnostics: &mut Diagnostics) -> Names {
    let mut resolver = Resolver {
        tree,
        options,
        diagnostics,
        names: Names::default(),
        visible: HashMap::default(),
        set_inputs: options.inputs.iter().map(|(name, value)| (name.as_str(), *value)).collect(),
        definitions: None,
        suggestions: 0,
    };
    for (index, statement) in tree.statements.iter().enumerate() {
        resolver.statement(index, statement);
    }
    // After an error, the statement that is broken may be the one that uses a name.
    if resolver.diagnostics.errors() == 0 {
        resolver.report_unused_names();
        resolver.report_unknown_input();
    }
    resolver.names
}

struct Resolver<'a> {
    tree: &'a Tree,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    names: Names,
    visible: HashMap<&'a str, SymbolId>,
    /// The values that the options give to inputs.
    set_inputs: HashMap<&'a str, i64>,
    /// The first statement that defines each name. It is made when a name is first not found.
    definitions: Option<HashMap<&'a str, &'a Statement>>,
    suggestions: usize,
}

impl<'a> Resolver<'a> {
    fn statement(&mut self, index: usize, statement: &'a Statement) {
        let afterwards = Span { start: statement.span.end, end: u32::MAX };
        match &statement.kind {
            StatementKind::Setting => {}
            StatementKind::Input { name, default } => {
                let default = self.value_set_for(name).unwrap_or(*default);
                self.define(name, SymbolKind::Input { default }, afterwards);
            }
            StatementKind::Let { name, value } => {
                self.expr(*value);
                self.define(name, SymbolKind::Let { value: *value }, afterwards);
            }
            StatementKind::Def { name, parameters, body } => {
                let scope =
                    Span { start: parameters.last().unwrap_or(name).span.end, ..statement.span };
                self.with_names(parameters, SymbolKind::Parameter, scope, *body);
                self.define(name, SymbolKind::Def { statement: index }, afterwards);
            }
            StatementKind::Output { value, .. } => self.expr(*value),
            _ => statement.for_each_expr(&mut |id| self.expr(id)),
        }
    }

    fn value_set_for(&self, name: &Name) -> Option<i64> {
        self.set_inputs.get(without_sigil(&name.text)).copied()
    }

    /// Makes a symbol visible, and returns the one that it hides.
    fn add(
        &mut self,
        name: &'a Name,
        kind: SymbolKind,
        definition: Option<Span>,
        scope: Span,
    ) -> Option<SymbolId> {
        let id = SymbolId(self.names.symbols.len() as u32);
        self.names.symbols.push(Symbol {
            name: name.text.clone(),
            kind,
            definition,
            scope,
            uses: Vec::new(),
        });
        self.names.by_start.get_or_insert_default().insert(name.span.start, id);
        self.visible.insert(&name.text, id)
    }

    /// As [`Resolver::add`], but it is an error for the name to hide another.
    fn define(&mut self, name: &'a Name, kind: SymbolKind, scope: Span) -> Option<SymbolId> {
        let earlier = self.add(name, kind, Some(name.span), scope)?;
        let twice = Diagnostic::new(
            Code::Redefined,
            name.span,
            format!("{} is already defined", quote(&name.text)),
        )
        .hint("a name keeps its value; choose another one");
        let symbol = &self.names[earlier];
        self.diagnostics.push(match symbol.definition {
            Some(first) => twice.related(first, "it is first defined"),
            None => twice.related(symbol.uses[0], "it is used as an input"),
        });
        Some(earlier)
    }

    /// Walks `body` with some names that are visible only there.
    fn with_names(&mut self, names: &'a [Name], kind: SymbolKind, scope: Span, body: ExprId) {
        let hidden: Vec<_> = names.iter().map(|name| self.define(name, kind, scope)).collect();
        self.expr(body);
        for (name, hidden) in names.iter().zip(hidden).rev() {
            self.visible.remove(&*name.text);
            self.visible.extend(hidden.map(|hidden| (&*name.text, hidden)));
        }
    }

    fn expr(&mut self, id: ExprId) {
        let expr = &self.tree[id];
        match &expr.kind {
            ExprKind::Let { name, value, body } => crate::recurse(|| {
                self.expr(*value);
                let scope = self.tree[*value].span.until(expr.span.after());
                self.with_names(
                    std::slice::from_ref(name),
                    SymbolKind::Let { value: *value },
                    scope,
                    *body,
                );
            }),
            ExprKind::Integer(_) => {}
            kind => {
                if let ExprKind::Name { name, .. } = kind {
                    self.refer(name);
                }
                crate::recurse(|| expr.for_each_child(|child| self.expr(child)));
            }
        }
    }

    fn refer(&mut self, name: &'a Name) {
        // An input that the options set needs no definition.
        if !self.visible.contains_key(&*name.text)
            && let Some(default) = self.value_set_for(name)
        {
            self.add(name, SymbolKind::Input { default }, None, Span { start: 0, end: u32::MAX });
        }
        if let Some(&id) = self.visible.get(&*name.text) {
            self.names.symbols[id.0 as usize].uses.push(name.span);
            self.names.by_start.get_or_insert_default().insert(name.span.start, id);
            return;
        }
        let unknown = self.used_too_early(name).unwrap_or_else(|| self.undefined(name));
        self.diagnostics.push(unknown);
    }

    /// Explains a use of a name that this statement or a later one defines.
    fn used_too_early(&mut self, name: &Name) -> Option<Diagnostic> {
        let tree = self.tree;
        let definitions = self.definitions.get_or_insert_with(|| {
            let named =
                |statement: &'a Statement| Some((&*statement.defined_name()?.text, statement));
            tree.statements.iter().rev().filter_map(named).collect()
        });
        let statement = *definitions.get(&*name.text)?;
        let is_inside = statement.span.contains(name.span.range().start);
        let (problem, hint) = match (&statement.kind, is_inside) {
            (StatementKind::Def { .. }, true) => (
                "calls itself, and there is no recursion",
                "`!` and `r` roll again while a die matches, and `repeat` rolls many times",
            ),
            (StatementKind::Def { .. }, false) => (
                "is used before it is defined",
                "move its definition up; there is no recursion, so two `def`s cannot call each other",
            ),
            (_, true) => (
                "is used in its own definition",
                "a name keeps its value; give the new value another name",
            ),
            (_, false) => ("is used before it is defined", "move its definition up"),
        };
        let message = format!("{} {problem}", quote(&name.text));
        let early = Diagnostic::new(Code::UnknownName, name.span, message).hint(hint);
        Some(early.related(statement.defined_name()?.span, "it is defined"))
    }

    fn undefined(&mut self, name: &Name) -> Diagnostic {
        let mut unknown = Diagnostic::new(
            Code::UnknownName,
            name.span,
            format!("undefined name {}", quote(&name.text)),
        );
        self.suggestions += 1;
        if self.suggestions <= MAX_SUGGESTIONS {
            let latest =
                &self.names.symbols[self.names.symbols.len().saturating_sub(MAX_CANDIDATES)..];
            let visible =
                latest.iter().filter(|symbol| symbol.scope.contains(name.span.range().start));
            unknown = unknown.suggest(name.span, &name.text, visible.map(|symbol| &*symbol.name));
        }
        if unknown.fixes.is_empty() {
            let hint = "define it earlier with `let`, `def` or `input`";
            unknown = unknown.hint(hint).remedy(Remedy::SetInput);
        }
        unknown
    }

    fn report_unused_names(&mut self) {
        for symbol in &self.names.symbols {
            if let Some(span) = symbol.definition
                && symbol.uses.is_empty()
                && symbol.kind != SymbolKind::Parameter
                && !symbol.name.starts_with("@_")
            {
                let message = format!("{} is never used", quote(&symbol.name));
                let marked = format!("@_{}", without_sigil(&symbol.name));
                self.diagnostics.push(
                    Diagnostic::new(Code::Unused, span, message)
                        .fix("if that is meant", &[(span, &marked)]),
                );
            }
        }
    }

    /// Reports the first input that the options set and the program does not have.
    fn report_unknown_input(&mut self) {
        let is_input = |symbol: &&Symbol| matches!(symbol.kind, SymbolKind::Input { .. });
        let inputs =
            || self.names.symbols.iter().filter(is_input).map(|symbol| without_sigil(&symbol.name));
        let declared: HashSet<&str> = inputs().collect();
        let mut set = self.options.inputs.iter().map(|(name, _)| name.as_str());
        if let Some(name) = set.find(|name| !declared.contains(name)) {
            self.diagnostics.push(Diagnostic::unknown_input(name, inputs()));
        }
    }
}

fn without_sigil(name: &str) -> &str {
    &name["@".len()..]
}
