//! For each instruction set, any words list and assemble back.

use opcodec::testing::check;
use opcodec_spirv::{Op, SpecOp, ext};

macro_rules! sets {
    ($($test:ident: $set:ty,)*) => {$(
        #[test]
        fn $test() {
            check::<$set>();
        }
    )*};
}

sets! {
    core: Op,
    spec_constant_operations: SpecOp,
    glsl: ext::glsl::Glsl,
    opencl: ext::opencl::OpenCl,
    debug_info: ext::debug_info::DebugInfo,
    opencl_debug_info: ext::opencl_debug_info::OpenClDebugInfo,
    shader_debug_info: ext::shader_debug_info::ShaderDebugInfo,
    clspv_reflection: ext::clspv_reflection::ClspvReflection,
    vksp_reflection: ext::vksp_reflection::VkspReflection,
    debug_printf: ext::debug_printf::DebugPrintf,
    debug_break: ext::debug_break::DebugBreak,
    amd_gcn_shader: ext::amd_gcn_shader::AmdGcnShader,
    amd_shader_ballot: ext::amd_shader_ballot::AmdShaderBallot,
    amd_vertex_parameter: ext::amd_vertex_parameter::AmdVertexParameter,
    amd_trinary_minmax: ext::amd_trinary_minmax::AmdTrinaryMinmax,
    tosa: ext::tosa::Tosa,
    arm_motion_engine: ext::arm_motion_engine::ArmMotionEngine,
}
