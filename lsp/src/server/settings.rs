//! The client's settings.

use dicevm_compiler::Dialect;
use serde_json::Value;

pub(super) const SECTION: &str = "dice";

#[derive(Default)]
pub(super) struct Settings {
    pub dialect: Dialect,
    /// From `initializationOptions`. It holds whenever the settings name no dialect.
    initial_dialect: Dialect,
    /// Changes are numbered, so that a slow answer to our question cannot undo a later change.
    latest_change: u64,
    applied_change: u64,
}

impl Settings {
    pub fn keep_as_initial(&mut self) {
        self.initial_dialect = self.dialect;
    }

    /// The number of a new change.
    pub fn begin_change(&mut self) -> u64 {
        self.latest_change += 1;
        self.latest_change
    }

    /// Returns whether the dialect is now another, or else a warning about a setting that is wrong.
    pub fn apply(&mut self, section: &Value, change: u64) -> Result<bool, String> {
        let named = match &section["dialect"] {
            Value::Null => Ok(self.initial_dialect),
            Value::String(name) => name.parse(),
            other => other.to_string().parse(),
        };
        let dialect = named.map_err(|unknown| format!("{SECTION}.dialect: {unknown}"))?;
        if change < self.applied_change {
            return Ok(false);
        }
        self.applied_change = change;
        Ok(std::mem::replace(&mut self.dialect, dialect) != dialect)
    }
}

/// `{"dialect": …}` may stand on its own, or under `dice`.
pub(super) fn own_section(settings: &Value) -> Option<&Value> {
    if settings.get(SECTION).is_none() && settings.get("dialect").is_some() {
        Some(settings)
    } else {
        settings.get(SECTION)
    }
}
