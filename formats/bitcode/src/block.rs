//! What a block's id means.

use crate::Dialect;

macro_rules! block_kinds {
    ($($(#[$doc:meta])* $name:ident = $id:literal,)*) => {
        /// What a block holds. Two ids have had two meanings.
        ///
        /// ```
        /// use opcodec_bitcode::BlockKind;
        ///
        /// assert_eq!(BlockKind::OldTypes.id(), BlockKind::AttributeGroups.id());
        /// assert_eq!(BlockKind::Function.name(), "Function");
        /// ```
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum BlockKind {
            $($(#[$doc])* $name,)*
            /// A block that LLVM's IR does not have at this place. Its records are raw.
            Other(u32),
        }

        impl BlockKind {
            /// Every kind that has a name.
            #[cfg(feature = "text")]
            pub(crate) const NAMED: &[Self] = &[$(Self::$name),*];

            /// The id in the file.
            pub const fn id(self) -> u32 {
                match self {
                    $(Self::$name => $id,)*
                    Self::Other(id) => id,
                }
            }

            /// The variant's name.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                    Self::Other(_) => "Other",
                }
            }
        }
    };
}

block_kinds! {
    /// Abbreviations and names for other blocks.
    BlockInfo = 0,
    /// A whole module.
    Module = 8,
    /// The attribute lists of functions and calls.
    AttributeLists = 9,
    /// The type table of 2.x.
    OldTypes = 10,
    /// What attribute lists are made of.
    AttributeGroups = 10,
    /// Constants of the module or of a function.
    Constants = 11,
    /// The body of a function.
    Function = 12,
    /// The names of types, in 2.x.
    TypeNames = 13,
    /// What wrote the next module.
    Identification = 13,
    /// The value symbol table of the module or of a function.
    ValueNames = 14,
    /// Metadata of the module or of a function.
    Metadata = 15,
    /// The metadata that is attached to a function and its instructions.
    Attachments = 16,
    /// The type table.
    Types = 17,
    /// The order of each value's uses.
    UseLists = 18,
    /// The files of a combined index.
    ModulePaths = 19,
    /// The summary for ThinLTO.
    Summary = 20,
    /// The names of operand bundles.
    BundleTags = 21,
    /// The names of attachments.
    MetadataKinds = 22,
    /// The names of globals.
    StringTable = 23,
    /// The summary for full LTO.
    FullSummary = 24,
    /// The symtab blob.
    SymbolCache = 25,
    /// The names of synchronization scopes.
    SyncScopes = 26,
}

impl BlockKind {
    /// The kind of a block of LLVM's IR inside `parent`.
    pub(crate) fn of(id: u32, parent: Option<Self>, dialect: Dialect) -> Self {
        match (parent, id) {
            (_, 0) => Self::BlockInfo,
            (None, 8) => Self::Module,
            (None, 13) => Self::Identification,
            (None, 23) => Self::StringTable,
            (None, 25) => Self::SymbolCache,
            (Some(Self::Module | Self::Function), 11) => Self::Constants,
            (Some(Self::Module | Self::Function), 14) => Self::ValueNames,
            (Some(Self::Module | Self::Function), 15) => Self::Metadata,
            (Some(Self::Module | Self::Function), 18) => Self::UseLists,
            (Some(Self::Function), 16) => Self::Attachments,
            (Some(Self::Module), 9) => Self::AttributeLists,
            (Some(Self::Module), 10) if dialect < Dialect::V3_0 => Self::OldTypes,
            (Some(Self::Module), 10) => Self::AttributeGroups,
            (Some(Self::Module), 12) => Self::Function,
            (Some(Self::Module), 13) => Self::TypeNames,
            (Some(Self::Module), 17) => Self::Types,
            (Some(Self::Module), 19) => Self::ModulePaths,
            (Some(Self::Module), 20) => Self::Summary,
            (Some(Self::Module), 21) => Self::BundleTags,
            (Some(Self::Module), 22) => Self::MetadataKinds,
            (Some(Self::Module), 24) => Self::FullSummary,
            (Some(Self::Module), 26) => Self::SyncScopes,
            _ => Self::Other(id),
        }
    }
}
