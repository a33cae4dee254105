; Every instruction, flag, type, constant and attribute form that LLVM 22 writes.
target triple = "x86_64-pc-linux-gnu"
module asm ".globl marker"

%pair = type { i32, <2 x float> }
%hidden = type opaque
$group = comdat largest

@plain = global i32 7, align 16, comdat($group), !type !0
@far = internal addrspace(3) global [2 x %pair] zeroinitializer, section "far", code_model "large"
@local = weak_odr hidden thread_local(initialexec) unnamed_addr constant <{ i8, i200 }> <{ i8 1, i200 -1234567890123456789012345678901 }>, no_sanitize_address
@outside = external dllimport global %hidden
@split = linkonce protected global i8 undef, partition "second" "note"="kept"
@floats = private constant { half, bfloat, x86_fp80, fp128, ppc_fp128, [2 x double] } { half 1.0, bfloat 2.0, x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000014000800000000000, ppc_fp128 0xM40080000000000000000000000000001, [2 x double] [double 0.5, double -1.0] }
@texts = constant { [2 x i8], [3 x i8] } { [2 x i8] c"\FFa", [3 x i8] c"hi\00" }
@sum = global i64 add nuw (i64 ptrtoint (ptr @plain to i64), i64 4)
@places = global [6 x ptr] [ptr getelementptr inbounds (i8, ptr @plain, i64 2), ptr getelementptr inrange(-1, 2) (i8, ptr @plain, i64 1), ptr blockaddress(@branches, %last), ptr dso_local_equivalent @sink, ptr no_cfi @sink, ptr ptrauth (ptr @plain, i32 2, i64 9)]
@element = global i32 extractelement (<2 x i32> <i32 1, i32 2>, i32 ptrtoint (ptr @plain to i32))
@inserted = global <2 x i32> insertelement (<2 x i32> <i32 1, i32 2>, i32 5, i32 ptrtoint (ptr @plain to i32))
@mixed = global <2 x i32> shufflevector (<2 x i32> <i32 1, i32 2>, <2 x i32> bitcast (i64 ptrtoint (ptr @plain to i64) to <2 x i32>), <2 x i32> <i32 0, i32 3>)
@second = weak alias i32, ptr @plain
@chosen = ifunc void (i32), ptr @choose

declare void @sink(i32)
declare i32 @variadic(ptr, ...)
declare fastcc float @fast(float)
declare i32 @personality(...)
declare void @special(target("spirv.Image", float, 1, 2), <vscale x 2 x i64>)
declare range(i32 -3, 9) i32 @attributed(ptr byval(%pair) align 8, ptr initializes((0, 4), (8, 12)), i128 range(i128 0, 18446744073709551617)) nounwind memory(read) "key" "name"="value"
declare i64 @llvm.read_register.i64(metadata)

define ptr @choose() gc "shadow-stack" prefix i32 1 prologue i8 144 {
  ret ptr blockaddress(@branches, %last)
}

define i32 @integers(i32 %a, i32 %b) {
  %1 = add nuw i32 %a, %b
  %2 = sub nsw i32 %1, -5
  %3 = mul nuw nsw i32 %2, %a
  %4 = udiv exact i32 %3, %1
  %5 = sdiv i32 %4, %2
  %6 = urem i32 %5, 3
  %7 = srem i32 %b, %6
  %8 = shl nsw i32 %7, 1
  %9 = lshr exact i32 %8, %7
  %10 = ashr i32 %9, 2
  %11 = and i32 %10, %a
  %12 = or disjoint i32 %11, %b
  %13 = xor i32 %12, poison
  %14 = icmp samesign ult i32 %13, %12
  %15 = icmp sge i32 %13, undef
  %16 = select i1 %14, i1 %15, i1 true
  %17 = freeze i32 %13
  ret i32 %17
}

define float @reals(float %a, <2 x double> %v) {
  %1 = fadd fast float %a, %a
  %2 = fsub nnan float %1, %a
  %3 = fmul ninf nsz float %2, %1
  %4 = fdiv arcp contract float %3, %2
  %5 = frem reassoc afn float %4, %3
  %6 = fneg nsz float %5
  %7 = fcmp nnan ole float %6, %5
  %8 = fcmp uno <2 x double> %v, %v
  %9 = select ninf <2 x i1> %8, <2 x double> %v, <2 x double> undef
  %10 = tail call arcp fastcc float @fast(float %6)
  ret float %10
}

define void @casts(i64 %a, ptr %p) {
  %1 = trunc nuw i64 %a to i16
  %2 = zext nneg i16 %1 to i32
  %3 = sext i32 %2 to i128
  %4 = uitofp nneg i32 %2 to double
  %5 = sitofp i128 %3 to half
  %6 = fptoui double %4 to i8
  %7 = fptosi half %5 to i64
  %8 = fptrunc nnan double %4 to float
  %9 = fpext float %8 to fp128
  %10 = ptrtoint ptr %p to i64
  %11 = inttoptr i64 %10 to ptr
  %12 = bitcast i64 %7 to <2 x float>
  %13 = addrspacecast ptr %11 to ptr addrspace(3)
  %14 = ptrtoaddr ptr %p to i64
  ret void
}

define %pair @aggregates(%pair %a, i8 %lane) {
  %1 = extractvalue %pair %a, 1
  %2 = extractelement <2 x float> %1, i8 %lane
  %3 = insertelement <2 x float> %1, float %2, i32 1
  %4 = shufflevector <2 x float> %3, <2 x float> %1, <3 x i32> <i32 0, i32 3, i32 1>
  %5 = fneg <3 x float> %4
  %6 = insertvalue %pair %a, <2 x float> %3, 1
  ret %pair %6
}

define void @memory(i16 %count, <2 x i64> %offsets) {
  %1 = alloca %pair, i16 %count, align 64
  %2 = alloca i8, align 4294967296, addrspace(5)
  %3 = getelementptr inbounds nuw %pair, ptr %1, i16 %count, i32 1
  %4 = getelementptr nusw i8, ptr addrspace(5) %2, <2 x i64> %offsets
  %5 = extractelement <2 x ptr addrspace(5)> %4, i32 0
  %6 = load volatile i32, ptr %3, align 2, !range !1
  store i32 %6, ptr addrspace(5) %5, align 1
  %7 = load atomic i32, ptr @plain syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %7, ptr %1 release, align 8
  fence syncscope("agent") acq_rel
  %8 = cmpxchg weak volatile ptr %1, i32 %7, i32 0 seq_cst monotonic, align 4
  %9 = extractvalue { i32, i1 } %8, 1
  %10 = atomicrmw nand ptr %1, i32 %6 monotonic, align 4
  %11 = atomicrmw volatile uinc_wrap ptr %1, i32 %10 syncscope("agent") seq_cst, align 4
  %12 = atomicrmw fminimum ptr %1, float 1.0 acquire, align 4
  %13 = va_arg ptr %1, i64
  %14 = call i32 (ptr, ...) @variadic(ptr null, i64 %13, float %12, i1 %9) [ "deopt"(i32 %11), "tag"(metadata !"text") ]
  notail call void @sink(i32 %14)
  %15 = call i64 @llvm.read_register.i64(metadata !2)
  ret void
}

define i32 @branches(i32 %a, ptr %to) {
entry:
  br label %late
early:
  %used = add i32 %defined, %a
  switch i32 %used, label %last [ i32 1, label %late
                                  i32 -70000, label %jump ]
late:
  %merged = phi i32 [ %a, %entry ], [ %defined, %early ]
  %real = phi nnan float [ poison, %entry ], [ %real, %early ]
  %defined = mul i32 %merged, 3
  %test = icmp eq i32 %defined, 0
  br i1 %test, label %early, label %jump
jump:
  indirectbr ptr %to, [label %last, label %assembly]
assembly:
  %out = callbr i32 asm sideeffect "", "=r,r,!i"(i32 %a) to label %last [label %never]
never:
  unreachable
last:
  ret i32 %a
  uselistorder i32 %defined, { 1, 0, 2 }
}

define <vscale x 2 x ptr> @repeat() {
  ret <vscale x 2 x ptr> shufflevector (<vscale x 2 x ptr> insertelement (<vscale x 2 x ptr> poison, ptr @plain, i32 0), <vscale x 2 x ptr> poison, <vscale x 2 x i32> zeroinitializer)
}

define <vscale x 2 x ptr> @spread() {
  ret <vscale x 2 x ptr> shufflevector (<vscale x 1 x ptr> insertelement (<vscale x 1 x ptr> poison, ptr @plain, i32 0), <vscale x 1 x ptr> poison, <vscale x 2 x i32> zeroinitializer)
}

define void @forwarded(i32 %a) {
  musttail call void @sink(i32 %a)
  ret void
}

define i32 @landing() personality ptr @personality {
  %1 = invoke i32 (ptr, ...) @variadic(ptr null, i8 1) to label %fine unwind label %pad
fine:
  ret i32 %1
pad:
  %2 = landingpad { ptr, i32 } cleanup catch ptr @plain filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %2
}

define void @funclets() personality ptr @personality {
  invoke void @sink(i32 1) to label %done unwind label %clean
clean:
  %1 = cleanuppad within none [i32 4]
  cleanupret from %1 unwind label %dispatch
dispatch:
  %2 = catchswitch within none [label %handler] unwind to caller
handler:
  %3 = catchpad within %2 [ptr @plain, i32 64]
  call void @sink(i32 2) [ "funclet"(token %3) ]
  catchret from %3 to label %done
done:
  ret void
}

!0 = !{i64 0, !"kind"}
!1 = !{i32 0, i32 10}
!2 = !{!"rsp"}
