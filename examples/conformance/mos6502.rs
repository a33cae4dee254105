//! The 6502 example against ca65, ld65 and cc65.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use opcodec::Instruction;
use opcodec::text::Listing;
use opcodec_examples::mos6502::isa::Op;
use opcodec_tests::mos6502::{by_ca65, for_simulator, generated};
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

/// The exit status, the output and the cycles, in the example and in sim65.
fn runs(file: &Path, arguments: &[&str]) -> [(Option<i32>, String, i64); 2] {
    let mut commands = [tools::example("mos6502"), Command::new("sim65")];
    commands[0].arg("run");
    commands.map(|mut command| {
        let output = command.arg("--cycles").arg(file).args(arguments).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let counted = text.strip_suffix(" cycles\n").unwrap_or_else(|| panic!("{text}"));
        let printed = counted.trim_end_matches(|it: char| it.is_ascii_digit());
        (output.status.code(), printed.to_owned(), counted[printed.len()..].parse().unwrap())
    })
}

#[test]
fn programs_run_as_in_sim65() {
    for (name, flags) in ["primes.c", "work.c", "patch.c"]
        .into_iter()
        .flat_map(|it| [(it, &[][..]), (it, &["-Oirs"])])
    {
        let [ours, theirs] = runs(&for_simulator(&program(name), flags), &["2"]);
        assert!(!ours.1.is_empty());
        assert_eq!((ours.0, &ours.1), (theirs.0, &theirs.1), "{name}");
    }
}

/// sim65 differs from the data sheet in three things, which this keeps away from or allows for. It takes
/// `rol $1234,x` for two bytes, it counts a branch's page from the branch and not from the next instruction,
/// and it leaves out the last jump.
#[test]
fn each_opcode_has_the_results_and_the_cycles_of_sim65() {
    let mut random = fastrand::Rng::with_seed(2);
    let ops = (0..=255).filter_map(|opcode| Op::decode_all(&[opcode, 0x40, 0xa0]).next()?.ok());
    let is_left_out =
        |op: &Op| op.variant().terminator || matches!(op, Op::Jsr(_) | Op::RolAbsoluteX(_));
    let lines = Vec::from_iter(
        ops.filter(|op| !is_left_out(op)).map(|op| op.to_string().replace("+64", "*+2")),
    );
    assert_eq!(lines.len(), 144);
    for index in [2, 0xfe].repeat(8) {
        let mut text = String::from(".org $0200\n");
        for line in &lines {
            let [a, cell, flags] = [(); 3].map(|()| random.u8(..));
            // The stack is reset, pointers lead to data, and the decimal flag is clear.
            text += &format!(
                "ldx #$80\ntxs\nlda #$a0\nsta $3f\nsta $41\nsta $43\nlda #{cell}\nsta $40\nsta $a040\n"
            );
            text += &format!(
                "lda #{}\npha\nldx #{index}\nldy #{index}\nlda #{a}\nplp\n.align 8, $ea\n{line}\n",
                flags & !8
            );
            text += "php\ncld\nadc $10\nstx $10\nadc $10\nsty $10\nadc $10\nsta $10\npla\nand #$cf\nadc $10\nadc $40\nadc $a040\nsta $10\n";
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        let code = Op::assemble(text + "jsr last\nlast: jmp $fff9").unwrap();
        fs::write(&file, [&b"sim65\x02\0\0\0\x02\0\x02"[..], &code].concat()).unwrap();
        let [ours, theirs] = runs(file.path(), &[]);
        assert_eq!((ours.0, ours.2), (theirs.0, theirs.2 + 3));
    }
}
