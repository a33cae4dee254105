//! The elements of a dense or sparse attribute. They mean nothing without the type that follows
//! them, so they are read as tokens first.

use std::borrow::Cow;

use super::number::Literal;
use super::scan::Parser;
use super::terms::{Scalar, Sign, quoted};
use crate::error::{Budget, Result, bail, ensure};

/// MLIR prints longer lists of numbers as the hex of their bytes.
const MOST_LISTED: usize = 100;

/// One value for all elements, nested lists of values, or a string with the hex of their bytes.
#[derive(Default)]
pub(super) struct Elements<'t> {
    /// The lengths of the nested lists, from the outermost.
    pub(super) sizes: Vec<u64>,
    /// Each with its offset in the text.
    numbers: Vec<(usize, Literal<'t>)>,
    /// How many complex numbers there are. Each has two of `numbers`.
    pairs: usize,
    strings: Vec<Cow<'t, [u8]>>,
}

impl<'t> Parser<'t, '_> {
    pub(super) fn elements(&mut self) -> Result<Elements<'t>> {
        let mut elements = Elements::default();
        elements.sizes = self.element_or_list(&mut elements)?;
        Ok(elements)
    }

    /// Gives the sizes of what it has read.
    fn element_or_list(&mut self, elements: &mut Elements<'t>) -> Result<Vec<u64>> {
        match self.peek() {
            Some(b'[') => return self.element_list(elements),
            Some(b'"') => elements.strings.push(self.string()?),
            Some(b'(') => {
                for mark in ["(", ","] {
                    self.expect(mark)?;
                    elements.numbers.push((self.offset(), self.literal()?));
                }
                self.expect(")")?;
                elements.pairs += 1;
            }
            _ => elements.numbers.push((self.offset(), self.literal()?)),
        }
        Ok(Vec::new())
    }

    fn element_list(&mut self, elements: &mut Elements<'t>) -> Result<Vec<u64>> {
        let mut sizes = vec![0];
        self.enter()?;
        self.expect("[")?;
        self.separated("]", |parser| {
            let start = parser.offset();
            let inner = parser.element_or_list(elements)?;
            if sizes[0] == 0 {
                sizes.extend(inner);
            } else if sizes[1..] != inner {
                bail!(at start, "this has another shape than the first of its list");
            }
            sizes[0] += 1;
            Ok(())
        })?;
        self.leave();
        Ok(sizes)
    }
}

impl Elements<'_> {
    /// The elements as `i64`.
    pub(super) fn integers(&self) -> Result<Vec<i64>> {
        let bytes = self.encode(Scalar::Integer { bits: 64, sign: Sign::Signless }, 1)?;
        Ok(bytes.as_chunks().0.iter().map(|&one| i64::from_le_bytes(one)).collect())
    }

    /// The one spelling of their value in a type with these `sizes`, and the bytes of any numbers.
    /// If all elements are equal, both are those of one element. Strings have no `layout`.
    pub(super) fn spell(
        &self,
        layout: Option<Layout>,
        sizes: &[u64],
        budget: &mut Budget,
    ) -> Result<(String, Vec<u8>)> {
        let length = length(sizes);
        let is_list = !self.sizes.is_empty();
        ensure!(
            !is_list || self.sizes == sizes,
            "the lists have the sizes {:?}, and the type has {sizes:?}",
            self.sizes
        );
        let is_empty = self.numbers.is_empty() && self.strings.is_empty();
        ensure!(!is_empty || length == 0, "the type has {length} elements, and none is given");
        let Some(layout @ Layout { scalar, parts }) = layout else {
            return Ok((self.spell_strings()?, Vec::new()));
        };
        budget.spend(self.numbers.len().saturating_mul(scalar.bytes()))?;
        let mut bytes = match &self.strings[..] {
            // A string with an escape is owned, and MLIR takes none in hex.
            [Cow::Borrowed(hex)] if !is_list => layout.unpack(from_hex(hex)?, length)?,
            _ => self.encode(scalar, parts)?,
        };
        // MLIR compares the bytes, so bits that are set after the last boolean count too.
        if layout.is_packed() && bytes.len() as u64 > length.max(1) {
            return Ok((layout.hex(&bytes), bytes));
        }
        let width = layout.width();
        if bytes.chunks(width).all(|one| one == &bytes[..width]) {
            bytes.truncate(width);
        }
        Ok((layout.list(&bytes, sizes).unwrap_or_else(|| layout.hex(&bytes)), bytes))
    }

    fn spell_strings(&self) -> Result<String> {
        if let Some(&(start, _)) = self.numbers.first() {
            bail!(at start, "the elements of this type are strings");
        }
        let mut strings = self.strings.iter().map(|string| quoted(string).to_string());
        if self.strings.windows(2).all(|pair| pair[0] == pair[1]) {
            return Ok(strings.next().unwrap_or_default());
        }
        Ok(nested(&self.sizes, &mut strings))
    }

    /// The bytes of the numbers, of which each element must have `parts`.
    fn encode(&self, scalar: Scalar, parts: usize) -> Result<Vec<u8>> {
        ensure!(self.strings.is_empty(), "expected numbers, not strings");
        match parts {
            1 => ensure!(self.pairs == 0, "expected numbers that are not complex"),
            _ => ensure!(self.pairs * 2 == self.numbers.len(), "expected pairs such as `(1, 2)`"),
        }
        let mut bytes = Vec::with_capacity(self.numbers.len() * scalar.bytes());
        for &(start, literal) in &self.numbers {
            scalar.encode(literal, &mut bytes).map_err(|error| error.at(start))?;
        }
        Ok(bytes)
    }
}

/// How elements are stored: each is one or two numbers, of whole bytes with the low one first.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) scalar: Scalar,
    pub(super) parts: usize,
}

impl Layout {
    fn width(self) -> usize {
        self.scalar.bytes() * self.parts
    }

    /// In hex, booleans are packed eight to a byte.
    fn is_packed(self) -> bool {
        self.scalar.bits() == 1 && self.parts == 1
    }

    /// Checks that `bytes` hold one element or all `length`, and gives each boolean a byte.
    fn unpack(self, bytes: Vec<u8>, length: u64) -> Result<Vec<u8>> {
        let needed = match bytes[..] {
            [byte] if self.is_packed() && (matches!(byte, 0 | 0xff) || length == 1) => {
                return Ok(vec![u8::from(byte != 0)]);
            }
            _ if self.is_packed() => length.div_ceil(8),
            _ if bytes.len() == self.width() => return Ok(bytes),
            _ => length.saturating_mul(self.width() as u64),
        };
        ensure!(bytes.len() as u64 == needed, "the type takes {needed} bytes, not {}", bytes.len());
        if !self.is_packed() {
            return Ok(bytes);
        }
        let bits = bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1));
        let mut booleans: Vec<_> = bits.collect();
        if !booleans[length as usize..].contains(&1) {
            booleans.truncate(length as usize);
        }
        Ok(booleans)
    }

    /// The elements as literals, unless there are too many or one has no literal.
    fn list(self, bytes: &[u8], sizes: &[u64]) -> Option<String> {
        let literal = |element: &[u8]| match element.split_at(self.scalar.bytes()) {
            (number, []) => self.scalar.decode(number),
            (real, imaginary) => {
                Some(format!("({},{})", self.scalar.decode(real)?, self.scalar.decode(imaginary)?))
            }
        };
        match bytes.len() / self.width() {
            0 => Some(String::new()),
            1 => literal(bytes),
            count if count.max(sizes.len()) > MOST_LISTED => None,
            _ => {
                let literals: Option<Vec<_>> = bytes.chunks(self.width()).map(literal).collect();
                Some(nested(sizes, &mut literals?.into_iter()))
            }
        }
    }

    fn hex(self, bytes: &[u8]) -> String {
        let pack = |booleans: &[u8]| booleans.iter().rfold(0, |high, &low| high << 1 | low);
        let packed: Option<Vec<u8>> = self.is_packed().then(|| bytes.chunks(8).map(pack).collect());
        format!("\"0x{}\"", hex::encode_upper(packed.as_deref().unwrap_or(bytes)))
    }
}

fn from_hex(string: &[u8]) -> Result<Vec<u8>> {
    match string.strip_prefix(b"0x").map(hex::decode) {
        Some(Ok(bytes)) => Ok(bytes),
        _ => bail!("expected `0x` and pairs of hex digits"),
    }
}

/// The number of elements in a type with these `sizes`.
pub(super) fn length(sizes: &[u64]) -> u64 {
    sizes.iter().fold(1, |length, &size| size.saturating_mul(length))
}

/// `items` in nested lists of these `sizes`.
pub(super) fn nested(sizes: &[u64], items: &mut impl Iterator<Item = String>) -> String {
    let Some((&size, inner)) = sizes.split_first() else { return items.next().unwrap_or_default() };
    let rows: Vec<_> = (0..size).map(|_| nested(inner, items)).collect();
    format!("[{}]", rows.join(", "))
}
