//! Number literals, and the values that they stand for in a type.

use std::fmt;

use num_bigint::{BigInt, BigUint};

use super::scan::Parser;
use super::terms::{Attribute, Scalar, Shape, Sign, Type};
use crate::error::{Error, Result, bail, ensure};

/// Converting to and from decimal takes quadratic time, so values are limited, though types are not.
const MAX_VALUE_BITS: u64 = 1 << 16;

/// A number, `true` or `false`, as it is written.
#[derive(Clone, Copy)]
pub(super) struct Literal<'t> {
    pub(super) is_negative: bool,
    pub(super) digits: &'t str,
}

impl Literal<'_> {
    pub(super) fn is_boolean(self) -> bool {
        matches!(self.digits, "true" | "false")
    }

    fn digits_and_radix(&self) -> Result<(&str, u32)> {
        if let Some(hex) = self.digits.strip_prefix("0x") {
            return Ok((hex, 16));
        }
        ensure!(self.digits.bytes().all(|byte| byte.is_ascii_digit()), "{self} is no integer");
        Ok((self.digits, 10))
    }

    fn magnitude(self) -> Result<u128> {
        let (digits, radix) = self.digits_and_radix()?;
        u128::from_str_radix(digits, radix).map_err(|_| self.out_of_range())
    }

    #[cold]
    fn out_of_range(self) -> Error {
        Error::new(format_args!("{self} does not fit in its type"))
    }

    /// Checks that an integer type can hold this literal, whose magnitude has `length` bits.
    fn check_range(self, length: u64, is_power_of_two: bool, bits: u32, sign: Sign) -> Result<()> {
        let bits = u64::from(bits);
        let fits = match (sign, self.is_negative) {
            (Sign::Unsigned, true) => bail!("{self} is negative, and its type is unsigned"),
            (_, true) if length == 0 => bail!("an integer cannot be {self}"),
            (_, true) => length < bits || (length == bits && is_power_of_two),
            (Sign::Signed, false) => length < bits.max(1),
            (_, false) => length <= bits,
        };
        if fits { Ok(()) } else { Err(self.out_of_range()) }
    }

    /// Its value in an integer type of more than 128 bits.
    fn wide_value(self, bits: u32, sign: Sign) -> Result<BigInt> {
        let (digits, radix) = self.digits_and_radix()?;
        let is_short = digits.trim_start_matches('0').len() as u64 <= MAX_VALUE_BITS / 3;
        let magnitude = is_short.then(|| BigUint::parse_bytes(digits.as_bytes(), radix)).flatten();
        let Some(magnitude) = magnitude.filter(|it| it.bits() <= MAX_VALUE_BITS) else {
            bail!("this integer has more than the limit of {MAX_VALUE_BITS} bits");
        };
        self.check_range(magnitude.bits(), magnitude.count_ones() == 1, bits, sign)?;
        let value = BigInt::from(magnitude);
        Ok(if self.is_negative { -value } else { wrapped(value, bits, sign) })
    }
}

impl fmt::Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_negative { "-" } else { "" }, self.digits)
    }
}

/// The value of the bits of an integer, which is negative if its type has a sign and that is set.
fn wrapped(pattern: BigInt, bits: u32, sign: Sign) -> BigInt {
    if sign != Sign::Unsigned && pattern.bits() == u64::from(bits) {
        return pattern - (BigInt::from(1) << bits);
    }
    pattern
}

impl Scalar {
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Integer { bits, .. } => bits,
            Self::Float(format) => format.bits,
        }
    }

    /// The size of a value in a dense attribute.
    pub(super) fn bytes(self) -> usize {
        self.bits().div_ceil(8).max(1) as usize
    }

    /// Appends the bytes of a literal's value, the low one first.
    pub(super) fn encode(self, literal: Literal<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        let Self::Integer { bits: bits @ 129.., sign } = self else {
            let mut pattern = self.pattern(literal)?;
            if let Self::Float(format) = self {
                // In an array, a sign above the format's bits falls on the top one.
                let excess = pattern & u128::MAX.unbounded_shl(format.bits);
                pattern = (pattern ^ excess) | excess >> 1;
            }
            bytes.extend(&pattern.to_le_bytes()[..self.bytes()]);
            return Ok(());
        };
        let end = bytes.len() + self.bytes();
        let value = literal.wide_value(bits, sign)?;
        bytes.extend(value.to_signed_bytes_le());
        bytes.resize(end, if value < BigInt::ZERO { 0xff } else { 0 });
        bytes[end - 1] &= 0xff >> (bits.next_multiple_of(8) - bits);
        Ok(())
    }

    /// The literal that [`encode`](Self::encode) turns into these bytes, if there is one.
    pub(super) fn decode(self, bytes: &[u8]) -> Option<String> {
        if let Self::Integer { bits: bits @ 129.., sign } = self {
            let pattern = BigInt::from(BigUint::from_bytes_le(bytes));
            let value = (pattern.bits() <= bits.into()).then(|| wrapped(pattern, bits, sign))?;
            return (value.bits() <= MAX_VALUE_BITS).then(|| value.to_string());
        }
        let pattern = bytes.iter().rfold(0, |high, &low| high << 8 | u128::from(low));
        match self {
            _ if pattern.unbounded_shr(self.bits()) != 0 => None,
            Self::Float(format) if format.normalized(pattern) != pattern => None,
            Self::Integer { bits: 1, .. } => Some((pattern != 0).to_string()),
            _ => Some(self.literal(pattern)),
        }
    }

    /// The bits of a literal's value, in a type of at most 128 bits.
    fn pattern(self, literal: Literal<'_>) -> Result<u128> {
        match self {
            Self::Integer { bits: 1, .. } if literal.is_boolean() => {
                Ok(u128::from(literal.digits == "true"))
            }
            Self::Integer { bits, sign } => {
                let magnitude = literal.magnitude()?;
                let length = u128::BITS - magnitude.leading_zeros();
                literal.check_range(length.into(), magnitude.is_power_of_two(), bits, sign)?;
                let negated = magnitude.wrapping_neg() & !u128::MAX.unbounded_shl(bits);
                Ok(if literal.is_negative { negated } else { magnitude })
            }
            Self::Float(format) if literal.digits.starts_with("0x") => {
                ensure!(!literal.is_negative, "{literal} gives a float's bits, so it takes no `-`");
                let pattern = literal.magnitude()?;
                if pattern.unbounded_shr(format.bits) != 0 {
                    return Err(literal.out_of_range());
                }
                Ok(format.normalized(pattern))
            }
            Self::Float(format) => {
                ensure!(literal.digits.contains('.'), "{literal} needs a `.` to be a float");
                // MLIR reads each decimal literal as an `f64` first, for wider types too.
                let value: f64 = literal.digits.parse().map_err(Error::new)?;
                let nearest = format.nearest(if literal.is_negative { -value } else { value });
                nearest.ok_or_else(|| Error::new(format_args!("`{}` has no infinity", format.name)))
            }
        }
    }

    fn literal(self, pattern: u128) -> String {
        match self {
            Self::Float(format) => format.literal(pattern),
            Self::Integer { bits: 1, sign: Sign::Signless } => (pattern != 0).to_string(),
            Self::Integer { sign: Sign::Unsigned, .. } => pattern.to_string(),
            Self::Integer { bits, .. } => {
                let spare = 128 - bits;
                (pattern.unbounded_shl(spare) as i128).unbounded_shr(spare).to_string()
            }
        }
    }
}

impl<'t> Parser<'t, '_> {
    pub(super) fn literal(&mut self) -> Result<Literal<'t>> {
        let start = self.offset();
        if self.eat("true") || self.eat("false") {
            return Ok(Literal { is_negative: false, digits: self.since(start) });
        }
        Ok(Literal { is_negative: self.eat("-"), digits: self.digits()? })
    }

    /// An integer or float without its sign.
    fn digits(&mut self) -> Result<&'t str> {
        let start = self.offset();
        let is_digit = |byte: u8| byte.is_ascii_digit();
        let is_hex_digit = |byte: u8| byte.is_ascii_hexdigit();
        match (self.take_while(is_digit), self.byte_at(0)) {
            ("", _) => return Err(self.expected("a number")),
            ("0", Some(b'x')) if self.byte_at(1).is_some_and(is_hex_digit) => {
                self.skip(1);
                self.take_while(is_hex_digit);
            }
            (_, Some(b'.')) => {
                self.skip(1);
                self.take_while(is_digit);
                let marks = 1 + usize::from(matches!(self.byte_at(1), Some(b'+' | b'-')));
                let has_exponent = matches!(self.byte_at(0), Some(b'e' | b'E'));
                if has_exponent && self.byte_at(marks).is_some_and(is_digit) {
                    self.skip(marks);
                    self.take_while(is_digit);
                }
            }
            _ => {}
        }
        Ok(self.since(start))
    }

    /// An integer without a sign or a type, in decimal or hex.
    pub(super) fn unsigned<T: TryFrom<u128>>(&mut self) -> Result<T> {
        let start = self.offset();
        let magnitude = Literal { is_negative: false, digits: self.digits()? }.magnitude();
        let value = magnitude.ok().and_then(|magnitude| magnitude.try_into().ok());
        value.ok_or_else(|| Error::new("expected an integer in range").at(start))
    }

    pub(super) fn number(&mut self) -> Result<Attribute> {
        let literal = self.literal()?;
        let ty = match literal.digits {
            _ if literal.is_boolean() => Type::I1,
            _ if self.eat(":") => self.ty()?,
            digits if digits.contains('.') => Type::F64,
            _ => Type::I64,
        };
        let scalar = self.scalar_of(ty)?;
        let mut text = self.respell(scalar, literal)?;
        let shape = match scalar {
            Scalar::Integer { .. } => Shape::Integer(text.parse().ok()),
            Scalar::Float(_) => Shape::Other,
        };
        if ty != Type::I1 {
            text.extend([" : ", self.terms.text(ty.0)]);
        }
        Ok(self.terms.intern(&text, Some(ty), || shape))
    }

    /// The literal that MLIR prints for the value of another.
    pub(super) fn respell(&self, scalar: Scalar, literal: Literal<'_>) -> Result<String> {
        let is_ordinary = matches!(scalar, Scalar::Integer { bits: ..=128, .. });
        let respelled = match scalar {
            Scalar::Integer { bits: bits @ 129.., sign } => {
                literal.wide_value(bits, sign).map(|value| value.to_string())
            }
            _ => scalar.pattern(literal).map(|pattern| scalar.literal(pattern)),
        };
        match respelled {
            Err(_) if self.is_lenient && (!is_ordinary || literal.digits == "0") => {
                Ok(literal.to_string())
            }
            respelled => respelled,
        }
    }

    pub(super) fn scalar_of(&self, ty: Type) -> Result<Scalar> {
        let complain =
            || Error::new(format_args!("`{}` is no type of number", self.terms.text(ty.0)));
        self.terms.scalar(ty).ok_or_else(complain)
    }
}
