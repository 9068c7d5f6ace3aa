//! What translations look like. The harness checks that they keep the odds.

use dicevm::Options;

#[test]
fn translations_and_refusals() {
    let sources = [
        "4d6kh3 # stays as it is",
        "dialect roll20; /r 3d6>4f1 to hit",
        "dialect roll20; 2d6ro<2+@{selected|str-mod}+?{Bonus|1}",
        "dialect roll20; @{ranged}+?{Range|1}",
        "dialect roll20; {3d20+5}>21",
        "dialect roll20; [[1d4]]d6!>5[fire]",
        "dialect roll20; 8d6r2r4r6",
        "dialect roll20; round(1d6/2)%3",
        "dialect roll20; 5d6mt3",
        "dialect foundry; [[/r 4d6r1kh3 + @abilities.str.mod]]{Stat}",
        "dialect foundry; 5d10x10cs>=8",
        "dialect foundry; 4d6kh3dl1",
        "dialect foundry; 3d6even + 4dc",
        "dialect foundry; {4d6}kh",
        "dialect foundry; 5d10x2>=9",
        "dialect foundry; log2(1d8)",
        "dialect avrae; !r 1d20+5 adv",
        "dialect avrae; 4d6k3",
        "dialect avrae; 3d6>10",
        "dialect avrae; 1d6/2",
        "dialect avrae; !rr 6 4d6pl1",
        "dialect avrae; 3d6kh1kl1",
        "dialect avrae\n// The party.\nlet @roll = 1d%\nhit: @roll < 50\n",
        "dialect rollem; 4d6++2 fire damage",
        "dialect d7; 4d6rr1kh3/2",
        "dialect d7; {2d6+1d8-1}kh2",
        "dialect d7; {1d6-1d6}kh1",
        "dialect classic; 5xd66",
        "dialect roll20; 1d20+",
    ];
    let shown = sources.map(|source| {
        let result = Options::new().translate(source).unwrap_or_else(|error| {
            let first = &error.diagnostics()[0];
            format!("[{}] {}", first.code(), first.message())
        });
        format!("{}\n    {}\n", source.replace('\n', "⏎"), result.replace('\n', "⏎"))
    });
    insta::assert_snapshot!(shown.concat());
}
