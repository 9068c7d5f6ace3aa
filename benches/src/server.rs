//! The language server under load, as a process of its own that is spoken to as an editor would.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const URI: &str = "file:///a.dice";

/// A bestiary. With mistakes, one line in ten has a warning or an error.
pub fn document(lines: usize, has_mistakes: bool) -> String {
    let slips = if has_mistakes { ["3d6>=10", "4d6 kh3"] } else { ["3d6 >= 10", "4d6kh3"] };
    let ten_lines = |n: usize| {
        format!(
            "// Monster {n}\ninput @ac{n} = 15\nlet @roll{n} = 2d20kh1\nlet @hits{n} = @roll{n} == 20 or @roll{n} + 7 >= @ac{n}\n\
             def @bite{n}(@bonus) = 2d8ro<3 + @bonus\nhit {n}: @hits{n}\ndamage {n}: if @hits{n} then @bite{n}(4) else 0\n\
             pool {n}: count(8d10!, >= 8) + {{d6, d8}}kh1\n\nslip {n}: {}\n",
            slips[n % 2]
        )
    };
    (0..lines / 10).map(ten_lines).collect()
}

pub struct Server {
    process: Child,
    /// Each message, and when its last byte came.
    messages: mpsc::Receiver<(Instant, Vec<u8>)>,
    version: u32,
}

impl Server {
    /// Runs `program lsp`, and opens a text.
    pub fn start(program: &std::path::Path, text: &str) -> Self {
        let mut command = Command::new(program);
        let mut process =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        spawn(move || {
            while let Some(body) = read_frame(&mut output) {
                _ = sender.send((Instant::now(), body));
            }
        });
        let mut server = Self { process, messages, version: 0 };
        server.send(Some(0), "initialize", json!({ "capabilities": {} }));
        server.messages.recv().unwrap();
        server.send(None, "initialized", json!({}));
        let document = json!({ "uri": URI, "languageId": "dice", "version": 0, "text": text });
        server.send(None, "textDocument/didOpen", json!({ "textDocument": document }));
        server.wait_for_diagnostics();
        server
    }

    /// Types into the first line, and returns the time from the last key to its diagnostics.
    pub fn type_keys(&mut self, keys: usize, apart: Duration) -> Duration {
        let start = Instant::now();
        let mut last = start;
        for key in 0..keys {
            // A key counts from when it was due, even if the server kept the one before waiting.
            last = start + apart * key as u32;
            sleep(last.saturating_duration_since(Instant::now()));
            self.version += 1;
            let place = json!({ "line": 0, "character": 3 });
            let params = json!({
                "textDocument": { "uri": URI, "version": self.version },
                "contentChanges": [{ "range": { "start": place, "end": place }, "text": "x" }],
            });
            self.send(None, "textDocument/didChange", params);
        }
        self.wait_for_diagnostics() - last
    }

    /// Hovers on each of the first lines and, after a pause, cancels them all. Returns the time from
    /// then until the last line, hovered on afresh, is answered too.
    pub fn hover_and_cancel(&mut self, lines: u32, pause: Duration) -> Duration {
        let hover = |line: u32| json!({ "textDocument": { "uri": URI }, "position": { "line": line, "character": 1 } });
        (0..lines).for_each(|line| self.send(Some(line + 1), "textDocument/hover", hover(line)));
        sleep(pause);
        let start = Instant::now();
        (1..=lines).for_each(|id| self.send(None, "$/cancelRequest", json!({ "id": id })));
        self.send(Some(lines + 1), "textDocument/hover", hover(lines));
        self.messages.iter().nth(lines as usize).unwrap().0 - start
    }

    /// A number from Linux's account of the process, such as `VmHWM` or `Threads`.
    pub fn status(&self, key: &str) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
        line.split_whitespace().next()?.parse().ok()
    }

    fn send(&mut self, id: Option<u32>, method: &str, params: Value) {
        let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        if let Some(id) = id {
            message["id"] = id.into();
        }
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.process.stdin.as_ref().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    fn wait_for_diagnostics(&self) -> Instant {
        let is_latest = |(_, body): &(Instant, Vec<u8>)| {
            serde_json::from_slice::<Value>(body).unwrap()["params"]["version"] == self.version
        };
        self.messages.iter().find(is_latest).unwrap().0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn read_frame(output: &mut impl BufRead) -> Option<Vec<u8>> {
    let lines = output.lines().map_while(Result::ok);
    let header: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let mut body = Vec::new();
    let len = header.first()?.strip_prefix("Content-Length: ")?.parse().ok()?;
    output.take(len).read_to_end(&mut body).ok()?;
    Some(body)
}
