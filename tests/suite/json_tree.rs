//! The `sides` and the `tree` in the JSON of a roll.

use dicevm_harness::json_tree::draws_the_text;
use serde_json::{Value as Json, json};

use crate::common::{cases, compile, options};

fn output(source: &str, faces: &[i64]) -> Json {
    let roll = compile(source).replay(faces).roll().unwrap();
    serde_json::to_value(roll).unwrap()["outputs"][0].take()
}

fn seeded(source: &str) -> Json {
    // Through text, so that it has to be shallow enough for a parser.
    let text = serde_json::to_string(&compile(source).roller(1).roll().unwrap()).unwrap();
    serde_json::from_str::<Json>(&text).unwrap()["outputs"][0].take()
}

fn sides(output: Json) -> Json {
    output["terms"].as_array().unwrap().iter().map(|term| term["sides"].clone()).collect()
}

#[test]
fn every_case_can_be_drawn_from_its_tree() {
    let files = [
        "avrae",
        "classic",
        "d7",
        "foundry",
        "games-replay",
        "generated",
        "jobs",
        "roll20",
        "rollem",
        "rpg-dice-roller",
        "rpgdice-engine",
        "typed",
    ];
    let mut drawn = 0;
    for case in files.into_iter().flat_map(cases) {
        let source = case["notation"].as_str().or(case["program"].as_str()).unwrap();
        if let Ok(roll) = options(&case).compile(source).and_then(|one| one.roller(7).roll()) {
            assert_eq!(draws_the_text(&roll), roll.lines().len(), "{source}");
            drawn += 1;
        }
    }
    assert!(drawn > 1500, "{drawn}");
}

#[test]
fn a_term_has_its_sides_or_its_faces() {
    assert_eq!(sides(seeded("2d8 + d% + d(2*6) + 0d4")), json!([8, 100, 12, 4]));
    assert_eq!(sides(seeded("4dF + d{5, 1..2:2}")), json!([[-1, 0, 1], [5, 1, 1, 2, 2]]));
    assert_eq!(sides(seeded("dialect classic; d66"))[0].as_array().unwrap()[5..7], [16, 21]);
    assert_eq!(
        sides(seeded("input @n = 9; deal(2, d(@n)) + deal(1, d{3, 4})")),
        json!([9, [3, 4]])
    );
    // Each of these is known only as the roll runs, and the last two are shown after both are rolled.
    assert_eq!(sides(output("2#d(d6)", &[3, 1, 5, 1])), json!([6, 3, 6, 5]));
    assert_eq!(sides(seeded("input @n = 7; {d(@n) + d(@n + 1)}kh1")), json!([7, 8]));
}

#[test]
fn a_tree_has_operators_dropped_members_and_descriptions() {
    let die = |face: i64| json!([{ "value": face, "flags": [], "history": [face] }]);
    let expected = json!({ "type": "operation", "operators": ["-"], "children": [
        { "type": "group", "notation": "{d8 [fire], 3}kh1", "description": "best", "children": [
            { "type": "member", "value": 2, "flags": ["dropped"], "children": [
                { "type": "term", "notation": "d8", "sides": 8, "dice": die(2), "description": "fire" },
            ] },
            { "type": "member", "value": 3, "flags": [], "children": [
                { "type": "constant", "value": 3 },
            ] },
        ] },
        { "type": "name", "name": "cover", "value": 1, "description": "wall" },
    ] });
    let source = "input @cover = 1; {d8 [fire], 3}kh1 [best] - @cover [wall]";
    assert_eq!(output(source, &[2])["tree"], expected);

    let table = output("table(d6, 1..2: 0, 3..5: 1, else: 2)", &[4]);
    assert_eq!(table["tree"]["row"], "3..5");
    let highest = output("input @n = 1; highest(2d6, @n)", &[4, 5]);
    assert_eq!(highest["tree"]["children"][1]["value"], 1);
}

#[test]
fn what_is_too_deep_or_too_large_is_null() {
    let nested = |depth| seeded(&format!("{}d6{}", "(".repeat(depth), ")".repeat(depth)));
    assert!(nested(59)["tree"].is_object() && nested(60)["tree"].is_null());

    let described = |turns| seeded(&format!("{turns}#(1 [{}])", "a".repeat(1 << 20)));
    assert!(described(15)["tree"].is_object() && described(16)["tree"].is_null());

    let vast = seeded("d{1..4000000000} + d6");
    assert_eq!((&vast["tree"], sides(vast.clone())), (&Json::Null, json!([null, 6])));
}
