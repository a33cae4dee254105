//! The RISC-V example against `llvm-mc`, in both directions.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::process::Command;

use opcodec::Instruction;
use opcodec::text::Listing;
use opcodec_examples::riscv::isa::{Op, OpCode};
use opcodec_tests::{riscv, tools};

const NO_ALIASES: &[&str] = &["-M", "no-aliases"];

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
    command.args(["-triple=riscv64", "-show-encoding"]).args(flags);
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

fn disassembled<'c>(
    groups: impl IntoIterator<Item = &'c [u8]>,
    flags: &[&str],
) -> Vec<(String, Vec<u8>)> {
    let mut input = String::new();
    for group in groups {
        writeln!(input, "{:?}", group).unwrap();
    }
    llvm_mc(&[&["--disassemble", "-mattr=+m,+a,+c"], flags].concat(), &input)
}

/// Compares each encoding's text or refusal, and gives the opcodes that were met.
fn compare(encodings: &[Vec<u8>], features: &str) -> HashSet<OpCode> {
    let theirs = disassembled(encodings.iter().map(Vec::as_slice), NO_ALIASES);
    let theirs: HashMap<_, _> = theirs.iter().map(|(text, bytes)| (bytes, text)).collect();
    let (mut met, mut source, mut code) = (HashSet::new(), String::new(), Vec::<u8>::new());
    for bytes in encodings {
        let ours = Op::decode(bytes).ok().map(|op| op.to_string());
        let expected =
            theirs.get(bytes).map(|text| text.as_str()).filter(|text| !is_left_out(text));
        assert_eq!(ours.as_deref(), expected, "{bytes:02x?}");
        if let Some(text) = ours {
            let op = Op::decode(bytes).unwrap();
            assert_eq!(op.encode_into(&mut [0; 4], &()).unwrap(), bytes, "{text}");
            met.insert(op.opcode());
            source.extend([&text, "\n"]);
            code.extend(bytes);
        }
    }
    assert!(Op::assemble(&source).unwrap() == code, "our assembler gives other code");
    let assembled = llvm_mc(&[features], &source).into_iter().flat_map(|(_, bytes)| bytes);
    assert!(assembled.eq(code.iter().copied()), "llvm-mc assembles our text to other code");
    compare_aliases(&code);
    met
}

/// Requires that a listing has the words that llvm-mc has by default, and that both assemble those alike.
fn compare_aliases(code: &[u8]) {
    let listing = Listing::new().new_labels(false).list::<Op>(code).unwrap();
    assert!(Op::assemble(&listing).unwrap() == code, "the listing assembles to other code");
    let ours = listing.lines().skip(1).map(|line| line.trim().trim_start_matches("{size 4} "));
    let theirs = disassembled([code], &[]);
    // What llvm-mc prints for these assembles as `c.addi`, here and there.
    let keeps_its_name = ["c.addi16sp sp, 16", "c.addi16sp sp, -16", "c.addi16sp sp, -32"];
    let is_same = |ours: &str, theirs: &str| ours == theirs || keeps_its_name.contains(&ours);
    let different: Vec<_> =
        ours.zip(&theirs).filter(|(ours, theirs)| !is_same(ours, &theirs.0)).collect();
    assert!(
        different.is_empty(),
        "{} lines differ: {:02x?}",
        different.len(),
        &different[..different.len().min(40)]
    );
    let lines: Vec<_> = theirs.iter().map(|(text, _)| text.clone()).collect();
    compare_assembled(&lines, "rvc");
}

/// Requires that each of these lines, which have no labels, gives what llvm-mc makes of it.
fn compare_assembled(lines: &[String], option: &str) {
    let text = format!(".option {option}\n{}", lines.join("\n"));
    let (ours, theirs) = (Op::assemble(&text).unwrap(), assembled(&text));
    let same = ours.iter().zip(&theirs).take_while(|(ours, theirs)| ours == theirs).count();
    let shown = |code: &[u8]| {
        let mut decoder = Op::decode_all(code);
        while decoder.position() + 8 < same as u64 && decoder.next().is_some() {}
        Vec::from_iter(decoder.take(6).map(|op| op.unwrap().to_string()))
    };
    assert!(
        ours == theirs,
        "after `.option {option}` we have {:?}, and llvm-mc {:?}",
        shown(&ours),
        shown(&theirs)
    );
}

fn assembled(text: &str) -> Vec<u8> {
    crate::hard_cases::assembled(&["-triple=riscv64", "-mattr=+m,+a,-relax"], text)
}

#[test]
fn li_is_the_instructions_of_llvm_mc() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut line = || {
        // Runs of equal bits are where the choices differ.
        let runs = (0..random.u8(1..5)).fold(0, |value, _| value ^ u64::MAX << random.u32(..64));
        let value =
            runs ^ random.u64(..) >> random.u32(1..64) << random.u32(..64) >> random.u32(..64);
        format!(
            "li x{}, {:#x}",
            [2, 5, 10][random.usize(..3)],
            if random.bool() { value } else { !value }
        )
    };
    let lines: Vec<_> = std::iter::repeat_with(&mut line).take(50_000).collect();
    ["rvc", "norvc"].into_iter().for_each(|option| compare_assembled(&lines, option));
}

#[test]
fn a_program_with_labels_macros_and_pseudo_instructions() {
    let lines: Vec<_> =
        include_str!("../riscv/programs/checksum.s").lines().map(String::from).collect();
    ["rvc", "norvc"].into_iter().for_each(|option| compare_assembled(&lines, option));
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
        let code = riscv::compiled(level);
        let theirs: Vec<_> =
            disassembled([&*code], NO_ALIASES).into_iter().map(|(text, _)| text).collect();
        assert!(theirs.len() > 200);
        assert_eq!(Vec::from_iter(Op::decode_all(&code).map(|op| op.unwrap().to_string())), theirs);
        compare_aliases(&code);
        assert_eq!(Op::assemble(Op::disassemble(&code).unwrap()).unwrap(), code);
    }
}

#[test]
fn a_whole_c_library() {
    let code = riscv::c_library(|bytes| Op::decode(bytes).is_ok());
    assert!(code.len() > 500_000);
    compare_aliases(&code);
    let listing = Op::disassemble(&code).unwrap();
    assert!(!listing.contains(".units") && Op::assemble(listing).unwrap() == code);
}
