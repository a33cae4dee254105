//! C, C++ and Rust programs print the same from each release as from 22.

use std::process::Command;

use opcodec_tests::tools;

use crate::kit::{Bench, JUDGES, Llvm, assert_same_lines, convert, convert_allowing, source};

/// Gives LLVM 22's text of all the builds, and LLVM 14's of all the conversions.
fn prints_the_same(name: &str, builds: &[&str]) -> [String; 2] {
    let (bench, mut texts) = (Bench::new(), [String::new(), String::new()]);
    for flags in builds {
        let mut clang = Command::new("clang-22");
        clang.args(name.ends_with(".cpp").then_some("-std=c++14")).args(flags.split(' '));
        let new =
            tools::output(clang.args(["-w", "-c", "-emit-llvm", "-o", "-"]).arg(source(name)));
        let what = format!("{name} {flags}");
        texts[0] += &bench.text(Llvm::V22, "llvm-dis", &new);
        texts[1] += &bench.assert_behaves_alike(&new, "", &what);
        // Once, the code generators get the lowered code as it is.
        if *flags == "-O2" {
            let (old, expected) =
                (convert(&new).unwrap().bytes, bench.run(Llvm::V22, "", &new, &[]));
            for llvm in JUDGES {
                assert_same_lines(&bench.run(llvm, "", &old, &[]), &expected, &what);
            }
        }
    }
    texts
}

/// Makes sure that the program has what it is there to test, before and after.
fn check(name: &str, more_builds: &[&str], new: &[&str], old: &[&str]) {
    let texts = prints_the_same(name, &[&["-O0", "-O1", "-O2"], more_builds].concat());
    for (text, parts) in texts.iter().zip([new, old]) {
        for part in parts {
            assert!(text.contains(part), "{name} has no {part}");
        }
    }
}

#[test]
fn structs() {
    let new = ["byval(", "sret(", "<2 x ptr>", "llvm.memmove", "llvm.stacksave.p0", "#dbg_"];
    check(
        "structs.c",
        &["-O3 -g"],
        &new,
        &["%struct.big* byval(%struct.big)", "{ i8, [15 x i8], i128, i8, [15 x i8] }"],
    );
}

#[test]
fn calls() {
    check(
        "calls.c",
        &["-Os"],
        &["llvm.va_copy.p0", "elementtype("],
        &[" alias ", "returns_twice", "module asm", "@llvm.global_dtors"],
    );
}

#[test]
fn control() {
    check(
        "control.c",
        &["-Oz"],
        &["llvm.load.relative", "llvm.assume", "llvm.is.constant"],
        &["indirectbr", "blockaddress(", "switch i128"],
    );
}

#[test]
fn integers() {
    let new = [
        "llvm.smax",
        "llvm.umin",
        "llvm.abs",
        "llvm.fshl",
        "llvm.usub.sat",
        "llvm.sadd.sat",
        "llvm.scmp",
        "llvm.ptrmask",
    ];
    check("integers.c", &["-O3"], &new, &["llvm.smul.with.overflow", "llvm.bswap", "i100"]);
}

#[test]
fn floats() {
    let new = [
        "fneg",
        "llvm.fmuladd",
        "llvm.is.fpclass",
        "llvm.floor",
        "llvm.minnum",
        "llvm.tan",
        "llvm.frexp",
        "llvm.lround",
    ];
    check("floats.c", &["-O2 -fno-math-errno"], &new, &["x86_fp80", "@llvm.sqrt.f32"]);
}

/// 3.8 passes `fp128` otherwise than the C library takes it, so it only verifies this.
#[test]
fn floats_of_128_bits() {
    let bench = Bench::new();
    let text = std::fs::read_to_string(source("floats.c")).unwrap();
    for level in ["-O0", "-O2"] {
        let new = bench.compile("c", &format!("{level} -DQUAD"), &text);
        let old = convert_allowing(&new, &["fp128"]).unwrap().bytes;
        assert!(bench.judge(&old).contains("fmul fp128"));
        let printed = bench.run(Llvm::V14, "", &bench.filter(Llvm::V14, "opt -O2", &old), &[]);
        assert_same_lines(&printed, &bench.run(Llvm::V22, "", &new, &[]), level);
    }
}

#[test]
fn vectors() {
    let new = ["llvm.vector.reduce.add", "llvm.masked.store", "splat (", "poison", "freeze"];
    check("vectors.c", &["-O3 -mavx2"], &new, &["shufflevector", "llvm.x86.sse2.pmadd.wd"]);
}

#[test]
fn atomics() {
    let new = ["cmpxchg weak", "atomicrmw fadd", "llvm.threadlocal.address"];
    check(
        "atomics.c",
        &[],
        &new,
        &["acq_rel acquire", "atomicrmw nand", "syncscope(\"singlethread\")", "thread_local"],
    );
}

#[test]
fn exceptions() {
    check(
        "exceptions.cpp",
        &["-O2 -g -fno-discard-value-names"],
        &["comdat", "inrange("],
        &["landingpad", "filter [1 x i8*]", "resume", "%entry"],
    );
}

#[test]
fn random_programs_of_csmith() {
    let (bench, folder) = (Bench::new(), tempfile::TempDir::new().unwrap());
    // Not every seed gives a program that ends.
    for (seed, level) in [(3, "-O0"), (4, "-O1"), (6, "-O2"), (7, "-O3"), (8, "-O2"), (9, "-Os")] {
        // It writes a file about the platform where it runs.
        let mut csmith = Command::new("csmith");
        csmith.current_dir(&folder).args(["--max-funcs", "6", "--seed", &seed.to_string()]);
        let flags = format!("{level} -I/usr/include/csmith");
        let new = bench.compile("c", &flags, &tools::text(&mut csmith));
        bench.assert_behaves_alike(&new, "", &format!("seed {seed}"));
    }
}

/// With fat LTO, the module holds all of the standard library that it uses.
#[test]
fn threads_in_rust() {
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "-g", "-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-bc,link"]);
    let folder = tempfile::TempDir::new().unwrap();
    tools::output(rustc.current_dir(&folder).arg(source("threads.rs")));
    let new = std::fs::read(folder.path().join("threads.bc")).unwrap();
    let (bench, written) = (Bench::new(), convert(&new).unwrap());
    assert!(written.dropped.iter().any(|(what, _)| what == "llvm.x86.sse2.pause"));
    bench.judge(&written.bytes);
    bench.assert_prints(&written.bytes, "", "10 30\n", "threads.rs");
    bench.assert_each_release_prints(&new, &[], "10 30\n", "threads.rs");
}
