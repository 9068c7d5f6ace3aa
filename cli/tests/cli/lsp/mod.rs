//! The protocol, spoken to the real binary.

mod capabilities;
mod editor;
mod load;
mod settings;
mod transport;

use serde_json::json;

pub use self::editor::*;
use crate::*;

#[test]
fn a_mistake_is_shown_fixed_and_cleared_in_both_encodings() {
    for (encodings, column) in [(json!(["utf-16"]), 13), (json!(["utf-8", "utf-16"]), 15)] {
        let mut editor = Editor::start(json!({ "capabilities": {
            "general": { "positionEncodings": encodings },
            "textDocument": { "codeAction": everything()["textDocument"]["codeAction"] },
        } }));
        let found = editor.open("d6\r\n/* 😀 */ 4d6 kh3\r\n")[0].take();
        assert_eq!(
            (&found["code"], &found["range"]["start"]),
            (&json!("misplaced-modifier"), &json!({ "line": 1, "character": column }))
        );
        assert!(found["data"]["rendered"].as_str().unwrap().contains("a.dice:2:13"));

        let actions = editor.ask("textDocument/codeAction", json!({ "textDocument": { "uri": URI }, "range": found["range"], "context": { "diagnostics": [] } }));
        let edit = &actions["result"][0]["edit"]["changes"][URI][0];
        editor.change(2, json!({ "range": edit["range"], "text": edit["newText"] }));
        assert_eq!(editor.diagnostics(), json!({ "uri": URI, "version": 2, "diagnostics": [] }));
        let hover = editor.ask("textDocument/hover", at(1, column))["result"]["contents"].take();
        assert!(
            hover["kind"] == "plaintext"
                && hover["value"].as_str().unwrap().contains("keeps the highest 3")
        );

        editor.change(3, json!({ "text": "+" }));
        assert_eq!(editor.diagnostics()["diagnostics"].as_array().unwrap().len(), 1);
        editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
        assert_eq!(editor.diagnostics()["diagnostics"], json!([]));
    }
}

#[test]
fn a_code_action_translates_the_document() {
    let mut editor = Editor::start(json!({ "capabilities": everything() }));
    editor.open("dialect roll20\n3d6>4\n");
    let cursor = json!({ "line": 1, "character": 0 });
    let params = json!({
        "textDocument": { "uri": URI },
        "range": { "start": cursor, "end": cursor },
        "context": { "diagnostics": [], "only": ["refactor"] },
    });
    let actions = editor.ask("textDocument/codeAction", params)["result"].take();
    let [action] = &actions.as_array().unwrap()[..] else { panic!("{actions}") };
    assert_eq!(action["edit"]["changes"][URI][0]["newText"], "3d6>=4\n");
}

#[test]
fn every_request_is_answered() {
    let mut editor = Editor::start(json!({ "capabilities": everything() }));
    editor.open("let @é = 2d1\nmax(@é,1)");
    let mut params = at(1, 5);
    let range =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9, "character": 0 } });
    let more = json!({ "range": range, "newName": "b", "options": { "tabSize": 2, "insertSpaces": true }, "context": { "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false } });
    params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let methods = [
        "hover",
        "completion",
        "signatureHelp",
        "definition",
        "references",
        "prepareRename",
        "rename",
        "documentSymbol",
        "semanticTokens/full",
        "inlayHint",
        "formatting",
        "codeLens",
    ];
    let mut answers = methods
        .map(|method| {
            format!(
                "{method}: {}\n",
                editor.ask(&format!("textDocument/{method}"), params.clone())["result"]
            )
        })
        .concat();
    let lens = editor.ask("textDocument/codeLens", params)["result"][0]["command"].take();
    editor.request(2, "workspace/executeCommand", lens);
    answers +=
        &editor.until(|message| message["method"] == "window/showMessage")["params"].to_string();
    insta::assert_snapshot!(answers);
}
