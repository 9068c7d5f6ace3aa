//! Finds the outer `var`s that a block assigns, which a loop has to know before its body is lowered.
//!
//! Every assignment is listed once, in source order, with the place where its `var` last got a
//! value. In a block, those whose last place lies before the block name each outer `var` once:
//!
//! ```text
//! var @a = 0
//! while … do
//!   var @b = 0
//!   @a += 1        last set before the loop, so the loop carries it
//!   @b += 1        last set inside
//!   @a += @b       last set inside
//! end
//! ```

use std::rc::Rc;

use foldhash::HashMap;

use crate::syntax::{Statement, StatementKind, Tree};
use crate::{Names, Span, SymbolId, SymbolKind};

pub(super) struct Assignments {
    places: Vec<Place>,
    /// The answer for each block by its start, since one in a `def` is asked about at each use.
    known: HashMap<u32, Rc<[SymbolId]>>,
}

struct Place {
    at: u32,
    /// Where the assignment before it is, or else the declaration.
    previous: u32,
    var: SymbolId,
}

impl Assignments {
    pub fn new(tree: &Tree, names: &Names) -> Self {
        let mut places: Vec<_> =
            tree.all_statements().filter_map(|statement| Place::of(statement, names)).collect();
        places.sort_unstable_by_key(|place| place.at);
        let mut latest = HashMap::default();
        for place in &mut places {
            place.previous = latest.insert(place.var, place.at).unwrap_or(place.previous);
        }
        Self { places, known: HashMap::default() }
    }

    /// The `var`s that are declared before a statement and assigned inside it.
    pub fn within(&mut self, block: Span) -> Rc<[SymbolId]> {
        let find = || {
            let [first, end] = [block.start, block.end]
                .map(|edge| self.places.partition_point(|place| place.at < edge));
            let outer = self.places[first..end].iter().filter(|place| place.previous < block.start);
            outer.map(|place| place.var).collect()
        };
        self.known.entry(block.start).or_insert_with(find).clone()
    }
}

impl Place {
    /// Its `previous` is the declaration.
    fn of(statement: &Statement, names: &Names) -> Option<Self> {
        let StatementKind::Assign { name, .. } = &statement.kind else { return None };
        let var = names.symbol_of(name)?;
        let SymbolKind::Var { .. } = names[var].kind else { return None };
        Some(Self { at: name.span.start, previous: names[var].definition?.start, var })
    }
}
