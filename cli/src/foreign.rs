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

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Foreign {
    Archive,
    Object {
        format: &'static str,
        section: &'static str,
    },
    /// `llvm-objcopy` cannot take a section out of one.
    Coff,
    MlirBytecode,
    LlvmText,
    Pdll,
    MlirText,
    Glsl,
}

impl Foreign {
    /// Tells a file by its first bytes, or else by its extension, or else by its lines.
    pub(crate) fn of(path: &Path, start: &[u8]) -> Option<Self> {
        Self::by_magic(start).or_else(|| Self::by_extension(path)).or_else(|| Self::by_lines(start))
    }

    fn by_magic(start: &[u8]) -> Option<Self> {
        let object = |format, section| Self::Object { format, section };
        let kinds: [(&[&[u8]], Self); 6] = [
            (&[b"!<arch>\n", b"!<thin>\n"], Self::Archive),
            (&[b"\x7fELF"], object("an ELF", ".llvmbc")),
            (&MACH_O, object("a Mach-O", "__LLVM,__bitcode")),
            (&COFF, Self::Coff),
            (&[b"\0asm"], object("a WebAssembly", ".llvmbc")),
            (&[b"ML\xefR"], Self::MlirBytecode),
        ];
        let fits = |magics: &[&[u8]]| magics.iter().any(|magic| start.starts_with(magic));
        kinds.into_iter().find_map(|(magics, kind)| fits(magics).then_some(kind))
    }

    fn by_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "ll" => Some(Self::LlvmText),
            "pdll" => Some(Self::Pdll),
            "mlir" => Some(Self::MlirText),
            _ => None,
        }
    }

    fn by_lines(start: &[u8]) -> Option<Self> {
        let kinds: [(&[&str], Self); 4] = [
            (&LLVM_LINES, Self::LlvmText),
            (&PDLL_LINES, Self::Pdll),
            (&MLIR_LINES, Self::MlirText),
            (&["#version "], Self::Glsl),
        ];
        let text = opcodec::text::without_bom(start).utf8_chunks().next()?.valid();
        text.lines().find_map(|line| {
            let fits = |openings: &[&str]| openings.iter().any(|opening| line.starts_with(opening));
            kinds.into_iter().find_map(|(openings, kind)| fits(openings).then_some(kind))
        })
    }

    pub(crate) fn advice(self) -> String {
        match self {
            Self::Archive => "this is an archive; take its members out with `llvm-ar x FILE`",
            Self::Object { format, section } => {
                return format!(
                    "this is {format} object; compile with `-emit-llvm`, or take embedded bitcode \
                     out with `llvm-objcopy --dump-section {section}=OUT.bc FILE /dev/null`"
                );
            }
            Self::Coff => "this is a COFF object; compile with `-emit-llvm` to get bitcode",
            Self::MlirBytecode => {
                "this is MLIR bytecode; convert it with \
                 `mlir-opt --allow-unregistered-dialect --mlir-print-op-generic FILE`, \
                 and give that text to `opcodec pdl`"
            }
            Self::LlvmText => "this is LLVM IR as text; make bitcode of it with `llvm-as FILE`",
            Self::Pdll => {
                "this is PDLL; lower it with `mlir-pdll -x=mlir FILE | \
                 mlir-opt --convert-pdl-to-pdl-interp --mlir-print-op-generic`, \
                 and give that text to `opcodec pdl compile`"
            }
            Self::MlirText => {
                "this is MLIR as text; `opcodec pdl compile` makes a program of its patterns, \
                 and `opcodec pdl run` applies them"
            }
            Self::Glsl => "this is GLSL; make SPIR-V of it with `glslang -V FILE`",
        }
        .to_owned()
    }
}

/// What a file of no known format is, and what to do with it.
pub(crate) fn advice(path: &Path, start: &[u8]) -> Option<String> {
    Foreign::of(path, start).map(Foreign::advice)
}
