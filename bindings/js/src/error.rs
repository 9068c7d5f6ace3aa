//! The library's errors and warnings as JavaScript sees them.

use dicevm::unstable::reword_hints;
use dicevm::{Diagnostic, Error, Program, SourceText};
use wasm_bindgen::prelude::*;

/// What a report calls the source, as the command line does.
const SOURCE_NAME: &str = "roll";

// The path is from the generated glue, in `../build`.
#[wasm_bindgen(raw_module = "../typescript/error.js")]
extern "C" {
    pub type DiceError;

    #[wasm_bindgen(constructor)]
    fn new(message: &str, diagnostics: JsValue) -> DiceError;
}

impl From<Error> for DiceError {
    fn from(mut error: Error) -> Self {
        reword_hints(error.diagnostics_mut(), advice);
        let (source, diagnostics) = (error.source_text(SOURCE_NAME), error.diagnostics());
        let report = source.render(diagnostics, false);
        Self::new(report.trim_end(), objects(source, diagnostics))
    }
}

pub fn warnings(program: &Program) -> JsValue {
    let mut diagnostics = program.warnings().to_vec();
    reword_hints(&mut diagnostics, advice);
    objects(SourceText::new(SOURCE_NAME, program.source()), &diagnostics)
}

/// The error for an argument that has the right type and a wrong value.
#[wasm_bindgen(js_name = badSetting, unchecked_return_type = "Error")]
pub fn bad_setting(message: String) -> DiceError {
    Error::bad_setting(message).into()
}

/// The error for a limit that the engine enforces.
#[wasm_bindgen(js_name = pastLimit, unchecked_return_type = "Error")]
pub fn past_limit(message: String) -> DiceError {
    Error::limit(message).into()
}

fn objects(source: SourceText<'_>, diagnostics: &[Diagnostic]) -> JsValue {
    let source = source.in_utf16();
    let objects: Vec<_> = diagnostics.iter().map(|diagnostic| source.object(diagnostic)).collect();
    let json = serde_json::to_string(&objects).expect("their keys are texts");
    js_sys::JSON::parse(&json).expect("it is JSON")
}

/// The library's hints name no methods or options, so this adds the package's.
fn advice(remedy: &str, hint: &str) -> Option<String> {
    Some(match remedy {
        "set-input" => format!("{hint}, or give it with `{{ inputs: {{ NAME: VALUE }} }}`"),
        "select-outputs" => format!("{hint} with `compile(…, {{ only: […] }})`"),
        "raise-step-limit" => format!("{hint}; `{{ limits: {{ steps: N }} }}` sets the limit"),
        "compile" => "`program.toBytes()` makes such bytes; `compile` takes source text".into(),
        "roll" => "`program.roll()` has no such bound".into(),
        "roll-totals" => "`roller.totals()` gives its totals".into(),
        "simulate" => "`program.simulate()` estimates the odds of any roll".into(),
        "calculate-odds" => "a roll gives one result; `program.odds()` gives every chance".into(),
        "use-floats" => {
            "leave out `exact: true`, or limit a loop's turns or a die's extra faces, as in `e6,3`"
                .into()
        }
        _ => return None,
    })
}
