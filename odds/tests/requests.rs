//! What the public library cannot ask: the odds of an inner node, of any list of modifiers, and of
//! IR that no notation gives.

use dicevm_compiler::ir::{Arg, Binding, Ir, Item, Modifier, NodeId, NodeKind, Step};
use dicevm_compiler::{Analysis, DialectRules, Options, Sequence};
use dicevm_odds::{DEFAULT_BUDGET, Distribution, Fraction, Refusal, Request};

static AS_WRITTEN: DialectRules =
    DialectRules { sequence: Sequence::AsWritten, ..DialectRules::USUAL };

fn analyse(source: &str) -> Analysis {
    let options =
        Options { custom_rules: Some(&AS_WRITTEN), for_editor: true, ..Options::default() };
    Analysis::new(source, &options)
}

fn request(ir: &Ir) -> Request<'_> {
    Request { ir, inputs: &[], budget: DEFAULT_BUDGET, cancel: None }
}

fn table(odds: &Distribution<Fraction>) -> String {
    let rows = odds.pmf.iter().map(|(key, chance)| format!("{}:{chance}", odds.kind.number(*key)));
    rows.collect::<Vec<_>>().join(" ")
}

fn odds(ir: &Ir) -> Result<String, Refusal> {
    Ok(table(&request(ir).in_fractions()?.outputs[0]))
}

#[test]
fn the_worked_examples_are_right() {
    for (source, expected) in [
        ("let @a = d2; @a * @a + 2d2", "3:1/8 4:1/4 5:1/8 6:1/8 7:1/4 8:1/8"),
        ("3d3kh2", "2:1/27 3:1/9 4:7/27 5:1/3 6:7/27"),
        ("2d2dl1ro1", "1:1/8 2:7/8"),
    ] {
        assert_eq!(odds(&analyse(source).ir).unwrap(), expected, "{source}");
    }
}

#[test]
fn a_second_explosion_tests_the_dice_that_the_first_added() {
    // A d4 that explodes on a 4 has the mean 10/3, and ends on a 3 one time in three. That 3 brings
    // dice whose mean is 10/3 again.
    let odds = request(&analyse("d4!=4!=3").ir).in_floats().unwrap().outputs;
    assert!((odds[0].mean - 40.0 / 9.0).abs() < 1e-9 && odds[0].truncated <= 1e-15);
}

#[test]
fn equal_dice_that_are_not_alike_keep_their_places() {
    for (source, expected) in [
        // Both dice end as 1s, so the first is dropped. The second implodes unless it exploded.
        ("2d2e2,1max1dl1i1,1", "-1:1/4 0:1/4 1:1/2"),
        // The second drop takes the first die. Only after 2, 1 has the other gone already.
        ("2d2dl1max1dl1", "0:1/4 1:3/4"),
    ] {
        assert_eq!(odds(&analyse(source).ir).unwrap(), expected, "{source}");
    }
}

#[test]
fn an_inner_node_finds_its_bindings_wherever_it_is() {
    let square = "1:1/2 4:1/2";
    for (source, inner, expected) in [
        ("d6 + (let @a = d2 in let @b = @a + 1 in @a * @b + 9)", "@b", "2:1/2 3:1/2"),
        ("let @n = d2; 1 + (let @p = (@n)d1 in max(sum(@p) * @n, 0))", "sum(@p) * @n", square),
        ("def @unused = let @a = d2 in abs(@a * @a); 1", "@a * @a", square),
        ("let @a = d2 in max(@a * @a, @misspelt)", "@a * @a", square),
        ("{d2 + 1d1}kh1 + 5", "1d1", "0:1/2 1:1/2"),
        ("while d6 > 1 do let @a = d2; if @a * @a > 1 do end end; 1", "@a * @a", square),
        ("var @a = d2; @a := @a * @a; abs(@a); while true do @a += 1 end", "abs(@a)", square),
        ("let @a = map(2d1, @x => d{0, 1}); abs(@a)", "abs(@a)", "0:1/4 1:1/2 2:1/4"),
        ("given d6 > 3; table(d2, 1: 1, 2: 4)", "table(d2, 1: 1, 2: 4)", square),
    ] {
        assert_eq!(inner_odds(source, inner).unwrap(), expected, "{source}");
    }
}

#[test]
fn an_inner_node_has_no_odds_if_a_loop_a_branch_or_a_condition_bears_on_it() {
    for source in [
        "var @a = 0; while d2 > 1 do @a += 1 end; abs(@a)",
        "var @a = 0; var @b = 0; for @i in 1..3 do @b := abs(@a); @a += 1 end; @b",
        "do var @a = 0; if d2 > 1 do @a := 1 end; abs(@a) end",
        "let @a = d6; abs(@a); given @a > 3",
        "for @a in 1..3 do let @_b = abs(@a) end; 1",
        "map(2d6, @a => abs(@a))",
    ] {
        let odds = inner_odds(source, "abs(@a)");
        assert!(matches!(odds, Err(Refusal::Unsupported { .. } | Refusal::Invalid)), "{source}");
    }
}

/// The odds of the last expression that is written as `inner`.
fn inner_odds(source: &str, inner: &str) -> Result<String, Refusal> {
    let analysis = analyse(source);
    let is_inner = |at: &usize| analysis.tree.exprs[*at].span.text(source) == inner;
    let expr = (0..analysis.tree.exprs.len()).rfind(is_inner).unwrap();
    let node = analysis.ir.lowered[expr].unwrap();
    request(&analysis.ir)
        .nodes([node].into_iter())
        .next()
        .unwrap()
        .map(|odds| table(&odds.outputs[0]))
}

/// The steps of the first term.
fn steps(ir: &mut Ir) -> &mut Vec<Step> {
    let mut terms = ir.nodes.iter_mut().filter_map(|node| match &mut node.kind {
        NodeKind::Dice(term) => Some(term),
        _ => None,
    });
    &mut terms.next().unwrap().steps
}

#[test]
fn a_term_may_become_real_at_any_step() {
    // The reroll and the target are made to compare integers, and the widening to come after them.
    let mut real = analyse("d2max1.5").ir;
    let widening = std::mem::take(steps(&mut real));
    assert_eq!(widening[0].modifier, Modifier::<Arg>::Widen);
    *steps(&mut real) = [&steps(&mut analyse("d2ro1>=2").ir)[..], &widening[..1]].concat();
    assert_eq!(odds(&real).unwrap(), "0:1/4 1:3/4");
}

#[test]
fn steps_that_have_no_method_are_refused_by_name() {
    for (term, what) in
        [("2d6r", "a redraw outside its term"), ("2d6kh1", "a keep or drop on a named pool")]
    {
        // The steps are moved from the term to where its pool is read.
        let mut ir = analyse(&format!("let @p = {term}; sum(@p)")).ir;
        let moved = std::mem::take(steps(&mut ir));
        let Item::Bind(Binding::Pool { shelf, value, .. }, _) = ir.items[0] else { panic!() };
        let (ty, span) = (ir[value].ty, ir[value].span);
        let read = ir.nodes.iter().rposition(|node| matches!(node.kind, NodeKind::Fetch(_)));
        let fetch = NodeId(ir.nodes.len() as u32);
        let kind = NodeKind::Fetch(shelf);
        ir.nodes.push(dicevm_compiler::ir::Node { kind, ty, span, shows: None });
        ir.nodes[read.unwrap()].kind = NodeKind::Modify(fetch, moved);
        assert_eq!(odds(&ir), Err(Refusal::Unsupported { what, span }));
    }
}

#[test]
fn a_keep_survives_faces_whose_chances_underflow() {
    // Each die implodes 1000 times, so its extremes are far too unlikely for a float.
    let mean = |source| {
        let odds = request(&analyse(source).ir).in_floats().unwrap().outputs.remove(0);
        let mass: f64 = odds.pmf.iter().map(|(_, chance)| chance).sum();
        assert!((mass - 1.0).abs() < 1e-9, "{source}: {mass}");
        odds.mean
    };
    // The lower die and the higher add up to both.
    assert!((mean("2d3i3kl1") + mean("2d3i3kh1") - 2.0 * (2.0 - 2000.0)).abs() < 1e-6);
}
