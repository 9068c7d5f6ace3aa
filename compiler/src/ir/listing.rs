//! The IR as text: one node a line with its type, and its children indented below it.
//!
//! Terms, steps and queries read as their instructions do.

use std::fmt;

use dicevm_vm::Op;

use super::*;

/// Deeper lines are indented no further, which keeps the text in proportion to the program.
const MAX_INDENT: usize = 32;

impl fmt::Display for Ir {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list(None, out)
    }
}

impl Ir {
    /// The listing, without the steps that are written at one place.
    pub(crate) fn listing_without(&self, skipped: Option<Span>) -> String {
        let mut text = String::new();
        self.list(skipped, &mut text).expect("a string takes any text");
        text
    }

    fn list(&self, skipped: Option<Span>, out: &mut dyn fmt::Write) -> fmt::Result {
        let mut listing = Listing { ir: self, skipped, out };
        for item in &self.items {
            match item {
                Item::Bind(binding, _) => listing.binding(0, binding)?,
                Item::Given { condition, .. } => listing.heading(0, "given", *condition)?,
                Item::Output(Output { name: None, value, .. }) => {
                    listing.heading(0, "output", *value)?
                }
                Item::Output(Output { name: Some(name), value, .. }) => {
                    listing.heading(0, format_args!("output {}", name.escape_debug()), *value)?
                }
            }
        }
        Ok(())
    }
}

struct Listing<'a> {
    ir: &'a Ir,
    skipped: Option<Span>,
    out: &'a mut dyn fmt::Write,
}

impl Listing<'_> {
    fn line(&mut self, depth: usize, text: impl fmt::Display) -> fmt::Result {
        writeln!(self.out, "{:indent$}{text}", "", indent = MAX_INDENT.min(2 * depth))
    }

    /// A line, and one node below it.
    fn heading(&mut self, depth: usize, text: impl fmt::Display, node: NodeId) -> fmt::Result {
        self.line(depth, text)?;
        self.node(depth + 1, node)
    }

    fn node(&mut self, depth: usize, id: NodeId) -> fmt::Result {
        let node = &self.ir[id];
        if let NodeKind::Modify(pool, steps) = &node.kind
            && matches!(steps[..], [only] if Some(only.span) == self.skipped)
        {
            return self.node(depth, *pool);
        }
        self.line(depth, format_args!("{}: {}", self.title(node), type_name(node.ty)))?;
        crate::recurse(|| self.children(depth + 1, &node.kind))
    }

    fn title(&self, node: &Node) -> String {
        match node.kind {
            NodeKind::Invalid => "invalid".into(),
            NodeKind::Constant(word) => self.constant(node.ty.kind(), word),
            NodeKind::Input(index) => format!("input {}", self.ir.inputs[index as usize].name),
            NodeKind::Load(local) => format!("${}", local.0),
            NodeKind::Fetch(shelf) => format!("%{}", shelf.0),
            NodeKind::Chain(..) => "chain".into(),
            NodeKind::If { .. } => "if".into(),
            NodeKind::Block(..) => "block".into(),
            NodeKind::Query(_, query) => Op::Query(self.bind_arguments(query).0).to_string(),
            NodeKind::Dice(ref term) => Op::Roll(term.count, term.die.clone()).to_string(),
            NodeKind::Members(_) => "group".into(),
            NodeKind::Repeat { .. } => "repeat".into(),
            NodeKind::Modify(..) => "modify".into(),
            NodeKind::Table { key, .. } => format!("table ${}", key.local.0),
            NodeKind::Map { entry, .. } => format!("map ${}", entry.0),
            NodeKind::Filter(_, test) => format!("filter {}", test.compare.symbol()),
            NodeKind::Without(..) => "without".into(),
            NodeKind::Combine(_) => "combine".into(),
            NodeKind::Deal(ref deal) => Op::Deal(deal.count, deal.die.clone()).to_string(),
        }
    }

    fn children(&mut self, depth: usize, kind: &NodeKind) -> fmt::Result {
        match *kind {
            NodeKind::Invalid
            | NodeKind::Constant(_)
            | NodeKind::Input(_)
            | NodeKind::Load(_)
            | NodeKind::Deal(_)
            | NodeKind::Fetch(_) => Ok(()),
            NodeKind::Chain(first, ref links) => {
                self.node(depth, first)?;
                links.iter().try_for_each(|link| self.link(depth, link))
            }
            NodeKind::If { condition, then, otherwise } => {
                self.nodes(depth, &[condition, then, otherwise])
            }
            NodeKind::Block(ref bindings, body) => {
                self.bindings(depth, bindings)?;
                self.node(depth, body)
            }
            NodeKind::Query(pool, query) => {
                self.node(depth, pool)?;
                let (_, computed) = self.bind_arguments(query);
                self.bindings(depth, &computed)
            }
            NodeKind::Dice(ref term) => self.term(depth, term),
            NodeKind::Members(ref parts) | NodeKind::Combine(ref parts) => self.nodes(depth, parts),
            NodeKind::Repeat { count: first, body: second }
            | NodeKind::Map { pool: first, body: second, .. }
            | NodeKind::Filter(first, Test { against: second, .. })
            | NodeKind::Without(first, second) => self.nodes(depth, &[first, second]),
            NodeKind::Table { key, ref rows } => {
                rows.iter().try_for_each(|row| self.row(depth, key.kind, row))
            }
            NodeKind::Modify(pool, ref steps) => {
                self.node(depth, pool)?;
                self.steps(depth, steps)
            }
        }
    }

    /// A computed argument is shown in a local that the IR itself does not use.
    fn bind_arguments(&self, query: Query<NodeId>) -> (Query, Vec<Binding>) {
        self.ir.bind_arguments(query, || Local(self.ir.locals))
    }

    fn nodes(&mut self, depth: usize, nodes: &[NodeId]) -> fmt::Result {
        nodes.iter().try_for_each(|&node| self.node(depth, node))
    }

    fn link(&mut self, depth: usize, link: &Link) -> fmt::Result {
        match link.action {
            Action::Unary(op) => self.line(depth, Op::Unary(op)),
            Action::Binary(op, right) => self.heading(depth, Op::Binary(op), right),
            Action::And(right, _) => self.heading(depth, "and", right),
            Action::Or(right, _) => self.heading(depth, "or", right),
        }
    }

    fn term(&mut self, depth: usize, term: &Term) -> fmt::Result {
        let Some((len, cap)) = term.rounds else { return self.steps(depth, &term.steps) };
        let (each_round, afterwards) = term.steps.split_at(len);
        self.line(depth, Op::Rounds(cap))?;
        self.steps(depth + 1, each_round)?;
        self.steps(depth, afterwards)
    }

    fn steps(&mut self, depth: usize, steps: &[Step]) -> fmt::Result {
        let skipped = self.skipped;
        let mut listed = steps.iter().filter(|step| Some(step.span) != skipped);
        listed.try_for_each(|step| self.line(depth, Op::from(step.modifier)))
    }

    fn constant(&self, kind: Kind, word: Word) -> String {
        match kind {
            Kind::Text => format!("{:?}", self.ir.texts[word as usize]),
            Kind::Integer | Kind::Real | Kind::Boolean => kind.value(word).to_string(),
        }
    }

    fn row(&mut self, depth: usize, kind: Kind, row: &Row) -> fmt::Result {
        let key =
            |word| self.constant(if kind == Kind::Boolean { Kind::Integer } else { kind }, word);
        let keys = match row.keys {
            Keys::Passing(Test { compare, against }) => {
                format!("row {}{}", compare.symbol(), key(against))
            }
            Keys::Between(low, high) => format!("row {}..{}", key(low), key(high)),
            Keys::Any => "else".into(),
        };
        self.heading(depth, keys, row.value)
    }

    fn repetition(&mut self, depth: usize, repetition: &Loop) -> fmt::Result {
        let carried = repetition.carried.iter().zip(&repetition.initial);
        let carried: String = carried
            .map(|(var, initial)| format!(", ${} from ${}", var.local.0, initial.0))
            .collect();
        match repetition.turns {
            Turns::While { condition, cap } => {
                self.heading(depth, format_args!("while, cap {}{carried}", cap.0), condition)?;
            }
            Turns::For { counter, first, last } => {
                self.line(depth, format_args!("for ${}{carried}", counter.0))?;
                self.nodes(depth + 1, &[first, last])?;
            }
        }
        self.path(depth, "do", &repetition.body)
    }

    fn branch(&mut self, depth: usize, branch: &Branch) -> fmt::Result {
        for (index, arm) in branch.arms.iter().enumerate() {
            self.heading(depth, if index == 0 { "if" } else { "else if" }, arm.condition)?;
            self.path(depth, "do", &arm.path)?;
        }
        self.path(depth, "else", &branch.otherwise)?;
        self.locals(depth, "merge into", branch.merged.iter().map(|var| var.local))
    }

    fn path(&mut self, depth: usize, heading: &str, path: &Path) -> fmt::Result {
        self.line(depth, heading)?;
        crate::recurse(|| self.bindings(depth + 1, &path.bindings))?;
        self.locals(depth + 1, "results", path.results.iter().copied())
    }

    /// A line, unless there are no locals.
    fn locals(
        &mut self,
        depth: usize,
        heading: &str,
        locals: impl Iterator<Item = Local>,
    ) -> fmt::Result {
        let locals: String = locals.map(|local| format!(" ${}", local.0)).collect();
        if locals.is_empty() { Ok(()) } else { self.line(depth, format_args!("{heading}{locals}")) }
    }

    fn bindings(&mut self, depth: usize, bindings: &[Binding]) -> fmt::Result {
        bindings.iter().try_for_each(|binding| self.binding(depth, binding))
    }

    fn binding(&mut self, depth: usize, binding: &Binding) -> fmt::Result {
        match *binding {
            Binding::Loop(ref repetition) => self.repetition(depth, repetition),
            Binding::Branch(ref branch) => self.branch(depth, branch),
            Binding::Number(Local(local), value) => {
                self.heading(depth, format_args!("let ${local}"), value)
            }
            Binding::Pool { shelf: Shelf(shelf), total: None, value } => {
                self.heading(depth, format_args!("let %{shelf}"), value)
            }
            Binding::Pool { shelf: Shelf(shelf), total: Some(Local(total)), value } => {
                self.heading(depth, format_args!("let %{shelf}, with its total in ${total}"), value)
            }
            Binding::SelectAcross { ref pools, ref rules, .. } => {
                self.line(depth, Op::Join(pools.iter().map(|&(shelf, _)| shelf).collect()))?;
                rules
                    .iter()
                    .try_for_each(|&rule| self.line(depth + 1, Op::from(Modifier::Select(rule))))
            }
        }
    }
}

fn type_name(ty: Type) -> String {
    let kind = ty.kind().name();
    match ty {
        Type::Number(_) => kind.into(),
        Type::Pool(_, Scored::No) => format!("pool of {kind}s"),
        Type::Pool(_, Scored::Yes | Scored::OneDie) => format!("scored pool of {kind}s"),
        Type::List(_) => format!("list of {kind}s"),
        Type::Unknown => "unknown".into(),
    }
}
