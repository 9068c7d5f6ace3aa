//! How the parts of a tree refer to one another.

/// An index into [`Tree::exprs`](super::Tree::exprs).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub u32);
