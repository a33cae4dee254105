//! Numbers whose width and meaning come from a type.

use core::fmt;

use opcodec::{Context, Error, ErrorKind, List, Operand};

use crate::Id;

/// The value of `OpConstant` or `OpSpecConstant`. The result type decides the variant.
///
/// A type of up to 32 bits takes a whole word, as it is stored: extended by its sign or with zeros.
/// See the [crate's own page](crate) for an example.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(context = NumberType, select = cx.form("the result type is no number type declared earlier")?)]
#[non_exhaustive]
pub enum Literal<'a> {
    /// Of an unsigned type of up to 32 bits.
    #[op(code = 0)]
    U32(u32),
    /// Of a signed type of up to 32 bits.
    I32(i32),
    /// Of an unsigned type of 33 to 64 bits.
    U64(u64),
    /// Of a signed type of 33 to 64 bits.
    I64(i64),
    /// Of the IEEE 754 type of 32 bits.
    F32(f32),
    /// Of the IEEE 754 type of 64 bits.
    F64(f64),
    /// Of another float type of up to 32 bits.
    NarrowFloat(FloatBits),
    /// Of any other type, with the lowest word first.
    Wide(#[op(len = cx.width().div_ceil(32))] List<'a, u32>),
}

/// The bits of a float that Rust has no type for.
///
/// ```
/// assert_eq!(opcodec_spirv::FloatBits(0x3c00).to_string(), "0x3c00");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(own_display)]
pub struct FloatBits(pub u32);

impl fmt::Display for FloatBits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// One case of `OpSwitch`.
///
/// ```
/// use opcodec::List;
/// use opcodec_spirv::{Case, CaseValue, Id, Op};
///
/// let cases = List::new(&[Case { value: CaseValue::I64(-1), label: Id(3) }]);
/// let switch = Op::Switch { selector: Id(1), default: Id(2), cases };
/// assert_eq!(switch.to_string(), "OpSwitch %1 %2 -1 %3");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(context = NumberType)]
pub struct Case {
    /// What the selector is compared with.
    pub value: CaseValue,
    /// The block that control goes to.
    #[op(target)]
    pub label: Id,
}

/// The value of a [`Case`]. The selector's type decides the variant, as for a [`Literal`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
#[op(context = NumberType, select = cx.case_form()?)]
#[non_exhaustive]
pub enum CaseValue {
    /// Of an unsigned type of up to 32 bits.
    #[op(code = 0)]
    U32(u32),
    /// Of a signed type of up to 32 bits.
    I32(i32),
    /// Of an unsigned type of 33 to 64 bits.
    U64(u64),
    /// Of a signed type of 33 to 64 bits.
    I64(i64),
}

/// The context of a [`Literal`] or [`Case`]: the type that [`Definitions`](crate::Definitions) found.
#[derive(Debug, Clone, Copy, Default)]
pub struct NumberType {
    /// The class and the width, or 0 if no type was found.
    word: u32,
    /// Whether an unknown instruction could have been the missing definition.
    excused: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum NumberClass {
    Float,
    BFloat,
    E4M3,
    E5M2,
    OtherFloat,
    Unsigned,
    Signed,
}

const WIDTH_BITS: u32 = 27;
/// Far wider than an instruction can hold, so that cutting a width to this changes no outcome.
const MOST_WIDTH: u32 = (1 << WIDTH_BITS) - 1;

impl NumberType {
    /// Class and width in 30 bits.
    pub(crate) fn word(class: NumberClass, width: u32) -> u32 {
        (class as u32) << WIDTH_BITS | width.min(MOST_WIDTH)
    }

    #[inline]
    pub(crate) fn is_integer(word: u32) -> bool {
        word >> WIDTH_BITS >= NumberClass::Unsigned as u32
    }

    #[inline]
    pub(crate) fn new(word: Option<u32>, excused: bool) -> Self {
        Self { word: word.unwrap_or(0), excused }
    }

    #[inline]
    pub(crate) fn class(self) -> NumberClass {
        use NumberClass::*;
        let classes = [Float, BFloat, E4M3, E5M2, OtherFloat, Unsigned, Signed, Signed];
        classes[(self.word >> WIDTH_BITS & 7) as usize]
    }

    #[inline]
    pub(crate) fn width(self) -> u32 {
        self.word & MOST_WIDTH
    }

    /// The number of the variant of [`Literal`] for this type.
    #[inline]
    fn form(self, reason: &'static str) -> Result<u8, Error> {
        use NumberClass::{Float, Signed, Unsigned};
        Ok(match (self.class(), self.width()) {
            (_, 0) if self.excused => return Err(unknown_width(0)),
            (_, 0) => return Err(ErrorKind::Invalid { reason }.into()),
            (Unsigned, ..=32) => 0,
            (Signed, ..=32) => 1,
            (Unsigned, ..=64) => 2,
            (Signed, ..=64) => 3,
            (Float, 32) => 4,
            (Float, 64) => 5,
            (_, ..=32) => 6,
            _ => 7,
        })
    }

    #[inline]
    fn case_form(self) -> Result<u8, Error> {
        if self.width() > 64 {
            return Err(unknown_width(self.width()));
        }
        self.form("the selector is no integer defined earlier")
    }
}

/// An error of this kind lets the instruction be carried through as an unknown one.
#[cold]
fn unknown_width(width: u32) -> Error {
    ErrorKind::UnknownValue { of: "literal width", value: width.into() }.into()
}

impl Context for NumberType {}
