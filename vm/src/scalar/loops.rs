//! What the open loops remember between their turns, apart from their parameters.
//!
//! Loops nest, so each kind has a stack, whose top belongs to the innermost loop of that kind.

use std::ops::Range;

use super::trial::Trial;
use super::{Note, Pool};
use crate::Fault;
use crate::rules::{Cap, Entries, Local};
use crate::source::FaceSource;
use crate::word::Word;

const IS_OPEN: &str = "verified code has balanced blocks";

#[derive(Debug, Clone, Default)]
pub(super) struct Loops {
    /// The entries of every open `repeat` and `map`, outermost first. A repeat adds one at each
    /// turn, and a map starts with all of its own and replaces one.
    entries: Vec<Word>,
    /// For each open `repeat`, where its entries will lie once it has ended. For each open `map`,
    /// where those lie that it has replaced.
    lists: Vec<Range<usize>>,
    /// For each open `while`, the turns that it has left. For each open `for`, its last value.
    bounds: Vec<Word>,
}

impl Loops {
    /// Returns whether the body runs at all. If not, the list is in `tray`.
    #[inline(never)]
    pub fn begin_repeat(
        &mut self,
        turns: usize,
        kind: Entries,
        tray: &mut Pool<impl Note>,
    ) -> bool {
        match turns {
            0 => tray.gather(&[], kind),
            _ => self.lists.push(self.entries.len()..self.entries.len() + turns),
        }
        turns > 0
    }

    /// Adds the entry of one turn to the list. Returns whether there is another turn.
    #[inline(never)]
    pub fn end_repeat(&mut self, entry: Word, kind: Entries, tray: &mut Pool<impl Note>) -> bool {
        self.entries.push(entry);
        let Some(list) = self.lists.pop_if(|list| list.end == self.entries.len()) else {
            return true;
        };
        self.finish_list(list.start, kind, tray);
        false
    }

    /// Takes the kept entries of a settled tray, and pays for a turn for each. Gives the first, if
    /// there is one.
    pub fn begin_map(
        &mut self,
        kind: Entries,
        turn_cost: usize,
        tray: &mut Pool<impl Note>,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<Option<Word>, Fault> {
        let start = self.entries.len();
        tray.push_kept(&mut self.entries);
        trial.pay_for_turns((self.entries.len() - start) as Word, turn_cost)?;
        let first = self.entries.get(start).copied();
        match first {
            None => tray.gather(&[], kind),
            Some(_) => self.lists.push(start..start),
        }
        Ok(first)
    }

    /// Replaces an entry by the result of its turn. Gives the next, if there is one.
    #[inline(never)]
    pub fn end_map(
        &mut self,
        result: Word,
        kind: Entries,
        tray: &mut Pool<impl Note>,
    ) -> Option<Word> {
        let replaced = self.lists.last_mut().expect(IS_OPEN);
        self.entries[replaced.end] = result;
        replaced.end += 1;
        let (start, next) = (replaced.start, self.entries.get(replaced.end).copied());
        if next.is_none() {
            self.lists.pop();
            self.finish_list(start, kind, tray);
        }
        next
    }

    #[inline(always)]
    fn finish_list(&mut self, start: usize, kind: Entries, tray: &mut Pool<impl Note>) {
        tray.gather(&self.entries[start..], kind);
        self.entries.truncate(start);
    }

    #[inline(never)]
    pub fn begin_while(&mut self, cap: Cap) {
        self.bounds.push(cap.0.into());
    }

    /// Returns whether a `while` whose condition gave this word takes a turn.
    #[inline(never)]
    pub fn test_while(
        &mut self,
        condition: Word,
        turn_cost: usize,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<bool, Fault> {
        let turns_left = self.bounds.last_mut().expect(IS_OPEN);
        if condition != 0 && trial.pay_for_turn(*turns_left, turn_cost)? {
            *turns_left -= 1;
            return Ok(true);
        }
        self.bounds.pop();
        Ok(false)
    }

    /// Returns whether the body runs at all.
    #[inline(never)]
    pub fn begin_for(
        &mut self,
        counter: Local,
        [first, last]: [Word; 2],
        turn_cost: usize,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<bool, Fault> {
        let has_turns = trial.pay_for_range(first, last, turn_cost)?;
        if has_turns {
            trial.words[counter.0 as usize] = first;
            self.bounds.push(last);
        }
        Ok(has_turns)
    }

    /// Returns whether there is another turn.
    #[inline(never)]
    pub fn end_for(&mut self, counter: &mut Word) -> bool {
        let goes_on = self.bounds.pop_if(|last| *last == *counter).is_none();
        *counter += Word::from(goes_on);
        goes_on
    }

    /// Forgets the loops that a failed trial left open.
    pub fn abandon(&mut self) {
        self.entries.clear();
        self.lists.clear();
        self.bounds.clear();
    }
}
