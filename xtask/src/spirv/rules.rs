//! What the specification says and the grammar files do not.

/// An extended instruction set: its grammar file, import name, Rust module and enum.
pub(super) struct Set {
    pub(super) file: &'static str,
    pub(super) import: &'static str,
    pub(super) module: &'static str,
    pub(super) name: &'static str,
}

const fn set(
    file: &'static str,
    import: &'static str,
    module: &'static str,
    name: &'static str,
) -> Set {
    Set { file, import, module, name }
}

pub(super) const SETS: &[Set] = &[
    set("glsl.std.450", "GLSL.std.450", "glsl", "Glsl"),
    set("opencl.std.100", "OpenCL.std", "opencl", "OpenCl"),
    set("debuginfo", "DebugInfo", "debug_info", "DebugInfo"),
    set("opencl.debuginfo.100", "OpenCL.DebugInfo.100", "opencl_debug_info", "OpenClDebugInfo"),
    set(
        "nonsemantic.shader.debuginfo",
        "NonSemantic.Shader.DebugInfo",
        "shader_debug_info",
        "ShaderDebugInfo",
    ),
    set(
        "nonsemantic.clspvreflection",
        "NonSemantic.ClspvReflection",
        "clspv_reflection",
        "ClspvReflection",
    ),
    set(
        "nonsemantic.vkspreflection",
        "NonSemantic.VkspReflection",
        "vksp_reflection",
        "VkspReflection",
    ),
    set("nonsemantic.debugprintf", "NonSemantic.DebugPrintf", "debug_printf", "DebugPrintf"),
    set("nonsemantic.debugbreak", "NonSemantic.DebugBreak", "debug_break", "DebugBreak"),
    set("spv-amd-gcn-shader", "SPV_AMD_gcn_shader", "amd_gcn_shader", "AmdGcnShader"),
    set("spv-amd-shader-ballot", "SPV_AMD_shader_ballot", "amd_shader_ballot", "AmdShaderBallot"),
    set(
        "spv-amd-shader-explicit-vertex-parameter",
        "SPV_AMD_shader_explicit_vertex_parameter",
        "amd_vertex_parameter",
        "AmdVertexParameter",
    ),
    set(
        "spv-amd-shader-trinary-minmax",
        "SPV_AMD_shader_trinary_minmax",
        "amd_trinary_minmax",
        "AmdTrinaryMinmax",
    ),
    set("tosa.001000.1", "TOSA.001000.1", "tosa", "Tosa"),
    set("arm.motion-engine.100", "Arm.MotionEngine.100", "arm_motion_engine", "ArmMotionEngine"),
];

/// An older file of a set above, which has all its instructions.
pub(super) const SUPERSEDED: &[&str] = &["nonsemantic.shader.debuginfo.100"];

/// The instructions that `OpSpecConstantOp` can hold, without their `Op`.
pub(super) const SPEC_CONSTANT_OPS: &str = "AccessChain InBoundsAccessChain PtrAccessChain \
    InBoundsPtrAccessChain VectorShuffle CompositeExtract CompositeInsert ConvertFToU ConvertFToS \
    ConvertSToF ConvertUToF UConvert SConvert FConvert QuantizeToF16 ConvertPtrToU ConvertUToPtr \
    PtrCastToGeneric GenericCastToPtr Bitcast SNegate FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv \
    FDiv UMod SRem SMod FRem FMod LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot Select \
    IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan \
    ULessThanEqual SLessThanEqual ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr \
    BitwiseXor BitwiseAnd Not CooperativeMatrixLengthKHR CooperativeMatrixLengthNV";

/// The instructions that end a block.
pub(super) const TERMINATORS: &str = "OpBranch OpBranchConditional OpSwitch OpKill OpReturn \
    OpReturnValue OpUnreachable OpTerminateInvocation OpIgnoreIntersectionKHR OpTerminateRayKHR \
    OpEmitMeshTasksEXT OpAbortKHR";

/// The masks and sets that stay in the input as a `View`, so that an `Op` takes 64 bytes.
pub(super) const WIDE_TYPES: &str = "ImageOperands LoopControl DebugInfo OpenClDebugInfo \
    ShaderDebugInfo ClspvReflection VkspReflection Tosa ArmMotionEngine";

/// The instructions and enumerants whose operands, but for a result, do the same as one struct.
pub(super) const WIDE_VARIANTS: &str = "CopyMemory CopyMemorySized EnqueueKernel \
    UntypedGroupAsyncCopyKHR CooperativeMatrixLoadKHR CooperativeMatrixStoreKHR \
    CooperativeMatrixLoadNV CooperativeMatrixLoadTensorNV CooperativeMatrixStoreTensorNV \
    CooperativeVectorMatrixMulNV CooperativeVectorMatrixMulAddNV HitObjectTraceReorderExecuteEXT \
    HitObjectTraceMotionReorderExecuteEXT AsmINTEL ConditionalEntryPointINTEL MergeALTERA";

pub(super) fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

/// The attribute of an operand that needs one for this instruction alone.
pub(super) fn field_attribute(opname: &str, field: &str) -> Option<&'static str> {
    match (opname, field) {
        ("OpBranch", "target_label")
        | ("OpBranchConditional", "true_label" | "false_label")
        | ("OpSwitch", "default") => Some("target"),
        ("OpExtInstImport", "name") => Some("with = ImportName"),
        _ => None,
    }
}

/// What an instruction teaches the context, other than the type of its result.
pub(super) fn effect(opname: &str) -> Option<&'static str> {
    match opname {
        "OpTypeInt" => Some("cx.declare_integer(result, width, signedness)"),
        "OpTypeFloat" => Some("cx.declare_float(result, width, floating_point_encoding)"),
        "OpExtInstImport" => Some("cx.import(result, name)"),
        _ => None,
    }
}
