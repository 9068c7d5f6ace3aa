//! Writes the instructions for each node of the IR, children first.
//!
//! The code of a number leaves it on the stack, and the code of a pool or a list leaves it in the
//! tray. Wherever an expression has a result that a detailed roll shows, the emitter puts a
//! [`Mark`] on the instruction that completes it. Take `if d20 > 10 then 4d6kh3 else 0`:
//!
//! ```text
//! instruction                stack after it    mark
//! roll_sum 1 d20             15                `d20` is in the tray
//! push 10                    15 10
//! apply greater              true
//! if
//!   roll 4 d6
//!   select keep highest 3                      `4d6kh3` is in the tray
//!   query total              13                the `if` took its first arm
//! else
//!   push 0                   (does not run)    the `if` took its second arm
//! end_if                     13
//! output 0
//! ```

mod cues;
mod flow;
mod pools;

use dicevm_vm::Op;

use super::source_map::{Arm, Cue, Event, Mark, Role, Site};
use crate::Span;
use crate::ir::*;
use crate::syntax::{ExprId, Tree};

/// Code that has yet to be verified.
#[derive(Default)]
pub(super) struct Emitted {
    pub ops: Vec<Op>,
    pub outputs: Vec<dicevm_vm::Output>,
    pub sites: Vec<Site>,
    pub marks: Vec<Mark>,
    pub cues: Vec<Cue>,
}

pub(super) struct Emitter<'a> {
    ir: &'a Ir,
    code: Emitted,
    /// `None` unless the statements are to have cues.
    game: Option<cues::Game<'a>>,
    /// The IR's calls, sorted by the node that each expands to.
    calls: Vec<Call>,
    /// Whether anything looks at the entries of each shelf.
    fetched: Vec<bool>,
    /// The slots in use: those of the IR, and then the emitter's own.
    locals: u32,
    shelves: u32,
}

impl<'a> Emitter<'a> {
    pub fn emit(ir: &'a Ir, game: Option<&'a Tree>) -> Emitted {
        let mut emitter = Self::new(ir, game);
        for item in &ir.items {
            match item {
                Item::Bind(binding, _) => emitter.binding(binding),
                Item::Output(output) => emitter.output(output),
                &Item::Given { condition, expr, span } => {
                    emitter.begin(Some(expr));
                    emitter.test(condition, expr);
                    emitter.push_at(Op::Given, span, Kind::Boolean);
                }
            }
        }
        emitter.code
    }

    fn new(ir: &'a Ir, game: Option<&'a Tree>) -> Self {
        let mut fetched = vec![false; ir.shelves as usize];
        for node in &ir.nodes {
            if let NodeKind::Fetch(shelf) = node.kind {
                fetched[shelf.0 as usize] = true;
            }
        }
        // The sort is stable, so where one `def` is just a use of another, the inner stays first.
        let mut calls = ir.calls.clone();
        calls.sort_by_key(|call| call.value);
        // An instruction takes about two bytes.
        let expected_ops = ir.min_code_bytes.min(1 << 16) / 2 + 4;
        let code = Emitted {
            ops: Vec::with_capacity(expected_ops),
            sites: Vec::with_capacity(expected_ops),
            ..Emitted::default()
        };
        let game = game.map(|tree| cues::Game::new(ir, tree));
        Self { ir, code, game, calls, fetched, locals: ir.locals, shelves: ir.shelves }
    }

    fn push(&mut self, op: Op, node: &Node) {
        self.push_at(op, node.span, node.ty.kind());
    }

    fn push_at(&mut self, op: Op, span: Span, kind: Kind) {
        crate::push_growing_slowly(&mut self.code.ops, op);
        crate::push_growing_slowly(&mut self.code.sites, Site { span, kind });
    }

    /// Marks the latest instruction, if there is an expression to show.
    fn mark(&mut self, expr: Option<ExprId>, role: Role) {
        if let Some(expr) = expr {
            let mark = Mark { at: self.code.ops.len() - 1, expr, role };
            crate::push_growing_slowly(&mut self.code.marks, mark);
        }
    }

    /// Marks the latest instruction as the end of each use of a `def` that expands to this node.
    fn mark_calls(&mut self, node: NodeId) {
        let first = self.calls.partition_point(|call| call.value < node);
        let end = self.calls.partition_point(|call| call.value <= node);
        for index in first..end {
            self.mark(Some(self.calls[index].expr), Role::Call);
        }
    }

    fn output(&mut self, output: &Output) {
        let (node, index) = (&self.ir[output.value], self.code.outputs.len() as u32);
        let (kind, list) = (node.ty.kind(), node.ty.has_entries());
        let statement = self.statement_of_output(output);
        self.begin(statement);
        self.node(output.value);
        self.cue(statement, if list { Event::List(kind) } else { Event::Number(kind) });
        self.push(if list { Op::OutputList(index) } else { Op::Output(index) }, node);
        self.code.outputs.push(dicevm_vm::Output { name: output.name.clone(), kind, list });
    }

    fn node(&mut self, id: NodeId) {
        let node = &self.ir[id];
        crate::recurse(|| self.instructions(node));
        // An `if` or a table shows an arm and not a value, so it has marked the end of each arm.
        if !matches!(node.kind, NodeKind::If { .. } | NodeKind::Table { .. }) {
            let role = if node.ty.has_entries() { Role::Tray } else { Role::Top(node.ty.kind()) };
            self.mark(node.shows, role);
        }
        self.mark_calls(id);
    }

    fn instructions(&mut self, node: &Node) {
        let is_real = node.ty.kind() == Kind::Real;
        let entries = if is_real { Entries::Reals } else { Entries::Integers };
        match node.kind {
            NodeKind::Invalid => unreachable!("only a program with no errors is emitted"),
            NodeKind::Constant(word) if is_real => self.push(Op::Push(Arg::Real(word)), node),
            NodeKind::Constant(word) => self.push(Op::Push(Arg::Integer(word)), node),
            NodeKind::Input(index) => self.push(Op::Input(index), node),
            NodeKind::Load(local) => self.push(Op::Push(Arg::Local(local)), node),
            NodeKind::Fetch(shelf) => self.push(Op::Fetch(shelf), node),
            NodeKind::Chain(first, ref links) => {
                self.node(first);
                for link in links {
                    self.link(link);
                }
            }
            NodeKind::If { condition, then, otherwise } => {
                self.node(condition);
                self.push(Op::If, node);
                self.node(then);
                self.mark(node.shows, Role::Arm(Arm::Then));
                self.push(Op::Else, node);
                self.node(otherwise);
                self.mark(node.shows, Role::Arm(Arm::Else));
                self.push(Op::EndIf, node);
            }
            NodeKind::Block(ref bindings, body) => {
                self.bindings(bindings);
                self.node(body);
            }
            NodeKind::Query(pool, query) => self.query(pool, query, node),
            NodeKind::Dice(ref term) => self.term(term, node),
            NodeKind::Members(ref members) => {
                for &member in members {
                    self.node(member);
                }
                self.push(Op::Gather(members.len() as u32, entries), node);
            }
            NodeKind::Repeat { count, body } => {
                self.node(count);
                self.push(Op::Repeat(entries), node);
                self.node(body);
                self.mark(node.shows, Role::Turn);
                self.push(Op::EndRepeat, node);
            }
            NodeKind::Modify(pool, ref steps) => {
                self.node(pool);
                self.steps_but_sorts(steps, node);
                self.sorts(steps, node);
            }
            NodeKind::Table { key, ref rows } => self.table(key, rows, node),
            NodeKind::Map { pool, entry, body } => {
                self.node(pool);
                self.push(Op::Map(entry, entries), node);
                self.node(body);
                self.mark(node.shows, Role::Turn);
                self.push(Op::EndMap, node);
            }
            NodeKind::Filter(pool, test) => self.filter(pool, test, node),
            NodeKind::Without(pool, others) => self.without(pool, others, node),
            NodeKind::Combine(ref parts) => self.combine(parts, node),
            NodeKind::Deal(ref deal) => {
                self.push(Op::Deal(deal.count, deal.die.clone()), node);
                self.mark(deal.shows_sides, Role::Sides);
            }
        }
    }

    /// Applies one operator to the number on top of the stack.
    fn link(&mut self, &Link { action, span }: &Link) {
        match action {
            Action::Unary(op) => {
                let operand = self.code.sites.last().map_or(Kind::Integer, |site| site.kind);
                self.push_at(Op::Unary(op), span, kind_after_unary(op, operand));
            }
            Action::Binary(op, right) => self.binary(op, right, span),
            // `a and b` is `if a then b else false`.
            Action::And(right, expr) => {
                self.push_at(Op::If, span, Kind::Boolean);
                self.reached_operand(right, expr);
                self.push_at(Op::Else, span, Kind::Boolean);
                self.skipped_operand(false, expr, span);
                self.push_at(Op::EndIf, span, Kind::Boolean);
            }
            // `a or b` is `if a then true else b`.
            Action::Or(right, expr) => {
                self.push_at(Op::If, span, Kind::Boolean);
                self.skipped_operand(true, expr, span);
                self.push_at(Op::Else, span, Kind::Boolean);
                self.reached_operand(right, expr);
                self.push_at(Op::EndIf, span, Kind::Boolean);
            }
        }
    }

    fn reached_operand(&mut self, operand: NodeId, expr: ExprId) {
        self.node(operand);
        self.mark(Some(expr), Role::Reached);
    }

    fn skipped_operand(&mut self, result: bool, expr: ExprId, span: Span) {
        self.push_at(Op::Push(Arg::Integer(result.into())), span, Kind::Boolean);
        self.mark(Some(expr), Role::Skipped);
    }

    fn binary(&mut self, op: Binary, right: NodeId, span: Span) {
        // Adding or subtracting a constant is so common that it has an instruction of its own.
        let offset = match (op, self.ir.constant(right)) {
            (Binary::Add, Some(by)) => Some(by),
            (Binary::Subtract, Some(by)) => by.checked_neg(),
            _ => None,
        };
        if let Some(by) = offset {
            return self.push_at(Op::Offset(by), span, Kind::Integer);
        }
        self.node(right);
        self.push_at(Op::Binary(op), span, kind_after_binary(op, self.ir[right].ty.kind()));
    }

    /// Reads a number from a pool.
    fn query(&mut self, pool: NodeId, query: Query<NodeId>, node: &Node) {
        let pool_node = &self.ir[pool];
        if query == Query::Total
            && let NodeKind::Dice(term) = &pool_node.kind
            && let Some(roll_sum) = as_roll_sum(term)
        {
            self.push(roll_sum, pool_node);
            self.mark(term.shows_sides, Role::Sides);
            self.mark(pool_node.shows, Role::Tray);
            return self.mark_calls(pool);
        }
        let bound_query = self.pool_and_arguments(pool, query);
        self.push(Op::Query(bound_query), node);
        query.for_each_arg(|argument, _| self.mark_named_argument(argument));
    }

    /// Leaves a pool in the tray, and the computed arguments of a query on it in locals.
    fn pool_and_arguments(&mut self, pool: NodeId, query: Query<NodeId>) -> Query {
        let (bound_query, arguments) = self.ir.bind_arguments(query, || {
            self.locals += 1;
            Local(self.locals - 1)
        });
        if arguments.is_empty() || self.is_shelved(pool) {
            self.bindings(&arguments);
            self.node(pool);
        } else {
            // An argument may roll dice of its own, so the pool has to make way in the tray.
            let shelf = self.shelve(pool);
            self.bindings(&arguments);
            self.push(Op::Fetch(shelf), &self.ir[pool]);
        }
        bound_query
    }

    /// Puts a pool on a new shelf.
    fn shelve(&mut self, pool: NodeId) -> Shelf {
        let shelf = Shelf(self.shelves);
        self.shelves += 1;
        self.node(pool);
        self.push(Op::Shelve(shelf), &self.ir[pool]);
        shelf
    }

    /// In `highest(4d6, @n)` the query reads `@n` itself, so the name has no instruction of its own.
    fn mark_named_argument(&mut self, argument: NodeId) {
        let node = &self.ir[argument];
        if let NodeKind::Load(local) = node.kind {
            self.mark(node.shows, Role::Local(local, node.ty.kind()));
            self.mark_calls(argument);
        }
    }

    /// Whether a pool comes from a shelf, and so draws nothing.
    fn is_shelved(&self, mut pool: NodeId) -> bool {
        while let NodeKind::Modify(inner, _) = self.ir[pool].kind {
            pool = inner;
        }
        matches!(self.ir[pool].kind, NodeKind::Fetch(_))
    }

    fn term(&mut self, term: &Term, node: &Node) {
        self.push_at(Op::Roll(term.count, term.die.clone()), term.head, Kind::Integer);
        self.mark(term.shows_sides, Role::Sides);
        let mut after_rounds = &term.steps[..];
        if let Some((steps_per_round, cap)) = term.rounds {
            self.push(Op::Rounds(cap), node);
            self.steps_but_sorts(&term.steps[..steps_per_round], node);
            self.push(Op::EndRounds, node);
            after_rounds = &term.steps[steps_per_round..];
        }
        self.steps_but_sorts(after_rounds, node);
        self.sorts(&term.steps, node);
    }

    fn steps_but_sorts(&mut self, steps: &[Step], node: &Node) {
        for step in steps.iter().filter(|step| !step.is_sort()) {
            self.push_at(step.modifier.into(), step.span, node.ty.kind());
        }
    }

    /// A sort is only for display, and a total skips it. So it runs last, where it cannot change
    /// which die a later step draws for first.
    fn sorts(&mut self, steps: &[Step], node: &Node) {
        for step in steps.iter().filter(|step| step.is_sort()) {
            self.push_at(step.modifier.into(), step.span, node.ty.kind());
        }
    }

    fn bindings(&mut self, bindings: &[Binding]) {
        for binding in bindings {
            self.binding(binding);
        }
    }

    fn binding(&mut self, binding: &Binding) {
        match *binding {
            Binding::Number(local, value) => {
                let statement = self.statement_of(value);
                self.begin(statement);
                self.node(value);
                self.cue(statement, Event::Number(self.ir[value].ty.kind()));
                self.push(Op::Store(local), &self.ir[value]);
            }
            Binding::Pool { shelf, total, value } => self.bind_pool(shelf, total, value),
            Binding::SelectAcross { ref pools, ref rules, span } => {
                self.select_across(pools, rules, span);
            }
            Binding::Loop(ref repetition) => self.repetition(repetition),
            Binding::Branch(ref branch) => self.branch(branch),
        }
    }

    fn bind_pool(&mut self, shelf: Shelf, total: Option<Local>, value: NodeId) {
        let (node, statement) = (&self.ir[value], self.statement_of(value));
        self.begin(statement);
        let Some(total) = total else {
            self.node(value);
            self.cue(statement, Event::List(node.ty.kind()));
            return self.push(Op::Shelve(shelf), node);
        };
        if self.fetched[shelf.0 as usize] {
            self.node(value);
            self.push(Op::Shelve(shelf), node);
            self.push(Op::Query(Query::Total), node);
        } else {
            // Only the total is ever read, so the entries need not be kept.
            self.query(value, Query::Total, node);
        }
        self.cue(statement, Event::Number(node.ty.kind()));
        self.push(Op::Store(total), node);
    }

    /// For `{2d6+d8}kh2`: joins the shelved terms in the tray, drops some of their dice there, and
    /// copies the drops back to the shelves. Only then are the terms ready to be shown.
    fn select_across(&mut self, pools: &[(Shelf, ExprId)], rules: &[Select], span: Span) {
        let shelves: Box<[Shelf]> = pools.iter().map(|&(shelf, _)| shelf).collect();
        self.push_at(Op::Join(shelves.clone()), span, Kind::Integer);
        for &rule in rules {
            self.push_at(Modifier::Select(rule).into(), span, Kind::Integer);
        }
        self.push_at(Op::Split(shelves), span, Kind::Integer);
        for &(shelf, expr) in pools {
            self.mark(Some(expr), Role::Shelf(shelf));
        }
    }
}

/// The one instruction that gives the total of a plain term such as `3d6`, if the term is one.
fn as_roll_sum(term: &Term) -> Option<Op> {
    let (Arg::Integer(count), &Die::Numbered(Arg::Integer(sides))) = (term.count, &term.die) else {
        return None;
    };
    if term.rounds.is_some() || !term.steps.is_empty() {
        return None;
    }
    Some(Op::RollSum(count.try_into().ok()?, Sides(sides.try_into().ok()?)))
}

fn kind_after_unary(op: Unary, operand: Kind) -> Kind {
    use Unary::*;
    match op {
        Not => Kind::Boolean,
        Negate | Abs if operand == Kind::Real => Kind::Real,
        ToReal | Sqrt | Exp | Log | Sin | Cos | Tan | Cbrt | Log2 | Log10 => Kind::Real,
        Negate | Abs | Sign | Floor | Ceil | Round | Trunc | ToWhole => Kind::Integer,
    }
}

fn kind_after_binary(op: Binary, operands: Kind) -> Kind {
    if matches!(op, Binary::Compare(_)) {
        Kind::Boolean
    } else if op == Binary::Divide || operands == Kind::Real {
        Kind::Real
    } else {
        Kind::Integer
    }
}
