//! Parsing `dense<...>` and `array<...>`.

use super::{Attribute, Parser, Scalar, Shape, Type, TypeShape};
use crate::error::{Error, Result, ensure};

/// MLIR prints longer lists as the hex of their bytes.
const MOST_LISTED: usize = 100;

impl Parser<'_, '_> {
    pub(super) fn dense_array(&mut self) -> Result<Attribute> {
        self.expect("<")?;
        let element = self.ty()?;
        let (scalar, mut literals) = (self.scalar_of(element)?, Vec::new());
        if self.eat(":") {
            self.separated(">", |parser| {
                let start = parser.offset();
                literals.push(scalar.respell(parser.literal()?).map_err(|error| error.at(start))?);
                Ok(())
            })?;
        } else {
            self.expect(">")?;
        }
        let colon = if literals.is_empty() { "" } else { ": " };
        let text = format!("array<{}{colon}{}>", self.terms.text(element.0), literals.join(", "));
        let counts: Option<_> = literals.iter().map(|literal| literal.parse().ok()).collect();
        let counts = counts.map(|values| Shape::Counts { values, length: literals.len() as u64 });
        Ok(self.terms.intern(&text, None, || counts.unwrap_or(Shape::Other)))
    }

    /// The elements mean nothing without the type that follows them, so they are read second.
    pub(super) fn dense(&mut self) -> Result<Attribute> {
        let start = self.offset();
        if self.peek() != Some(b'<') {
            return Err(self.expected("`<`"));
        }
        self.balanced(|_, _| ())?;
        self.expect(":")?;
        let ty = self.ty()?;
        let end = self.offset();
        self.rewind(start);
        let Some((scalar, sizes)) = self.plain_elements(ty) else { return self.bracketed("dense") };
        let length = sizes.iter().fold(1u64, |length, &size| length.saturating_mul(size));
        let mut patterns = self.elements(scalar, &sizes, length)?;
        self.rewind(end);
        if patterns.windows(2).all(|pair| pair[0] == pair[1]) {
            patterns.truncate(usize::from(length > 0));
        }
        let text =
            format!("dense<{}> : {}", spell(scalar, &patterns, &sizes), self.terms.text(ty.0));
        Ok(self.terms.intern(&text, Some(ty), || match scalar {
            Scalar::Integer { bits: 32, .. } => {
                Shape::Counts { values: patterns.iter().map(|&bits| bits as u32).collect(), length }
            }
            _ => Shape::Other,
        }))
    }

    /// The element type and sizes of `ty`, if it holds numbers whose patterns are known.
    fn plain_elements(&self, ty: Type) -> Option<(Scalar, Box<[u64]>)> {
        let Shape::Type(TypeShape::Static { sizes, element }) = self.terms.shape(ty.0) else {
            return None;
        };
        let scalar = self.terms.scalar(*element).filter(|scalar| match scalar {
            Scalar::Integer { bits, .. } => (1..=128).contains(bits),
            Scalar::Float(format) => !format.is_exotic,
        });
        Some((scalar?, sizes.clone()))
    }

    /// The patterns of all elements, or the one of a splat.
    fn elements(&mut self, scalar: Scalar, sizes: &[u64], length: u64) -> Result<Vec<u128>> {
        let mut patterns = Vec::new();
        self.expect("<")?;
        match self.peek() {
            Some(b'>') if length == 0 => {}
            Some(b'"') => patterns = from_hex(&self.string()?, scalar.bits(), length)?,
            Some(b'[') => self.nested_elements(scalar, sizes, &mut patterns)?,
            _ => self.nested_elements(scalar, &[], &mut patterns)?,
        }
        self.expect(">")?;
        Ok(patterns)
    }

    fn nested_elements(
        &mut self,
        scalar: Scalar,
        sizes: &[u64],
        out: &mut Vec<u128>,
    ) -> Result<()> {
        let start = self.offset();
        let Some((&size, inner)) = sizes.split_first() else {
            out.extend(scalar.pattern(self.literal()?).map_err(|error| error.at(start))?);
            return Ok(());
        };
        let mut found = 0;
        self.enter()?;
        self.expect("[")?;
        self.separated("]", |parser| {
            found += 1;
            parser.nested_elements(scalar, inner, out)
        })?;
        self.leave();
        if found != size {
            let message = format!("the type has {size} elements here, and the list has {found}");
            return Err(Error::new(message).at(start));
        }
        Ok(())
    }
}

/// Elements take whole bytes, the low one first. Only booleans are packed, eight to a byte.
fn from_hex(string: &[u8], bits: u32, length: u64) -> Result<Vec<u128>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(pair[0])? * 16 + digit(*pair.get(1)?)?) as u8);
    let bytes = string.strip_prefix(b"0x").and_then(|hex| hex.chunks(2).map(byte).collect());
    let bytes: Vec<u8> =
        bytes.ok_or_else(|| Error::new("expected `0x` and pairs of hex digits"))?;
    let width = bits.div_ceil(8) as usize;
    let is_splat = if bits == 1 { matches!(bytes[..], [0 | 0xff]) } else { bytes.len() == width };
    let count = if is_splat { 1 } else { length };
    let needed = if bits == 1 { count.div_ceil(8) } else { count.saturating_mul(width as u64) };
    ensure!(bytes.len() as u64 == needed, "the type takes {needed} bytes, not {}", bytes.len());
    if bits == 1 {
        return Ok((0..count as usize)
            .map(|at| u128::from(bytes[at / 8] >> (at % 8) & 1))
            .collect());
    }
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |high, &low| high << 8 | u128::from(low));
    Ok(bytes.chunks(width).map(|bytes| number(bytes) & !u128::MAX.unbounded_shl(bits)).collect())
}

fn spell(scalar: Scalar, patterns: &[u128], sizes: &[u64]) -> String {
    if patterns.len() > MOST_LISTED {
        return to_hex(patterns, scalar.bits());
    }
    let mut items: Vec<_> = patterns.iter().map(|&pattern| scalar.literal(pattern)).collect();
    if items.len() > 1 {
        for &size in sizes.iter().rev().take(super::MAX_NESTING) {
            items =
                items.chunks(size as usize).map(|row| format!("[{}]", row.join(", "))).collect();
        }
    }
    items.concat()
}

fn to_hex(patterns: &[u128], bits: u32) -> String {
    let pack = |flags: &[u128]| flags.iter().rfold(0, |high, &low| high << 1 | low as u8);
    let width = bits.div_ceil(8) as usize;
    let bytes: Vec<u8> = match bits {
        1 => patterns.chunks(8).map(pack).collect(),
        _ => patterns.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)).collect(),
    };
    let digits = bytes.into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let hex: String =
        digits.map(|digit| char::from(b"0123456789ABCDEF"[usize::from(digit)])).collect();
    format!("\"0x{hex}\"")
}
