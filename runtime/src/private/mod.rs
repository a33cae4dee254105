//! What generated code calls. It changes with the derives, and is no part of the public API.

mod checks;
mod constants;
mod describe;
mod field_types;
mod file;
mod frame;
mod message;
mod numbering;
mod pattern;
mod rules;
mod runs;
mod spelled;

pub use core::clone::Clone;
pub use core::cmp::{Eq, PartialEq};
pub use core::default::Default;
pub use core::hash::Hash;
pub use core::hint::cold_path;
pub use core::marker::Copy;
pub use core::ops::FnMut;
pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, i128, str, u8, u16, u32, u64, usize};
pub use core::result::Result::{self, Err, Ok};
pub use core::{fmt, panic};

pub use self::checks::*;
pub use self::constants::*;
pub use self::describe::*;
pub use self::field_types::*;
pub use self::file::*;
pub use self::frame::*;
pub use self::message::*;
pub use self::numbering::*;
pub use self::pattern::*;
pub use self::rules::*;
pub use self::runs::*;
pub use self::spelled::*;
#[cfg(feature = "alloc")]
pub use crate::interpreter::prepared::fusion::{End, Then, case_named};
pub use crate::interpreter::thread::*;
pub use crate::operand::composed::*;
pub use crate::operand::framed::*;
pub use crate::operand::{KeepsWidth, Viewed};
pub use crate::schema::{field_at, variant_at};
pub use crate::set::{Access, Emit, Fault, Nested};
pub use crate::stream::Stored;
pub use crate::stream::trail::{traced, traced_read};
