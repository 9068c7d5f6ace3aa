//! The prompt at a terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::*;

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The editor turns bracketed paste on when it is ready for a line.
const READY: &str = "\x1b[?2004h";

struct Player {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Player {
    /// Runs `dice` with no arguments.
    fn start(folder: &Folder) -> Self {
        let size = Winsize { ws_row: 40, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
        let terminal = openpty(&size, None).unwrap();
        let end = || terminal.slave.try_clone().unwrap();
        let mut command = folder.start(env!("CARGO_BIN_EXE_dice"));
        command
            .env("TERM", "xterm")
            .env("XDG_STATE_HOME", folder.path("state"))
            .env_remove("CLICOLOR");
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

        let keyboard = File::from(terminal.master);
        let (mut output, (sender, screen)) = (keyboard.try_clone().unwrap(), sync_channel(1));
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(len @ 1..) = output.read(&mut buffer) {
                _ = sender.send(buffer[..len].to_vec());
            }
        });
        Self { child, keyboard, screen, unread: Vec::new() }
    }

    /// Reads up to the end of a text. It gives up if the screen stays the same for this long.
    fn reads(&mut self, text: &str, patience: Duration) -> bool {
        loop {
            if let Some(at) =
                self.unread.windows(text.len()).position(|part| part == text.as_bytes())
            {
                self.unread.drain(..at + text.len());
                return true;
            }
            let Ok(more) = self.screen.recv_timeout(patience) else { return false };
            self.unread.extend(more);
        }
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        assert!(
            self.reads(text, PATIENCE),
            "no {text:?} in {:?}",
            String::from_utf8_lossy(&self.unread)
        );
        self
    }

    fn interrupts(&mut self) -> &mut Self {
        kill(Pid::from_raw(self.child.id() as i32), Signal::SIGINT).unwrap();
        self
    }

    #[track_caller]
    fn types(&mut self, keys: &str) -> &mut Self {
        self.sees(READY).keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn leaves(&mut self) {
        assert!(self.types("\x04").child.wait().unwrap().success());
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn it_completes_colours_and_remembers() {
    let folder = Folder::new();
    let mut player = Player::start(&folder);
    player.types("def @attack = 3d1\r").sees("\x1b[36md");
    player.types("input @armour = 2\r");
    player.types("od\t@at\t > @ar\t\r").sees("@attack > @armour").sees("100%");
    player.types("4d6 kh3\r").sees("misplaced-modifier");
    player.types("nonsense\x03");
    player.types("flo\t(7 / 2d1)\r").sees("floor(7/[1, 1])");
    player.leaves();

    // The up arrow brings back the last line of the earlier sitting.
    Player::start(&folder).types("\x1b[A\r").sees("floor(7/[1, 1])").leaves();
}

#[test]
fn ctrl_c_stops_only_the_line_that_is_running() {
    let folder = Folder::new();
    let mut player = Player::start(&folder);
    for _ in 0..2 {
        player.types("sim -n 9e15 d6\r").sees("\x1b[?2004l");
        // A signal that comes before the simulation starts is forgotten, so it is sent until it works.
        assert!((0..60).any(|_| player.interrupts().reads("(partial)", Duration::from_secs(1))));
    }
    // The screen is read only on demand, so this chart cannot have been finished.
    player.types("odds --all-rows d50000\r").sees("exactly").interrupts();
    assert!(!player.reads("  50000 ", Duration::from_secs(1)));
    player.types("sim -n 10 d6\r").sees("10 trials, seed").leaves();
}

#[test]
fn without_a_terminal_dice_alone_prints_its_help() {
    Ran::from(Folder::new().start(env!("CARGO_BIN_EXE_dice")).output().unwrap()).fails(2, "Usage:");
}
