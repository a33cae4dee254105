; Each sort of global, and each place that can mention one. All functions are extracted in turn.
module asm "nop"

$shared = comdat any
$callee = comdat largest

@local = internal addrspace(1) global i32 1, section "data", align 4, !type !0, !note !1
@text = private unnamed_addr constant [2 x i8] c"a\00"
@0 = private constant i32 7
@common = common global i32 0
@exported = dllexport global i32 0
@optional = extern_weak global i32
@unused = global i32 0
@member = linkonce_odr global i32 0, comdat($shared)
@table = internal constant [1 x ptr] [ptr blockaddress(@jumper, %target)]
@llvm.used = appending global [2 x ptr] [ptr @shared, ptr @unused], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @text], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @shared, ptr @member }]

@other_name = hidden alias i32, ptr @exported
@own_alias = internal alias void (), ptr @shared
@weak_alias = weak alias void (), ptr @callee
@picked = ifunc void (), ptr @resolver
@never_picked = ifunc void (), ptr @resolver

declare !note !0 void @declared()
declare void @prefixed() prefix ptr @common
declare void @takes(...)

define internal ptr @resolver() {
  ret ptr @callee
}

define linkonce void @callee() section "code" comdat align 16 gc "shadow-stack" prefix i32 1 prologue ptr @optional personality ptr @resolver !note !2 {
  call void @prefixed()
  ret void
}

define linkonce_odr void @shared() comdat {
  call void @picked()
  call void @callee()
  call void @declared()
  call void (...) @takes(ptr addrspace(1) @local, ptr @text, ptr @0, ptr @common, ptr @exported, ptr @optional, ptr @member), !note !2
  call void (...) @takes(ptr @weak_alias, ptr @own_alias, ptr getelementptr (i8, ptr @other_name, i64 1))
  ret void
}

define private ptr @jumper() {
  %address = load ptr, ptr @table
  indirectbr ptr %address, [label %target]
target:
  ret ptr blockaddress(@jumper, %target)
}

!mentions = !{!1, !2, !6}
!llvm.module.flags = !{!3}

!0 = !{i64 0, !"type"}
!1 = !{ptr @unused, ptr @shared, ptr getelementptr (i8, ptr @unused, i64 1), [1 x ptr] [ptr @unused], ptr @own_alias}
!2 = !{ptr @resolver}
!3 = !{i32 5, !"CG Profile", !4}
!4 = distinct !{!5, !7}
!5 = !{ptr @shared, ptr @resolver, i64 3}
!6 = !{ptr blockaddress(@jumper, %target)}
!7 = !{ptr @shared, ptr @callee, i64 4}
