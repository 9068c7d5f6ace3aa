//! A status of 0 means that everything asked for was done, whatever happens to a pipe, a signal or
//! a thread.

use std::io::Read;
use std::process::Child;
use std::sync::Arc;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::*;

/// Runs a command whose standard output nobody reads any more.
fn into_closed_pipe(folder: &Folder, args: &str) -> Ran {
    let (_, writer) = std::io::pipe().unwrap();
    folder.command(args).stdout(writer).output().unwrap().into()
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = Folder::new();
    let mut child = folder.command("-n 1e12 d6").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!((ran.status, ran.err.as_str()), (Some(141), ""));

    let commands =
        ["d6", "sim d6", "odds d6", "disasm d6", "compile d6 -o -", "completions fish", "--help"];
    for args in commands {
        let ran = into_closed_pipe(&folder, args);
        assert_eq!((ran.status, ran.err.as_str()), (Some(141), ""), "{args}");
    }
}

#[test]
fn a_closed_pipe_costs_no_file() {
    let commands = [
        "odds --plot a.svg --format csv d6000",
        "odds --plot a.svg --format json --set n=1..3 (@n)d6",
        "sim -n 1000 --seed 1 --plot a.svg --samples a.csv d6",
        "sim -n 1000 --seed 1 --samples a.npy --format csv --set n=1..3 (@n)d6",
        "compile d6 -o a.dicec --format json",
        &format!("fmt --format json {}a.dice b.dice", "a.dice ".repeat(3000)),
    ];
    for args in commands {
        let [whole, cut] = [(); 2].map(|()| Folder::new());
        for folder in [&whole, &cut] {
            folder.write("a.dice", "1+1").write("b.dice", "2+2");
        }
        whole.run(args).ok();
        assert_eq!(into_closed_pipe(&cut, args).status, Some(141), "{args:.60}");
        assert_eq!(cut.names(), whole.names());
        assert!(whole.names().iter().all(|name| cut.read(name) == whole.read(name)), "{args:.60}");
    }
}

#[test]
fn a_closed_pipe_hides_no_error() {
    let folder = Folder::new();
    folder.write("warns.dice", "d6min1\n".repeat(900)).write("bad.dice", "d6+\n$\n".repeat(450));
    for files in ["bad.dice", "warns.dice bad.dice"] {
        assert_eq!(
            into_closed_pipe(&folder, &format!("check --format json {files}")).status,
            Some(1)
        );
    }
    assert_eq!(into_closed_pipe(&folder, "check --format json warns.dice").status, Some(141));
}

#[test]
fn what_was_asked_for_on_standard_error_counts_too() {
    let folder = Folder::new();
    folder.write("warns.dice", "d6min1");
    let status = |args| {
        let (_, writer) = std::io::pipe().unwrap();
        folder.command(args).stderr(writer).output().unwrap().status.code()
    };
    assert_eq!(status("check warns.dice"), Some(141));
    assert_eq!(status("--trace --format json d6"), Some(141));
    assert_eq!(status("-f warns.dice"), Some(0));
}

/// Starts an endless simulation in a shell, and waits until it is writing its samples.
fn simulating(folder: &Folder, preamble: &str) -> Child {
    // The tests may themselves have been started with a signal ignored. A child does not inherit
    // that once there is a handler, and this one does what the signal would have done.
    for signal in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM] {
        signal_hook::flag::register_conditional_default(signal as i32, Arc::new(true.into()))
            .unwrap();
    }
    folder.write("a.npy", "old").write("a.svg", "old");
    let args = "sim -n 1e9 --format json --samples a.npy --plot a.svg 200d6max2.5";
    let child = folder.shell(&format!("{preamble} exec \"$DICE\" {args}")).spawn().unwrap();
    wait_for_more_samples(folder);
    child
}

fn wait_for_more_samples(folder: &Folder) {
    let written = || {
        let temporary = folder.names().into_iter().filter(|name| name.starts_with('.'));
        temporary.filter_map(|name| Some(folder.path(&name).metadata().ok()?.len())).sum::<u64>()
    };
    let before = written();
    let has_grown = |_| {
        std::thread::sleep(Duration::from_millis(5));
        written() > before
    };
    assert!((0..10_000).any(has_grown), "the simulation has stopped");
}

fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
}

#[test]
fn a_signal_prints_what_was_counted_and_leaves_the_old_files() {
    for (signal, status) in [(Signal::SIGHUP, 129), (Signal::SIGINT, 130), (Signal::SIGTERM, 143)] {
        let folder = Folder::new();
        let child = simulating(&folder, "");
        send(&child, signal);
        let ran = Ran::from(child.wait_with_output().unwrap());
        let report = &ran.json()[0];
        assert_eq!((ran.status, &report["partial"]), (Some(status), &true.into()));
        assert!(report["trials"].as_u64().unwrap() > 0);
        assert_eq!(folder.names(), ["a.npy", "a.svg"]);
        assert_eq!([folder.read("a.npy"), folder.read("a.svg")], [b"old"; 2]);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = Folder::new();
    let child = simulating(&folder, "trap '' HUP INT;");
    for signal in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGHUP] {
        send(&child, signal);
        wait_for_more_samples(&folder);
    }
    send(&child, Signal::SIGTERM);
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(143));
}

#[test]
fn a_signal_that_also_closes_the_pipe_gives_its_own_status() {
    let folder = Folder::new();
    let mut child = simulating(&folder, "");
    child.stdout = None;
    send(&child, Signal::SIGINT);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn one_thread_does_the_work_if_no_other_can_start() {
    // No system has room for a stack of this size.
    let run_alone = |folder: &Folder, args: &str| {
        Ran::from(
            folder.command(args).env("RUST_MIN_STACK", (1u64 << 60).to_string()).output().unwrap(),
        )
    };
    for options in ["-n 100", "-n 1e5", "-n 1e5 --threads 3", "-n 1e5 --samples a.csv"] {
        let ([alone, helped], args) =
            ([(); 2].map(|()| Folder::new()), format!("sim --seed 1 {options} d6"));
        assert_eq!(run_alone(&alone, &args).ok(), helped.run(&args).ok());
        assert!(helped.names().iter().all(|name| alone.read(name) == helped.read(name)));
    }
    run_alone(&Folder::new(), "lsp").fails(1, "the server cannot run");
}
