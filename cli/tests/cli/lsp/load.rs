//! Edits and requests that come faster than they can be served.

use super::*;

#[test]
fn heavy_odds_delay_nothing_and_are_dropped_by_an_edit() {
    let mut editor = Editor::plain();
    editor.open(&format!("d2\n{}", "100d100u\n".repeat(300)));
    let range =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 999, "character": 0 } });
    (10..20).for_each(|id| {
        editor.request(
            id,
            "textDocument/inlayHint",
            json!({ "textDocument": { "uri": URI }, "range": range }),
        )
    });
    editor.request(1, "textDocument/hover", at(0, 0));
    assert_eq!(editor.next()["id"], 1);
    editor.tell("$/cancelRequest", json!({ "id": 10 }));
    assert_eq!(editor.next()["error"]["code"], -32800);
    editor.change(2, json!({ "text": "d4" }));
    assert!(
        (11..20)
            .all(|_| editor.until(|message| message["id"].is_number())["error"]["code"] == -32801)
    );
}

#[test]
fn edits_apply_in_order() {
    let mut editor = Editor::plain();
    editor.open("");
    for (version, letter) in (2..).zip("100d2".chars()) {
        let end = json!({ "line": 0, "character": 99 });
        editor.change(version, json!({ "range": { "start": end, "end": end }, "text": letter }));
    }
    assert!(editor.ask("textDocument/hover", at(0, 0))["result"].to_string().contains("mean 150"));
}

fn type_at_start(editor: &mut Editor, version: u32, text: &str) {
    let start = json!({ "line": 0, "character": 0 });
    editor.change(version, json!({ "range": { "start": start, "end": start }, "text": text }));
}

#[test]
fn edits_that_are_waiting_share_one_analysis() {
    let long = "4d6kh3+max(d4,d8)\n".repeat(20_000);
    let defs: String = (1..16).map(|n| format!("def @f{n} = @f{0} + @f{0}\n", n - 1)).collect();
    for slow_to_analyse in [long, format!("def @f0 = d6\n{defs}@f15")] {
        type_quickly(&slow_to_analyse);
    }
}

fn type_quickly(text: &str) {
    const LAST: u32 = 41;
    let mut editor = Editor::plain();
    editor.open(&format!("$\n{text}"));
    for version in 2..=LAST {
        type_at_start(&mut editor, version, "\n");
        // An editor asks for this after each key, and need not cancel it.
        editor.request(100 + version, "textDocument/signatureHelp", at(0, 0));
    }
    let (mut published, mut answered) = (Vec::new(), 0);
    for _ in 2..=LAST {
        let reply = editor.until(|message| {
            published.extend(message.get("params").cloned());
            message.get("id").is_some()
        });
        match reply.get("error") {
            Some(error) => assert!(error["code"] == -32801 && reply["id"] != 100 + LAST),
            None => answered += 1,
        }
    }
    assert!(answered < 10 && published.len() < 10, "{answered}, {}", published.len());
    let last = published.last().unwrap();
    assert!(last["version"] == LAST && last["diagnostics"][0]["range"]["start"]["line"] == 40);
}

#[test]
fn a_request_on_a_small_text_is_answered_for_that_text() {
    let mut editor = Editor::plain();
    editor.open("let @a = 1; @a");
    for line in 0..30 {
        editor.request(line, "textDocument/definition", at(line, 12));
        type_at_start(&mut editor, line + 2, "\n");
    }
    for _ in 0..30 {
        let reply = editor.until(|message| message.get("id").is_some());
        assert_eq!(reply["result"]["range"]["start"]["line"], reply["id"]);
    }
}

#[test]
fn any_number_of_heavy_requests_can_be_cancelled() {
    const HOVERS: u32 = 1000;
    let mut editor = Editor::plain();
    editor.open("100d100u\nd2");
    (0..HOVERS).for_each(|id| editor.request(id, "textDocument/hover", at(0, 1)));
    editor.request(HOVERS, "textDocument/documentSymbol", at(0, 0));
    let mut replies = Vec::new();
    editor.until(|message| {
        replies.push(message.clone());
        message["id"] == HOVERS
    });
    #[cfg(target_os = "linux")]
    assert!(std::fs::read_dir(format!("/proc/{}/task", editor.server.id())).unwrap().count() < 10);

    (0..HOVERS).for_each(|id| editor.tell("$/cancelRequest", json!({ "id": id })));
    while replies.len() <= HOVERS as usize {
        replies.push(editor.next());
    }
    let cancelled = replies.iter().filter(|reply| reply["error"]["code"] == -32800).count();
    assert!(cancelled > 900, "{cancelled}");
    assert!(editor.ask("textDocument/hover", at(1, 0))["result"].to_string().contains("mean 1.5"));
}

#[test]
fn nothing_is_published_for_a_document_once_it_is_closed() {
    let mut editor = Editor::plain();
    editor.open(&"d6+d8\n".repeat(5000));
    editor.change(2, json!({ "text": "d6+\n$\n".repeat(5000) }));
    editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
    editor.until(|message| message["params"]["diagnostics"] == json!([]));
    editor.request(9, "shutdown", Json::Null);
    assert_eq!(editor.next()["id"], 9);
}

/// Copying the text for each change would stall this test.
#[test]
fn thousands_of_changes_may_come_in_any_order() {
    const LINES: u32 = 30_000;
    let mut editor = Editor::plain();
    editor
        .open(&format!("{}$", "// A line that is long enough to matter.\n".repeat(LINES as usize)));
    let changes = (0..LINES).chain((0..=LINES).rev()).map(|line| {
        let start = at(line, 0)["position"].take();
        json!({ "range": { "start": start, "end": start }, "text": " " })
    });
    let params = json!({ "textDocument": { "uri": URI, "version": 2 }, "contentChanges": Json::from_iter(changes) });
    editor.tell("textDocument/didChange", params);
    assert_eq!(editor.diagnostics()["diagnostics"][0]["range"]["start"], at(LINES, 1)["position"]);
}
