//! Binary floats of every width, to and from text.

use alloc::format;
use alloc::string::{String, ToString};

use rustc_apfloat::ieee::{
    BFloatS, Double, DoubleS, Float8E4M3FNS, Float8E5M2S, HalfS, IeeeFloat, Quad, QuadS, Semantics,
    SingleS, X87DoubleExtendedS,
};
use rustc_apfloat::{ExpInt, Float, FloatConvert, Round};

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
    FloatFormat::F32,
    FloatFormat::F64,
    FloatFormat::F16,
    FloatFormat::BF16,
    FloatFormat::F8E5M2,
    FloatFormat::F8E4M3FN,
    FloatFormat::native::<X87DoubleExtendedS>("f80"),
    FloatFormat::native::<QuadS>("f128"),
    FloatFormat::native::<Binary<8, 10, -126>>("tf32"),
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

/// A binary float of 4 to 128 bits, whose values are bit patterns. It needs the feature `floats`.
///
/// ```
/// use opcodec::text::FloatFormat;
///
/// let half = FloatFormat::named("f16").unwrap();
/// assert_eq!((half.nearest(0.3), half.toward_zero(0.3)), (Some(0x34cd), Some(0x34cc)));
/// assert_eq!((half.literal(0x3e00), half.hex(0x3e00)), ("1.500000e+00".into(), "0x1.8p+0".into()));
/// assert_eq!(half.parse_hex("0x1.8p+0"), Ok(Some(0x3e00)));
/// ```
#[derive(Debug)]
pub struct FloatFormat {
    /// Its name in LLVM, such as `bf16`.
    pub name: &'static str,
    /// Its width.
    pub bits: u32,
    fraction_bits: u32,
    min_exponent: ExpInt,
    specials: Specials,
    round: fn(f64) -> u128,
    decimal: fn(u128) -> Option<String>,
    normalize: fn(u128) -> u128,
}

#[allow(missing_docs, reason = "each is the format of that name")]
impl FloatFormat {
    pub const F64: Self = Self::native::<DoubleS>("f64");
    pub const F32: Self = Self::native::<SingleS>("f32");
    pub const F16: Self = Self::native::<HalfS>("f16");
    pub const BF16: Self = Self::native::<BFloatS>("bf16");
    pub const F8E5M2: Self = Self::native::<Float8E5M2S>("f8E5M2");
    pub const F8E4M3FN: Self = Self::native::<Float8E4M3FNS>("f8E4M3FN");
}

impl FloatFormat {
    const fn native<S: Semantics>(name: &'static str) -> Self {
        Self::new::<S>(name, S::BITS as u32, Specials::Native)
    }

    const fn new<S: Semantics>(name: &'static str, bits: u32, specials: Specials) -> Self {
        Self {
            name,
            bits,
            fraction_bits: S::PRECISION as u32 - 1,
            min_exponent: S::MIN_EXP,
            specials,
            round: round::<S>,
            decimal: decimal::<S>,
            normalize: |pattern| IeeeFloat::<S>::from_bits(pattern).to_bits(),
        }
    }

    /// The format with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }

    /// A format with no sign keeps that of a literal above its bits.
    fn sign_bit(&self) -> u128 {
        match self.specials {
            Specials::ExponentOnly => 1 << self.bits,
            _ => 1 << (self.bits - 1),
        }
    }

    /// The bits of the nearest value. There are none for an infinity in a format of finite numbers.
    pub fn nearest(&self, value: f64) -> Option<u128> {
        let magnitude = (self.round)(value.abs());
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let largest = self.sign_bit() - 1;
        Some(match self.specials {
            Specials::Native => sign | magnitude,
            Specials::UnsignedZero if magnitude > largest => self.sign_bit(),
            Specials::UnsignedZero if magnitude == 0 => 0,
            Specials::UnsignedZero => sign | magnitude,
            Specials::Finite if !value.is_finite() => return None,
            Specials::Finite => sign | magnitude.min(largest),
            Specials::ExponentOnly if magnitude > largest => largest,
            Specials::ExponentOnly if magnitude == 0 => 0,
            Specials::ExponentOnly => sign | (magnitude - 1),
        })
    }

    /// The usual bits for the value of `pattern`. Only `f80` has several for one value.
    pub fn normalized(&self, pattern: u128) -> u128 {
        (self.normalize)(pattern)
    }

    /// A decimal literal that reads back as `pattern`, or else its hex.
    pub fn literal(&self, pattern: u128) -> String {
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

/// These take no sign, and count the last exponent as numbers, so that `0x1p+128` is the infinity of
/// `f32`. They do not suit `f80` and `f8E8M0FNU`, whose fields have another layout.
impl FloatFormat {
    /// The bits of a magnitude, rounded toward zero. There are none past the last exponent.
    pub fn toward_zero(&self, magnitude: f64) -> Option<u128> {
        self.truncate(Double::from_bits(magnitude.to_bits().into()).convert(&mut false).value)
    }

    /// As [`toward_zero`](Self::toward_zero), for a hexadecimal float of C.
    ///
    /// # Errors
    ///
    /// Why the text is none.
    pub fn parse_hex(&self, text: &str) -> Result<Option<u128>, &'static str> {
        // The library counts digits in an `i32`.
        if !matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]) || text.len() >> 28 != 0 {
            return Err("it is no hexadecimal float");
        }
        let magnitude = Quad::from_str_r(text, Round::TowardZero).map_err(|error| error.0)?;
        Ok(self.truncate(magnitude.value))
    }

    fn truncate(&self, magnitude: Quad) -> Option<u128> {
        let magnitude = Some(magnitude.abs()).filter(|it| it.is_finite())?;
        let exponent = magnitude.ilogb().max(self.min_exponent);
        let significand = magnitude.scalbn(self.fraction_bits as ExpInt - exponent).to_u128(128);
        // The leading one of a normal number adds one to the exponent's field.
        let field = u128::from(exponent.abs_diff(self.min_exponent));
        Some((field << self.fraction_bits) + significand.value).filter(|&it| it < self.sign_bit())
    }

    /// A magnitude as C's `%a` writes it.
    pub fn hex(&self, magnitude: u128) -> String {
        let field = (magnitude & (self.sign_bit() - 1)) >> self.fraction_bits;
        let fraction = magnitude & ((1 << self.fraction_bits) - 1);
        let significand = fraction | u128::from(field != 0) << self.fraction_bits;
        let Some(top) = significand.checked_ilog2() else { return "0x0p+0".into() };
        let missing = (self.fraction_bits - top) as ExpInt;
        let exponent = self.min_exponent + (field.max(1) - 1) as ExpInt - missing;
        let digits = top.div_ceil(4);
        let shown = format!("{:x}", significand << (4 * digits - top));
        match shown.get(1..).unwrap_or_default().trim_end_matches('0') {
            "" => format!("0x1p{exponent:+}"),
            fraction => format!("0x1.{fraction}p{exponent:+}"),
        }
    }
}

fn round<S: Semantics>(value: f64) -> u128 {
    let rounded: IeeeFloat<S> = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
    rounded.to_bits()
}

/// Six digits if they are enough, or else all that the type can need.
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
