//! A disassembler and an assembler for any derived set. It needs the feature `text`.
//!
//! ```
//! use opcodec::{Bytes, Instruction, Rel};
//!
//! #[derive(Instruction)]
//! #[op(format = Bytes)]
//! enum Op { Push(u8), JumpIf(Rel<i8>) }
//!
//! let bytes = Op::assemble("again: Push 0x10 ; a comment\n JumpIf again")?;
//! assert_eq!(bytes, [0, 16, 1, 0xfe]);
//! assert_eq!(Op::disassemble(&bytes)?, "L0:\n    Push 16\n    JumpIf L0\n");
//!
//! let mistakes = Op::assemble("Psh 1\nPush 300").unwrap_err();
//! let messages: Vec<_> = mistakes.iter().map(|each| each.message.as_str()).collect();
//! assert_eq!(messages, ["unknown instruction `Psh`; did you mean `Push`?", "300 does not fit in 8 bits"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Listing`], [`assemble`] and [`assemble_file`] work on whole programs and files. A format with a
//! container that no derive describes builds its listing from [`Printer`], [`Parser`], [`Cursor`] and [`Diagnostics`]. One with a syntax of
//! its own starts from [`Scanner`].

mod assembler;
mod caching;
mod cursor;
pub(crate) mod diagnostics;
mod dialect;
mod expression;
#[cfg(feature = "floats")]
mod float;
mod forms;
mod line;
mod listing;
mod names;
mod nesting;
mod numbers;
mod parser;
mod pieces;
mod printer;
mod scalars;
mod scanner;
mod template;

pub use assembler::{Assembled, Assembler, assemble, assemble_file};
pub use caching::CachingPrinter;
pub use cursor::Cursor;
#[cfg(feature = "command")]
pub(crate) use cursor::whole_integer;
pub use diagnostics::{Diagnostic, Diagnostics, Mistake, excerpt};
pub use dialect::Dialect;
#[cfg(feature = "floats")]
pub use float::FloatFormat;
pub use listing::Listing;
pub(crate) use listing::Outline;
pub use names::Names;
pub use parser::Parser;
pub use pieces::{push_decimal, push_spaces};
pub use printer::Printer;
pub use scanner::{Scanner, without_bom};
