//! The buffers of a plan's registers, and how a kernel reads and writes them.

use std::marker::PhantomData;

use crate::batch::lanes::{Column, Lane, LaneType, Values, with_lane};
use crate::batch::plan::{PerLaneType, Plan, Register};
use crate::batch::simd::{Source, Splat};
use crate::word::Word;

/// Some buffers of each lane type.
#[derive(Default)]
pub(super) struct Banks(Bank<i8>, Bank<i16>, Bank<i32>, Bank<i64>, Bank<f64>);

pub(super) type Bank<L> = Vec<Column<L>>;

/// A lane type that has a [`Bank`].
pub(super) trait Banked: Lane {
    fn bank(banks: &Banks) -> &Bank<Self>;
    fn bank_mut(banks: &mut Banks) -> &mut Bank<Self>;
}

macro_rules! banked {
    ($($lane:ty: $field:tt),+) => {$(
        impl Banked for $lane {
            #[inline(always)]
            fn bank(banks: &Banks) -> &Bank<Self> {
                &banks.$field
            }
            #[inline(always)]
            fn bank_mut(banks: &mut Banks) -> &mut Bank<Self> {
                &mut banks.$field
            }
        }
    )+};
}
banked!(i8: 0, i16: 1, i32: 2, i64: 3, f64: 4);

/// A [`Register`] whose lane type is `L`.
#[derive(Clone, Copy)]
pub(super) struct Typed<L>(usize, PhantomData<L>);

impl<L> From<Register> for Typed<L> {
    fn from(register: Register) -> Self {
        Self(register.index as usize, PhantomData)
    }
}

/// What a kernel reads, before it runs: a register, a constant, or a tuple of them.
pub(super) trait Input: Copy + Send + 'static {
    type Item;

    fn source(self, registers: &Banks) -> impl Source<Item = Self::Item>;
}

impl<L: Banked> Input for Typed<L> {
    type Item = L;

    #[inline(always)]
    fn source(self, registers: &Banks) -> impl Source<Item = L> {
        self.read(registers)
    }
}

impl<L: Banked> Typed<L> {
    #[inline(always)]
    pub fn read(self, registers: &Banks) -> &[L] {
        &L::bank(registers)[self.0]
    }
}

impl<L: Lane> Input for Splat<L> {
    type Item = L;

    #[inline(always)]
    fn source(self, _: &Banks) -> impl Source<Item = L> {
        self
    }
}

macro_rules! tuple_input {
    ($($name:ident $index:tt),+) => {
        impl<$($name: Input),+> Input for ($($name),+) {
            type Item = ($($name::Item),+);

            #[inline(always)]
            fn source(self, registers: &Banks) -> impl Source<Item = Self::Item> {
                ($(self.$index.source(registers)),+)
            }
        }
    };
}
tuple_input!(A 0, B 1);
tuple_input!(A 0, B 1, C 2);

pub(super) struct Registers {
    banks: Banks,
    /// Buffers that hold anything at all. A kernel writes to the last one of its lane type.
    spare: Banks,
    /// The full columns of the registers that are compacted, the latest last.
    set_aside: Banks,
    block: usize,
}

impl Registers {
    pub fn new(plan: &Plan) -> Self {
        let [banks, spare, set_aside] = Default::default();
        let mut registers = Self { banks, spare, set_aside, block: plan.block };
        fill(&mut registers.banks, plan.registers.counts, plan.block);
        fill(&mut registers.spare, plan.registers.counts.map(|count| count.min(1)), plan.block);
        registers
    }

    /// Allocates so many spare buffers now, and not when each is first needed.
    pub fn reserve(&mut self, spares: PerLaneType) {
        fill(&mut self.spare, spares, self.block);
        for (lanes, count) in LaneType::ALL.into_iter().zip(spares) {
            with_lane!(L = lanes => L::bank_mut(&mut self.set_aside).reserve(count));
        }
    }

    #[inline(always)]
    pub fn read<L: Banked>(&self, register: impl Into<Typed<L>>) -> &[L] {
        register.into().read(&self.banks)
    }

    #[inline(always)]
    pub fn lanes_mut<L: Banked>(&mut self, register: impl Into<Typed<L>>) -> &mut [L] {
        &mut L::bank_mut(&mut self.banks)[register.into().0]
    }

    /// Gives a register new contents. `kernel` writes them to a spare buffer, so it may read the old.
    #[inline(always)]
    pub fn write<L: Banked>(&mut self, register: Typed<L>, kernel: impl FnOnce(&mut [L], &Banks)) {
        let spare = L::bank_mut(&mut self.spare).last_mut().expect("one is always left");
        kernel(spare, &self.banks);
        std::mem::swap(spare, &mut L::bank_mut(&mut self.banks)[register.0]);
    }

    /// One lane of any type.
    #[inline]
    pub fn word(&self, register: Register, lane: usize) -> Word {
        with_lane!(L = register.lanes => self.read::<L>(register)[lane].word())
    }

    /// The first `len` lanes of a register.
    pub fn values(&self, register: Register, len: usize) -> Values<'_> {
        with_lane!(L = register.lanes => L::values(&self.read::<L>(register)[..len]))
    }

    /// Sets a register's column aside, and puts some of its lanes in its place.
    pub fn gather<L: Banked>(&mut self, register: Typed<L>, indices: &[u16]) {
        self.write(register, |short, registers| {
            let full = register.read(registers);
            for (short, &index) in short.iter_mut().zip(indices) {
                *short = full[usize::from(index)];
            }
        });
        let spare = L::bank_mut(&mut self.spare);
        L::bank_mut(&mut self.set_aside).extend(spare.pop());
        if spare.is_empty() {
            spare.push(Column::new(self.block));
        }
    }

    /// Brings back the column that was set aside last, with these lanes from the short one.
    pub fn restore<L: Banked>(&mut self, register: Typed<L>, indices: &[u16]) {
        L::bank_mut(&mut self.spare).extend(L::bank_mut(&mut self.set_aside).pop());
        self.scatter(register, indices);
    }

    /// Moves the lanes of a short column to their places in a spare one, which takes its place.
    pub fn scatter<L: Banked>(&mut self, register: Typed<L>, indices: &[u16]) {
        self.write(register, |full, registers| {
            for (&value, &index) in register.read(registers).iter().zip(indices) {
                full[usize::from(index)] = value;
            }
        });
    }
}

fn fill(banks: &mut Banks, counts: PerLaneType, block: usize) {
    for (lanes, count) in LaneType::ALL.into_iter().zip(counts) {
        with_lane!(L = lanes => L::bank_mut(banks).resize_with(count, || Column::new(block)));
    }
}
