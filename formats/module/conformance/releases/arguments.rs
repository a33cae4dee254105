//! Converted code and today's native code agree on where numbers of 16 and 128 bits are passed.

use crate::kit::{Bench, JUDGES, Llvm, convert, convert_allowing, for_each_release};

/// Converts the caller, the callee and both, and links each with the native rest.
fn assert_agree(callee: &str, caller: &str, expected: &str) {
    let bench = Bench::new();
    let object = tempfile::NamedTempFile::with_suffix(".o").unwrap();
    let run = |llvm, module: &[u8], native: &[u8]| {
        let compiled = bench.filter(Llvm::V22, "llc -relocation-model=pic -filetype=obj", native);
        std::fs::write(&object, compiled).unwrap();
        bench.run(llvm, "", module, &[object.path().into()])
    };
    let [callee, caller, both] = [callee, caller, &format!("{callee}{caller}")]
        .map(|text| bench.compile("c++", "-O1 -fno-inline", text));
    assert_eq!(run(Llvm::V22, &caller, &callee), expected);
    for (converted, native) in [(&caller, &callee), (&callee, &caller)] {
        let old = convert(converted).unwrap().bytes;
        bench.judge(&old);
        let check = |llvm, old: &[u8]| {
            assert_eq!(run(llvm, &bench.filter(llvm, "opt -O2", old), native), expected)
        };
        JUDGES.into_iter().for_each(|llvm| check(llvm, &old));
        for_each_release(|llvm| check(llvm, &bench.verified(llvm, converted, &[])));
    }
    bench.assert_prints(&convert(&both).unwrap().bytes, "", expected, "both in one module");
}

#[test]
fn an_i128_past_the_registers() {
    let callee = "typedef long L; typedef __int128 W;
        static L digits(W x) { return L(x >> 64) * 10 + L(x); }
        L split(L, L, L, L, L, W x, L last) { return digits(x) * 10 + last; }
        L odd(L, L, L, L, L, L, L first, W x, W y) { return first * 10000 + digits(x) * 100 + digits(y); }
        L fits(Big big, double, L, L, L, L, W x) { return big.c * 100 + digits(x); }
        L listed(int count, ...) {
            __builtin_va_list list;
            __builtin_va_start(list, count);
            while (count--) __builtin_va_arg(list, L);
            L x = digits(__builtin_va_arg(list, W));
            return x * 10 + __builtin_va_arg(list, L);
        }";
    let caller = r#"typedef long L; typedef __int128 W;
        extern "C" int printf(const char *, ...);
        __attribute__((const)) L split(L, L, L, L, L, W, L);
        L odd(L, L, L, L, L, L, L, W, W), listed(int, ...), fits(Big, double, L, L, L, L, W);
        L (*volatile pointer)(L, L, L, L, L, W, L) = split;
        int main(int count, char **) {
            W x = (W(count) << 64) + 2, y = (W(3) << 64) + 4;
            try {
                printf("%ld %ld ", split(0, 0, 0, 0, 0, x, 3), pointer(0, 0, 0, 0, 0, y, 5));
                printf("%ld %ld ", odd(0, 0, 0, 0, 0, 0, 9, x, y), fits({ 0, 0, 7 }, 0, 0, 0, 0, 0, x));
                printf("%ld %ld\n", listed(4, 0L, 0L, 0L, 0L, x, 6L), listed(6, 0L, 0L, 0L, 0L, 0L, 0L, y, 8L));
            } catch (...) {}
        }"#;
    let big = "\n#ifndef BIG\n#define BIG\nstruct Big { long a, b, c; };\n#endif\n";
    assert_agree(
        &format!("{big}{callee}"),
        &format!("{big}{caller}"),
        "123 345 91234 712 126 348\n",
    );
}

#[test]
fn an_i128_on_other_processors() {
    let bench = Bench::new();
    let module = |triple: &str| {
        bench.assemble(&format!(
            "target triple = \"{triple}\"
            define i32 @low(i32 %first, i128 %x) {{
                %low = trunc i128 %x to i32
                ret i32 %low
            }}"
        ))
    };
    let new = module("i686-linux-gnu");
    let old = convert(&new).unwrap().bytes;
    for (llvm, file) in [(Llvm::V22, &new), (Llvm::V14, &old), (Llvm::V3_8, &old)] {
        let assembly = bench.text(llvm, "llc", file);
        // The same place, without and with a frame pointer.
        let loads = ["20(%esp), %eax", "24(%ebp), %eax"];
        assert!(loads.iter().any(|load| assembly.contains(load)), "{assembly}");
    }
    for triple in ["x86_64-linux-gnu", "x86_64-windows-gnu", "aarch64-linux-gnu"] {
        assert!(bench.judge(&convert(&module(triple)).unwrap().bytes).contains("i128 %x"));
    }
    let error = convert(&module("sparcv9-linux-gnu")).unwrap_err().to_string();
    assert!(error.contains("even pair of SPARC's registers"), "{error}");
}

#[test]
fn an_fp128_that_is_only_passed() {
    let callee =
        "__float128 pick(long which, __float128 a, double, __float128 b) { return which ? a : b; }";
    let caller = r#"extern "C" int printf(const char *, ...);
        __float128 pick(long, __float128, double, __float128);
        int main(int count, char **) {
            for (int i = 0; i <= count; i++) {
                auto bits = __builtin_bit_cast(unsigned __int128, pick(i, 1.5Q, 0, 1.0Q / 3));
                printf("%lx %lx\n", long(bits >> 64), long(bits));
            }
        }"#;
    assert_agree(callee, caller, "3ffd555555555555 5555555555555555\n3fff800000000000 0\n");
}

#[test]
fn a_half_that_is_only_passed() {
    let types = "typedef _Float16 H; typedef H V __attribute__((vector_size(16)));
        struct Two { H a, b; }; struct Four { H a, b, c, d; };
        H second(H, double, H); Two swap(Two); Four turn(Four); V same(float, V);\n";
    let callee = "H second(H, double, H b) { return b; }
        Two swap(Two x) { return { x.b, x.a }; }
        Four turn(Four x) { return { x.d, x.a, x.b, x.c }; }
        V same(float, V x) { return x; }";
    let caller = r#"extern "C" int printf(const char *, ...);
        int bits(H x) { return __builtin_bit_cast(short, x); }
        int main() {
            printf("%x %x ", bits(second(1, 2, 3)), bits(swap({ 1, 2 }).a));
            printf("%x %x\n", bits(turn({ 1, 2, 3, 4 }).a), bits(same(0, V { 1, 2, 3, 4, 5 })[4]));
        }"#;
    let bench = Bench::new();
    let [callee, caller] = [callee, caller]
        .map(|text| bench.compile("c++", "-O1 -fno-inline", &[types, text].concat()));
    let object = tempfile::NamedTempFile::with_suffix(".o").unwrap();
    for (converted, native) in [(&caller, &callee), (&callee, &caller)] {
        let compiled = bench.filter(Llvm::V22, "llc -relocation-model=pic -filetype=obj", native);
        std::fs::write(&object, compiled).unwrap();
        let expected = "4200 4000 4400 4500\n";
        bench.assert_each_release_prints(converted, &[object.path().into()], expected, "half");
    }
}

#[test]
fn an_fp128_that_the_code_generator_would_pass_is_refused() {
    let bench = Bench::new();
    let module = |triple: &str, code: &str| {
        bench.assemble(&format!(
            "target triple = \"{triple}\"
            define void @f(ptr %p) {{\n%x = load fp128, ptr %p\n{code}\nret void\n}}"
        ))
    };
    for (triple, code) in [
        ("x86_64-linux-gnu", "fmul fp128 %x, %x"),
        ("x86_64-linux-gnu", "fcmp olt fp128 %x, %x"),
        ("x86_64-linux-gnu", "fptrunc fp128 %x to double"),
        ("x86_64-linux-gnu", "sitofp i32 1 to fp128"),
        ("x86_64-linux-gnu", "call fp128 @llvm.sin.f128(fp128 %x)"),
        ("x86_64-linux-gnu", "call { fp128, fp128 } %p()"),
        ("x86_64-windows-gnu", "call void %p(fp128 %x)"),
        ("i686-linux-gnu", "call void %p(fp128 %x)"),
    ] {
        let new = module(triple, code);
        let error = convert(&new).map(drop).expect_err(code).to_string();
        assert!(error.starts_with("in @f, ") && error.contains("--allow-drop fp128 "), "{error}");
        bench.judge(&convert_allowing(&new, &["fp128"]).unwrap().bytes);
    }
    bench.judge(&convert(&module("i686-linux-gnu", "store fp128 %x, ptr %p")).unwrap().bytes);
    bench.judge(&convert(&module("aarch64-linux-gnu", "fmul fp128 %x, %x")).unwrap().bytes);
}

#[test]
fn main_has_the_types_that_lli_asks_for() {
    let bench = Bench::new();
    let text = "int printf(const char *, ...);
        int main(int count, char **words, char **variables) {
            printf(\"%d %d\\n\", words[count] == 0, variables != words);
        }";
    let old = convert(&bench.compile("c", "-O1", text)).unwrap().bytes;
    bench.judge(&old);
    // What follows the file goes to the program.
    assert_eq!(bench.text(Llvm::V3_8, "lli", &old), "1 1\n");
}
