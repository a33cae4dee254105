//! `Debug` and `PartialEq` for the instruction sets. On an enum of this size the standard derives
//! are slow to build.

use core::fmt;

use opcodec::Owned;

use crate::{Op, SpecOp, ext};

macro_rules! by_their_parts {
    ($($set:ty,)*) => {$(
        /// The same text as `Display`.
        impl fmt::Debug for $set {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        /// Floats are compared by their bits. It allocates, so prefer a pattern in a hot loop.
        impl PartialEq for $set {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                Owned::new(self) == Owned::new(other)
            }
        }

        impl Eq for $set {}
    )*};
}

by_their_parts! {
    Op<'_>,
    SpecOp<'_>,
    ext::ExtInst<'_>,
    ext::amd_gcn_shader::AmdGcnShader<'_>,
    ext::amd_shader_ballot::AmdShaderBallot<'_>,
    ext::amd_trinary_minmax::AmdTrinaryMinmax<'_>,
    ext::amd_vertex_parameter::AmdVertexParameter<'_>,
    ext::arm_motion_engine::ArmMotionEngine<'_>,
    ext::clspv_reflection::ClspvReflection<'_>,
    ext::debug_break::DebugBreak<'_>,
    ext::debug_info::DebugInfo<'_>,
    ext::debug_printf::DebugPrintf<'_>,
    ext::glsl::Glsl<'_>,
    ext::opencl::OpenCl<'_>,
    ext::opencl_debug_info::OpenClDebugInfo<'_>,
    ext::shader_debug_info::ShaderDebugInfo<'_>,
    ext::tosa::Tosa<'_>,
    ext::vksp_reflection::VkspReflection<'_>,
}
