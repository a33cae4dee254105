; Exits with 13, unless the range moves to the second load or the address to another block.
target triple = "x86_64-pc-linux-gnu"

@bit = global i32 1
@dozen = global i32 96
@next = global ptr blockaddress(@main, %sum)

define i32 @main() {
  fence seq_cst
  %bit = load i32, ptr @bit, !range !0
  %wide = load i32, ptr @dozen
  %next = load ptr, ptr @next
  indirectbr ptr %next, [label %wrong, label %sum]
wrong:
  ret i32 99
sum:
  %dozen = lshr i32 %wide, 3
  %all = add i32 %dozen, %bit
  ret i32 %all
}

!0 = !{i32 0, i32 2}
