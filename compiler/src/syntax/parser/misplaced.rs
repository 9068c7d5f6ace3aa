//! What a body holds and may not, or lacks; and keywords that have no block to belong to.

use super::Parser;
use super::block::{Owner, bare_expression};
use super::block_mistakes::Opened;
use crate::diagnostic::quote;
use crate::syntax::cursor::Gap;
use crate::syntax::{Body, Class, ExprId, Statement, StatementKind};
use crate::{Code, Diagnostic, Span};

impl Parser<'_> {
    /// For a `do … end` whose last line is no value.
    pub(super) fn missing_value(&mut self, opened: &Opened, body: &Body) -> ExprId {
        let last = body.statements.last();
        // A label on the last line has been reported.
        if !last.is_some_and(|last| matches!(last.kind, StatementKind::Output { .. })) {
            let mut mistake =
                Diagnostic::new(Code::MissingOperand, opened.keyword, "this `do` has no value")
                    .hint("its last line is its value, as in `do let @r = d6; @r * @r end`");
            if let Some(Statement { kind: StatementKind::Assign { name, .. }, span }) = last
                && self.at_word("end")
            {
                let is_own_line = self.cursor.next.gap == Gap::Line;
                let (place, text) = match is_own_line {
                    true => (self.span().before(), format!("  {}\n", name.text)),
                    false => (span.after(), format!("; {}", name.text)),
                };
                mistake = mistake.fix(format!("give {}", quote(&name.text)), &[(place, &text)]);
            }
            self.report(mistake);
        }
        self.error_node(Vec::new())
    }

    /// Reports a statement of a body that only the top level may have. `before` is the token before it.
    pub(super) fn check_place(
        &mut self,
        statement: &Statement,
        before: Span,
        is_first: bool,
        opened: &Opened,
    ) {
        use StatementKind::*;
        let owner = self.around.owner;
        let (what, hint) = match statement.kind {
            Let { .. } | Var { .. } | Assign { .. } | While { .. } | For { .. } | If { .. } => {
                return;
            }
            Setting => return,
            Output { label: None, .. } if owner == Some(Owner::Value) => {
                self.skip_semicolons();
                let seems_last = self.known.missing_ends > 0
                    && (self.cursor.next.gap != Gap::Line
                        || self.cursor.next.indent <= opened.indent);
                if self.at_body_end() || seems_last {
                    return;
                }
                ("an output", "only the last line of a `do` is its value; name others with `let`")
            }
            // This is `if … do 1 else 0`, which gets an error of its own.
            Output { label: None, .. }
                if is_first && opened.is_on_first_arm && self.at_word("else") =>
            {
                return;
            }
            Output { .. } => {
                ("an output", "keep the value in a `var`, and output that after the `end`")
            }
            Input { .. } => ("`input`", "move it above the block"),
            Def { .. } => {
                ("`def`", "move it above the block; it sees each `var` as it is at each use")
            }
            Given(_) => ("`given`", "keep the condition in a `var`, and test that after the `end`"),
        };
        let message = format!("{what} stands only at the top level");
        let mut misplaced = Diagnostic::new(Code::Misplaced, statement.span, message).hint(hint);
        let text = self.cursor.text_of(statement.span);
        if !is_first && text.starts_with(['+', '-']) && self.cursor.text_of(before) != ";" {
            let sign = statement.span;
            let width = statement.span.text(self.source).chars().next().map_or(0, char::len_utf8);
            let sign = Span { end: sign.start + width as u32, ..sign };
            misplaced = misplaced.fix(
                "to continue the line above, end it with the operator",
                &[(before.after(), &format!(" {}", &text[..1])), (sign, "")],
            );
        }
        // What looks like an output after an error may have been meant as an action.
        if !self.recovering || bare_expression(statement).is_none() {
            self.diagnostics.push(misplaced);
        }
    }

    /// For an `end` or an `else` that starts a statement, and has no block to belong to.
    pub(super) fn stray_keyword(&mut self) {
        let (span, is_end) = (self.span(), self.at_word("end"));
        if self.skipped_blocks > 0 {
            self.skipped_blocks -= usize::from(is_end);
            self.recovering = true;
        }
        self.fail(|_| match is_end {
            true => Diagnostic::new(Code::Unmatched, span, "this `end` has no block to close")
                .fix("remove it", &[(span, "")]),
            false => Diagnostic::new(Code::Unmatched, span, "this `else` belongs to no `if`")
                .hint("it comes before the `end`, as in `if … do … else … end`"),
        });
        // The actions after an `else` have an `end` of their own.
        self.skipped_blocks += usize::from(!is_end && self.skipped_blocks == 0);
        self.cursor.bump(Class::Invalid);
    }
}
