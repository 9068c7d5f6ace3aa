//! The checker: from the syntax tree to typed IR, with type errors and warnings.

mod arguments;
mod arithmetic;
mod budget;
mod clash;
mod control;
mod functions;
mod group;
mod names;
mod rollem;
mod spill;
mod term;

use dicevm_vm::word::from_real;
use dicevm_vm::{Fault, Kind};
use foldhash::{HashMap, HashSet};

use self::budget::Budget;
use self::names::Bound;
use self::spill::Spill;
use crate::diagnostic::{Diagnostics, listing, quote};
use crate::ir::*;
use crate::lint::Linter;
use crate::syntax::{ExprId, ExprKind, Name, StatementKind, Tree};
use crate::{Code, Diagnostic, Names, Options, Span};

/// The value of everything that has been reported.
const INVALID: NodeId = NodeId(0);

pub(crate) fn check(
    source: &str,
    tree: &Tree,
    names: &Names,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Ir {
    let lowered = vec![None; if options.tokens { tree.exprs.len() } else { 0 }];
    let mut nodes = Vec::with_capacity(tree.exprs.len().min(1 << 16) + 8);
    nodes.push(Node {
        kind: NodeKind::Invalid,
        ty: Type::Unknown,
        span: Span::default(),
        shows: None,
    });
    let mut checker = Checker {
        source,
        tree,
        names,
        options,
        diagnostics,
        ir: Ir { nodes, lowered, limits: options.limits, ..Ir::default() },
        bound: vec![Bound::Unknown; names.symbols.len()],
        totals: Vec::new(),
        spill: None,
        conditional: false,
        calls: 0,
        budget: Budget::new(options.limits.code_bytes),
        dice_terms: 0,
        growing: None,
    };
    checker.bind_inputs();
    checker.statements();
    checker.finish()
}

struct Checker<'a> {
    source: &'a str,
    tree: &'a Tree,
    names: &'a Names,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    ir: Ir,
    /// What each symbol stands for at this point.
    bound: Vec<Bound>,
    /// The local that holds the total of each shelf, if one does.
    totals: Vec<Option<Local>>,
    spill: Option<Spill>,
    /// Whether the code being checked might not run, so that a fault in it is not yet an error.
    conditional: bool,
    /// How many `def`s are being expanded.
    calls: usize,
    budget: Budget,
    /// How many dice terms have been checked.
    dice_terms: usize,
    /// The part of a sum or product so far, whose chain can take the next link in place.
    growing: Option<NodeId>,
}

impl Checker<'_> {
    fn statements(&mut self) {
        let mut labels: HashMap<&str, Span> = HashMap::default();
        let only: HashSet<&str> = self.options.only.iter().map(String::as_str).collect();
        for (index, statement) in self.tree.statements.iter().enumerate() {
            if !self.has_room(statement.span) {
                return;
            }
            match &statement.kind {
                StatementKind::Setting | StatementKind::Input { .. } => {}
                StatementKind::Let { name, value } => {
                    let value = self.lower(*value);
                    let binding = self.bind_name(name, value);
                    self.ir.items.extend(binding.map(|binding| Item::Bind(binding, Some(index))));
                }
                StatementKind::Def { parameters, body, .. } => self.check_def(parameters, *body),
                StatementKind::Output { label, value } => {
                    if let Some(Name { text, span }) = label
                        && let Some(first) = labels.insert(text, *span)
                    {
                        let twice = Diagnostic::new(
                            Code::Redefined,
                            *span,
                            format!("the label {} is used twice", quote(text)),
                        );
                        self.report(
                            twice
                                .related(first, "it is first used")
                                .hint("each output needs a label of its own"),
                        );
                    }
                    let name = label.as_ref().map(|label| &*label.text);
                    let reported = only.is_empty() || name.is_some_and(|name| only.contains(name));
                    self.output(name.map(String::from), *value, index, reported);
                }
            }
        }
        if let Some(label) =
            self.options.only.iter().find(|label| !labels.contains_key(label.as_str()))
        {
            let mut known: Vec<_> = labels.iter().collect();
            known.sort_by_key(|&(_, span)| span);
            let unknown = Diagnostic::new(
                Code::UnknownName,
                None,
                format!("no output has the label {}", quote(label)),
            );
            self.report(
                unknown.hint(listing("labels", known.into_iter().map(|(label, _)| *label))),
            );
        }
    }

    fn output(&mut self, name: Option<String>, expr: ExprId, statement: usize, reported: bool) {
        let mut value = self.lower(expr);
        if !matches!(self.ty(value), Type::List(_)) {
            value = self.numeric(value);
        }
        // The instruction that takes the value, and the one that pushes it if it is a constant.
        self.ir.least_code += if self.ir.constant(value).is_some() { 5 } else { 2 };
        if reported {
            crate::push_sparingly(
                &mut self.ir.items,
                Item::Output(Output { name, value, statement }),
            );
        } else {
            let (_, binding) = self.bind(value);
            self.ir.items.extend(binding.map(|binding| Item::Bind(binding, None)));
        }
    }

    fn lower(&mut self, id: ExprId) -> NodeId {
        if !self.has_room(self.tree[id].span) {
            return INVALID;
        }
        let value = crate::recurse(|| {
            if self.must_spill(id) { self.lower_spilled(id) } else { self.lower_here(id) }
        });
        if self.calls == 0
            && let Some(slot) = self.ir.lowered.get_mut(id.0 as usize)
        {
            *slot = Some(value);
        }
        value
    }

    fn lower_here(&mut self, id: ExprId) -> NodeId {
        let expr = &self.tree[id];
        let span = expr.span;
        match expr.kind {
            ExprKind::Integer(integer) => self.integer(integer, span),
            ExprKind::Real(real) => {
                self.ir.add(NodeKind::Constant(from_real(real)), Type::REAL, span)
            }
            ExprKind::Name { ref name, ref arguments } => {
                self.use_name(id, name, arguments.as_deref())
            }
            ExprKind::Paren(inner) => self.lower(inner),
            ExprKind::Prefix(prefix, operand) => self.prefix(prefix, operand, span),
            ExprKind::Chain(first, ref links) => self.chain(id, first, links),
            ExprKind::Dice(ref dice) => self.dice(id, dice),
            ExprKind::Group { ref members, ref modifiers } => self.group(id, members, modifiers),
            ExprKind::Call { function, ref arguments } => self.call(function, arguments, span),
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(id, condition, then, otherwise)
            }
            ExprKind::Let { ref name, value, body } => self.let_in(name, value, body, span),
            ExprKind::Repeat { count, body } => self.repeat(id, count, body),
            ExprKind::Error(ref parts) => {
                self.maybe(|this| parts.iter().for_each(|&part| _ = this.lower(part)));
                INVALID
            }
            ExprKind::Extreme(_) => self.refuse(
                Diagnostic::new(
                    Code::NoDice,
                    span,
                    "`L` and `H` stand alone after a `+` or `-`, with dice to their left",
                )
                .hint("for example `4d6-L`; for more, name the dice and use `lowest(@dice)`"),
            ),
            ExprKind::Test(..) => self.refuse(
                Diagnostic::new(
                    Code::WrongType,
                    span,
                    "a test with no left side belongs only in `count`",
                )
                .hint("for example `count(6d6, >= 5)`"),
            ),
        }
    }

    /// Checks code that might not run.
    fn maybe<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.conditional, true);
        let result = check(self);
        self.conditional = outer;
        result
    }

    fn ty(&self, node: NodeId) -> Type {
        self.ir[node].ty
    }

    fn is_real(&self, node: NodeId) -> bool {
        self.ty(node).kind() == Kind::Real
    }

    fn integer(&mut self, integer: i64, span: Span) -> NodeId {
        self.ir.add(NodeKind::Constant(integer), Type::INTEGER, span)
    }

    fn showing(&mut self, node: NodeId, expr: ExprId) -> NodeId {
        self.ir.node_mut(node).shows = Some(expr);
        node
    }

    fn block(&mut self, bindings: Vec<Binding>, body: NodeId, span: Span) -> NodeId {
        if bindings.is_empty() {
            body
        } else {
            self.ir.add(NodeKind::Block(bindings, body), self.ty(body), span)
        }
    }

    fn linter(&mut self) -> Linter<'_> {
        let iteration_cap = self.options.limits.iterations;
        Linter { source: self.source, iteration_cap, diagnostics: self.diagnostics }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Reports an error, and gives a value that raises no more of them.
    fn refuse(&mut self, diagnostic: Diagnostic) -> NodeId {
        self.report(diagnostic);
        INVALID
    }

    /// Reports a fault that every trial would raise.
    fn foresee(&mut self, fault: Fault, span: Span) {
        if !self.conditional {
            self.report(Diagnostic::from_fault(fault, span));
        }
    }
}
