//! The command line that the example `stack_vm` gets for its set.

use std::fs;

use opcodec_tests::tools;

const SOURCE: &str = "Push 1\ntop: Pick 0\nJumpIfLess top\nReturn\n";
const CODE: [u8; 6] = [0, 1, 1, 6, 0xff, 8];

/// The exit status, and all that is printed, in a folder where `file` is called `a`.
fn run(file: impl AsRef<[u8]>, arguments: &str) -> (i32, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a"), file).unwrap();
    let mut command = tools::example("stack_vm");
    let output = command.current_dir(&folder).args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), [output.stdout, output.stderr].concat())
}

fn text(file: impl AsRef<[u8]>, arguments: &str, status: i32) -> String {
    let (found, printed) = run(file, arguments);
    let printed = String::from_utf8(printed).unwrap();
    assert_eq!(found, status, "{printed}");
    printed
}

#[test]
fn it_assembles_and_lists() {
    assert_eq!(run(SOURCE, "asm a -o -"), (0, CODE.to_vec()));
    assert_eq!(run(text(CODE, "dis a --offsets --units", 0), "asm a -o -"), (0, CODE.to_vec()));
    assert!(text(CODE, "dis a --offsets --units", 0).contains("; 0x0003: 06 ff\n"));
    assert!(
        text("Psh 1", "asm a -o -", 1)
            .starts_with("error: a: line 1, column 1: unknown instruction")
    );
    let cut = text([0, 1, 0], "dis a", 0);
    assert!(
        cut.starts_with("    Push 1\n    .byte 0x0 ")
            && cut.ends_with("the input ends too early\n"),
        "{cut}"
    );
}

#[test]
fn it_checks_and_counts() {
    assert_eq!(text(CODE, "check --deep a", 0), "a: ok, 4 instructions\n");
    assert_eq!(text([6, 1], "check a", 0), "a: ok, 1 instruction\n");
    assert_eq!(
        text([6, 1], "check --deep a", 1),
        "error: a: at byte 0x0: JumpIfLess: the target 0x1 is inside the instruction at 0x0\n\
         error: a: at byte 0x0: JumpIfLess: control runs off the end of the code\n"
    );
    assert!(text(CODE, "stats a a", 0).starts_with("stack_vm: 8 instructions, 0 unknown\n"));
}

#[test]
fn it_draws_and_describes() {
    assert!(text(CODE, "cfg a", 0).contains("g0_2 -> g0_2\n    g0_2 -> g0_5 [label=\"next\"]"));
    assert!(
        text("", "schema", 0)
            .contains("| 5 | Add |  | Replaces the top two values with their sum. |")
    );
    assert!(text("", "schema --json", 0).contains("\"version\": 1"));
    assert!(text("", "schema --lock", 0).lines().eq(include_str!("../data/stack_vm.lock").lines()));
    assert!(text("", "--help", 0).contains("\n  stack_vm schema -o reference.md\n"));
    assert!(text("", "completions fish", 0).contains("complete -c stack_vm"));
}

#[test]
fn it_replaces_a_listing_but_no_code_or_source() {
    let folder = tempfile::tempdir().unwrap();
    let succeeds = |arguments: &str| {
        let mut command = tools::example("stack_vm");
        command.current_dir(&folder).args(arguments.split(' ')).output().unwrap().status.success()
    };
    fs::write(folder.path().join("a.s"), SOURCE).unwrap();
    for arguments in ["asm a.s -o a.bin", "asm a.s -o b.bin", "dis a.bin -o b.s"] {
        assert!(succeeds(arguments) && succeeds(arguments), "{arguments}");
    }
    for arguments in ["dis -o a.bin b.bin", "cfg a.bin -o a.bin", "asm -o a.s b.s", "asm a.s"] {
        assert!(!succeeds(arguments), "{arguments}");
    }
    assert!(!succeeds("asm -o a.bin"));
    assert_eq!(fs::read(folder.path().join("a.bin")).unwrap(), CODE);
    assert_eq!(fs::read_to_string(folder.path().join("a.s")).unwrap(), SOURCE);
}

#[test]
fn converting_never_moves_code_under_a_branch() {
    assert_eq!(run(CODE, "convert a -o -"), (0, CODE.to_vec()));
    assert_eq!(run([0, 0x81, 0, 8], "convert a -o -"), (0, vec![0, 1, 8]));
    let refusal = text([0, 0x81, 0, 6, 0xfd, 8], "convert a -o -", 1);
    assert!(refusal.starts_with("error: a: at byte 0x0: Push: it would change its size"));
}

#[test]
fn asm_writes_all_of_its_files_or_none() {
    let folder = tempfile::tempdir().unwrap();
    let succeeds = |arguments: &str| {
        let mut command = tools::example("mos6502");
        command.current_dir(&folder).args(arguments.split(' ')).output().unwrap().status.success()
    };
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).ok();
    fs::write(folder.path().join("a.s"), ".include \"b.inc\"\ntop: lda #N\njmp top").unwrap();
    fs::write(folder.path().join("b.inc"), "PORT = $d000").unwrap();

    let all = "asm a.s -o a.hex --hex --base $200 --symbols a.sym --listing a.lst";
    assert!(!succeeds(all));
    assert!(!succeeds("asm a.s -D N -o a.hex --symbols a.sym --listing none/a.lst"));
    assert!(!succeeds("asm a.s -D N -o a.hex --symbols a.hex"));
    assert!(!succeeds("asm a.s -D N -o a.hex --symbols b.inc"));
    assert!(!succeeds("asm a.s -D N -o b.inc"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    assert_eq!(read("b.inc").unwrap(), "PORT = $d000");

    assert!(succeeds(&format!("{all} -D N=7")));
    assert_eq!(read("a.hex").unwrap(), ":05020000A9074C0002FB\n:00000001FF\n");
    assert_eq!(read("a.sym").unwrap(), "N = 0x7\ntop = 0x200\nPORT = 0xd000\n");
    assert!(read("a.lst").unwrap().contains("00000202  4c 00 02"));
}

#[test]
fn dis_takes_addresses_and_names() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a"), [0xea, 0xad, 0, 0xd0, 0x4c, 1, 2, 0xea]).unwrap();
    fs::write(folder.path().join("names"), "PORT = $d000\r\npoll = 0x201\r\n").unwrap();
    let listed = |flags: &str| {
        let mut command = tools::example("mos6502");
        command.current_dir(&folder).args(["dis", "a", "--base", "0x200"]).args(flags.split(' '));
        let text = String::from_utf8(command.output().unwrap().stdout).unwrap();
        Vec::from_iter(text.lines().map(str::trim)).join(" / ")
    };
    assert_eq!(
        listed("--entry $201 --follow --symbols names"),
        "PORT = $D000 / .org $0200 / .byte $EA / poll: / lda PORT / jmp poll / .byte $EA"
    );
    assert_eq!(
        listed("--no-labels --data 0x207..0x208"),
        ".org $0200 / nop / lda $D000 / jmp $0201 / .byte $EA"
    );
}
