//! Deep and long input of every shape, through every command and the server. Each is long enough
//! that quadratic work would stall the test.

use serde_json::json;

use crate::lsp::{Editor, at};
use crate::*;

const LEN: usize = 20_000;

fn numbered(line: impl Fn(usize) -> String) -> String {
    (1..LEN / 4).map(line).collect()
}

/// Runs the text through everything, and returns what went to standard error.
fn through_everything(text: &str) -> [Ran; 5] {
    let mut editor = Editor::plain();
    editor.open(text);
    let mut params = at(0, 2);
    params["range"] =
        json!({ "start": params["position"], "end": { "line": LEN, "character": 0 } });
    params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
    for method in ["hover", "completion", "semanticTokens/full", "formatting"] {
        let reply = editor.ask(&format!("textDocument/{method}"), params.clone());
        assert!(reply.get("result").is_some(), "{text:.40}: {reply}");
    }
    let folder = Folder::new();
    folder.write("a.dice", text);
    ["roll -f", "sim -n 3 -f", "odds -f", "check", "fmt"]
        .map(|command| folder.run(&format!("{command} a.dice")))
}

#[test]
fn long_programs_run() {
    let programs = [
        "d1+".repeat(LEN) + "1",
        "1*".repeat(LEN) + "1",
        "1>0 and ".repeat(LEN) + "1>0",
        "d1".to_owned() + &"-L".repeat(LEN),
        "d1".to_owned() + &"[é]".repeat(LEN),
        "max(".to_owned() + &"d1,".repeat(LEN) + "1)",
        "d{".to_owned() + &"1,".repeat(LEN) + "2}",
        numbered(|n| format!("input @in{n} = 1; let @a{n} = d2; out {n}: @a{n} + @in{n}\n")),
    ];
    for text in programs {
        for ran in through_everything(&text) {
            assert_eq!(ran.status, Some(0), "{text:.40}: {:.400}", ran.err);
        }
    }
}

#[test]
fn deep_programs_and_floods_of_errors_are_refused_by_name() {
    let defs = |body: fn(usize) -> String| {
        format!(
            "def @f0 = 1\n{}@f{}",
            numbered(|n| format!("def @f{n} = {}\n", body(n - 1))),
            LEN / 4 - 1
        )
    };
    let refused = [
        ("(".repeat(LEN), "limit of 256 levels"),
        ("{".repeat(LEN) + "d6" + &"}".repeat(LEN), "limit of 256 levels"),
        ("-".repeat(LEN) + "1", "limit of 256 levels"),
        ("1^".repeat(LEN) + "1", "limit of 256 levels"),
        ("if d6 > 3 then 1 else ".repeat(LEN) + "0", "limit of 256 levels"),
        (defs(|n| format!("@f{n}")), "limit of 256 levels"),
        ("d6".to_owned() + &"r".repeat(10 * LEN), "second modifier"),
        ("é$;".repeat(LEN), "limit of 1000 errors"),
        (numbered(|n| format!("@a{n};")), "limit of 1000 errors"),
        (" ".repeat(4 << 20) + "1", "limit of 4194304 bytes"),
    ];
    for (text, cause) in refused {
        for ran in through_everything(&text) {
            assert!(
                ran.status == Some(1) && ran.err.contains(cause),
                "{text:.40}: {:.400}",
                ran.err
            );
            assert!(ran.err.len() < 20_000);
        }
    }
}

#[test]
fn the_rolls_of_a_document_share_one_limit() {
    let defs = (1..30).map(|n| format!("def @f{n} = @f{0} + @f{0}\n", n - 1)).collect::<String>();
    let block = format!("```dice\ndef @f0 = 1\n{defs}@f29\n```\n");
    Folder::new()
        .write("a.md", block.repeat(1000))
        .run("check a.md")
        .fails(1, "together, the rolls");
}
