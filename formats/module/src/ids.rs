//! Indices into a module's arenas.

use std::fmt;
use std::num::NonZeroU32;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                assert!(index < u32::MAX as usize, "an arena holds fewer than 2^32 things");
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// Its place in its arena, from 0. It suits tables of your own.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

ids! {
    /// One of a module's [`Types`](crate::Types). Equal types have equal ids.
    TypeId,
    /// A variable, function, alias or ifunc of a module.
    GlobalId,
    /// One of a module's [`Constants`](crate::Constants).
    ConstantId,
    /// A list in a module's [`Attributes`](crate::Attributes).
    AttributesId,
    /// A string, value or node in a module's [`Metadata`](crate::Metadata).
    MetadataId,
    /// An instruction of one [`Body`](crate::Body).
    InstructionId,
    /// A basic block of one [`Body`](crate::Body).
    BlockId,
}

impl BlockId {
    /// The block where a function starts.
    pub const ENTRY: Self = Self::at(0);
}

/// An operand of an instruction or a constant.
///
/// Where metadata is expected, any other value stands for itself as metadata.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Value {
    /// The address of a global.
    Global(GlobalId),
    /// A constant.
    Constant(ConstantId),
    /// The function's argument at this position, from 0.
    Argument(u32),
    /// The result of an instruction.
    Instruction(InstructionId),
    /// A block, as a target or as the origin of a `phi`'s value.
    Block(BlockId),
    /// Metadata.
    Metadata(MetadataId),
    /// A position in an aggregate, for `extractvalue` and `insertvalue`.
    Index(u32),
}

impl Value {
    /// Whether it is a constant or the address of a global.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Global(_) | Self::Constant(_))
    }
}

impl From<GlobalId> for Value {
    fn from(id: GlobalId) -> Self {
        Self::Global(id)
    }
}

impl From<BlockId> for Value {
    fn from(id: BlockId) -> Self {
        Self::Block(id)
    }
}
