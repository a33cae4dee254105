//! `dis --ir`, and `cfg` on bitcode.

use std::process::Output;

use opcodec_bitcode::text::assemble;
use opcodec_module::Module;

use crate::{MODULE, piped};

#[track_caller]
fn text(arguments: &str, input: &[u8]) -> String {
    let Output { status, stdout, stderr } = piped(arguments, input);
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn error(arguments: &str, input: &[u8]) -> String {
    let Output { status, stderr, .. } = piped(arguments, input);
    assert_eq!(status.code(), Some(1));
    String::from_utf8(stderr).unwrap()
}

#[test]
fn each_module_of_a_file_is_printed() {
    let whole = Module::read(MODULE).unwrap().to_string();
    assert_eq!(text("dis --ir -", MODULE), whole);
    let joined = [MODULE, MODULE].concat();
    assert_eq!(text("dis --ir -", &joined), whole.repeat(2));
    let function = text("dis --ir --function margin -", MODULE);
    assert_eq!(text("dis --ir --function margin -", &joined), function.repeat(2));
}

#[test]
fn one_function_is_printed_even_if_another_is_invalid() {
    let listing = br#"bitcode 2 magic b"BC\xc0\xde"
        block Module width 3 dialect "5-22" {
          Version version: 2
          block Types width 4 {
            Count count: 2
            t0 = Integer width: 32
            t1 = Function variadic: false, returns: t0, parameters: [t0]
          }
          %0 = Function name: "good" at 0, ty: t1, convention: cc0, is_declaration: false, linkage: External, attributes: null, alignment: 0, section: null, visibility: Default
          %1 = Function name: "bad" at 4, ty: t1, convention: cc0, is_declaration: false, linkage: External, attributes: null, alignment: 0, section: null, visibility: Default
          block Function width 4 of %0 arguments %2 to %2 {
            DeclareBlocks count: 1
          bb0:
            Return value: %2
          }
          block Function width 4 of %1 arguments %2 to %2 {
            DeclareBlocks count: 1
          bb0:
            Return
          }
        }
        block StringTable width 3 {
          abbrev [Literal(1), Blob]
          Blob "goodbad" @4
        }"#;
    let file = assemble(listing).unwrap();
    let good = "define i32 @good(i32 %0) {\n  ret i32 %0\n}\n";
    assert_eq!(text("dis --ir --function good -", &file), good);
    assert!(error("dis --ir --function bad -", &file).contains("in @bad, Return at bit"));
    assert!(error("dis --ir -", &file).contains("in @bad, Return at bit"));
    assert!(error("dis --ir --function ugly -", &file).contains("there is no function `ugly`"));
}

#[test]
fn flags_that_do_not_go_together_are_bad_usage() {
    for arguments in ["dis --ir --offsets -", "dis --function margin -"] {
        assert_eq!(piped(arguments, b"").status.code(), Some(2), "{arguments}");
    }
}

#[test]
fn a_bitstream_that_is_no_module_is_an_error() {
    let diagnostics = include_bytes!("../../../examples/data/tally.dia");
    assert!(error("dis --ir -", diagnostics).contains("does not hold LLVM's IR"));
}

#[test]
fn cfg_shows_the_same_instructions() {
    let function = text("dis --ir --function margin -", MODULE);
    let graph = text("cfg --function margin -", MODULE);
    let instructions = Vec::from_iter(
        function
            .lines()
            .filter_map(|line| line.strip_prefix("  ").filter(|it| !it.contains("#dbg_"))),
    );
    assert!(instructions.len() > 1 && instructions.iter().all(|line| graph.contains(line)));
}
