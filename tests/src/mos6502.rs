//! Programs for the 6502, and what cc65's tools make of them.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::tools;

/// Makes ld65 write one segment, with no padding.
const LAYOUT: &str =
    "MEMORY { ALL: start = 0, size = $1000000, file = %O; } SEGMENTS { CODE: load = ALL; }";

/// What ca65 and ld65 make of the program in `source`.
///
/// # Panics
///
/// If they are not installed, or refuse it.
pub fn by_ca65(source: &Path) -> Vec<u8> {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let [object, layout, output] = ["a.o", "a.cfg", "a.bin"].map(|name| folder.path().join(name));
    std::fs::write(&layout, LAYOUT).expect("a temporary file can be written");
    tools::output(Command::new("ca65").arg(source).arg("-o").arg(&object));
    tools::output(Command::new("ld65").arg("-C").arg(layout).arg(object).arg("-o").arg(&output));
    std::fs::read(output).expect("ld65 has written it")
}

/// A seeded program of `routines` routines of 20 lines, with labels and expressions. customasm reads it
/// too, but for the names of directives and of local labels, and for `<` and `>`.
pub fn generated(routines: usize) -> String {
    let mut random = fastrand::Rng::with_seed(6502);
    let mut text = String::from("pointer = $20\nPORT = $d000\nMASK = %00111111\n");
    for number in 0..routines {
        // A bank of 1,000 routines fits in 64 KiB.
        let (bank, last) = (number / 1000 * 1000, (number / 1000 * 1000 + 1000).min(routines));
        let (callee, other) = (random.usize(bank..last), random.usize(bank..last));
        let (small, byte) = (random.u8(..16), random.u8(..));
        let origin = if number == bank { ".org $0200\n" } else { "" };
        let _ = write!(
            text,
            "{origin}routine{number}:
    lda #<table{other}
    sta pointer
    lda #>table{other}
    sta pointer + 1
    ldx #{small} * 2 + 1
@again:
    lda table{number} + {small},x   ; the next entry
    and #MASK & {byte}
    beq @done
    adc (pointer),y
    sta PORT + {small} * 16,x
    jsr routine{callee}
    inc pointer + {small}
    dex
    bne @again
@done: rts
table{number}:
    .byte {byte}, {small} << 2, 'a' + {small}
    .word routine{other} + 2
"
        );
    }
    text
}

/// The file that `cl65` builds of `source` for its simulator.
///
/// # Panics
///
/// If cc65 is not installed, or refuses the program.
pub fn for_simulator(source: &Path, flags: &[&str]) -> tempfile::TempPath {
    // cl65 leaves its object beside the source.
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let copy = folder.path().join(source.file_name().expect("it is a file"));
    std::fs::copy(source, &copy).expect("the source is there");
    let program =
        tempfile::NamedTempFile::new().expect("a temporary file can be made").into_temp_path();
    tools::output(
        Command::new("cl65").args(["-t", "sim6502"]).args(flags).arg("-o").arg(&program).arg(copy),
    );
    program
}
