//! The enumerations of the records, in one byte each and without unknown or outdated values.

#![allow(missing_docs, reason = "the enumerants bear the names that LLVM's manual explains")]

use opcodec_bitcode::records;

use crate::error::{Error, invalid};

#[cold]
fn unknown(stored: &dyn std::fmt::Debug, name: &str) -> Error {
    invalid!("{stored:?} is no {name}")
}

macro_rules! mirror {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $(| $old:ident)*),* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name { $($variant),* }

        impl $name {
            #[inline(always)]
            pub(crate) fn of(stored: records::$name) -> Result<Self, Error> {
                Self::known(stored).ok_or_else(|| unknown(&{ stored }, stringify!($name)))
            }

            /// Apart from the error, this compiles to arithmetic and not to a jump.
            #[inline]
            fn known(stored: records::$name) -> Option<Self> {
                match stored {
                    $(records::$name::$variant $(| records::$name::$old)* => Some(Self::$variant),)*
                    _ => None,
                }
            }

            #[inline]
            pub(crate) fn stored(self) -> records::$name {
                match self {
                    $(Self::$variant => records::$name::$variant,)*
                }
            }
        }
    )*};
}

mirror! {
    /// An operator with two operands. On floats, `Add`, `Sub`, `Mul`, `SDiv` and `SRem` stand for
    /// `fadd`, `fsub`, `fmul`, `fdiv` and `frem`.
    BinaryOpcode { Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor }
    /// A conversion.
    CastOpcode {
        Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr,
        BitCast, AddrSpaceCast, PtrToAddr
    }
    /// What `fcmp` or `icmp` tests.
    Predicate {
        FloatFalse, FloatOeq, FloatOgt, FloatOge, FloatOlt, FloatOle, FloatOne, FloatOrd, FloatUno,
        FloatUeq, FloatUgt, FloatUge, FloatUlt, FloatUle, FloatUne, FloatTrue,
        Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle
    }
    /// What `atomicrmw` does.
    RmwOpcode {
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap,
        UDecWrap, USubCond, USubSat, FMaximum, FMinimum
    }
    /// How an atomic operation is ordered with others.
    Ordering { NotAtomic, Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst }
    /// How the linker treats a global.
    Linkage {
        External | DllImport | DllExport | LinkOnceOdrAutoHide,
        AvailableExternally,
        LinkOnceAny | OldLinkOnceAny,
        LinkOnceOdr | OldLinkOnceOdr,
        WeakAny | OldWeakAny,
        WeakOdr | OldWeakOdr,
        Appending,
        Internal,
        Private | LinkerPrivate | LinkerPrivateWeak,
        ExternalWeak,
        Common
    }
    /// Who can see a symbol.
    Visibility { Default, Hidden, Protected }
    /// Whether a variable is thread-local, and by which model.
    ThreadLocal { No, GeneralDynamic, LocalDynamic, InitialExec, LocalExec }
    /// Where a global's address does not matter.
    UnnamedAddr { No, Global, Local }
    /// Whether a symbol crosses the boundary of a Windows DLL.
    DllStorage { Default, Import, Export }
    /// Which of several comdats of one name the linker keeps.
    ComdatKind { Any, ExactMatch, Largest, NoDeduplicate, SameSize }
    /// A variable's own code model.
    CodeModel { Default, Tiny, Small, Kernel, Medium, Large }
}

impl Predicate {
    /// Whether it is one of `fcmp`.
    #[inline]
    pub fn is_float(self) -> bool {
        (self as u8) < Self::Eq as u8
    }
}

impl Ordering {
    /// The strongest ordering that a failed `cmpxchg` can have beside this one.
    pub(crate) fn on_failure(self) -> Self {
        match self {
            Self::Release => Self::Monotonic,
            Self::AcqRel => Self::Acquire,
            _ => self,
        }
    }
}

impl Linkage {
    /// Whether other modules cannot see the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether another module can have a definition too.
    pub fn is_weak(self) -> bool {
        matches!(self, Self::LinkOnceAny | Self::LinkOnceOdr | Self::WeakAny | Self::WeakOdr)
    }
}
