//! Builds the tree of results from the bottom up, as the trial runs.
//!
//! Each mark that the trial passes makes a node, which waits in the hole of its expression. A mark
//! that ends a template *closes* it: the nodes in its holes move into the tree as one part. With
//! `def @stat = 4d6-L`, the statement `@stat + @stat` goes:
//!
//! ```text
//! mark            what is recorded
//! 4d6             [5, 1, 4, 6] waits in the first hole of ▢-▢
//! L               1 waits in the second
//! first @stat     ▢-▢ closes, and that part waits in the first hole of @stat▢+@stat▢
//! 4d6, L          the holes of ▢-▢ fill again
//! second @stat    ▢-▢ closes again, for the second hole
//! the end         @stat▢+@stat▢ closes, and is the root of the line
//! ```
//!
//! Holes may fill in any order, so it does not matter that some rolls are made ahead of their
//! arithmetic. One place to wait is enough for each hole, because a `def` cannot use itself: a
//! template always closes before it runs again. A hole that is empty when its template closes
//! means that the marks and the outline disagree.

use dicevm_compiler::ir::{End, Query};
use dicevm_compiler::outline::{DieStyle, Filling, HoleId, Line, Outline, TemplateId, Total};
use dicevm_compiler::{Arm, Mark, Role, SymbolId, recurse};
use dicevm_vm::word::Word;
use dicevm_vm::{History, Kind, Moment, Op, Pool, Value};

use super::die::Die;
use super::moment::{completed, sides_of};
use super::outcome::{Outcome, Term};
use super::text::{MAX_PUNCTUATION, max_entry_bytes, max_value_len, value_of};
use super::tree::{Indices, Node, Part, Recorded, RolledTerm, Tree, outline_of};
use crate::compilation::Compilation;

/// The most memory that the record of a roll and its text may take.
pub(super) const MAX_DETAIL_BYTES: usize = 320 << 20;

/// Why a trial that ran to its end has no tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Failure {
    /// It passes [`MAX_DETAIL_BYTES`].
    TooLarge,
    /// The marks do not fit the outline. No input should be able to cause this.
    Mismatch,
}

/// The recorder's working memory, which is kept from one trial to the next.
#[derive(Debug, Clone, Default)]
pub(super) struct Scratch {
    /// For each hole of the outline, the node that waits there.
    waiting: Vec<Option<Node>>,
    /// The turns so far of every open repeat, outermost first.
    turns: Vec<Part>,
    /// For each symbol of a game that is a `var`, its latest value.
    vars: Vec<(Kind, Word)>,
    /// The root and the total of each line, once the trial is over.
    pub lines: Vec<(Part, Value)>,
}

/// A state of the tree that the recorder can go back to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Checkpoint {
    nodes: usize,
    parts: usize,
    dice: usize,
    bytes_left: usize,
    constant_calls: usize,
}

impl Checkpoint {
    const EMPTY: Self =
        Self { nodes: 0, parts: 0, dice: 0, bytes_left: MAX_DETAIL_BYTES, constant_calls: 0 };
}

pub(super) struct TreeRecorder<'a> {
    compilation: &'a Compilation,
    outline: &'a Outline,
    scratch: &'a mut Scratch,
    tree: &'a mut Tree,
    /// The totals of the `let`s, once the trial is over.
    lets: Vec<Value>,
    /// Whether any group has a sort to pass on to its terms.
    has_sorted_group: bool,
    /// How many more bytes the tree, and all that can be drawn from it, may take.
    bytes_left: usize,
    /// How many uses of constant `def`s have been recorded.
    constant_calls: usize,
    /// After a failure the trial goes on unrecorded, since a fault of its own takes precedence.
    failure: Option<Failure>,
}

impl<'a> TreeRecorder<'a> {
    /// Whatever is in the tree is cleared away.
    pub fn new(results: &'a mut Recorded, scratch: &'a mut Scratch) -> Self {
        let Recorded { compilation, tree } = results;
        let outline = outline_of(compilation);
        tree.clear();
        scratch.waiting.clear();
        scratch.waiting.resize(outline.hole_count(), None);
        scratch.turns.clear();
        scratch.lines.clear();
        if outline.is_game {
            scratch.vars.resize(compilation.analysis.names.symbols.len(), (Kind::Integer, 0));
        }
        Self {
            compilation,
            outline,
            scratch,
            tree,
            lets: Vec::new(),
            has_sorted_group: false,
            bytes_left: MAX_DETAIL_BYTES,
            constant_calls: 0,
            failure: None,
        }
    }

    #[inline]
    pub fn record(&mut self, moment: &Moment<'_, History>) {
        self.unless_failed(|this| {
            if let Some(at) = completed(this.compilation.compiled.program.ops(), moment) {
                this.follow_marks(at, moment)?;
                this.read_lets_at_end(moment);
            }
            Ok(())
        });
    }

    #[inline(always)]
    pub fn unless_failed(&mut self, record: impl FnOnce(&mut Self) -> Result<(), Failure>) {
        if self.failure.is_none() {
            self.failure = record(self).err();
        }
    }

    pub fn tree(&self) -> &Tree {
        self.tree
    }

    pub fn set_var(&mut self, var: SymbolId, kind: Kind, word: Word) {
        self.scratch.vars[var.0 as usize] = (kind, word);
    }

    /// Leaves the value of a statement waiting in its hole.
    pub fn keep_statement(&mut self, hole: HoleId, value: Part) {
        self.scratch.waiting[hole.0 as usize] = Some(Node::Reached(value));
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let Self { ref tree, bytes_left, constant_calls, .. } = *self;
        let (nodes, parts, dice) = (tree.nodes.len(), tree.parts.len(), tree.dice.len());
        Checkpoint { nodes, parts, dice, bytes_left, constant_calls }
    }

    /// Forgets all that has been recorded since the checkpoint.
    pub fn roll_back(&mut self, to: Checkpoint) {
        self.tree.nodes.truncate(to.nodes);
        self.tree.parts.truncate(to.parts);
        self.tree.dice.truncate(to.dice);
        // A constant `def` takes time to record, and none of the trial's work. So a part of its
        // cost is never given back, and the limit on detail bounds that time.
        let not_refunded =
            (self.constant_calls - to.constant_calls).saturating_mul(size_of::<Part>());
        self.bytes_left = to.bytes_left.saturating_sub(not_refunded);
    }

    /// Forgets a try. The next one fills each hole again before it is read.
    pub fn restart(&mut self) {
        self.roll_back(Checkpoint::EMPTY);
    }

    /// Closes each line's template, and leaves the lines in the scratch.
    #[inline]
    pub fn finish(mut self, mut outputs: impl Iterator<Item = Value>) -> Result<(), Failure> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let mut lets = std::mem::take(&mut self.lets).into_iter();
        for line in &self.outline.lines {
            let total = match line.total {
                Total::Output => outputs.next(),
                Total::Local(..) | Total::Shelf(..) => lets.next(),
                Total::Var(var) => {
                    let (kind, word) = self.scratch.vars[var.0 as usize];
                    Some(self.compilation.compiled.program.total(kind, word))
                }
            };
            self.close_line(line, total.ok_or(Failure::Mismatch)?)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn close_line(&mut self, line: &Line, total: Value) -> Result<(), Failure> {
        self.spend(2 * size_of::<Outcome>() + line.heading.len() + max_value_len(&total))?;
        let root = self.close_root(line.template)?;
        self.scratch.lines.push((root, total));
        Ok(())
    }

    /// Closes a template that is to be drawn.
    #[inline(always)]
    pub fn close_root(&mut self, template: TemplateId) -> Result<Part, Failure> {
        let root = self.close(template)?;
        if self.has_sorted_group {
            self.tree.sort_terms_in_groups(&root);
        }
        Ok(root)
    }

    /// Follows the marks on the instruction `at`.
    #[inline]
    pub fn follow_marks(&mut self, at: usize, moment: &Moment<'_, History>) -> Result<(), Failure> {
        let marks = &self.compilation.compiled.marks;
        let first = marks.partition_point(|mark| mark.at < at);
        for mark in marks[first..].iter().take_while(|mark| mark.at == at) {
            self.follow(mark, moment)?;
        }
        Ok(())
    }

    fn follow(&mut self, mark: &Mark, moment: &Moment<'_, History>) -> Result<(), Failure> {
        let outline = self.outline;
        let id = if matches!(mark.role, Role::Reached | Role::Skipped) {
            outline.inner_hole(mark.expr)
        } else {
            outline.result_hole(mark.expr)
        };
        let id = id.ok_or(Failure::Mismatch)?;
        let hole = &outline[id];
        let node = match (mark.role, &hole.filling) {
            (Role::Tray, _) => self.pool(id, moment.tray)?,
            (Role::Shelf(shelf), _) => self.pool(id, &moment.shelves[shelf.0 as usize])?,
            (Role::Top(kind), Filling::Value) => {
                self.number(kind, *moment.stack.last().ok_or(Failure::Mismatch)?, false)?
            }
            (Role::Local(local, kind), Filling::Value) => {
                self.number(kind, moment.locals[local.0 as usize], self.hides_argument(mark))?
            }
            (Role::Sides, Filling::Term(_)) => {
                let op = &self.compilation.compiled.program.ops()[mark.at];
                let word = sides_of(op, moment).ok_or(Failure::Mismatch)?;
                Node::Number { kind: Kind::Integer, word, is_hidden: true }
            }
            // This call may as well have folded away, so it is left until its template closes.
            (Role::Call, &Filling::Call(body)) if outline[body].is_constant => return Ok(()),
            (Role::Call, &Filling::Call(body)) => Node::Call(self.close(body)?),
            (Role::Arm(arm), &Filling::Branch { then, otherwise }) => {
                Node::Branch(arm, self.close(if arm == Arm::Then { then } else { otherwise })?)
            }
            (Role::Row(index), Filling::Row(rows)) => {
                Node::Reached(self.close(*rows.get(index as usize).ok_or(Failure::Mismatch)?)?)
            }
            (Role::Reached, &Filling::Operand(operand)) => Node::Reached(self.close(operand)?),
            (Role::Skipped, Filling::Operand(_)) => Node::Skipped,
            (Role::Turn, &Filling::Repeat(body)) => {
                let turn = self.close(body)?;
                self.scratch.turns.push(turn);
                return Ok(());
            }
            (
                Role::Top(_)
                | Role::Local(..)
                | Role::Sides
                | Role::Call
                | Role::Arm(_)
                | Role::Row(_)
                | Role::Reached
                | Role::Skipped
                | Role::Turn,
                _,
            ) => return Err(Failure::Mismatch),
        };
        self.scratch.waiting[id.0 as usize] = Some(node);
        Ok(())
    }

    fn number(&mut self, kind: Kind, word: Word, is_hidden: bool) -> Result<Node, Failure> {
        self.spend(max_value_len(&value_of(&self.compilation.compiled.program, kind, word)))?;
        Ok(Node::Number { kind, word, is_hidden })
    }

    /// A known flaw, which the pinned texts hold: `highest(4d6, @n)` is shown without its number,
    /// as `highest([6, 4, 2, 4],)`. It goes no further than they need it to.
    fn hides_argument(&self, mark: &Mark) -> bool {
        let op = &self.compilation.compiled.program.ops()[mark.at];
        !self.outline.is_game
            && matches!(op, Op::Query(Query::CountWhere(_) | Query::Best(..) | Query::Nth(_)))
    }

    /// The node of an expression that has left a pool or a list.
    #[inline(always)]
    fn pool(&mut self, id: HoleId, pool: &Pool<History>) -> Result<Node, Failure> {
        let hole = &self.outline[id];
        match hole.filling {
            Filling::Value => Ok(Node::Entries(self.copy_entries(pool, DieStyle::Number)?)),
            Filling::Term(style) => {
                // JSON repeats the notation and the description each time that a term is rolled.
                let expr = &self.compilation.analysis.tree[hole.expr];
                let source = &self.compilation.source;
                let description = expr.description.map_or("", |span| span.text(source));
                self.spend(size_of::<Term>() + expr.span.text(source).len() + description.len())?;
                let dice = self.copy_entries(pool, style)?;
                // If its sides were computed, they have been waiting in its hole since it was rolled.
                let computed_sides = match self.scratch.waiting[id.0 as usize] {
                    Some(Node::Number { word, .. }) => word as u32,
                    _ => 0,
                };
                Ok(Node::Term(RolledTerm { expr: hole.expr, style, dice, computed_sides }))
            }
            Filling::Group { ref members, sort } => self.group(members, sort, pool),
            Filling::Repeat(body) => self.repeat(body, pool.entries().len()),
            Filling::Call(_)
            | Filling::Branch { .. }
            | Filling::Row(_)
            | Filling::Statement(_)
            | Filling::Var(_)
            | Filling::Operand(_)
            | Filling::Argument(_) => Err(Failure::Mismatch),
        }
    }

    fn group(
        &mut self,
        templates: &[TemplateId],
        sort: Option<End>,
        pool: &Pool<History>,
    ) -> Result<Node, Failure> {
        if templates.len() != pool.entries().len() {
            return Err(Failure::Mismatch);
        }
        let start = self.tree.parts.len() as u32;
        for &template in templates {
            let member = self.close(template)?;
            self.tree.parts.push(member);
        }
        let members = start..self.tree.parts.len() as u32;
        let entries = self.copy_entries(pool, DieStyle::Number)?;
        if let Some(first) = sort {
            self.tree.sort_members(&members, &entries, first);
            self.has_sorted_group = true;
        }
        Ok(Node::Group { members, entries, sort })
    }

    fn repeat(&mut self, body: TemplateId, turn_count: usize) -> Result<Node, Failure> {
        let turns = &mut self.scratch.turns;
        let first = turns.len().checked_sub(turn_count).ok_or(Failure::Mismatch)?;
        if turns[first..].iter().any(|turn| turn.template != body) {
            return Err(Failure::Mismatch);
        }
        let start = self.tree.parts.len() as u32;
        self.tree.parts.extend(turns.drain(first..));
        Ok(Node::Repeat(start..self.tree.parts.len() as u32))
    }

    /// Moves the nodes that wait in a template's holes into the tree.
    #[inline(always)]
    fn close(&mut self, template: TemplateId) -> Result<Part, Failure> {
        let start = self.tree.nodes.len() as u32;
        self.fill_holes(template)?;
        Ok(Part { template, nodes: start..start + self.outline.holes(template).len() as u32 })
    }

    fn fill_holes(&mut self, template: TemplateId) -> Result<(), Failure> {
        let holes = self.outline.holes(template);
        let own_bytes = size_of::<Part>() + MAX_PUNCTUATION + self.outline[template].text_len;
        self.spend(own_bytes + holes.len() * (size_of::<Node>() + MAX_PUNCTUATION))?;
        // The places are taken first, because filling a hole may close another template.
        let start = self.tree.nodes.len();
        let end = start + holes.len();
        self.tree.nodes.resize(end, Node::Skipped);
        for (place, hole) in (start..end).zip(holes) {
            match self.scratch.waiting[hole.0 as usize].take() {
                Some(node) => self.tree.nodes[place] = node,
                None => self.tree.nodes[place] = self.unmarked_node(hole)?,
            }
        }
        Ok(())
    }

    /// The node for an empty hole. An argument, a constant `def` and a `var` have no mark.
    #[inline(never)]
    fn unmarked_node(&mut self, hole: HoleId) -> Result<Node, Failure> {
        let filling = &self.outline[hole].filling;
        if let Filling::Argument(argument) = *filling {
            Ok(Node::Argument(recurse(|| self.close(argument))?))
        } else if let Filling::Call(body) = *filling
            && self.outline[body].is_constant
        {
            self.constant_calls += 1;
            Ok(Node::Call(recurse(|| self.close(body))?))
        } else if let Filling::Var(var) = *filling {
            let (kind, word) = self.scratch.vars[var.0 as usize];
            self.number(kind, word, false)
        } else {
            Err(Failure::Mismatch)
        }
    }

    /// Copies a pool into the tree, once it is sure to fit with its text.
    #[inline(always)]
    fn copy_entries(&mut self, pool: &Pool<History>, style: DieStyle) -> Result<Indices, Failure> {
        let start = self.tree.dice.len() as u32;
        self.append_entries(pool, style)?;
        Ok(start..self.tree.dice.len() as u32)
    }

    fn append_entries(&mut self, pool: &Pool<History>, style: DieStyle) -> Result<(), Failure> {
        let bytes = pool.entries().iter().map(|entry| {
            let text = max_entry_bytes(&pool.kind().value(entry.value), &entry.note.flags, style);
            size_of::<Die>() + entry.note.heap_bytes() + text
        });
        self.spend(bytes.fold(0, usize::saturating_add))?;
        let (dice, count) = (&mut self.tree.dice, pool.entries().len());
        // Dice are most of a large tree. Doubling their list would reserve far more than the limit.
        if dice.len() > 1 << 16 && dice.capacity() - dice.len() < count {
            dice.reserve_exact(count.max(dice.len() / 8));
        }
        dice.extend(Die::all_in(pool));
        Ok(())
    }

    #[inline(always)]
    pub fn read_lets_at_end(&mut self, moment: &Moment<'_, History>) {
        if moment.next == self.compilation.compiled.program.ops().len() {
            self.read_lets(moment);
        }
    }

    fn read_lets(&mut self, moment: &Moment<'_, History>) {
        for line in &self.outline.lines {
            self.lets.push(match line.total {
                Total::Output | Total::Var(_) => continue,
                Total::Local(local, kind) => {
                    self.compilation.compiled.program.total(kind, moment.locals[local.0 as usize])
                }
                Total::Shelf(shelf, kind) => {
                    let entries = moment.shelves[shelf.0 as usize].entries();
                    Value::List(entries.iter().map(|entry| kind.total(entry.value)).collect())
                }
            });
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Failure> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Failure::TooLarge)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use dicevm_vm::{Machine, Recorder, Replay};

    use super::*;

    /// Hides one instruction from the recorder, as if the emitter had not marked it.
    struct Forgetful<'a> {
        recorder: TreeRecorder<'a>,
        hidden: Option<usize>,
    }

    impl Recorder<History> for Forgetful<'_> {
        fn record(&mut self, moment: Moment<'_, History>) {
            if Some(moment.at) != self.hidden {
                self.recorder.record(&moment);
            }
        }
    }

    #[test]
    fn a_missing_result_is_a_mismatch() {
        // With these faces, every marked instruction runs.
        let source = "def @f(@x) = @x + d4; 2#(if d6 > 3 and d8 > 1 then @f(1) else {d10, 1})";
        let faces = vec![4, 2, 1, 1, 10];
        let program = crate::compile(source).unwrap();
        let compilation = program.compilation().unwrap();
        let failure = |hidden| {
            let (mut machine, mut scratch) = (Machine::new(program.code()), Scratch::default());
            let mut results = Recorded::new(compilation);
            let recorder = TreeRecorder::new(&mut results, &mut scratch);
            let mut forgetful = Forgetful { recorder, hidden };
            machine.run_recorded(&mut Replay::new(faces.clone()), &mut forgetful).unwrap();
            forgetful.recorder.finish([machine.total(0)].into_iter()).err()
        };
        assert_eq!(failure(None), None);
        for mark in &compilation.compiled.marks {
            assert_eq!(failure(Some(mark.at)), Some(Failure::Mismatch), "{mark:?}");
        }
    }
}
