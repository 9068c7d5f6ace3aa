//! The `dice` binary, as a script sees it.

mod check;
#[cfg(unix)]
mod faults;
mod files;
mod floods;
mod games;
mod inputs;
mod json_errors;
mod lsp;
#[cfg(unix)]
mod manual;
mod npy;
mod obsidian;
mod odds;
mod plots;
mod repl;
mod roll;
mod sim;
#[cfg(unix)]
mod status;
#[cfg(unix)]
mod terminal;
mod translate;
mod views;

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value as Json;
use tempfile::TempDir;

/// An empty folder to run in.
pub struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Arguments are parted by spaces; a `~` stands for a space inside one.
    fn command(&self, args: &str) -> Command {
        let mut command = self.start(env!("CARGO_BIN_EXE_dice"));
        command.args(args.split(' ').map(|arg| arg.replace('~', " ")));
        command
    }

    /// A script, which finds the binary in `$DICE`.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Command {
        let mut shell = self.start("sh");
        shell.args(["-c", script]).env("DICE", env!("CARGO_BIN_EXE_dice"));
        shell
    }

    fn start(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, args: &str) -> Ran {
        self.command(args).output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }
}

impl Ran {
    #[track_caller]
    fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:?}");
        self.out
    }

    fn json(&self) -> Vec<Json> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn fails(self, status: i32, cause: &str) {
        assert!(
            self.status == Some(status) && self.err.contains(cause) && self.out.is_empty(),
            "{self:?}"
        );
    }
}

fn dice(args: &str) -> Ran {
    Folder::new().run(args)
}

const ATTACK: &str = include_str!("../../../examples/attack.dice");
