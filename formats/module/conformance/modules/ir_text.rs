//! LLVM's assembly: the same as `llvm-dis` for what LLVM 22 wrote, and of the same meaning for the
//! rest.

mod intrinsics;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use opcodec_module::{LazyModule, Module};
use opcodec_tests::{corpus, tools};

use crate::fed;

/// The files that hold LLVM's IR, each with its row of the manifest.
fn corpus_files() -> impl Iterator<Item = (PathBuf, HashMap<String, String>)> {
    let is_ir = |format: &str| format.starts_with(|first: char| first.is_ascii_digit());
    corpus::bitcode_files().into_iter().filter(move |(_, row)| is_ir(&row["format"]))
}

fn is_of_22(row: &HashMap<String, String>) -> bool {
    row["producer"].starts_with("LLVM22")
}

fn source(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The text of `llvm-dis`, without the summary.
fn disassembled(file: &[u8]) -> String {
    let text = String::from_utf8(fed("llvm-dis-22", &["-o", "-"], file)).unwrap();
    text.split_once("\n^0 = ").map_or(text.as_str(), |(module, _)| module).to_owned()
}

fn try_to_assemble(text: &str, flags: &[&str]) -> Output {
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, text).unwrap();
    let mut command = Command::new("llvm-as-22");
    command.args(flags).stdin(input.reopen().unwrap()).output().unwrap()
}

fn assembled(text: &str) -> Vec<u8> {
    fed("llvm-as-22", &["-disable-verify"], text.as_bytes())
}

#[track_caller]
fn assert_same_lines<'t>(
    name: &dyn std::fmt::Debug,
    ours: impl IntoIterator<Item = &'t str>,
    theirs: impl IntoIterator<Item = &'t str>,
) {
    let (ours, theirs) = (Vec::from_iter(ours), Vec::from_iter(theirs));
    let difference = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
    assert_eq!((difference, ours.len()), (None, theirs.len()), "{name:?}");
}

/// Each module's text but for the first line, which `llvm-dis` takes from the file's name.
#[track_caller]
fn assert_same_text(name: &dyn std::fmt::Debug, file: &[u8]) {
    let modules = LazyModule::open_all(file).unwrap();
    let is_alone = modules.len() == 1;
    for (index, module) in modules.into_iter().enumerate() {
        let extract =
            || fed("llvm-modextract-22", &["-b", "-n", &index.to_string(), "-o", "-"], file);
        let theirs = if is_alone { disassembled(file) } else { disassembled(&extract()) };
        let ours = module.finish().unwrap().to_string();
        assert_same_lines(name, ours.split('\n').skip(1), theirs.split('\n').skip(1));
    }
}

#[test]
fn what_llvm_22_wrote_has_the_text_of_llvm_dis() {
    let files = corpus_files().filter(|(_, row)| is_of_22(row));
    assert_eq!(files.map(|(path, _)| assert_same_text(&path, &corpus::read(&path))).count(), 29);
}

/// Those are libclc and Rust's library. ROCm's is of LLVM 15.
#[test]
fn the_large_modules_of_llvm_22_have_the_text_of_llvm_dis() {
    let paths = corpus::large_bitcode().into_iter().filter(|path| !path.ends_with("rocm.bc"));
    assert_eq!(paths.map(|path| assert_same_text(&path, &corpus::read(&path))).count(), 2);
}

#[test]
fn every_instruction_constant_and_debug_node_has_the_text_of_llvm_dis() {
    let shared = ["instructions", "debug", "ranges", "profile"];
    let shared = shared.map(|name| format!("../bitcode/conformance/programs/{name}.ll"));
    let own = ["nodes", "corners"].map(|name| format!("conformance/modules/ir_text/{name}.ll"));
    for path in shared.iter().chain(&own).map(|path| source(path)) {
        assert_same_text(&path, &assembled(&fs::read_to_string(&path).unwrap()));
    }
}

#[test]
fn compiled_programs_have_the_text_of_llvm_dis() {
    let flags = [
        "-O0 -g3 -fno-discard-value-names",
        "-O2 -g -fsanitize=address -Xclang -emit-llvm-uselists",
    ];
    for name in ["control.c", "floats.c", "atomics.c", "vectors.c", "exceptions.cpp"] {
        for flags in flags {
            let mut clang = Command::new("clang-22");
            clang.args(flags.split(' ')).args(["-c", "-emit-llvm", "-o", "-"]);
            clang.args(name.ends_with(".cpp").then_some("-std=c++14"));
            let file = tools::output(clang.arg(source("conformance/releases/programs").join(name)));
            assert_same_text(&(name, flags), &file);
        }
    }
}

#[test]
fn every_calling_convention_has_the_text_of_llvm_dis() {
    let function =
        |it| format!("define cc {it} void @f{it}() {{\ncall cc {it} void @f0()\nret void\n}}\n");
    assert_same_text(&"conventions", &assembled(&String::from_iter((0..1024).map(function))));
}

/// Those with a value are in `corners.ll`.
#[test]
fn every_plain_attribute_has_the_text_of_llvm_dis() {
    let flags =
        intrinsics::attribute_keywords().into_iter().take_while(|(name, _)| name != "ByRef");
    let (mut text, mut count) = (String::new(), 0);
    // LLVM 22 cannot read this one back.
    for (_, keyword) in flags.filter(|(name, _)| name != "HybridPatchable") {
        let on_call = format!(
            "define void @{keyword}() {{\ncall void @{keyword}() {keyword}\nret void\n}}\n"
        );
        let is_for_integers = ["allocalign", "noext", "signext", "zeroext"].contains(&&*keyword);
        let ty = if is_for_integers { "i32" } else { "ptr" };
        let on_parameter = format!("declare void @{keyword}({ty} {keyword})\n");
        let is_taken = try_to_assemble(&on_parameter, &["-disable-verify"]).status.success();
        text += if is_taken { &on_parameter } else { &on_call };
        count += 1;
    }
    assert_eq!(count, 81);
    assert_same_text(&"attributes", &assembled(&text));
}

/// LLVM's choice between decimal and hexadecimal follows from how it rounds.
#[test]
fn floats_have_the_text_of_llvm_dis() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut decimal = |exponents| {
        let digits = random.u32(1..=7);
        format!("{}e{}", random.u32(1..10u32.pow(digits)), random.i32(exponents)).parse().unwrap()
    };
    let mut values: Vec<f64> =
        (0..20_000).map(|it| decimal([-12..12, -330..300][it % 2].clone())).collect();
    values.extend((-323..309).map(|exponent| format!("1e{exponent}").parse::<f64>().unwrap()));
    values.extend((0..64).map(|bit| f64::from_bits(1 << bit)));
    let variable =
        |(index, it): (usize, &f64)| format!("@{index} = global double {:#018x}\n", it.to_bits());
    assert_same_text(
        &"floats",
        &assembled(&String::from_iter(values.iter().enumerate().map(variable))),
    );
}

/// What LLVM makes of a text, without what differs for no reason: comments, the file's name, the
/// order of declarations and with it the numbers of attributes. LLVM adds to the data layout of
/// bitcode, and not to that of assembly.
fn meaning(text: &str) -> Vec<String> {
    let text = disassembled(&assembled(text));
    let sets: HashMap<_, _> =
        text.lines().filter_map(|it| it.strip_prefix("attributes ")?.split_once(" = ")).collect();
    let ignored = [";", "source_filename", "target datalayout", "attributes "];
    let kept = text
        .lines()
        .filter(|line| !line.is_empty() && !ignored.iter().any(|it| line.starts_with(it)));
    let spelled = |line: &str| {
        let words = line.split("  ; preds").next().unwrap().split(' ');
        Vec::from_iter(words.map(|word| *sets.get(word.trim_end_matches(',')).unwrap_or(&word)))
            .join(" ")
    };
    let (mut declarations, others): (Vec<_>, _) =
        kept.map(spelled).partition(|it| it.starts_with("declare "));
    declarations.sort();
    [declarations, others].concat()
}

/// LLVM gives the instructions that stand for old constant expressions names and blocks of their own.
const EXPANDED_OTHERWISE: [&str; 2] = ["constexpr-to-instr.bc", "constexpr-scalable-vector-gep.bc"];

/// It gives `llvm.masked.load` an alignment of 3, at which every tool of LLVM 22 stops.
const INVALID_IN_ANY_RELEASE: &str = "llvm-2025/auto_upgrade_intrinsics.bc";

#[test]
fn llvm_as_takes_the_text_of_every_older_module_and_it_means_the_same() {
    let (mut verified, mut compared, mut unverified) = (0, 0, 0);
    for (path, row) in corpus_files().filter(|(_, row)| !is_of_22(row)) {
        let file = corpus::read(&path);
        let ours = Module::read(&file).unwrap().to_string();
        assert!(!ours.contains("\n; Not raised"), "{path:?}");
        let theirs = (row["llvm_dis_22"] == "yes").then(|| disassembled(&file));
        let outcome = try_to_assemble(&ours, &[]);
        let complaint = String::from_utf8_lossy(&outcome.stderr);
        if outcome.status.success() {
            assert!(!complaint.contains("invalid debug info"), "{path:?}: {complaint}");
            verified += 1;
        } else if !path.ends_with(INVALID_IN_ANY_RELEASE) {
            // LLVM's own tests have modules that its verifier refuses.
            let is_invalid =
                theirs.as_ref().is_some_and(|it| !try_to_assemble(it, &[]).status.success());
            assert!(is_invalid, "{path:?}: {complaint}");
            unverified += 1;
        }
        if let Some(theirs) =
            theirs.filter(|_| !EXPANDED_OTHERWISE.iter().any(|it| path.ends_with(it)))
        {
            let [ours, theirs] = [&ours, &theirs].map(|text| meaning(text));
            assert_same_lines(
                &path,
                ours.iter().map(String::as_str),
                theirs.iter().map(String::as_str),
            );
            compared += 1;
        }
    }
    assert_eq!((verified, unverified, compared), (297, 15, 221));
}

/// A number of metadata, attributes or a struct depends on which bodies are loaded.
#[test]
fn a_function_that_is_loaded_alone_has_its_text_apart_from_numbers() {
    let plain = |text: String| text.replace(|it: char| it.is_ascii_digit(), "");
    let mut count = 0;
    for (path, _) in corpus_files() {
        let file = corpus::read(&path);
        let mut lazy = LazyModule::open_all(&file).unwrap().remove(0);
        let Some((id, _)) = lazy.module().globals().filter(|(_, it)| it.body().is_some()).last()
        else {
            continue;
        };
        lazy.load(id).unwrap();
        let alone = lazy.module().assembly().global(id).to_string();
        let module = lazy.finish().unwrap();
        let (whole, among) = (module.to_string(), module.assembly().global(id).to_string());
        assert!(whole.contains(&among), "{path:?}");
        assert_eq!(plain(alone), plain(among), "{path:?}");
        count += 1;
    }
    assert!(count > 250, "{count}");
}
