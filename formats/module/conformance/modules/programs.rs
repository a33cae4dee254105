//! Programs that are built or converted, and then run.

use std::path::Path;
use std::process::Command;

use opcodec_module::{Module, Target};
use opcodec_tests::tools;

use crate::{converted, fed};

/// Compiles a module with clang, and gives what the program prints.
fn run(file: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (module, program) = (folder.path().join("module.bc"), folder.path().join("program"));
    std::fs::write(&module, file).unwrap();
    tools::output(Command::new("clang++-22").arg(module).arg("-o").arg(&program));
    tools::text(&mut Command::new(program))
}

#[test]
fn the_module_that_the_example_builds_compiles_and_runs() {
    let file = tools::output(&mut tools::example("build_module"));
    assert_eq!(run(&file), "111 steps\n");
}

#[test]
fn a_program_prints_the_same_after_either_writer() {
    for name in ["calls.c", "structs.c", "exceptions.cpp"] {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/releases/programs");
        let flags = ["-O2", "-g", "-c", "-emit-llvm", "-o", "-"];
        let mut clang = Command::new("clang-22");
        clang.args(name.ends_with(".cpp").then_some("-std=c++14"));
        let file = tools::output(clang.args(flags).arg(source.join(name)));
        let old = Module::read(&file).unwrap().write(Target::Llvm3_0).unwrap().bytes;
        let expected = run(&file);
        assert!(!expected.is_empty());
        for file in [file, old] {
            let file = converted(&file).unwrap().remove(0);
            fed("opt-22", &["-passes=verify", "-disable-output"], &file);
            assert_eq!(run(&file), expected, "{name}");
        }
    }
}
