//! Number literals, and the bits that they stand for in a type.

use super::{Attribute, Parser, Scalar, Shape, Sign, Type};
use crate::error::{Error, Result, bail, ensure};

impl Scalar {
    /// The width of the patterns that stand for its values.
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Integer { bits, .. } => bits.min(128),
            Self::Float(format) => format.bits(),
        }
    }

    /// The pattern of a literal, or nothing if the type is too exotic for that to be known.
    pub(super) fn pattern(self, literal: &str) -> Result<Option<u128>> {
        let (bits, sign) = match self {
            Self::Float(format) => return format.pattern(literal),
            Self::Integer { bits, sign } => (bits, sign),
        };
        let digits = literal.trim_start_matches('-');
        let is_negative = digits.len() < literal.len();
        let magnitude = match (digits, digits.strip_prefix("0x")) {
            ("true" | "false", _) if bits == 1 => Ok(u128::from(digits == "true")),
            (_, Some(hex)) => u128::from_str_radix(hex, 16),
            _ if digits.bytes().all(|byte| byte.is_ascii_digit()) => digits.parse(),
            _ => bail!("{literal} is no integer"),
        };
        let mask = !u128::MAX.unbounded_shl(bits);
        let largest = match (sign, is_negative) {
            (Sign::Unsigned, true) => bail!("{literal} is negative, and its type is unsigned"),
            (_, true) => mask.div_ceil(2),
            (Sign::Signed, false) => mask / 2,
            (_, false) => mask,
        };
        match magnitude {
            Ok(magnitude) if magnitude <= if bits > 128 { mask / 2 } else { largest } => {
                Ok(Some(if is_negative { magnitude.wrapping_neg() & mask } else { magnitude }))
            }
            _ if bits > 128 => Ok(None),
            _ => bail!("{literal} does not fit in its type"),
        }
    }

    /// The literal that MLIR prints for a pattern.
    pub(super) fn literal(self, pattern: u128) -> String {
        match self {
            Self::Float(format) => format.literal(pattern),
            Self::Integer { bits: 1, sign: Sign::Signless } => (pattern != 0).to_string(),
            Self::Integer { sign: Sign::Unsigned, .. } => pattern.to_string(),
            Self::Integer { .. } => {
                let spare = 128 - self.bits();
                (pattern.unbounded_shl(spare) as i128).unbounded_shr(spare).to_string()
            }
        }
    }

    /// The literal that MLIR prints for the value of another.
    pub(super) fn respell(self, literal: &str) -> Result<String> {
        Ok(self.pattern(literal)?.map_or_else(|| literal.into(), |pattern| self.literal(pattern)))
    }
}

impl<'t> Parser<'t, '_> {
    /// A number, `true` or `false`.
    pub(super) fn literal(&mut self) -> Result<&'t str> {
        let start = self.offset();
        if self.eat("true") || self.eat("false") {
            return Ok(self.since(start));
        }
        let is_digit = |byte: u8| byte.is_ascii_digit();
        self.rewind(start + usize::from(self.byte_at(0) == Some(b'-')));
        let digits = self.take_while(is_digit);
        let after = self.byte_at(1);
        match self.byte_at(0) {
            _ if digits.is_empty() => return Err(self.expected("a number")),
            Some(b'x') if digits == "0" && after.is_some_and(|byte| byte.is_ascii_hexdigit()) => {
                self.expect("x")?;
                self.take_while(|byte| byte.is_ascii_hexdigit());
            }
            Some(b'.') => {
                self.expect(".")?;
                self.take_while(is_digit);
                if !self.take_while(|byte| matches!(byte, b'e' | b'E')).is_empty() {
                    self.take_while(|byte| matches!(byte, b'+' | b'-' | b'0'..=b'9'));
                }
            }
            _ => {}
        }
        Ok(self.since(start))
    }

    pub(super) fn number(&mut self) -> Result<Attribute> {
        let literal = self.literal()?;
        let default = if literal.contains('.') { Type::F64 } else { Type::I64 };
        let ty = if self.eat(":") { self.ty()? } else { default };
        self.typed_number(literal, ty)
    }

    pub(super) fn typed_number(&mut self, literal: &str, ty: Type) -> Result<Attribute> {
        let scalar = self.scalar_of(ty)?;
        let mut text = scalar.respell(literal)?;
        let shape = match scalar {
            Scalar::Integer { .. } => Shape::Integer(text.parse().ok()),
            Scalar::Float(_) => Shape::Other,
        };
        if ty != Type::I1 {
            text.extend([" : ", self.terms.text(ty.0)]);
        }
        Ok(self.terms.intern(&text, Some(ty), || shape))
    }

    pub(super) fn scalar_of(&self, ty: Type) -> Result<Scalar> {
        let complain =
            || Error::new(format_args!("`{}` is no type of number", self.terms.text(ty.0)));
        self.terms.scalar(ty).ok_or_else(complain)
    }
}

/// The value of a float literal that is written in decimal.
pub(super) fn decimal_float(literal: &str) -> Result<f64> {
    ensure!(literal.contains('.'), "{literal} needs a `.` to be a float");
    literal.parse().map_err(|_| Error::new(format_args!("{literal} is no float")))
}
