; A memory profile and a call count, which only the summary has records for.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

declare ptr @_Znam(i64)

define ptr @make() !prof !8 {
  %block = call ptr @_Znam(i64 10), !memprof !0, !callsite !5
  ret ptr %block
}

define i32 @main() {
  %hot = call ptr @make(), !callsite !6
  %cold = call ptr @make(), !callsite !7
  ret i32 0
}

!0 = !{!1, !3}
!1 = !{!2, !"notcold", !{i64 123, i64 400}}
!2 = !{i64 11, i64 -22}
!3 = !{!4, !"cold", !{i64 456, i64 800}}
!4 = !{i64 11, i64 33}
!5 = !{i64 11}
!6 = !{i64 -22}
!7 = !{i64 33}
!8 = !{!"function_entry_count", i64 90}
