//! The examples, judged by the real tools.

#[path = "../riscv/listing.rs"]
mod listing;
#[allow(dead_code, reason = "its `main` does not run here")]
#[path = "../spirv_strip.rs"]
mod strip_example;

mod riscv;
mod spirv;
mod wasm;
