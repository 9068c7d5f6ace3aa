//! Ties each use of a name to its definition.

use foldhash::{HashMap, HashSet};

use crate::diagnostic::{Diagnostics, quote};
use crate::syntax::{ExprId, ExprKind, Name, Statement, StatementKind, Tree};
use crate::{Code, Diagnostic, Options, Span};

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
    /// The symbol of each definition and each use, by the place where it starts.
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
        settings: options.inputs.iter().map(|(name, value)| (name.as_str(), *value)).collect(),
        definitions: None,
        suggestions: 0,
    };
    for (index, statement) in tree.statements.iter().enumerate() {
        let rest = Span { start: statement.span.end, end: u32::MAX };
        match &statement.kind {
            StatementKind::Setting => {}
            StatementKind::Input { name, default } => {
                let default = resolver.setting(name).unwrap_or(*default);
                resolver.define(name, SymbolKind::Input { default }, rest);
            }
            StatementKind::Let { name, value } => {
                resolver.expr(*value);
                resolver.define(name, SymbolKind::Let { value: *value }, rest);
            }
            StatementKind::Def { name, parameters, body } => {
                let scope =
                    Span { start: parameters.last().unwrap_or(name).span.end, ..statement.span };
                resolver.with_names(parameters, SymbolKind::Parameter, scope, *body);
                resolver.define(name, SymbolKind::Def { statement: index }, rest);
            }
            StatementKind::Output { value, .. } => resolver.expr(*value),
        }
    }
    resolver.report_unused();
    resolver.names
}

struct Resolver<'a> {
    tree: &'a Tree,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    names: Names,
    visible: HashMap<&'a str, SymbolId>,
    settings: HashMap<&'a str, i64>,
    /// The first statement that defines each name. It is made when a name is first not found.
    definitions: Option<HashMap<&'a str, &'a Statement>>,
    suggestions: usize,
}

impl<'a> Resolver<'a> {
    fn setting(&self, name: &Name) -> Option<i64> {
        self.settings.get(&name.text[1..]).copied()
    }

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

    /// Returns the symbol that the name meant before, which is an error.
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
        if !self.visible.contains_key(&*name.text)
            && let Some(default) = self.setting(name)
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
        // Only so many suggestions are made, each from only so many of the latest names.
        self.suggestions += 1;
        if self.suggestions <= 20 {
            let latest = &self.names.symbols[self.names.symbols.len().saturating_sub(10_000)..];
            let visible =
                latest.iter().filter(|symbol| symbol.scope.contains(name.span.range().start));
            unknown = unknown.suggest(name.span, &name.text, visible.map(|symbol| &*symbol.name));
        }
        if unknown.fixes.is_empty() {
            let hint = "define it earlier with `let`, `def` or `input`";
            unknown = unknown.hint(hint).remedy("set-input");
        }
        unknown
    }

    fn report_unused(&mut self) {
        // A broken statement may be the one that uses a name.
        let sound = self.diagnostics.errors() == 0;
        for symbol in self.names.symbols.iter().filter(|symbol| sound && symbol.uses.is_empty()) {
            if let Some(span) = symbol.definition
                && symbol.kind != SymbolKind::Parameter
                && !symbol.name.starts_with("@_")
            {
                let unused = Diagnostic::new(
                    Code::Unused,
                    span,
                    format!("{} is never used", quote(&symbol.name)),
                );
                self.diagnostics.push(
                    unused.fix("if that is meant", &[(span, &format!("@_{}", &symbol.name[1..]))]),
                );
            }
        }
        let is_input = |symbol: &&Symbol| matches!(symbol.kind, SymbolKind::Input { .. });
        let inputs = || self.names.symbols.iter().filter(is_input).map(|symbol| &symbol.name[1..]);
        let declared: HashSet<&str> = inputs().collect();
        let mut unknown =
            self.options.inputs.iter().filter(|(name, _)| !declared.contains(&**name));
        if let Some((name, _)) = unknown.next().filter(|_| sound) {
            self.diagnostics.push(Diagnostic::unknown_input(name, inputs()));
        }
    }
}
