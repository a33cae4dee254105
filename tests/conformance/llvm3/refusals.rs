//! What would behave otherwise in 3.0 is refused, with its place.

use opcodec_module::ErrorKind;

use crate::kit::{Bench, convert};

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
        ("define void @g() null_pointer_is_valid { ret void }", "attribute nullpointerisvalid"),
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
