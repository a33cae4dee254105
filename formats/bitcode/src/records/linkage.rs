//! How a global is linked, placed and called.

use opcodec::Operand;

/// How the linker treats a global. In 3.7 four linkages got new numbers; with the old ones, a
/// definition is in a comdat of its own name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(tag = u32)]
#[non_exhaustive]
pub enum Linkage {
    External,
    OldWeakAny,
    Appending,
    Internal,
    OldLinkOnceAny,
    DllImport,
    DllExport,
    ExternalWeak,
    Common,
    Private,
    OldWeakOdr,
    OldLinkOnceOdr,
    AvailableExternally,
    LinkerPrivate,
    LinkerPrivateWeak,
    LinkOnceOdrAutoHide,
    WeakAny,
    WeakOdr,
    LinkOnceAny,
    LinkOnceOdr,
    #[op(unknown)]
    Other(u32),
}

/// Who can see a symbol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(tag = u32)]
#[non_exhaustive]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
    #[op(unknown)]
    Other(u32),
}

/// Whether a variable is thread-local, and by which model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(tag = u32)]
#[non_exhaustive]
pub enum ThreadLocal {
    No,
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
    #[op(unknown)]
    Other(u32),
}

/// Where a global's address does not matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(tag = u32)]
#[non_exhaustive]
pub enum UnnamedAddr {
    No,
    Global,
    Local,
    #[op(unknown)]
    Other(u32),
}

/// Whether a symbol crosses the boundary of a Windows DLL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(tag = u32)]
#[non_exhaustive]
pub enum DllStorage {
    Default,
    Import,
    Export,
    #[op(unknown)]
    Other(u32),
}

/// Which of several comdats of one name the linker keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(tag = u32)]
#[non_exhaustive]
pub enum ComdatKind {
    #[op(code = 1)]
    Any,
    ExactMatch,
    Largest,
    NoDeduplicate,
    SameSize,
    #[op(unknown)]
    Other(u32),
}

/// A variable's own code model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(tag = u32)]
#[non_exhaustive]
pub enum CodeModel {
    Default,
    Tiny,
    Small,
    Kernel,
    Medium,
    Large,
    #[op(unknown)]
    Other(u32),
}

/// How sanitizers treat a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
#[op(mask = u32)]
pub struct Sanitizers {
    pub no_address: bool,
    pub no_hwaddress: bool,
    pub memtag: bool,
    pub dynamic_init: bool,
    #[op(unknown)]
    pub other: u32,
}

/// A calling convention. As in LLVM's `cc 10`, any number up to 1023 is one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(prefix = "cc")]
pub struct CallingConvention(pub u16);

impl CallingConvention {
    /// That of the target's C compiler.
    pub const C: Self = Self(0);
    /// `fastcc`.
    pub const FAST: Self = Self(8);
    /// `coldcc`.
    pub const COLD: Self = Self(9);
}
