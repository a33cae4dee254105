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
//! A whole [`File`] is an operand too, made of [`Body`]s of instructions and [`Table`]s.
//!
//! # Features
//!
//! The crate is `no_std`. Without any feature it decodes, prints, and encodes into a fixed buffer.
//! `alloc` adds [`Encoder`], [`Builder`], [`Buffer`], [`Owned`], [`File`], and operands that own memory. `std` (the
//! default) adds [`ReadDecoder`] and [`Encoder::write_to`].
//!
//! The others add no generated code: `text` is the assembler and disassembler, `reflect` reads and
//! changes operands by role, `arbitrary` and `serde` implement those crates' traits for [`Owned`],
//! and `testing` property-tests a set. `verify` is the verifier, `reference` the reference and the
//! lock file, `floats` the floats that Rust lacks, and `command` a whole command line.

#![no_std]
#![forbid(unsafe_code)]
#![warn(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// In the order of dependence: a module uses those above it, and names only the traits of a later one.
mod error;

mod stream;

pub mod schema;

mod operand;

mod set;

pub mod reflect;

#[cfg(feature = "alloc")]
mod builder;

mod interpreter;

#[cfg(feature = "text")]
pub mod text;

mod tools;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

#[cfg(feature = "alloc")]
pub use builder::{Builder, Built, Edited};
pub use error::{Error, ErrorKind};
pub use interpreter::{
    Emulator, Flow, Handlers, Hook, Interpret, Interpreter, Memory, Next, Replacement, RunError,
    RunErrorKind,
};
#[cfg(feature = "alloc")]
pub use interpreter::{Prepared, Profile, Sequence};
pub use opcodec_macros::{Instruction, Operand, skip_others};
#[cfg(feature = "alloc")]
pub use operand::Table;
pub use operand::composed::Counted;
pub use operand::framed::{Flagged, WithSize};
pub use operand::{
    Abs, AnyTarget, BitField, Codec, Fixed, FromEnd, FromLabel, FromStart, FromZero, IntCodec,
    Integer, IntoOperand, KeptWidth, Label, Leb, List, ListIter, MinimalLeb, Natural, Operand,
    Origin, PaddedLeb, Place, RegisterList, Rel, SignedVbr, Sleb, Str, Target, Uleb, Vbr, View,
    Width,
};
#[cfg(feature = "alloc")]
pub use reflect::owned::Owned;
pub use reflect::reborrow::Reborrow;
pub use reflect::slot::Slot;
pub use reflect::value::{OperandVisitor, Scalar, Value};
#[doc(inline)]
pub use schema::{Conventions, Directive, Framing, NumberStyle};
#[cfg(feature = "std")]
pub use set::ReadDecoder;
pub use set::{
    Body, BodyContext, BodySet, Context, Decoder, Dispatch, Format, Header, Instruction,
    InstructionSet, LengthAndOpcode, Prefixed, StreamOf, Tagged, ToEnd, VariantData, Version,
};
#[cfg(feature = "alloc")]
pub use set::{Encoder, File, FileError};
#[cfg(feature = "alloc")]
pub use stream::Buffer;
pub use stream::{
    BigEndian, Bits, ByteOrder, Bytes, LittleEndian, Reader, Stream, Words16, Words32, Words64,
    Writer,
};
#[cfg(feature = "command")]
pub use tools::command;
#[cfg(feature = "text")]
pub use tools::graph;
#[cfg(feature = "reference")]
pub use tools::reference;
#[cfg(feature = "testing")]
pub use tools::testing;
#[cfg(feature = "verify")]
pub use tools::verify;
