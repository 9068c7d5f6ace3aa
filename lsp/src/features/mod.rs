//! What an editor can ask. Offsets and spans are bytes of the document, on character boundaries.

mod block;
mod complete;
mod explain;
mod figures;
mod folds;
mod format;
mod highlight;
mod hover;
mod inputs;
mod navigate;
mod odds;
mod outline;
mod outputs;
mod signature;
mod standalone;
mod translate;

pub use block::Block;
pub use complete::{Completion, CompletionKind, complete};
pub use folds::{Fold, folds};
pub use format::format;
pub use highlight::{Colour, highlights};
pub use hover::{Hover, explanation, hover};
pub use inputs::{Input, inputs};
pub use navigate::{definition, name_at, references, rename};
pub use outline::{Outline, OutlineKind, outline};
pub use outputs::{hints, roll, rollable};
pub use signature::{Signature, signature};
pub use translate::translation;
