//! RISC-V code from a real compiler.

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
    let text_only = ["-O", "binary", "--only-section=.text"];
    tools::output(Command::new("llvm-objcopy-22").args(text_only).arg(object.path()).arg("-"))
}
