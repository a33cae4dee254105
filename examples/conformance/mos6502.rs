//! The 6502 example against ca65, ld65 and cc65.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use opcodec::Instruction;
use opcodec::text::Listing;
use opcodec_examples::mos6502::isa::Op;
use opcodec_tests::mos6502::{by_ca65, generated};
use opcodec_tests::tools;

fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("mos6502/programs").join(name)
}

/// What both assemblers make of `text`.
#[track_caller]
fn by_both(text: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let (ours, theirs) = (Op::assemble(text).unwrap(), by_ca65(file.path()));
    let same = ours.iter().zip(&theirs).take_while(|(ours, theirs)| ours == theirs).count();
    assert!(
        ours == theirs,
        "they differ at {same:#x}: {:02x?}",
        [&ours, &theirs].map(|it| &it[same..it.len().min(same + 8)])
    );
    ours
}

#[test]
fn a_program_with_an_include_and_macros() {
    let ours = tools::output(
        tools::example("mos6502").arg("asm").arg(program("sort.s")).args(["-o", "-"]),
    );
    assert_eq!((ours.len(), &ours), (256, &by_ca65(&program("sort.s"))));
}

#[test]
fn a_long_program_in_several_banks() {
    assert!(by_both(&generated(2500)).len() > 1 << 16);
}

#[test]
fn the_size_of_an_operand() {
    let operands = [
        "low",
        "high",
        "late_low",
        "late_high",
        "<late_high",
        ">high",
        "<high + 1",
        "low + 1",
        "high - $1230",
        "high & $ff",
        "a:low",
        "z:late_low",
        "here",
        "there",
        "late_low + low",
        "1 + 2 << 3",
        "2 * 3 & 5 | 8",
        "'a'",
        "'\\'",
        "*",
    ];
    let lines = operands.map(|it| {
        format!(
            "lda {it}\nlda {it},x\nLDA {it},Y\nldx {it},y\njmp ({})\n",
            it.trim_start_matches(['a', 'z', ':'])
        )
    });
    let lines = lines.concat().replace("LDA z:late_low,Y\n", "");
    for origin in ["$10", "$1000"] {
        let head = format!("low = $80\nhigh = $1234\n.org {origin}\nhere: stx late_low,y\n");
        by_both(&format!(
            "{head}{lines}there: .byte \"a\\n\"\nlate_low = $40\nlate_high = $4000\n"
        ));
    }
}

#[test]
fn every_opcode_and_any_bytes_list_for_ca65() {
    let mut random = fastrand::Rng::with_seed(65);
    let all =
        (0..=255).flat_map(|opcode| [opcode, 0x10, 0, 0xea, opcode, 0xea, 0xea, 0xea]).collect();
    let chance = (0..8)
        .map(|_| Vec::from_iter((0..4096).map(|_| random.u8(..) >> (random.u8(..3) / 2 * 5))));
    for code in Vec::from_iter(chance).into_iter().chain([all]) {
        for (base, follows) in [(0, false), (0x80, true), (0xf000, false)] {
            assert!(
                by_both(&Listing::new().base(base).follow(follows).list::<Op>(&code).unwrap())
                    == code
            );
        }
    }
}

#[test]
fn what_cc65_compiles_lists_with_its_data() {
    // The bytes before the code, and its address.
    for (target, level, header, base) in
        [("sim6502", "-O", 12, "0x200"), ("c64", "-Osir", 2, "0x801")]
    {
        let folder = tempfile::tempdir().unwrap();
        let [source, file] = ["a.c", "a.bin"].map(|name| folder.path().join(name));
        fs::copy(program("primes.c"), &source).unwrap();
        tools::output(
            Command::new("cl65").args(["-t", target, level, "-o"]).arg(&file).arg(source),
        );
        let code = fs::read(&file).unwrap().split_off(header);
        fs::write(&file, &code).unwrap();
        for flags in [&[][..], &["--follow", "--offsets"]] {
            let listing = tools::text(
                tools::example("mos6502").arg("dis").arg(&file).args(["--base", base]).args(flags),
            );
            assert!(by_both(&listing) == code && listing.contains(".byte"));
            assert!(target == "c64" || listing.matches("jsr L").count() > 100, "{listing}");
            assert!(
                target == "c64"
                    || flags.is_empty()
                    || listing.contains("\"their squares come to %lu\""),
                "{listing}"
            );
        }
    }
}
