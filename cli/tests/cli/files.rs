use std::io::Write;

use crate::*;

const ROLL: &str = "roll --seed 3 --format json -f";

#[test]
fn a_file_saved_another_way_rolls_the_same() {
    let source = format!("{ATTACK}2d6 + // é\n  3\n");
    let folder = Folder::new();
    let expected = folder.write("a.dice", &source).run(&format!("{ROLL} a.dice")).ok();
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{source}").encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    let texts = [
        format!("\u{feff}{source}"),
        source.replace('\n', "\r\n"),
        source.replace('\n', "\r"),
        source.trim_end().into(),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        assert_eq!(folder.write("a.dice", bytes).run(&format!("{ROLL} a.dice")).ok(), expected);
    }
    let mut child = folder.command(&format!("{ROLL} -")).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).ok(), expected);
}

#[test]
fn another_encoding_is_named() {
    let cases: [(&[u8], &str); 5] = [
        (b"d6\nd6 [\xe9p\xe9e]", "line 2, column 5"),
        (b"d\x006\x00", "UTF-16 with no byte order mark"),
        (b"\xff\xfe\0\0d\0\0\0", "UTF-32"),
        (b"\xff\xfed\x006", "cut short"),
        (b"{\\rtf1 d6}", "RTF"),
    ];
    for (bytes, cause) in cases {
        Folder::new().write("a.dice", bytes).run("-f a.dice").fails(1, cause);
    }
}

#[test]
fn a_compiled_file_stands_in_for_its_source() {
    let folder = Folder::new();
    folder.write("a.dice", ATTACK).run("compile -f a.dice -o a.dicec").ok();
    for command in
        [ROLL, "sim -n 1000 --seed 1 --set ac=10,20 --only damage --format json -f", "disasm -f"]
    {
        assert_eq!(
            folder.run(&format!("{command} a.dicec")).ok(),
            folder.run(&format!("{command} a.dice")).ok()
        );
    }
    let bytes = folder.read("a.dicec");
    folder.write("a.dicec", &bytes[..40]).run("-f a.dicec").fails(1, "truncated");
    folder.write("a.dicec", "4d6").run("-f a.dicec").fails(1, "not a compiled dice file");
}

#[test]
fn compile_loses_no_file() {
    let folder = Folder::new();
    folder.write("source", "d6").write("a.dicec", "old");
    folder.run("compile d6+ -o a.dicec").fails(1, "missing-operand");
    folder.run("compile -f source -o source").fails(2, "is the source");
    folder.run("compile d6 -o gone/a.dicec").fails(1, "cannot be written");
    assert_eq!(
        (folder.read("a.dicec"), folder.read("source"), folder.names().len()),
        (b"old".into(), b"d6".into(), 2)
    );
}

#[test]
fn fmt_keeps_the_encoding_and_spares_broken_files() {
    let utf16 = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let folder = Folder::new();
    folder
        .write("a.dice", utf16("d6+1 // é\r\n"))
        .write("bad.dice", "1+1\n2d6+")
        .write("good.dice", ATTACK);
    let checked = folder.run("fmt --check a.dice good.dice");
    assert_eq!((checked.status, checked.out.as_str()), (Some(1), "a.dice is not formatted\n"));
    assert_eq!(folder.read("a.dice"), utf16("d6+1 // é\r\n"));
    folder.run("fmt bad.dice a.dice").fails(1, "left as it is");
    assert_eq!(
        (folder.read("a.dice"), folder.read("bad.dice")),
        (utf16("d6 + 1 // é\r\n"), b"1+1\n2d6+".into())
    );
    assert_eq!(folder.run("fmt --check a.dice good.dice").ok(), "");
}

#[test]
fn every_command_has_examples_and_completions() {
    let script = dice("completions bash").ok();
    for command in
        ["roll", "sim", "odds", "check", "fmt", "compile", "disasm", "merge", "lsp", "completions"]
    {
        assert!(
            dice(&format!("{command} --help")).ok().contains(&format!("dice {command}"))
                && script.contains(command)
        );
        assert!(dice(&format!("help {command}")).ok().contains("Examples:"), "{command}");
    }
}
