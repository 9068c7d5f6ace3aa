//! Tables. The key is bound once, and each row tests it in the key's own kind.

use super::{Checker, INVALID};
use crate::ir::*;
use crate::lint::Lookup;
use crate::syntax::{self, ExprId, Pattern};
use crate::{Code, Diagnostic, Span};

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn table(
        &mut self,
        id: ExprId,
        key_expr: ExprId,
        written: &[syntax::Row],
    ) -> NodeId {
        let span = self.tree[id].span;
        let key = self.single_value(key_expr);
        let mut values = Vec::new();
        for row in written {
            if !self.has_room(row.span) {
                return INVALID;
            }
            values.push(self.conditionally(|this| this.lower(row.value)));
        }
        let patterns_fit = self.check_patterns(key, key_expr, written);
        // A `def` is checked once on its own, since a row may be there for only some of its uses.
        if patterns_fit && self.context.def_depth == 0 {
            self.warn_of_rows(span, key_expr, self.ty(key), written);
        }
        let ty = self.unify(&mut values, |at| written[at].value, "row");
        if !patterns_fit || ty == Type::Unknown || self.ty(key) == Type::Unknown {
            return INVALID;
        }
        let real = self.is_real(key);
        let rows = (written.iter().zip(values))
            .map(|(row, value)| Row { keys: keys(row.pattern, real), value, span: row.span })
            .collect();
        let (local, kind) = (self.new_local(), self.ty(key).kind());
        let node = self.ir.add(NodeKind::Table { key: Key { local, kind }, rows }, ty, span);
        self.showing(node, id);
        self.block(vec![Binding::Number(local, key)], node, span)
    }

    fn warn_of_rows(&mut self, span: Span, key: ExprId, ty: Type, rows: &[syntax::Row]) {
        let kind = match (ty, rows[0].pattern) {
            (Type::Unknown, Pattern::Text(_)) => Kind::Text,
            (Type::Unknown, _) => Kind::Real,
            _ => ty.kind(),
        };
        let (tree, outcomes) = (self.tree, self.outcomes(key, kind == Kind::Text));
        self.linter().table(&Lookup { tree, span, rows, key: tree[key].span, kind, outcomes });
    }

    /// Whether the rows are for texts if the key is one, and otherwise for numbers.
    fn check_patterns(&mut self, key: NodeId, key_expr: ExprId, rows: &[syntax::Row]) -> bool {
        let is_text = |row: &syntax::Row| matches!(row.pattern, Pattern::Text(_));
        let mut tested = rows.iter().filter(|row| row.pattern != Pattern::Else).peekable();
        let (for_texts, decided_at, other) = match (self.ty(key), tested.peek()) {
            (Type::Unknown, Some(first)) => (is_text(first), first.span, "the first row is for"),
            (ty, _) => (ty == Type::TEXT, self.tree[key_expr].span, "the key is"),
        };
        let Some(wrong) = tested.find(|row| is_text(row) != for_texts) else { return true };
        let (own, wanted) = if for_texts { ("number", "text") } else { ("text", "number") };
        let message = format!("this row is for a {own}, and {other} a {wanted}");
        self.report(
            Diagnostic::new(Code::WrongType, wrong.span, message)
                .related(decided_at, format!("the table looks up a {wanted}"))
                .hint("a row has the key before its colon and the result after it"),
        );
        false
    }
}

fn keys(pattern: Pattern, real: bool) -> Keys {
    let passing = |compare, against| Keys::Passing(Test { compare, against });
    match pattern {
        Pattern::Range(low, high) if low == high => passing(Compare::Equal, encode(low, real)),
        Pattern::Range(low, high) => Keys::Between(encode(low, real), encode(high, real)),
        Pattern::Compare(compare, against) => passing(compare, encode(against, real)),
        Pattern::Text(index) => passing(Compare::Equal, index.into()),
        Pattern::Else => Keys::Any,
    }
}
