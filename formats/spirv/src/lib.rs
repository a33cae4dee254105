//! SPIR-V as typed instructions: every opcode, operand kind and extended instruction set of the
//! Khronos grammar. All decoding and encoding comes from opcodec's derive.
//!
//! ```
//! use opcodec_spirv::kinds::Capability;
//! use opcodec_spirv::{Literal, Module, ModuleWriter, Op, Version};
//!
//! let mut writer = ModuleWriter::new(Version::new(1, 3));
//! let (float, half) = (writer.fresh_id(), writer.fresh_id());
//! writer.push(&Op::Capability { capability: Capability::Shader })?;
//! writer.push(&Op::TypeFloat { result: float, width: 32, floating_point_encoding: None })?;
//! writer.push(&Op::Constant { result_type: float, result: half, value: Literal::F32(0.5) })?;
//! let bytes = writer.finish();
//!
//! let module = Module::new(&bytes)?;
//! assert_eq!(module.header().bound, 3);
//! let last = module.instructions().last().unwrap()?;
//! assert_eq!(last.to_string(), "%2 = OpConstant %1 0.5");
//! # Ok::<(), opcodec::Error>(())
//! ```
//!
//! What the grammar lacks is carried through: an opcode as [`Op::Unknown`], an enumerant as `Other`,
//! an extended instruction as `Unknown`. [`Decoder::strict`](opcodec::Decoder::strict) refuses them.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "text")]
extern crate std;

#[cfg(feature = "verify")]
mod check;
mod compare;
mod definitions;
#[cfg(feature = "text")]
mod graph;
mod header;
mod id;
mod id_table;
mod literal;
mod module;
#[cfg(feature = "verify")]
mod strip;
#[cfg(feature = "text")]
pub mod text;
#[cfg(feature = "verify")]
mod verify;
mod writer;

#[allow(missing_docs, reason = "the grammar has only a name for each operand")]
#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
#[rustfmt::skip]
mod generated {
    /// The extended instruction sets.
    pub mod ext;
    /// The value enums and masks of the core grammar.
    pub mod kinds;
    pub(crate) mod op;
    pub(crate) mod spec_op;
    #[cfg(feature = "text")]
    pub(crate) mod spellings;
}

/// What the generated declarations name.
mod declare {
    pub(crate) use opcodec::{
        Instruction, LengthAndOpcode, List, Operand, Str, ToEnd, View, Words32,
    };

    pub(crate) use crate::definitions::ImportName;
    pub(crate) use crate::ext::ExtInst;
    pub(crate) use crate::kinds::*;
    pub(crate) use crate::{
        Case, Definitions, Id, Import, Literal, NumberType, PairIdRefIdRef,
        PairIdRefLiteralInteger, SpecOp,
    };
}

pub use definitions::{Definitions, Import};
pub use generated::op::{Op, OpCode, OpVisitor};
pub use generated::spec_op::{SpecOp, SpecOpCode};
pub use generated::{ext, kinds};
pub use header::{Header, Version};
pub use id::{Id, PairIdRefIdRef, PairIdRefLiteralInteger};
pub use literal::{Case, CaseValue, FloatBits, Literal, NumberType};
pub use module::Module;
/// The framework, whose traits give instructions their methods.
pub use opcodec;
pub use writer::ModuleWriter;
