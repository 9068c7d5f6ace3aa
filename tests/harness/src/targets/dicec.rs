//! Any bytes as the body of a `.dicec`, under a true checksum: refused, or run safely on both VMs.

use dicevm_vm::{CODE_VERSION, Container, History, Logged, Machine, Program, Random};

/// Hardly any mutation keeps the lengths in a body right, so an input that starts with `#` is just
/// code. It gets one input, two texts and one output, whose kind the next byte chooses.
fn body(input: &[u8]) -> Vec<u8> {
    let [b'#', kind, code @ ..] = input else { return input.into() };
    let code = &code[..code.len().min(1 << 13)];
    let no_options_or_source = [0, 0];
    let (version, default_limits, one_title) = ([CODE_VERSION as u8], [0], [1, 0, 0, 0]);
    let (one_input, one_output) = ([1, 1, b'n', 4], [1, 0, kind % 4, kind / 4 % 2]);
    let two_texts = [2, 1, b'a', 1, b'b'];
    let len = [code.len() as u8 | 0x80, (code.len() >> 7) as u8];
    [
        &no_options_or_source[..],
        &version,
        &default_limits,
        &one_title,
        &one_input,
        &one_output,
        &two_texts,
        &len,
        code,
    ]
    .concat()
}

pub fn check(input: &[u8]) {
    let (bytes, limits) = (Container::seal(&body(input)), super::tight_limits());
    let rolled = dicevm::Options::new().limits(limits).load(&bytes).and_then(|program| {
        assert_eq!(program.output_titles().count(), program.output_names().len());
        _ = program.roller(1).total();
        program.roller(1).roll()
    });
    if let Err(error) = rolled {
        assert!(!error.render("a.dicec", false).is_empty());
    }
    let Ok(program) = Program::load(&bytes, limits) else { return };
    assert_eq!(program.to_string().lines().count(), program.ops().len() + program.texts().len());

    let (mut plain, mut detailed) =
        (Machine::<()>::new(&program), Machine::<History>::new(&program));
    for seed in 0..2 {
        let mut random = Random::seeded(seed);
        let mut log = Logged::new(&mut random);
        if plain.run(&mut log).is_ok() {
            (0..program.outputs().len()).for_each(|output| drop(plain.total(output)));
        }
        // One step draws a whole `d666`.
        assert!(log.faces.len() as u64 <= 3 * limits.steps);
        _ = detailed.run(&mut Random::seeded(seed));
    }
    super::cap::crafted::assert_ends(&program);
}
