//! Assembling, converting, building and running.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use opcodec_module::{Error, Module, Target, Written};
use opcodec_tests::tools;
use tempfile::TempDir;

use crate::release;

/// A folder for the files of one test.
pub(crate) struct Bench(TempDir);

pub(crate) fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/llvm3/programs").join(name)
}

pub(crate) fn convert(bitcode: &[u8]) -> Result<Written, Error> {
    Module::read(bitcode).expect("the input resolves").write(Target::Llvm3_0)
}

impl Bench {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// What `command` prints when it is given a file with these bytes.
    pub(crate) fn filter(&self, command: &str, input: &[u8]) -> Vec<u8> {
        let (path, mut words) = (self.0.path().join("input"), command.split(' '));
        fs::write(&path, input).unwrap();
        tools::output(Command::new(words.next().unwrap()).args(words).arg(path).args(["-o", "-"]))
    }

    pub(crate) fn assemble(&self, text: &str) -> Vec<u8> {
        self.filter("llvm-as-22", text.as_bytes())
    }

    /// Checks a file by 3.0's lists and LLVM 14's verifier, and gives LLVM 14's text of it.
    pub(crate) fn judge(&self, file: &[u8]) -> String {
        assert_eq!(release::faults(file), [""; 0]);
        // It stops at a triple that it does not know, such as those of Metal and DXIL.
        String::from_utf8_lossy(&self.filter("opt-14 -mtriple=x86_64 -verify -S", file))
            .into_owned()
    }

    /// What a module prints once `llc` of this release has compiled it, and it is linked with `others`.
    pub(crate) fn run(&self, release: u32, bitcode: &[u8], others: &[PathBuf]) -> String {
        let (object, program) = (self.0.path().join("module.o"), self.0.path().join("program"));
        let compile = format!("llc-{release} -O1 -relocation-model=pic -filetype=obj");
        fs::write(&object, self.filter(&compile, bitcode)).unwrap();
        let libraries = ["-lstdc++", "-lm", "-pthread"];
        tools::output(
            Command::new("clang-22")
                .arg(object)
                .args(others)
                .args(libraries)
                .arg("-o")
                .arg(&program),
        );
        tools::text(&mut Command::new(program))
    }
}

/// Names the first line that differs, as the outputs are long.
pub(crate) fn assert_same_lines(found: &str, expected: &str, what: &str) {
    assert!(!expected.is_empty(), "{what} prints nothing");
    let differing: Vec<_> =
        found.lines().zip(expected.lines()).filter(|(found, expected)| found != expected).collect();
    assert!(
        differing.is_empty(),
        "{what}: {} lines differ: {:#?}",
        differing.len(),
        &differing[..differing.len().min(12)]
    );
    assert_eq!(found.len(), expected.len(), "{what}");
}
