//! What a compilation depends on besides its text.

use std::collections::BTreeMap;
use std::sync::Arc;

use dicevm_vm::Limits;

use crate::{Dialect, DialectRules, Order};

/// A character sheet: each name has a whole number, or else a few words for what it holds.
pub type Sheet = BTreeMap<String, Result<i64, String>>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Options {
    /// A `dialect` line in the source wins.
    pub dialect: Dialect,
    /// Rules to use in place of those of `dialect`. Tests reach rules that no dialect has this way.
    pub custom_rules: Option<&'static DialectRules>,
    /// An `order` line in the source wins.
    pub order: Option<Order>,
    /// Where `r` stops, if not where the dialect says.
    pub max_reroll: Option<u32>,
    /// New defaults for inputs. They also declare names that the source uses and does not define.
    pub inputs: Vec<(String, i64)>,
    /// Values for the inputs that `inputs` does not set. The source need not use them all.
    pub sheet: Option<Arc<Sheet>>,
    /// If not empty, the labels of the only outputs to report. The others are still rolled.
    pub only: Vec<String>,
    pub limits: Limits,
    /// Off only in tests, to show that folding changes no result.
    pub fold: bool,
    /// Whether to keep what only an editor needs: every token, the node of each expression, and the
    /// bodies of `def`s on their own.
    pub for_editor: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dialect: Dialect::default(),
            custom_rules: None,
            order: None,
            max_reroll: None,
            inputs: Vec::new(),
            sheet: None,
            only: Vec::new(),
            limits: Limits::default(),
            fold: true,
            for_editor: false,
        }
    }
}

impl Options {
    /// Where `r` stops in a dialect, unless the iteration cap comes first.
    pub fn reroll_cap(&self, rules: &DialectRules) -> u32 {
        self.max_reroll.or(rules.reroll_cap).unwrap_or(self.limits.iterations)
    }
}
