//! The total of a pool that has [`Scores`]. What each die is worth becomes the body of a map.

use super::Checker;
use super::arguments::Evaluated;
use super::chain::{Forms, Partial};
use crate::Span;
use crate::desugar::{Argument, Scores, Worth};
use crate::ir::*;

/// The die whose worth is being worked out.
#[derive(Clone, Copy)]
struct Face<'a> {
    local: Local,
    kind: Kind,
    evaluated: &'a Evaluated,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn scored_total(
        &mut self,
        mut pool: NodeId,
        scores: &Scores,
        evaluated: &Evaluated,
        span: Span,
    ) -> NodeId {
        let mut total = if let Some(matches) = scores.matches {
            if let Some(Test { compare, against }) = matches.test {
                let against = self.argument(against, evaluated, span);
                pool = self.filter_by(pool, Test { compare, against }, span);
            }
            let size = self.argument(matches.size, evaluated, span);
            self.query(pool, Query::Sets(size), span)
        } else if scores.each_die.is_empty() {
            self.numeric(pool)
        } else {
            let face =
                Face { local: self.new_local(), kind: self.ty(pool).kind(), evaluated, span };
            let start = Partial::from(self.face(face));
            let body = scores
                .each_die
                .iter()
                .fold(start, |so_far, &(worth, _)| self.worth(so_far, worth, face));
            let worths = self.mapped(pool, face.local, body.node, span);
            self.query(worths, Query::Sum, span)
        };
        if let Some(margin) = scores.margin {
            let number = self.argument(margin.number, evaluated, span);
            let (left, right) = if margin.is_under { (number, total) } else { (total, number) };
            total = self.apply(Forms::SUBTRACT, left.into(), right, span).node;
        }
        total
    }

    /// A condition is used as a factor of 0 or 1, which the batch VM needs no branch for.
    fn worth(&mut self, so_far: Partial, worth: Worth, face: Face<'_>) -> Partial {
        let Face { evaluated, span, .. } = face;
        match worth {
            Worth::AtLeast(bound) | Worth::AtMost(bound) => {
                let op = if matches!(worth, Worth::AtLeast(_)) { Binary::Max } else { Binary::Min };
                let bound = self.argument(bound, evaluated, span);
                self.apply(Forms::by_order(op), so_far, bound, span)
            }
            Worth::Count(test) => self.passes(face, test).into(),
            Worth::Parity { odd } => {
                let (value, two) = (self.face(face), self.integer(2, span));
                let rest = self.apply(Forms::REMAINDER, value.into(), two, span);
                let wanted = self.integer(odd.into(), span);
                self.apply(Forms::by_order(Binary::Compare(Compare::Equal)), rest, wanted, span)
            }
            Worth::Cancel(test) => {
                let fails = self.passes(face, test);
                self.apply(Forms::SUBTRACT, so_far, fails, span)
            }
            Worth::Deduct(test) | Worth::SubtractFace(test) => {
                let misses = self.passes(face, Test { compare: test.compare.opposite(), ..test });
                let kept = self.apply(Forms::MULTIPLY, so_far, misses, span);
                let mut loss = self.passes(face, test);
                if let Worth::SubtractFace(_) = worth {
                    let value = self.face(face);
                    loss = self.apply(Forms::MULTIPLY, loss.into(), value, span).node;
                }
                self.apply(Forms::SUBTRACT, kept, loss, span)
            }
        }
    }

    fn face(&mut self, face: Face<'_>) -> NodeId {
        self.ir.add(NodeKind::Load(face.local), Type::Number(face.kind), face.span)
    }

    fn passes(&mut self, face: Face<'_>, Test { compare, against }: Test<Argument>) -> NodeId {
        let (value, against) = (self.face(face), self.argument(against, face.evaluated, face.span));
        self.apply(Forms::by_order(Binary::Compare(compare)), value.into(), against, face.span).node
    }
}
