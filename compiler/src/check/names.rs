//! Bindings, and the expansion of `def`s.
//!
//! A `let` is evaluated once, into a local or onto a shelf, and each use reads it back. A `def` is
//! rolled afresh at each use, so its body is lowered again there, after its arguments have been
//! bound to its parameters as if by `let`.

use super::{Checker, Context, INVALID};
use crate::diagnostic::quote;
use crate::ir::*;
use crate::syntax::{ExprId, Name, StatementKind};
use crate::{Code, Diagnostic, Span, SymbolKind};

/// Where a value that has been evaluated is kept.
#[derive(Debug, Clone, Copy)]
pub(super) enum Bound {
    Unknown,
    Number(Local, Kind),
    Pool(Shelf, Type),
}

impl Checker<'_> {
    pub(super) fn bind_inputs(&mut self) {
        for (index, symbol) in self.names.symbols.iter().enumerate() {
            if let SymbolKind::Input { default } = symbol.kind {
                let input = NodeKind::Input(self.ir.inputs.len() as u32);
                self.ir.inputs.push(Input { name: symbol.name[1..].into(), default });
                let value = self.ir.add(
                    input,
                    Type::INTEGER,
                    symbol.definition.unwrap_or_else(|| symbol.uses[0]),
                );
                let (bound, binding) = self.bind(value);
                self.bound[index] = bound;
                self.ir.items.extend(binding.map(|binding| Item::Bind(binding, None)));
            }
        }
    }

    pub(super) fn new_local(&mut self) -> Local {
        self.ir.locals += 1;
        Local(self.ir.locals - 1)
    }

    /// Puts a pool or a list on a new shelf. `total` is a local for its total.
    pub(super) fn shelve(&mut self, value: NodeId, total: Option<Local>) -> (Shelf, Binding) {
        let shelf = Shelf(self.ir.shelves);
        self.ir.shelves += 1;
        self.totals.push(total);
        (shelf, Binding::Pool { shelf, total, value })
    }

    pub(super) fn bind(&mut self, value: NodeId) -> (Bound, Option<Binding>) {
        match self.ty(value) {
            Type::Unknown => (Bound::Unknown, None),
            Type::Number(kind) => {
                let local = self.new_local();
                (Bound::Number(local, kind), Some(Binding::Number(local, value)))
            }
            ty @ (Type::Pool(..) | Type::List(_)) => {
                let total = matches!(ty, Type::Pool(..)).then(|| self.new_local());
                let (shelf, binding) = self.shelve(value, total);
                (Bound::Pool(shelf, ty), Some(binding))
            }
        }
    }

    pub(super) fn bind_name(&mut self, name: &Name, value: NodeId) -> Option<Binding> {
        let (bound, binding) = self.bind(value);
        self.set_name(name, bound);
        binding
    }

    pub(super) fn set_name(&mut self, name: &Name, bound: Bound) {
        if let Some(symbol) = self.names.symbol_of(name) {
            self.bound[symbol.0 as usize] = bound;
            self.history[symbol.0 as usize].guard = self.context.guard;
        }
    }

    pub(super) fn load(&mut self, bound: Bound, span: Span) -> NodeId {
        match bound {
            Bound::Unknown => INVALID,
            Bound::Number(local, kind) => {
                self.ir.add(NodeKind::Load(local), Type::Number(kind), span)
            }
            Bound::Pool(shelf, ty) => self.ir.add(NodeKind::Fetch(shelf), ty, span),
        }
    }

    /// A number as the operand of a step, bound first if it has to be computed.
    pub(super) fn arg(&mut self, number: NodeId, bindings: &mut Vec<Binding>) -> Arg {
        self.ir.as_arg(number).unwrap_or_else(|| {
            let local = self.new_local();
            bindings.push(Binding::Number(local, number));
            Arg::Local(local)
        })
    }

    #[inline(never)]
    pub(super) fn let_in(
        &mut self,
        name: &Name,
        value: ExprId,
        body: ExprId,
        span: Span,
    ) -> NodeId {
        let value = self.lower(value);
        let binding = self.bind_name(name, value);
        let body = self.lower(body);
        self.block(binding.into_iter().collect(), body, span)
    }

    pub(super) fn is_def(&self, name: &Name) -> bool {
        self.names
            .symbol_of(name)
            .is_some_and(|id| matches!(self.names[id].kind, SymbolKind::Def { .. }))
    }

    #[inline(never)]
    pub(super) fn use_name(
        &mut self,
        id: ExprId,
        name: &Name,
        arguments: Option<&[ExprId]>,
    ) -> NodeId {
        let span = self.tree[id].span;
        let values: Vec<_> =
            arguments.into_iter().flatten().map(|&argument| self.lower(argument)).collect();
        let Some(symbol) = self.names.symbol_of(name) else { return INVALID };
        if let SymbolKind::Def { statement } = self.names[symbol].kind {
            let value = self.expand(statement, values, span);
            if value != INVALID && self.ir.constant(value).is_none() {
                self.ir.calls.push(Call { expr: id, value });
            }
            return value;
        }
        if arguments.is_some() {
            let message = format!("{} is not a `def`, so it takes no arguments", quote(&name.text));
            let refusal = Diagnostic::new(Code::ArgumentCount, span, message);
            return self.refuse(if values.len() == 1 {
                refusal.fix("to multiply", &[(name.span.after(), "*")])
            } else {
                refusal
            });
        }
        self.reads += 1;
        self.history[symbol.0 as usize].read_at = self.reads;
        let value = self.load(self.bound[symbol.0 as usize], span);
        self.showing(value, id)
    }

    /// Checks a body on its own, so that a `def` which is never used gets its errors too.
    pub(super) fn check_def(&mut self, parameters: &[Name], body: ExprId) {
        let (locals, shelves, nodes) = (self.ir.locals, self.ir.shelves, self.ir.nodes.len());
        let (calls, statements) = (self.ir.calls.len(), self.ir.statements.len());
        self.preview(self.options.for_editor && parameters.is_empty(), |this| _ = this.lower(body));
        self.ir.calls.truncate(calls);
        self.ir.statements.truncate(statements);
        // Only an editor has a use for the nodes. The verifier would refuse the gaps in the slots.
        if !self.options.for_editor {
            (self.ir.locals, self.ir.shelves) = (locals, shelves);
            self.totals.truncate(shelves as usize);
            self.ir.nodes.truncate(nodes);
        }
    }

    fn expand(&mut self, statement: usize, values: Vec<NodeId>, span: Span) -> NodeId {
        let StatementKind::Def { name, parameters, body } = &self.tree.statements[statement].kind
        else {
            return INVALID;
        };
        if parameters.len() != values.len() {
            let (wanted, given) = (parameters.len(), values.len());
            let message = format!(
                "{} takes {wanted} argument{}, not {given}",
                quote(&name.text),
                if wanted == 1 { "" } else { "s" }
            );
            return self.refuse(
                Diagnostic::new(Code::ArgumentCount, span, message)
                    .related(name.span, "it is defined"),
            );
        }
        let limit = self.options.limits.nesting;
        if self.context.def_depth >= limit {
            let message = format!("`def`s are nested deeper than the limit of {limit} levels");
            return self.refuse(
                Diagnostic::new(Code::Limit, span, message)
                    .hint("`let` names a result without nesting"),
            );
        }
        let bindings = parameters
            .iter()
            .zip(values)
            .filter_map(|(name, value)| self.bind_name(name, value))
            .collect();
        let context = Context { def_depth: self.context.def_depth + 1, ..self.context };
        let body = self.within(context, |this| this.lower(*body));
        self.block(bindings, body, span)
    }
}
