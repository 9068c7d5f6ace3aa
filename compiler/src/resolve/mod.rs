//! Ties each use of a name to its definition.
//!
//! The tree is walked in source order, with a table of the names that are visible. A name enters the
//! table only after its own value has been walked, so nothing can refer to itself or to what comes
//! later. In `let @a = d6; def @f(@x) = @x + @a; @f(1)`, the table holds `@a` and `@x` in the body of
//! `@f`, and then `@a` and `@f`. A name that a block declares leaves the table at its end.

mod assignment;
mod not_visible;

use foldhash::{HashMap, HashSet};

use crate::diagnostic::{Diagnostics, quote};
use crate::syntax::{Body, ExprId, ExprKind, Name, Statement, StatementKind, Tree};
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
    /// In source order, with the assignments.
    pub uses: Vec<Span>,
    pub assignments: Vec<Span>,
}

impl Symbol {
    /// Whether it lasts to the end of the program.
    pub fn is_top_level(&self) -> bool {
        self.scope.end == u32::MAX
    }

    fn is_read(&self) -> bool {
        self.uses.len() > self.assignments.len()
    }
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
        self.symbol_at(name.span)
    }

    /// The symbol of the definition or the use that has this span.
    pub fn symbol_at(&self, name: Span) -> Option<SymbolId> {
        self.by_start.as_ref()?.get(&name.start).copied()
    }
}

impl std::ops::Index<SymbolId> for Names {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

pub(crate) fn resolve(
    source: &str,
    tree: &Tree,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Names {
    let mut resolver = Resolver {
        source,
        tree,
        options,
        diagnostics,
        names: Names::default(),
        visible: HashMap::default(),
        set_inputs: options.inputs.iter().map(|(name, value)| (name.as_str(), *value)).collect(),
        // The first default of a prompt counts.
        prompts: tree.prompts.iter().rev().map(|(name, value)| (&*name.text, *value)).collect(),
        definitions: None,
        suggestions: 0,
        ended: None,
        excused: None,
        keywords: Vec::new(),
        do_start: 0,
    };
    for (index, statement) in tree.statements.iter().enumerate() {
        resolver.statement(statement, Place::Top(index));
    }
    // After an error, the statement that is broken may be the one that uses a name.
    if resolver.diagnostics.errors() == 0 {
        resolver.report_unused_names();
        resolver.report_unassigned_vars();
        resolver.report_unknown_input();
    }
    resolver.names
}

/// Where a statement stands.
#[derive(Clone, Copy)]
enum Place {
    /// With its index.
    Top(usize),
    /// With the offset at which the body ends.
    InBody(u32),
}

struct Resolver<'a> {
    source: &'a str,
    tree: &'a Tree,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    names: Names,
    visible: HashMap<&'a str, SymbolId>,
    /// The values that the options give to inputs.
    set_inputs: HashMap<&'a str, i64>,
    /// The defaults of prompts.
    prompts: HashMap<&'a str, i64>,
    /// The first statement that defines each name. It is made when a name is first not found.
    definitions: Option<HashMap<&'a str, &'a Statement>>,
    suggestions: usize,
    /// The latest symbol of each name whose block has ended.
    ended: Option<HashMap<&'a str, SymbolId>>,
    /// Names whose broken definitions have been reported. Their uses are not.
    excused: Option<HashSet<&'a str>>,
    /// The keyword of each `let` and `var` statement, in the order of their symbols.
    keywords: Vec<(SymbolId, Span)>,
    /// Where the innermost `do … end` starts. A `var` from before there cannot be assigned.
    do_start: u32,
}

impl<'a> Resolver<'a> {
    /// Returns the symbol that the statement's own name hides, which is an error.
    fn statement(&mut self, statement: &'a Statement, place: Place) -> Option<SymbolId> {
        let end = match place {
            Place::Top(_) => u32::MAX,
            Place::InBody(end) => end,
        };
        let afterwards = Span { start: statement.span.end, end };
        match &statement.kind {
            StatementKind::Setting => {}
            StatementKind::Input { name, default } => {
                let default = self.value_set_for(name).unwrap_or(*default);
                return self.define(name, SymbolKind::Input { default }, afterwards);
            }
            &StatementKind::Let { ref name, value } => {
                self.expr(value);
                self.note_keyword(statement);
                return self.define(name, SymbolKind::Let { value }, afterwards);
            }
            &StatementKind::Var { ref name, value } => {
                self.expr(value);
                self.note_keyword(statement);
                return self.define(name, SymbolKind::Var { value }, afterwards);
            }
            &StatementKind::Def { ref name, ref parameters, body } => {
                let scope =
                    Span { start: parameters.last().unwrap_or(name).span.end, ..statement.span };
                self.with_names(parameters, SymbolKind::Parameter, scope, |this| this.expr(body));
                if let Place::Top(statement) = place {
                    return self.define(name, SymbolKind::Def { statement }, afterwards);
                }
                self.excused.get_or_insert_default().insert(&name.text);
            }
            StatementKind::Output { value, .. } | StatementKind::Given(value) => self.expr(*value),
            StatementKind::Assign { name, operator, operator_span, value } => {
                self.assign(name, *operator, *operator_span);
                self.expr(*value);
            }
            StatementKind::While { condition, body } => {
                self.expr(*condition);
                self.body(body, None);
            }
            StatementKind::For { counter, first, last, body } => {
                self.expr(*first);
                self.expr(*last);
                let names = std::slice::from_ref(counter);
                self.with_names(names, SymbolKind::Counter, body.span, |this| {
                    this.body(body, None)
                });
            }
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.expr(*condition);
                    self.body(body, None);
                }
                otherwise.iter().for_each(|body| self.body(body, None));
            }
        }
        None
    }

    /// Walks the statements of a block and any value after them, and then hides their names.
    fn body(&mut self, body: &'a Body, value: Option<ExprId>) {
        let mut declared = Vec::new();
        for statement in &body.statements {
            let hidden = crate::recurse(|| self.statement(statement, Place::InBody(body.span.end)));
            let name = statement.defined_name().filter(|name| self.names.symbol_of(name).is_some());
            declared.extend(name.map(|name| (name, hidden)));
        }
        value.into_iter().for_each(|value| self.expr(value));
        for (name, hidden) in declared.into_iter().rev() {
            let id = self.hide(name, hidden);
            self.ended.get_or_insert_default().extend(id.map(|id| (&*name.text, id)));
        }
    }

    /// Ends the scope of a name, and returns its symbol.
    fn hide(&mut self, name: &'a Name, hidden: Option<SymbolId>) -> Option<SymbolId> {
        let id = self.visible.remove(&*name.text);
        self.visible.extend(hidden.map(|hidden| (&*name.text, hidden)));
        id
    }

    /// The value that the options give to an input, if any. This reports one that is no number.
    fn value_set_for(&mut self, name: &Name) -> Option<i64> {
        let bare_name = without_sigil(&name.text);
        if let Some(&value) = self.set_inputs.get(bare_name) {
            return Some(value);
        }
        match self.options.sheet.as_ref()?.get(bare_name)? {
            Ok(value) => Some(*value),
            Err(held) => {
                self.diagnostics.push(Diagnostic::bad_sheet_entry(
                    bare_name,
                    held,
                    Some(name.span),
                ));
                Some(0)
            }
        }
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
            assignments: Vec::new(),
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
        );
        let symbol = &self.names[earlier];
        let twice = twice.hint(match symbol.kind {
            SymbolKind::Var { .. } => "`:=` gives a `var` a new value; or choose another name",
            _ => "a name keeps its value; choose another one",
        });
        self.diagnostics.push(match symbol.definition {
            Some(first) => twice.related(first, "it is first defined"),
            None => twice.related(symbol.uses[0], "it is used as an input"),
        });
        Some(earlier)
    }

    /// Walks something with some names that are visible only there.
    fn with_names(
        &mut self,
        names: &'a [Name],
        kind: SymbolKind,
        scope: Span,
        walk: impl FnOnce(&mut Self),
    ) {
        let hidden: Vec<_> = names.iter().map(|name| self.define(name, kind, scope)).collect();
        walk(self);
        for (name, hidden) in names.iter().zip(hidden).rev() {
            self.hide(name, hidden);
        }
    }

    fn expr(&mut self, id: ExprId) {
        let expr = &self.tree[id];
        match expr.kind {
            ExprKind::Let { ref name, value, body } => crate::recurse(|| {
                self.expr(value);
                let scope = self.tree[value].span.until(expr.span.after());
                let (names, kind) = (std::slice::from_ref(name), SymbolKind::Let { value });
                self.with_names(names, kind, scope, |this| this.expr(body));
            }),
            ExprKind::Map { pool, ref name, body } => crate::recurse(|| {
                self.expr(pool);
                let (names, scope) =
                    (std::slice::from_ref(name), name.span.until(expr.span.after()));
                self.with_names(names, SymbolKind::Entry, scope, |this| this.expr(body));
            }),
            ExprKind::Do { ref body, value } => crate::recurse(|| {
                let outer = std::mem::replace(&mut self.do_start, expr.span.start);
                self.body(body, Some(value));
                self.do_start = outer;
            }),
            ExprKind::Integer(_) => {}
            ref kind => {
                if let ExprKind::Name { name, .. } = kind
                    && let Err(unknown) = self.look_up(name)
                    && !self.is_excused(name)
                {
                    self.diagnostics.push(*unknown);
                }
                crate::recurse(|| expr.for_each_child(|child| self.expr(child)));
            }
        }
    }

    fn is_excused(&self, name: &Name) -> bool {
        self.excused.as_ref().is_some_and(|names| names.contains(&*name.text))
    }

    /// Notes a use of a name, and gives its symbol.
    fn look_up(&mut self, name: &'a Name) -> Result<SymbolId, Box<Diagnostic>> {
        // An input that the options set needs no definition, and nor does a prompt with a default.
        if !self.visible.contains_key(&*name.text)
            && let Some(default) =
                self.value_set_for(name).or_else(|| self.prompts.get(&*name.text).copied())
        {
            self.add(name, SymbolKind::Input { default }, None, Span { start: 0, end: u32::MAX });
        }
        if let Some(&id) = self.visible.get(&*name.text) {
            self.names.symbols[id.0 as usize].uses.push(name.span);
            self.names.by_start.get_or_insert_default().insert(name.span.start, id);
            return Ok(id);
        }
        Err(Box::new(self.not_visible(name)))
    }

    fn report_unused_names(&mut self) {
        for symbol in &self.names.symbols {
            if let Some(span) = symbol.definition
                && !symbol.is_read()
                && !matches!(
                    symbol.kind,
                    SymbolKind::Parameter | SymbolKind::Counter | SymbolKind::Entry
                )
                && !symbol.name.starts_with("@_")
            {
                let message = format!("{} is never used", quote(&symbol.name));
                let marked = format!("@_{}", without_sigil(&symbol.name));
                let places = [span].into_iter().chain(symbol.assignments.iter().copied());
                let edits: Vec<_> = places.map(|place| (place, &*marked)).collect();
                self.diagnostics.push(
                    Diagnostic::new(Code::Unused, span, message).fix("if that is meant", &edits),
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
