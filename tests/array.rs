//! The arrays of samples that the bindings fill.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dicevm::export::SampleWriter;
use dicevm::unstable::{array_dtype, fill_array};
use dicevm::{Program, Sweep, compile};

const OUTPUTS: &str = r#"whole: d20; half: d6/2; hit: d6 > 3; word: if d2 = 1 then "é" else "no""#;
const ROW_BYTES: usize = 8 + 8 + 1 + 2 * 4;

/// The rows of the `.npy` file of a simulation.
fn saved_rows(program: &Program, attempts: u64) -> Vec<u8> {
    let mut writer = SampleWriter::npy(program, &Sweep::default(), 0).unwrap();
    let mut file = Vec::new();
    let run = program.simulation().seed(3).run_with_samples(attempts, |samples| {
        writer.write(&[], samples, &mut file).unwrap();
        ControlFlow::Continue(())
    });
    run.unwrap();
    let header_end = file.iter().position(|&byte| byte == b'\n').unwrap();
    assert!(String::from_utf8_lossy(&file[..header_end]).contains(&array_dtype(program)));
    file.split_off(header_end + 1)
}

#[test]
fn an_array_has_the_first_rows_of_a_saved_file() {
    let given = format!("given d10 = 1; {OUTPUTS}");
    for (source, row_bytes, attempts) in
        [("3d6", 8, 40_000), (OUTPUTS, ROW_BYTES, 40_000), (&given, ROW_BYTES, 500_000)]
    {
        let program = compile(source).unwrap();
        let saved = saved_rows(&program, attempts);
        for threads in [1, 3] {
            let mut array = vec![0xff; 40_000 * row_bytes];
            let filled = fill_array(&program.simulation().seed(3).threads(threads), &mut array);
            assert_eq!(filled.unwrap(), 40_000);
            assert!(saved.starts_with(&array), "{source} on {threads} threads");
        }
    }
}

#[test]
fn a_rare_given_fills_an_array_and_an_impossible_one_is_refused() {
    let fill = |source| fill_array(&compile(source).unwrap().simulation().seed(1), &mut [0; 80]);
    assert_eq!(fill("given d100000 = 1; d6").unwrap(), 10);
    assert_eq!(fill("given d6 > d1 + 5; d6").unwrap_err().diagnostics()[0].code(), "never-given");
}

#[test]
fn a_cancelled_array_says_how_many_rows_it_has() {
    let (program, cancel) = (compile("d6").unwrap(), AtomicBool::new(false));
    let stop = |_| cancel.store(true, Relaxed);
    let simulation = program.simulation().threads(1).on_progress(&stop).cancel_on(&cancel);
    let mut array = vec![0; 800_000];
    let rows = fill_array(&simulation, &mut array).unwrap() as usize;
    assert!((1..100_000).contains(&rows));
    assert_eq!(array.iter().filter(|&&byte| byte != 0).count(), rows);
}
