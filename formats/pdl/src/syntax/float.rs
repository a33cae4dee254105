//! MLIR's float types: rounding a literal to one, and spelling its values.

use rustc_apfloat::ieee::{
    BFloatS, Double, DoubleS, Float8E4M3FNS, Float8E5M2S, HalfS, IeeeFloat, QuadS, Semantics,
    SingleS, X87DoubleExtendedS,
};
use rustc_apfloat::{ExpInt, Float, FloatConvert};

use crate::error::{Result, ensure};

/// A binary format that the library does not name.
struct Binary<const EXP_BITS: usize, const FRACTION_BITS: usize, const MIN_EXP: ExpInt>;

impl<const EXP_BITS: usize, const FRACTION_BITS: usize, const MIN_EXP: ExpInt> Semantics
    for Binary<EXP_BITS, FRACTION_BITS, MIN_EXP>
{
    const BITS: usize = 1 + EXP_BITS + FRACTION_BITS;
    const EXP_BITS: usize = EXP_BITS;
    const MIN_EXP: ExpInt = MIN_EXP;
    // The library's default does not compile for a format without a fraction.
    const QNAN_SIGNIFICAND: u128 = (1 << FRACTION_BITS) >> 1;
}

/// The library has no formats that use their top exponent for numbers alone. Those are rounded with
/// a wider exponent, which gives each magnitude in range the same bits.
type Unbounded<const FRACTION_BITS: usize, const MIN_EXP: ExpInt> =
    Binary<12, FRACTION_BITS, MIN_EXP>;

/// How a format encodes what is no finite number.
#[derive(Debug, Clone, Copy)]
enum Specials {
    /// The library knows.
    Native,
    /// No infinity, and NaN takes the place of -0.
    UnsignedZero,
    /// No infinity and no NaN, so overflow saturates.
    Finite,
    /// Only powers of two, with no zero, and NaN at the top.
    ExponentOnly,
}

static FORMATS: [FloatFormat; 18] = [
    FloatFormat::native::<SingleS>("f32"),
    FloatFormat::native::<DoubleS>("f64"),
    FloatFormat::native::<HalfS>("f16"),
    FloatFormat::native::<BFloatS>("bf16"),
    FloatFormat::native::<X87DoubleExtendedS>("f80"),
    FloatFormat::native::<QuadS>("f128"),
    FloatFormat::native::<Binary<8, 10, -126>>("tf32"),
    FloatFormat::native::<Float8E5M2S>("f8E5M2"),
    FloatFormat::native::<Float8E4M3FNS>("f8E4M3FN"),
    FloatFormat::native::<Binary<4, 3, -6>>("f8E4M3"),
    FloatFormat::native::<Binary<3, 4, -2>>("f8E3M4"),
    FloatFormat::new::<Unbounded<2, -15>>("f8E5M2FNUZ", 8, Specials::UnsignedZero),
    FloatFormat::new::<Unbounded<3, -7>>("f8E4M3FNUZ", 8, Specials::UnsignedZero),
    FloatFormat::new::<Unbounded<3, -10>>("f8E4M3B11FNUZ", 8, Specials::UnsignedZero),
    FloatFormat::new::<Unbounded<2, -2>>("f6E3M2FN", 6, Specials::Finite),
    FloatFormat::new::<Unbounded<3, 0>>("f6E2M3FN", 6, Specials::Finite),
    FloatFormat::new::<Unbounded<1, 0>>("f4E2M1FN", 4, Specials::Finite),
    FloatFormat::new::<Unbounded<0, -127>>("f8E8M0FNU", 8, Specials::ExponentOnly),
];

#[derive(Debug)]
pub(crate) struct FloatFormat {
    name: &'static str,
    pub(super) bits: u32,
    specials: Specials,
    round: fn(f64) -> u128,
    decimal: fn(u128) -> Option<String>,
    normalize: fn(u128) -> u128,
}

impl FloatFormat {
    const fn native<S: Semantics>(name: &'static str) -> Self {
        Self::new::<S>(name, S::BITS as u32, Specials::Native)
    }

    const fn new<S: Semantics>(name: &'static str, bits: u32, specials: Specials) -> Self {
        let normalize = |pattern| IeeeFloat::<S>::from_bits(pattern).to_bits();
        Self { name, bits, specials, round: round::<S>, decimal: decimal::<S>, normalize }
    }

    pub(super) fn named(word: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == word)
    }

    /// MLIR keeps the sign of a literal even if the format has none, so that goes above its bits.
    fn sign_bit(&self) -> u128 {
        match self.specials {
            Specials::ExponentOnly => 1 << self.bits,
            _ => 1 << (self.bits - 1),
        }
    }

    /// The bits of the nearest value. MLIR reads each decimal literal as an `f64` first, for wider
    /// types too.
    pub(super) fn nearest(&self, value: f64) -> Result<u128> {
        let magnitude = (self.round)(value.abs());
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let largest = self.sign_bit() - 1;
        Ok(match self.specials {
            Specials::Native => sign | magnitude,
            Specials::UnsignedZero if magnitude > largest => self.sign_bit(),
            Specials::UnsignedZero if magnitude == 0 => 0,
            Specials::UnsignedZero => sign | magnitude,
            Specials::Finite => {
                ensure!(value.is_finite(), "`{}` has no infinity", self.name);
                sign | magnitude.min(largest)
            }
            Specials::ExponentOnly if magnitude > largest => largest,
            Specials::ExponentOnly if magnitude == 0 => 0,
            Specials::ExponentOnly => sign | (magnitude - 1),
        })
    }

    /// `pattern` as an element of an array, where a sign above the bits falls on the top one.
    pub(super) fn packed(&self, pattern: u128) -> u128 {
        let excess = pattern & u128::MAX.unbounded_shl(self.bits);
        (pattern ^ excess) | excess >> 1
    }

    /// The bits that MLIR keeps for `pattern`. Only `f80` has several patterns for one value.
    pub(super) fn normalized(&self, pattern: u128) -> u128 {
        (self.normalize)(pattern)
    }

    /// A decimal literal that reads back as `pattern`, or else its hex.
    pub(super) fn literal(&self, pattern: u128) -> String {
        let magnitude = pattern & !self.sign_bit();
        let digits = match self.specials {
            Specials::UnsignedZero if pattern == self.sign_bit() => None,
            Specials::ExponentOnly if magnitude == self.sign_bit() - 1 => None,
            Specials::ExponentOnly => (self.decimal)(magnitude + 1),
            _ => (self.decimal)(magnitude),
        };
        match digits {
            Some(digits) if magnitude == pattern => digits,
            Some(digits) => format!("-{digits}"),
            None => format!("0x{pattern:X}"),
        }
    }
}

fn round<S: Semantics>(value: f64) -> u128 {
    let rounded: IeeeFloat<S> = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
    rounded.to_bits()
}

/// MLIR's decimal spelling: six digits if they are enough, or else all that the type can need.
fn decimal<S: Semantics>(pattern: u128) -> Option<String> {
    let value = IeeeFloat::<S>::from_bits(pattern);
    let mut is_rounded = false;
    let _: Double = value.convert(&mut is_rounded).value;
    if is_rounded || !value.is_finite() {
        return None;
    }
    let reads_back = |text: &str| text.parse().is_ok_and(|read| round::<S>(read) == pattern);
    // The width is the most zeros that the library writes to avoid an exponent.
    let short = format!("{value:#width$.6}", width = 0);
    let is_exact = || S::BITS <= 64 || short.parse().is_ok_and(|read| value.bitwise_eq(read));
    if reads_back(&short) && is_exact() {
        return Some(short);
    }
    let long = value.to_string();
    (long.contains('.') && reads_back(&long)).then_some(long)
}
