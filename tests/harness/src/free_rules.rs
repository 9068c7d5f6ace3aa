//! Rules that the engines must follow and that no dialect has: modifiers run as they are written
//! and may repeat, and each kind of keep or drop ranks the dice in a way of its own.

use std::sync::LazyLock;

use dicevm_compiler::ir::*;
use dicevm_compiler::{DialectRules, Sequence};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FreeRules {
    /// For `kh`, `kl`, `dh` and `dl`, in that order.
    pub rankings: [Ranking; 4],
    pub rerolls_extra_faces: bool,
}

impl FreeRules {
    pub const RANKINGS: [Ranking; 4] = [
        Ranking { among: Among::All, ties: Ties::EarlierIsLower },
        Ranking { among: Among::Kept, ties: Ties::EarlierIsLower },
        Ranking { among: Among::All, ties: Ties::EarlierStays },
        Ranking { among: Among::Kept, ties: Ties::EarlierStays },
    ];

    /// Every keep and drop ranks in the same way.
    pub fn uniform(ranking: Ranking) -> Self {
        Self { rankings: [ranking; 4], rerolls_extra_faces: false }
    }

    pub fn ranking(self, keep: bool, end: End) -> Ranking {
        let [kh, kl, dh, dl] = self.rankings;
        match (keep, end) {
            (true, End::Highest) => kh,
            (true, End::Lowest) => kl,
            (false, End::Highest) => dh,
            (false, End::Lowest) => dl,
        }
    }

    /// The row to compile with. A row has only one ranking, so it gets that of `kh`.
    pub(crate) fn row(self) -> &'static DialectRules {
        static ROWS: LazyLock<Vec<DialectRules>> = LazyLock::new(|| {
            let row = |ranking, rerolls_extra_faces| DialectRules {
                sequence: Sequence::AsWritten,
                ranking,
                rerolls_extra_faces,
                ..DialectRules::USUAL
            };
            FreeRules::RANKINGS
                .into_iter()
                .flat_map(|one| [row(one, false), row(one, true)])
                .collect()
        });
        let fits = |row: &&DialectRules| {
            row.ranking == self.rankings[0] && row.rerolls_extra_faces == self.rerolls_extra_faces
        };
        ROWS.iter().find(fits).unwrap()
    }

    /// Gives their own rankings to the keeps and drops that differ from [the row](Self::row).
    pub(crate) fn mix_rankings(self, ir: &mut Ir) {
        for node in &mut ir.nodes {
            match &mut node.kind {
                NodeKind::Dice(term) => self.mix_in_steps(&mut term.steps),
                NodeKind::Modify(_, steps) => self.mix_in_steps(steps),
                NodeKind::Block(bindings, _) => {
                    bindings.iter_mut().for_each(|binding| self.mix_in_binding(binding));
                }
                _ => {}
            }
        }
        for item in &mut ir.items {
            if let Item::Bind(binding, _) = item {
                self.mix_in_binding(binding);
            }
        }
    }

    fn mix_in_steps(self, steps: &mut [Step]) {
        for step in steps {
            if let Modifier::Select(select) = &mut step.modifier {
                self.mix_in_select(select);
            }
        }
    }

    fn mix_in_binding(self, binding: &mut Binding) {
        if let Binding::SelectAcross { rules, .. } = binding {
            rules.iter_mut().for_each(|select| self.mix_in_select(select));
        }
    }

    fn mix_in_select(self, select: &mut Select) {
        assert_eq!(select.ranking, self.rankings[0], "the row's ranking did not reach the IR");
        select.ranking = self.ranking(select.keep, select.end);
    }
}

impl std::fmt::Display for FreeRules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("as written")?;
        for (word, Ranking { among, ties }) in ["kh", "kl", "dh", "dl"].iter().zip(self.rankings) {
            write!(f, ", {word} {among:?} {ties:?}")?;
        }
        f.write_str(if self.rerolls_extra_faces { ", extra faces rerolled" } else { "" })
    }
}
