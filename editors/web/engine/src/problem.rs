//! Why a program could not be run, or its results shown.

use std::io;

use dicevm::Error;
use dicevm::unstable::reword_hints;
use dicevm_compiler::text::one_line;
use serde_json::json;
use wasm_bindgen::JsValue;

/// It is thrown as a string of JSON.
pub struct Problem {
    pub error: Error,
    /// Such as `ac=15`, if it came up in one setting of a sweep.
    pub setting: Option<String>,
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self { error, setting: None }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Error::limit(error.to_string()).into()
    }
}

impl From<Problem> for JsValue {
    fn from(Problem { mut error, setting }: Problem) -> Self {
        reword_hints(error.diagnostics_mut(), advice);
        let first = error.diagnostics().iter().find(|one| one.is_error()).expect("one is an error");
        let problem = json!({
            "code": first.code(),
            "message": one_line(first.message()),
            "hint": first.hint().map(one_line),
            "setting": setting,
            "line": first.span().map(|span| error.source_text("").locate(span.start).0),
        });
        problem.to_string().into()
    }
}

/// The library's hints name no controls, so this adds the page's.
pub fn advice(remedy: &str, hint: &str) -> Option<String> {
    Some(match remedy {
        "set-input" => format!("{hint}, or give it a value under Inputs"),
        "calculate-odds" => "a roll gives one result; its odds are shown as you type".into(),
        "roll" => "the button Roll has no such bound".into(),
        _ => return None,
    })
}
