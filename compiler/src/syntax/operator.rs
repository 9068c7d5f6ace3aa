//! Operators, and how tightly each binds.

use dicevm_vm::arithmetic::Compare;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Minus,
    Plus,
    Not,
}

impl Prefix {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Minus => "-",
            Self::Plus => "+",
            Self::Not => "not",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Compare(Compare),
    /// `>>` or `<<`.
    Tally(Compare),
    Add,
    Subtract,
    /// `++` and `--`, in a dialect that has them.
    AddToEach,
    SubtractFromEach,
    Multiply,
    Divide,
    DivideUp,
    /// `//`, in a dialect that has it.
    DivideDown,
    Remainder,
    Power,
}

/// Precedence, from the loosest to the tightest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Or,
    And,
    Not,
    Compare,
    Tally,
    Sum,
    Product,
    Power,
}

impl Operator {
    pub fn rank(self) -> Rank {
        match self {
            Self::Or => Rank::Or,
            Self::And => Rank::And,
            Self::Compare(_) => Rank::Compare,
            Self::Tally(_) => Rank::Tally,
            Self::Add | Self::Subtract | Self::AddToEach | Self::SubtractFromEach => Rank::Sum,
            Self::Multiply | Self::Divide | Self::DivideUp | Self::DivideDown | Self::Remainder => {
                Rank::Product
            }
            Self::Power => Rank::Power,
        }
    }

    pub fn is_per_die(self) -> bool {
        matches!(self, Self::AddToEach | Self::SubtractFromEach)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::And => "and",
            Self::Compare(Compare::Equal) => "==",
            Self::Compare(compare) => compare.symbol(),
            Self::Tally(Compare::AtLeast) => ">>",
            Self::Tally(_) => "<<",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::AddToEach => "++",
            Self::SubtractFromEach => "--",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::DivideUp => "/^",
            Self::DivideDown => "//",
            Self::Remainder => "%",
            Self::Power => "^",
        }
    }
}
