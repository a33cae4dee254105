//! What a block's id means.

use crate::Dialect;

macro_rules! block_kinds {
    ($($(#[$doc:meta])* $name:ident = $id:literal in $parent:pat $(if $dialect:pat)?,)*) => {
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

            /// The kind of a block of LLVM's IR inside `parent`.
            pub(crate) fn of(id: u32, parent: Option<Self>, dialect: Dialect) -> Self {
                match (id, parent) {
                    $(($id, $parent) $(if matches!(dialect, $dialect))? => Self::$name,)*
                    _ => Self::Other(id),
                }
            }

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
    BlockInfo = 0 in _,
    /// A whole module.
    Module = 8 in None,
    /// The attribute lists of functions and calls.
    AttributeLists = 9 in Some(Self::Module),
    /// The type table of 2.x.
    OldTypes = 10 in Some(Self::Module) if Dialect::V2_7 | Dialect::V2_9,
    /// What attribute lists are made of.
    AttributeGroups = 10 in Some(Self::Module),
    /// Constants of the module or of a function.
    Constants = 11 in Some(Self::Module | Self::Function),
    /// The body of a function.
    Function = 12 in Some(Self::Module),
    /// The names of types, in 2.x.
    TypeNames = 13 in Some(Self::Module),
    /// What wrote the next module.
    Identification = 13 in None,
    /// The value symbol table of the module or of a function.
    ValueNames = 14 in Some(Self::Module | Self::Function),
    /// Metadata of the module or of a function.
    Metadata = 15 in Some(Self::Module | Self::Function),
    /// The metadata that is attached to a function and its instructions.
    Attachments = 16 in Some(Self::Function),
    /// The type table.
    Types = 17 in Some(Self::Module),
    /// The order of each value's uses.
    UseLists = 18 in Some(Self::Module | Self::Function),
    /// The files of a combined index.
    ModulePaths = 19 in Some(Self::Module),
    /// The summary for ThinLTO.
    Summary = 20 in Some(Self::Module),
    /// The names of operand bundles.
    BundleTags = 21 in Some(Self::Module),
    /// The names of attachments.
    MetadataKinds = 22 in Some(Self::Module),
    /// The names of globals.
    StringTable = 23 in None,
    /// The summary for full LTO.
    FullSummary = 24 in Some(Self::Module),
    /// The symtab blob.
    SymbolCache = 25 in None,
    /// The names of synchronization scopes.
    SyncScopes = 26 in Some(Self::Module),
}
