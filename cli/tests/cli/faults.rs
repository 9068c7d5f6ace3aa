//! A file is written whole or not at all, whatever goes wrong.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::*;

/// Each command that writes a file, and the file. All of them are longer than a kilobyte.
const WRITERS: [(&str, &str); 5] = [
    ("compile -f a.dice -o a.dicec", "a.dicec"),
    ("fmt a.dice", "a.dice"),
    ("sim -n 1000 --samples a.csv d6", "a.csv"),
    ("sim -n 1000 --samples a.npy d6", "a.npy"),
    ("odds --plot a.svg d6", "a.svg"),
];

fn old_text() -> String {
    "d6+".repeat(1000) + "1"
}

fn with_old_files() -> Folder {
    let folder = Folder::new();
    WRITERS.iter().for_each(|(_, file)| _ = folder.write(file, old_text()));
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert!(WRITERS.iter().all(|(_, file)| folder.read(file) == old_text().as_bytes()));
}

/// Runs a command that may write at most a kilobyte to any file.
fn run_out_of_room(folder: &Folder, preamble: &str, args: &str) -> Ran {
    let script = format!("{preamble} ulimit -c 0; ulimit -f 1; exec \"$0\" {args}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_dice")]).current_dir(folder.path(""));
    shell.output().unwrap().into()
}

#[test]
fn a_full_disk() {
    let folder = with_old_files();
    for (args, file) in WRITERS {
        let ran = run_out_of_room(&folder, "trap '' XFSZ;", args);
        assert!(
            ran.status == Some(1) && ran.err.contains(&format!("{file}: cannot be written")),
            "{ran:?}"
        );
    }
    assert_untouched(&folder);
    assert_eq!(folder.names().len(), WRITERS.len());
}

#[test]
fn a_signal_in_the_middle_of_a_write() {
    let folder = with_old_files();
    for (args, _) in WRITERS {
        assert_eq!(run_out_of_room(&folder, "", args).status, None, "{args}");
    }
    assert_untouched(&folder);
}

#[test]
fn a_path_that_cannot_be_written() {
    let folder = with_old_files();
    for (args, file) in WRITERS {
        fs::set_permissions(folder.path(file), fs::Permissions::from_mode(0o444)).unwrap();
        folder.run(args).fails(1, "read-only");
    }
    for (args, file) in WRITERS.into_iter().filter(|(args, _)| !args.starts_with("fmt")) {
        folder.run(&args.replace(file, &format!("gone/{file}"))).fails(1, "cannot be written");
    }
    assert_untouched(&folder);
}

#[test]
fn an_interrupt_prints_what_was_counted_and_leaves_the_old_files() {
    let folder = with_old_files();
    let args = "sim -n 1e9 --format json --samples a.npy --plot a.svg 200d6max2.5";
    let child = folder.command(args).spawn().unwrap();
    let is_begun = |name: &String| name.starts_with('.') && !folder.read(name).is_empty();
    while !folder.names().iter().any(is_begun) {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    let report = &ran.json()[0];
    assert_eq!((ran.status, &report["partial"]), (Some(130), &true.into()));
    assert!(report["trials"].as_u64().unwrap() > 0);
    assert_untouched(&folder);
    assert_eq!(folder.names().len(), WRITERS.len());
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    let folder = Folder::new();
    fs::set_permissions(
        folder.write("a.dice", "1+1").path("a.dice"),
        fs::Permissions::from_mode(0o640),
    )
    .unwrap();
    std::os::unix::fs::symlink("a.dice", folder.path("link.dice")).unwrap();
    folder.run("fmt link.dice").ok();
    assert_eq!(folder.read("a.dice"), b"1 + 1\n");
    assert_eq!(fs::metadata(folder.path("a.dice")).unwrap().permissions().mode() & 0o777, 0o640);
}
