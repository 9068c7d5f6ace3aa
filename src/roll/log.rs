//! The recorder: keeps what the marked instructions leave, filed under their expressions.

use std::collections::VecDeque;

use dicevm_compiler::Role;
use dicevm_compiler::ir::{Binding, Item};
use dicevm_compiler::syntax::ExprId;
use dicevm_vm::word::Word;
use dicevm_vm::{Entry, History, Moment, Pool, Recorder};
use foldhash::HashMap;

use super::Die;
use super::detailed::MOST_DETAIL;
use super::trace::Tracer;
use crate::Value;
use crate::program::Unit;

#[derive(Debug)]
pub(super) enum Event {
    Entries(Vec<Die>),
    Value(Value),
    /// A condition or a count.
    Popped(Word),
}

/// What a trial left for its text.
#[derive(Debug, Default)]
pub(super) struct Record {
    /// An expression in a `def` or a repeat runs many times, and is read back in the same order.
    pub events: HashMap<ExprId, VecDeque<Event>>,
    /// Whether each operand of `and` and `or` was reached, by what came before it.
    pub guards: HashMap<ExprId, VecDeque<bool>>,
    pub lets: Vec<Value>,
    pub totals: Vec<Value>,
    pub bytes: usize,
}

pub(super) struct Log<'a, 't> {
    unit: &'a Unit,
    record: Record,
    /// The top of the stack before the latest instruction.
    top: Word,
    tracer: Option<Tracer<'a, 't>>,
}

impl<'a, 't> Log<'a, 't> {
    pub fn new(unit: &'a Unit, trace: Option<&'t mut dyn FnMut(&str)>) -> Self {
        Self {
            unit,
            record: Record::default(),
            top: 0,
            tracer: trace.map(|line| Tracer::new(unit, line)),
        }
    }

    pub fn finish(self, totals: Vec<Value>) -> Record {
        self.tracer.into_iter().for_each(|tracer| tracer.finish(&totals));
        Record { totals, ..self.record }
    }

    fn read_lets(&mut self, moment: &Moment<'_, History>) {
        let ir = &self.unit.analysis.ir;
        for item in &ir.items {
            self.record.lets.push(match *item {
                Item::Bind(
                    Binding::Number(local, value) | Binding::Pool { total: Some(local), value, .. },
                    Some(_),
                ) => ir[value].ty.kind().total(moment.locals[local.0 as usize]),
                Item::Bind(Binding::Pool { shelf, value, .. }, Some(_)) => {
                    let entries = moment.shelves[shelf.0 as usize].entries();
                    Value::List(
                        entries
                            .iter()
                            .map(|entry| ir[value].ty.kind().total(entry.value))
                            .collect(),
                    )
                }
                _ => continue,
            });
        }
    }
}

impl Recorder<History> for Log<'_, '_> {
    fn record(&mut self, moment: Moment<'_, History>) {
        let compiled = &self.unit.compiled;
        let from = compiled.marks.partition_point(|mark| mark.at < moment.at);
        // A mark at the end of a loop is for its last turn.
        let due = |mark: &&dicevm_compiler::Mark| mark.at == moment.at && moment.next > moment.at;
        for mark in compiled.marks[from..].iter().take_while(due) {
            if self.record.bytes > MOST_DETAIL {
                break;
            }
            let event = match mark.role {
                Role::Tray => Event::Entries(dice(moment.tray)),
                Role::Shelf(shelf) => Event::Entries(dice(&moment.shelves[shelf.0 as usize])),
                Role::Top(kind) => {
                    Event::Value(kind.value(moment.stack.last().copied().unwrap_or(0)))
                }
                Role::Popped => Event::Popped(self.top),
                Role::Guard => {
                    self.record.bytes += 1;
                    self.record.guards.entry(mark.expr).or_default().push_back(self.top != 0);
                    continue;
                }
            };
            let entries =
                if let Event::Entries(dice) = &event { size_of_val(&dice[..]) } else { 0 };
            let events = self.record.events.entry(mark.expr).or_insert_with(|| {
                self.record.bytes += 3 * size_of::<(ExprId, VecDeque<Event>)>();
                VecDeque::with_capacity(1)
            });
            events.push_back(event);
            self.record.bytes += size_of::<Event>() + entries;
        }
        self.top = moment.stack.last().copied().unwrap_or(0);
        if moment.next == compiled.sites.len() {
            self.read_lets(&moment);
        }
        self.tracer.iter_mut().for_each(|tracer| tracer.step(&moment));
    }
}

pub(super) fn dice(pool: &Pool<History>) -> Vec<Die> {
    let die = |entry: &Entry<History>| Die {
        value: pool.kind().value(entry.value),
        note: entry.note.clone(),
    };
    pool.entries().iter().map(die).collect()
}
