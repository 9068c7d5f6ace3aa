//! Makes each fix that is offered, and checks what the compiler promises of it.

use dicevm_compiler::{Analysis, Claim, Diagnostic, Edit, Options};
use dicevm_vm::Machine;

use crate::agreement::Singly;
use crate::{Subject, Verdict};

/// Enough to show most changes to a small roll.
const ROLLS: u64 = 30;

/// Every fix leaves fewer errors, or none if there were none.
pub fn all_compile(source: &str, options: &Options) -> Verdict {
    let before = Analysis::new(source, options);
    let mut verdict = Verdict::NoFix;
    for diagnostic in &before.diagnostics {
        for fix in &diagnostic.fixes {
            let fixed = Edit::apply_all(source, &fix.edits);
            let mended = before.mistakes().filter(|&one| std::ptr::eq(one, diagnostic)).count();
            let after = Analysis::trial(&fixed, options);
            let left: Vec<&Diagnostic> = after.mistakes().collect();
            // A name that was unset counts as a mistake once a fix declares one that is like it.
            let is_better = left.len() + mended <= before.mistakes().count()
                || errors(&after) < errors(&before);
            assert!(is_better, "{source}\n{}: {fixed}\nleaves {left:?}", fix.title);
            assert!(before.has_errors() || !after.has_errors(), "{source}\nbecomes {fixed}");
            verdict = Verdict::Agreed;
        }
    }
    verdict
}

fn errors(analysis: &Analysis) -> usize {
    analysis.diagnostics.iter().filter(|one| one.is_error()).count()
}

/// Every fix that claims to change nothing gives the same totals on the same faces. The compiler
/// decides that by the IR, and this by rolling.
pub fn harmless_ones_roll_the_same(subject: &Subject) -> Verdict {
    let fixes = subject.analysis.diagnostics.iter().flat_map(|warning| &warning.fixes);
    let mut verdict = Verdict::NoFix;
    for fix in fixes.filter(|fix| fix.claim == Claim::SameRoll) {
        let fixed = Edit::apply_all(&subject.source, &fix.edits);
        let after = Subject::compile(&fixed, subject.options.clone()).expect(&fixed);
        for seed in 0..ROLLS {
            // A step that does nothing still costs work, so only one of them may pass a limit.
            if let (Some(before), Some(after)) = (totals(subject, seed), totals(&after, seed)) {
                assert_eq!(before, after, "{subject}\n{}: {fixed}", fix.title);
                verdict = Verdict::Agreed;
            }
        }
    }
    verdict
}

fn totals(subject: &Subject, seed: u64) -> Option<Vec<String>> {
    let mut machine = Machine::<()>::new(&subject.code);
    machine.run(&mut Singly::seeded(seed)).ok()?;
    let outputs = 0..subject.code.outputs().len();
    Some(outputs.map(|output| machine.total(output).to_string()).collect())
}
