//! What a calculation has left to spend, and what has failed or been cut off in it so far.

use std::sync::atomic::{AtomicBool, Ordering};

use dicevm_compiler::Span;
use dicevm_compiler::ir::{Fault, Ir};

use crate::budget::{Memory, Steps};
use crate::{Refusal, Request, Weight};

pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

/// The most that one distribution may take.
const MAX_MEMORY: Memory = Memory::words(12 << 20);

/// With a cap no higher than this, the fractions of a loop stay short enough to work out.
const MAX_SHORT_LOOP: u32 = 20;

pub(crate) struct Context<'a> {
    pub ir: &'a Ir,
    inputs: &'a [i64],
    steps_left: u64,
    cancel: Option<&'a AtomicBool>,
    /// What is being worked on.
    pub span: Span,
    /// An endless loop is cut once it is this unlikely to go on.
    pub negligible: f64,
    /// At least the chance of all that has been cut.
    pub truncated: f64,
    /// How many times the code being worked on can run in one trial.
    pub repeats: f64,
    /// The first fault that can occur.
    pub fault: Option<(Fault, Span)>,
    /// Whether arithmetic may be done before it is known to be needed.
    pub is_eager: bool,
    /// Whether a `while` has been found that can stop at its cap.
    pub reaches_cap: bool,
    /// Whether such a trial counts as one that fails, unless the loop can tell of its cap.
    pub cap_is_fault: bool,
}

impl<'a> Context<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        let Request { ir, inputs, budget, cancel } = *request;
        Self {
            ir,
            inputs,
            steps_left: budget,
            cancel,
            span: Span::default(),
            negligible: 0.0,
            truncated: 0.0,
            repeats: 1.0,
            fault: None,
            is_eager: true,
            reaches_cap: false,
            cap_is_fault: false,
        }
    }

    pub fn input(&self, index: u32) -> i64 {
        *self.inputs.get(index as usize).unwrap_or(&self.ir.inputs[index as usize].default)
    }

    /// Pays for work, before it is done.
    #[inline]
    pub fn spend(&mut self, Steps(steps): Steps) -> Result<()> {
        if self.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
            return Err(Refusal::Cancelled);
        }
        self.steps_left =
            self.steps_left.checked_sub(steps as u64).ok_or(Refusal::TooCostly(self.span))?;
        Ok(())
    }

    /// Tries work that the answer can do without. It may spend half of what is left, and if it
    /// fails, that is the only trace of it.
    pub fn attempt<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.attempt_within(self.steps_left / 2, work)
    }

    fn attempt_within<R>(
        &mut self,
        allowance: u64,
        work: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let mut own = Self { steps_left: allowance, ..*self };
        let result = work(&mut own);
        self.steps_left -= allowance - own.steps_left;
        if result.is_ok() {
            *self = Self { steps_left: self.steps_left, ..own };
        }
        result
    }

    /// Does some work eagerly. What overflows or fails early may be something that no trial reaches,
    /// so only a second try that is not eager can report it.
    pub fn eagerly<R>(&mut self, work: impl Fn(&mut Self) -> Result<R>) -> Result<R> {
        match work(self) {
            Err(Refusal::Fails { fault: Fault::Overflow, .. } | Refusal::TooEager) => {
                (self.fault, self.is_eager, self.cap_is_fault) = (None, false, false);
                work(self)
            }
            result => result,
        }
    }

    /// Works on code that can run this many times as often as the code around it.
    pub fn repeating<R>(&mut self, times: usize, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.repeats;
        self.repeats *= times.max(1) as f64;
        let result = work(self);
        self.repeats = outer;
        result
    }

    /// Does some work by one of two methods. Each gets a short try, so that a wrong guess costs
    /// little if the other is quick, and then the likelier gets all that is left.
    pub fn either<R>(
        &mut self,
        likelier: impl Fn(&mut Self) -> Result<R>,
        other: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let result = self.attempt_within(self.steps_left / 8, &likelier);
        let result = or_if_too_costly(result, || self.attempt_within(self.steps_left / 8, other));
        or_if_too_costly(result, || likelier(self))
    }

    /// Refuses a table that would be too large, before it is made.
    #[inline]
    pub fn check_memory(&self, needed: Memory) -> Result<()> {
        if needed <= MAX_MEMORY { Ok(()) } else { Err(Refusal::TooCostly(self.span)) }
    }

    pub fn note_fault(&mut self, fault: Fault) {
        self.fault.get_or_insert((fault, self.span));
    }

    /// Notes the fault of a result, if it has one.
    pub fn unless_fault<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.note_fault(fault)).ok()
    }

    /// Whether some chance may have gone to trials that fail.
    pub fn has_failures(&self) -> bool {
        self.fault.is_some() || self.cap_is_fault
    }

    /// A fault in the middle of a pool, whose chance is not worked out.
    pub fn refuse(&self, fault: Fault) -> Refusal {
        Refusal::Fails { fault, span: self.span, chance: None }
    }

    /// Whether to cut a loop that would go on with this chance, rather than follow it to its cap.
    /// If so, the chance is counted as truncated. Fractions are never cut.
    pub fn cut_if_negligible<W: Weight>(&mut self, chance: f64) -> bool {
        let cuts = !W::EXACT && chance < self.negligible;
        if cuts {
            self.truncated += chance * self.repeats;
        }
        cuts
    }

    /// Refuses fractions of a loop that goes on with this chance, if only the cap would end it.
    pub fn forbid_endless<W: Weight>(&self, chance: f64, cap: u32) -> Result<()> {
        let endless = W::EXACT
            && cap >= self.ir.limits.iterations
            && cap > MAX_SHORT_LOOP
            && chance > 0.0
            && chance < 1.0 - 1e-12;
        if endless { Err(Refusal::Endless(self.span)) } else { Ok(()) }
    }
}

pub(crate) fn or_if_too_costly<R>(
    result: Result<R>,
    other: impl FnOnce() -> Result<R>,
) -> Result<R> {
    if matches!(result, Err(Refusal::TooCostly(_))) { other() } else { result }
}
