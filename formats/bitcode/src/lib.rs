//! Reads, edits and writes LLVM bitcode from 2.7 to 22 as typed records, without LLVM.
//!
//! | Layer | Start at |
//! |---|---|
//! | Blocks, abbreviations and untyped records, with any magic | [`bitstream`] |
//! | The records of LLVM's IR, one derived enum for each block | [`records`] |
//! | A file as typed records | [`Reader`], [`Writer`] |
//! | A file as text and back, with the feature `text` | `text` |
//! | The bitcode in archives and objects, with the feature `container` | `container` |
//!
//! ```
//! use opcodec_bitcode::records::{ModuleRecord, Record};
//! use opcodec_bitcode::{BlockKind, Dialect, Reader, Writer};
//!
//! let mut writer = Writer::new(Dialect::V5);
//! writer.enter(BlockKind::Module, 3)?;
//! writer.push(ModuleRecord::Version { version: 2 })?;
//! writer.push(ModuleRecord::Triple { text: "x86_64-pc-linux-gnu".into() })?;
//! writer.end()?;
//! let file = writer.finish()?;
//!
//! let mut reader = Reader::new(&file)?;
//! let mut writer = Writer::editing(&reader);
//! while let Some(item) = reader.next()? {
//!     match item.record {
//!         Some(Record::Module(ModuleRecord::Triple { text })) => {
//!             assert_eq!(text, "x86_64-pc-linux-gnu");
//!             writer.replace(&item, ModuleRecord::Triple { text: "wasm32".into() })?;
//!         }
//!         _ => writer.copy(&item)?,
//!     }
//! }
//! assert!(writer.finish()?.len() < file.len());
//! # Ok::<(), opcodec_bitcode::Error>(())
//! ```

#![forbid(unsafe_code)]

pub mod bitstream;
mod block;
#[cfg(feature = "container")]
pub mod container;
mod context;
mod dialect;
mod error;
mod narrow;
mod patch;
mod positions;
mod reader;
pub mod records;
mod symtab;
#[cfg(feature = "text")]
pub mod text;
mod writer;

pub use block::BlockKind;
pub use context::{Context, TypeShape, TypeTable, Types};
pub use dialect::Dialect;
pub use error::Error;
pub use patch::{Note, Patched};
pub use reader::{Item, Reader, SkippedBody};
pub use symtab::{ListedSymbol, SymbolTable, SymtabBlob};
pub use writer::Writer;

/// The first four bytes of a stream of LLVM's IR.
pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";
