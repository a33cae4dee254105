//! What a template needs to know of a field's value before it prints that.

use super::slot::default_number;
use super::{OperandVisitor, Value};
use crate::__private::can_have_default;
use crate::schema::{Field, Kind, Piece, Spelling};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Absent,
    Default,
    Flag(bool),
    Negative { magnitude: u64, bits: u8, spelling: Spelling },
    Value,
}

impl Shown {
    #[inline(always)]
    pub(super) fn of<T: Value>(field: &'static Field, value: &T) -> Self {
        if const { matches!(T::KIND, Kind::Optional(_)) } {
            return if value.visit(&mut IsAbsent) == Err(true) {
                Self::Absent
            } else {
                Self::Value
            };
        }
        if !const { can_have_default(T::KIND) } {
            return Self::Value;
        }
        Self::of_number(field, default_number(value))
    }

    fn of_number(field: &'static Field, number: i128) -> Self {
        match field.kind {
            Kind::Bool => Self::Flag(number != 0),
            _ if field.text_default() == Some(number) => Self::Default,
            Kind::Signed { bits } if number < 0 => {
                let magnitude = number.unsigned_abs() as u64;
                Self::Negative { magnitude, bits: bits as u8, spelling: field.spelling }
            }
            _ => Self::Value,
        }
    }
}

struct IsAbsent;

impl OperandVisitor for IsAbsent {
    type Error = bool;

    #[inline(always)]
    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), bool> {
        Err(value.is_none())
    }
}

/// Whether the first of these pieces of a template is joined to the instruction's name.
#[inline]
pub(crate) fn has_suffixes(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| matches!(piece, Piece::NameEnd))
}
