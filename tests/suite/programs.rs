//! Corners of the language that the shared cases leave out.

use dicevm::{Dialect, Options, Value};

use crate::common::*;

#[track_caller]
fn check(cases: &[(&str, &[i64], &str)]) {
    let wrong = cases
        .iter()
        .map(|&(source, faces, ending)| (replay(source, faces), ending))
        .filter(|(text, ending)| !text.ends_with(ending));
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn where_we_differ_from_rpg_dice_roller() {
    check(&[
        ("1dF^2", &[-1], "[-1]^2 = 1"),
        ("(1-1)d6", &[], "[] = 0"),
        ("d6min6!!", &[2, 3], "[9^!!] = 9"),
        ("{{d6, d6}kh1, 2}kl1", &[1, 5], "{({([1])d, [5]})d, 2} = 2"),
        ("  4d6+2 [fire] ", &[1, 1, 1, 1], "4d6+2 [fire]: [1, 1, 1, 1]+2 = 6"),
        ("2^-1^2", &[], "= 0.5"),
        ("1%0.1", &[], "= 0"),
        ("0*-1.5", &[], "= 0"),
        ("floor(9007199254740993/1)", &[], "= 9007199254740993"),
    ]);
}

#[test]
fn spellings() {
    check(&[
        ("4dk3", &[1, 2, 3, 4], "= 9"),
        ("4d(k3)", &[1, 2, 3, 4], "= 9"),
        ("d6r-1", &[1, 4], "[4r]-1 = 3"),
        ("2d20c19", &[19, 3], "[19**, 3] = 22"),
        ("2s6", &[1, 6, 2], "[1__, 8!!] = 9"),
        ("2d6(3)", &[1, 2], "[1, 2]*(3) = 9"),
        ("(d4)(d6)", &[2, 3], "= 6"),
        ("4d6k(1+1)", &[1, 2, 3, 4], "= 7"),
        ("2d6ei", &[6, 1, 1, 3], "[7!!, -2i] = 5"),
        ("2d6!i", &[6, 1, 1, 3], "[6!, 1, -2i] = 5"),
        ("2d6min2daro", &[1, 1, 1, 2], "[2^, 2^, 2^, 2] = 8"),
        ("{d6e6, 1}", &[6, 2], "= 9"),
        ("max((d6e6,1), 1)", &[6, 6], "= 12"),
        ("d6 x 2x3", &[2], "= 12"),
        ("2*4d6-L", &[2, 3, 4, 5], "2*[2, 3, 4, 5]-2 = 26"),
        ("3d6d1-L", &[1, 3, 5], "= 5"),
        ("4\u{200b}d6\u{200b}kh3\u{a0}+\u{2003}1", &[1, 2, 3, 4], "= 10"),
        ("｛２ｄ６，４｝ｋｈ１　［火］", &[1, 2], "= 4"),
        ("FLOOR(7 ÷ 2) ≠ 3", &[], "= false"),
        ("d6=2.5", &[2], "= 0"),
        ("d6<>2.5", &[2], "= 1"),
        ("2d6>=(d4/2)", &[3, 1, 2], "[1, 2*] = 1"),
    ]);
}

#[test]
fn dialects() {
    check(&[
        ("dialect rollem; 4d6", &[2, 6, 1, 5], "[6, 5, 2, 1] = 14"),
        ("dialect rollem; 3dF", &[-1, 1, 0], "[+, 0, -] = 0"),
        ("dialect rollem; 2d6+2d8++1", &[1, 1, 1, 1], "= 8"),
        ("dialect rollem; 2d6+3++1", &[1, 1], "= 7"),
        ("dialect rollem; 2d6+2d4<<1", &[1, 2, 1, 1], "= 3"),
        ("dialect rollem; 2d6-d4<<1", &[1, 2, 3], "= 2"),
        ("dialect rollem; 3d6*2>>7", &[3, 4, 5], "= 2"),
        ("dialect rollem; 3d6/2>>2.5", &[3, 4, 5], "= 1"),
        ("dialect rollem; 3d6>>4+1", &[4, 5, 6], "= 2"),
        ("dialect rollem; B2>>2", &[4, 5], "= 1"),
        ("dialect rollem; d20+5 xbow, in melee", &[3], "d20+5 xbow, in melee: [3]+5 = 8"),
        ("dialect d7; 3d6kh2", &[3, 3, 3], "[3, 3, 3d] = 6"),
        ("dialect d7; -7/2", &[], "= -4"),
        ("dialect classic; 2d66", &[1, 2, 6, 5], "[12, 65] = 77"),
        ("dialect classic; d666", &[1, 2, 6], "[3 (check 6)] = 3"),
    ]);
    let file_wins =
        Options::new().dialect(Dialect::Rollem).compile("dialect standard\n2d6>3").unwrap();
    assert_eq!(file_wins.replay([4, 5]).roll().unwrap().outputs()[0].total(), &Value::Integer(2));
}

#[test]
fn statements() {
    check(&[
        ("let @a = d6; @a - @a", &[4], "@a: [4] = 4\n@a - @a: 4-4 = 0"),
        ("def @a = d6; @a - @a", &[4, 1], "@a→([4])-@a→([1]) = 3"),
        ("def @f(@x) = @x * @x; @f(@f(d6))", &[2], "= 16"),
        ("def @best(@p) = highest(@p); @best(2d6) + @best({1.5, 1})", &[2, 5], "= 6.5"),
        ("in cover: d20\nif-else: 2", &[7], "in cover: [7] = 7\nif-else: 2 = 2"),
        ("let @été = 2\n@été *\n  3", &[], "= 6"),
        ("if d6 > 3\nthen 1\n\n// or\nelse 2", &[1], "if [1]>3 then … else 2 = 2"),
        ("d6 > 3\nor d6 > 3", &[5], "[5]>3 or … = true"),
        ("d6 > 3 and (if d2 == 1 then 1 > 0 else 0 > 1)", &[5, 2], "= false"),
        ("if 1 > 2 then 1/0 else 3", &[], "= 3"),
        ("(d6 > 3) + (d6 > 3)", &[4, 5], "= 2"),
        ("(d2)d(d4)kh(d2)>=(d2)", &[2, 3, 1, 2, 3, 1], "[3*, 1d] = 1"),
        ("let @p = 4d6d1; count(@p) * 100 + nth(@p, 3) * 10 + nth(@p, 4)", &[1, 2, 3, 4], "= 320"),
        ("let @p = 3d6>=5; @p + sum(@p)", &[5, 6, 1], "= 14"),
        ("count(3d6, >= d6)", &[1, 4, 5, 5], "= 1"),
        ("highest(0d6) + lowest(2d6, 9)", &[2, 3], "= 5"),
        ("sum(if d2 == 1 then 2d6 else 2d6max2.5)", &[2, 1, 6], "= 3.5"),
        ("repeat(d2, d6/4)", &[2, 1, 2], "([1]/4; [2]/4) = [0.25, 0.5]"),
        ("repeat(0, d6)", &[], "= []"),
        ("let @n = d6; {2d6+@n}kh1", &[6, 1, 2], "{[1d, 2]+6} = 8"),
        ("{2d6max2.5+d4}kh2", &[6, 1, 2], "{[2.5v, 1d]+[2]} = 4.5"),
        ("order reroll, explode; d6r!", &[1, 6, 1], "[6r!, 1] = 7"),
        ("order written; 3d6kh2r<3", &[1, 2, 5, 6], "[1d, 6r, 5] = 11"),
    ]);
}

#[test]
fn inputs_are_run_time_slots() {
    let program =
        Options::new().input("str", 3).compile("input @level = -2; @str * 10 + @level").unwrap();
    assert_eq!(program.inputs().collect::<Vec<_>>(), [("level", -2), ("str", 3)]);
    let mut roller = program.with_input("@level", 1).unwrap().roller(1);
    assert_eq!(roller.total().unwrap(), &Value::Integer(31));
    roller.set_input("str", 5).unwrap();
    assert_eq!(roller.roll().unwrap().outputs()[0].total(), &Value::Integer(51));
    assert!(roller.set_input("dex", 1).is_err());
    assert!(Options::new().input("a", 1).compile("let @a = 2; @a").is_err());
}

#[test]
fn only_changes_what_is_reported_and_not_what_is_rolled() {
    let source = "def @r = 2d20; a: @r; b: @r; c: 3#d6";
    let all = compile(source).roller(1).roll().unwrap();
    let only = Options::new().only("b").compile(source).unwrap().roller(1).roll().unwrap();
    assert_eq!((only.outputs(), only.faces()), (&all.outputs()[1..2], all.faces()));
}

#[test]
fn terms_carry_their_descriptions_and_histories() {
    let roll =
        compile("(d2)d6r [fire] + d4 /* cold */ # both").replay([1, 1, 5, 2]).roll().unwrap();
    let terms = roll.outputs()[0]
        .terms()
        .iter()
        .map(|term| (term.notation(), term.description(), term.dice()[0].history()));
    assert_eq!(
        terms.collect::<Vec<_>>(),
        [("d2", None, &[1][..]), ("(d2)d6r", Some("fire"), &[1, 5]), ("d4", Some("cold"), &[2])]
    );
}
