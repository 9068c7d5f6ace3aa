//! The dialect as a setting. `3d8>12` counts dice in `standard`, and compares their total in `rollem`.

use super::*;

#[test]
fn the_dialect_is_a_setting() {
    let mut editor = Editor::start(
        json!({ "capabilities": {}, "initializationOptions": { "dialect": "rollem" } }),
    );
    assert_eq!(editor.open("d20 to hit"), json!([]));
    editor.tell(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "dice": { "dialect": "standard" } } }),
    );
    assert_eq!(editor.diagnostics()["diagnostics"][0]["code"], "loose-words");
}

fn set(editor: &mut Editor, settings: Json) {
    editor.tell("workspace/didChangeConfiguration", json!({ "settings": settings }));
}

fn is_rollem(editor: &mut Editor) -> bool {
    let range = json!({ "start": at(0, 0)["position"], "end": at(1, 0)["position"] });
    let params = json!({ "textDocument": { "uri": URI }, "range": range });
    let hints = editor.ask("textDocument/inlayHint", params);
    hints["result"][0]["label"].as_str().unwrap().ends_with("% true")
}

#[test]
fn a_new_dialect_asks_for_each_refresh_that_the_client_can_make() {
    for kinds in [&["codeLens", "inlayHint", "semanticTokens"][..], &["inlayHint"], &[]] {
        let refreshes = kinds.iter().map(|&kind| (kind, json!({ "refreshSupport": true })));
        let mut editor =
            Editor::start(json!({ "capabilities": { "workspace": Json::from_iter(refreshes) } }));
        editor.open("3d8>12");
        assert!(!is_rollem(&mut editor));
        set(&mut editor, json!({ "dice": { "dialect": "rollem" } }));
        let mut requests = Vec::new();
        editor.until(|message| {
            requests.extend(message.get("id").map(|_| message["method"].to_string()));
            message["method"] == "textDocument/publishDiagnostics"
        });
        requests.sort();
        let expected: Vec<_> =
            kinds.iter().map(|kind| format!("\"workspace/{kind}/refresh\"")).collect();
        assert_eq!(requests, expected);
        assert!(is_rollem(&mut editor));
    }
}

#[test]
fn a_client_that_serves_its_settings_is_asked_for_them() {
    let mut editor =
        Editor::start(json!({ "capabilities": { "workspace": { "configuration": true } } }));
    let question = |editor: &mut Editor| {
        let request = editor.until(|message| message["method"] == "workspace/configuration");
        assert_eq!(request["params"]["items"], json!([{ "section": "dice" }]));
        request
    };
    let at_start = question(&mut editor);
    editor.answer(&at_start, json!([{ "dialect": "rollem" }]));
    editor.open("3d8>12");
    assert!(is_rollem(&mut editor));

    for (answer, expected) in
        [(json!({}), false), (json!({ "dialect": "rollem" }), true), (Json::Null, false)]
    {
        set(&mut editor, Json::Null);
        let request = question(&mut editor);
        editor.answer(&request, json!([answer]));
        assert_eq!(is_rollem(&mut editor), expected, "{answer}");
    }

    set(&mut editor, json!({ "other": 1 }));
    let overtaken = question(&mut editor);
    set(&mut editor, json!({ "dialect": "rollem" }));
    editor.answer(&overtaken, json!([null]));
    assert!(is_rollem(&mut editor));
}

#[test]
fn without_a_setting_the_dialect_is_the_one_at_the_start() {
    for (initial, other) in [("rollem", "standard"), ("standard", "rollem")] {
        let mut editor = Editor::start(
            json!({ "capabilities": {}, "initializationOptions": { "dialect": initial } }),
        );
        editor.open("3d8>12");
        for removed in [json!({}), json!({ "dice": {} }), json!({ "dice": { "dialect": null } })] {
            set(&mut editor, json!({ "dice": { "dialect": other } }));
            set(&mut editor, Json::Null);
            set(&mut editor, json!({ "python": {} }));
            assert_eq!(is_rollem(&mut editor), other == "rollem");
            set(&mut editor, removed);
            assert_eq!(is_rollem(&mut editor), initial == "rollem");
        }
    }
}

#[test]
fn a_dialect_that_does_not_exist_gets_a_warning() {
    let mut editor = Editor::plain();
    for wrong in [json!("rolem"), json!(7)] {
        set(&mut editor, json!({ "dialect": wrong }));
        assert!(editor.next()["params"]["message"].as_str().unwrap().contains("unknown dialect"));
    }
}
