//! The assembler and the listing beside ca65, customasm and llvm-mc, each as a whole process on a file.
//!
//! `customasm` must be on the path: `cargo install customasm`.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use opcodec::Instruction;
use opcodec::schema::Kind;
use opcodec_benches::{peak_memory, take_turns};
use opcodec_examples::{mos6502, riscv};
use opcodec_tests::mos6502::{by_ca65, generated};
use opcodec_tests::tools;

/// Runs `program` in `folder`.
fn run(folder: &Path, program: &Path, arguments: &str) {
    tools::output(Command::new(program).current_dir(folder).args(arguments.split(' ')));
}

/// The 6502 in customasm's own language.
fn rules() -> String {
    let mut rules = String::from("#ruledef {\n");
    for variant in mos6502::isa::Op::SCHEMA.variants {
        let (name, code) = (variant.name, variant.encodings[0].codes.start());
        let mode = variant
            .fields
            .first()
            .map(|it| if let Kind::Derived(mode) = it.kind { mode.name } else { "" });
        let (operand, bytes) = match mode {
            None => (if variant.template.is_some() { "a" } else { "" }, ""),
            Some("") => ("{v: u16}", "@ { d = v - $ - 2, $assert(d >= -128 && d < 128), d`8 }"),
            Some("Immediate") => ("#{v: i8}", "@ v"),
            Some("ZeroPage") => ("{v: u8}", "@ v"),
            Some("ZeroPageX") => ("{v: u8},x", "@ v"),
            Some("ZeroPageY") => ("{v: u8},y", "@ v"),
            Some("IndirectX") => ("({v: u8},x)", "@ v"),
            Some("IndirectY") => ("({v: u8}),y", "@ v"),
            Some("AbsoluteX") => ("{v: u16},x", "@ v[7:0] @ v[15:8]"),
            Some("AbsoluteY") => ("{v: u16},y", "@ v[7:0] @ v[15:8]"),
            Some("Indirect") => ("({v: u16})", "@ v[7:0] @ v[15:8]"),
            Some(_) => ("{v: u16}", "@ v[7:0] @ v[15:8]"),
        };
        let _ = writeln!(rules, "    {name} {operand} => {code:#04x} {bytes}");
    }
    rules + "    word {v: u16} => v[7:0] @ v[15:8]\n}\n"
}

/// The same program for customasm, whose banks need their places in the output.
fn for_customasm(text: &str) -> String {
    let (mut out, mut banks) = (rules(), 0..);
    for line in text.lines() {
        let line = line
            .replace('@', ".")
            .replace(".byte", "#d8")
            .replace(".word", "word")
            .replace("'a'", "97");
        let _ = match line.split_once("#<").or(line.split_once("#>")) {
            Some((head, label)) => writeln!(
                out,
                "{head}#({label} >> {}) & 0xff",
                if line.contains('>') { 8 } else { 0 }
            ),
            None if line.starts_with(".org") => {
                let bank = banks.next().unwrap_or(0);
                writeln!(
                    out,
                    "#bankdef bank{bank} {{ #addr 0x200, #size 0x10000, #outp 8 * 0x10000 * {bank} }}"
                )
            }
            None => writeln!(out, "{line}"),
        };
    }
    out
}

fn mos6502(folder: &Path) {
    let (ours, text) = (tools::release_example("mos6502"), generated(5000));
    fs::write(folder.join("a.s"), &text).unwrap();
    fs::write(folder.join("a.asm"), for_customasm(&text)).unwrap();
    take_turns(
        "6502, from 100,000 lines",
        &[
            ("opcodec", &|| run(folder, &ours, "asm a.s -o ours.bin")),
            ("ca65, with no linking", &|| run(folder, "ca65".as_ref(), "a.s -o a.o")),
            ("customasm", &|| {
                run(folder, "customasm".as_ref(), "a.asm -q -f binary -o custom.bin")
            }),
        ],
    );
    let [code, custom] =
        ["ours.bin", "custom.bin"].map(|name| fs::read(folder.join(name)).unwrap());
    assert!(code == by_ca65(&folder.join("a.s")) && code[..30_000] == custom[..30_000]);
}

fn riscv(folder: &Path) {
    let (ours, llvm) = (tools::release_example("riscv"), Path::new("llvm-mc-22"));
    let code = opcodec_tests::riscv::c_library(|bytes| riscv::isa::Op::decode(bytes).is_ok());
    // llvm-mc has no marks.
    let text = riscv::isa::Op::disassemble(&code).unwrap().replace("{size 4} ", "");
    fs::write(folder.join("a.bin"), &code).unwrap();
    fs::write(folder.join("a.hex"), format!("{code:?}").replace(['[', ']', ','], "")).unwrap();
    fs::write(folder.join("a.s"), text).unwrap();
    let target = "-triple=riscv64 -mattr=+m,+a,+c,-relax";
    take_turns(
        "RISC-V, a C library to text",
        &[
            ("opcodec", &|| run(folder, &ours, "dis a.bin -o ours.s")),
            ("llvm-mc", &|| {
                run(folder, llvm, &format!("{target} --disassemble a.hex -o theirs.s"))
            }),
        ],
    );
    take_turns(
        "RISC-V, a C library from text",
        &[
            ("opcodec", &|| run(folder, &ours, "asm a.s -o ours.bin")),
            ("llvm-mc", &|| run(folder, llvm, &format!("{target} -filetype=obj a.s -o a.o"))),
        ],
    );
}

/// The least seconds of five runs, and the KiB that one takes.
fn cost(folder: &Path, program: &Path, text: &str) -> (f64, f64) {
    fs::write(folder.join("a.s"), text).unwrap();
    let seconds = (0..5).map(|_| {
        let start = std::time::Instant::now();
        run(folder, program, "asm a.s -o a.bin");
        start.elapsed().as_secs_f64()
    });
    let seconds = seconds.fold(f64::INFINITY, f64::min);
    (
        seconds,
        peak_memory(Command::new(program).current_dir(folder).args(["asm", "a.s", "-o", "a.bin"])),
    )
}

fn scaling(folder: &Path) {
    let ours = tools::release_example("mos6502");
    let labels = |count: usize| {
        String::from_iter((0..count).map(|it| format!("at{it}: .dword at{}\n", (it + 99) % count)))
    };
    let calls = |count: usize| {
        ".macro bump at\n.local done\ninc at\nbne done\ninc at+1\ndone:\n.endmacro\n".to_owned()
            + &"bump $20\n".repeat(count)
    };
    let texts: [(&str, &dyn Fn(usize) -> String); 3] =
        [("lines", &|count| generated(count / 20)), ("labels", &labels), ("macro calls", &calls)];
    println!();
    for (name, text) in texts {
        let [small, large] = [100_000, 1_000_000].map(|count| cost(folder, &ours, &text(count)));
        println!(
            "ten times 100,000 {name}: {:.1} times the time, {:.1} times the memory",
            large.0 / small.0,
            large.1 / small.1
        );
    }
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    mos6502(folder.path());
    riscv(folder.path());
    opcodec_benches::print_ratios();
    scaling(folder.path());
}
