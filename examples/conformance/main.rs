//! The examples, judged by the real tools.

#[allow(dead_code, reason = "its `main` does not run here")]
#[path = "../spirv_strip.rs"]
mod strip_example;

mod hard_cases;
mod mos6502;
mod riscv;
mod spirv;
mod wasm;
