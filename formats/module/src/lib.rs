//! Whole modules of LLVM bitcode: read from any release, walked and changed, and written for
//! LLVM 3.0 or any release from 5 to 22, without LLVM.

mod attributes;
mod body;
mod builder;
mod check;
mod constants;
mod downgrade;
mod dropped;
mod edit;
mod enums;
mod error;
mod flags;
mod global;
#[cfg(feature = "text")]
mod graph;
mod ids;
mod linkage;
mod mangling;
mod memory;
mod metadata;
mod module;
mod name;
mod op;
#[cfg(feature = "text")]
mod print;
mod read;
mod release;
mod symbols;
mod types;
mod typing;
mod upgrade;
mod walk;
mod write;

pub use opcodec_bitcode::Dialect;
pub use opcodec_bitcode::records::{
    Alignment, AsmFlags, AttributeKind, CallingConvention, Sanitizers, Slot,
};

pub use attributes::{Attribute, Attributes};
pub use body::{Body, Instruction, Location};
pub use builder::{Builder, Rewrite};
pub use constants::{Constant, Constants, Expression, InlineAsm};
pub use dropped::Dropped;
pub use enums::{
    BinaryOpcode, CastOpcode, CodeModel, ComdatKind, DllStorage, Linkage, Ordering, Predicate,
    RmwOpcode, ThreadLocal, UnnamedAddr, Visibility,
};
pub use error::{Error, ErrorKind};
pub use flags::Flags;
pub use global::{Comdat, Function, Global, GlobalKind, Variable};
pub use ids::{
    AttributesId, BlockId, ConstantId, GlobalId, InstructionId, MetadataId, TypeId, Value,
};
pub use metadata::{Attachment, AttachmentKind, Field, Metadata, MetadataItem, Node};
pub use module::Module;
pub use name::Name;
pub use op::{Access, AllocaKind, Call, CallKind, DebugKind, Op, SyncScope};
#[cfg(feature = "text")]
pub use print::Assembly;
pub use read::{AssemblySymbol, LazyModule};
pub use release::Target;
pub use symbols::Symbol;
pub use types::{FloatKind, Type, Types};
pub use write::Written;

type IndexMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type IndexSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;
