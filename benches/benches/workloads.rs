//! Each workload under criterion: `sim` on one thread, histogram included, beside the plain loop
//! and single rolls.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use dicevm_benches::{games, plain};

const TRIALS: u64 = 1 << 20;

fn simulation(criterion: &mut Criterion) {
    for workload in plain::all().chain(games::ALL) {
        let program = workload.program();
        let trials = workload.long_run.unwrap_or(TRIALS);
        let mut group = criterion.benchmark_group(workload.name);
        group.throughput(Throughput::Elements(trials)).sample_size(10);
        group.bench_function("plain loop", |bencher| bencher.iter(|| (workload.plain)(trials)));
        group.bench_function("sim", |bencher| {
            bencher.iter(|| program.simulation().seed(1).threads(1).run(trials))
        });
        let mut roller = program.roller(1);
        group.throughput(Throughput::Elements(1));
        group.bench_function("scalar VM", |bencher| {
            bencher.iter(|| roller.total().unwrap().as_f64())
        });
        group.bench_function("roll and text", |bencher| {
            bencher.iter(|| roller.roll().unwrap().outputs()[0].text().len())
        });
    }
}

criterion_group!(benches, simulation);
criterion_main!(benches);
