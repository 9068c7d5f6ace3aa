//! The checker: from the syntax tree to typed IR, with type errors and warnings.
//!
//! One walk, in the order of evaluation, *lowers* each expression to a node. For `4d6kh3+2`:
//!
//! 1. `term` lowers `4d6kh3` to a pool of integers, with the steps that `desugar` gives.
//! 2. `+` needs a number, so `arithmetic` asks the pool for its total.
//! 3. `chain` adds a link with the integer form of `+`, since neither side is real.
//!
//! A mistake is reported once and lowered to [`INVALID`], whose type raises no further errors. So a
//! broken text still gets an IR, in which an editor can find the parts that are sound.
//!
//! Besides the IR and the names, the walk carries three things: its [`Context`], an open
//! [`Hoist`] if rolls have to run ahead of their arithmetic, and the [`Budget`] that bounds `def`s.

#![deny(clippy::wildcard_enum_match_arm)]

mod actions;
mod arguments;
mod arithmetic;
mod assignments;
mod budget;
mod chain;
mod clash;
mod control;
mod each_die;
mod formula;
mod functions;
mod group;
mod hoist;
mod names;
mod per_die;
mod pools;
mod scores;
mod statements;
mod table;
mod term;
mod vars;

use dicevm_vm::word::from_real;
use dicevm_vm::{Fault, Kind};

pub(crate) use self::arithmetic::has_exact_multiples;
use self::assignments::Assignments;
use self::budget::Budget;
use self::hoist::Hoist;
use self::names::Bound;
use crate::diagnostic::Diagnostics;
use crate::ir::*;
use crate::lint::{Linter, Outcomes, Survey};
use crate::syntax::{ExprId, ExprKind, Tree};
use crate::{Code, Diagnostic, Names, Options, Span, SymbolId};

/// The value of everything that has been reported.
const INVALID: NodeId = NodeId(0);

pub(crate) fn check(
    source: &str,
    tree: &Tree,
    names: &Names,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Ir {
    let lowered = vec![None; if options.for_editor { tree.exprs.len() } else { 0 }];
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
        ir: Ir {
            nodes,
            lowered,
            texts: tree.texts.clone(),
            limits: options.limits,
            ..Ir::default()
        },
        bound: vec![Bound::Unknown; names.symbols.len()],
        totals: Vec::new(),
        context: Context { always_runs: true, is_emitted: true, def_depth: 0, guard: 0 },
        hoist: None,
        budget: Budget::new(options.limits.code_bytes),
        dice_terms: 0,
        reads: 0,
        history: vec![History::default(); names.symbols.len()],
        guards: 0,
        survey: None,
        assignments: None,
        inline_rolls: Vec::new(),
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
    context: Context,
    hoist: Option<Hoist>,
    budget: Budget,
    /// How many dice terms have been lowered. If it grows while an expression is, that has dice.
    dice_terms: usize,
    /// How many names have been read.
    reads: usize,
    /// How many conditions have been passed.
    guards: usize,
    history: Vec<History>,
    /// Made for the first warning that needs it.
    survey: Option<Survey<'a>>,
    /// Made for the first block.
    assignments: Option<Assignments>,
    /// The value of each inline roll of the open formula, in the order of their expressions.
    inline_rolls: Vec<(ExprId, formula::Rolled)>,
}

/// Where the expression that is being lowered stands. It changes through [`Checker::within`], and
/// after a `given`.
#[derive(Clone, Copy)]
struct Context {
    /// Whether every trial reaches it. Only then is a fault that it is sure to raise an error.
    always_runs: bool,
    /// False in the body of a `def` that is being checked on its own.
    is_emitted: bool,
    /// How many uses of `def`s are being expanded around it.
    def_depth: usize,
    /// The innermost condition that it runs under, by its place in [`Checker::guards`].
    guard: usize,
}

/// What the warnings need to know of a symbol.
#[derive(Clone, Copy, Default)]
struct History {
    /// [`Checker::reads`] at its latest read.
    read_at: usize,
    /// The [guard](Context::guard) under which it was bound.
    guard: usize,
}

impl Checker<'_> {
    fn lower(&mut self, id: ExprId) -> NodeId {
        if !self.has_room(self.tree[id].span) {
            return INVALID;
        }
        let value = crate::recurse(|| {
            if self.must_hoist(id) { self.lower_hoisted(id) } else { self.lower_in_place(id) }
        });
        // An expression in a `def` is lowered again for each use, and an editor wants none of those.
        if self.context.def_depth == 0
            && let Some(slot) = self.ir.lowered.get_mut(id.0 as usize)
        {
            *slot = Some(value);
        }
        value
    }

    /// The larger arms are never inlined. Every level of nesting would otherwise pay for the locals of
    /// them all, and the deepest would not fit the stack that a browser gives to WebAssembly.
    fn lower_in_place(&mut self, id: ExprId) -> NodeId {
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
            ExprKind::Call { function, ref arguments } => self.call(id, function, arguments),
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(id, condition, then, otherwise)
            }
            ExprKind::Let { ref name, value, body } => self.let_in(name, value, body, span),
            ExprKind::Repeat { count, body } => self.repeat(id, count, body),
            ExprKind::Boolean(truth) => {
                self.ir.add(NodeKind::Constant(truth.into()), Type::BOOLEAN, span)
            }
            ExprKind::Text(index) => {
                self.ir.add(NodeKind::Constant(index.into()), Type::TEXT, span)
            }
            ExprKind::Do { ref body, value } => self.do_block(body, value, span),
            ExprKind::Table { key, ref rows } => self.table(id, key, rows),
            ExprKind::Map { pool, ref name, body } => self.map(id, pool, name, body),
            ExprKind::Formula { value, ref inline_rolls } => {
                self.formula(value, inline_rolls, span)
            }
            ExprKind::Inline(_) => self.inline_roll(id),
            ExprKind::Error(ref parts) => {
                self.conditionally(|this| parts.iter().for_each(|&part| _ = this.lower(part)));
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
                    "a test with no left side belongs only in `count` or `filter`",
                )
                .hint("for example `count(6d6, >= 5)`"),
            ),
        }
    }

    fn within<R>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.context, context);
        let result = check(self);
        self.context = outer;
        result
    }

    /// Checks code that might not run.
    fn conditionally<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        let context = self.under_condition();
        self.within(context, check)
    }

    fn under_condition(&mut self) -> Context {
        self.guards += 1;
        Context { always_runs: false, guard: self.guards, ..self.context }
    }

    /// What an expression can be, for the warnings.
    fn outcomes(&mut self, id: ExprId, of_texts: bool) -> Option<Outcomes> {
        let (tree, names, options) = (self.tree, self.names, self.options);
        let is_guarded =
            |symbol: SymbolId| self.history[symbol.0 as usize].guard != self.context.guard;
        let survey = self.survey.get_or_insert_with(|| Survey::new(tree, names, options));
        survey.outcomes(id, of_texts, &is_guarded)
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

    /// Notes that a roll's text shows this node in place of the expression.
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
        Linter {
            source: self.source,
            rules: self.tree.rules,
            iteration_cap,
            term: None,
            diagnostics: self.diagnostics,
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Reports an error, and gives a value that raises no more of them.
    fn refuse(&mut self, diagnostic: Diagnostic) -> NodeId {
        self.report(diagnostic);
        INVALID
    }

    /// Reports a fault that is raised whenever this code runs, if it always does.
    fn report_certain_fault(&mut self, fault: Fault, span: Span) {
        if self.context.always_runs {
            self.report(Diagnostic::from_fault(fault, span));
        }
    }
}
