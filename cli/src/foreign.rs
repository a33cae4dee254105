//! Files that people take for one of ours, and the step that leads from each to one.

use std::path::Path;

const MACH_O: [&[u8]; 5] = [
    b"\xce\xfa\xed\xfe",
    b"\xcf\xfa\xed\xfe",
    b"\xfe\xed\xfa\xce",
    b"\xfe\xed\xfa\xcf",
    b"\xca\xfe\xba\xbe",
];
/// An object has no magic, and starts with its machine: x86, x86-64, ARM or ARM64.
const COFF: [&[u8]; 5] = [b"\x4c\x01", b"\x64\x86", b"\xc4\x01", b"\x64\xaa", b"MZ\x90\0"];

const LLVM_LINES: [&str; 6] =
    ["; ModuleID", "source_filename", "target triple", "target datalayout", "define ", "declare "];
const PDLL_LINES: [&str; 4] = ["Pattern ", "Pattern{", "Constraint ", "Rewrite "];
const MLIR_LINES: [&str; 3] = ["\"builtin.module\"", "module {", "module @"];

const ARCHIVE: &str = "this is an archive; take its members out with `llvm-ar x FILE`";
/// `llvm-objcopy` cannot take a section out of one.
const COFF_OBJECT: &str = "this is a COFF object; compile with `-emit-llvm` to get bitcode";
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
    let object = |format: &str, section: &str| {
        format!(
            "this is {format} object; compile with `-emit-llvm`, or take embedded bitcode \
             out with `llvm-objcopy --dump-section {section}=OUT.bc FILE /dev/null`"
        )
    };
    let kinds: [(&[&[u8]], &str); 6] = [
        (&[b"!<arch>\n", b"!<thin>\n"], ARCHIVE),
        (&[b"\x7fELF"], &object("an ELF", ".llvmbc")),
        (&MACH_O, &object("a Mach-O", "__LLVM,__bitcode")),
        (&COFF, COFF_OBJECT),
        (&[b"\0asm"], &object("a WebAssembly", ".llvmbc")),
        (&[b"ML\xefR"], MLIR_BYTECODE),
    ];
    let fits = |magics: &[&[u8]]| magics.iter().any(|magic| start.starts_with(magic));
    kinds.into_iter().find_map(|(magics, advice)| fits(magics).then(|| advice.to_owned()))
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
