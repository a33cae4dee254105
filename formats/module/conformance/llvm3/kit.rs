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

/// A release of LLVM whose tools are run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Llvm {
    V3_8,
    V14,
    V22,
}

/// The oldest release that can be installed, and the last that checks typed pointers.
pub(crate) const JUDGES: [Llvm; 2] = [Llvm::V3_8, Llvm::V14];

impl Llvm {
    fn tool(self, name: &str) -> Command {
        match self {
            Self::V3_8 => {
                let folder = std::env::var_os("OPCODEC_LLVM_3_8");
                Command::new(Path::new(&folder.expect("OPCODEC_LLVM_3_8 is not set")).join(name))
            }
            Self::V14 => Command::new(format!("{name}-14")),
            Self::V22 => Command::new(format!("{name}-22")),
        }
    }
}

pub(crate) fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/llvm3/programs").join(name)
}

pub(crate) fn convert(bitcode: &[u8]) -> Result<Written, Error> {
    convert_allowing(bitcode, &[])
}

pub(crate) fn convert_allowing(bitcode: &[u8], allowed: &[&str]) -> Result<Written, Error> {
    Module::read(bitcode).expect("the input resolves").write_allowing(Target::Llvm3_0, allowed)
}

impl Bench {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// What a tool prints when it is given a file with these bytes.
    pub(crate) fn filter(&self, llvm: Llvm, command: &str, input: &[u8]) -> Vec<u8> {
        let (path, mut words) = (self.0.path().join("input"), command.split_whitespace());
        fs::write(&path, input).unwrap();
        tools::output(llvm.tool(words.next().unwrap()).args(words).arg(path).args(["-o", "-"]))
    }

    pub(crate) fn text(&self, llvm: Llvm, command: &str, input: &[u8]) -> String {
        String::from_utf8_lossy(&self.filter(llvm, command, input)).into_owned()
    }

    pub(crate) fn assemble(&self, text: &str) -> Vec<u8> {
        self.filter(Llvm::V22, "llvm-as", text.as_bytes())
    }

    /// The bitcode that clang makes of a source in this language.
    pub(crate) fn compile(&self, language: &str, flags: &str, text: &str) -> Vec<u8> {
        let command = format!("clang -w -c -emit-llvm {flags} -x {language}");
        self.filter(Llvm::V22, &command, text.as_bytes())
    }

    /// Checks a file by 3.0's lists and both judges' verifiers, and gives LLVM 14's text of it.
    pub(crate) fn judge(&self, file: &[u8]) -> String {
        assert_eq!(release::faults(file), [""; 0]);
        // They stop at a triple that they do not know, such as those of Metal and DXIL.
        self.filter(Llvm::V3_8, "opt -mtriple=x86_64 -verify", file);
        self.text(Llvm::V14, "opt -mtriple=x86_64 -verify -S", file)
    }

    /// What a module prints once `llc` has compiled it with `flags`, and it is linked with `others`.
    pub(crate) fn run(
        &self,
        llvm: Llvm,
        flags: &str,
        bitcode: &[u8],
        others: &[PathBuf],
    ) -> String {
        let (object, program) = (self.0.path().join("module.o"), self.0.path().join("program"));
        let compile = format!("llc -O1 -relocation-model=pic -filetype=obj {flags}");
        fs::write(&object, self.filter(llvm, &compile, bitcode)).unwrap();
        let libraries = ["-lstdc++", "-lm", "-pthread"];
        tools::output(
            Command::new("clang-22")
                .arg(object)
                .args(others)
                .args(libraries)
                .arg("-o")
                .arg(&program),
        );
        tools::text(Command::new("timeout").arg("60").arg(program))
    }

    /// Each judge optimizes a converted file first, as an optimizer believes the attributes, flags
    /// and casts that a code generator does not look at.
    pub(crate) fn assert_prints(&self, file: &[u8], llc_flags: &str, expected: &str, what: &str) {
        for llvm in JUDGES {
            let printed = self.run(llvm, llc_flags, &self.filter(llvm, "opt -O2", file), &[]);
            assert_same_lines(&printed, expected, &format!("{what} under {llvm:?}"));
        }
    }

    /// Converts a program, and compares what it prints before and after. Gives LLVM 14's text of it.
    pub(crate) fn assert_behaves_alike(&self, new: &[u8], llc_flags: &str, what: &str) -> String {
        let old = convert(new).unwrap_or_else(|error| panic!("{what}: {error}")).bytes;
        let text = self.judge(&old);
        self.assert_prints(&old, llc_flags, &self.run(Llvm::V22, "", new, &[]), what);
        text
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
