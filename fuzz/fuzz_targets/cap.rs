#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    dicevm_harness::targets::cap::check(input);
});
