//! What each release of LLVM has. The lowering and the writer ask these tables, and never a number.

mod intrinsics;
mod names;
mod operations;
mod target;

use std::fmt;

pub(crate) use intrinsics::base_name;
pub(crate) use names::{Sort, is_listed};
pub use target::Target;

/// A major release. 3 stands for 3.0, and 5 for all that came after 3.0 and up to 5.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release(u8);

impl Release {
    pub(crate) const NEWEST: Self = Self(22);

    /// Whether it has what came with the release `number`, for tables with a column of those.
    #[inline]
    pub(crate) fn reaches(self, number: u8) -> bool {
        self.0 >= number
    }

    #[inline]
    pub(crate) fn has(self, feature: Feature) -> bool {
        self.reaches(feature.since())
    }

    #[inline]
    pub(crate) fn lacks(self, feature: Feature) -> bool {
        !self.has(feature)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0, if self.0 == 3 { ".0" } else { "" })
    }
}

macro_rules! features {
    ($($since:literal: [$($(#[$doc:meta])* $name:ident),* $(,)?])*) => {
        #[derive(Debug, Clone, Copy)]
        pub(crate) enum Feature {
            $($($(#[$doc])* $name,)*)*
        }

        impl Feature {
            #[inline]
            const fn since(self) -> u8 {
                match self {
                    $($(Self::$name)|* => $since,)*
                }
            }
        }
    };
}

features! {
    5: [
        /// Also relative value ids, and the blocks that name a producer, scopes and bundle tags.
        StringTable,
        /// A record states the type that it reaches through a pointer.
        ExplicitTypes,
        /// Attributes in groups, strings among them, in place of masks.
        AttributeGroups,
        /// Nodes of debug information, distinct nodes, values as metadata, and attachments of globals.
        MetadataNodes,
        /// `target-cpu` and `target-features`, in place of the flags of `llc`.
        TargetAttributes,
        /// Comdats, DLL storage beside linkage, models of thread-local storage and `local_unnamed_addr`.
        Comdats,
        /// Ifuncs, computed aliases, prefix data, `externally_initialized`, and a function's own personality.
        GlobalFields,
        /// The third field of a constructor or destructor.
        StructorData,
        /// A data layout's defaults and `m:`.
        LayoutDefaults,
        /// Pointers of several sizes, `addrspacecast`, and a stack outside address space 0.
        AddressSpaces,
        Half,
        /// `i8388608`
        WidestIntegers,
        /// Tokens, funclets, operand bundles, `musttail`, `notail`, `inalloca` and `swifterror`.
        Funclets,
        /// Vectors of pointers, and lane indices of any width.
        PointerVectors,
        DataArrays,
        /// Atomics on pointers and floats, the pair that `cmpxchg` gives, and named scopes.
        TypedAtomics,
        /// Optimizers respect `convergent`, `noduplicate` and `nobuiltin`.
        CallBarriers,
        IntelAssembly,
        /// `llvm.sqrt` and x86's `comi` give what IEEE 754 says where there is a NaN.
        DefinedNans,
        /// x86-64 passes an `fp128` in an SSE register.
        Fp128InSse,
        /// An intrinsic that is not known is an ordinary declaration, and an old one is upgraded.
        UnknownIntrinsics,
    ]
    6: [AlignedI128OnNvptx, DsoLocal, SeparateFastMath]
    7: [
        /// The fourth number of a pointer's layout.
        IndexWidths,
        /// The address spaces that AMD's GPUs have today.
        AmdGpuSpaces,
        /// The lanes of `<N x i1>` lie side by side, in memory and in a `bitcast`.
        PackedMasks,
    ]
    8: [Dwarf5, ProgramAddressSpaces, ImplicitLocations]
    9: [FNeg, CallBr, Partitions, TypedByVal, DeclarationSubprograms]
    10: [
        Freeze, PrivateComdatKeys, ParameterNoFree,
        /// Code generators reduce a vector of any length.
        AnyReductions,
    ]
    11: [
        BFloat, ScalableVectors, CallBrResults, InvokeWeights,
        /// A `half` is passed as its own bits, and not as the `float` of the same value.
        HalfArgumentsOnArm,
    ]
    12: [
        /// `llvm.fshl` and `llvm.fshr` are right for widths that are no power of two.
        AnyFunnelShifts,
        Poison, X86Amx, TypedStructRet, DsoLocalEquivalent,
        /// A function that may never return has a side effect.
        EndlessLoops,
    ]
    13: [
        /// A call that only reads stays unless it is `willreturn`.
        EndlessCalls,
        /// `cmpxchg` and `atomicrmw` have an alignment, and a failure can have the stronger ordering.
        AtomicAlignment,
        ArgumentLists, TypedInAlloca, UnwindingAssembly, ParameterStackAlignment,
        /// ELF has comdats that the linker does not deduplicate.
        ElfGroups,
    ]
    14: [
        WideAlignment, NoCfi, TypedAssembly,
        /// A checked product needs no `__mulodi4` or `__muloti4`, which libgcc lacks.
        InlineWideProducts,
    ]
    15: [
        OpaquePointers, UnwindTableKinds, SanitizerFields, MinFlags, AllocaAddressSpace,
        HalfArgumentsOnX86,
        /// The targets of `callbr` are constraints, and not arguments.
        LabelConstraints,
    ]
    16: [
        TargetTypes, MemoryEffects,
        /// `i8` must be aligned to a byte.
        NaturalBytes,
    ]
    17: [
        AvailableExternallyAliases, VectorRanges, IndirectCallBrResults,
        /// A module flag, and not one of `llc`, says where AMD's kernels find their hidden arguments.
        CodeObjectFlag,
        /// On x86-64, `preserve_most` and `preserve_all` do not restore the register of the result.
        PreservingResults,
    ]
    18: [
        VariableCodeModel, AlignedI128OnX86,
        /// The feature `evex512`, without which AVX-512 has only registers of 256 bits.
        Evex512,
    ]
    19: [
        DebugRecords, SignedPointers, VectorSplats, ExpectedWeights,
        /// `"branch-target-enforcement"` is on by being there, and has no value.
        BareBranchProtection,
        /// Also the flag's name `amdhsa_code_object_version`.
        CodeObject6,
        /// `getelementptr` has more flags than `inbounds`, and `inrange` has bounds.
        GepFlags,
    ]
    20: [
        /// `i128` is aligned to 16 on MIPS, PowerPC, SPARC and WebAssembly.
        AlignedI128Elsewhere,
        /// Code generators for processors other than AMD's GPUs have `llvm.canonicalize`.
        CanonicalFloats,
        /// x86-64 does not split an `i128` between a register and the stack.
        WholeI128OnX86_64,
        /// A kernel is marked by its calling convention alone.
        PtxKernelConvention,
    ]
    21: [
        Captures, ErrnoMemory, AtomGroups, BundleMetadata, NvvmAttributes,
        /// 32-bit x86 and Windows pass `i128` and `fp128` as their C libraries do.
        WideArgumentsOnX86,
    ]
    22: [
        PtrToAddr, VectorAtomics, TargetMemory, DeactivationSymbols, UnknownWeights, PointerLayoutFlags,
        ImpliedEvex512,
    ]
}
