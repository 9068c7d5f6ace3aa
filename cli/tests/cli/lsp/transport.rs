//! Messages that are wrong, or that the protocol's types cannot hold.

use super::*;

#[test]
fn bad_requests_get_errors_and_the_server_lives_on() {
    let mut editor = Editor::plain();
    for (body, code) in [
        ("{oops", -32700),
        ("", -32700),
        ("[1]", -32600),
        (r#"{"jsonrpc":"2.0","id":5,"method":7}"#, -32600),
    ] {
        editor.send(body);
        assert_eq!(editor.next()["error"]["code"], code, "{body}");
    }
    assert_eq!(editor.ask("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(
        editor.ask("textDocument/hover", json!({ "position": -1 }))["error"]["code"],
        -32602
    );
    assert_eq!(editor.ask("textDocument/hover", at(0, 0))["result"], Json::Null);
    editor.open("😀");
    assert!(
        [at(0, 1), at(7, 7)]
            .into_iter()
            .all(|place| editor.ask("textDocument/hover", place).get("error").is_none())
    );
}

#[test]
fn it_exits_when_told_or_when_its_client_goes() {
    for params in [Json::Null, json!({})] {
        let mut editor = Editor::plain();
        assert_eq!(editor.ask("shutdown", params).get("error"), None);
        editor.tell("exit", Json::Null);
        assert_eq!(editor.status(), Some(0));
    }
    let mut abrupt = Editor::plain();
    abrupt.tell("exit", Json::Null);
    assert_eq!(abrupt.status(), Some(1));
    let mut gone = Editor::plain();
    gone.server.stdin = None;
    assert_eq!(gone.status(), Some(1));
}

#[test]
fn an_optional_request_is_refused_and_an_optional_notification_ignored() {
    let mut editor = Editor::plain();
    editor.tell("$/setTrace", json!({ "value": "compact" }));
    editor.request(7, "$/unknown", json!({}));
    let reply = editor.next();
    assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!(7), &json!(-32601)));
}

#[test]
fn fields_that_the_server_does_not_read_cannot_stop_it() {
    let mut editor = Editor::start(json!({
        "trace": "compact",
        "processId": -1,
        "rootUri": "file://My%20Server/",
        "workspaceFolders": [{ "uri": "", "name": null }],
        "capabilities": { "textDocument": { "hover": { "contentFormat": ["markdown", "html"] } } },
    }));
    editor.open("d6");
    assert_eq!(
        editor.ask("textDocument/hover", at(0, 0))["result"]["contents"]["kind"],
        "markdown"
    );
}

#[test]
fn a_uri_comes_back_as_it_was_sent() {
    let cases = [
        ("file://", "untitled"),
        ("file://My%20Server/a.dice", "a.dice"),
        ("file:///rolls/fire ball é.dice", "fire ball é.dice"),
        ("file:///c%3A/x/../fire%20ball%20%c3%a9%23.dice", "fire ball é#.dice"),
        ("FILE://localhost/a.dice?ref=x/y", "a.dice"),
        ("untitled:Untitled-1", "Untitled-1"),
        ("dice-alias:%41", "A"),
    ];
    let mut editor = Editor::plain();
    for (uri, name) in cases {
        let text = "let @a = d1\n@a\n$";
        let document = json!({ "uri": uri, "languageId": "dice", "version": 1, "text": text });
        editor.tell("textDocument/didOpen", json!({ "textDocument": document }));
        let published = editor.diagnostics();
        assert_eq!(published["uri"], uri);

        let mut ask = |method: &str, line: u32| {
            let position = json!({ "line": line, "character": 0 });
            let params = json!({
                "textDocument": { "uri": uri }, "position": position, "newName": "b",
                "range": { "start": position, "end": position },
                "context": { "diagnostics": [{ "codeDescription": { "href": uri } }] },
            });
            editor.ask(&format!("textDocument/{method}"), params)["result"].take()
        };
        assert!(ask("hover", 2).to_string().contains(&format!("[ {name}:3:1 ]")), "{uri}");
        assert_eq!(ask("definition", 1)["uri"], uri);
        assert!(ask("rename", 1)["changes"][uri].is_array());
        assert!(ask("codeAction", 1)[0].is_object());
        let command = ask("codeLens", 1)[0]["command"].take();
        assert_eq!(command["arguments"][0], uri);
        assert_eq!(
            editor.ask("workspace/executeCommand", command)["result"],
            "@a: [1] = 1; @a: 1 = 1"
        );
    }
}

#[test]
fn half_a_surrogate_pair_keeps_the_text_in_step() {
    // Each change is to the comment in `/*😀*/ $`, and gives the column of the `$` after it.
    let cases = [
        (2, 2, r"\ud83d", 8),
        (2, 2, r"\ude00\ud83d\ude00\ud83d", 11),
        (2, 2, r"\\ud83d", 13),
        (3, 4, r"\ude01", 7),
        (2, 3, "", 6),
        (3, 3, "ab", 9),
    ];
    let mut editor = Editor::plain();
    for (start, end, escaped, column) in cases {
        editor.open("/*😀*/ $");
        let [start, end] = [start, end].map(|at| json!({ "line": 0, "character": at }));
        let change = json!({ "range": { "start": start, "end": end }, "text": "TEXT" });
        let params =
            json!({ "textDocument": { "uri": URI, "version": 2 }, "contentChanges": [change] });
        let message =
            json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params });
        editor.send(&message.to_string().replace("TEXT", escaped));
        assert_eq!(
            editor.diagnostics()["diagnostics"][0]["range"]["start"]["character"],
            column,
            "{escaped}"
        );
    }
}

#[test]
fn messages_may_come_all_at_once() {
    let document = json!({ "uri": URI, "languageId": "dice", "version": 1, "text": "d6+" });
    let messages = [
        json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        json!({ "id": 3, "method": "textDocument/hover", "params": at(0, 0) }),
        json!({ "id": 2, "method": "shutdown" }),
        json!({ "method": "exit" }),
    ];
    let frames = messages.map(|mut message| {
        message["jsonrpc"] = "2.0".into();
        format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())
    });
    let folder = Folder::new();
    let input =
        || std::fs::File::open(folder.write("input", frames.concat()).path("input")).unwrap();
    let replies = Ran::from(folder.command("lsp").stdin(input()).output().unwrap()).ok();
    assert!(replies.contains("missing-operand") && replies.contains(r#""id":2"#), "{replies}");
    assert!(replies.contains("6 sides"), "{replies}");

    let (_, unread) = std::io::pipe().unwrap();
    let ran = folder.command("lsp").stdin(input()).stdout(unread).output().unwrap();
    assert_eq!(ran.status.code(), Some(141));
}

#[test]
fn it_exits_even_if_its_replies_are_not_read() {
    let mut editor = Editor::plain();
    editor.open(&"1d6+2+3\n".repeat(10_000));
    editor.request(2, "textDocument/semanticTokens/full", at(0, 0));
    editor.wait_for_output();
    editor.request(3, "shutdown", Json::Null);
    editor.tell("exit", Json::Null);
    assert_eq!(editor.status(), Some(1));
}
