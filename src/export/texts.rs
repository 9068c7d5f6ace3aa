//! The texts of one output: as labels, and over the settings of a sweep.

use std::collections::BTreeMap;

use super::results::Output;
pub(super) use super::rows::text_label as label;
use crate::Value;

/// The chance of each text in each setting. A text that a setting never gave has the chance 0 there.
#[derive(Debug, Clone)]
pub(super) struct TextChances<Setting> {
    settings: Vec<Setting>,
    /// By the place of the text in source order.
    texts: BTreeMap<usize, SeenText>,
}

#[derive(Debug, Clone)]
struct SeenText {
    text: Value,
    /// By the index of the setting.
    chances: BTreeMap<usize, f64>,
}

impl<Setting> TextChances<Setting> {
    pub fn new() -> Self {
        Self { settings: Vec::new(), texts: BTreeMap::new() }
    }

    pub fn add(&mut self, setting: Setting, output: &Output) {
        for (&index, (text, chance)) in output.text_indices.iter().zip(output.summary.pmf()) {
            let unseen = || SeenText { text: text.clone(), chances: BTreeMap::new() };
            let seen = self.texts.entry(index).or_insert_with(unseen);
            seen.chances.insert(self.settings.len(), *chance);
        }
        self.settings.push(setting);
    }

    /// Each text that any setting gave, in source order, with its chance in every setting.
    pub fn by_text(&self) -> impl Iterator<Item = (&Value, impl Iterator<Item = (&Setting, f64)>)> {
        self.texts.values().map(|SeenText { text, chances }| {
            let chance = |index| chances.get(&index).copied().unwrap_or(0.0);
            let settings = self.settings.iter().enumerate();
            (text, settings.map(move |(index, setting)| (setting, chance(index))))
        })
    }
}
