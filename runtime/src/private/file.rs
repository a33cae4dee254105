//! What generated code calls for a file's header, and for the fields that versions differ in.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::{Error, ErrorKind};
use crate::operand::{Integer, convert};
use crate::reflect::Value;
use crate::schema::{Kind, Variant};
use crate::set::{Body, BodySet, Format, InstructionSet, Version};
use crate::stream::{Reader, Stream};

#[diagnostic::on_unimplemented(
    message = "a magic is bytes, and this is a `{Self}`",
    label = "give an array or a slice of `u8`, as `to_le_bytes` does"
)]
pub trait Magic {
    /// The type itself. Of any other type, the compiler then reports nothing more.
    type Bytes;
}

#[diagnostic::do_not_recommend]
impl<const N: usize> Magic for [u8; N] {
    type Bytes = Self;
}

#[diagnostic::do_not_recommend]
impl<const N: usize> Magic for &[u8; N] {
    type Bytes = Self;
}

#[diagnostic::do_not_recommend]
impl Magic for &[u8] {
    type Bytes = Self;
}

pub const fn magic<T: Magic<Bytes = T>>(bytes: &T) -> &T::Bytes {
    bytes
}

pub fn read_magic<S: Stream>(
    reader: &mut Reader<'_, S>,
    magic: &[u8],
    of: &'static str,
) -> Result<(), Error> {
    if !reader.peek_bytes().starts_with(magic) {
        return Err(ErrorKind::WrongMagic { of }.into());
    }
    reader.read_bytes(magic.len() as u64).map(drop)
}

#[inline]
pub fn file_version<T: Integer>(stored: &T, first: u32, last: u32) -> Result<Version, Error> {
    let version: u64 = convert(stored.to_i128())?;
    let known = u32::try_from(version).ok().filter(|version| (first..=last).contains(version));
    Ok(Version(known.ok_or(ErrorKind::UnknownVersion { version, first, last })?))
}

/// A version that lacks a field reads it as its default, so it can store no other value.
#[inline]
pub fn check_default<T: PartialEq>(value: &T, default: T, version: u32) -> Result<(), Error> {
    if *value == default {
        return Ok(());
    }
    #[cfg(feature = "reference")]
    if crate::tools::reference::is_encoding_a_sample() {
        return Ok(());
    }
    Err(ErrorKind::NotDefault { version }.into())
}

/// A `Body`, and the unit of its instructions.
pub trait Code {
    const UNIT_BITS: u32;
}

impl<I: BodySet<C>, C> Code for Body<'_, I, C> {
    const UNIT_BITS: u32 = <<I::Set as InstructionSet>::Frame as Format>::Stream::UNIT_BITS;
}

pub const fn may_have_target(kind: Kind) -> bool {
    kind.has_branch(true)
}

/// It cannot see into a `Box`, so a reader checks this too.
pub const fn holds_body(kind: Kind) -> bool {
    let mut variants = match kind.innermost() {
        Kind::Derived(schema) => schema.variants,
        other => return matches!(other, Kind::Body(_)),
    };
    while let [Variant { fields, .. }, later @ ..] = variants {
        let mut fields = *fields;
        while let [field, rest @ ..] = fields {
            if holds_body(field.kind) {
                return true;
            }
            fields = rest;
        }
        variants = later;
    }
    false
}

/// The kind of a `T` that is inside a type which `T` can hold.
pub const fn recursive<T: Value>() -> Kind {
    Kind::recursive::<T>()
}
