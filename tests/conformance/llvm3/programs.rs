//! Our own C and C++, compiled by clang 22, prints the same from 3.0 as from 22.

use std::process::Command;

use opcodec_tests::tools;

use crate::kit::{Bench, assert_same_lines, convert, source};

/// Gives LLVM 22's text of all the builds, and LLVM 14's of all the conversions.
fn prints_the_same(name: &str, builds: &[&str]) -> [String; 2] {
    let (bench, mut texts) = (Bench::new(), [String::new(), String::new()]);
    for flags in builds {
        let mut clang = Command::new("clang-22");
        clang.args(name.ends_with(".cpp").then_some("-std=c++14")).args(flags.split(' '));
        let new =
            tools::output(clang.args(["-w", "-c", "-emit-llvm", "-o", "-"]).arg(source(name)));
        let old = convert(&new).unwrap_or_else(|error| panic!("{name} {flags}: {error}")).bytes;
        texts[0] += &String::from_utf8_lossy(&bench.filter("llvm-dis-22", &new));
        texts[1] += &bench.judge(&old);
        let expected = bench.run(22, &new, &[]);
        assert_same_lines(&bench.run(14, &old, &[]), &expected, &format!("{name} {flags}"));
        // An optimizer believes the attributes and casts that a code generator does not look at.
        if *flags == "-O1" {
            assert_same_lines(
                &bench.run(14, &bench.filter("opt-14 -O2", &old), &[]),
                &expected,
                name,
            );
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
    check("floats.c", &["-O2 -fno-math-errno"], &new, &["x86_fp80", "fp128", "@llvm.sqrt.f32"]);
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
