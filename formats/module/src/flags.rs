//! The optional promises of an instruction.

use opcodec_bitcode::records::{self, FastMath, FlagKind, GepFlags, Wrap};

macro_rules! flags {
    ($($name:ident = $bit:literal $keyword:literal,)*) => {
        bitflags::bitflags! {
            /// What an instruction promises about its operands. It is right to drop any of them.
            ///
            /// ```
            /// use opcodec_module::Flags;
            ///
            /// let flags = Flags::NSW | Flags::NUW;
            /// assert!(flags.contains(Flags::NSW));
            /// assert_eq!(flags.names().collect::<Vec<_>>(), ["nuw", "nsw"]);
            /// ```
            #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
            pub struct Flags: u16 {
                $(#[doc = concat!("`", $keyword, "`")] const $name = 1 << $bit;)*
            }
        }

        const KEYWORDS: &[(Flags, &str)] = &[$((Flags::$name, $keyword)),*];
    };
}

flags! {
    INBOUNDS = 6 "inbounds",
    NUSW = 7 "nusw",
    NUW = 0 "nuw",
    NSW = 1 "nsw",
    EXACT = 2 "exact",
    DISJOINT = 3 "disjoint",
    NNEG = 4 "nneg",
    SAMESIGN = 5 "samesign",
    REASSOC = 14 "reassoc",
    NNAN = 8 "nnan",
    NINF = 9 "ninf",
    NSZ = 10 "nsz",
    ARCP = 11 "arcp",
    CONTRACT = 12 "contract",
    AFN = 13 "afn",
}

impl Flags {
    /// No promise.
    pub const NONE: Self = Self::empty();
    /// `fast`: all the flags for floats.
    pub const FAST: Self = Self::from_bits_retain(0x7f00);

    /// The keyword of each flag that is set, in the order of LLVM's assembly.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        KEYWORDS.iter().filter(move |(flag, _)| self.contains(*flag)).map(|(_, keyword)| *keyword)
    }

    #[inline]
    pub(crate) fn when(self, is_set: bool) -> Self {
        if is_set { self } else { Self::NONE }
    }

    /// As in LLVM, flags on an operator that has none mean nothing.
    #[inline(always)]
    pub(crate) fn of(stored: Option<records::Flags>) -> Self {
        stored.map_or(Self::NONE, |stored| match stored {
            records::Flags::Wrap(it) => Self::NUW.when(it.nuw) | Self::NSW.when(it.nsw),
            records::Flags::FastMath(it) => Self::of_fast_math(Some(it)),
            records::Flags::Exact(is_set) => Self::EXACT.when(is_set),
            records::Flags::Disjoint(is_set) => Self::DISJOINT.when(is_set),
            records::Flags::NonNegative(is_set) => Self::NNEG.when(is_set),
            records::Flags::SameSign(is_set) => Self::SAMESIGN.when(is_set),
            _ => Self::NONE,
        })
    }

    #[inline]
    pub(crate) fn of_fast_math(stored: Option<FastMath>) -> Self {
        stored.map_or(Self::NONE, |it| {
            Self::FAST.when(it.fast)
                | Self::NNAN.when(it.nnan)
                | Self::NINF.when(it.ninf)
                | Self::NSZ.when(it.nsz)
                | Self::ARCP.when(it.arcp)
                | Self::CONTRACT.when(it.contract)
                | Self::AFN.when(it.afn)
                | Self::REASSOC.when(it.reassoc)
        })
    }

    /// `inbounds` implies `nusw`, so that one is kept only where it stands alone.
    #[inline]
    pub(crate) fn of_gep(it: GepFlags) -> Self {
        Self::INBOUNDS.when(it.inbounds)
            | Self::NUSW.when(it.nusw && !it.inbounds)
            | Self::NUW.when(it.nuw)
    }

    #[inline]
    pub(crate) fn stored(self, kind: FlagKind) -> Option<records::Flags> {
        if self == Self::NONE {
            return None;
        }
        let has = |flag| self.contains(flag);
        Some(match kind {
            FlagKind::Wrap => {
                records::Flags::Wrap(Wrap { nuw: has(Self::NUW), nsw: has(Self::NSW), other: 0 })
            }
            FlagKind::FastMath => records::Flags::FastMath(self.fast_math()?),
            FlagKind::Exact => records::Flags::Exact(has(Self::EXACT)),
            FlagKind::Disjoint => records::Flags::Disjoint(has(Self::DISJOINT)),
            FlagKind::NonNegative => records::Flags::NonNegative(has(Self::NNEG)),
            FlagKind::SameSign => records::Flags::SameSign(has(Self::SAMESIGN)),
            _ => return None,
        })
    }

    #[inline]
    pub(crate) fn fast_math(self) -> Option<FastMath> {
        self.intersects(Self::FAST).then(|| FastMath {
            nnan: self.contains(Self::NNAN),
            ninf: self.contains(Self::NINF),
            nsz: self.contains(Self::NSZ),
            arcp: self.contains(Self::ARCP),
            contract: self.contains(Self::CONTRACT),
            afn: self.contains(Self::AFN),
            reassoc: self.contains(Self::REASSOC),
            ..FastMath::default()
        })
    }

    #[inline]
    pub(crate) fn gep(self) -> GepFlags {
        let inbounds = self.contains(Self::INBOUNDS);
        let nusw = inbounds || self.contains(Self::NUSW);
        GepFlags { inbounds, nusw, nuw: self.contains(Self::NUW), other: 0 }
    }
}
