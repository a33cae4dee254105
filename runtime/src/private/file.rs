//! What generated code calls for a file's header, and for the fields that versions differ in.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::{Error, ErrorKind};
use crate::operand::{Integer, convert};
use crate::reflect::Value;
use crate::schema::Kind;
use crate::set::Version;
use crate::stream::{Reader, Stream};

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
pub fn file_version(stored: &impl Integer, first: u32, last: u32) -> Result<Version, Error> {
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
    Err(ErrorKind::NotInVersion { version }.into())
}

/// The kind of a `T` that is inside a type which `T` can hold.
pub const fn recursive<T: Value>() -> Kind {
    Kind::recursive::<T>()
}
