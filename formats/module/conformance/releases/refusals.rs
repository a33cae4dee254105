//! What would behave otherwise in 3.0 is refused, with its place.

use opcodec_module::ErrorKind;

use crate::kit::{Bench, convert, convert_allowing};

fn assert_refused(bench: &Bench, text: &str, message: &str) {
    let error = convert(&bench.assemble(text)).map(drop).expect_err(text);
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Unsupported, message));
}

#[test]
fn instructions() {
    let bench = Bench::new();
    for (code, subject, feature) in [
        ("%x = load half, ptr %p", "%x = load", "type half"),
        ("%x = alloca <vscale x 4 x i32>", "%x = alloca", "type <vscale x 4 x i32>"),
        ("call void %p(bfloat 1.0)", "call", "type bfloat"),
        ("%x = alloca inalloca i32", "%x = alloca", "inalloca or swifterror"),
        ("%x = alloca i8, align 1073741824", "%x = alloca", "alignment above 2^29"),
        ("%x = addrspacecast ptr %p to ptr addrspace(3)", "%x = addrspacecast", "addrspacecast"),
        ("musttail call void @f(ptr %p)", "call @f", "musttail"),
        ("call swiftcc void %p()", "call", "calling convention 16"),
        ("call void %p(ptr swiftself %p)", "call", "attribute swiftself"),
        ("call void %p(i32 0, ptr sret(i32) %p)", "call", "sret on any parameter but the first"),
        ("call void %p(ptr byval(i8) align 65536 %p)", "call", "byval with an alignment of 65536"),
        ("call void %p() [\"deopt\"(i32 1)]", "operand bundle", "operand bundle \"deopt\""),
        ("call void asm inteldialect \"nop\", \"\"()", "call", "inline assembly in Intel's syntax"),
        ("callbr void asm \"\", \"\"() to label %next []\nnext:", "callbr", "callbr"),
        ("call void @llvm.debugtrap()", "call @llvm.debugtrap", "equivalent of this intrinsic"),
        ("call void @llvm.invented()", "call @llvm.invented", "equivalent of this intrinsic"),
        (
            "atomicrmw add ptr %p, i64 1 seq_cst, align 4",
            "atomicrmw",
            "atomic access that is aligned to less than its size",
        ),
        ("call void %p(ptr inreg sret(i8) %p)", "call", "sret together with inreg"),
        ("call void %p() \"invented\"", "call", "attribute \"invented\""),
        (
            "call void @llvm.memset.inline(ptr %p, i8 0, i64 900, i1 false)",
            "call @llvm.memset.inline.p0.i64",
            "llvm.memset.inline",
        ),
        (
            "%x = load [2 x <8 x i1>], ptr %p",
            "%x = load",
            "way to move an aggregate with lanes that are not whole bytes",
        ),
        ("store ptr ptrauth (ptr @f, i32 0), ptr %p", "store", "signed pointers"),
    ] {
        let text = format!(
            "declare void @llvm.invented()\ndefine void @f(ptr %p) {{\n{code}\nret void\n}}"
        );
        assert_refused(&bench, &text, &format!("in @f, {subject}: LLVM 3.0 has no {feature}"));
    }
}

#[test]
fn globals() {
    let bench = Bench::new();
    for (text, feature) in [
        ("@g = global half 1.0", "type half"),
        ("declare void @g(target(\"image\"))", "type target(\"image\")"),
        ("@g = externally_initialized global i8 0", "externally_initialized"),
        ("@g = global i8 0, partition \"other\"", "partitions"),
        ("@g = global i8 0, code_model \"large\"", "code model for one variable"),
        ("@g = global i8 0 \"bss-section\"=\"own\"", "attribute \"bss-section\""),
        ("@g = weak dllexport global i8 0", "dllimport or dllexport with this linkage"),
        (
            "$g = comdat largest\n@g = global i8 0, comdat",
            "comdat that the linker picks by size or content",
        ),
        (
            "@v = global i64 0\n@g = alias i8, getelementptr (i8, ptr @v, i64 4)",
            "alias of an address that is computed",
        ),
        ("define ptr @r() { ret ptr null }\n@g = ifunc void (), ptr @r", "ifunc"),
        ("define void @g() prefix i32 1 { ret void }", "prefix or prologue data"),
        ("define void @g() addrspace(1) { ret void }", "function outside address space 0"),
        ("define void @g() null_pointer_is_valid { ret void }", "attribute null_pointer_is_valid"),
        ("define void @g() shadowcallstack { ret void }", "attribute shadowcallstack"),
        ("declare x86_fastcallcc void @g(...)", "variadic function with calling convention 65"),
        (
            "declare x86_thiscallcc void @g(ptr, ...)",
            "variadic function with calling convention 70",
        ),
        ("@g = external global i8388608", "type i8388608"),
        ("@g = global i8 0, sanitize_memtag", "memory tags"),
        ("@g = external global i8, !absolute_symbol !{i64 0, i64 9}", "metadata !absolute_symbol"),
        (
            "@g = global [1 x <2 x i1>] [<2 x i1> <i1 0, i1 1>]",
            "way to initialize a vector whose lanes are not whole bytes",
        ),
        (
            "$k = comdat any\n@k = weak global i8 0, comdat\n@g = internal global i8 0, section \"list\", comdat($k)",
            "comdat to discard a local variable in a section of its own",
        ),
        (
            "target datalayout = \"ni:7\"\n@g = global ptr addrspace(7) null",
            "non-integral pointers, such as ptr addrspace(7)",
        ),
        ("define void @g() alignstack(128) { ret void }", "alignstack(128)"),
    ] {
        assert_refused(&bench, text, &format!("in @g: LLVM 3.0 has no {feature}"));
    }
}

#[test]
fn pointers_of_another_size() {
    let text = "target datalayout = \"p:64:64-p3:32:32\"\n@g = addrspace(3) global i8 0";
    assert_refused(
        &Bench::new(),
        text,
        "in @g: LLVM 3.0 has one size for all pointers, and ptr addrspace(3) has another",
    );
}

#[test]
fn a_library_function_that_would_call_itself() {
    let text = "define double @floor(double %x) {\n%y = call double @llvm.floor(double %x)\nret double %y\n}";
    let message = "in @floor, %y = call @llvm.floor.f64: LLVM 3.0 does this by a call of floor, which would call itself";
    assert_refused(&Bench::new(), text, message);
}

#[test]
fn all_refusals_come_at_once_and_each_cause_once() {
    let text = r#"@v = externally_initialized global i8 0
        define void @f(ptr %p) safestack {
            call void @llvm.debugtrap()
            %x = load half, ptr %p
            call void @llvm.debugtrap()
            %y = call i64 @llvm.readsteadycounter()
            store <2 x bfloat> <bfloat 1.0, bfloat 2.0>, ptr %p
            ret void
        }
        define void @g(half %h) safestack { ret void }
        !llvm.module.flags = !{!0}
        !0 = !{i32 1, !"invented", i32 1}"#;
    let expected = [
        "LLVM 3.0 has no module flag \"invented\"",
        "in @f: LLVM 3.0 has no attribute safestack",
        "in @v: LLVM 3.0 has no externally_initialized",
        "in @f, call @llvm.debugtrap: LLVM 3.0 has no equivalent of this intrinsic",
        "in @f, %y = call @llvm.readsteadycounter: LLVM 3.0 has no equivalent of this intrinsic",
        "in @f, %x = load: LLVM 3.0 has no type half",
        "in @f, store: LLVM 3.0 has no type bfloat",
    ];
    assert_refused(&Bench::new(), text, &expected.join("\n"));
}

#[test]
fn sources_that_would_behave_otherwise() {
    let bench = Bench::new();
    for (language, flags, text, cause) in [
        (
            "objective-c",
            "--target=x86_64-apple-macos14",
            "@interface Thing @end @implementation Thing @end",
            "module flag \"Objective-C Image Info Section\"",
        ),
        (
            "c++",
            "--target=x86_64-pc-windows-msvc -std=c++17",
            "int count(); inline int first = count();",
            "way to run the initializer of @?first@@3HA only once",
        ),
        (
            "c",
            "--target=nvptx64-nvidia-cuda",
            "double up(double x) { return __builtin_ceil(x); }",
            "a call of ceil, and this processor has no C library",
        ),
        (
            "c",
            "-O1 -mavx512f",
            "typedef float v __attribute__((vector_size(64))); v same(v x) { return x; }",
            "registers of AVX-512",
        ),
    ] {
        let error = convert(&bench.compile(language, flags, text)).map(drop).expect_err(text);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn what_is_a_flag_of_the_tools_is_named_with_a_way_to_go_on() {
    let bench = Bench::new();
    let (plain, sum) = ("void f(void) {}", "float f(float x) { return x + 1; }");
    let vector = "typedef int v __attribute__((vector_size(16))); v same(v x) { return x; }";
    let waits =
        "kernel void k(local int *a) { a[get_local_id(0)] = 1; barrier(CLK_LOCAL_MEM_FENCE); }";
    for (language, flags, text, advice, name) in [
        ("c", "-fno-builtin-memcpy", plain, "opt -disable-simplify-libcalls", "no-builtin-memcpy"),
        ("c", "-fno-jump-tables", plain, "llc -disable-jump-tables", "no-jump-tables"),
        ("c", "-mcmodel=large", plain, "llc -code-model=large", "Code Model"),
        ("c", "-mno-sse2", plain, "llc -mattr=-sse2", "target-features"),
        (
            "c",
            "--target=aarch64-linux-gnu -ffixed-x18",
            plain,
            "-mattr=+reserve-x18",
            "target-features",
        ),
        ("c", "--target=i686-linux-gnu -msse2", vector, "llc -mattr=+sse2", "target-features"),
        ("c", "--target=armv7-linux-gnueabihf", sum, "llc -float-abi=hard", "float-abi"),
        (
            "c",
            "",
            "void *f(void) { return __builtin_return_address(1); }",
            "-disable-fp-elim",
            "frame-pointer",
        ),
        ("c", "", "#pragma comment(lib, \"z\")", "link with z", "llvm.dependent-libraries"),
        ("cl", "--target=spir64 -O1", waits, "skip opt, give llc -O0", "convergent"),
    ] {
        let new = bench.compile(language, flags, text);
        let error = convert(&new).map(drop).expect_err(name).to_string();
        assert!(error.contains(advice), "{error}");
        assert!(error.replace('\'', "").contains(&format!("--allow-drop {name} ")), "{error}");
        assert!(convert_allowing(&new, &["other"]).is_err());
        bench.judge(&convert_allowing(&new, &[name]).unwrap().bytes);
    }
}
