//! `strip` and `extract` as a user runs them.

use std::fs;
use std::process::Command;

use opcodec_module::{Attachment, LazyModule, Module, Op, Target, TypeId};

const SHADER: &[u8] = include_bytes!("../../examples/data/ripple.spv");

/// A file whose functions each call the next one, and have a `!dbg`. The last is only declared.
fn chain(names: &[&str]) -> Vec<u8> {
    let mut module = Module::new();
    let ty = module.types.function(TypeId::VOID, &[]);
    let ids: Vec<_> = names.iter().map(|&name| module.add_function(name, ty)).collect();
    let attachment =
        Attachment { kind: module.metadata.kind("dbg"), node: module.metadata.tuple(&[]) };
    for pair in ids.windows(2) {
        module[pair[0]].attachments.push(attachment);
        let mut code = module.build(pair[0]).unwrap();
        code.call(pair[1], &[]).unwrap();
        code.add(Op::Return, &[]).unwrap();
    }
    module.write(Target::Llvm22).unwrap().bytes
}

/// Runs the command on the file `in`, and gives the file `out` and the messages, or the failure.
fn run(arguments: &str, input: &[u8]) -> Result<(Vec<u8>, String), String> {
    let folder = tempfile::tempdir().unwrap();
    let [source, out] = ["in", "out"].map(|name| folder.path().join(name));
    fs::write(&source, input).unwrap();
    fs::write(&out, "earlier").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_opcodec"));
    let output = command.current_dir(&folder).args(arguments.split(' ')).output().unwrap();
    let (said, out) = (String::from_utf8(output.stderr).unwrap(), fs::read(out).unwrap());
    assert_eq!(fs::read(source).unwrap(), input);
    assert_eq!(output.status.success(), out != b"earlier", "{said}");
    if output.status.success() { Ok((out, said)) } else { Err(said) }
}

/// The names in each module, with `()` after a definition and `!` for each attachment.
fn outline(file: &[u8]) -> Vec<String> {
    let modules = LazyModule::open_all(file).unwrap().into_iter().map(|it| it.finish().unwrap());
    let names = |module: Module| {
        let names = module.globals().map(|(_, it)| {
            let body = if it.is_declaration() { "" } else { "()" };
            format!("{}{body}{}", it.name, "!".repeat(it.attachments.len()))
        });
        Vec::from_iter(names).join(" ")
    };
    modules.map(names).collect()
}

#[test]
fn each_module_of_a_file_is_stripped() {
    let input = [chain(&["a", "b"]), chain(&["b", "c", "d"])].concat();
    assert_eq!(outline(&input), ["a()! b", "b()! c()! d"]);
    let (file, said) = run("strip in -o out", &input).unwrap();
    assert_eq!((outline(&file), said.as_str()), (vec!["a() b".into(), "b() c() d".into()], ""));
}

#[test]
fn spirv_is_stripped_from_words_or_hex() {
    let expected = opcodec_spirv::Module::new(SHADER).unwrap().strip_debug_info().unwrap();
    assert!(expected.len() < SHADER.len());
    let hex: String = SHADER.iter().map(|byte| format!("{byte:#04x}, ")).collect();
    for input in [SHADER, hex.as_bytes()] {
        assert_eq!(run("strip in -o out", input), Ok((expected.clone(), String::new())));
    }
}

#[test]
fn functions_are_extracted_from_the_modules_that_define_them() {
    let input = [chain(&["a", "b"]), chain(&["b", "c", "d", "e", "f"])].concat();
    for (flags, expected) in [
        ("--function b", &["b()! c"][..]),
        ("--function e --function b --function b", &["b()! c e()! f"]),
        ("--function a --function d", &["a()! b", "d()! e"]),
    ] {
        let (file, _) = run(&format!("extract {flags} in -o out"), &input).unwrap();
        assert_eq!(outline(&file), expected);
    }
}

#[test]
fn what_is_dropped_is_reported_as_by_convert() {
    let input = [&chain(&["a", "b"])[..], b"xy"].concat();
    for flag in ["", " --list-dropped"] {
        let said = |command| run(&format!("{command} in -o out{flag}"), &input).unwrap().1;
        let expected = said("convert --to llvm-22");
        assert!(expected.starts_with("dropped: "));
        assert_eq!([said("strip"), said("extract --function a")], [&*expected; 2]);
    }
}

#[test]
fn a_mistake_is_named_and_changes_no_file() {
    let bitcode = chain(&["a", "b"]);
    for (arguments, input, complaint) in [
        ("extract --function x in -o out", &bitcode[..], "in: it has no function @x;"),
        ("extract --function a --function b in -o out", &bitcode, "@b is no function with a body"),
        ("extract in -o out", &bitcode, "--function <NAME>"),
        ("extract --function main in -o out", SHADER, "this is SPIR-V, not LLVM bitcode"),
        ("extract --function a in -o in", &bitcode, "it is the output too"),
        ("strip in -o in", &bitcode, "it is the output too"),
        ("strip in -o out", &bitcode[..100], "error: in: "),
        ("strip in -o out", &SHADER[..SHADER.len() - 4], "the module ends inside a function"),
        ("strip in -o out", b"define void @f()", "this is LLVM IR as text"),
        ("strip in -o out", b"", "it is neither LLVM bitcode nor SPIR-V"),
    ] {
        let said = run(arguments, input).unwrap_err();
        assert!(said.contains(complaint), "{arguments}: {said}");
    }
}

#[test]
fn the_result_can_be_for_an_older_release() {
    let file = chain(&["a", "b", "c"]);
    for (command, expected) in [("strip", "a() b() c"), ("extract --function b", "b() c")] {
        let (old, _) = run(&format!("{command} in -o out --to llvm-3.0"), &file).unwrap();
        let (new, _) = run(&format!("{command} in -o out"), &file).unwrap();
        assert_eq!(old, run("convert in -o out --to llvm-3.0", &new).unwrap().0);
        assert_eq!(outline(&old), [expected]);
    }
    assert!(run("strip in -o out --to llvm-14", SHADER).unwrap_err().contains("it is SPIR-V"));
}
