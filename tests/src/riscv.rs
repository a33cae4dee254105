//! RISC-V code from a real compiler.

use std::path::Path;
use std::process::Command;

use crate::tools;

/// The raw RV64IMAC code that clang makes of a sample program, at an optimisation `level`.
///
/// # Panics
///
/// If clang or llvm-objcopy is not installed.
pub fn compiled(level: &str) -> Vec<u8> {
    let object = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/riscv_sample.c");
    let target = ["--target=riscv64", "-march=rv64imac", "-mno-relax", "-ffreestanding"];
    tools::output(
        Command::new("clang-22").args(target).args([level, "-c", source, "-o"]).arg(object.path()),
    );
    text_section(object.path())
}

/// The code of Debian's C library, with `c.nop` over each instruction that is not `is_known`.
///
/// # Panics
///
/// If `libc6-riscv64-cross` or llvm-objcopy is not installed.
pub fn c_library(is_known: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let mut code = text_section("/usr/riscv64-linux-gnu/lib/libc.so.6".as_ref());
    let mut rest = &mut code[..];
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at_mut(if first & 3 == 3 { 4 } else { 2 });
        if !is_known(instruction) {
            instruction.copy_from_slice(&[1, 0, 1, 0][..instruction.len()]);
        }
    }
    code
}

fn text_section(object: &Path) -> Vec<u8> {
    let text_only = ["-O", "binary", "--only-section=.text"];
    tools::output(Command::new("llvm-objcopy-22").args(text_only).arg(object).arg("-"))
}
