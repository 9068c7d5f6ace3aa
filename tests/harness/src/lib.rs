//! Test code that `cargo test` and the fuzz targets share: a generator of programs, a naive
//! reference evaluator, the comparisons between engines, and the check behind each target.

pub mod agreement;
pub mod distributions;
pub mod drawing;
pub mod fixes;
mod free_rules;
pub mod games;
pub mod generate;
pub mod json_tree;
pub mod reference;
mod sequences;
pub mod statistics;
mod subject;
mod survey;
pub mod targets;
pub mod translation;

pub use free_rules::FreeRules;
pub use subject::Subject;
pub use survey::{Survey, Verdict, choices, config};
