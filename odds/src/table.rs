//! Rows of words that all have one width: the states of a walk, of a block or of a loop.

use std::hash::{BuildHasher, Hasher};

use dicevm_compiler::ir::Word;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use smallvec::SmallVec;

use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::Dist;

/// One row, while it is being made.
pub(crate) type Row = SmallVec<[Word; 8]>;

/// A table with more rows than this has outgrown the cache.
const MAX_CACHED_ROWS: usize = 1 << 16;

/// A table starts with room for this many, since most are small and growing one takes long.
const FIRST_CAPACITY: usize = 28;

/// Rows are too short for a call of `memcpy` to pay.
#[inline]
pub(crate) fn copy_row(to: &mut [Word], from: &[Word]) {
    match (to.first_chunk_mut::<4>(), from.first_chunk()) {
        (Some(head), Some(&first)) if from.len() <= 8 => {
            *head = first;
            *to.last_chunk_mut::<4>().expect("it has four") =
                *from.last_chunk().expect("it has four");
        }
        _ => to.copy_from_slice(from),
    }
}

/// Distinct rows, numbered in the order in which they came.
#[derive(Debug, Clone)]
pub(crate) struct Rows {
    width: usize,
    words: Vec<Word>,
    numbers: HashTable<u32>,
    hasher: RandomState,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), numbers: HashTable::new(), hasher: RandomState::default() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of a row, which is added if it is new.
    #[inline]
    pub fn number(&mut self, row: &[Word]) -> usize {
        debug_assert_eq!(row.len(), self.width);
        let Self { width, words, numbers, hasher } = self;
        let hash = |row: &[Word]| {
            let mut hasher = hasher.build_hasher();
            row.iter().for_each(|&word| hasher.write_i64(word));
            hasher.finish()
        };
        if numbers.capacity() == 0 && *width > 0 {
            *numbers = HashTable::with_capacity(FIRST_CAPACITY);
            words.reserve(FIRST_CAPACITY * *width);
        }
        let stored = |number: &u32| &words[*number as usize * *width..][..*width];
        // Rows are too short for a call of `memcmp` to pay.
        let is_equal = |number: &u32| stored(number).iter().zip(row).all(|(a, b)| a == b);
        let new = numbers.len();
        match numbers.entry(hash(row), is_equal, |number| hash(stored(number))) {
            Entry::Occupied(known) => *known.get() as usize,
            Entry::Vacant(place) => {
                place.insert(new as u32);
                words.extend_from_slice(row);
                new
            }
        }
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.numbers.clear();
    }

    pub fn memory(&self) -> Memory {
        Memory::words(self.width + 1) * self.len()
    }

    /// What it takes to look up so many rows.
    pub fn lookup_cost(&self, count: usize) -> Steps {
        let slowdown = if self.len() > MAX_CACHED_ROWS { 3 } else { 1 };
        Steps(8 + self.width) * count * slowdown / 20
    }
}

impl std::ops::Index<usize> for Rows {
    type Output = [Word];

    #[inline]
    fn index(&self, number: usize) -> &[Word] {
        &self.words[number * self.width..][..self.width]
    }
}

/// Distinct rows, each with its chance.
#[derive(Debug, Clone)]
pub(crate) struct Table<W> {
    rows: Rows,
    weights: Vec<W>,
}

impl<W: Weight> Table<W> {
    pub fn new(width: usize) -> Self {
        Self { rows: Rows::new(width), weights: Vec::new() }
    }

    pub fn of(rows: &Dist<Row, W>, width: usize) -> Self {
        let mut table = Self::new(width);
        rows.items.iter().for_each(|(row, chance)| table.add(row, chance, &W::one()));
        table
    }

    pub fn certain(row: &[Word]) -> Self {
        let mut table = Self::new(row.len());
        table.add(row, &W::one(), &W::one());
        table
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn width(&self) -> usize {
        self.rows.width
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Word], &W)> {
        self.weights.iter().enumerate().map(|(number, weight)| (&self.rows[number], weight))
    }

    pub fn mass(&self) -> W {
        W::sum(&self.weights)
    }

    /// Adds the product of two chances to a row.
    #[inline]
    pub fn add(&mut self, row: &[Word], a: &W, b: &W) {
        let number = self.rows.number(row);
        match self.weights.get_mut(number) {
            Some(weight) => weight.add_product(a, b),
            None => self.weights.push(a.times(b)),
        }
    }

    /// Pays to add so many rows, with weights of about this size.
    #[inline]
    pub fn pay(&self, cx: &mut Context<'_>, count: usize, weight: Memory) -> Result<()> {
        cx.check_memory((Memory::words(self.rows.width + 1) + weight) * (self.len() + count))?;
        cx.spend(self.rows.lookup_cost(count) + W::loop_cost(count, weight))
    }
}
