//! What ties the parts of a file together: bodies, the scopes around them, and tables.

use super::{Class, Field, Kind, Schema, Variant};
use crate::reflect::Value;

/// What a [`Body`](crate::Body) holds.
///
/// ```
/// use opcodec::schema::Kind;
/// use opcodec::{Body, Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op<'a> { Nop, Loop(#[op(size = u8)] Body<'a, Op<'a>>) }
///
/// let Kind::Body(body) = Op::SCHEMA.variants[1].fields[0].kind else { panic!() };
/// assert_eq!((body.set)().name, "Op");
/// ```
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct BodyKind {
    /// Gives its set, which can be the one that holds the body.
    pub set: fn() -> &'static Schema,
    /// The type that its context is made from.
    pub context: Kind,
}

/// What a [`Field`] is to the rest of its file.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum Link {
    /// It is a table. Operands of the type `index` number its entries, from `first` on.
    Table { index: &'static Schema, first: u64 },
    /// Its targets are positions in the field at the index `body`.
    Within { body: u16 },
    /// It names an entry of a table.
    Key,
    /// It is the file's version, which must be from `first` to `last`.
    FileVersion { first: u32, last: u32 },
}

impl Kind {
    pub(crate) const fn recursive<T: Value>() -> Self {
        Self::Recursive(|| T::KIND)
    }

    /// Whether it is a struct that holds a body, other than through a list. Its tables and
    /// definitions are then its own.
    pub(crate) const fn is_scope(self) -> bool {
        let Self::Derived(Schema { class: Class::Group { .. }, variants: [group], .. }) = self
        else {
            return false;
        };
        let mut fields = group.fields;
        while let [field, rest @ ..] = fields {
            let kind = if let Self::Optional(inner) = field.kind { *inner } else { field.kind };
            if matches!(kind, Self::Body(_)) || kind.is_scope() {
                return true;
            }
            fields = rest;
        }
        false
    }

    /// Whether it holds a branch target that is in no side table. A constant cannot look into a
    /// recursive kind, which counts as `if_hidden` says.
    pub(crate) const fn has_branch(self, if_hidden: bool) -> bool {
        let mut variants = match self.innermost() {
            Self::Derived(schema) => schema.variants,
            Self::Recursive(_) => return if_hidden,
            other => return matches!(other, Self::Target(_)),
        };
        while let [Variant { fields, .. }, later @ ..] = variants {
            let mut fields = *fields;
            while let [field, rest @ ..] = fields {
                if field.within().is_none() && field.kind.has_branch(if_hidden) {
                    return true;
                }
                fields = rest;
            }
            variants = later;
        }
        false
    }

    /// Whether it holds a body, or a recursive kind, which could.
    #[cfg(feature = "alloc")]
    pub(crate) const fn may_hold_body(self) -> bool {
        let mut variants = match self.innermost() {
            Self::Derived(schema) => schema.variants,
            other => return matches!(other, Self::Body(_) | Self::Recursive(_)),
        };
        while let [Variant { fields, .. }, later @ ..] = variants {
            let mut fields = *fields;
            while let [field, rest @ ..] = fields {
                if field.kind.may_hold_body() {
                    return true;
                }
                fields = rest;
            }
            variants = later;
        }
        false
    }

    /// The derived type in it, past any list, `Box` or body.
    #[cfg(any(feature = "text", feature = "verify", feature = "reference"))]
    pub(crate) fn schema_within(self) -> Option<&'static Schema> {
        match self.innermost() {
            Self::Derived(schema) => Some(schema),
            Self::Recursive(inner) => inner().schema_within(),
            Self::Body(body) => Some((body.set)()),
            _ => None,
        }
    }

    /// Whether it is the index type `index`.
    #[cfg(feature = "text")]
    #[inline]
    pub(crate) fn is(self, index: &'static Schema) -> bool {
        matches!(self, Self::Derived(schema) if core::ptr::eq(schema, index))
    }
}

impl Schema {
    #[cfg(feature = "alloc")]
    pub(crate) fn is_kept_width(&self) -> bool {
        self.tag == super::Tag::Codec(super::Coding::KeptWidth)
    }
}

impl Field {
    /// The index of the body that it is a side table of.
    #[inline]
    pub(crate) const fn within(&self) -> Option<usize> {
        if let Some(&Link::Within { body }) = self.link { Some(body as usize) } else { None }
    }
}

/// A table, as a scope declares it.
#[cfg(any(feature = "text", feature = "verify"))]
#[derive(Clone, Copy)]
pub(crate) struct TableKind {
    pub(crate) field: &'static Field,
    pub(crate) index: &'static Schema,
    pub(crate) first: u64,
    #[cfg_attr(not(feature = "text"), allow(dead_code, reason = "only text shows entries"))]
    pub(crate) entry: Kind,
}

#[cfg(any(feature = "text", feature = "verify"))]
impl TableKind {
    pub(crate) fn of(field: &'static Field) -> Option<Self> {
        let Some(&Link::Table { index, first }) = field.link else { return None };
        let (Kind::List(&entry) | Kind::Optional(&Kind::List(&entry))) = field.kind else {
            return None;
        };
        let entry = if let Kind::Recursive(inner) = entry { inner() } else { entry };
        Some(Self { field, index, first, entry })
    }

    /// The tables that belong to `scope`, which are those in it and in no scope or table within.
    pub(crate) fn all_in(scope: &'static Schema) -> alloc::vec::Vec<Self> {
        let mut tables = alloc::vec::Vec::new();
        for field in scope.variants.iter().flat_map(|variant| variant.fields) {
            match (Self::of(field), field.kind.innermost()) {
                (Some(table), _) => tables.push(table),
                (_, inner @ Kind::Derived(schema))
                    if schema.frame.is_none() && !inner.is_scope() =>
                {
                    tables.extend(Self::all_in(schema));
                }
                _ => {}
            }
        }
        tables
    }

    /// The index of the field that names an entry.
    #[cfg(feature = "text")]
    pub(crate) fn key(&self) -> Option<(usize, &'static Field)> {
        let Kind::Derived(Schema { variants: [group], .. }) = self.entry else { return None };
        group.fields.iter().enumerate().find(|(_, field)| matches!(field.link, Some(Link::Key)))
    }
}
