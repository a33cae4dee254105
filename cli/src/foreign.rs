//! Files that people take for one of ours, and the step that leads from each to one.

use std::path::Path;

use opcodec_bitcode::container::Kind;

const LLVM_LINES: [&str; 6] =
    ["; ModuleID", "source_filename", "target triple", "target datalayout", "define ", "declare "];
const PDLL_LINES: [&str; 4] = ["Pattern ", "Pattern{", "Constraint ", "Rewrite "];
const MLIR_LINES: [&str; 3] = ["\"builtin.module\"", "module {", "module @"];

const CONTAINER: &str = "`check`, `stats`, `dis`, `cfg` and `symbols` read the bitcode in it, \
    and `opcodec convert FILE -o OUT.bc` takes that out";
const WINDOWS_PROGRAM: &str =
    "this is a Windows program or DLL; give the objects that it is made of";
const MLIR_BYTECODE: &str = "this is MLIR bytecode; convert it with \
    `mlir-opt --allow-unregistered-dialect --mlir-print-op-generic FILE`, \
    and give that text to `opcodec pdl`";
const LLVM_TEXT: &str = "this is LLVM IR as text; make bitcode of it with `llvm-as FILE`";
const PDLL: &str = "this is PDLL; lower it with `mlir-pdll -x=mlir FILE | \
    mlir-opt --convert-pdl-to-pdl-interp --mlir-print-op-generic`, \
    and give that text to `opcodec pdl compile`";
pub(crate) const MLIR_TEXT: &str = "this is MLIR as text; \
    `opcodec pdl compile` makes a program of its patterns, and `opcodec pdl run` applies them";
const GLSL: &str = "this is GLSL; make SPIR-V of it with `glslang -V FILE`";

/// What a file of no known format is, and what to do with it. Its first bytes decide, or else its
/// extension, or else its lines.
pub(crate) fn advice(path: &Path, start: &[u8]) -> Option<String> {
    by_magic(start).or_else(|| by_extension(path).or_else(|| by_lines(start)).map(str::to_owned))
}

fn by_magic(start: &[u8]) -> Option<String> {
    match Kind::of(start) {
        Some(kind) => Some(format!("this is {kind}; {CONTAINER}")),
        None if start.starts_with(b"MZ\x90\0") => Some(WINDOWS_PROGRAM.to_owned()),
        None => start.starts_with(b"ML\xefR").then(|| MLIR_BYTECODE.to_owned()),
    }
}

fn by_extension(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()? {
        "ll" => Some(LLVM_TEXT),
        "pdll" => Some(PDLL),
        "mlir" => Some(MLIR_TEXT),
        _ => None,
    }
}

fn by_lines(start: &[u8]) -> Option<&'static str> {
    let kinds: [(&[&str], &str); 4] = [
        (&LLVM_LINES, LLVM_TEXT),
        (&PDLL_LINES, PDLL),
        (&MLIR_LINES, MLIR_TEXT),
        (&["#version "], GLSL),
    ];
    let text = opcodec::text::without_bom(start).utf8_chunks().next()?.valid();
    text.lines().find_map(|line| {
        let fits = |openings: &[&str]| openings.iter().any(|opening| line.starts_with(opening));
        kinds.into_iter().find_map(|(openings, advice)| fits(openings).then_some(advice))
    })
}
