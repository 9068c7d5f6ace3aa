//! Any bytes as the body of a `.dicec`, under a true checksum: refused, or run safely on both VMs.

use dicevm_vm::sim::Job;
use dicevm_vm::{Container, History, Logged, Machine, Program, Random};

pub fn check(body: &[u8]) {
    let (bytes, limits) = (Container::seal(body), super::tight_limits());
    if let Err(error) = dicevm::Options::new().limits(limits).load(&bytes) {
        assert!(!error.render("a.dicec", false).is_empty());
    }
    let Ok(program) = Program::load(&bytes, limits) else { return };
    assert_eq!(program.to_string().lines().count(), program.ops().len());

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
    let inputs = program.default_inputs();
    if let Ok(counts) = (Job { threads: 1, ..Job::new(&program, &inputs, 1, 20) }).run() {
        assert!(counts.iter().all(|output| output.trials == 20));
    }
}
