//! What single features become, as LLVM 14 reads them back.

use crate::kit::{Bench, Llvm, assert_has, convert};

#[track_caller]
fn assert_becomes(text: &str, parts: &[&str]) {
    let bench = Bench::new();
    assert_has(&bench.judge(&convert(&bench.assemble(text)).unwrap().bytes), parts);
}

#[test]
fn constants_keep_their_bits() {
    let constants = [
        "i1 true",
        "i64 -9223372036854775808",
        "i65 -1",
        "i128 18446744073709551615",
        "i200 -170141183460469231731687303715884105729",
        "float 0x7FF8000020000000",
        "double -0.000000e+00",
        "x86_fp80 0xK4000C90FDAA22168C235",
        "fp128 0xL00000000000000013FFF000000000002",
        "ppc_fp128 0xM3FF00000000000003C90000000000001",
        "[3 x i16] [i16 1, i16 -2, i16 3]",
        "<2 x i8> <i8 1, i8 2>",
        "[3 x i8] c\"a\\00b\"",
        "<{ i8, double }> <{ i8 1, double 2.500000e+00 }>",
    ];
    let text: String = constants
        .iter()
        .enumerate()
        .map(|(index, it)| format!("@g{index} = global {it}\n"))
        .collect();
    assert_becomes(&text, &constants);
}

#[test]
fn globals_keep_their_linkage() {
    let lines = [
        "@a = weak_odr hidden global i8 0",
        "@b = linkonce protected global i8 0",
        "@c = common global i8 0, align 16",
        "@d = external dllimport global i8",
        "@e = dllexport global i8 0, section \"own\"",
        "@f = private unnamed_addr addrspace(2) constant i8 1",
        "@g = thread_local global i8 0",
        "@h = available_externally global i8 0",
        "@i = extern_weak global i8",
        "@\"größe 1\" = internal global i8 0",
    ];
    let text = lines.join("\n")
        + "\n@j = linkonce_odr alias i32, ptr @a\n$k = comdat any\n@k = global i8 0, comdat";
    let changed = [
        "@j = weak_odr alias i32, bitcast (i8* @a to i32*)",
        "@k = weak global",
        "@\"gr\\C3\\B6\\C3\\9Fe 1\"",
    ];
    assert_becomes(&text, &[&lines[..9], &changed].concat());
}

#[test]
fn attributes_become_masks() {
    assert_becomes(
        "declare void @f(ptr noalias sret(i64), ptr byval([9 x i8]) align 32, ptr captures(none), i8 signext inreg)
         declare void @pure() memory(none) willreturn nounwind
         declare void @may_loop() memory(read) noinline
         declare void @realigned() \"stackrealign\"
         declare fastcc void @g() alignstack(16) uwtable sspstrong noredzone gc \"shadow-stack\"",
        &[
            "@f(i64* noalias sret(i64), [9 x i8]* byval([9 x i8]) align 32, i8* nocapture, i8 inreg signext)",
            "{ nounwind readnone }", "{ noinline }", "{ alignstack=16 }", "{ noredzone sspreq uwtable alignstack=16 }", "fastcc", "gc \"shadow-stack\"",
        ],
    );
}

#[test]
fn values_are_used_before_their_definition() {
    assert_becomes(
        "define ptr @f(i1 %c, <2 x ptr> %v, i64 %n) {
         entry: br label %later
         sooner:
            %lane = extractelement <2 x ptr> %moved, i32 %index
            store ptr %lane, ptr %slot
            switch i64 %n, label %end [i64 1, label %end  i64 2, label %later]
         later:
            %slot = alloca i32
            %index = trunc i64 %n to i32
            %moved = getelementptr i32, <2 x ptr> %v, i64 %n
            br i1 %c, label %sooner, label %end
         end:
            %result = phi ptr [%slot, %sooner], [%slot, %sooner], [@f, %later]
            ret ptr %result
         }",
        &[
            "@f(i1 %c, <2 x i64> %v, i64 %n)",
            "%lane = extractelement <2 x i64>",
            "%result = phi i8*",
        ],
    );
}

#[test]
fn vectors_of_pointers_in_constants() {
    assert_becomes(
        "@v = global [4 x i16] zeroinitializer
         @all = global <2 x ptr> getelementptr (i16, ptr @v, <2 x i64> <i64 1, i64 3>)
         @some = global <2 x ptr> <ptr @v, ptr null>",
        &[
            "@all = global <2 x i64> <i64 ptrtoint (i16* getelementptr",
            "<i64 ptrtoint ([4 x i16]* @v to i64), i64 0>",
        ],
    );
}

#[test]
fn a_static_function_is_not_taken_for_the_library() {
    assert_becomes(
        "define internal double @floor(double %x) {\n%y = call double @llvm.floor(double %x)\nret double %y\n}",
        &[
            "define internal double @floor.0(",
            "call double @floor(double %x)",
            "declare double @floor(double)",
        ],
    );
}

#[test]
fn the_roots_of_a_collector_are_pointers_to_pointers() {
    assert_becomes(
        "define void @f() gc \"shadow-stack\" {\n%root = alloca ptr\ncall void @llvm.gcroot(ptr %root, ptr null)\nret void\n}",
        &["@llvm.gcroot(i8** %root, i8* null)"],
    );
}

#[test]
fn a_language_keeps_its_own_metadata() {
    assert_becomes(
        "define void @kernel(ptr %p) {\nstore i8 0, ptr %p, !own !1\nret void\n}
         !exports = !{!0}\n!0 = !{ptr @kernel, !\"name\", null, !1}\n!1 = !{i32 7}",
        &[
            "!exports = !{!0}",
            "!0 = !{void (i8*)* @kernel, !\"name\", null, !1}",
            "!1 = !{i32 7}",
            "!own !1",
        ],
    );
}

#[test]
fn each_hint_is_counted() {
    let text = "source_filename = \"a.c\"\ntarget datalayout = \"e-m:e-i64:64\"
        define dso_local noundef float @f(ptr noundef %p, i32 %n) local_unnamed_addr \"tune-cpu\"=\"generic\" {
            %a = load float, ptr %p, !noundef !0
            %b = fadd nnan float %a, %a
            %c = fmul nnan nsz float %b, %b
            %d = or disjoint i32 %n, 1
            %e = add nsw i32 %d, 1
            call void @llvm.assume(i1 true) [\"nonnull\"(ptr %p)]
            cmpxchg weak ptr %p, i32 0, i32 1 syncscope(\"agent\") monotonic monotonic
            ret float %c
        }
        !llvm.module.flags = !{!1}\n!0 = !{}\n!1 = !{i32 1, !\"wchar_size\", i32 4}";
    let dropped = convert(&Bench::new().assemble(text)).unwrap().dropped;
    let found: Vec<_> = dropped.iter().map(|(what, count)| format!("{count} {what}")).collect();
    let expected = "1 attribute \"tune-cpu\"; 2 attribute noundef; 1 data layout m:e; 1 dso_local; 1 flag disjoint; 2 flag nnan; \
        1 flag nsz; 1 llvm.assume; 1 local_unnamed_addr; 1 metadata !noundef; 1 module flag \"wchar_size\"; \
        1 operand bundle of llvm.assume; 1 source file name; 1 synchronization scope; 1 weak on cmpxchg";
    assert_eq!(found.join("; "), expected);
}

#[test]
fn the_layout_states_what_3_0_assumes_otherwise() {
    assert_becomes(
        "target datalayout = \"p:32:32\"\n@a = external global fp128\n@b = external global x86_fp80",
        &["\"e-p:32:32-f80:128:128-f128:128:128\""],
    );
    assert_becomes(
        "target datalayout = \"E-f128:64\"\n@a = external global fp128",
        &["\"E-f128:64\""],
    );
}

#[test]
fn the_first_lane_of_a_big_endian_mask_is_its_highest_bit() {
    let bench = Bench::new();
    for (order, bits) in [("e", 1), ("E", 4)] {
        let new = bench.assemble(&format!(
            "target datalayout = \"{order}\"
             define i3 @f() {{\n%m = insertelement <3 x i1> zeroinitializer, i1 1, i32 0
             %b = bitcast <3 x i1> %m to i3\nret i3 %b\n}}"
        ));
        let folded = bench.text(Llvm::V3_8, "opt -O2 -S", &convert(&new).unwrap().bytes);
        assert!(folded.contains(&format!("ret i3 {}", bits << 29 >> 29)), "{folded}");
    }
}

#[test]
fn a_phi_without_entries_goes() {
    assert_becomes(
        "define i8 @f() {\nret i8 1\nnever:\n%x = phi i8\nret i8 %x\n}",
        &["ret i8 undef"],
    );
}

#[test]
fn a_constant_selects_each_lane_by_itself() {
    let text = "@w = extern_weak global i8
        @v = global <2 x i8> select (<2 x i1> <i1 false, i1 icmp ne (i8* @w, i8* null)>,
            <2 x i8> <i8 5, i8 6>, <2 x i8> <i8 7, i8 8>)";
    let bench = Bench::new();
    let old = convert(&bench.filter(Llvm::V14, "llvm-as", text.as_bytes())).unwrap().bytes;
    assert!(
        bench.judge(&old).contains("<i8 7, i8 select (i1 icmp ne (i8* @w, i8* null), i8 6, i8 8)>")
    );
}

#[test]
fn a_kernel_keeps_its_metadata_where_spir_has_it() {
    let bench = Bench::new();
    let kernel = "kernel __attribute__((reqd_work_group_size(8, 1, 1)))
        void twice(global float *a) { a[get_global_id(0)] *= 2; }";
    let new = bench.compile("cl", "--target=spir64 -O1", kernel);
    let old = bench.judge(&convert(&new).unwrap().bytes);
    for part in [
        "!opencl.kernels",
        "* @twice, !",
        "!\"kernel_arg_type\", !\"float*\"",
        "size\", i32 8, i32 1",
    ] {
        assert!(old.contains(part), "{part} is not in\n{old}");
    }
}
