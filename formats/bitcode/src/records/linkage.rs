//! How a global is linked, placed and called.

use opcodec::Operand;

open_enums! {
    /// How the linker treats a global. In 3.7 four linkages got new numbers; with the old ones, a
    /// definition is in a comdat of its own name.
    enum Linkage {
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
    }

    /// Who can see a symbol.
    enum Visibility {
        Default,
        Hidden,
        Protected,
    }

    /// Whether a variable is thread-local, and by which model.
    enum ThreadLocal {
        No,
        GeneralDynamic,
        LocalDynamic,
        InitialExec,
        LocalExec,
    }

    /// Where a global's address does not matter.
    enum UnnamedAddr {
        No,
        Global,
        Local,
    }

    /// Whether a symbol crosses the boundary of a Windows DLL.
    enum DllStorage {
        Default,
        Import,
        Export,
    }

    /// Which of several comdats of one name the linker keeps.
    enum ComdatKind {
        #[op(code = 1)]
        Any,
        ExactMatch,
        Largest,
        NoDeduplicate,
        SameSize,
    }

    /// A variable's own code model.
    enum CodeModel {
        Default,
        Tiny,
        Small,
        Kernel,
        Medium,
        Large,
    }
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
