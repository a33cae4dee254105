; Every node of debug information, and every debug record, that LLVM 22 writes.
@cells = global i32 0, !dbg !10

define void @step(i32 %a, ptr %p) !dbg !40 {
  %slot = alloca i32, !DIAssignID !49
    #dbg_assign(i32 %a, !43, !DIExpression(), !49, ptr %slot, !DIExpression(), !48)
    #dbg_declare(ptr %slot, !44, !DIExpression(), !48)
    #dbg_declare_value(ptr %p, !44, !DIExpression(), !48)
    #dbg_value(i32 %a, !43, !DIExpression(DW_OP_plus_uconst, 3, DW_OP_stack_value), !48)
    #dbg_value(!DIArgList(i32 %a, i32 2), !43, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !48)
    #dbg_label(!45, !48)
  store i32 %a, ptr %p, !dbg !48
  store i32 1, ptr %slot, !dbg !48
  ret void, !dbg !DILocation(line: 91, column: 17, scope: !42, atomGroup: 5, atomRank: 2)
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!extra = !{!20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34, !35, !36}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !2, producer: "by hand", isOptimized: true, flags: "-fast", runtimeVersion: 6, splitDebugFilename: "step.dwo", emissionKind: FullDebug, globals: !{!10}, imports: !{!12}, macros: !{!14}, dwoId: 77, sysroot: "/root", sdk: "kit")
!2 = !DIFile(filename: "step.f90", directory: "/source", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "end")
!3 = !DIBasicType(name: "whole", size: 32, align: 16, encoding: DW_ATE_signed, num_extra_inhabitants: 9, dataSize: 24)
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "cells", linkageName: "cells_", scope: !20, file: !2, line: 11, type: !3, isLocal: false, isDefinition: true, align: 128)
!12 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "short", scope: !1, entity: !13, file: !2, line: 12)
!13 = !DIModule(scope: null, name: "grid", configMacros: "-DGRID", includePath: "/include", apinotes: "grid.notes", file: !2, line: 13, isDecl: true)
!14 = !DIMacroFile(line: 14, file: !2, nodes: !{!15})
!15 = !DIMacro(type: DW_MACINFO_define, line: 15, name: "SIZE", value: "4")
!20 = !DICommonBlock(scope: !40, declaration: null, name: "shared", file: !2, line: 20)
!21 = !DIStringType(name: "letters", stringLengthExpression: !DIExpression(DW_OP_push_object_address), size: 80, align: 8)
!22 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: 640, elements: !{!DISubrange(count: 20, lowerBound: -1)})
!23 = !DIGenericSubrange(count: !DIExpression(DW_OP_constu, 2), lowerBound: !DIExpression(DW_OP_constu, 1), stride: !DIExpression(DW_OP_constu, 4))
!24 = !DISubrangeType(name: "digit", file: !2, line: 24, size: 8, align: 32, baseType: !3, lowerBound: i64 0, upperBound: i64 9)
!25 = !DIFixedPointType(name: "money", size: 64, align: 32, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: 1, denominator: 100)
!26 = !DIFixedPointType(name: "half", size: 16, encoding: DW_ATE_unsigned_fixed, kind: Binary, factor: -4)
!27 = !DIEnumerator(name: "huge", value: 170141183460469231731687303715884105727, isUnsigned: true)
!28 = !DIDerivedType(tag: DW_TAG_member, name: "field", scope: !29, file: !2, line: 28, baseType: !3, size: 5, align: 64, offset: 35)
!29 = !DICompositeType(tag: DW_TAG_structure_type, name: "record", scope: !30, file: !2, line: 29, size: 256, align: 64, elements: !{!28}, identifier: "unique")
!30 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!31 = !DITemplateTypeParameter(name: "T", type: !3, defaulted: true)
!32 = !DITemplateValueParameter(name: "N", type: !3, value: i32 4)
!33 = !DIObjCProperty(name: "width", file: !2, line: 33, setter: "setWidth:", getter: "getWidth", attributes: 7, type: !3)
!34 = !GenericDINode(tag: DW_TAG_entry_point, header: "head", operands: {!3, null})
!35 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !3, size: 64, dwarfAddressSpace: 1)
!36 = distinct !{!36, i8 1, null}
!40 = distinct !DISubprogram(name: "step", linkageName: "step_", scope: !2, file: !2, line: 40, type: !DISubroutineType(cc: DW_CC_normal, types: !{null, !3}), scopeLine: 41, virtualIndex: 3, thisAdjustment: -8, spFlags: DISPFlagDefinition, unit: !1, targetFuncName: "target", keyInstructions: true)
!41 = distinct !DILexicalBlock(scope: !40, file: !2, line: 42, column: 6)
!42 = !DILexicalBlockFile(scope: !41, file: !2, discriminator: 19)
!43 = !DILocalVariable(name: "a", arg: 1, scope: !40, file: !2, line: 43, type: !3)
!44 = !DILocalVariable(name: "slot", scope: !40, file: !2, line: 44, type: !3, align: 256)
!45 = !DILabel(scope: !40, name: "again", file: !2, line: 45, column: 3, coroSuspendIdx: 2)
!48 = !DILocation(line: 48, column: 9, scope: !40)
!49 = distinct !DIAssignID()
