; A combined index with the records for virtual calls, type tests, parameters and allocations.
^0 = module: (path: "first.o", hash: (1, 2, 3, 4, 5))
^1 = gv: (guid: 11, summaries: (function: (module: ^0, flags: (linkage: external), insts: 4, typeIdInfo: (typeTests: (^4), typeTestAssumeVCalls: (vFuncId: (^4, offset: 8)), typeCheckedLoadVCalls: (vFuncId: (^4, offset: 16)), typeTestAssumeConstVCalls: ((vFuncId: (^4, offset: 8), args: (1))), typeCheckedLoadConstVCalls: ((vFuncId: (^4, offset: 16), args: (2, 3)))))))
^2 = gv: (guid: 12, summaries: (alias: (module: ^0, flags: (linkage: weak), aliasee: ^1)))
^3 = gv: (guid: 13, summaries: (variable: (module: ^0, flags: (linkage: internal), varFlags: (readonly: 1, writeonly: 0), refs: (^1))))
^4 = typeid: (name: "shape", summary: (typeTestRes: (kind: inline, sizeM1BitWidth: 5, alignLog2: 3, sizeM1: 7, inlineBits: 9), wpdResolutions: ((offset: 8, wpdRes: (kind: singleImpl, singleImplName: "area")), (offset: 16, wpdRes: (kind: indir, resByArg: (args: (2, 3), byArg: (kind: virtualConstProp, byte: 4, bit: 1)))))))
^5 = gv: (guid: 14, summaries: (function: (module: ^0, flags: (linkage: external), insts: 2, params: ((param: 0, offset: [0, 7], calls: ((callee: ^1, param: 1, offset: [-4, 3])))), allocs: ((versions: (notcold), memProf: ((type: notcold, stackIds: (21)), (type: cold, stackIds: (22))))))))
