//! The library's tests, in one binary so that they link once.

mod allocation;
mod cap;
mod cases;
mod checkout;
mod columns;
mod common;
mod diagnostics;
mod disassembly;
mod drawing;
mod game_columns;
mod game_hosts;
mod game_rolls;
mod games;
mod limits;
mod lints;
mod manual;
mod mistakes;
mod odds;
mod pins;
mod precompiled;
mod programs;
mod randomness;
mod sampler;
mod seeds;
mod simulation;
mod threads;
