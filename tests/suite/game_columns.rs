//! Games on the batch VM, trial by trial, in the manner of [`columns`](crate::columns).

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use dicevm::{Limits, Options, Program};
use dicevm_vm::batch::SimdLevel;

use crate::columns::{agrees, trials};
use crate::common::*;

fn assert_vectorised(source: &str) {
    let engine = compile(source).engine();
    assert!(engine.starts_with("vectorised"), "{source}: {engine}");
}

/// Checks some games of `@x` and `@y`, at each SIMD level in turn.
fn assert_agree(x: &str, y: &str, games: &[&str]) {
    for (game, simd) in games.iter().zip(SimdLevel::available().into_iter().cycle()) {
        assert_vectorised(&format!("let @x = {x}; let @y = {y}; {game}"));
        assert!(agrees(x, y, game, simd, 4500), "{game}");
    }
}

/// The variables of these end just inside or just outside a lane type.
#[test]
fn variables_stay_within_their_lanes() {
    let games = [
        "var @n = @x; while @n < 120 do @n += @y end; @n",
        "var @n = @x; while @n <= 121 do @n += @y + 1 end; @n",
        "var @n = -@x; while @n > -122 do @n -= @y end; @n",
        "var @n = 32700; var @t = 0; while @t < @x do @t += 1; @n += @y end; @n; @t",
        "var @n = 0; var @t = 0; while @x == 7 and @y == 1 or @t < 3 do @t += 1; @n += 33 end; @n",
        "var @n = 2147483600; for @i in 1..@x do @n += @y end; @n",
        "var @n = @y; for @i in 1..@x do @n := @n * 2 + 1 end; @n",
        "var @a = 0; var @b = 1; for @i in 1..@x do let @c = @a + @b; @a := @b; @b := @c end; @a",
        "var @n = 0; for @i in -@x..@y * 9 do @n += @i end; @n",
        "var @n = 100; for @i in 1..@x do if @i % 7 == 0 do @n := -100 else @n -= @y end end; @n",
        "var @n = 0; for @i in 1..@y do var @k = 0; while @k < @x do @k += 1; @n += 1 end end; @n",
        "var @n = @x; var @t = 0
         while @n != 1 do @n := if @n % 2 == 0 then floor(@n / 2) else 3 * @n + 1; @t += 1 end; @t",
        "var @r = 1.0; while @r < @x do @r := @r * 1.25 + @y / 8 end; @r; floor(@r * 1000)",
        "var @n = @x; for @i in 1..@y * 4 do @n := floor(@n * 1.5) end; @n",
    ];
    assert_agree("d40", "d6", &games);
}

#[test]
fn variables_are_written_all_at_once_and_only_in_live_lanes() {
    let games = [
        "var @a = @x; var @b = @y; for @i in 1..@y do let @c = @a; @a := @b; @b := @c end; @a; @b",
        "var @a = @x; var @b = @y; for @i in 1..21 do let @c = @a; @a := @b; @b := @c end; @a; @b",
        "var @a = true; var @b = @x > 9; var @n = 0
         while @a do @a := @b; @b := false; @n += 1 end; @n; @a",
        "var @a = 0; var @b = 0; for @i in 1..@x do @b := @a; @a := @i end; @a; @b",
        "var @n = @x; if @y > 4 do while @n > 3 do @n -= 3 end else @n := -@n end; @n",
        "var @n = @x; while do var @k = @n; while @k > 5 do @k -= 5 end; @k end != 1 do @n += 1 end; @n",
        "var @s = \"a\"; var @n = @x
         while @s != \"c\" do @n -= @y; @s := table(@n, < 0: \"c\", 0..9: \"b\", else: @s) end; @s; @n",
        "var @n = 0; for @i in @y..@y + 2 do if @x > 8 * @i do @n += @i end end; @n",
        "sum(repeat(@y, do var @n = @x; while @n % 7 != 0 do @n += 1 end; @n end))",
        "var @n = 0; var @left = @x; while @left > 0 do @n += (@left)d1kh(@y); @left -= @y end; @n",
    ];
    assert_agree("d40", "d6", &games);
}

#[test]
fn a_wide_variable_may_be_assigned_in_few_lanes_or_none() {
    let games = [
        "var @r = 1.0; for @i in 1..@x do if @i <= @y do @r := @r / 2 end end; floor(@r * 1000)",
        "var @r = 1.0; for @i in 1..30 do if @i * @y == @x * 4 do @r += @y end end; @r",
        "var @a = 1.5; var @b = 2.5; var @n = @x
         while @n > 0 do
           let @c = @a; @n -= @y
           if @n % 2 == 0 do @a := @b + 1 end
           if @n % 3 == 0 do @b := @c end
         end; @a; @b",
        "var @on = @y > 3; var @r = 0.5
         for @i in 1..20 do if @on do @r += @i end; @on := @i % @x == 0 end; @r",
        "var @n = 1; for @i in 1..@x do if @i > @y do @n := @n * 2 end end; @n",
    ];
    assert_agree("d40", "d6", &games);
}

#[test]
fn a_condition_bounds_one_variable_by_another() {
    let game = "var @bank = 50; var @bet = 1
                while @bank >= @bet and @bank < 60 do
                  if d2 == 1 do @bank += @bet; @bet := 1 else @bank -= @bet; @bet := 2 * @bet end
                end; @bank";
    assert!(compile(game).engine().ends_with("up to 8 bits"));
}

#[test]
fn a_condition_narrows_only_its_own_arm() {
    let games = [
        "if @x > 0 and @x < 100 then @x + 27 else @x - 1",
        "if @x < -100 or @x > 100 then @x else @x + 28",
        "if not (@x >= @y) then @x + 1 else @x - 1; @x",
        "if @x != 0 then floor(600 / @x) else 7; if @x == 0 or @y == 1 then 0 else 9 % @x",
        "let @big = @x > 120; if @big == false then max(@x, 0) + 7 else @x + 7",
        "if (@x > 5) != (@y > 2) then @x else -@x",
        "table(@x, < -127: @x, -127..127: -@x, else: @x * 2)",
        "if @x / 2 > 3 then @x / 2 else 1.5",
    ];
    assert_agree("d601 - 301", "d6", &games);
}

#[test]
fn a_term_without_a_kernel_can_stand_in_a_loop() {
    let game = "var @n = 0; while @n < @x do @n += d1e1,(@y) end; @n
                let @p = 2d1e1,(@y); var @k = 0; while @k < count(@p) do @k += 2 end; @k";
    let engine = compile(&format!("let @x = d40; let @y = d6; {game}")).engine();
    assert_eq!(engine.matches("lane by lane").count(), 2, "{engine}");
    assert!(agrees("d40", "d6", game, SimdLevel::best(), 3000));
}

/// Simulates formulas of a pool `@p` of up to 12 entries, none of them 0, and rolls each trial's
/// formulas again on a pool that is made of those entries.
fn assert_pool_agrees(pool: &str, formulas: &str, simd: SimdLevel) {
    const ENTRIES: usize = 12;
    let each = |part: fn(usize) -> String| (1..=ENTRIES).map(part).collect::<Vec<_>>();
    let entries = each(|rank| format!("nth(@p, {rank})")).join("; ");
    let source = format!("let @p = {pool}; {entries}; {formulas}");
    assert_vectorised(&source);
    let inputs = each(|rank| format!("input @e{rank} = 0")).join("; ");
    let members = each(|rank| format!("@e{rank}")).join(", ");
    let again = format!("{inputs}; let @p = filter(pool({members}), != 0); {formulas}");
    let mut roller = compile(&again).roller(1);
    for totals in trials(&compile(&source), simd, 600).unwrap() {
        let (entries, results) = totals.split_at(ENTRIES);
        for (rank, entry) in (1..).zip(entries) {
            roller.set_input(&format!("e{rank}"), entry.as_i64().unwrap()).unwrap();
        }
        assert_eq!(roller.totals().unwrap(), results, "{pool}: {formulas}: {entries:?}");
    }
}

#[test]
fn pool_functions_agree_however_their_entries_are_held() {
    let pools = [
        "2d6",
        "9d4",
        "6d12",
        "7d6kh4",
        "8d10dh1dl2",
        "(d9 - 1)d3",
        "(d5 - 1)d20",
        "3d4e4,2",
        "5d{-3..-1, 2:2, 300}",
        "if d2 == 1 then 7d3 else 3d8kl2",
        "repeat(d6, d4 + 1)",
        "deal(d8, d{1..5:3})",
        "pool(6d3, d50)",
        "without(10d4, 3d4)",
        "map(4d6, @x => @x + d2)",
    ];
    let formulas = [
        "set_size(@p); set_value(@p); sets(@p, 1); sets(@p, 2); sets(@p, count(@p, > 2) + 1)
         straight(@p)",
        "let @f = filter(@p, >= 3); @f; count(@f); highest(@f, 2); lowest(@f); straight(@f)
         count(filter(@p, == set_value(@p))); filter(@p, != 2); filter(@p, > 1000)",
        "let @w = without(@p, pool(2, 2, 3, highest(@p))); @w; count(@w); lowest(@w, 3)
         set_size(@w); without(pool(1, 1, 2, 4), @p); without(@p, pool(1.5, 2.0))",
        "map(@p, @x => @x * @x); highest(map(@p, @x => table(@x, 1..2: 9, else: -@x)), 2)
         map(@p, @x => @x / 2); map(pool(@p, @p, @p, @p), @x => @x % 3 + count(@p, == @x))",
        "let @q = pool(@p, 2, @p); @q; set_size(@q); nth(@q, 3); count(@q, <= 2); pool(@p, 0.5)",
    ];
    let mut levels = SimdLevel::available().into_iter().cycle();
    for pool in pools {
        for (formulas, simd) in formulas.iter().zip(levels.by_ref()) {
            assert_pool_agrees(pool, formulas, simd);
        }
    }
}

#[test]
fn every_hand_is_equally_likely() {
    // The cards are powers of two, so their sum names the hand.
    for (hand, hands) in [("deal(3, d{1, 2, 4, 8, 16, 32})", 20), ("deal(4, d{1, 2, 4, 8})", 1)] {
        assert_vectorised(hand);
        let report = compile(hand).simulation().seed(1).run(100_000).unwrap();
        let counts = counts(&report.outputs()[0]);
        assert_eq!(counts.len(), hands);
        assert_fits(hand, counts.values().map(|&count| (count, 100_000.0 / hands as f64)));
    }
    let whole_decks = "let @n = d9; deal(@n, d(@n)) == @n * (@n + 1) / 2
                       deal(200, d200) == 20100; set_size(deal(50, d{1..150, 1000..1149})) == 1";
    assert_vectorised(whole_decks);
    let report = compile(whole_decks).simulation().seed(1).run(5000).unwrap();
    assert!(report.outputs().iter().all(|output| output.mean() == 1.0));
}

#[test]
fn a_long_list_of_faces_is_drawn_by_its_weights() {
    let die = "d{-2..-1:100000, 7:300000, 0..2:50000, 7:50000}";
    assert_vectorised(die);
    let report = compile(die).simulation().seed(1).run(200_000).unwrap();
    let weights = [(-2, 2.0), (-1, 2.0), (0, 1.0), (1, 1.0), (2, 1.0), (7, 7.0)];
    let pmf = weights.into_iter().map(|(face, weight)| (100 * face, weight / 14.0)).collect();
    assert_follows(die, &report.outputs()[0], &pmf);
}

#[test]
fn only_kept_trials_are_counted_capped_or_able_to_fail() {
    let source = "let @x = d20; above: @x
                  var @n = 0; while @x < 4 do @n += 1 end
                  given @x > 1; let @y = d4; given @y != 2
                  turns: @n; ratio: floor(60 / (@x - 1)) * floor(2 / (@y - 2))";
    assert_vectorised(source);
    for simd in engines() {
        let report = compile(source).simulation().seed(1).simd(simd).run(20_001).unwrap();
        let [above, turns] = [0, 1].map(|output| counts(&report.outputs()[output]));
        assert!(!above.contains_key(&100));
        assert_eq!(report.capped() as f64, above[&200] + above[&300]);
        assert_eq!(report.capped() as f64, turns[&100_000]);
        let (kept, chance) = (report.trials() as f64, 0.95 * 0.75);
        let lost = 20_001.0 - kept;
        assert_fits(source, [(kept, 20_001.0 * chance), (lost, 20_001.0 * (1.0 - chance))]);
    }
}

#[test]
fn a_short_run_may_keep_no_trial_while_its_block_does() {
    let program = compile("let @x = d100; given @x > 98; @x");
    let kept = |seed| program.simulation().seed(seed).run(3).unwrap().trials();
    assert!((0..20).filter(|&seed| kept(seed) == 0).count() > 15);
}

fn code_of_failure(program: &Program, simd: Option<SimdLevel>) -> Option<String> {
    let error = program.simulation().seed(1).simd(simd).run(20_000).err()?;
    Some(error.diagnostics()[0].code().to_owned())
}

#[test]
fn a_rare_fault_is_the_same_on_both_vms() {
    let faults = [
        ("table(d500, 1..499: 1)", "no-match"),
        ("deal(d500 - 495 + 495 * (d2 == 3), d4)", "bad-count"),
        ("deal(5, d(max(4, d500 % 100 + 3)))", "bad-count"),
        ("sets(3d6, d500 - 1)", "bad-count"),
        ("var @n = d500; for @i in 1..55 do @n := 2 * @n end; @n", "overflow"),
        ("var @n = -d500; for @i in 1..55 do @n += @n end; @n", "overflow"),
        ("var @n = 0; for @i in 1..(if d500 == 1 then 2000000 else 2) do @n += 1 end; @n", "limit"),
        ("var @n = 1; while @n < 10^7 and d3 > 1 do @n := @n * 2 end; (@n)d1 > 0", "limit"),
    ];
    for (source, code) in faults {
        assert_vectorised(source);
        for simd in [None, batch_vm()] {
            assert_eq!(code_of_failure(&compile(source), simd).unwrap(), code, "{source}");
        }
    }
}

#[test]
fn every_engine_names_the_key_that_no_row_matches() {
    let program = compile("var @k = d500; @k += 5; table(@k, < 300: 1, > 300: 2)");
    let mut roller = program.roller(1);
    let rolled = (0..20_000).find_map(|_| roller.total().err());
    let replayed = program.replay([295]).roll().err();
    let simulated = program.simulation().seed(1).simd(batch_vm()).run(20_000).err();
    for error in [rolled, replayed, simulated] {
        assert_eq!(error.unwrap().diagnostics()[0].message(), "no row of this table matches 300");
    }
}

fn with_work_limit(source: &str, steps: u64) -> Program {
    let mut limits = Limits::default();
    limits.steps = steps;
    Options::new().limits(limits).compile(source).unwrap()
}

/// The heavy trials are too rare for the planner's probes to meet one.
#[test]
fn a_metered_plan_stops_at_the_same_limit_as_the_scalar_vm() {
    let source = "let @turns = if d1000 == 1 then 30 else 1
                  var @n = 0; var @i = 0
                  while @i < @turns do
                    @i += 1; var @k = 0
                    while @k < @i do
                      @k += 1
                      if @k % 2 == 0 do @n += (@k)d1kh2 else @n += set_size(3d1) end
                      for @j in 1..@k do @n += sum(repeat(2, d1)) end
                    end
                  end
                  @n";
    let with_limit = |steps| with_work_limit(source, steps);
    let limits = Vec::from_iter(0..200_000);
    let least =
        limits.partition_point(|&steps| code_of_failure(&with_limit(steps), None).is_some());
    assert!((10_000..190_000).contains(&least), "{least}");
    for (steps, code) in [(least as u64, None), (least as u64 - 1, Some("limit"))] {
        let program = with_limit(steps);
        assert!(program.engine().starts_with("vectorised"));
        assert_eq!(code_of_failure(&program, batch_vm()).as_deref(), code);
    }
}

/// Under the lower limit, a block uses up its allowance though no trial comes near the limit.
#[test]
fn a_block_that_starts_again_with_its_meter_rolls_the_same_dice() {
    let source = "var @n = 0; var @i = 0
                  while @i < 100 do @i += 1; while d50 > 1 and d3000 > 1 do @n += 1 end end; @n";
    let [low, high] = [100_000, 2_000_000].map(|steps| {
        let program = with_work_limit(source, steps);
        program.simulation().seed(1).simd(batch_vm()).run(1000).unwrap().outputs()[0].summary()
    });
    assert_eq!(low.pmf(), high.pmf());
}

#[test]
fn a_block_can_be_cancelled_between_turns() {
    // One trial in 300 takes two million turns, so a block takes far longer than the wait.
    let program = compile(
        "var @n = 0
         if d300 == 1 do
           for @i in 1..2 do for @j in 1..1000 do while true do @n := (@n * 3 + 1) % 1000003 end end end
         end
         @n",
    );
    assert!(program.engine().starts_with("vectorised"));
    let cancel = AtomicBool::new(false);
    let report = std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(20));
            cancel.store(true, Relaxed);
        });
        program.simulation().seed(1).threads(1).cancel_on(&cancel).run(1 << 20).unwrap()
    });
    assert_eq!((report.attempts(), report.trials()), (0, 0));
}

#[test]
fn every_game_of_the_cases_is_vectorised() {
    for case in cases("games") {
        let engine = job(&case, text(&case, "program")).engine();
        assert!(engine.starts_with("vectorised"), "{}: {engine}", case["name"]);
    }
}

/// Hit points are bounded by the loop's condition, and the rounds by its cap.
#[test]
fn the_plan_of_a_fight() {
    let source = "var @hp = 100; var @rounds = 0
                  while @hp > 0 do @rounds += 1; if d20 > 8 do @hp -= d12 end end
                  given @hp < 0
                  @rounds";
    insta::assert_snapshot!(compile(source).disassemble_plan());
}
