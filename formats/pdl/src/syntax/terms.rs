//! The table that keeps each name, attribute and type once.

use std::fmt::{self, Write};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use opcodec::text::FloatFormat;

/// An op name or attribute key of an [`Ir`](crate::Ir).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

/// An attribute of an [`Ir`](crate::Ir). Equal values have equal handles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute(u32);

/// A type of an [`Ir`](crate::Ir). Equal types have equal handles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) Attribute);

impl Attribute {
    pub(crate) const EMPTY_DICTIONARY: Self = Self(0);
    pub(super) const UNIT: Self = Self(1);
}

impl Type {
    pub(super) const NONE: Self = Self(Attribute(2));
    pub(super) const I1: Self = Self(Attribute(3));
    pub(super) const I64: Self = Self(Attribute(4));
    pub(super) const F64: Self = Self(Attribute(5));
    pub(super) const INDEX: Self = Self(Attribute(6));
}

/// What is known of an attribute or type, beyond its text.
#[derive(Debug, Clone)]
pub(crate) enum Shape {
    Type(TypeShape),
    /// Its value, if that fits.
    Integer(Option<i64>),
    String(Box<[u8]>),
    /// The last name of the path.
    Symbol(Box<[u8]>),
    Array(Box<[Attribute]>),
    Dictionary(Box<[(Name, Attribute)]>),
    /// Dense 32-bit integers. A splat has one value for all `length` elements.
    Counts {
        values: Box<[u32]>,
        length: u64,
    },
    /// An affine map or strides, for a memref of this rank.
    Layout {
        rank: usize,
        is_identity: bool,
    },
    /// A location that is not fused.
    Location,
    Fused {
        metadata: Option<Attribute>,
        parts: Box<[Attribute]>,
    },
    Dialect,
    Other,
}

#[derive(Debug, Clone)]
pub(crate) enum TypeShape {
    Scalar(Scalar),
    Complex(Scalar),
    Shaped {
        container: Container,
        /// Nothing unless all are known.
        sizes: Option<Box<[u64]>>,
        element: Type,
    },
    Dialect,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Container {
    Vector,
    Tensor,
    MemRef,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Scalar {
    Integer { bits: u32, sign: Sign },
    Float(&'static FloatFormat),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Sign {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Debug, Clone)]
struct Term {
    shape: Shape,
    ty: Option<Type>,
}

/// All names, attributes and types seen so far. A type is also the attribute that holds it.
#[derive(Debug, Clone)]
pub(crate) struct Terms {
    names: IndexSet<Box<str>, RandomState>,
    terms: IndexMap<Box<str>, Term, RandomState>,
    /// The attributes and types of MLIR's own dialects, by their text without white space. Each keeps
    /// its first spelling.
    pub(super) by_tokens: HashMap<Box<str>, Attribute>,
    /// What the `distinct` attribute with each number holds.
    pub(super) distinct: HashMap<u64, Attribute>,
    /// Whether there is a `distinct` or `dense_resource`, which mean something only in their own file.
    pub(crate) has_file_local: bool,
}

impl Default for Terms {
    fn default() -> Self {
        let (names, terms, by_tokens, distinct) = Default::default();
        let mut all = Self { names, terms, by_tokens, distinct, has_file_local: false };
        all.intern("{}", None, || Shape::Dictionary([].into()));
        all.intern("unit", None, || Shape::Other);
        for word in ["none", "i1", "i64", "f64", "index"] {
            all.keyword_type(word);
        }
        all
    }
}

impl Terms {
    pub(crate) fn name(&mut self, text: &str) -> Name {
        let known = self.names.get_index_of(text);
        Name(known.unwrap_or_else(|| self.names.insert_full(text.into()).0) as u32)
    }

    pub(crate) fn known_name(&self, text: &str) -> Option<Name> {
        self.names.get_index_of(text).map(|index| Name(index as u32))
    }

    pub(crate) fn name_text(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }

    #[inline]
    pub(super) fn known(&self, text: &str) -> Option<Attribute> {
        self.terms.get_index_of(text).map(|index| Attribute(index as u32))
    }

    pub(super) fn intern(
        &mut self,
        text: &str,
        ty: Option<Type>,
        shape: impl FnOnce() -> Shape,
    ) -> Attribute {
        let known = self.terms.get_index_of(text);
        let add = || self.terms.insert_full(text.into(), Term { shape: shape(), ty }).0;
        Attribute(known.unwrap_or_else(add) as u32)
    }

    pub(crate) fn text(&self, attribute: Attribute) -> &str {
        self.terms.get_index(attribute.0 as usize).map_or("", |(text, _)| text)
    }

    #[inline]
    pub(crate) fn shape(&self, attribute: Attribute) -> &Shape {
        &self.terms[attribute.0 as usize].shape
    }

    pub(crate) fn type_of(&self, attribute: Attribute) -> Option<Type> {
        self.terms[attribute.0 as usize].ty
    }

    pub(crate) fn string(&self, attribute: Attribute) -> Option<&str> {
        let Shape::String(bytes) = self.shape(attribute) else { return None };
        str::from_utf8(bytes).ok()
    }

    pub(crate) fn plain_string(&mut self, value: &str) -> Attribute {
        let text = quoted(value.as_bytes()).to_string();
        self.intern(&text, Some(Type::NONE), || Shape::String(value.as_bytes().into()))
    }

    pub(crate) fn array(&self, attribute: Attribute) -> Option<&[Attribute]> {
        let Shape::Array(elements) = self.shape(attribute) else { return None };
        Some(elements)
    }

    /// The values of dense 32-bit integers, and their number. A splat has one value for all.
    pub(crate) fn counts(&self, attribute: Attribute) -> Option<(&[u32], u64)> {
        let Shape::Counts { values, length } = self.shape(attribute) else { return None };
        Some((values, *length))
    }

    pub(crate) fn as_type(&self, attribute: Attribute) -> Option<Type> {
        matches!(self.shape(attribute), Shape::Type(_)).then_some(Type(attribute))
    }

    /// The entries of a dictionary. Any other attribute has none.
    #[inline]
    pub(crate) fn entries(&self, dictionary: Attribute) -> &[(Name, Attribute)] {
        match self.shape(dictionary) {
            Shape::Dictionary(entries) => entries,
            _ => &[],
        }
    }

    #[inline]
    pub(crate) fn look_up(&self, dictionary: Attribute, key: Name) -> Option<Attribute> {
        if dictionary == Attribute::EMPTY_DICTIONARY {
            return None;
        }
        self.entries(dictionary).iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// The dictionary of `entries`. Of several with one key, the first counts.
    pub(crate) fn dictionary(&mut self, entries: &mut Vec<(Name, Attribute)>) -> Attribute {
        if entries.is_empty() {
            return Attribute::EMPTY_DICTIONARY;
        }
        entries.sort_by_key(|entry| self.name_text(entry.0));
        entries.dedup_by_key(|entry| entry.0);
        let mut text = String::with_capacity(64);
        for &(key, value) in &*entries {
            text.push_str(if text.is_empty() { "{" } else { ", " });
            push_identifier(&mut text, self.name_text(key).as_bytes());
            if value != Attribute::UNIT {
                text.extend([" = ", self.text(value)]);
            }
        }
        text.push('}');
        self.intern(&text, None, || Shape::Dictionary(entries[..].into()))
    }

    /// The text of an array element or a memory space, where MLIR omits `: i64` and `: f64`.
    pub(super) fn short_text(&self, attribute: Attribute) -> &str {
        let text = self.text(attribute);
        let is_decimal =
            text.starts_with(|c| matches!(c, '-' | '0'..='9')) && !text.starts_with("0x");
        let short = text.strip_suffix(" : i64").or_else(|| text.strip_suffix(" : f64"));
        short.filter(|_| is_decimal).unwrap_or(text)
    }
}

/// Bytes as a string literal, in which all but printable ASCII is escaped.
pub(crate) fn quoted(bytes: &[u8]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'\\' => f.write_str("\\\\")?,
                b' '..=b'~' if byte != b'"' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    })
}

pub(super) fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

/// Appends a key or symbol, in quotes if it needs them.
pub(super) fn push_identifier(text: &mut String, name: &[u8]) {
    let starts_well =
        name.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_');
    if starts_well && name.iter().copied().all(is_identifier_byte) {
        text.extend(name.iter().copied().map(char::from));
    } else {
        text.push_str(&quoted(name).to_string());
    }
}
