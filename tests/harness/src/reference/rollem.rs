//! The entries that every value carries in `rollem`.

use dicevm_compiler::syntax::{ExprId, ExprKind, Operator, Rank};
use dicevm_vm::FaceSource;

use super::{Result, Shape, Stop, Walker};

pub(super) struct Carried {
    pub total: f64,
    /// Each with whether it is a die.
    entries: Vec<(f64, bool)>,
}

impl Carried {
    pub fn values(&self) -> Vec<f64> {
        self.entries.iter().map(|&(value, _)| value).collect()
    }
}

impl<S: FaceSource> Walker<'_, S> {
    pub(super) fn carried(&mut self, id: ExprId) -> Result<Carried> {
        let (first, links) = match &self.tree[self.tree.unbracketed(id)].kind {
            ExprKind::Chain(first, links)
                if matches!(links[0].operator.rank(), Rank::Sum | Rank::Product) =>
            {
                (*first, links)
            }
            _ => return self.carried_by_operand(id),
        };
        let Carried { mut total, mut entries } = self.carried(first)?;
        for link in links {
            let (operator, right) = (link.operator, self.carried(link.operand)?);
            let per_die = matches!(operator, Operator::AddToEach | Operator::SubtractFromEach);
            let times = if per_die { entries.iter().filter(|entry| entry.1).count() } else { 1 };
            total = self.apply(operator, total, super::checked(times as f64 * right.total)?)?;
            match operator {
                Operator::Add => entries.extend(right.entries),
                Operator::Subtract => entries.push((-right.total, false)),
                Operator::Remainder | Operator::DivideUp => entries = vec![(total, false)],
                _ => {
                    for (value, _) in entries.iter_mut().filter(|entry| entry.1 || !per_die) {
                        *value = self.apply(operator, *value, right.total)?;
                    }
                }
            }
        }
        Ok(Carried { total, entries })
    }

    fn carried_by_operand(&mut self, id: ExprId) -> Result<Carried> {
        let value = self.value(id)?;
        let entries = match value.shape {
            Shape::Number => vec![(value.total, false)],
            _ if value.chosen => return Err(Stop::Abstains),
            _ => value.entries.iter().map(|&entry| (entry, true)).collect(),
        };
        Ok(Carried { total: value.total, entries })
    }
}
