//! Assembling, converting, building and running.

use std::fs;
use std::panic::{RefUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;

use opcodec_module::{Error, Module, Target, Written};
use opcodec_tests::{corpus, tools};
use tempfile::TempDir;

use crate::release;

/// A folder for the files of one test.
pub(crate) struct Bench(TempDir);

/// A release of LLVM whose tools are run, by the name of its folder.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Llvm(&'static str);

/// For files of 3.0: the oldest release that can be installed, and the last that checks typed pointers.
pub(crate) const JUDGES: [Llvm; 2] = [Llvm::V3_8, Llvm::V14];

impl Llvm {
    pub(crate) const V3_8: Self = Self("3.8");
    pub(crate) const V7: Self = Self("7");
    pub(crate) const V14: Self = Self("14");
    pub(crate) const V22: Self = Self("22");

    /// The releases that judge the files which are written for them.
    pub(crate) fn judging_themselves() -> Vec<Self> {
        let names = std::env::var("OPCODEC_JUDGED_RELEASES").expect("see docs/testing.md");
        let all: Vec<_> = names.leak().split_whitespace().map(Self).collect();
        assert!(all.contains(&Self::V7) && all.contains(&Self::V14));
        all
    }

    pub(crate) fn number(self) -> u32 {
        self.0.split('.').next().unwrap().parse().unwrap()
    }

    pub(crate) fn target(self) -> Target {
        Target::named(&format!("llvm-{}", self.0)).unwrap()
    }

    pub(crate) fn tool(self, name: &str) -> Command {
        let program = match self {
            Self::V22 => format!("{name}-22").into(),
            _ => corpus::path_from_env("OPCODEC_LLVM_RELEASES")
                .join(format!("llvm-{}/bin/{name}", self.0)),
        };
        // An old code generator can loop for ever on what it does not expect.
        let mut command = Command::new("timeout");
        command.arg(if name == "llc" { "300" } else { "60" }).arg(program);
        command
    }

    /// The file that this release gets for `bitcode`.
    pub(crate) fn converted(self, bitcode: &[u8], allowed: &[&str]) -> Vec<u8> {
        let written = Module::read(bitcode).unwrap().write_allowing(self.target(), allowed);
        written.unwrap_or_else(|error| panic!("{error}")).bytes
    }
}

/// Tests each release that judges itself, and names all that fail.
pub(crate) fn for_each_release(test: impl Fn(Llvm) + RefUnwindSafe) {
    let mut failed = Llvm::judging_themselves();
    failed.retain(|&llvm| catch_unwind(|| test(llvm)).is_err());
    assert_eq!(failed, [], "these releases fail");
}

pub(crate) fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/releases/programs").join(name)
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

    /// What the verifier of a release says of a file. It only warns of debug information that it drops.
    pub(crate) fn complaint(&self, llvm: Llvm, file: &[u8]) -> String {
        let path = self.0.path().join("input");
        fs::write(&path, file).unwrap();
        let pass = if llvm.number() < 15 { "-verify" } else { "-passes=verify" };
        let output = llvm
            .tool("opt")
            .args(["-mtriple=x86_64", pass, "-disable-output"])
            .arg(path)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.success() { said } else { format!("{said}{}\n", output.status) }
    }

    /// Converts a file for a release, which must take it without a word.
    pub(crate) fn verified(&self, llvm: Llvm, new: &[u8], allowed: &[&str]) -> Vec<u8> {
        let old = llvm.converted(new, allowed);
        assert_eq!(self.complaint(llvm, &old), "", "{llvm:?}");
        old
    }

    /// Converts a program for each release that judges itself, and runs it after that one's `opt -O2`.
    pub(crate) fn assert_each_release_prints(
        &self,
        new: &[u8],
        others: &[PathBuf],
        expected: &str,
        what: &str,
    ) {
        for_each_release(|llvm| {
            let optimized = self.filter(llvm, "opt -O2", &self.verified(llvm, new, &[]));
            assert_same_lines(
                &self.run(llvm, "", &optimized, others),
                expected,
                &format!("{what} for {llvm:?}"),
            );
        });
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

    /// Converts a program for 3.0 and for each release, and compares what it prints before and after.
    /// Gives LLVM 14's text of the file for 3.0.
    pub(crate) fn assert_behaves_alike(&self, new: &[u8], llc_flags: &str, what: &str) -> String {
        let old = convert(new).unwrap_or_else(|error| panic!("{what}: {error}")).bytes;
        let text = self.judge(&old);
        let expected = self.run(Llvm::V22, "", new, &[]);
        self.assert_prints(&old, llc_flags, &expected, what);
        self.assert_each_release_prints(new, &[], &expected, what);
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

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
}
