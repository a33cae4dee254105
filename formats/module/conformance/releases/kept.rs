//! What a release has is kept, under its own names, and what it lacks takes its older form.

use std::ops::RangeInclusive;
use std::path::Path;

use opcodec_module::{Module, Target};

use crate::kit::{Bench, Llvm, assert_has, assert_same_lines, for_each_release, source};

/// Each release in a range must print that part.
#[track_caller]
fn assert_reads(new: &[u8], parts: &[(RangeInclusive<u32>, &str)]) {
    let bench = Bench::new();
    for_each_release(|llvm| {
        let own =
            parts.iter().filter(|(releases, _)| releases.contains(&llvm.number())).map(|it| it.1);
        assert_has(
            &bench.text(llvm, "llvm-dis", &bench.verified(llvm, new, &[])),
            &Vec::from_iter(own),
        );
    });
}

fn assembled(text: &str) -> Vec<u8> {
    Bench::new().assemble(text)
}

#[test]
fn globals_and_attributes() {
    let text = r#"$pair = comdat largest
        @pair = weak_odr dso_local local_unnamed_addr addrspace(3) global <2 x half> <half 1.0, half poison>, comdat
        @own = thread_local(initialexec) externally_initialized global i8 0 "bss-section"="own"
        @inside = alias i8, getelementptr (i8, ptr @own, i64 1)
        @picked = ifunc i32 (), ptr @pick
        define ptr @pick() "frame-pointer"="all" "air-buffer-no-alias" null_pointer_is_valid prefix i32 7 { ret ptr null }
        declare void @take(ptr sret(i64) captures(none), ptr byval(i16) noundef, ptr swifterror) memory(argmem: read) willreturn uwtable(sync)"#;
    let text =
        |with_null: bool| {
            assembled(&text.replace(
                "null_pointer_is_valid",
                if with_null { "null_pointer_is_valid" } else { "" },
            ))
        };
    let refusal = Module::read(&text(true)).unwrap().write(Target::Llvm6).unwrap_err();
    assert_eq!(refusal.to_string(), "in @pick: LLVM 6 has no attribute null_pointer_is_valid");
    assert_reads(
        &text(false),
        &[
            (5..=22, "$pair = comdat largest"),
            (5..=22, "local_unnamed_addr addrspace(3) global <2 x half> <half 0xH3C00, half "),
            (5..=11, "half undef>"),
            (12..=22, "half poison>"),
            (6..=22, "weak_odr dso_local"),
            (5..=22, "thread_local(initialexec) externally_initialized"),
            (5..=22, "\"bss-section\"=\"own\""),
            (5..=22, "\"air-buffer-no-alias\""),
            (5..=22, "= ifunc i32 ()"),
            (5..=22, "prefix i32 7"),
            (5..=7, "\"no-frame-pointer-elim\"=\"true\""),
            (8..=22, "\"frame-pointer\"=\"all\""),
            (5..=8, "@take(i64* nocapture sret, i16* byval, i8** swifterror)"),
            (12..=14, "@take(i64* nocapture sret(i64), i16* noundef byval(i16), i8** swifterror)"),
            (5..=15, "argmemonly"),
            (5..=15, "readonly"),
            (16..=22, "memory(argmem: read)"),
            (15..=22, "uwtable(sync)"),
        ],
    );
}

#[test]
fn instructions_and_intrinsics() {
    let text = r#"define <4 x i32> @f(ptr %p, ptr addrspace(1) %q, <4 x i32> %v, <4 x i1> %m, float %x, <4 x ptr> %all) {
          %slot = alloca i64
          call void @llvm.lifetime.start(ptr %slot)
          call void @llvm.memcpy(ptr align 8 %slot, ptr addrspace(1) align 4 %q, i64 8, i1 false)
          %minus = fneg nnan float %x
          %fast = fmul fast float %minus, %x
          %most = call nsz float @llvm.maxnum(float %fast, float %x)
          %old = atomicrmw fadd ptr %slot, float %most syncscope("agent") seq_cst
          %loaded = call <4 x i32> @llvm.masked.load(ptr align 16 %p, <4 x i1> %m, <4 x i32> %v)
          %gathered = call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %all, <4 x i1> %m, <4 x i32> %loaded)
          %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %gathered)
          %wide = zext nneg i32 %sum to i64
          %next = getelementptr inbounds nuw i8, ptr %slot, i64 %wide
          call void @llvm.va_start(ptr %next)
          %larger = call <4 x i32> @llvm.smax(<4 x i32> %v, <4 x i32> splat (i32 3))
          %frozen = freeze <4 x i32> %larger
          ret <4 x i32> %frozen
        }"#;
    assert_reads(
        &assembled(&text.replace("%all) {", "%all, ...) {")),
        &[
            (5..=14, "@llvm.lifetime.start.p0i8(i64 -1, i8* "),
            (15..=21, "@llvm.lifetime.start.p0(i64 -1, ptr %slot)"),
            (5..=6, "i64 8, i32 4, i1 false)"),
            (7..=14, "@llvm.memcpy.p0i8.p1i8.i64(i8* align 8 "),
            (5..=8, "%minus = fsub nnan float -0.0"),
            (9..=22, "%minus = fneg nnan float %x"),
            (5..=22, "%fast = fmul fast float"),
            (5..=22, "call nsz float @llvm.maxnum.f32("),
            (5..=22, "syncscope(\"agent\") seq_cst"),
            (9..=22, "atomicrmw fadd"),
            (5..=14, "@llvm.masked.load.v4i32.p0v4i32(<4 x i32>* "),
            (5..=14, "@llvm.masked.gather.v4i32.v4p0i32(<4 x i32*> "),
            (15..=21, "@llvm.masked.load.v4i32.p0(ptr %p, i32 16,"),
            (10..=11, "@llvm.experimental.vector.reduce.add.v4i32("),
            (12..=22, "@llvm.vector.reduce.add.v4i32("),
            (18..=22, "zext nneg"),
            (5..=18, "getelementptr inbounds i8"),
            (19..=22, "getelementptr inbounds nuw i8"),
            (5..=18, "@llvm.va_start("),
            (12..=22, "@llvm.smax.v4i32("),
            (10..=22, "%frozen = freeze"),
        ],
    );
}

#[test]
fn a_pointee_is_inferred_where_it_is_plain() {
    let text = "%pair = type { i32, float }
        define internal void @inner(ptr %p) { store double 0.0, ptr %p\n ret void }
        define void @f(ptr %field, ptr %offset, ptr %passed, ptr %mixed, ptr %unused, ptr %kept) {
          %slot = alloca ptr
          store ptr %kept, ptr %slot
          %a = getelementptr %pair, ptr %field, i64 0, i32 1
          %first = load i32, ptr %field
          %b = getelementptr i8, ptr %offset, i64 8
          store i16 1, ptr %b
          call void @inner(ptr %passed)
          store i32 1, ptr %mixed
          store i64 1, ptr %mixed
          %again = load ptr, ptr %slot
          store half 1.0, ptr %again
          ret void
        }";
    let signature =
        "@f(%pair* %field, i16* %offset, double* %passed, i8* %mixed, i8* %unused, half* %kept)";
    assert_reads(&assembled(text), &[(5..=14, signature)]);
}

#[test]
fn debug_information() {
    let text = std::fs::read_to_string(source("exceptions.cpp")).unwrap();
    let extra = "enum class wide : unsigned long { top = ~0ul }; wide chosen; const char *word = \"literal\";
        struct row { int cells[7]; static int count; unsigned bit : 3; } first;
        int jump(int n) { using std::size_t; int sized[n]; again: if (--n) goto again; return sizeof sized; }";
    for flags in ["-O0", "-O2"] {
        let new = Bench::new().compile(
            "c++",
            &format!("{flags} -g -std=c++14"),
            &format!("{text}#include <cstddef>\n{extra}"),
        );
        assert_reads(
            &new,
            &[
                (5..=18, "call void @llvm.dbg."),
                (19..=22, "#dbg_"),
                (5..=22, "!DISubrange(count: 7)"),
                (5..=22, "name: \"bit\""),
                (5..=22, "size: 3, offset: 224, flags: DIFlagBitField"),
                (5..=6, "!DIEnumerator(name: \"top\", value: -1)"),
                (
                    7..=22,
                    "!DIEnumerator(name: \"top\", value: 18446744073709551615, isUnsigned: true)",
                ),
                (5..=22, "!DILocalVariable(name: \"n\", arg: 1"),
                (7..=22, "!DILabel("),
                (5..=22, "!DIGlobalVariable(name: \"chosen\""),
                (5..=7, "isDefinition: true"),
            ],
        );
    }
}

#[test]
fn every_node_of_debug_information() {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../bitcode/conformance/programs/debug.ll");
    assert_reads(
        &assembled(&std::fs::read_to_string(path).unwrap()),
        &[(5..=22, "!DICompileUnit(")],
    );
}

#[test]
fn asm_goto_jumps_where_it_did() {
    let text = r#"int printf(const char *, ...);
        int sign(int n) { asm goto("test %0, %0; js %l1; jz %l2" :: "r"(n) :: below, zero); return 1; below: return -1; zero: return 0; }
        int main(void) { printf("%d %d %d\n", sign(-5), sign(0), sign(5)); }"#;
    let bench = Bench::new();
    let new = bench.compile("c", "-O1 -fno-inline", text);
    for llvm in Llvm::judging_themselves().into_iter().filter(|it| it.number() >= 9) {
        let old = bench.filter(llvm, "opt -O2", &bench.verified(llvm, &new, &[]));
        assert_same_lines(&bench.run(llvm, "", &old, &[]), "-1 0 1\n", &format!("{llvm:?}"));
    }
}

#[test]
fn windows_exceptions() {
    let text = "void work(int *); double other();
        int f(int n) { int a[2], b[3], *p = a; try { work(p); p = b + n; work(p); } catch (int &e) { return *p + e; } catch (...) { work(a); } return 0; }";
    for level in ["-O0", "-O2"] {
        let new =
            Bench::new().compile("c++", &format!("--target=x86_64-pc-windows-msvc {level}"), text);
        assert_reads(&new, &[(5..=22, "catchswitch"), (5..=22, "[ \"funclet\"(token ")]);
    }
}
