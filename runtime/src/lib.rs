//! One enum gives an instruction set its numbering, encoder, decoder, dispatch table and printer.
//!
//! ```
//! use opcodec::{Bytes, Instruction, List, Operand, Sleb};
//!
//! #[derive(Debug, Clone, Copy, PartialEq, Operand)]
//! #[op(prefix = "r")]
//! struct Reg(u8);
//!
//! #[derive(Debug, Clone, Copy, PartialEq, Instruction)]
//! #[op(format = Bytes)]
//! enum Op<'a> {
//!     Return { value: Reg },
//!     Const { dst: Reg, #[op(with = Sleb)] value: i64 },
//!     #[op(code = 0x40)]
//!     Call { callee: u16, #[op(count = u8)] args: List<'a, Reg> },
//! }
//!
//! let program = [
//!     Op::Const { dst: Reg(1), value: -2 },
//!     Op::Call { callee: 7, args: List::new(&[Reg(1)]) },
//! ];
//! let bytes = Op::encode_all(&program)?;
//! assert_eq!(bytes, [1, 1, 0x7e, 0x40, 7, 0, 1, 1]);
//!
//! for (op, text) in Op::decode_all(&bytes).zip(["Const r1, -2", "Call 7, [r1]"]) {
//!     assert_eq!(op?.to_string(), text);
//! }
//! # Ok::<(), opcodec::Error>(())
//! ```
//!
//! | Idea | Answers | Start at |
//! |---|---|---|
//! | Stream | how units are read and written | [`Stream`], [`Reader`], [`Writer`] |
//! | Format | where an instruction's opcode and length are | [`Format`] |
//! | Operand | how one value maps to units | [`derive@Operand`], [`Codec`] |
//! | Context | what earlier instructions taught the reader | [`Context`] |
//!
//! # Features
//!
//! The crate is `no_std`. Without any feature it decodes, prints, and encodes into a fixed buffer.
//! `alloc` adds [`Encoder`], [`Builder`], [`Buffer`], [`Owned`], and `Vec` and `String` operands. `std` (the
//! default) adds [`ReadDecoder`] and [`Encoder::write_to`].
//!
//! The others add no generated code: `text` is the assembler and disassembler, `reflect` reads and
//! changes operands by role, `arbitrary` and `serde` implement those crates' traits for [`Owned`],
//! and `testing` property-tests a set. `verify` is the verifier, `reference` the reference and the
//! lock file, and `command` a whole command line.

#![no_std]
#![forbid(unsafe_code)]
#![warn(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "alloc")]
mod builder;
mod checks;
mod codec;
#[cfg(feature = "command")]
pub mod command;
mod context;
mod decoder;
mod emit;
#[cfg(feature = "alloc")]
mod encoder;
mod error;
#[cfg(any(feature = "text", feature = "verify"))]
mod flow;
mod format;
mod frame;
#[cfg(feature = "text")]
pub mod graph;
mod instruction;
mod interpreter;
#[cfg(feature = "std")]
mod io;
mod list;
mod numbering;
mod pattern;
#[cfg(feature = "reference")]
pub mod reference;
#[cfg(feature = "reflect")]
pub mod reflect;
mod rules;
pub mod schema;
mod set;
mod stream;
mod string;
mod target;
#[cfg(feature = "testing")]
pub mod testing;
#[cfg(feature = "text")]
pub mod text;
mod value;
#[cfg(feature = "verify")]
pub mod verify;

#[cfg(feature = "alloc")]
pub use builder::{Builder, Built};
pub use codec::{
    BitField, Codec, Fixed, IntCodec, Integer, Leb, MinimalLeb, Natural, Operand, PaddedLeb,
    SignedVbr, Sleb, Uleb, Vbr,
};
pub use context::{Context, ElementContext, Version};
pub use decoder::Decoder;
pub use emit::IntoOperand;
#[cfg(feature = "alloc")]
pub use encoder::Encoder;
pub use error::{Error, ErrorKind};
pub use format::{Format, Framing, Header, LengthAndOpcode, Tagged, ToEnd};
pub use instruction::{Dispatch, Instruction, StreamOf, VariantData};
pub use interpreter::{Flow, Interpret, Interpreter, RunError, RunErrorKind};
#[cfg(feature = "std")]
pub use io::ReadDecoder;
pub use list::{List, ListIter};
pub use opcodec_macros::{Instruction, Operand};
pub use set::InstructionSet;
#[cfg(feature = "alloc")]
pub use stream::Buffer;
pub use stream::{
    BigEndian, Bits, ByteOrder, Bytes, LittleEndian, Reader, Stream, Words16, Words32, Words64,
    Writer,
};
pub use string::Str;
pub use target::{
    Abs, AnyTarget, FromEnd, FromLabel, FromStart, FromZero, Label, Origin, Place, Rel, Target,
};
#[cfg(feature = "alloc")]
pub use value::Owned;
pub use value::{OperandVisitor, Reborrow, Scalar, Slot, Value};

/// What generated code calls. It changes with the derives, and is no part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::checks::*;
    pub use crate::codec::composed::*;
    pub use crate::codec::runs::*;
    pub use crate::emit::Emit;
    pub use crate::frame::*;
    pub use crate::interpreter::thread::*;
    pub use crate::numbering::*;
    pub use crate::pattern::*;
    pub use crate::rules::*;
    pub use crate::schema::storage::{Describe, Undescribed};
    pub use crate::value::{Stored, field_at, variant_at};
    pub use core::clone::Clone;
    pub use core::cmp::{Eq, PartialEq};
    pub use core::hash::Hash;
    pub use core::marker::Copy;
    pub use core::option::Option::{self, None, Some};
    pub use core::primitive::{bool, i128, str, u8, u16, u32, u64, usize};
    pub use core::result::Result::{self, Err, Ok};
    pub use core::{fmt, panic};
}
