//! The library's hints name no flags or commands, so the command line adds its own.

use dicevm::Diagnostic;
use dicevm::unstable::reword_hints;

/// Rewords each hint that a flag or a command would help to follow.
pub fn add(diagnostics: &mut [Diagnostic]) {
    reword_hints(diagnostics, for_command);
}

/// As [`add`], with only what a line of the prompt can do.
pub fn add_at_prompt(diagnostics: &mut [Diagnostic]) {
    reword_hints(diagnostics, for_prompt);
}

fn for_prompt(remedy: &str, hint: &str) -> Option<String> {
    Some(match remedy {
        "simulate" => "`sim` in place of `odds` estimates the odds of any roll".into(),
        "calculate-odds" => {
            "a roll gives one result; `odds 2d6` gives its mean and every chance".into()
        }
        "use-floats" => return for_command(remedy, hint),
        _ => return None,
    })
}

fn for_command(remedy: &str, hint: &str) -> Option<String> {
    Some(match remedy {
        "set-input" => format!("{hint}, or give it with `--set NAME=VALUE`"),
        "select-outputs" => format!("{hint} with `--only`"),
        "raise-step-limit" => format!("{hint}; `--max-steps` sets the limit"),
        "use-d7-dialect" => "it takes `--dialect d7` and one term, with `rr`, `ro`, `mi`, `kh`, \
                             `kl`, `!` and one constant after it"
            .into(),
        "compile" => {
            "`dice compile` makes such files; source text needs a name that ends in `.dice`".into()
        }
        "roll" => "`dice roll` has no such bound".into(),
        "roll-totals" => "`dice roll --totals` gives its totals".into(),
        "simulate" => "`dice sim` estimates the odds of any roll".into(),
        "calculate-odds" => "a roll gives one result; `dice odds 2d6` gives its mean, its spread \
                             and every chance"
            .into(),
        "use-floats" => {
            "leave out `--exact`, or limit a loop's turns or a die's extra faces, as in `e6,3`"
                .into()
        }
        _ => return None,
    })
}
