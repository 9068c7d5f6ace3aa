//! Loops and branches, which are built for only the `var`s that are needed of them.

use dicevm_compiler::Span;
use dicevm_compiler::ir::{self, Arg, Binary, Binding, Branch, Item, Local, NodeId, Path, Word};
use smallvec::smallvec;

use super::{Builder, Pending};
use crate::context::Result;
use crate::tree::counters::counters;
use crate::tree::{Block, Expr, Id, Locals, Loop, Selection, Turns};

/// A local that a loop carries from turn to turn.
#[derive(Clone, Copy)]
struct Carried {
    local: Local,
    initial: Local,
    next: Local,
}

/// The counter of a `for`, as one more thing that it carries.
#[derive(Clone, Copy)]
struct Index {
    carried: Carried,
    span: Span,
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn bind_branch(&mut self, branch: &'a Branch, body: Id) -> Result<Id> {
        let is_needed = |&at: &usize| self.tree[body].depends_on(branch.merged[at].local);
        let needed: Vec<_> = (0..branch.merged.len()).filter(is_needed).collect();
        let path = |this: &mut Self, path: &'a Path| {
            let results =
                this.load_all(needed.iter().map(|&at| path.results[at]).collect(), branch.span)?;
            this.bind_all(path.bindings.iter().map(Pending::Ir).collect(), results)
        };
        let mut value = path(self, &branch.otherwise)?;
        for arm in branch.arms.iter().rev() {
            let (condition, then) = (self.value(arm.condition)?, path(self, &arm.path)?);
            value = self.choice(condition, [then, value], branch.span)?;
        }
        self.bind(needed.iter().map(|&at| branch.merged[at].local).collect(), value, body)
    }

    /// Whether any `while` among some items is capped. Those loops are then built to tell.
    pub(super) fn any_cap(&mut self, selection: &Selection<'a>) -> Result<Id> {
        let ir = self.cx.ir;
        let mut any = self.constant(0, self.cx.span)?;
        for &at in &selection.items {
            if let Item::Bind(Binding::Loop(repetition), _) = &ir.items[at]
                && matches!(repetition.turns, ir::Turns::While { .. })
            {
                let flag = self.tree.new_local();
                self.cap_flags.push((repetition, flag));
                let flags = [any, self.load(flag, repetition.span)?];
                any = self.add(Expr::Binary(Binary::Max), &flags, repetition.span)?;
            }
        }
        Ok(any)
    }

    pub(super) fn bind_loop(&mut self, repetition: &'a ir::Loop, mut body: Id) -> Result<Id> {
        let span = repetition.span;
        let (mut carried, mut all_counters) = (Vec::new(), Vec::new());
        for (at, is_counter) in counters(self.cx, repetition)?.into_iter().enumerate() {
            let (local, initial) = (repetition.carried[at].local, repetition.initial[at]);
            let var = Carried { local, initial, next: repetition.body.results[at] };
            if is_counter { &mut all_counters } else { &mut carried }.push(var);
        }
        let is_read = |var: &&Carried| self.tree[body].depends_on(var.local);
        let results: Locals = carried.iter().filter(is_read).map(|var| var.local).collect();
        let counted: Vec<_> = all_counters.iter().filter(is_read).copied().collect();

        let mut targets = results.clone();
        for counter in &counted {
            let added = self.tree.new_local();
            let sum = self.counted(counter.initial, added, span)?;
            body = self.bind(smallvec![counter.local], sum, body)?;
            targets.push(added);
        }

        let cap_flag = self.cap_flags.iter().find(|(own, _)| std::ptr::eq(*own, repetition));
        targets.extend(cap_flag.map(|&(_, flag)| flag));
        let tells_cap = cap_flag.is_some();

        let mut pending = Vec::new();
        let (turns, condition, index) = match repetition.turns {
            ir::Turns::While { condition, cap } => {
                (Turns::While { cap: cap.0 }, Some(self.value(condition)?), None)
            }
            ir::Turns::For { counter, first, last } => {
                let (turns, initial) = self.count_turns(first, last, span, &mut pending)?;
                let carried = Carried { local: counter, initial, next: self.tree.new_local() };
                (turns, None, Some(Index { carried, span }))
            }
        };
        carried.extend(index.map(|index| index.carried));

        // Each `var` that a turn is found to read may make it read more.
        let mut needs = results.clone();
        needs.extend(condition.iter().flat_map(|&id| self.tree[id].free.iter().copied()));
        let (state, turn) = loop {
            let state: Vec<_> =
                carried.iter().filter(|var| needs.contains(&var.local)).copied().collect();
            let turn = self.turn(repetition, &state, &counted, index)?;
            for counter in &all_counters {
                let zero = self.constant(0, span)?;
                self.bind(smallvec![counter.local], zero, turn)?;
            }
            needs.extend_from_slice(&self.tree[turn].free);
            if carried.iter().filter(|var| needs.contains(&var.local)).count() == state.len() {
                break (state, turn);
            }
        };
        needs.retain(|local| state.iter().all(|var| var.local != *local));
        needs.sort_unstable();
        needs.dedup();
        let unchanged = needs.iter().map(|&local| Carried { local, initial: local, next: local });
        let state: Vec<_> = state.iter().copied().chain(unchanged).collect();
        self.set_result(turn, &state, &counted)?;

        let start: Locals = state.iter().map(|var| var.initial).collect();
        let mut reads: Vec<_> = start.iter().copied().map(Arg::Local).collect();
        if let Turns::For { count, .. } = turns {
            reads.push(Arg::Local(count));
        }
        let state = state.iter().map(|var| var.local).collect();
        let expr = Expr::Loop(Box::new(Loop {
            turns,
            state,
            start,
            results,
            counters: counted.len(),
            tells_cap,
        }));
        let children: Vec<_> = [turn].into_iter().chain(condition).collect();
        let value = self.add_with_args(expr, &children, reads, span)?;
        self.tree.has_loop = true;
        let body = self.bind(targets, value, body)?;
        self.bind_all(pending, body)
    }

    /// A counter after its loop. It is worked out as `2 × initial + added - initial`, which overflows
    /// for a start so large that the turns might have. The loop is then solved without counters.
    fn counted(&mut self, initial: Local, added: Local, span: Span) -> Result<Id> {
        let mut sum = self.load(initial, span)?;
        for (op, local) in
            [(Binary::Add, initial), (Binary::Add, added), (Binary::Subtract, initial)]
        {
            let term = self.load(local, span)?;
            sum = self.add(Expr::Binary(op), &[sum, term], span)?;
        }
        Ok(sum)
    }

    /// The turns of a `for`, and the local that holds its first bound.
    fn count_turns(
        &mut self,
        first: NodeId,
        last: NodeId,
        span: Span,
        pending: &mut Vec<Pending<'a>>,
    ) -> Result<(Turns, Local)> {
        let (initial, count) = (self.tree.new_local(), self.tree.new_local());
        let (first, last) = (self.value(first)?, self.value(last)?);
        pending.push(Pending::Built(initial, first));
        let limits = self.cx.ir.limits;
        if let (&Expr::Constant(first), &Expr::Constant(last)) =
            (&self.tree[first].expr, &self.tree[last].expr)
            && let Ok(max) = limits.check_turns(first, last)
        {
            pending.push(Pending::Built(count, self.constant(max as Word, span)?));
            return Ok((Turns::For { count, max }, initial));
        }
        let bounds = [self.load(initial, span)?, last];
        pending.push(Pending::Built(count, self.add(Expr::Turns, &bounds, span)?));
        Ok((Turns::For { count, max: limits.dice }, initial))
    }

    /// The body of a loop, as a block.
    fn turn(
        &mut self,
        repetition: &'a ir::Loop,
        state: &[Carried],
        counted: &[Carried],
        index: Option<Index>,
    ) -> Result<Id> {
        let span = repetition.span;
        let results =
            self.tuple(state.iter().chain(counted).map(|var| var.next).collect(), span)?;
        let block = self.add(Expr::Block(Block::default()), &[results], span)?;
        if let Some(Index { carried, span }) = index {
            // The index after the last turn is never read, and must not overflow.
            let bounded = [self.load(carried.local, span)?, self.constant(Word::MAX - 1, span)?];
            let terms =
                [self.add(Expr::Binary(Binary::Min), &bounded, span)?, self.constant(1, span)?];
            let next = self.add(Expr::Binary(Binary::Add), &terms, span)?;
            self.bind(smallvec![carried.next], next, block)?;
        }
        self.bind_all(repetition.body.bindings.iter().map(Pending::Ir).collect(), block)
    }

    /// Makes a turn give the whole state, now that it is known what the loop reads and leaves alone.
    fn set_result(&mut self, turn: Id, state: &[Carried], counted: &[Carried]) -> Result<()> {
        let next = state.iter().chain(counted).map(|var| var.next).collect();
        let results = self.tuple(next, self.tree[turn].span)?;
        *self.tree.nodes[turn].children.last_mut().expect("a block has a result") = results;
        self.tree.update(self.cx, turn)
    }
}
