//! Turns each binding into steps, once all that reads it has been built.

use dicevm_compiler::ir::{
    Among, Arg, Binary, Binding, Kind, Local, Modifier, NodeId, NodeKind, Query, Scored, Select,
    Shelf, Ties, Type,
};
use dicevm_compiler::{Span, recurse};
use smallvec::smallvec;

use super::Builder;
use crate::context::Result;
use crate::tree::{Expr, Id, Locals, Source, Wanted};

/// The answers to more queries than this tell about as much as the pool's entries do.
pub(super) const MAX_QUERIES: usize = 12;

/// What has to run before a node that has been built.
#[derive(Clone, Copy)]
pub(super) enum Pending<'a> {
    Ir(&'a Binding),
    Built(Local, Id),
}

fn total() -> Wanted {
    Wanted::Queries(vec![Query::Total])
}

impl<'a> Builder<'_, 'a> {
    /// Binds those that the body uses, and those that may fail though it does not.
    pub(super) fn bind_all(&mut self, mut pending: Vec<Pending<'a>>, mut body: Id) -> Result<Id> {
        while let Some(binding) = pending.pop() {
            body = match binding {
                Pending::Built(local, value) => self.bind(smallvec![local], value, body)?,
                Pending::Ir(binding) => recurse(|| self.bind_one(binding, &mut pending, body))?,
            };
        }
        Ok(body)
    }

    /// `earlier` is what will be bound before it, and takes whatever it needs in turn.
    fn bind_one(
        &mut self,
        binding: &'a Binding,
        earlier: &mut Vec<Pending<'a>>,
        body: Id,
    ) -> Result<Id> {
        match *binding {
            Binding::Number(local, _) if self.scope.inputs.contains_key(&local) => Ok(body),
            Binding::Number(local, value) => {
                let value = self.value(value)?;
                self.bind(smallvec![local], value, body)
            }
            Binding::Pool { shelf, total, value } => {
                let body = self.bind_total(shelf, total, body)?;
                self.bind_pool(shelf, value, earlier, body)
            }
            Binding::SelectAcross { ref pools, ref rules, span } => {
                let shelves: Vec<_> = pools.iter().map(|&(shelf, _)| shelf).collect();
                self.bind_across(&shelves, rules, span, earlier, body)
            }
            Binding::Loop(ref repetition) => self.bind_loop(repetition, body),
            Binding::Branch(ref branch) => self.bind_branch(branch, body),
        }
    }

    /// Makes the local that holds a pool's total one more reader of its shelf.
    fn bind_total(&mut self, shelf: Shelf, local: Option<Local>, body: Id) -> Result<Id> {
        let Some(local) = local.filter(|&local| self.tree[body].depends_on(local)) else {
            return Ok(body);
        };
        let answer = self.answer_of(shelf, total());
        let answer = self.load(answer, self.tree[body].span)?;
        self.bind(smallvec![local], answer, body)
    }

    /// Takes the questions about a shelf whose answers the body reads.
    fn take_asked(&mut self, shelf: Shelf, body: Id) -> Vec<(Wanted, Local)> {
        let mut asked = self.asked.remove(&shelf).unwrap_or_default();
        asked.retain(|&(_, local)| self.tree[body].depends_on(local));
        asked
    }

    fn bind_pool(
        &mut self,
        shelf: Shelf,
        value: NodeId,
        earlier: &mut Vec<Pending<'a>>,
        mut body: Id,
    ) -> Result<Id> {
        let asked = self.take_asked(shelf, body);
        let query = |(wanted, _): &(Wanted, Local)| match wanted {
            Wanted::Queries(queries) => Some(queries[0]),
            Wanted::First | Wanted::Kept | Wanted::Whole => None,
        };
        let queries = asked.iter().map(query).collect::<Option<Vec<_>>>();
        let answers = || asked.iter().map(|&(_, local)| local).collect();
        let (wanted, locals) = match (queries, &asked[..]) {
            (Some(queries), _) if queries.len() <= MAX_QUERIES => {
                (Wanted::Queries(queries), answers())
            }
            (_, [(only, _)]) => (only.clone(), answers()),
            _ => {
                let needs_drops =
                    |(one, _): &(Wanted, _)| matches!(one, Wanted::First | Wanted::Whole);
                let wanted =
                    if asked.iter().any(needs_drops) { Wanted::Whole } else { Wanted::Kept };
                let node = &self.cx.ir[value];
                let pool;
                (pool, body) = self.bind_answers(&asked, &wanted, node.ty, node.span, body)?;
                (wanted, smallvec![pool])
            }
        };
        let value = self.build_within(value, &wanted, earlier)?;
        self.bind(locals, value, body)
    }

    /// Gets each answer from the entries of a pool, of which `held` says how many are at hand.
    /// Returns the local that is to hold them, and the new body.
    fn bind_answers(
        &mut self,
        asked: &[(Wanted, Local)],
        held: &Wanted,
        ty: Type,
        span: Span,
        mut body: Id,
    ) -> Result<(Local, Id)> {
        let itself = asked.iter().find(|(wanted, _)| wanted == held);
        let pool = itself.map_or_else(|| self.tree.new_local(), |&(_, local)| local);
        for (wanted, local) in asked.iter().filter(|(wanted, _)| wanted != held) {
            let entries = self.held(pool, ty.kind() == Kind::Real, span)?;
            let answer = self.ask_built(entries, wanted.clone(), span)?;
            body = self.bind(smallvec![*local], answer, body)?;
        }
        Ok((pool, body))
    }

    fn bind_across(
        &mut self,
        shelves: &[Shelf],
        rules: &[Select],
        span: Span,
        earlier: &[Pending<'a>],
        mut body: Id,
    ) -> Result<Id> {
        let ir = self.cx.ir;
        let term_of = |shelf: Shelf| {
            earlier.iter().rev().find_map(|pending| match *pending {
                Pending::Ir(&Binding::Pool { shelf: own, value, .. }) if own == shelf => {
                    Some(value)
                }
                Pending::Ir(_) | Pending::Built(..) => None,
            })
        };
        let terms: Option<Vec<_>> = shelves.iter().map(|&shelf| term_of(shelf)).collect();
        let terms = terms.ok_or(crate::Refusal::Invalid)?;
        let asked: Vec<_> = shelves.iter().map(|&shelf| self.take_asked(shelf, body)).collect();
        let counts = rules.iter().map(|rule| rule.count).collect();

        if let Some(totals) = self.summed_totals(&asked, body)
            && terms.iter().all(|&term| self.ranks_as_kept(term, rules))
        {
            return self.bind_as_one_pool(shelves, rules, &totals, span, body);
        }
        let mut left = Locals::new();
        for (asked, &term) in asked.iter().zip(&terms) {
            let pool;
            (pool, body) = self.bind_answers(asked, &Wanted::Kept, ir[term].ty, span, body)?;
            left.push(pool);
        }
        let pools: Locals =
            shelves.iter().map(|&shelf| self.answer_of(shelf, Wanted::Whole)).collect();
        let expr = Expr::Across { pools: pools.clone(), rules: rules.into() };
        let value = self.add_checked(expr, &[], counts, span)?;
        self.tree.nodes[value].reads.extend(pools);
        self.tree.update(self.cx, value)?;
        self.bind(left, value, body)
    }

    /// The local for each pool's total, if the body only adds them all up, with or without more.
    fn summed_totals(&self, asked: &[Vec<(Wanted, Local)>], body: Id) -> Option<Locals> {
        let summed_total = |asked: &Vec<(Wanted, Local)>| match &asked[..] {
            [(wanted, local)] if *wanted == total() && self.only_adds(body, *local) => Some(*local),
            _ => None,
        };
        asked.iter().map(summed_total).collect()
    }

    /// Whether a node is a local plus something that does not depend on it.
    fn only_adds(&self, mut id: Id, local: Local) -> bool {
        loop {
            let node = &self.tree[id];
            let uses = |at: usize| self.tree[node.children[at]].depends_on(local);
            id = match node.expr {
                Expr::Load(_) => return true,
                Expr::Binary(Binary::Add | Binary::Subtract) if !uses(1) => node.children[0],
                Expr::Binary(Binary::Add) if !uses(0) => node.children[1],
                Expr::Constant(_)
                | Expr::Tuple(_)
                | Expr::Unary(_)
                | Expr::Binary(_)
                | Expr::Turns
                | Expr::Switch { .. }
                | Expr::Block(_)
                | Expr::Loop(_)
                | Expr::Ask(_)
                | Expr::AskViews { .. }
                | Expr::Pool { .. }
                | Expr::Across { .. } => return false,
            };
        }
    }

    /// Whether the values of a term's kept dice are all that some rules and a total need of it.
    fn ranks_as_kept(&self, mut term: NodeId, rules: &[Select]) -> bool {
        let ir = self.cx.ir;
        let is_plain_sum = ir[term].ty == Type::Pool(Kind::Integer, Scored::No);
        while let NodeKind::Block(_, body) = ir[term].kind {
            term = body;
        }
        let NodeKind::Dice(term) = &ir[term].kind else { return false };
        let drops = term
            .steps
            .iter()
            .any(|step| matches!(step.modifier, Modifier::Select(_) | Modifier::Act(_)));
        let ties_show = rules.iter().any(|rule| rule.ranking.ties != Ties::EarlierIsLower)
            && rules.windows(2).any(|pair| !pair[1].ranking.continues_run(pair[0].ranking));
        is_plain_sum
            && !ties_show
            && (!drops || rules.iter().all(|rule| rule.ranking.among == Among::Kept))
    }

    /// Gives the first total the sum of all that is kept, and the others 0.
    fn bind_as_one_pool(
        &mut self,
        shelves: &[Shelf],
        rules: &[Select],
        totals: &[Local],
        span: Span,
        mut body: Id,
    ) -> Result<Id> {
        let mut parts = Vec::new();
        for &shelf in shelves {
            let local = self.answer_of(shelf, Wanted::Kept);
            parts.push(self.held(local, false, span)?);
        }
        let steps = rules.iter().copied().map(Modifier::Select).collect();
        let counts: Vec<Arg> = rules.iter().map(|rule| rule.count).collect();
        let expr = Expr::Pool { source: Source::Combine, steps, real: false };
        let pool = self.add_checked(expr, &parts, counts, span)?;
        let mut sum = Some(self.ask_built(pool, total(), span)?);
        for &local in totals {
            let value = sum.take().map_or_else(|| self.constant(0, span), Ok)?;
            body = self.bind(smallvec![local], value, body)?;
        }
        Ok(body)
    }
}
