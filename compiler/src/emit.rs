//! From typed IR to bytecode, with a map back to the source.

use dicevm_vm::{Flaw, Op, Program, VerifyError};

use crate::ir::*;
use crate::syntax::ExprId;
use crate::{Analysis, Code, Diagnostic, Span};

/// A program, and where its instructions came from.
#[derive(Debug)]
pub struct Compiled {
    pub program: Program,
    /// One for each instruction.
    pub sites: Vec<Site>,
    /// In the order of their instructions.
    pub marks: Vec<Mark>,
}

#[derive(Debug, Clone, Copy)]
pub struct Site {
    pub span: Span,
    /// The kind of the word that the instruction pushes, or of the entries that it leaves.
    pub kind: Kind,
}

/// Says that an instruction leaves something for the text of an expression to show.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub at: usize,
    pub expr: ExprId,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Tray,
    Shelf(Shelf),
    /// The word on top of the stack.
    Top(Kind),
    /// The word that the instruction pops: a condition or a count.
    Popped,
    /// The popped value of all that comes before this operand of `and` or `or`.
    Guard,
}

/// Emits an analysis that has no errors.
pub fn emit(analysis: &Analysis) -> Result<Compiled, Box<Diagnostic>> {
    let ir = &analysis.ir;
    if ir.outputs().next().is_none() {
        let message = match analysis.tree.statements[..] {
            [] => "the input is empty, so there is nothing to roll",
            _ => "the program has no output, so there is nothing to roll",
        };
        return Err(Diagnostic::new(Code::NothingToRoll, None, message)
            .hint("write a roll on a line of its own, such as `2d6+3`")
            .into());
    }
    assemble(ir).map_err(|(error, span)| match error.flaw {
        Flaw::TooLarge(limit) => too_much_code(limit, span).into(),
        _ => unreachable!("the emitter made invalid code: {error}"),
    })
}

/// The one error that only the emitter finds. Unlike [`emit`], this takes the IR of an editor, in
/// which `def`s that are checked on their own have left slots unused.
#[cfg(feature = "markdown")]
pub(crate) fn check_size(ir: &Ir) -> Option<Diagnostic> {
    match assemble(ir) {
        Err((VerifyError { flaw: Flaw::TooLarge(limit), .. }, span)) => {
            Some(too_much_code(limit, span))
        }
        _ => None,
    }
}

fn assemble(ir: &Ir) -> Result<Compiled, (VerifyError, Span)> {
    let mut emitter = Emitter::new(ir);
    let mut outputs = Vec::new();
    for item in &ir.items {
        match item {
            Item::Bind(binding, _) => emitter.binding(binding),
            Item::Output(Output { name, value, .. }) => {
                let (node, index) = (&ir[*value], outputs.len() as u32);
                let (kind, list) = (node.ty.kind(), node.ty.has_entries());
                emitter.node(*value);
                emitter.push(if list { Op::OutputList(index) } else { Op::Output(index) }, node);
                outputs.push(dicevm_vm::Output { name: name.clone(), kind, list });
            }
        }
    }
    let Emitter { ops, sites, marks, .. } = emitter;
    match Program::new(ir.inputs[..].into(), outputs.into(), ops, ir.limits) {
        Ok(program) => Ok(Compiled { program, sites, marks }),
        Err(error) => Err((error, sites.get(error.at).map_or(Span::default(), |site| site.span))),
    }
}

pub(crate) fn too_much_code(limit: usize, span: Span) -> Diagnostic {
    Diagnostic::new(
        Code::Limit,
        span,
        format!("the code grows larger than the limit of {limit} bytes"),
    )
    .hint("each use of a `def` is a copy of it; `repeat` and `let` make no copies")
}

enum Arm {
    Node(NodeId),
    Constant(Word),
}

struct Emitter<'a> {
    ir: &'a Ir,
    ops: Vec<Op>,
    sites: Vec<Site>,
    marks: Vec<Mark>,
    /// Whether anything looks at the entries of each shelf.
    fetched: Vec<bool>,
    /// The slots in use: those of the IR, and then the emitter's own.
    locals: u32,
    shelves: u32,
}

impl<'a> Emitter<'a> {
    fn new(ir: &'a Ir) -> Self {
        let mut fetched = vec![false; ir.shelves as usize];
        for node in &ir.nodes {
            if let NodeKind::Fetch(shelf) = node.kind {
                fetched[shelf.0 as usize] = true;
            }
        }
        let room = ir.least_code.min(1 << 16) / 2 + 4;
        Self {
            ir,
            ops: Vec::with_capacity(room),
            sites: Vec::with_capacity(room),
            marks: Vec::new(),
            fetched,
            locals: ir.locals,
            shelves: ir.shelves,
        }
    }

    fn push(&mut self, op: Op, node: &Node) {
        self.push_at(op, node.span, node.ty.kind());
    }

    fn push_at(&mut self, op: Op, span: Span, kind: Kind) {
        crate::push_sparingly(&mut self.ops, op);
        crate::push_sparingly(&mut self.sites, Site { span, kind });
    }

    /// Marks the latest instruction.
    fn mark(&mut self, expr: Option<ExprId>, role: Role) {
        self.marks.extend(expr.map(|expr| Mark { at: self.ops.len() - 1, expr, role }));
    }

    fn node(&mut self, id: NodeId) {
        crate::recurse(|| self.node_here(&self.ir[id]));
    }

    fn node_here(&mut self, node: &Node) {
        let entries = if node.ty.kind() == Kind::Real { Entries::Reals } else { Entries::Integers };
        match node.kind {
            NodeKind::Invalid => unreachable!("only a program with no errors is emitted"),
            NodeKind::Constant(word) if entries == Entries::Reals => {
                self.push(Op::Push(Arg::Real(word)), node)
            }
            NodeKind::Constant(word) => self.push(Op::Push(Arg::Integer(word)), node),
            NodeKind::Input(index) => self.push(Op::Input(index), node),
            NodeKind::Load(local) => self.push(Op::Push(Arg::Local(local)), node),
            NodeKind::Fetch(shelf) => self.push(Op::Fetch(shelf), node),
            NodeKind::Chain(first, ref links) => {
                self.node(first);
                links.iter().for_each(|link| self.link(link));
            }
            NodeKind::If { condition, then, otherwise } => {
                self.node(condition);
                return self.branch(
                    (node.shows, Role::Popped),
                    node.span,
                    node.ty.kind(),
                    [then, otherwise].map(Arm::Node),
                );
            }
            NodeKind::Block(ref bindings, body) => {
                bindings.iter().for_each(|binding| self.binding(binding));
                self.node(body);
            }
            NodeKind::Query(pool, query) => self.query(pool, query, node),
            NodeKind::Dice(ref term) => self.term(term, node),
            NodeKind::Members(ref members) => {
                members.iter().for_each(|&member| self.node(member));
                self.push(Op::Gather(members.len() as u32, entries), node);
            }
            NodeKind::Repeat { count, body } => {
                self.node(count);
                self.push(Op::Repeat(entries), node);
                self.mark(node.shows, Role::Popped);
                self.node(body);
                return self.push(Op::EndRepeat, node);
            }
            NodeKind::Modify(pool, ref steps) => {
                self.node(pool);
                self.steps(steps.iter().filter(|step| !is_sort(step)), node);
                self.steps(steps.iter().filter(is_sort), node);
            }
        }
        self.mark(
            node.shows,
            if node.ty.has_entries() { Role::Tray } else { Role::Top(node.ty.kind()) },
        );
    }

    fn link(&mut self, link: &Link) {
        let mut guard =
            |expr, arms| self.branch((Some(expr), Role::Guard), link.span, Kind::Boolean, arms);
        let (op, kind) = match link.action {
            Action::And(right, expr) => return guard(expr, [Arm::Node(right), Arm::Constant(0)]),
            Action::Or(right, expr) => return guard(expr, [Arm::Constant(1), Arm::Node(right)]),
            Action::Unary(op) => {
                let operand = self.sites.last().map_or(Kind::Integer, |site| site.kind);
                (Op::Unary(op), kind_after_unary(op, operand))
            }
            Action::Binary(op, right) => match (op, self.ir.constant(right)) {
                (Binary::Add, Some(by)) => (Op::Offset(by), Kind::Integer),
                (Binary::Subtract, Some(by)) if by != Word::MIN => (Op::Offset(-by), Kind::Integer),
                _ => {
                    self.node(right);
                    (Op::Binary(op), kind_after_binary(op, self.ir[right].ty.kind()))
                }
            },
        };
        self.push_at(op, link.span, kind);
    }

    fn branch(
        &mut self,
        (shows, role): (Option<ExprId>, Role),
        span: Span,
        kind: Kind,
        arms: [Arm; 2],
    ) {
        self.push_at(Op::If, span, kind);
        self.mark(shows, role);
        for (arm, closer) in arms.into_iter().zip([Op::Else, Op::EndIf]) {
            match arm {
                Arm::Node(node) => self.node(node),
                Arm::Constant(constant) => {
                    self.push_at(Op::Push(Arg::Integer(constant)), span, kind)
                }
            }
            self.push_at(closer, span, kind);
        }
    }

    fn query(&mut self, pool: NodeId, query: Query<NodeId>, node: &Node) {
        let dice = &self.ir[pool];
        if let (NodeKind::Dice(term), Query::Total) = (&dice.kind, query)
            && let Term {
                count: Arg::Integer(count),
                die: Die::Numbered(Arg::Integer(sides)),
                rounds: None,
                ref steps,
                ..
            } = **term
            && steps.is_empty()
            && let (Ok(count), Ok(sides)) = (count.try_into(), sides.try_into())
        {
            self.push(Op::RollSum(count, Sides(sides)), dice);
            return self.mark(dice.shows, Role::Tray);
        }
        let (query, arguments) = self.ir.bind_arguments(query, || {
            self.locals += 1;
            Local(self.locals - 1)
        });
        if arguments.is_empty() || self.is_shelved(pool) {
            arguments.iter().for_each(|argument| self.binding(argument));
            self.node(pool);
        } else {
            // An argument may roll dice of its own, so the pool has to make way in the tray.
            let shelf = Shelf(self.shelves);
            self.shelves += 1;
            self.node(pool);
            self.push(Op::Shelve(shelf), dice);
            arguments.iter().for_each(|argument| self.binding(argument));
            self.push(Op::Fetch(shelf), dice);
        }
        self.push(Op::Query(query), node);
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
        let (each_round, rest) = term.steps.split_at(term.rounds.map_or(0, |(len, _)| len));
        if let Some((_, cap)) = term.rounds {
            self.push(Op::Rounds(cap), node);
            self.steps(each_round.iter().filter(|step| !is_sort(step)), node);
            self.push(Op::EndRounds, node);
        }
        self.steps(rest.iter().filter(|step| !is_sort(step)), node);
        self.steps(term.steps.iter().filter(is_sort), node);
    }

    fn steps<'s>(&mut self, steps: impl Iterator<Item = &'s Step>, node: &Node) {
        for step in steps {
            self.push_at(step.modifier.into(), step.span, node.ty.kind());
        }
    }

    fn binding(&mut self, binding: &Binding) {
        match *binding {
            Binding::Number(local, value) => {
                self.node(value);
                self.push(Op::Store(local), &self.ir[value]);
            }
            Binding::Pool { shelf, total, value } => {
                let node = &self.ir[value];
                match total {
                    Some(_) if !self.fetched[shelf.0 as usize] => {
                        self.query(value, Query::Total, node)
                    }
                    _ => {
                        self.node(value);
                        self.push(Op::Shelve(shelf), node);
                        total.into_iter().for_each(|_| self.push(Op::Query(Query::Total), node));
                    }
                }
                total.into_iter().for_each(|total| self.push(Op::Store(total), node));
            }
            Binding::SelectAcross { ref pools, ref rules, span } => {
                let shelves: Box<[Shelf]> = pools.iter().map(|&(shelf, _)| shelf).collect();
                self.push_at(Op::Join(shelves.clone()), span, Kind::Integer);
                rules.iter().for_each(|&rule| {
                    self.push_at(Modifier::Select(rule).into(), span, Kind::Integer)
                });
                self.push_at(Op::Split(shelves), span, Kind::Integer);
                pools.iter().for_each(|&(shelf, expr)| self.mark(Some(expr), Role::Shelf(shelf)));
            }
        }
    }
}

/// A sort is only for display, and a total skips it. So it runs last, where it cannot change which
/// die a later step draws for first.
fn is_sort(step: &&Step) -> bool {
    matches!(step.modifier, Modifier::Sort(_))
}

fn kind_after_unary(op: Unary, operand: Kind) -> Kind {
    use Unary::*;
    match op {
        Not => Kind::Boolean,
        Negate | Abs if operand == Kind::Real => Kind::Real,
        ToReal | Sqrt | Exp | Log | Sin | Cos | Tan => Kind::Real,
        _ => Kind::Integer,
    }
}

fn kind_after_binary(op: Binary, operands: Kind) -> Kind {
    match op {
        Binary::Compare(_) => Kind::Boolean,
        _ if op == Binary::Divide || operands == Kind::Real => Kind::Real,
        _ => Kind::Integer,
    }
}
