//! `dice translate`

use serde_json::json;

use crate::*;

#[test]
fn a_roll_or_a_file_is_printed_in_standard() {
    assert_eq!(dice("translate --from roll20 --to standard /r~3d6>4").ok(), "3d6>=4\n");
    let printed = dice("translate --from avrae --format json 1d20~adv").json();
    assert_eq!(printed, [json!({ "dialect": "standard", "source": "2d20kh1" })]);

    let folder = Folder::new();
    for ending in ["\n", "\r\n", "\r"] {
        folder.write("a.dice", "dialect foundry\nhit: 1d20r1+@mods.str\n".replace('\n', ending));
        let printed = folder.run("translate -f a.dice --set mods.str=3").ok();
        assert_eq!(printed, "input @mods_str = 3\nhit: 1d20ro1 + @mods_str\n");
    }
}

#[test]
fn what_cannot_be_translated_is_named() {
    dice("translate --from avrae 3d6kh1kl1").fails(1, "`kh1kl1` cannot be translated");
    dice("translate --from roll20 1d20+").fails(1, "missing-operand");
    dice("translate --from standard --to roll20 3d6").fails(2, "standard");
}

#[test]
fn attributes_and_prompts_are_set_by_their_names() {
    let roll = "--dialect roll20 --faces 4 1d6+@{selected|dex-mod}+?{To~hit|1}";
    let printed = dice(&format!("{roll} --set selected.dex-mod=2 --set To~hit=10")).ok();
    assert!(printed.ends_with("= 16\n"), "{printed}");
    dice(roll).fails(1, "`@selected.dex-mod`");
}
