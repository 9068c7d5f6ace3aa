//! Each client gets what it can use, and nothing that it did not announce.

use super::*;

/// The diagnostics of a text, and the replies about its last line, where the cursor is.
fn replies(capabilities: Json) -> (Editor, [Json; 6]) {
    let mut editor = Editor::start(json!({ "capabilities": capabilities }));
    let unused = editor.open("let @a = 1");
    let repeated = editor.open("a: 1\na: 2\nmax(d6min1, )");
    let mut params = at(2, 12);
    params["range"] = json!({ "start": at(2, 0)["position"], "end": params["position"] });
    params["context"] = json!({ "diagnostics": [], "triggerKind": 1, "isRetrigger": false });
    let mut ask =
        |method| editor.ask(&format!("textDocument/{method}"), params.clone())["result"].take();
    let [completion, signature, symbols, actions] =
        ["completion", "signatureHelp", "documentSymbol", "codeAction"].map(&mut ask);
    (editor, [unused, repeated, completion, signature, symbols, actions])
}

#[test]
fn a_client_that_announces_nothing_gets_the_oldest_forms() {
    let (mut editor, [unused, repeated, completion, signature, symbols, actions]) =
        replies(json!({}));
    assert_eq!(editor.offered["renameProvider"], true);
    assert!(unused[0]["code"] == "unused" && unused[0].get("tags").is_none());
    assert!(repeated[0].get("relatedInformation").is_none());
    assert!(repeated[0]["message"].as_str().unwrap().contains("it is first used at 1:1"));
    assert!(completion["items"][0]["documentation"].is_string());
    let signature = &signature["signatures"][0];
    assert!(signature["documentation"].is_string() && signature["parameters"][0]["label"] == "a");
    assert!(symbols[0]["location"]["uri"] == URI && symbols[0].get("selectionRange").is_none());
    assert_eq!(actions, json!([]));

    editor.open("d6min1");
    let range = json!({ "start": at(0, 3)["position"], "end": at(0, 3)["position"] });
    let params =
        json!({ "textDocument": { "uri": URI }, "range": range, "context": { "diagnostics": [] } });
    let actions = editor.ask("textDocument/codeAction", params)["result"].take();
    assert!(actions.as_array().unwrap().len() == 1 && actions[0]["command"] == "dice.roll");
}

#[test]
fn a_client_that_announces_everything_gets_it() {
    let (editor, [unused, repeated, completion, signature, symbols, actions]) =
        replies(everything());
    assert_eq!(editor.offered["renameProvider"]["prepareProvider"], true);
    assert_eq!(unused[0]["tags"], json!([1]));
    assert_eq!(repeated[0]["relatedInformation"][0]["message"], "it is first used here");
    assert_eq!(completion["items"][0]["documentation"]["kind"], "markdown");
    assert_eq!(signature["signatures"][0]["documentation"]["kind"], "markdown");
    assert!(symbols[0]["selectionRange"].is_object());
    assert!(actions[0]["kind"] == "quickfix" && actions[0]["isPreferred"] == true);
}

#[test]
fn markdown_in_completions_is_not_markdown_in_signature_help() {
    let completion = &everything()["textDocument"]["completion"];
    let (_, [.., completion, signature, _, _]) =
        replies(json!({ "textDocument": { "completion": completion } }));
    assert_eq!(completion["items"][0]["documentation"]["kind"], "markdown");
    assert!(signature["signatures"][0]["documentation"].is_string());
}

#[test]
fn a_parameter_is_marked_by_its_offsets() {
    let mut editor = Editor::start(json!({ "capabilities": everything() }));
    let cases = [("\nmax(", vec!["a", "b", "…"]), ("def @𝓪é(@𝓪, @é) = 1\n@𝓪é(", vec!["@𝓪", "@é"])];
    for (text, expected) in cases {
        editor.open(text);
        let help =
            editor.ask("textDocument/signatureHelp", at(1, 99))["result"]["signatures"][0].take();
        let label: Vec<u16> = help["label"].as_str().unwrap().encode_utf16().collect();
        let marked = help["parameters"].as_array().unwrap().iter().map(|parameter| {
            let [start, end] = [0, 1].map(|end| parameter["label"][end].as_u64().unwrap() as usize);
            assert!(label[..start].contains(&u16::from(b'(')));
            String::from_utf16(&label[start..end]).unwrap()
        });
        assert_eq!(marked.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_completion_starts_with_the_whole_word_at_the_cursor() {
    let cases = [
        ("4d6k", "kh", "4d6kh", "4d6kh"),
        ("1 + 4d6", "!", "4d6!", "1 + 4d6!"),
        ("4d6kh3r", "ro", "4d6kh3ro", "4d6kh3ro"),
        ("4d6!k", "kl", "kl", "4d6!kl"),
        ("4d6!", "!!", "!!", "4d6!!"),
        ("{d6, d8}", ">=", ">=", "{d6, d8}>="),
        ("2*fl", "floor", "floor", "2*floor"),
        ("let @ab = 1; @a", "@ab", "@ab", "let @ab = 1; @ab"),
    ];
    for client in ["helix", "Eglot"] {
        let mut editor =
            Editor::start(json!({ "capabilities": {}, "clientInfo": { "name": client } }));
        for (typed, label, word, completed) in cases {
            editor.open(typed);
            let items = editor.ask("textDocument/completion", at(0, 99))["result"]["items"].take();
            let label = if client == "Eglot" { word } else { label };
            let item =
                items.as_array().unwrap().iter().find(|item| item["label"] == label).unwrap();
            let edit = &item["textEdit"];
            assert!(
                [&item["filterText"], &item["insertText"], &edit["newText"]] == [word; 3],
                "{item}"
            );
            let start = edit["range"]["start"]["character"].as_u64().unwrap() as usize;
            assert_eq!(format!("{}{word}", &typed[..start]), completed);
        }
    }
}
