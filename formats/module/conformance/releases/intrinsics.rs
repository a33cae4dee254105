//! Each lowered intrinsic and atomic operation gives what LLVM 22 computes, on awkward numbers.

use std::fmt::Write;

use crate::kit::{Bench, JUDGES, Llvm, assert_same_lines, convert, source};

/// A module of cases for `programs/driver.c`.
#[derive(Default)]
struct Cases {
    functions: String,
    entries: Vec<String>,
}

impl Cases {
    /// In `code`, `$T` is each of `types`, and `%a`, `%b`, `%c` have it. `$B` is `i1` in its shape,
    /// `$I` is `i32` in its shape, and `$E` is its element. The code gives `%r`, of the type `result`.
    fn add(&mut self, types: &[&str], result: &str, code: &str) {
        for ty in types {
            let element = ty.trim_start_matches("<4 x ").trim_end_matches('>');
            let shaped = |other| ty.replace(element, other);
            let fill = |text: &str| {
                text.replace("$T", ty)
                    .replace("$E", element)
                    .replace("$B", &shaped("i1"))
                    .replace("$I", &shaped("i32"))
            };
            let bits = match element {
                "float" => 32,
                "double" => 64,
                "x86_fp80" => 80,
                integer => integer[1..].parse().unwrap(),
            };
            // Neither a NaN's payload nor the bits above an odd width are specified.
            let store = match fill(result) {
                it if it.contains("float") || it.contains("double") || it.contains("fp80") => format!(
                    "%nan = fcmp uno {it} %r, %r\n%plain = select {} %nan, {it} %seven, {it} %r\nstore {it} %plain, ptr %out",
                    if it.starts_with('<') { "<4 x i1>" } else { "i1" },
                )
                .replace("%nan = ", &format!("%seven = sitofp {} to {it}\n%nan = ", if it.starts_with('<') { "<4 x i8> splat (i8 77)" } else { "i8 77" })),
                it if it.starts_with('<') => format!("%wide = zext {it} %r to <4 x i256>\nstore <4 x i256> %wide, ptr %out, align 16"),
                it => format!("%wide = zext {it} %r to i256\nstore i256 %wide, ptr %out, align 16"),
            };
            let (index, name) = (self.entries.len(), fill(code).replace('\n', "; "));
            let loads =
                ["a", "b", "c"].map(|it| format!("%{it} = load {ty}, ptr %p{it}")).join("\n");
            writeln!(
                self.functions,
                "@name{index} = constant [{} x i8] c\"{name}\\00\"",
                name.len() + 1
            )
            .unwrap();
            writeln!(
                self.functions,
                "define void @case{index}(ptr %pa, ptr %pb, ptr %pc, ptr %out) {{"
            )
            .unwrap();
            writeln!(self.functions, "{loads}\n{}\n{store}\nret void\n}}", fill(code)).unwrap();
            let is_float = u8::from(!element.starts_with('i'));
            self.entries.push(format!(
                "%test {{ ptr @name{index}, i32 {bits}, i32 {is_float}, ptr @case{index} }}"
            ));
        }
    }

    /// Adds a call of each intrinsic in `names`.
    fn calls(&mut self, types: &[&str], result: &str, names: &str, arguments: &str) {
        for name in names.split(' ') {
            self.add(types, result, &format!("%r = call {result} @llvm.{name}({arguments})"));
        }
    }

    fn check(self) {
        let (bench, count, driver) = (Bench::new(), self.entries.len(), [source("driver.c")]);
        let new = bench.assemble(&format!(
            "target triple = \"x86_64-unknown-linux-gnu\"\n%test = type {{ ptr, i32, i32, ptr }}\n{}\n\
             @tests = constant [{} x %test] [{}, %test zeroinitializer]",
            self.functions,
            count + 1,
            self.entries.join(", "),
        ));
        let old = convert(&new).unwrap().bytes;
        bench.judge(&old);
        let expected = bench.run(Llvm::V22, "", &new, &driver);
        assert_eq!(expected.lines().count(), count);
        bench.assert_each_release_prints(&new, &driver, &expected, "intrinsics");
        for llvm in JUDGES {
            for file in [&old, &bench.filter(llvm, "opt -O2", &old)] {
                assert_same_lines(
                    &bench.run(llvm, "", file, &driver),
                    &expected,
                    &format!("{llvm:?}"),
                );
            }
        }
    }
}

const INTEGERS: &[&str] = &["i8", "i13", "i64", "i128", "<4 x i32>"];
const FLOATS: &[&str] = &["float", "double", "x86_fp80", "<4 x float>"];
const TWO: &str = "$T %a, $T %b";

#[test]
fn on_integers() {
    let mut cases = Cases::default();
    cases.calls(INTEGERS, "$T", "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat", TWO);
    cases.calls(INTEGERS, "$I", "scmp ucmp", TWO);
    cases.calls(INTEGERS, "$T", "abs ctlz cttz", "$T %a, i1 false");
    cases.calls(INTEGERS, "$T", "bitreverse ctpop", "$T %a");
    cases.calls(&["i64", "<4 x i32>"], "$T", "bswap", "$T %a");
    cases.calls(INTEGERS, "$T", "fshl fshr", "$T %a, $T %b, $T %c");
    for amount in [0, 5, 13, 69] {
        cases.calls(&["i13", "i64"], "$T", "fshl fshr", &format!("$T %a, $T %b, $T {amount}"));
    }
    for name in ["sshl", "ushl"] {
        cases.add(
            &["i8", "i64"],
            "$T",
            &format!("%by = and $T %b, 7\n%r = call $T @llvm.{name}.sat($T %a, $T %by)"),
        );
    }
    for (name, (index, result)) in
        ["sadd", "usub", "umul"].iter().flat_map(|it| [(it, (0, "$T")), (it, (1, "$B"))])
    {
        let call = format!("%pair = call {{ $T, $B }} @llvm.{name}.with.overflow({TWO})");
        cases.add(
            &["i64", "<4 x i32>"],
            result,
            &format!("{call}\n%r = extractvalue {{ $T, $B }} %pair, {index}"),
        );
    }
    cases.check();
}

#[test]
fn on_floats() {
    let mut cases = Cases::default();
    cases.add(FLOATS, "$T", "%r = fneg $T %a");
    cases.calls(
        FLOATS,
        "$T",
        "fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize",
        "$T %a",
    );
    cases.calls(
        &["float", "double"],
        "$T",
        "tan asin acos atan sinh cosh tanh exp10 sin cos exp exp2 log log2 log10",
        "$T %a",
    );
    cases.calls(FLOATS, "$T", "copysign pow atan2", TWO);
    // llc 22 cannot compile these for `x86_fp80`.
    let types = ["float", "double", "<4 x float>"];
    cases.calls(&types, "$T", "minimum maximum minimumnum maximumnum", TWO);
    cases.calls(FLOATS, "$T", "fmuladd fma", "$T %a, $T %b, $T %c");
    for name in ["minnum", "maxnum"] {
        // Of two zeros, either will do.
        cases.add(
            FLOATS,
            "$T",
            &format!("%one = call $T @llvm.{name}({TWO})\n%r = fadd $T %one, zeroinitializer"),
        );
    }
    for result in ["i8", "i32", "i64"] {
        cases.calls(&FLOATS[..3], result, "fptosi.sat fptoui.sat", "$T %a");
    }
    cases.calls(&FLOATS[3..], "$I", "fptosi.sat fptoui.sat", "$T %a");
    for classes in (0..10).map(|bit| 1 << bit).chain([0, 3, 0x204, 0x1f8, 0x3ff]) {
        cases.calls(FLOATS, "$B", "is.fpclass", &format!("$T %a, i32 {classes}"));
    }
    for (name, index) in [("modf", 0), ("modf", 1), ("sincos", 0), ("sincos", 1)] {
        let call = format!("%pair = call {{ $T, $T }} @llvm.{name}($T %a)");
        cases.add(
            &["double", "<4 x float>"],
            "$T",
            &format!("{call}\n%r = extractvalue {{ $T, $T }} %pair, {index}"),
        );
    }
    cases.check();
}

#[test]
fn on_vectors() {
    let (mut cases, integers, floats) =
        (Cases::default(), &["<4 x i8>", "<4 x i32>"], &["<4 x float>"]);
    let reductions = |names: &str| {
        names.split(' ').map(|it| format!("vector.reduce.{it}")).collect::<Vec<_>>().join(" ")
    };
    cases.calls(integers, "$E", &reductions("add mul and or xor smin smax umin umax"), "$T %a");
    cases.calls(floats, "$E", &reductions("fadd fmul"), "$E 1.5, $T %a");
    cases.calls(floats, "$E", &reductions("fmaximum fminimum"), "$T %a");
    cases.calls(integers, "$T", "vector.reverse", "$T %a");
    cases.calls(integers, "$T", "stepvector", "");
    cases.calls(&["i8"], "<4 x i1>", "get.active.lane.mask", "i8 7, i8 %a");
    let places = "%places = getelementptr $E, ptr %pa, <4 x i32> <i32 3, i32 0, i32 2, i32 1>";
    let reload = "%r = load $T, ptr %pa";
    for (result, code) in [
        ("$T", "%r = call $T @llvm.masked.load(ptr %pa, $B %mask, $T %c)".to_owned()),
        ("$T", "%r = call $T @llvm.masked.expandload(ptr %pa, $B %mask, $T %c)".into()),
        ("$T", format!("{places}\n%r = call $T @llvm.masked.gather(<4 x ptr> %places, $B %mask, $T %c)")),
        ("$T", format!("call void @llvm.masked.store($T %c, ptr %pa, $B %mask)\n{reload}")),
        ("$T", format!("call void @llvm.masked.compressstore($T %c, ptr %pa, $B %mask)\n{reload}")),
        ("$T", format!("{places}\ncall void @llvm.masked.scatter($T %c, <4 x ptr> %places, $B %mask)\n{reload}")),
        ("i32", "%r = call i32 @llvm.experimental.cttz.elts($B %mask, i1 false)".into()),
        ("$E", "%r = call $E @llvm.experimental.vector.extract.last.active($T %c, $B %mask, $E 9)".into()),
        ("$T", "%half = call <2 x $E> @llvm.vector.extract($T %a, i64 2)\n%r = call $T @llvm.vector.insert($T %b, <2 x $E> %half, i64 0)".into()),
    ] {
        cases.add(integers, result, &format!("%mask = icmp slt $T %a, %b\n{code}"));
    }
    cases.check();
}

#[test]
fn masks_keep_their_bits() {
    let mut cases = Cases::default();
    for (result, code) in [
        ("i4", "%r = bitcast $B %mask to i4"),
        // LLVM 13 to 17 miscompile a plain load that is cut to an `i4`, with or without a mask.
        (
            "$B",
            "%n = load volatile $E, ptr %pc\n%bits = trunc $E %n to i4\n%r = bitcast i4 %bits to $B",
        ),
        ("i16", "%low = trunc $T %a to <4 x i4>\n%r = bitcast <4 x i4> %low to i16"),
        ("i8", "store $B %mask, ptr %pc\n%byte = load volatile i8, ptr %pc\n%r = and i8 %byte, 15"),
        ("$B", "store volatile i4 6, ptr %pc\n%six = load $B, ptr %pc\n%r = xor $B %six, %mask"),
        ("$B", "%r = freeze $B %mask"),
    ] {
        cases.add(&["<4 x i32>"], result, &format!("%mask = icmp slt $T %a, %b\n{code}"));
    }
    cases.check();
}

#[test]
fn atomic_operations() {
    let mut cases = Cases::default();
    let on_integers =
        "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
    for (types, names) in
        [(["i8", "i64"], on_integers), (["float", "double"], "xchg fadd fsub fmaximum fminimum")]
    {
        for name in names.split(' ') {
            let operation = format!("atomicrmw {name} ptr %pa, $T %b seq_cst");
            cases.add(&types[..1], "$T", &format!("%r = {operation}"));
            cases.add(&types, "$T", &format!("%old = {operation}\n%r = load $T, ptr %pa"));
        }
    }
    let exchange =
        "%pair = cmpxchg ptr %pa, $T %b, $T %c monotonic seq_cst\n%whole = freeze { $T, i1 } %pair";
    cases.add(&["i32"], "$T", &format!("{exchange}\n%r = extractvalue {{ $T, i1 }} %whole, 0"));
    cases.add(&["i32"], "i1", &format!("{exchange}\n%r = extractvalue {{ $T, i1 }} %whole, 1"));
    cases.add(&["i32"], "$T", &format!("{exchange}\n%r = load $T, ptr %pa"));
    cases.check();
}
