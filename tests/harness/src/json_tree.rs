//! Draws a roll from the `tree` of its JSON alone, as a bot would, and compares that with its text.

use dicevm::{Flag, Roll};
use dicevm_compiler::text::quoted;
use serde_json::Value as Json;

const FLAGS: [Flag; 16] = {
    use Flag::*;
    [
        Raised,
        Lowered,
        Exploded,
        Penetrated,
        Compounded,
        CompoundedPenetrated,
        Imploded,
        Rerolled,
        RerolledOnce,
        Unique,
        UniqueOnce,
        Dropped,
        Success,
        Failure,
        CriticalSuccess,
        CriticalFailure,
    ]
};

/// Asserts that each line's tree holds its terms and gives its working. Returns how many lines had
/// a tree.
pub fn draws_the_text(roll: &Roll) -> usize {
    let json = serde_json::to_value(roll).unwrap();
    let lines = ["outputs", "lets", "vars"].into_iter().flat_map(|key| list(&json[key]));
    let with_trees: Vec<_> = lines.filter(|line| !line["tree"].is_null()).collect();
    for line in &with_trees {
        let mut terms = Vec::new();
        collect_terms(&line["tree"], &mut terms);
        assert_eq!(terms.len(), list(&line["terms"]).len(), "{line}");
        for (node, term) in terms.iter().zip(list(&line["terms"])) {
            assert!(
                ["notation", "sides", "dice"].iter().all(|key| node[key] == term[key]),
                "{line}"
            );
            assert!(term["description"].is_null() || node["description"] == term["description"]);
        }
        // The text has its own ways with Fudge dice, and with the 36 sums of `d666`.
        let is_plain = |term: &&Json| term["sides"][0] != -1 && list(&term["sides"]).len() != 36;
        if terms.iter().all(is_plain) {
            let (printed, drawn) = (text(&line["text"]), draw(&line["tree"]));
            assert!(
                has_working(printed, &drawn),
                "the tree gives {drawn}\nand the text is {printed}"
            );
        }
    }
    with_trees.len()
}

/// Stands for what the text may spell otherwise than the source, or leave out.
const ANYTHING: char = '\u{f8ff}';

/// Whether the pieces of the working are in the line, between its heading and its total.
fn has_working(line: &str, working: &str) -> bool {
    [" = ", " → "].iter().any(|end| {
        let mut rest = line;
        format!(": {working}{end}")
            .split(ANYTHING)
            .all(|piece| rest.split_once(piece).map(|(_, after)| rest = after).is_some())
    })
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

fn collect_terms<'a>(node: &'a Json, terms: &mut Vec<&'a Json>) {
    list(&node["children"]).iter().for_each(|child| collect_terms(child, terms));
    if node["type"] == "term" {
        terms.push(node);
    }
}

fn value(json: &Json) -> String {
    match json {
        Json::String(text) => quoted(text),
        Json::Number(number) if number.is_f64() => number.as_f64().unwrap().to_string(),
        other => other.to_string(),
    }
}

fn flags(entry: &Json) -> String {
    let symbol = |name: &Json| {
        let is_named = |flag: &&Flag| serde_json::to_value(flag).unwrap() == *name;
        FLAGS.iter().find(is_named).unwrap().symbol()
    };
    list(&entry["flags"]).iter().map(symbol).collect()
}

fn dice(node: &Json) -> String {
    let dice: Vec<_> =
        list(&node["dice"]).iter().map(|die| value(&die["value"]) + &flags(die)).collect();
    format!("[{}]", dice.join(", "))
}

/// The text leaves out a name that a query reads as its argument, as in `highest(4d6, @n)`.
fn draw_argument(node: &Json) -> String {
    let has_name = node.to_string().contains(r#""type":"name""#);
    if has_name { ANYTHING.into() } else { draw(node) }
}

fn draw(node: &Json) -> String {
    let nodes = list(&node["children"]);
    let children: Vec<_> = nodes.iter().map(draw).collect();
    let (last, earlier) = children.split_last().map_or(("", &[][..]), |(last, rest)| (last, rest));
    let name = node["name"].as_str().unwrap_or_default();
    match text(&node["type"]) {
        "constant" => value(&node["value"]),
        "name" if node["dice"].is_null() => value(&node["value"]),
        "name" | "term" => dice(node),
        "operation" => {
            let links = list(&node["operators"]).iter().map(text).zip(&nodes[1..]);
            links.fold(children[0].clone(), |so_far, (operator, operand)| match operator {
                "and" | "or" => format!("{so_far} {operator} {}", draw(operand)),
                ">>" | "<<" => format!("{so_far}{operator}{}", draw_argument(operand)),
                _ => format!("{so_far}{operator}{}", draw(operand)),
            })
        }
        "prefix" => text(&node["operator"]).replace("not", "not ") + last,
        "brackets" => format!("({last})"),
        "group" => {
            let arguments = nodes.iter().take_while(|child| child["type"] != "member").count();
            format!("{{{}}}", children[arguments..].join(", "))
        }
        "member" if flags(node).is_empty() => last.into(),
        "member" => format!("({last}){}", flags(node)),
        "function"
            if matches!(name, "count" | "highest" | "lowest" | "nth") && nodes.len() == 2 =>
        {
            format!("{name}({},{})", children[0], draw_argument(&nodes[1]))
        }
        "function" if node["dice"].is_null() => format!("{name}({})", children.join(",")),
        "function" => format!("{name}({})→{}", children.join(","), dice(node)),
        "call" if earlier.is_empty() => format!("@{name}{ANYTHING}→({last})"),
        "call" => format!("@{name}({})→({last})", earlier.join(",")),
        "if" if node["condition"] == true => format!("if {} then {last}", children[0]),
        "if" => format!("if {} then … else {last}", children[0]),
        "table" => format!("table({}, {ANYTHING}: {last})", children[0]),
        "repeat" => last.into(),
        "map" => format!("map({}, @{name} => {last})", children[0]),
        "turns" => format!("({})", children.join("; ")),
        "block" => {
            let parts: Vec<_> = children.iter().map(|child| format!("{ANYTHING}{child}")).collect();
            parts.concat() + &ANYTHING.to_string()
        }
        "let" => format!("let @{name}={last}"),
        "var" => format!("var @{name}={last} → {}", value(&node["value"])),
        "skipped" => "…".into(),
        other => panic!("no node has the type {other}"),
    }
}
