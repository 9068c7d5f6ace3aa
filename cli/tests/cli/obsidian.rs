//! Notes whose inline rolls are also read by Obsidian's Dice Roller plugin.

use crate::*;

const NOTE: &str = r"Flags: `dice: 1d20+2|nodice`, `dice: 3d6|text(Roll $ me)|form`.

Other notes: `dice: [[Loot^gems]]`, `dice: 2d[[Loot#Gems]]|line`, `dice: 1d4+1[[Loot^gems]]`.

Tags: `dice: #monster`, `dice: 3d#npc/town|link`, `dice: #spell|-`.

| Roll | Table |
|---|---|
| `dice: 2d6\|avg` | `dice: [[Loot^gems]]\|Name` |
";

#[test]
fn flags_links_and_tags_are_skipped() {
    let folder = Folder::new();
    let ran = folder.write("a.md", NOTE).run("check a.md");
    assert_eq!((ran.status, ran.err.contains("a.md:")), (Some(0), false), "{ran:?}");
    folder.run("fmt a.md").ok();
    assert_eq!(folder.read("a.md"), NOTE.replace("1d20+2|", "1d20 + 2|").as_bytes());
}

#[test]
fn the_roll_is_checked_after_each_prefix_and_before_its_flags() {
    for code in ["dice: d0|nodice", "dice+: d0", "dice-: d0", "dice-mod: d0|form", "dice: 6#d0"] {
        Folder::new().write("a.md", format!("`{code}`\n")).run("check a.md").fails(1, "bad-die");
    }
}

#[test]
fn formatting_leaves_the_plugins_own_notation() {
    let note = "`dice: 1d[3,5]` `dice: 2d[1-4]` `dice:1d6[fire]` `dice: 3d6>=5` `dice: 1d6x2`\n";
    let folder = Folder::new();
    folder.write("a.md", note).run("fmt a.md").ok();
    assert_eq!(String::from_utf8(folder.read("a.md")).unwrap(), note);
}
