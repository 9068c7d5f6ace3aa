//! A file is written whole or not at all, whatever goes wrong.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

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
    let script = format!("{preamble} ulimit -c 0; ulimit -f 1; exec \"$DICE\" {args}");
    folder.shell(&script).output().unwrap().into()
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
fn a_replaced_file_keeps_its_mode_and_its_links() {
    let folder = Folder::new();
    fs::set_permissions(
        folder.write("a.dice", "1+1").path("a.dice"),
        fs::Permissions::from_mode(0o640),
    )
    .unwrap();
    symlink("a.dice", folder.path("link.dice")).unwrap();
    folder.run("fmt link.dice").ok();
    assert_eq!(folder.read("a.dice"), b"1 + 1\n");
    assert_eq!(fs::metadata(folder.path("a.dice")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_replaced_file_keeps_its_owner() {
    let folder = with_old_files();
    for (args, file) in WRITERS {
        // Only root may do this, and only root could take a file over.
        _ = chown(folder.path(file), Some(54321), Some(54322));
        let owner =
            || fs::metadata(folder.path(file)).map(|file| (file.uid(), file.gid())).unwrap();
        let before = owner();
        folder.run(args).ok();
        assert!(owner() == before && folder.read(file) != old_text().as_bytes(), "{args}");
    }
}

#[test]
fn a_dangling_link_stays_and_gets_its_file() {
    for (args, file) in WRITERS.into_iter().filter(|(args, _)| !args.starts_with("fmt")) {
        let folder = Folder::new();
        fs::create_dir(folder.write("a.dice", "d6").path("in")).unwrap();
        symlink("in/link", folder.path(file)).unwrap();
        symlink("new", folder.path("in/link")).unwrap();
        folder.run(args).ok();
        assert!(folder.path(file).is_symlink() && folder.path("in/link").is_symlink());
        assert!(!folder.read("in/new").is_empty());
    }
    let folder = Folder::new();
    symlink("a.dicec", folder.path("a.dicec")).unwrap();
    folder.run("compile d6 -o a.dicec").fails(1, "cannot be written");
    assert!(folder.path("a.dicec").is_symlink());
}

#[test]
fn a_descriptor_is_written_where_it_stands() {
    let folder = Folder::new();
    folder.run("compile d6 -o a.dicec").ok();
    symlink("/dev/stdout", folder.path("link")).unwrap();
    let expected = [b"before\n", &folder.read("a.dicec")[..], b"after\n"].concat();
    let scripts = [
        "{ echo before; $DICE compile d6 -o /dev/stdout; echo after; } > log",
        "{ echo before; $DICE compile d6 -o link; echo after; } | cat > log",
        "{ echo before; $DICE compile d6 -o -; echo after; } > log",
        "echo before > log; $DICE compile d6 -o /dev/stdout >> log; echo after >> log",
        "echo before > log; $DICE compile d6 -o /dev/stderr 2>> log; echo after >> log",
        "echo before > log; $DICE compile d6 -o /dev/fd/7 7>> log; echo after >> log",
        "{ echo before >&7; $DICE compile d6 -o /dev/fd/7; echo after >&7; } 7> log",
        "{ echo before; $DICE compile d6 -o /dev/stdout --format json; echo after; } > log",
        #[cfg(target_os = "linux")]
        "{ echo before; $DICE compile d6 -o /proc/thread-self/fd/1; echo after; } | cat > log",
        #[cfg(target_os = "linux")]
        "exec >> log; : > log; echo before; $DICE compile d6 -o /proc/$$/fd/1; echo after",
    ];
    for script in scripts {
        Ran::from(folder.shell(&script.replace("$DICE", "\"$DICE\"")).output().unwrap()).ok();
        assert_eq!(folder.read("log"), expected, "{script}");
    }
    assert_eq!(folder.names(), ["a.dicec", "link", "log"]);
    folder.run("compile d6 -o /dev/fd/99").fails(1, "not open");
}

#[test]
fn a_named_pipe_gets_what_a_file_would() {
    for (args, file) in WRITERS.into_iter().filter(|(args, _)| !args.starts_with("fmt")) {
        let (folder, piped) = (with_old_files(), Folder::new());
        let args = args.replace("sim", "sim --seed 1");
        folder.run(&args).ok();
        nix::unistd::mkfifo(&piped.path(file), nix::sys::stat::Mode::S_IRWXU).unwrap();
        let writer = piped.write("a.dice", old_text()).command(&args).spawn().unwrap();
        assert_eq!(piped.read(file), folder.read(file), "{args}");
        Ran::from(writer.wait_with_output().unwrap()).ok();
    }
}

#[test]
fn fmt_does_not_write_into_the_pipe_that_it_reads() {
    let ran = Folder::new().shell("echo 1+1 | \"$DICE\" fmt /dev/stdin").output().unwrap();
    Ran::from(ran).fails(1, "not a regular file");
}
