//! What a hint advises, where only the host can offer it.

/// Hints name no flags or commands, so a host matches on these to add its own.
/// `dicevm::Diagnostic::remedy` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remedy {
    SetInput,
    SelectOutputs,
    RaiseStepLimit,
    UseD7Dialect,
    Compile,
    Roll,
    RollTotals,
    Simulate,
    CalculateOdds,
    UseFloats,
}

impl Remedy {
    /// As stable as the name of a code.
    pub fn name(self) -> &'static str {
        match self {
            Self::SetInput => "set-input",
            Self::SelectOutputs => "select-outputs",
            Self::RaiseStepLimit => "raise-step-limit",
            Self::UseD7Dialect => "use-d7-dialect",
            Self::Compile => "compile",
            Self::Roll => "roll",
            Self::RollTotals => "roll-totals",
            Self::Simulate => "simulate",
            Self::CalculateOdds => "calculate-odds",
            Self::UseFloats => "use-floats",
        }
    }
}
