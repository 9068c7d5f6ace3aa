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
use crate::ir::*;

impl Emitter<'_> {
    pub(super) fn repetition(&mut self, repetition: &Loop) {
        let Loop { turns, ref carried, ref initial, ref body, span, .. } = *repetition;
        let (locals, len) = (carried.iter().map(|var| var.local).collect(), carried.len() as u32);
        self.push_vars(initial, carried, span);
        let end = match turns {
            Turns::While { condition, cap } => {
                self.push_at(Op::While(cap, locals), span, Kind::Integer);
                self.node(condition);
                self.push_at(Op::Do, span, Kind::Integer);
                Op::EndWhile(len)
            }
            Turns::For { counter, first, last } => {
                self.node(first);
                self.node(last);
                self.push_at(Op::For(counter, locals), span, Kind::Integer);
                Op::EndFor(len)
            }
        };
        self.path(body, carried, span);
        self.push_at(end, span, Kind::Integer);
    }

    pub(super) fn branch(&mut self, branch: &Branch) {
        let Branch { ref arms, ref otherwise, ref merged, span } = *branch;
        for arm in arms {
            self.node(arm.condition);
            self.push_at(Op::If, span, Kind::Integer);
            self.path(&arm.path, merged, span);
            self.push_at(Op::Else, span, Kind::Integer);
        }
        self.path(otherwise, merged, span);
        for _ in arms {
            self.push_at(Op::EndIf, span, Kind::Integer);
        }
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
        for row in others {
            self.row_test(key, row);
            self.push(Op::If, node);
            self.node(row.value);
            self.push(Op::Else, node);
        }
        if last.keys != Keys::Any {
            self.row_test(key, last);
            self.push(Op::Matched, node);
        }
        self.node(last.value);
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
