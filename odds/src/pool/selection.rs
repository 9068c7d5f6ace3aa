//! Keeps and drops that follow each other with no change of values between them.

use dicevm_compiler::ir::{Among, End, Ranking, Select, Ties, Window, Word};

use super::Entry;

/// The keeps and drops that are settled together.
pub(super) fn runs(selects: &[Select<Word>]) -> impl Iterator<Item = &[Select<Word>]> {
    selects.chunk_by(|earlier, later| later.ranking.continues_run(earlier.ranking))
}

/// Marks the entries that go.
pub(super) fn apply(selects: &[Select<Word>], entries: &mut [Entry]) {
    for run in runs(selects) {
        let Ranking { among, ties } = run[0].ranking;
        let mut ranked: Vec<usize> = (0..entries.len()).collect();
        match among {
            Among::All => {}
            Among::Kept => ranked.retain(|&at| !entries[at].dropped),
        }
        let kept = Window::after(ranked.len(), run.iter().copied()).ranks();
        match ties {
            Ties::EarlierIsLower => {}
            Ties::EarlierStays => ranked.reverse(),
        }
        // The low end chooses first. The high end loses the last of its equals under either rule.
        ranked.sort_by_key(|&at| entries[at].value);
        ranked[kept.start..].sort_by_key(|&at| (entries[at].value, at));
        for &at in ranked[..kept.start].iter().chain(&ranked[kept.end..]) {
            entries[at].dropped = true;
        }
    }
}

/// What some keeps and drops leave of a pool that had lost no entry, whatever its size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Everything,
    /// All but this many entries at one end.
    AllBut(End, usize),
    /// A window that lies within this many entries of one end, and is measured from there.
    Near(End, usize),
    /// Any other window.
    Window,
    /// It depends on which entries are equal. Under [`Ties::EarlierStays`], `dl1` and then a
    /// separate `dh1` both drop the second die of 3, 3, but they drop both dice of 3, 4.
    DependsOnTies,
}

impl Shape {
    pub fn of(selects: &[Select<Word>]) -> Self {
        let in_one_order = selects.iter().all(|select| select.ranking.ties == Ties::EarlierIsLower);
        let ranks_dropped_entries =
            runs(selects).skip(1).any(|run| run[0].ranking.among == Among::All);
        if ranks_dropped_entries && !in_one_order {
            return Self::DependsOnTies;
        }
        let window = Window::after(Window::HUGE_POOL, selects.iter().copied());
        let dropped = |end| window.dropped(end) as usize;
        if window.ranks().len() == Window::HUGE_POOL {
            return Self::Everything;
        }
        let effective = || selects.iter().filter(|select| select.keep || select.count > 0);
        for end in [End::Lowest, End::Highest] {
            if effective().all(|select| select.end == end) {
                return match dropped(end.opposite()) {
                    0 => Self::AllBut(end, dropped(end)),
                    _ if window.ranks().is_empty() => Self::Near(end, 0),
                    far => Self::Near(end, Window::HUGE_POOL - far),
                };
            }
        }
        Self::Window
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(word: &str, count: Word, among: Among, ties: Ties) -> Select<Word> {
        let end = if word.ends_with('h') { End::Highest } else { End::Lowest };
        Select { keep: word.starts_with('k'), end, count, ranking: Ranking { among, ties } }
    }

    #[test]
    fn a_shape_says_how_much_of_a_pool_is_needed() {
        let shape = |among, selects: &[(&str, Word)]| {
            let rule = |&(word, count)| select(word, count, among, Ties::EarlierIsLower);
            Shape::of(&selects.iter().map(rule).collect::<Vec<_>>())
        };
        assert_eq!(shape(Among::All, &[("dl", 0), ("kh", Word::MAX)]), Shape::Everything);
        assert_eq!(shape(Among::All, &[("dl", 1), ("dl", 2)]), Shape::AllBut(End::Lowest, 2));
        assert_eq!(shape(Among::Kept, &[("dl", 1), ("dl", 2)]), Shape::AllBut(End::Lowest, 3));
        assert_eq!(shape(Among::All, &[("dh", 1), ("kh", 2)]), Shape::Near(End::Highest, 2));
        assert_eq!(shape(Among::Kept, &[("dh", 1), ("kh", 2)]), Shape::Near(End::Highest, 3));
        assert_eq!(shape(Among::All, &[("kh", 3), ("dl", 1)]), Shape::Window);
    }

    #[test]
    fn separate_runs_may_drop_the_same_one_of_two_equal_entries() {
        for (among, shape, dropped) in [
            (Among::All, Shape::Window, [true, true]),
            (Among::Kept, Shape::DependsOnTies, [false, true]),
        ] {
            let selects = [
                select("dl", 1, among, Ties::EarlierStays),
                select("dh", 1, Among::All, Ties::EarlierStays),
            ];
            let mut entries = [Entry::new(3); 2];
            apply(&selects, &mut entries);
            assert_eq!((Shape::of(&selects), entries.map(|entry| entry.dropped)), (shape, dropped));
        }
    }
}
