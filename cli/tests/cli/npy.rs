//! The header of a `.npy` file, which `np.load` reads only up to 10,000 bytes.

use crate::*;

/// The version, the header and what went to standard error.
fn header(outputs: &[String]) -> (u8, String, String) {
    let folder = Folder::new();
    let ran = folder.write("a.dice", outputs.join("\n")).run("sim -n 3 --samples a.npy -f a.dice");
    let file = folder.read("a.npy");
    let len = u32::from_le_bytes(file[8..12].try_into().unwrap()) as usize;
    assert!(file.starts_with(b"\x93NUMPY") && (12 + len).is_multiple_of(64));
    (file[6], String::from_utf8(file[12..12 + len].into()).unwrap(), ran.err)
}

#[test]
fn hundreds_of_ordinary_names_fit() {
    let (version, ascii, note) = header(&vec!["2d20kh1 + 7 >= 15".into(); 250]);
    assert!(version == 2 && ascii.len() <= 10_000 && note.is_empty());
    assert!(ascii.starts_with("{'descr': [('2d20kh1 + 7 >= 15','|b1'),('2d20kh1 + 7 >= 15_2',"));

    let labels: Vec<_> = (0..150).map(|n| format!("урон от огненного шара {n}: 8d6")).collect();
    let (version, cyrillic, note) = header(&labels);
    assert!(version == 3 && cyrillic.len() <= 10_000 && note.is_empty());
    assert!(cyrillic.contains("('урон от огненного шара 149','<i8')]"));
}

#[test]
fn a_name_stays_text() {
    let (_, header, _) = header(&["d6 [it's \\ \u{1b}\n\u{2028}.] + 1".into(), "d4".into()]);
    assert!(header.contains(r"[('d6 [it\'s \\ \u001b\u000a\u2028.] + 1','<i8'),"), "{header}");
}

#[test]
fn a_header_that_cannot_fit_comes_with_the_way_to_load_it() {
    let (_, header, note) = header(&vec!["2d20kh1 + 7 >= 15".into(); 400]);
    assert!(note.contains(&format!("max_header_size={})", header.len())), "{note}");
}
