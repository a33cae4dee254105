//! The command on bitcode.

mod ir;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use opcodec_bitcode::bitstream::Totals;
use serde_json::{Value, json};

const MODULE: &[u8] = include_bytes!("../../../examples/data/tally.bc");
const DIAGNOSTICS: &[u8] = include_bytes!("../../../examples/data/tally.dia");

fn piped(arguments: &str, input: &[u8]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_opcodec"));
    command.args(arguments.split(' ')).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

#[track_caller]
fn output(arguments: &str, input: &[u8]) -> Vec<u8> {
    let Output { status, stdout, stderr } = piped(arguments, input);
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    stdout
}

fn stats(file: &[u8]) -> Value {
    serde_json::from_slice(&output("stats --json -", file)).unwrap()
}

#[test]
fn any_bitstream_comes_back_through_convert_and_through_text() {
    for file in [MODULE, DIAGNOSTICS] {
        assert!(output("convert - -o -", file) == file);
        assert!(output("asm - -o -", &output("dis -", file)) == file);
        assert!(output("asm - -o - --format bitcode", &output("dis --offsets -", file)) == file);
    }
}

#[test]
fn stats_has_the_totals_and_counts_untyped_records_of_the_ir_alone() {
    for file in [MODULE, DIAGNOSTICS] {
        let (stats, totals) = (stats(file), Totals::of(file).unwrap());
        assert_eq!(
            ["format", "records", "operands", "checksum", "unknown"].map(|key| stats[key].clone()),
            [
                json!("bitcode"),
                json!(totals.records),
                json!(totals.operands),
                json!(format!("{:016x}", totals.checksum)),
                json!(0)
            ]
        );
    }
    let listing = String::from_utf8(output("dis -", MODULE)).unwrap();
    let newer = output("asm - -o -", listing.replace("  Triple", "raw 99 [1]\nTriple").as_bytes());
    assert_eq!(stats(&newer)["unknown"], 1);
    assert_eq!(stats(&newer)["by_name"]["Function.Phi"], 3);
    assert_eq!(
        ["check -", "check --strict -"].map(|it| piped(it, &newer).status.code()),
        [Some(0), Some(1)]
    );
}

#[test]
fn stats_and_dis_use_the_names_of_blockinfo() {
    assert!(stats(DIAGNOSTICS)["by_name"]["Diag.DiagInfo"].as_u64() > Some(0));
    let listing = String::from_utf8(output("dis -", DIAGNOSTICS)).unwrap();
    assert!(listing.contains("\nblock Diag width 4 {\n  raw ") && listing.contains(" DiagInfo ["));

    let stream = |names: &str| {
        format!("bitcode 2 magic \"DEMO\"\n{names}block 8 width 3 {{\nraw 1 []\n}}\n")
    };
    let names = "block 0 width 2 {\nSetBlockId id: 8\nRecordName code: 1, text: \"a\\nb\"\n}\n";
    let joined = output("asm - -o -", (stream(names) + &stream("")).as_bytes());
    assert_eq!(stats(&joined)["by_name"], json!({ "8.a\\nb": 1, "8.1": 1 }));
}

#[test]
fn a_cut_file_is_an_error_with_its_place() {
    for arguments in ["check -", "stats -", "dis -", "convert - -o -"] {
        let Output { status, stderr, .. } = piped(arguments, &MODULE[..3400]);
        let complaint = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(1));
        assert!(
            complaint.contains("at bit 27") && complaint.contains("8 (Module) > 12 (Function)"),
            "{complaint}"
        );
    }
}

#[test]
fn a_module_is_converted_checked_and_listed() {
    let symbols = output("symbols -", MODULE);
    let expected =
        ["T margin", "D quorum", "T tally"].map(|it| format!("{} {it}\n", "-".repeat(16)));
    assert_eq!(String::from_utf8_lossy(&symbols), expected.concat());
    for target in ["llvm-22", "llvm-3.0"] {
        let file = output(&format!("convert - --to {target} -o -"), MODULE);
        output("check --deep -", &file);
        assert_eq!(output("symbols -", &file), symbols);
    }
    assert!(output("cfg -", MODULE).starts_with(b"digraph"));
}

#[test]
fn a_target_that_does_not_exist_is_bad_usage() {
    for flags in [
        "--to llvm-4",
        "--android-api 16",
        "--to llvm-3.0 --android-api 13",
        "--to llvm-22 --android-api 16",
    ] {
        assert_eq!(
            piped(&format!("convert ../examples/data/tally.bc {flags} -o -"), b"").status.code(),
            Some(2),
            "{flags}"
        );
    }
}

#[test]
fn each_subcommand_reads_all_of_joined_files() {
    let joined = [MODULE, &[0; 4], MODULE].concat();
    let text = |arguments, file| String::from_utf8(output(arguments, file)).unwrap();
    for (arguments, part) in [("symbols -", " margin\n"), ("dis -", "Triple"), ("cfg -", "select")]
    {
        let [once, twice] = [MODULE, &joined].map(|it| text(arguments, it).matches(part).count());
        assert!(once > 0 && twice == 2 * once, "{arguments}");
    }
    assert_eq!(stats(&joined)["by_name"]["Function.Phi"], 6);
    assert!(output("convert - -o -", &joined) == joined);
    assert!(output("asm - -o -", &output("dis -", &joined)) == joined);
    let converted = output("convert - --to llvm-22 -o -", &joined);
    assert_eq!(output("symbols -", &converted), output("symbols -", &joined));
    assert_eq!(piped("convert - --to llvm-3.0 -o -", &joined).status.code(), Some(1));
    assert_eq!(piped("check -", &joined[..joined.len() - 600]).status.code(), Some(1));
    assert!(text("check -", &[MODULE, b"\0junk"].concat()).contains("4 stray bytes"));
}

#[test]
fn asm_says_what_an_edit_has_dropped() {
    let listing = String::from_utf8(output("dis -", MODULE)).unwrap();
    assert!(piped("asm - -o -", listing.as_bytes()).stderr.is_empty());
    let notes =
        piped("asm - -o -", listing.replace("opcode: Sub", "opcode: Add").as_bytes()).stderr;
    assert!(String::from_utf8_lossy(&notes).contains("summary was stale and is dropped"));
}

#[test]
fn symbols_fails_if_those_of_inline_assembly_are_not_known() {
    let listing = String::from_utf8(output("dis -", MODULE)).unwrap();
    let listing = listing.replace("  Triple", "InlineAsm \".globl start\"\nTriple");
    let Output { status, stdout, stderr } =
        piped("symbols -", &output("asm - -o -", listing.as_bytes()));
    assert_eq!((status.code(), stdout), (Some(1), output("symbols -", MODULE)));
    assert!(String::from_utf8_lossy(&stderr).contains("inline assembly"));
}

#[test]
fn asm_refuses_an_edit_that_leaves_the_module_invalid() {
    let listing = String::from_utf8(output("dis -", MODULE)).unwrap();
    for (old, new, message) in [
        ("name: \"margin\"", "name: \"tally\"", "two globals have this name"),
        ("SetType ty: t1 ", "SetType ty: t0 ", "is not valid"),
    ] {
        let edited = listing.replace(old, new);
        let Output { status, stdout, stderr } = piped("asm - -o -", edited.as_bytes());
        let complaint = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(1) && stdout.is_empty(), "{new}");
        assert!(complaint.contains(message), "{complaint}");
        // A file that is invalid already still comes back.
        let invalid = opcodec_bitcode::text::assemble(edited.as_bytes()).unwrap();
        assert!(output("asm - -o -", &output("dis -", &invalid)) == invalid);
    }
}
