//! A lossless listing of typed records, and its assembler. It needs the feature `text`.
//!
//! ```
//! use opcodec_bitcode::text::{assemble, disassemble};
//!
//! let file = assemble(br#"
//!     bitcode 2 magic b"BC\xc0\xde"
//!     block Module width 3 dialect "5-22" {
//!       Version version: 2
//!       Triple "x86_64-pc-linux-gnu"
//!     }"#)?;
//! let listing = disassemble(&file)?;
//! assert_eq!(assemble(listing.as_bytes())?, file);
//!
//! let shorter = assemble(listing.replace("x86_64-pc-linux-gnu", "wasm32").as_bytes())?;
//! assert!(disassemble(&shorter)?.contains("\n  Triple \"wasm32\"\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembler;
mod given;
mod labels;
mod listing;
mod names;
mod operands;
mod stream;
mod strings;
mod tail;
mod tokens;

pub use assembler::{assemble, assemble_with_notes, is_listing};
pub use listing::{Listing, disassemble};

/// The first word of a listing, and the version of its syntax.
const KEYWORD: &str = "bitcode";
const VERSION: u32 = 2;

/// What stands before a `DebugLocation` that the file has as `DebugLocationAgain`. It is spelled in
/// full so that an edit cannot change the locations of other instructions.
const AGAIN: &str = "again";
