//! The code of loops, branches and tables.
//!
//! A block hands on its `var`s as words on the stack. `if d6 > 3 do @n += 1 end` is:
//!
//! ```text
//! roll_sum 1 d6; push 3; apply greater
//! if
//!   push $0; offset 1; store $1
//!   push $1
//! else
//!   push $0
//! end_if
//! store $2
//! ```

use dicevm_vm::Op;

use super::Emitter;
use crate::Span;
use crate::emit::{Event, Role};
use crate::ir::*;

impl Emitter<'_> {
    pub(super) fn repetition(&mut self, repetition: &Loop) {
        let Loop { turns, ref carried, ref initial, ref body, expr, span } = *repetition;
        let (locals, len) = (carried.iter().map(|var| var.local).collect(), carried.len() as u32);
        self.begin(Some(expr));
        self.push_vars(initial, carried, span);
        let (end, event) = match turns {
            Turns::While { condition, cap } => {
                self.push_at(Op::While(cap, locals), span, Kind::Integer);
                self.test(condition, expr);
                self.push_at(Op::Do, span, Kind::Integer);
                self.cue(Some(expr), Event::Decided);
                (Op::EndWhile(len), Event::Again)
            }
            Turns::For { counter, first, last } => {
                self.node(first);
                self.node(last);
                self.cue(Some(expr), Event::Bounds);
                self.push_at(Op::For(counter, locals), span, Kind::Integer);
                self.cue(Some(expr), Event::FirstTurn(counter));
                (Op::EndFor(len), Event::NextTurn(counter))
            }
        };
        self.path(body, carried, span);
        self.push_at(end, span, Kind::Integer);
        self.cue(Some(expr), event);
    }

    pub(super) fn branch(&mut self, branch: &Branch) {
        let Branch { ref arms, ref otherwise, ref merged, span } = *branch;
        let statement = arms.first().map(|arm| arm.expr);
        self.begin(statement);
        for arm in arms {
            self.test(arm.condition, arm.expr);
            self.push_at(Op::If, span, Kind::Integer);
            self.path(&arm.path, merged, span);
            self.push_at(Op::Else, span, Kind::Integer);
        }
        self.path(otherwise, merged, span);
        for _ in arms {
            self.push_at(Op::EndIf, span, Kind::Integer);
        }
        self.cue(statement, Event::End);
        for var in merged.iter().rev() {
            self.push_at(Op::Store(var.local), span, var.kind);
        }
    }

    fn path(&mut self, path: &Path, vars: &[Version], span: Span) {
        crate::recurse(|| self.bindings(&path.bindings));
        self.push_vars(&path.results, vars, span);
    }

    /// Pushes the locals that hold these `var`s for now.
    fn push_vars(&mut self, locals: &[Local], vars: &[Version], span: Span) {
        for (&local, var) in locals.iter().zip(vars) {
            self.push_at(Op::Push(Arg::Local(local)), span, var.kind);
        }
    }

    /// A chain of `if`s. The last row needs none, since there is nowhere else to go.
    pub(super) fn table(&mut self, key: Key, rows: &[Row], node: &Node) {
        let (last, others) = rows.split_last().expect("a table has a row");
        for (row, index) in others.iter().zip(0..) {
            self.row_test(key, row);
            self.push(Op::If, node);
            self.node(row.value);
            self.mark(node.shows, Role::Row(index));
            self.push(Op::Else, node);
        }
        if last.keys != Keys::Any {
            self.row_test(key, last);
            self.push(Op::Matched((key.kind == Kind::Integer).then_some(key.local)), node);
        }
        self.node(last.value);
        self.mark(node.shows, Role::Row(others.len() as u32));
        for _ in others {
            self.push(Op::EndIf, node);
        }
    }

    fn row_test(&mut self, key: Key, row: &Row) {
        let mut compare = |compare, word| {
            let against = if key.kind == Kind::Real { Arg::Real(word) } else { Arg::Integer(word) };
            self.push_at(Op::Push(Arg::Local(key.local)), row.span, key.kind);
            self.push_at(Op::Push(against), row.span, key.kind);
            self.push_at(Op::Binary(Binary::Compare(compare)), row.span, Kind::Boolean);
        };
        match row.keys {
            Keys::Passing(test) => compare(test.compare, test.against),
            Keys::Between(low, high) => {
                compare(Compare::AtLeast, low);
                compare(Compare::AtMost, high);
                // Both are true if the lesser is, and that takes no branch.
                self.push_at(Op::Binary(Binary::Min), row.span, Kind::Boolean);
            }
            Keys::Any => unreachable!("only the last row takes any key"),
        }
    }
}
