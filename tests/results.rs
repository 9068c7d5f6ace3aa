//! The tree of results, as seen in the text and the terms that are drawn from it.

use dicevm::{D7Format, Options, Roll, compile};

fn replay(source: &str, faces: &[i64]) -> Roll {
    let mut replay = compile(source).unwrap().replay(faces);
    let roll = replay.roll().unwrap();
    replay.finish().unwrap();
    roll
}

/// The text of the last output, between its heading and its total.
fn working(source: &str, faces: &[i64]) -> String {
    let roll = replay(source, faces);
    let (_, rest) = roll.outputs().last().unwrap().text().split_once(": ").unwrap();
    rest.rsplit_once(" = ").unwrap().0.into()
}

/// Each term of the first output, and the values of its dice.
fn terms(source: &str, faces: &[i64]) -> Vec<String> {
    let roll = replay(source, faces);
    let show = |term: &dicevm::Term| {
        let values: Vec<_> = term.dice().iter().map(|die| die.value().to_string()).collect();
        format!("{} {}", term.notation(), values.join(","))
    };
    roll.outputs()[0].terms().iter().map(show).collect()
}

#[test]
fn each_use_of_a_def_shows_its_own_results() {
    let source = "def @f(@x) = @x+d6; @f(@f(d4))";
    assert_eq!(working(source, &[1, 2, 3]), "@f(@f([1])→(1+[2]))→(3+[3])");
    let source = "def @a = d6; def @b = @a; @b+@a+@b";
    assert_eq!(working(source, &[1, 2, 3]), "@b→(@a→([1]))+@a→([2])+@b→(@a→([3]))");
}

#[test]
fn a_def_that_folds_away_is_still_shown() {
    let source = "def @two = 1+1; def @four = @two*@two; def @k(@_) = @four; @four-@k(d6)";
    let four = "@four→(@two→(1+1)*@two→(1+1))";
    assert_eq!(working(source, &[5]), format!("{four}-@k([5])→({four})"));
}

#[test]
fn rolls_that_are_made_ahead_are_shown_in_their_places() {
    assert_eq!(working("let @n = 2; @n+2d6-L+@n+d4", &[5, 3, 1]), "2+[5, 3]-3+2+[1]");
    assert_eq!(working("let @n = 2; {@n+2d6+d8}kh2", &[5, 3, 7]), "{2+[5, 3d]+[7]}");
}

#[test]
fn only_what_ran_is_shown() {
    let source = "2#(if d6 > 3 and d4 > 1 or d8 > 4 then d10 else d12)";
    assert_eq!(
        working(source, &[4, 2, 9, 1, 1, 12]),
        "((if [4]>3 and [2]>1 or … then [9]); (if [1]>3 and … or [1]>4 then … else [12]))"
    );
}

#[test]
fn a_repeat_may_have_no_turns() {
    let source = "def @some = repeat(d2-1, d6); repeat(2, sum(if d2 > 1 then @some else @some))";
    assert_eq!(
        working(source, &[2, 1, 1, 2, 6]),
        "(sum(if [2]>1 then @some→(())); sum(if [1]>1 then … else @some→(([6]))))"
    );
}

#[test]
fn the_dice_of_an_argument_are_listed_and_not_shown() {
    let (source, faces) = ("let @n = 6; def @s = @n; (d2)d(@s)kh(d1)", [2, 1, 3, 4]);
    assert_eq!(working(source, &faces), "[3d, 4]");
    assert_eq!(terms(source, &faces), ["d2 2", "d1 1", "(d2)d(@s)kh(d1) 3,4"]);
}

#[test]
fn the_outermost_sort_orders_the_terms_inside_a_group() {
    let (source, faces) = ("def @p = 2d8; {{@p, 2d4}sd, 2d6}sa", [7, 2, 4, 1, 3, 1]);
    assert_eq!(working(source, &faces), "{[1, 3], {@p→([2, 7]), [1, 4]}}");
    assert_eq!(terms(source, &faces), ["2d6 1,3", "2d8 2,7", "2d4 1,4"]);
}

#[test]
fn a_hidden_output_leaves_nothing_in_the_others() {
    let source = "def @r = d20; a: 2#@r; b: @r; c: @r";
    let program = Options::new().only("b").compile(source).unwrap();
    assert_eq!(program.replay([1, 2, 3, 4]).roll().unwrap().to_string(), "b: @r→([3]) = 3");
}

#[test]
fn a_failed_roll_is_traced_and_leaves_nothing_in_the_next() {
    let mut replay = compile("2#(6/(d2-1))").unwrap().replay([2, 1, 2, 2]);
    let mut lines = Vec::new();
    let error = replay.trace(|line| lines.push(line.to_owned())).unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), "division-by-zero");
    assert!(lines.last().unwrap().starts_with("  1 - 1 = 0"), "{lines:?}");
    assert!(replay.roll().unwrap().to_string().ends_with("((6/([2]-1)); (6/([2]-1))) = [6, 6]"));
}

#[test]
fn a_roll_outlives_its_program_and_can_be_read_on_another_thread() {
    let roll = replay("2d6 [fire]", &[3, 4]);
    let undrawn = roll.clone();
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(roll.to_string(), "2d6 [fire]: [3, 4] = 7"));
    });
    assert_eq!(roll, undrawn);
    assert_ne!(roll.outputs(), replay("2d6 [fire]", &[4, 3]).outputs());
}

#[test]
fn text_that_would_pass_the_limit_is_refused_without_being_drawn() {
    // Each turn shows the name, which is one MiB long.
    let name = "a".repeat(1 << 20);
    let roll =
        |turns| compile(&format!("def @{name} = 1; {turns}#@{name}")).unwrap().roller(1).roll();
    let memory = allocation_counter::measure(|| {
        assert!(roll(318).is_ok());
        let error = roll(320).unwrap_err();
        assert!(error.to_string().contains("limit of 320 MiB"), "{error}");
        assert_eq!(error.diagnostics()[0].remedy(), Some("roll-totals"));
    });
    assert!(memory.bytes_max < 32 << 20);
}

#[test]
fn a_trace_does_not_keep_its_lines() {
    let (open, close) = ("1*(".repeat(100), ")".repeat(100));
    let program = compile(&format!("let @a = 1; 100#({open}@a{close})")).unwrap();
    let mut traced = 0;
    let memory = allocation_counter::measure(|| {
        program.roller(1).trace(|line| traced += line.len() as u64).unwrap();
    });
    assert!(memory.bytes_max < traced / 10, "{} of {traced}", memory.bytes_max);
}

#[test]
fn a_roll_and_its_text_take_few_allocations() {
    let mut roller = compile("4d6kh3+2").unwrap().roller(1);
    let mut roll = || assert!(!roller.roll().unwrap().outputs()[0].text().is_empty());
    roll();
    // The faces, the outputs, the text and the highlights.
    assert_eq!(allocation_counter::measure(roll).count_total, 4);
}

#[test]
fn in_d7s_list_a_tie_keeps_the_earlier_generation() {
    // The 3 that the 6 brings is shown before the other 3, and d7 lists it last.
    let program = compile("dialect d7; 2d6kh2!").unwrap();
    let roll = program.replay([6, 3, 3]).roll().unwrap();
    assert!(roll.to_string().ends_with("[6!, 3, 3d] = 9"), "{roll}");
    let object = serde_json::to_value(D7Format::new(&program).unwrap().object(&roll)).unwrap();
    let dice = object["dice"].as_array().unwrap().iter();
    let dice: Vec<_> = dice.map(|die| (die["exploded"] == true, die["keep"] == true)).collect();
    assert_eq!(dice, [(false, true), (false, true), (true, false)]);
}
