//! Files that are empty, cut short, in hex, or of another format.

use std::fs;
use std::io::Write;

use crate::{PATTERNS, SHADER, run, start, text};

#[test]
fn in_a_folder_a_known_extension_is_enough_to_be_checked() {
    let files =
        [("in/a.spv", &b""[..]), ("in/b.BC", b"junk"), ("in/c.spv", SHADER), ("in/d.txt", b"")];
    for subcommand in ["check", "stats", "dis"] {
        let (output, _) = run(&files, &[subcommand, "in"]);
        let errors: Vec<_> = text(&output.stderr).lines().collect();
        assert_eq!((output.status.code(), errors.len()), (Some(1), 2));
        assert!(errors[0].ends_with("a.spv: the file is empty") && errors[1].contains("b.BC: "));
    }
}

#[test]
fn a_module_that_is_cut_between_instructions_is_listed_but_fails_the_check() {
    for (end, message) in
        [(20, "before its OpMemoryModel\n"), (SHADER.len() - 4, "inside a function\n")]
    {
        let (output, _) = run(&[("a", &SHADER[..end])], &["check", "a"]);
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&output.stderr).ends_with(message));
        assert!(run(&[("a", &SHADER[..end])], &["dis", "a"]).0.status.success());
    }
}

#[test]
fn every_subcommand_reads_spirv_in_hex() {
    let word = |word: &[u8; 4]| format!("\t{:#010x},\r\n", u32::from_le_bytes(*word));
    let words: String = SHADER.as_chunks().0.iter().map(word).collect();
    let hex = format!("\u{feff}// a shader\r\n{words}");
    let subcommands: [&[&str]; 5] =
        [&["dis"], &["check", "--deep"], &["stats"], &["cfg"], &["convert", "-o", "-"]];
    for subcommand in subcommands {
        let output = |file| run(&[("a", file)], &[subcommand, &["a"]].concat()).0;
        assert!(output(SHADER).status.success());
        assert_eq!(output(hex.as_bytes()), output(SHADER));
    }
    let (output, _) = run(&[("a", b"0x07230203,\n0x10000, 12")], &["dis", "a"]);
    let expected = "error: a: line 2, column 10: expected a word such as 0x07230203, found `12`";
    assert!(text(&output.stderr).starts_with(expected));
}

#[test]
fn another_format_is_named_with_the_next_step() {
    let licensed = format!("{}OpNop", "; a licence\n".repeat(1000));
    let kinds: [(&str, &[u8], &str); 11] = [
        ("a", b"!<arch>\n/   ", "this is an archive"),
        ("a", b"\x7fELF\x02\x01", "this is an ELF object"),
        ("a", b"\xcf\xfa\xed\xfe", "this is a Mach-O object"),
        ("a", b"\x64\x86\x03\0", "this is a COFF object"),
        ("a", b"MZ\x90\0", "this is a Windows program"),
        ("a", b"; hello\ndefine void @f() {", "with `llvm-as FILE`"),
        ("a.ll", b"!0 = !{}", "with `llvm-as FILE`"),
        ("a.pdll", b"#include \"a.td\"", "this is PDLL; lower it with `mlir-pdll"),
        ("a", b"Pattern => erase op<toy.a>;\n", "this is PDLL"),
        ("a", b"ML\xefR\x0d", "this is MLIR bytecode; convert it with `mlir-opt"),
        ("a", licensed.as_bytes(), "this is a listing of SPIR-V"),
    ];
    for (name, bytes, expected) in kinds {
        for command in
            ["check", "dis", "symbols", "convert -o b", "asm -o b", "pdl compile -o b", "pdl run"]
        {
            let arguments = Vec::from_iter(command.split(' ').chain([name]));
            let (output, _) = run(&[(name, bytes)], &arguments);
            if command.starts_with("asm") && expected.contains("listing") {
                assert!(output.status.success());
                continue;
            }
            assert_eq!(output.status.code(), Some(1));
            assert!(text(&output.stderr).contains(expected), "{command}: {}", text(&output.stderr));
        }
    }
}

#[test]
fn dis_and_asm_read_a_pipe_and_spirv_goes_to_out_spv() {
    let folder = tempfile::tempdir().unwrap();
    let piped = |arguments: &[&str], input: &[u8]| {
        let mut child = start(folder.path(), arguments);
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    };
    assert!(piped(&["asm"], b"OpNop").status.success());
    let module = fs::read(folder.path().join("out.spv")).unwrap();
    assert_eq!(text(&piped(&["dis", "--no-header", "--no-indent"], &module).stdout), "OpNop\n");

    let refusal = piped(&["symbols", "-"], &module).stderr;
    assert_eq!(text(&refusal), "error: standard input: this is SPIR-V, not LLVM bitcode\n");
    assert_eq!(piped(&["dis"], b"").status.code(), Some(2));
    let program = piped(&["pdl", "compile", "-", "-o", "-"], PATTERNS).stdout;
    let refusal = piped(&["asm"], &piped(&["dis"], &program).stdout);
    assert_eq!(text(&refusal.stderr), "error: -o OUT is required for compiled PDL\n");
    assert_eq!(refusal.status.code(), Some(2));
}
