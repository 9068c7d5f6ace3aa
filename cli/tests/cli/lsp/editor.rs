//! A client of the real binary.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};

use serde_json::json;

use crate::*;

pub const URI: &str = "file:///a.dice";

pub struct Editor {
    pub server: Child,
    /// What the server said that it can do.
    pub offered: Json,
    replies: BufReader<ChildStdout>,
    _folder: Folder,
}

impl Editor {
    pub fn start(params: Json) -> Self {
        let folder = Folder::new();
        let mut server = folder
            .command("lsp --stdio --clientProcessId 1")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let mut editor = Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            offered: Json::Null,
            _folder: folder,
        };
        let mut result = editor.ask("initialize", params)["result"].take();
        assert_eq!(result["serverInfo"]["name"], "dice");
        editor.offered = result["capabilities"].take();
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn plain() -> Self {
        Self::start(json!({ "capabilities": {} }))
    }

    pub fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Json) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn request(&mut self, id: u32, method: &str, params: Json) {
        self.send(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
    }

    pub fn answer(&mut self, request: &Json, result: Json) {
        self.send(&json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }).to_string());
    }

    pub fn wait_for_output(&mut self) {
        self.replies.fill_buf().unwrap();
    }

    pub fn next(&mut self) -> Json {
        let header: Vec<_> = (&mut self.replies)
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        let mut body =
            vec![0; header[0].strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.replies.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    pub fn until(&mut self, wanted: impl FnMut(&Json) -> bool) -> Json {
        std::iter::repeat_with(|| self.next()).find(wanted).unwrap()
    }

    pub fn ask(&mut self, method: &str, params: Json) -> Json {
        self.request(1, method, params);
        self.until(|message| message["id"] == 1 && message.get("method").is_none())
    }

    pub fn diagnostics(&mut self) -> Json {
        self.until(|message| message["method"] == "textDocument/publishDiagnostics")["params"]
            .take()
    }

    pub fn open(&mut self, text: &str) -> Json {
        self.tell("textDocument/didOpen", json!({ "textDocument": { "uri": URI, "languageId": "dice", "version": 1, "text": text } }));
        self.diagnostics()["diagnostics"].take()
    }

    pub fn change(&mut self, version: u32, change: Json) {
        self.tell("textDocument/didChange", json!({ "textDocument": { "uri": URI, "version": version }, "contentChanges": [change] }));
    }

    pub fn status(mut self) -> Option<i32> {
        // Keep standard input open, which `wait` would close.
        let _stdin = self.server.stdin.take();
        self.server.wait().unwrap().code()
    }
}

/// The capabilities of an editor that takes everything.
pub fn everything() -> Json {
    let markdown = json!(["markdown", "plaintext"]);
    json!({ "textDocument": {
        "hover": { "contentFormat": markdown },
        "completion": { "completionItem": { "documentationFormat": markdown } },
        "signatureHelp": { "signatureInformation": {
            "documentationFormat": markdown,
            "parameterInformation": { "labelOffsetSupport": true },
        } },
        "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
        "codeAction": {
            "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } },
            "isPreferredSupport": true,
        },
        "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1] } },
        "rename": { "prepareSupport": true },
    } })
}

pub fn at(line: u32, character: u32) -> Json {
    json!({ "textDocument": { "uri": URI }, "position": { "line": line, "character": character } })
}

/// A test that fails leaves no server at work.
impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
