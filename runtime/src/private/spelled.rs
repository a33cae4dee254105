//! What the code for spellings, pseudo-instructions and default operands calls.

#![allow(missing_docs, reason = "none of this is public API")]

use crate::error::{Error, ErrorKind};
use crate::reflect::Value;
use crate::schema::{Class, Kind};

pub use crate::reflect::slot::default_number;

/// Is shown the spellings that an instruction has, the preferred first.
pub trait SpellingVisitor {
    /// Says whether it has seen enough.
    fn visit<T: Value>(&mut self, spelled: &T, is_optional: bool) -> bool;
}

#[inline]
pub fn spelling_requires(holds: bool, condition: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(ErrorKind::Unmet { condition }.into()) }
}

#[cold]
pub fn no_spelling() -> Error {
    Error::invalid("an operand's type cannot hold its value")
}

pub const fn can_have_default(kind: Kind) -> bool {
    kind.is_integer()
        || matches!(kind, Kind::Bool)
        || matches!(kind, Kind::Derived(schema) if matches!(schema.class, Class::Enum))
}
