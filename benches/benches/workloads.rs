//! Each workload under criterion: `sim` on one thread, histogram included, beside the plain loop.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use dicevm_benches::{peers, plain};

const TRIALS: u64 = 1 << 20;

fn simulation(criterion: &mut Criterion) {
    for workload in plain::TEN.iter().chain(plain::MORE) {
        let program = dicevm::compile(workload.source).unwrap();
        let mut group = criterion.benchmark_group(workload.name);
        group.throughput(Throughput::Elements(TRIALS)).sample_size(10);
        group.bench_function("plain loop", |bencher| bencher.iter(|| (workload.plain)(TRIALS)));
        group.bench_function("sim", |bencher| {
            bencher.iter(|| program.simulation().seed(1).threads(1).run(TRIALS))
        });
        let mut roller = peers::dicevm(workload.source);
        group.bench_function("scalar VM", |bencher| bencher.iter(|| roller(TRIALS)));
    }
}

criterion_group!(benches, simulation);
criterion_main!(benches);
