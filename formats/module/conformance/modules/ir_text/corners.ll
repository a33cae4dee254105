; Names that need quotes or numbers, and the rarer forms of globals, attributes and calls.
source_filename = "a \22b\22\0A"
target datalayout = "P1-A5"
module asm "one"
module asm ""
module asm "\09two \5C"

%0 = type { %1, %"a b" }
%1 = type opaque
%"a b" = type <{}>
%"1st" = type { {}, [0 x %late], <{ i1 }> }
%late = type { x86_amx }
%in.attribute = type { i8 }
%in.address = type { i16, i16 }

$"odd name" = comdat any
$exact = comdat exactmatch
$same = comdat samesize
$each = comdat nodeduplicate

@0 = external global %0
@"odd name" = linkonce_odr dso_local local_unnamed_addr global i1 true, comdat
@"$\01x" = common dllexport thread_local global i8 0, comdat($exact), no_sanitize_hwaddress, sanitize_memtag, sanitize_address_dyninit
@-.a_1 = available_externally thread_local(localdynamic) externally_initialized global [2 x i16] [i16 -1, i16 2], comdat($same), code_model "tiny"
@"9" = extern_weak dso_local hidden thread_local(localexec) global %"1st", !a\20b !0, !\31 !0
@1 = appending global [1 x ptr] [ptr getelementptr nusw nuw (%in.address, ptr @0, i32 1, i32 1)], comdat($each)
@vectors = global { <2 x i8>, <3 x float>, <2 x i1>, <2 x ptr>, <2 x i128>, <2 x i8>, <2 x half> } { <2 x i8> splat (i8 -3), <3 x float> splat (float 1.5), <2 x i1> splat (i1 true), <2 x ptr> <ptr @0, ptr @0>, <2 x i128> splat (i128 -1), <2 x i8> <i8 undef, i8 poison>, <2 x half> <half 1.0, half 0xH7E00> }
@floats = global [7 x float] [float 0x7FF0000020000000, float 0xFFF8000000000000, float 0x7FF0000000000000, float -0.0, float 0x36A0000000000000, float 0x3FB99999A0000000, float 1.0e10]
@wide = global { i65, i128, i128, i64 } { i65 18446744073709551615, i128 -170141183460469231731687303715884105728, i128 10000000000000000000000000000000000001, i64 -9223372036854775808 }
@casts = global { i8, ptr addrspace(2), i64, i64, ptr } { i8 trunc (i64 sub nsw (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @1 to i64)) to i8), ptr addrspace(2) addrspacecast (ptr @0 to ptr addrspace(2)), i64 xor (i64 ptrtoint (ptr @0 to i64), i64 1), i64 ptrtoaddr (ptr @0 to i64), ptr inttoptr (i64 7 to ptr) }
@signed = global [3 x ptr] [ptr ptrauth (ptr @0, i32 0), ptr ptrauth (ptr @0, i32 1, i64 0, ptr @1), ptr ptrauth (ptr @0, i32 1, i64 0, ptr null, ptr @1)]
@early = global ptr addrspace(1) blockaddress(@addressed, %3)

@2 = private unnamed_addr alias i8, getelementptr (i8, ptr @1, i64 1), partition "p"
@3 = internal ifunc void (), ptr addrspace(1) @4, partition "p", !note !1

declare !note !2 extern_weak ptr @4() unnamed_addr addrspace(1) section "s" partition "p" align 2 gc "g"
declare void @llvm.not.one() nounwind
declare void @llvm.trap.suffixed()
declare void @llvm.trap()
declare token @llvm.experimental.gc.statepoint.p1(i64, i32, ptr addrspace(1), i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare void @variadic(...) addrspace(0)
declare void @typed(ptr sret(%in.attribute), ptr byref(i8), ptr inalloca(i8), ptr preallocated(i8), ptr elementtype(i8), ptr alignstack(4) dereferenceable(1) dereferenceable_or_null(2) "k"="v") preallocated(i8)
declare void @captures(ptr captures(address), ptr captures(address_is_null, read_provenance), ptr captures(ret: address, provenance), ptr captures(provenance, ret: address), ptr captures(address, ret: none))
declare nofpclass(all) float @classes(float nofpclass(nan inf zero sub), float nofpclass(snan ninf nzero nsub nnorm), float nofpclass(qnan pinf pzero psub pnorm), float nofpclass(norm))
declare void @first() allockind("alloc,uninitialized,aligned") allocsize(0) memory(read, argmem: readwrite, errnomem: write, target_mem0: none) alignstack(8) uwtable(sync) vscale_range(1,0)
declare void @second() allockind("realloc,free,zeroed") allocsize(1,0) memory(inaccessiblemem: write, target_mem1: read) uwtable vscale_range(2,16) "key"="\0A\22"
declare void @third() "only"="text"

define void @"names"(i32 %"a b", i32, i32 %"1", ...) prefix { i8 } { i8 1 } !note !3 {
"the entry":
  %"\22" = alloca inalloca i8, i64 1, addrspace(5)
  %$ = alloca swifterror ptr, addrspace(5)
  %1 = shufflevector <2 x i32> poison, <2 x i32> undef, <2 x i32> <i32 1, i32 1>
  %2 = shufflevector <2 x i32> %1, <2 x i32> %1, <3 x i32> <i32 undef, i32 0, i32 poison>
  %3 = shufflevector <2 x i32> %1, <2 x i32> %1, <2 x i32> undef
  %4 = add <vscale x 1 x i8> splat (i8 1), zeroinitializer
  fence seq_cst
  switch i32 %0, label %a.label.that.is.long.enough.to.reach.the.column.of.comments []
a.label.that.is.long.enough.to.reach.the.column.of.comments:
  musttail call addrspace(0) void (...) @variadic(i32 1, ...)
  ret void
  call addrspace(1) void asm alignstack inteldialect unwind "\22", "~{memory}"() nounwind cold [ "a\0A"(), "b"(i8 1, ptr @0) ]
  unreachable
}

define void @addressed(i1 %0, ptr %1) {
  br i1 %0, label %3, label %4
3:
  br i1 %0, label %3, label %4
4:
  store ptr addrspace(1) blockaddress(@addressed, %4), ptr %1
  br i1 %0, label %4, label %3
  uselistorder label %3, { 1, 3, 0, 2 }
  uselistorder label %4, { 2, 0, 3, 1 }
}

define void @collected(ptr addrspace(1) %base, ptr addrspace(1) %derived) gc "statepoint-example" personality ptr @0 {
  %token = invoke token (i64, i32, ptr addrspace(1), i32, i32, ...) @llvm.experimental.gc.statepoint.p1(i64 0, i32 0, ptr addrspace(1) elementtype(void ()) @third, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %base, ptr addrspace(1) %derived) ] to label %fine unwind label %pad
fine:
  %moved = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1), !note !0
  ret void
pad:
  %landed = landingpad token cleanup
  %again = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %landed, i32 1, i32 0)
  ret void
dispatch:
  %switch = catchswitch within none [label %fine, label %dispatch] unwind label %dispatch
  cleanupret from %switch unwind to caller
}

!\30\20list = !{}
!$-._ = !{!4}

!0 = !{}
!1 = !{i8 1}
!2 = !{i8 2}
!3 = !{i8 3}
!4 = !{ptr @0}
