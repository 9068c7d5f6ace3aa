//! Compares a program with its translation to `standard`.

use std::collections::BTreeMap;
use std::mem::discriminant;

use dicevm_compiler::{Code, Dialect, Options};
use dicevm_odds::{Odds, Refusal, Request};

use crate::agreement::{Singly, face_for_face};
use crate::distributions::CHEAP_ODDS;
use crate::{Subject, Verdict};

/// The translation has the same odds, or it is refused by name. The reference runs it too, so a
/// chat tool's formula is judged by an evaluator that knows only `standard`.
pub fn has_the_same_odds(subject: &Subject) -> Verdict {
    let text = match dicevm_compiler::translate(&subject.source, &subject.options) {
        Ok(text) => text,
        Err(errors) => {
            let is_named = errors.iter().all(|one| one.code == Code::Untranslatable);
            assert!(is_named, "{subject}\n{errors:?}");
            return Verdict::Untranslatable;
        }
    };
    let options = Options { limits: subject.options.limits, ..Options::default() };
    let translated = Subject::compile(&text, options)
        .unwrap_or_else(|errors| panic!("{subject}\nbecomes {text}\n{errors:?}"));
    assert_eq!(translated.analysis.tree.dialect, Dialect::Standard, "{subject}\nbecomes {text}");
    face_for_face(&translated, Singly::seeded(1));

    match (odds(subject), odds(&translated)) {
        (Err(Refusal::TooCostly(_)), _) | (_, Err(Refusal::TooCostly(_))) => Verdict::OddsTooCostly,
        (Err(before), Err(after)) if discriminant(&before) == discriminant(&after) => {
            Verdict::AgreedOnFailure
        }
        (Ok(before), Ok(after)) if difference(&before, &after) < 1e-9 => Verdict::Agreed,
        (before, after) => panic!("{subject}\nbecomes {text}\n{before:?}\n{after:?}"),
    }
}

fn odds(subject: &Subject) -> Result<Odds<f64>, Refusal> {
    Request { ir: &subject.analysis.ir, inputs: &[], budget: CHEAP_ODDS, cancel: None }.in_floats()
}

/// The most by which the chances of any value of any output differ.
pub fn difference(first: &Odds<f64>, second: &Odds<f64>) -> f64 {
    if first.outputs.len() != second.outputs.len() {
        return 1.0;
    }
    let mut differences = BTreeMap::<_, f64>::new();
    for (odds, sign) in [(first, 1.0), (second, -1.0)] {
        for (index, output) in odds.outputs.iter().enumerate() {
            for &(key, chance) in &output.pmf {
                let hundredths =
                    (output.kind.number(key).as_f64().unwrap() * 100.0).round() as i128;
                *differences.entry((index, hundredths)).or_default() += sign * chance;
            }
        }
    }
    differences.into_values().map(f64::abs).fold(0.0, f64::max)
}
