//! The stable name and the severity of each kind of diagnostic.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
}

macro_rules! codes {
    ($($severity:ident { $($code:ident $name:literal)+ })+) => {
        /// The stable name of a kind of diagnostic. `docs/diagnostics.md` explains each.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Code {
            $($($code,)+)+
        }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$code,)+)+];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$code => $name,)+)+
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $($(Self::$code)|+ => Severity::$severity,)+
                }
            }
        }
    };
}

codes! {
    Error {
        NothingToRoll "nothing-to-roll"
        StrayCharacter "stray-character"
        BadNumber "bad-number"
        Unclosed "unclosed"
        Unmatched "unmatched"
        MissingOperand "missing-operand"
        MissingOperator "missing-operator"
        Expected "expected"
        LooseWords "loose-words"
        ChatSyntax "chat-syntax"
        BadDie "bad-die"
        UnknownModifier "unknown-modifier"
        MisplacedModifier "misplaced-modifier"
        IncompleteModifier "incomplete-modifier"
        RepeatedModifier "repeated-modifier"
        Ambiguous "ambiguous"
        BadText "bad-text"
        Misplaced "misplaced"
        UnknownFunction "unknown-function"
        ArgumentCount "argument-count"
        UnknownName "unknown-name"
        Redefined "redefined"
        BadAssignment "bad-assignment"
        BadSetting "bad-setting"
        WrongType "wrong-type"
        NoDice "no-dice"
        NotInDialect "not-in-dialect"
        DivisionByZero "division-by-zero"
        Overflow "overflow"
        NotReal "not-real"
        BadCount "bad-count"
        EmptyList "empty-list"
        NoMatch "no-match"
        NeverGiven "never-given"
        BadFaces "bad-faces"
        Limit "limit"
        TooCostly "too-costly"
        EndlessTail "endless-tail"
        BadFile "bad-file"
        Untranslatable "untranslatable"
    }
    Warning {
        CountsDice "counts-dice"
        ReachesCap "reaches-cap"
        NoEffect "no-effect"
        NothingLeft "nothing-left"
        KeepAfterExplode "keep-after-explode"
        ModifierOrder "modifier-order"
        TargetThenDrop "target-then-drop"
        SpacedRepeat "spaced-repeat"
        NotRolled "not-rolled"
        DoubleSign "double-sign"
        DigitDice "digit-dice"
        Unused "unused"
        NewRoll "new-roll"
        EndlessLoop "endless-loop"
        NeverAssigned "never-assigned"
        UnreachableRow "unreachable-row"
        TableGap "table-gap"
        NeverEqual "never-equal"
        GroupOfSums "group-of-sums"
        Misread "misread"
        ManyWarnings "many-warnings"
    }
}
