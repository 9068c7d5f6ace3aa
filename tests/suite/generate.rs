//! Random programs with few enough faces to walk through them all.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

/// Seeded, unless `PROPTEST_RNG_SEED` says otherwise. `PROPTEST_CASES` is honoured too.
pub fn config(cases: u32) -> Config {
    let default = Config::default();
    let rng_seed =
        if default.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { default.rng_seed };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { default.cases } else { cases };
    Config { cases, rng_seed, failure_persistence: None, ..default }
}

/// At most one of each kind, in any order. Each ends so that the next cannot be misread.
pub fn modifiers() -> impl Strategy<Value = Vec<&'static str>> {
    let kinds: [&[&str]; 11] = [
        &["min2", "min1.5"],
        &["max2", "max(d2+1)"],
        &["!>=3", "!!=2", "!p=1", "!!p>2", "!<2", "e2,1"],
        &["i1", "i2,1"],
        &["aro"],
        &["r1", "ro<3", "r>=(@n)"],
        &["u>0", "uo>1"],
        &["kh1", "kh2", "kh(@n)"],
        &["kl2"],
        &["dl1"],
        &["dh1"],
    ];
    let chosen = kinds.map(|kind| prop::option::weighted(0.18, select(kind))).to_vec();
    chosen.prop_map(|chosen| chosen.into_iter().flatten().collect::<Vec<_>>()).prop_shuffle()
}

fn term() -> impl Strategy<Value = String> {
    let heads = select(
        &["d2", "d3", "2d2", "2d3", "3d2", "0d2", "2d{-1,1,1}", "(@n)d2", "2d(@n+1)", "(d2)d3"][..],
    );
    let targets = select(&["", "", "", "s>=2", "s=1f>2", "s<>2f<3"][..]);
    (heads, modifiers(), targets).prop_map(|(head, modifiers, target)| {
        format!("{head}{}{}", modifiers.concat(), target.replace('s', "ns"))
    })
}

/// Each `_` of a shape is filled with a different expression, and each `#` with a pool.
fn expression() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![3 => term(), 2 => select(&["1", "2", "0.5", "@n", "@p", "@f(@n)", "count(@p, >= 2)"][..]).prop_map(String::from)];
    leaf.prop_recursive(2, 6, 3, |inner| {
        let shapes = select(
            &[
                "(_ + _)",
                "(_ - _)",
                "(_ * _)",
                "(_ / _)",
                "floor(_ / _)",
                "(_ % 2)",
                "max(_, _)",
                "(-_)",
                "(_ >= _)",
                "(_ > 1 and _ == 2)",
                "(_ < 2 or not _ > 1)",
                "(if _ > 1 then _ else _)",
                "{_, _}kh1",
                "{_, _, _}dl1>1",
                "{# + #}kh2",
                "{# - #}dl1",
                "(# - L)",
                "(# >> _)",
                "highest(#)",
                "lowest(#, 2)",
                "nth(#, @n)",
                "count(#)",
                "sum(#)",
                "sum(repeat(@n, _))",
                "highest(2#d2)",
                "nth(if d2 == 1 then # else @p, 1)",
                "(highest(@p) - lowest(@p) + _)",
                "@g(#)",
            ][..],
        );
        (shapes, [inner.clone(), inner.clone(), inner], [term(), term()]).prop_map(
            |(shape, numbers, pools)| {
                let (mut numbers, mut pools) = (numbers.into_iter(), pools.into_iter());
                let fill = |c: char| match c {
                    '_' => numbers.next().unwrap(),
                    '#' if shape != "highest(2#d2)" => pools.next().unwrap(),
                    c => c.to_string(),
                };
                shape.chars().map(fill).collect()
            },
        )
    })
}

/// Most of these compile.
pub fn program() -> impl Strategy<Value = String> {
    let settings = select(
        &[
            "",
            "",
            "order written",
            "order keep, unique, explode",
            "dialect d7",
            "dialect d7; order written",
        ][..],
    );
    let (count, pool) = (
        select(&["input @n = 2", "let @n = d2", "let @n = d3-1"][..]),
        select(&["2d2", "2d3kh1", "{1, 2}", "2d2>1", "d2!"][..]),
    );
    (settings, count, pool, expression()).prop_map(|(settings, count, pool, expression)| {
        let pool = if expression.contains("@p") { format!("let @p = {pool}") } else { String::new() };
        format!("{settings}\n{count}\n{pool}\ndef @f(@x) = @x * d2 + @x\ndef @g(@q) = @q + count(@q, = 1)\n{expression}")
    })
}
