//! The RISC-V example against `llvm-mc`, in both directions.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::process::Command;

use opcodec::Instruction;
use opcodec_examples::riscv::isa::{Op, OpCode};
use opcodec_tests::{riscv, tools};

use crate::listing;

/// What the example leaves out: control registers, `fence.i` and privileged instructions.
fn is_left_out(text: &str) -> bool {
    let mnemonic = text.split(' ').next().unwrap();
    mnemonic.starts_with("csrr")
        || ["unimp", "fence.i", "sfence.vma", "mret", "sret", "dret", "wfi"].contains(&mnemonic)
}

/// Each line of `llvm-mc`, with its encoding.
fn llvm_mc(flags: &[&str], input: &str) -> Vec<(String, Vec<u8>)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let mut command = Command::new("llvm-mc-22");
    command.args(["-triple=riscv64", "-M", "no-aliases", "-show-encoding"]).args(flags);
    // It fails if any input is no instruction. The callers count what it gives.
    let output = command.arg(file.path()).stderr(std::process::Stdio::null()).output();
    let output = output.expect("llvm-mc-22 is installed; see docs/testing.md");
    let line = |line: &str| {
        let (text, bytes) = line.split_once("# encoding: [")?;
        let bytes = bytes.trim_end_matches(']').split(',');
        let bytes = bytes.map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap());
        Some((text.split_whitespace().collect::<Vec<_>>().join(" "), bytes.collect()))
    };
    String::from_utf8(output.stdout).unwrap().lines().filter_map(line).collect()
}

fn disassembled<'c>(groups: impl IntoIterator<Item = &'c [u8]>) -> Vec<(String, Vec<u8>)> {
    let mut input = String::new();
    for group in groups {
        writeln!(input, "{:?}", group).unwrap();
    }
    llvm_mc(&["--disassemble", "-mattr=+m,+a,+c"], &input)
}

/// Compares each encoding's text or refusal, and gives the opcodes that were met.
fn compare(encodings: &[Vec<u8>], features: &str) -> HashSet<OpCode> {
    let theirs = disassembled(encodings.iter().map(Vec::as_slice));
    let theirs: HashMap<_, _> = theirs.iter().map(|(text, bytes)| (bytes, text)).collect();
    let (mut met, mut source, mut code) = (HashSet::new(), String::new(), Vec::<u8>::new());
    for bytes in encodings {
        let mut text = String::new();
        let ours = listing::list(bytes, &mut text).is_ok().then(|| text.trim_end());
        let expected =
            theirs.get(bytes).map(|text| text.as_str()).filter(|text| !is_left_out(text));
        assert_eq!(ours, expected, "{bytes:02x?}");
        if ours.is_some() {
            let op = Op::decode(bytes).unwrap();
            assert_eq!(op.encode_into(&mut [0; 4], &()).unwrap(), bytes, "{text}");
            met.insert(op.opcode());
            source.push_str(&text);
            code.extend(bytes);
        }
    }
    assert!(Op::assemble(&source).unwrap() == code, "our assembler gives other code");
    let assembled = llvm_mc(&[features], &source).into_iter().flat_map(|(_, bytes)| bytes);
    assert!(assembled.eq(code), "llvm-mc assembles our text to other code");
    met
}

fn compressed(is_compressed: bool) -> HashSet<OpCode> {
    OpCode::ALL.iter().copied().filter(|it| it.name().starts_with("c.") == is_compressed).collect()
}

#[test]
fn every_16_bit_encoding() {
    let halves = (0..=u16::MAX).filter(|half| half & 3 != 3);
    let encodings: Vec<_> = halves.map(|half| half.to_le_bytes().to_vec()).collect();
    assert_eq!(compare(&encodings, "-mattr=+m,+a,+c"), compressed(true));
}

#[test]
fn a_million_32_bit_encodings() {
    let mut random = fastrand::Rng::with_seed(64);
    // Uniform words would rarely be an instruction that fixes many bits to zero.
    let words = (0..).map(|index| {
        (0..index % 4).fold(random.u32(..), |word, _| word & (random.u32(..) | 0x7f)) | 3
    });
    let words = words.filter(|word| word & 0x1c != 0x1c).take(1_000_000).chain([0x8330_000f]);
    let encodings: Vec<_> = words.map(|word| word.to_le_bytes().to_vec()).collect();
    // With the C extension, llvm-mc would compress what it assembles.
    assert_eq!(compare(&encodings, "-mattr=+m,+a"), compressed(false));
}

#[test]
fn the_output_of_clang() {
    assert!(tools::text(Command::new("llvm-mc-22").arg("--version")).contains("riscv64"));
    for level in ["-O0", "-O2", "-Os"] {
        let (code, mut ours) = (riscv::compiled(level), String::new());
        listing::list(&code, &mut ours).unwrap();
        let theirs: Vec<_> = disassembled([&*code]).into_iter().map(|(text, _)| text).collect();
        assert!(theirs.len() > 200);
        assert_eq!(ours.lines().collect::<Vec<_>>(), theirs);
        assert_eq!(Op::assemble(Op::disassemble(&code).unwrap()).unwrap(), code);
    }
}
