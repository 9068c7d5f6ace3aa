//! What an editor can ask. Offsets and spans are bytes of the document, on character boundaries.

mod block;
mod complete;
mod explain;
mod format;
mod hover;
mod navigate;
mod outputs;
mod signature;
mod standalone;
mod summary;

pub use block::Block;
pub use complete::{Completion, CompletionKind, complete};
pub use format::{format, formatted};
pub use hover::{Hover, hover};
pub use navigate::{Outline, OutlineKind, definition, highlights, outline, references, rename};
pub use outputs::{hints, roll, rollable};
pub use signature::{Signature, signature};
