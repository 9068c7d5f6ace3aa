//! The WebAssembly module of the JavaScript package. Only the code in `../typescript` calls it, and
//! that has checked the type of every argument.

mod error;
mod json;
mod options;
mod program;
mod roll;
mod roller;
mod sample;
mod value;

use std::alloc::System;

use cap::Cap;
use wasm_bindgen::prelude::*;

/// It sets no limit, and only counts.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

#[wasm_bindgen(js_name = allocatedBytes)]
pub fn allocated_bytes() -> usize {
    ALLOCATOR.allocated()
}

/// After a restart, this is the only way to find it.
#[wasm_bindgen(js_name = linearMemory, unchecked_return_type = "WebAssembly.Memory")]
pub fn linear_memory() -> JsValue {
    wasm_bindgen::memory()
}
