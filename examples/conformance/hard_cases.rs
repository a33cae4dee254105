//! The hard cases of x86-64, AArch64 and RISC-V's `fence`, against `llvm-mc`.

#[path = "../../tests/framework/hard_cases/aarch64.rs"]
mod aarch64;
#[path = "../../tests/framework/hard_cases/fence.rs"]
mod fence;
#[path = "../../tests/framework/hard_cases/x86.rs"]
mod x86;

use std::fs;
use std::process::Command;

use opcodec::text::Listing;
use opcodec::{Instruction, Value};
use opcodec_tests::tools;

/// The code that `llvm-mc` makes of `text`.
pub(crate) fn assembled(flags: &[&str], text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [source, object] = ["a.s", "a.o"].map(|name| folder.path().join(name));
    fs::write(&source, text).unwrap();
    tools::output(
        Command::new("llvm-mc-22")
            .args(flags)
            .args(["-filetype=obj", "-o"])
            .arg(&object)
            .arg(source),
    );
    tools::output(
        Command::new("llvm-objcopy-22")
            .args(["-O", "binary", "--only-section=.text"])
            .arg(object)
            .arg("-"),
    )
}

/// The lines that `llvm-mc` makes of `code`, less their comments.
fn disassembled(flags: &[&str], code: &[u8]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{code:?}")).unwrap();
    let text =
        tools::text(Command::new("llvm-mc-22").args(flags).arg("--disassemble").arg(file.path()));
    let words =
        |line: &str| Vec::from_iter(line.split("//").next().unwrap().split_whitespace()).join(" ");
    text.lines().map(words).filter(|line| !line.is_empty()).collect()
}

#[test]
fn x86_assembles_as_llvm_mc_does() {
    use x86::Op;

    let (mut random, mut text) = (fastrand::Rng::with_seed(86), String::new());
    let opcodes = [
        &[0x01][..],
        &[0x03],
        &[0x05],
        &[0x81],
        &[0x83],
        &[0x0f, 0x45],
        &[0x0f, 0x4c],
        &[0x0f, 0x95],
    ];
    for line in 0..20_000 {
        let rex = random.bool().then(|| random.u8(0x40..0x50));
        let rest: Vec<_> = (0..10)
            .map(|place| if place > 1 && random.u8(..3) > 0 { 0 } else { random.u8(..) })
            .collect();
        let bytes = [rex.as_slice(), opcodes[random.usize(..opcodes.len())], &rest].concat();
        text.extend(Op::decode(&bytes).map(|op| format!("{op}\n")));
        if line % 10 == 0 {
            text += &format!(
                "at{}: jne at{}\n",
                line / 10,
                (line / 10 + random.usize(..16)).clamp(8, 2007) - 8
            );
        }
    }
    assert!(text.lines().count() > 10_000);
    let flags = ["-triple=x86_64", "-x86-asm-syntax=intel", "-output-asm-variant=1"];
    let (ours, theirs) = (Op::assemble(&text).unwrap(), assembled(&flags, &text));
    let [our_lines, their_lines] = [&ours, &theirs].map(|code| disassembled(&flags, code));
    let is_same = |(ours, theirs): &(&String, &String)| ours == theirs || ours.starts_with('j');
    assert_eq!(our_lines.iter().zip(&their_lines).find(|pair| !is_same(pair)), None);
    assert!(ours == theirs);
}

#[test]
fn aarch64_lists_and_assembles_as_llvm_mc_does() {
    use aarch64::Op;

    let mut random = fastrand::Rng::with_seed(64);
    let fixed = [
        (0x7fc0_0000, 0x1100_0000),
        (0x7fe0_0000, 0x2a00_0000),
        (0x7fe0_ffe0, 0x2a00_03e0),
        (0x7f80_0000, 0x5300_0000),
        (0xff80_0000, 0x9200_0000),
        (0x7fff_fc00, 0x1100_0000),
    ];
    let words = (0..100_000)
        .map(|index| (random.u32(..) & !fixed[index % 6].0 | fixed[index % 6].1).to_le_bytes());
    let ops: Vec<_> = words.filter_map(|word| Op::decode(&word).ok()).collect();
    let code = Op::encode_all(&ops).unwrap();
    let (listing, flags) = (Op::disassemble(&code).unwrap(), ["-triple=aarch64"]);
    assert!(ops.len() > 50_000 && assembled(&flags, &listing) == code);
    // The set has no spelling for the other uses of `ubfm`.
    for (ours, theirs) in listing.lines().map(str::trim).zip(disassembled(&flags, &code)) {
        assert!(
            ours == theirs || ours.starts_with("ubfm") && !theirs.starts_with("ls"),
            "`{ours}` is `{theirs}`"
        );
    }

    for (origin, target, pages) in
        [(0xffc, 0x1000, 1), (0x1000, 0xfff, -1), (0x2345, 0x7654_3210, 0x7_6541)]
    {
        let code = Op::assemble(format!(".org {origin}\nadrp x3, {target}")).unwrap();
        assert_eq!(disassembled(&flags, &code), [format!("adrp x3, #{}", pages * 4096)]);
    }
}

#[test]
fn fence_is_written_with_zeros_in_its_ignored_bits() {
    use fence::Fence;

    let odd = [0x8f, 0x8f, 0x3f, 0x02];
    let text = Fence::decode(&odd).unwrap().display().to_string();
    assert_eq!(Fence::assemble(&text).unwrap(), assembled(&["-triple=riscv64"], &text));
    assert_eq!(
        assembled(
            &["-triple=riscv64"],
            &Listing::new()
                .list::<Fence>(&odd)
                .unwrap()
                .replace(".units", ".byte")
                .replace(';', "#")
        ),
        odd
    );
}
