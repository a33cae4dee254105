//! Parts of real instruction sets whose encodings break a simple derive.

mod aarch64;
mod cpython;
mod dalvik;
mod ebpf;
mod fence;
mod javascript;
mod jvm;
mod lua;
mod msp430;
mod riscv;
mod wasm;
mod x86;

/// `count` lines of `line`.
fn lines(line: &str, count: usize) -> String {
    format!("{line}\n").repeat(count)
}
