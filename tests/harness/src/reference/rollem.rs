//! The entries that every value carries in `rollem`. On the faces 2 and 5, `2d6+3` carries the dice
//! 2 and 5 and the number 3. `++1` then adds 1 to each die, and `>>3` counts among all three.

use dicevm_compiler::syntax::{ExprId, ExprKind, Operator, Rank};
use dicevm_vm::FaceSource;

use super::{Result, Shape, Stop, Walker};

pub(super) struct Carried {
    pub total: f64,
    entries: Vec<Entry>,
}

struct Entry {
    value: f64,
    is_die: bool,
}

impl Entry {
    fn number(value: f64) -> Self {
        Self { value, is_die: false }
    }
}

impl Carried {
    pub fn values(&self) -> Vec<f64> {
        self.entries.iter().map(|entry| entry.value).collect()
    }
}

impl<S: FaceSource> Walker<'_, '_, S> {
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
            let times =
                if per_die { entries.iter().filter(|entry| entry.is_die).count() } else { 1 };
            total = self.apply(operator, total, super::checked(times as f64 * right.total)?)?;
            match operator {
                Operator::Add => entries.extend(right.entries),
                Operator::Subtract => entries.push(Entry::number(-right.total)),
                Operator::Remainder | Operator::DivideUp => entries = vec![Entry::number(total)],
                _ => {
                    for entry in entries.iter_mut().filter(|entry| entry.is_die || !per_die) {
                        entry.value = self.apply(operator, entry.value, right.total)?;
                    }
                }
            }
        }
        Ok(Carried { total, entries })
    }

    fn carried_by_operand(&mut self, id: ExprId) -> Result<Carried> {
        let value = self.value(id)?;
        let entries = match value.shape {
            Shape::Number | Shape::Scored => vec![Entry::number(value.total)],
            _ if value.from_if => return Err(Stop::Abstains),
            _ => value.entries.iter().map(|&value| Entry { value, is_die: true }).collect(),
        };
        Ok(Carried { total: value.total, entries })
    }
}
