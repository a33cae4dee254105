//! Valid code that an older code generator would compile wrongly, or not at all.

use std::panic::RefUnwindSafe;

use opcodec_module::{Module, Target};

use crate::kit::{Bench, Llvm, assert_has, for_each_release};

const LINUX: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

/// The module must be refused for `last`, and written for the release after it.
#[track_caller]
fn assert_refused_up_to(new: &[u8], last: u32, cause: &str) {
    let write = |number: u32| {
        Module::read(new).unwrap().write(Target::named(&format!("llvm-{number}")).unwrap())
    };
    assert_has(&write(last).map(drop).unwrap_err().to_string(), &[cause]);
    write(last + 1).unwrap();
}

#[test]
fn each_x86_processor_keeps_its_vector_registers() {
    let bench = Bench::new();
    let listed =
        Llvm::V22.tool("clang").args(["--target=x86_64", "--print-supported-cpus"]).output();
    let listed = String::from_utf8(listed.unwrap().stderr).unwrap();
    let names = listed.lines().filter_map(|line| line.strip_prefix('\t'));
    let takes = |name: &&str| {
        let mut clang = Llvm::V22.tool("clang");
        clang.args(["-fsyntax-only", "-xc", "/dev/null", &format!("-march={name}")]);
        clang.output().unwrap().status.success()
    };
    // As from rustc, the functions list no features.
    let function = |name| {
        format!(
            "define <16 x float> @\"on {name}\"(<16 x float> %v) \"target-cpu\"=\"{name}\" {{
                %sum = fadd <16 x float> %v, %v
                ret <16 x float> %sum
            }}\n"
        )
    };
    let new =
        bench.assemble(&(LINUX.to_owned() + &String::from_iter(names.filter(takes).map(function))));
    let registers = |llvm, file: &[u8]| {
        let assembly = bench.text(llvm, "llc", file);
        let widest = |code: &str| ["zmm", "ymm", "xmm"].into_iter().find(|it| code.contains(it));
        Vec::from_iter(assembly.split(".cfi_endproc").map(widest))
    };
    let expected = registers(Llvm::V22, &new);
    assert!(expected.len() > 60);
    for_each_release(|llvm| {
        assert_eq!(registers(llvm, &bench.verified(llvm, &new, &[])), expected)
    });
}

#[test]
fn avx_512_has_its_whole_registers() {
    let bench = Bench::new();
    let text = "typedef float V __attribute__((vector_size(64))); V twice(V v) { return v + v; }";
    let new = bench.compile("c", "-O1 -march=haswell -mavx512f", text);
    for_each_release(|llvm| {
        assert_has(&bench.text(llvm, "llc", &bench.verified(llvm, &new, &[])), &["%zmm0"]);
    });
}

#[test]
fn a_result_that_the_convention_would_overwrite() {
    for convention in ["preserve_most", "preserve_all"] {
        let text = format!("__attribute__(({convention})) int next(int n) {{ return n + 1; }}");
        assert_refused_up_to(&Bench::new().compile("c", "", &text), 16, convention);
    }
}

#[test]
fn a_variadic_i128_on_webassembly() {
    let text = "void take(int, ...); void give(__int128 x) { take(1, 2, x); }";
    assert_refused_up_to(&Bench::new().compile("c", "--target=wasm32", text), 19, "variadic");
}

#[test]
fn the_output_of_asm_goto_at_its_label() {
    let text =
        r#"int f(void) { int n; asm goto("" : "=r"(n) ::: other); return 0; other: return n; }"#;
    assert_refused_up_to(&Bench::new().compile("c", "-O1", text), 16, "output of callbr");
}

#[test]
fn a_checked_product_needs_only_libgcc() {
    let text = r#"int printf(const char *, ...);
        volatile __int128 factors[] = { -1, 3, (__int128)1 << 64, -((__int128)1 << 63), (__int128)1 << 127 };
        int main(void) {
            for (int i = 0; i < 25; i++) {
                __int128 product;
                int overflows = __builtin_mul_overflow(factors[i / 5], factors[i % 5], &product);
                printf("%d %lx %lx\n", overflows, (long)(product >> 64), (long)product);
            }
        }"#;
    let bench = Bench::new();
    let new = bench.compile("c", "-O1", text);
    bench.assert_each_release_prints(&new, &[], &bench.run(Llvm::V22, "", &new, &[]), "products");
}

#[test]
fn a_partial_sum() {
    let bench = Bench::new();
    let new = bench.assemble(&format!(
        r#"{LINUX}@format = constant [4 x i8] c"%d\0A\00"
        declare i32 @printf(ptr, ...)
        define i32 @main() {{
            %sums = call <2 x i32> @llvm.vector.partial.reduce.add(<2 x i32> <i32 1, i32 2>, <4 x i32> <i32 4, i32 8, i32 16, i32 32>)
            %sum = call i32 @llvm.vector.reduce.add(<2 x i32> %sums)
            call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
            ret i32 0
        }}"#
    ));
    bench.assert_each_release_prints(&new, &[], "63\n", "a partial sum");
}

#[test]
fn a_comdat_that_is_never_deduplicated() {
    let bench = Bench::new();
    let text = "$counter = comdat nodeduplicate\n@counter = global i64 0, comdat";
    let new = bench.assemble(&format!("{LINUX}{text}"));
    for_each_release(|llvm| {
        let assembly = bench.text(llvm, "llc", &bench.verified(llvm, &new, &[]));
        assert_eq!(assembly.contains(".bss.counter"), llvm.number() >= 13, "{assembly}");
    });
}

#[test]
fn advice_to_a_coroutine_goes_once_it_is_split() {
    let module = |attribute| {
        let text = format!(
            "define void @f() {attribute} {{\nalloca i8, !coro.outside.frame !{{}}\nret void\n}}"
        );
        Bench::new().assemble(&text)
    };
    Module::read(&module("")).unwrap().write(Target::Llvm14).unwrap();
    let whole = module("presplitcoroutine");
    assert_refused_up_to(&whole, 17, "!coro.outside.frame");
    Module::read(&whole).unwrap().write_allowing(Target::Llvm17, &["!coro.outside.frame"]).unwrap();
}

#[test]
fn neon_adds_pairs_of_floats_under_either_name() {
    let bench = Bench::new();
    let new = bench.assemble(
        "target triple = \"aarch64-linux-gnu\"
        define <2 x float> @f(<2 x float> %v) {
            %sums = call <2 x float> @llvm.aarch64.neon.faddp(<2 x float> %v, <2 x float> %v)
            ret <2 x float> %sums
        }",
    );
    for_each_release(|llvm| {
        let name = if llvm.number() < 9 { "neon.addp.v2f32" } else { "neon.faddp.v2f32" };
        assert_has(&bench.text(llvm, "llvm-dis", &bench.verified(llvm, &new, &[])), &[name]);
    });
}

/// What each release makes of a source, from the release `first` on.
fn for_each_assembly(new: &[u8], first: u32, test: impl Fn(&str) + RefUnwindSafe) {
    let bench = Bench::new();
    for_each_release(|llvm| {
        if llvm.number() >= first {
            test(&bench.text(llvm, "llc", &bench.verified(llvm, new, &[])));
        }
    });
}

#[test]
fn a_function_that_is_marked_for_bti_has_its_landing_pad() {
    let flags = "-O1 --target=aarch64-linux-gnu -mbranch-protection=standard";
    let new = Bench::new().compile("c", flags, "int next(int n) { return n + 1; }");
    for_each_assembly(&new, 12, |text| assert!(text.contains("hint\t#34"), "{text}"));
}

#[test]
fn structs_of_floats_lie_where_they_do_today_on_aarch64() {
    let text = "typedef float V __attribute__((vector_size(16)));
        struct Point { float x, y; }; struct Pair { V x, y; }; struct Full { V a, b, c, d; };
        V f(struct Full a, struct Full b, float c, struct Point p, float d, struct Pair q) { return q.x * p.x; }";
    let compile = |text: &str| Bench::new().compile("c", "-O1 --target=aarch64-linux-gnu", text);
    for_each_assembly(&compile(text), 5, |text| assert_has(text, &["[sp, #32]", "#8"]));
    let aligned = text
        .replace("float x, y;", "_Alignas(16) float x; float y;")
        .replace("float y;", "float y, z, w;");
    assert_refused_up_to(&compile(&aligned), 12, "alignstack on a parameter");
}

#[test]
fn a_kernel_for_amd_finds_its_hidden_arguments() {
    let text = "kernel void size(global int *out) { *out = __builtin_amdgcn_workgroup_size_x(); }";
    let new =
        Bench::new().compile("cl", "-O2 --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib", text);
    assert_refused_up_to(&new, 16, "-mcode-object-version=4");
    for_each_assembly(&new, 17, |text| assert_has(text, &["hidden_group_size_x"]));
}

#[test]
fn riscv_passes_floats_in_their_own_registers() {
    let text = "double twice(double x) { return x + x; }";
    let new = Bench::new().compile("c", "-O1 --target=riscv64-linux-gnu", text);
    assert_refused_up_to(&new, 9, "give llc -target-abi=lp64d");
    for_each_assembly(&new, 10, |text| assert_has(text, &["fa0, fa0, fa0"]));
}

#[test]
fn cuda_adds_atomically_and_flushes_to_zero() {
    let new = Bench::new().assemble(
        r#"target triple = "nvptx64-nvidia-cuda"
        define float @f(ptr %p, float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
            %square = fmul float %x, %x
            %old = atomicrmw fadd ptr %p, float %square monotonic
            ret float %old
        }"#,
    );
    for_each_assembly(&new, 5, |text| assert_has(text, &["mul.rn.ftz.f32", "atom."]));
}

#[test]
fn arm_passes_the_bits_of_a_half_and_multiplies_without_a_library() {
    let text = "_Float16 second(_Float16 a, _Float16 b) { return b; }
        short bits(_Float16 a) { return __builtin_bit_cast(short, a); }
        _Bool overflows(long long a, long long b) { return __builtin_mul_overflow(a, b, &a); }";
    let new = Bench::new().compile("c", "-O1 --target=armv7-linux-gnueabihf", text);
    for_each_assembly(&new, 5, |text| {
        assert!(!["f2h", "h2f", "vcvt", "__mulodi4"].iter().any(|it| text.contains(it)), "{text}");
    });
}
