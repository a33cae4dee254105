; Debug information in each place that can hold some, in three compile units.
target datalayout = "e"

@counter = global i32 0, !dbg !10
@spare = global i32 0, !dbg !12

declare !dbg !22 ptr @allocate()

define void @loops(i1 %again) !dbg !20 {
  %slot = alloca i32, !DIAssignID !40
    #dbg_assign(i32 poison, !30, !DIExpression(), !40, ptr %slot, !DIExpression(), !50)
    #dbg_value(ptr @spare, !30, !DIExpression(), !50)
    #dbg_value(!DIArgList(ptr @spare, ptr @counter), !30, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !50)
  %memory = call ptr @allocate(), !dbg !50, !heapallocsite !5
  store i32 1, ptr @counter, !dbg !50, !nontemporal !41
  br label %bare
bare:
    #dbg_label(!31, !50)
  br i1 %again, label %bare, label %hinted, !llvm.loop !60
hinted:
  br i1 %again, label %hinted, label %nested, !llvm.loop !61
nested:
  br i1 %again, label %nested, label %plain, !llvm.loop !63
plain:
  br i1 %again, label %plain, label %end, !llvm.loop !68
end:
  ret void
}

define void @same_loop(i1 %again) {
  br label %hinted
hinted:
  br i1 %again, label %hinted, label %end, !llvm.loop !69
end:
  ret void
}

define void @inlines(i1 %again) !dbg !23 {
  br label %hinted, !dbg !52
hinted:
  br i1 %again, label %hinted, label %end, !llvm.loop !69
end:
  ret void
}

define void @elsewhere() !dbg !21 {
  ret void, !dbg !51
}

!llvm.dbg.cu = !{!0, !1, !2}
!llvm.gcov = !{!7}
!llvm.module.flags = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, emissionKind: FullDebug, globals: !{!10, !12, !14})
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !3, emissionKind: FullDebug)
!2 = distinct !DICompileUnit(language: DW_LANG_C89, file: !3, emissionKind: FullDebug)
!3 = !DIFile(filename: "a.c", directory: "/")
!4 = !DISubroutineType(types: !{null})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !{!"a.gcno", !"a.gcda", !0}
!8 = !{i32 2, !"Debug Info Version", i32 3}
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "counter", scope: !0, type: !5, isDefinition: true)
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression())
!13 = distinct !DIGlobalVariable(name: "spare", scope: !0, type: !5, isDefinition: true)
!14 = !DIGlobalVariableExpression(var: !15, expr: !DIExpression(DW_OP_constu, 7, DW_OP_stack_value))
!15 = distinct !DIGlobalVariable(name: "seven", scope: !0, type: !5, isDefinition: true)
!20 = distinct !DISubprogram(name: "loops", file: !3, type: !4, spFlags: DISPFlagDefinition, unit: !0, templateParams: !{!24, !25})
!21 = distinct !DISubprogram(name: "elsewhere", file: !3, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!22 = !DISubprogram(name: "allocate", file: !3, type: !4, spFlags: 0)
!23 = distinct !DISubprogram(name: "inlines", file: !3, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!24 = !DITemplateValueParameter(name: "P", type: !5, value: ptr @spare)
!25 = !DITemplateValueParameter(name: "Q", type: !5, value: ptr getelementptr (i8, ptr @spare, i64 1))
!30 = !DILocalVariable(name: "x", scope: !20, type: !5)
!31 = !DILabel(scope: !20, name: "top", file: !3, line: 2)
!40 = distinct !DIAssignID()
!41 = !{i32 1}
!50 = !DILocation(line: 1, scope: !20)
!51 = !DILocation(line: 2, scope: !21)
!52 = !DILocation(line: 3, scope: !21, inlinedAt: !53)
!53 = !DILocation(line: 4, scope: !23)
!60 = distinct !{!60, !50, !50}
!61 = distinct !{!61, !50, !62}
!62 = !{!"llvm.loop.mustprogress"}
!63 = distinct !{!63, !64, !66, null}
!64 = !{!"llvm.loop.unroll.followup_all", !65, !67}
!65 = distinct !{!65, !50, !62}
!66 = !{!50}
!67 = distinct !{!67, !50}
!68 = distinct !{!68, !62}
!69 = distinct !{!69, !53, !62}
