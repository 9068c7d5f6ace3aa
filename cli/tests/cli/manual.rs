//! Runs the manual's `console` blocks in a shell, in a folder that holds a copy of `examples/`.
//!
//! A line that starts with `$ ` is a command. The lines after it are what a terminal would show,
//! errors included. A line of only `...` stands for any number of lines. A command that is shown
//! with no output need only succeed. A plot that it writes has to be the picture of that name in `docs/`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Folder;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

struct Example<'a> {
    command: &'a str,
    shown: Vec<&'a str>,
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples: Vec<Example> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        assert!(block.starts_with("$ "), "a console block must start with a command:\n{block}");
        for line in block.lines().take_while(|&line| line != "```") {
            match line.strip_prefix("$ ") {
                Some(command) => examples.push(Example { command, shown: Vec::new() }),
                None => examples.last_mut().unwrap().shown.push(line),
            }
        }
    }
    examples
}

/// Spaces at the end of a line are ignored, since editors remove them from the page.
fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([], _) => printed.is_empty(),
        (["...", rest @ ..], _) => (0..=printed.len()).any(|skip| matches(rest, &printed[skip..])),
        ([_, ..], []) => false,
        ([line, rest @ ..], [first, others @ ..]) => {
            line.trim_end() == first.trim_end() && matches(rest, others)
        }
    }
}

fn folder_with_examples() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("examples")).unwrap();
    for path in files_under(&Path::new(REPOSITORY).join("examples")) {
        fs::copy(&path, folder.path("examples").join(path.file_name().unwrap())).unwrap();
    }
    folder
}

fn check(folder: &Folder, page: &Path, Example { command, shown }: &Example) {
    // A hundred million trials take too long in a debug build.
    let quick = command.replace("-n 1e8", "-n 1e4");
    let script = format!("dice() {{ \"$DICE\" \"$@\"; }}; exec 2>&1; {quick}");
    let output = folder.shell(&script).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let is_true = if shown.is_empty() {
        output.status.success()
    } else {
        matches(shown, &printed.lines().collect::<Vec<_>>())
    };
    assert!(is_true, "{}\n$ {command}\n{printed}({})", page.display(), output.status);
}

#[test]
fn every_console_example_prints_what_the_page_shows() {
    let docs = Path::new(REPOSITORY).join("docs");
    let mut pages = files_under(&docs);
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.push(Path::new(REPOSITORY).join("README.md"));

    let (mut ran, mut compared, mut drawn) = (0, 0, Vec::new());
    for page in pages {
        let (text, folder) = (fs::read_to_string(&page).unwrap(), folder_with_examples());
        let examples = examples(&text);
        let prompts = text.lines().filter(|line| line.trim_start().starts_with("$ ")).count();
        assert_eq!(examples.len(), prompts, "{} has a command that is not run", page.display());
        for example in examples {
            check(&folder, &page, &example);
            ran += 1;
            compared += usize::from(!example.shown.is_empty());
        }
        for name in folder.names().into_iter().filter(|name| name.ends_with(".svg")) {
            let picture = fs::read(docs.join(&name)).unwrap();
            assert!(
                picture == folder.read(&name),
                "docs/{name} is out of date; {} has its command",
                page.display()
            );
            drawn.push(docs.join(name));
        }
    }
    let mut pictures = files_under(&docs);
    pictures.retain(|path| path.extension().is_some_and(|extension| extension == "svg"));
    assert!(!drawn.is_empty() && pictures.iter().all(|picture| drawn.contains(picture)));
    assert!(ran >= 12 && compared >= 10, "only {ran} ran, and {compared} were compared");
}

#[test]
fn only_an_ellipsis_lets_lines_differ() {
    assert!(matches(&["a", "...", "d"], &["a", "b", "c", "d"]));
    assert!(!matches(&["a", "...", "c"], &["a", "b", "c", "d"]));
    assert!(!matches(&["a"], &["a", "b"]) && !matches(&["a", "b"], &["a"]));
}
