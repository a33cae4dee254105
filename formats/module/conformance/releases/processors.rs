//! What depends on the processor: its features, its intrinsics and its symbols.

use crate::kit::{Bench, JUDGES, Llvm, convert, convert_allowing, source};

#[test]
fn ordinary_output_of_clang_converts() {
    let bench = Bench::new();
    let text = "struct shape { virtual ~shape(); virtual int area() const = 0; };
        template <class T> T larger(T a, T b) { return a > b ? a : b; }
        int largest(shape **all, int n) {
            int most = 0;
            while (n--) { most = larger(most, all[n]->area()); delete all[n]; }
            return most;
        }";
    for flags in [
        "-O2 -g -fstack-protector-strong -ffast-math -fPIC",
        "-O2 -flto=thin -march=x86-64-v4",
        "--target=i686-linux-gnu",
        "--target=x86_64-apple-macos14",
        "--target=x86_64-w64-windows-gnu",
        "--target=x86_64-pc-windows-msvc",
        "--target=armv7a-linux-androideabi21",
        "--target=armv7-linux-gnueabihf",
        "--target=thumbv7m-none-eabi",
        "--target=aarch64-linux-android21",
        "--target=arm64-apple-macos14",
        "--target=powerpc64le-linux-gnu",
        "--target=mipsel-linux-gnu",
        "--target=wasm32",
    ] {
        let new = bench.compile("c++", flags, text);
        bench.judge(&convert(&new).unwrap_or_else(|error| panic!("{flags}: {error}")).bytes);
        for llvm in Llvm::judging_themselves() {
            bench.verified(llvm, &new, &[]);
        }
    }
}

#[test]
fn symbols_of_apples_arm64_keep_their_underscore() {
    let bench = Bench::new();
    let new = bench.compile("c", "--target=arm64-apple-macos14", "int one(void) { return 1; }");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, convert(&new).unwrap().bytes).unwrap();
    let symbols = opcodec_tests::tools::text(Llvm::V14.tool("llvm-nm").arg(file.path()));
    assert!(symbols.ends_with(" T _one\n"), "{symbols}");
}

#[test]
fn wide_vectors_reach_other_code_with_the_flag_that_the_refusal_names() {
    let bench = Bench::new();
    let ty = "typedef double wide __attribute__((vector_size(32)));";
    let callee =
        bench.compile("c", "-mavx", &format!("{ty} double last(wide v) {{ return v[3]; }}"));
    let object = tempfile::NamedTempFile::with_suffix(".o").unwrap();
    std::fs::write(&object, bench.filter(Llvm::V22, "llc -filetype=obj", &callee)).unwrap();
    let caller = "int printf(const char *, ...); double last(wide);
        int main(void) { printf(\"%g\\n\", last((wide){ 1, 2, 3, 4 })); }";
    let new = bench.compile("c", "-O1 -mavx2", &format!("{ty}{caller}"));
    assert!(convert(&new).unwrap_err().to_string().contains("give llc -mattr=+avx,"));
    let old = convert_allowing(&new, &["target-features"]).unwrap().bytes;
    for llvm in JUDGES {
        let run = |flags| bench.run(llvm, flags, &old, &[object.path().into()]);
        assert_eq!(run("-mattr=+avx"), "4\n");
        assert_ne!(run(""), "4\n");
    }
}

#[test]
fn intrinsics_of_x86_compute_the_same() {
    let bench = Bench::new();
    let text = std::fs::read_to_string(source("x86.c")).unwrap();
    let new = bench.compile("c", "-O1 -mavx -maes", &text);
    let old =
        bench.assert_behaves_alike(&new, "-mattr=+avx,+aes,+sse4.2 -mcpu=sandybridge", "x86.c");
    for name in ["pshuf.b.128", "crc32.32.8", "aesenc", "dpps", "ptestz", "hadd.ps.256"] {
        assert!(old.contains(name), "{name} is gone");
    }
}

/// This build of 3.8 has no code generator for ARM.
#[test]
fn intrinsics_of_neon_give_their_instructions() {
    let bench = Bench::new();
    let text = "#include <arm_neon.h>
        void mix(uint8_t *bytes, int16_t *words) {
            uint8x8x2_t pair = vld2_u8(bytes);
            vst1_u8(bytes, vtbl1_u8(vmax_u8(pair.val[0], pair.val[1]), pair.val[1]));
            vst1_s16(words, vqdmulh_s16(vld1_s16(words), vld1_s16(words + 4)));
        }";
    let flags = "--target=armv7a-linux-androideabi21 -mfpu=neon -mfloat-abi=softfp -nostdlibinc";
    let old = convert(&bench.compile("c", flags, text)).unwrap().bytes;
    bench.judge(&old);
    let assembly = bench.text(Llvm::V14, "llc -mattr=+neon", &old);
    for instruction in ["vld2.8", "vmax.u8", "vtbl.8", "vqdmulh.s16", "vst1.8"] {
        assert!(assembly.contains(instruction), "{instruction} is not in\n{assembly}");
    }
}
