//! Operands that name a place in the code.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use crate::error::Error;
use crate::operand::{Integer, Operand};
use crate::reflect::{OperandVisitor, Reborrow, Value};
use crate::schema::{Addressing, Anchor, Kind};
use crate::stream::{LABEL_AS_INTEGER, Reader, Stored, Stream, UNPLACED_LABEL, Writer};

/// A branch target that counts steps of `SCALE` units from the start of the code.
///
/// ```
/// use opcodec::{Abs, Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Nop, Goto(Abs<u16>) }
///
/// let mut code = Op::builder();
/// let second = code.nop().label_here();
/// code.goto(second);
/// assert_eq!(code.finish()?, [0, 1, 1, 0]);
/// # Ok::<(), opcodec::Error>(())
/// ```
pub type Abs<N, const SCALE: i32 = 1> = Target<N, FromZero, SCALE>;

/// A branch target that counts steps of `SCALE` units from its own instruction. A negative `SCALE`
/// counts backward.
///
/// ```
/// use opcodec::{Bytes, FromEnd, Instruction, Rel};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Jump(Rel<i8>), Loop(Rel<u8, FromEnd, -2>) }
///
/// let mut code = Op::builder();
/// let (top, end) = (code.label_here(), code.new_label());
/// code.jump(end).loop_(top).bind_label(end);
/// assert_eq!(code.finish()?, [0, 4, 1, 2]);
/// # Ok::<(), opcodec::Error>(())
/// ```
pub type Rel<N, O = FromStart, const SCALE: i32 = 1> = Target<N, O, SCALE>;

/// Where a [`Target`] of zero points.
///
/// ```
/// use opcodec::schema::Anchor;
/// use opcodec::{Origin, Place, Rel};
///
/// /// The program counter runs two words ahead.
/// enum Prefetched {}
///
/// impl Origin for Prefetched {
///     const ANCHOR: Anchor = Anchor::Start;
///     const OFFSET: i32 = 2;
/// }
///
/// assert_eq!(Rel::<i32, Prefetched>::new(5).resolve(Place::new(10, 11)), Some(17));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a place that a branch target can count from",
    note = "use `FromStart` or `FromEnd`, or implement `Origin`"
)]
pub trait Origin: 'static {
    /// The point that it is tied to.
    const ANCHOR: Anchor;
    /// The units from that point to it.
    const OFFSET: i32 = 0;
    /// The anchor plus the offset is rounded down to a multiple of this many units.
    const ALIGN: u32 = 1;
    /// Whether a label is rounded down in the same way, so that the target names its page.
    const ROUNDS_TARGET: bool = false;
}

macro_rules! origins {
    ($($(#[$doc:meta])* $name:ident = $anchor:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy)]
        pub enum $name {}

        impl Origin for $name {
            const ANCHOR: Anchor = Anchor::$anchor;
        }
    )*};
}

origins! {
    /// The [`Origin`] of an [`Abs`]: the start of the code.
    FromZero = Zero;
    /// The default [`Origin`] of a [`Rel`]: the first unit of its instruction.
    FromStart = Start;
    /// An [`Origin`] for a [`Rel`]: the instruction after its own.
    FromEnd = End;
    /// An [`Origin`] for a [`Rel`] that counts from another label. It takes a
    /// [`Builder::distance`](crate::Builder::distance), and names no position by itself.
    FromLabel = Elsewhere;
}

/// A place in the code of one [`Builder`](crate::Builder), which has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label {
    pub(crate) builder: u32,
    pub(crate) index: u32,
}

impl Label {
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self { builder: (bits >> 32) as u32, index: bits as u32 }
    }

    #[cfg(feature = "alloc")]
    pub(crate) const fn to_bits(self) -> u64 {
        (self.builder as u64) << 32 | self.index as u64
    }
}

/// The units of the code that one instruction takes. See [`Origin`] for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    start: u64,
    end: u64,
}

impl Place {
    #[cfg(feature = "alloc")]
    pub(crate) const fn size(self) -> u64 {
        self.end - self.start
    }

    /// The place of an instruction at `start` that is followed by one at `end`.
    #[inline(always)]
    pub const fn new(start: u64, end: u64) -> Self {
        Self { start, end }
    }

    /// The instruction's position.
    #[inline(always)]
    pub const fn start(self) -> u64 {
        self.start
    }

    /// The position of the next instruction, where a call returns.
    #[inline(always)]
    pub const fn end(self) -> u64 {
        self.end
    }
}

/// A branch target: the integer `N` that is stored, or a [`Label`] that a builder turns into one.
///
/// Write it as [`Abs`] or [`Rel`], which have examples. It is an [`Integer`], so any integer codec
/// can store it.
pub struct Target<N, O, const SCALE: i32>(Aim<N>, PhantomData<fn() -> O>);

#[derive(Clone, Copy)]
pub(crate) enum Aim<N> {
    Number(N),
    /// A number that was decoded, and so holds only in the code that it came from.
    Read(N),
    Label(Label),
}

impl<N> Aim<N> {
    /// What equality looks at.
    #[inline]
    fn parts(&self) -> Result<&N, Label> {
        match self {
            Self::Number(number) | Self::Read(number) => Ok(number),
            Self::Label(label) => Err(*label),
        }
    }
}

impl<N: Integer + Copy, O: Origin, const SCALE: i32> Target<N, O, SCALE> {
    pub(crate) const ADDRESSING: &'static Addressing = {
        assert!(SCALE != 0, "the scale of a branch target cannot be 0");
        assert!(O::ALIGN != 0, "the `ALIGN` of an origin cannot be 0; use 1 for no rounding");
        &Addressing {
            anchor: O::ANCHOR,
            offset: O::OFFSET,
            align: O::ALIGN,
            rounds_target: O::ROUNDS_TARGET,
            scale: SCALE,
            bits: N::BITS,
            signed: N::SIGNED,
        }
    };

    /// The target that is stored as `number`.
    #[inline(always)]
    pub const fn new(number: N) -> Self {
        Self(Aim::Number(number), PhantomData)
    }

    /// The number that is stored. A label has none yet.
    #[inline(always)]
    pub const fn number(self) -> Option<N> {
        match self.0 {
            Aim::Number(number) | Aim::Read(number) => Some(number),
            Aim::Label(_) => None,
        }
    }

    /// The label, if it is one.
    #[inline]
    pub const fn label(self) -> Option<Label> {
        match self.0 {
            Aim::Number(_) | Aim::Read(_) => None,
            Aim::Label(label) => Some(label),
        }
    }

    /// The position that it names in the instruction `at`, unless that is negative or it is a label.
    #[inline]
    pub fn resolve(self, at: Place) -> Option<u64> {
        self.erased().resolve(at)
    }

    /// As [`resolve`](Self::resolve), with a position past any code in place of `None`.
    #[inline(always)]
    pub(crate) fn destination(self, at: Place) -> u64 {
        match self.number() {
            // Nothing this narrow can wrap around into the code, so it needs no check.
            Some(number) if N::BITS <= 32 && !matches!(O::ANCHOR, Anchor::Elsewhere) => {
                let distance = (number.to_i128() as i64).wrapping_mul(SCALE.into());
                (Self::ADDRESSING.origin(at) as u64).wrapping_add_signed(distance)
            }
            _ => self.resolve(at).unwrap_or(u64::MAX),
        }
    }

    #[inline]
    fn erased(self) -> AnyTarget {
        let aim = match self.0 {
            Aim::Number(number) => Aim::Number(number.to_i128()),
            Aim::Read(number) => Aim::Read(number.to_i128()),
            Aim::Label(label) => Aim::Label(label),
        };
        AnyTarget { aim, addressing: Self::ADDRESSING }
    }
}

/// A [`Target`] of any type, as an [`OperandVisitor`] meets it.
///
/// ```
/// use opcodec::{AnyTarget, OperandVisitor, Place, Rel, Value};
///
/// struct Find;
///
/// impl OperandVisitor for Find {
///     type Error = Option<u64>;
///
///     fn target(&mut self, target: AnyTarget) -> Result<(), Option<u64>> {
///         Err(target.resolve(Place::new(10, 12)))
///     }
/// }
///
/// assert_eq!(Rel::<i8>::new(-3).visit(&mut Find), Err(Some(7)));
/// ```
#[derive(Clone, Copy)]
pub struct AnyTarget {
    pub(crate) aim: Aim<i128>,
    pub(crate) addressing: &'static Addressing,
}

impl AnyTarget {
    /// The number that is stored. A label has none yet.
    #[inline]
    pub const fn number(self) -> Option<i128> {
        match self.aim {
            Aim::Number(number) | Aim::Read(number) => Some(number),
            Aim::Label(_) => None,
        }
    }

    /// The position that it names in the instruction `at`, unless that is negative or it is a label.
    #[inline]
    pub fn resolve(self, at: Place) -> Option<u64> {
        self.address(at)?.try_into().ok()
    }

    /// The same, though it be negative.
    #[inline]
    pub(crate) fn address(self, at: Place) -> Option<i128> {
        let is_known = self.addressing.anchor != Anchor::Elsewhere;
        let distance = self.number().filter(|_| is_known)? * i128::from(self.addressing.scale);
        Some(self.addressing.origin(at) + distance)
    }
}

impl Addressing {
    /// The target that stores `number`.
    #[cfg(any(feature = "text", feature = "verify"))]
    pub(crate) fn target(&'static self, number: i128) -> AnyTarget {
        AnyTarget { aim: Aim::Number(number), addressing: self }
    }

    /// The number that names `position` in the instruction `at`.
    #[cfg(feature = "alloc")]
    pub(crate) fn number_for(&self, position: i128, at: Place) -> Result<i128, Error> {
        let position = if self.rounds_target { self.rounded(position) } else { position };
        self.number_at(position - self.origin(at))
    }

    /// The number that names what lies `distance` units from the origin.
    #[cfg(feature = "alloc")]
    pub(crate) fn number_at(&self, distance: i128) -> Result<i128, Error> {
        use crate::error::ErrorKind;

        let scale = i128::from(self.scale);
        if distance % scale != 0 {
            let step = self.scale.unsigned_abs();
            return Err(ErrorKind::MisalignedLabel { distance: distance as i64, step }.into());
        }
        let limit = 1 << (self.bits - u32::from(self.signed));
        let range = if self.signed { -limit..limit } else { 0..limit };
        Some(distance / scale)
            .filter(|number| range.contains(number))
            .ok_or(ErrorKind::LabelOutOfRange { distance: distance as i64 }.into())
    }

    /// The position that a stored zero names in the instruction `at`.
    #[inline(always)]
    pub(crate) fn origin(&self, at: Place) -> i128 {
        let anchor = match self.anchor {
            Anchor::Zero | Anchor::Elsewhere => 0,
            Anchor::Start => at.start,
            Anchor::End => at.end,
        };
        self.rounded(i128::from(anchor) + i128::from(self.offset))
    }

    #[inline(always)]
    fn rounded(&self, position: i128) -> i128 {
        // The test spares a division where the addressing is no constant.
        if self.align > 1 { position - position.rem_euclid(self.align.into()) } else { position }
    }
}

/// The stored number, as `@12` if it is absolute and `+4` if not.
impl fmt::Display for AnyTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.aim {
            Aim::Number(number) | Aim::Read(number) => match self.addressing.anchor {
                Anchor::Zero => write!(f, "@{number}"),
                _ => write!(f, "{number:+}"),
            },
            Aim::Label(label) => write!(f, "L{}", label.index),
        }
    }
}

impl fmt::Debug for AnyTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<N, O, const SCALE: i32> From<Label> for Target<N, O, SCALE> {
    fn from(label: Label) -> Self {
        Self(Aim::Label(label), PhantomData)
    }
}

impl<N: Integer + Copy, O: Origin, const SCALE: i32> Integer for Target<N, O, SCALE> {
    const BITS: u32 = N::BITS;
    const SIGNED: bool = N::SIGNED;
    const __IS_TARGET: bool = true;

    #[inline(always)]
    fn to_i128(&self) -> i128 {
        self.number().map_or(LABEL_AS_INTEGER, |number| number.to_i128())
    }

    #[inline(always)]
    fn from_i128(value: i128) -> Option<Self> {
        N::from_i128(value).map(|number| Self(Aim::Read(number), PhantomData))
    }
}

impl<N: Integer + Copy, O: Origin, const SCALE: i32> Value for Target<N, O, SCALE> {
    const KIND: Kind = Kind::Target(Self::ADDRESSING);

    #[inline]
    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        visitor.target(self.erased())
    }
}

impl<'a, N, O: Origin, const SCALE: i32, S: Stream, C> Operand<'a, S, C> for Target<N, O, SCALE>
where
    N: Integer + Copy + Operand<'a, S, C>,
{
    const __PLAIN_UNITS: u64 = N::__PLAIN_UNITS;

    #[inline(always)]
    fn decode(reader: &mut Reader<'a, S>, cx: &C) -> Result<Self, Error> {
        N::decode(reader, cx).map(|number| Self(Aim::Read(number), PhantomData))
    }

    #[inline]
    fn encode(&self, writer: &mut Writer<'_, S>, cx: &C) -> Result<(), Error> {
        self.number().ok_or(UNPLACED_LABEL)?.encode(writer, cx)
    }
}

impl<N: Integer + Copy + 'static, O: Origin, const SCALE: i32> Reborrow for Target<N, O, SCALE> {
    type At<'x> = Self;

    fn __rebuild(stored: &mut Stored<'_>) -> Option<Self> {
        match (stored.unsigned()?, stored.unsigned()?) {
            (0, bits) if N::SIGNED => Self::from_i128((bits as i64).into()),
            (0, bits) => Self::from_i128(bits.into()),
            (_, bits) => Some(Label::from_bits(bits).into()),
        }
    }
}

impl<N: Copy, O, const SCALE: i32> Clone for Target<N, O, SCALE> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N: Copy, O, const SCALE: i32> Copy for Target<N, O, SCALE> {}

impl<N: PartialEq, O, const SCALE: i32> PartialEq for Target<N, O, SCALE> {
    fn eq(&self, other: &Self) -> bool {
        self.0.parts() == other.0.parts()
    }
}

impl<N: Eq, O, const SCALE: i32> Eq for Target<N, O, SCALE> {}

impl<N: Hash, O, const SCALE: i32> Hash for Target<N, O, SCALE> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.parts().hash(state);
    }
}

impl<N: Integer + Copy, O: Origin, const SCALE: i32> fmt::Debug for Target<N, O, SCALE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.erased().fmt(f)
    }
}
