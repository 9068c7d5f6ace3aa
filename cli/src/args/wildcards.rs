//! `*` and `?` in the names of files, which the shells of Windows leave to each program.

use std::path::PathBuf;

use glob::{MatchOptions, glob_with};

/// The files that a name matches, in order. If there are none it stays, to be reported as missing.
pub fn expand(name: PathBuf) -> Vec<PathBuf> {
    let Some(pattern) = name.to_str().filter(|name| name.contains(['*', '?'])) else {
        return vec![name];
    };
    // On Windows a square bracket is an ordinary character, and case does not matter.
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    let matches = glob_with(&pattern.replace('[', "[[]"), options).into_iter().flatten();
    let found: Vec<_> =
        matches.map(|found| found.unwrap_or_else(|unreadable| unreadable.path().into())).collect();
    if found.is_empty() { vec![name] } else { found }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stars_and_question_marks_match() {
        let folder = tempfile::TempDir::new().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["shard-2.json", "SHARD-1.json", "shard-10.json", "a[1].json", "a1.json"] {
            std::fs::write(path(name), "").unwrap();
        }
        let expanded = |name| expand(path(name));
        assert_eq!(expanded("shard-?.json"), ["SHARD-1.json", "shard-2.json"].map(path));
        assert_eq!(expanded("shard-*.json").len(), 3);
        assert_eq!(expanded("a[1].*"), [path("a[1].json")]);
        assert_eq!(expanded("none-*.json"), [path("none-*.json")]);
    }
}
