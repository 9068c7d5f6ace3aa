//! What an editor can ask. Offsets and spans are bytes of the document, on character boundaries.

mod complete;
mod explain;
mod format;
mod hover;
mod navigate;
mod outputs;
mod standalone;
mod summary;

pub use complete::{Completion, CompletionKind, Signature, complete, signature};
pub use format::{format, formatted};
pub use hover::{Block, Hover, hover};
pub use navigate::{Outline, OutlineKind, definition, highlights, outline, references, rename};
pub use outputs::{hints, roll, rollable};
