//! The container: nested blocks of records, packed with abbreviations.
//!
//! It knows nothing of LLVM's IR, and takes any magic. To put records of your own on it, derive one
//! enum for a block with `format = RecordFormat`, and declare abbreviations beside the variants.
//!
//! ```
//! use opcodec::{Instruction, Str};
//! use opcodec_bitcode::bitstream::AbbrevOp::{Blob, Fixed, Vbr};
//! use opcodec_bitcode::bitstream::{Abbrevs, Choice, Cursor, Entry, RecordFormat, Writer};
//!
//! #[derive(Debug, PartialEq, Instruction)]
//! #[op(format = RecordFormat, data = Abbrevs)]
//! enum Shape<'a> {
//!     #[op(code = 1, data = Abbrevs(&[&[Fixed(4), Fixed(4)], &[Vbr(8), Vbr(8)]]))]
//!     Point { x: u32, y: u32 },
//!     #[op(data = Abbrevs(&[&[Blob]]))]
//!     Label { #[op(count = u64)] text: Str<'a> },
//! }
//!
//! let shapes = [Shape::Point { x: 3, y: 900 }, Shape::Label { text: "origin".into() }];
//! let mut writer = Writer::new(*b"SHAP");
//! writer.enter(8, 3)?;
//! writer.declare::<Shape>(&())?;
//! for shape in &shapes {
//!     writer.encode(shape, &mut (), Choice::Shortest)?;
//! }
//! writer.end()?;
//! let bytes = writer.finish()?;
//!
//! let mut expected = shapes.iter();
//! let mut cursor = Cursor::new(&bytes)?;
//! while let Some(entry) = cursor.next()? {
//!     if let Entry::Record(record) = entry {
//!         assert_eq!(Some(&record.decode(&mut ())?), expected.next());
//!     }
//! }
//! assert_eq!(expected.len(), 0);
//! # Ok::<(), opcodec_bitcode::Error>(())
//! ```

mod abbrev;
mod cursor;
mod entry;
mod joined;
mod names;
mod pack;
mod quick;
mod scopes;
#[cfg(feature = "text")]
mod stored;
mod totals;
mod typed;
mod unpack;
mod wrapper;
mod writer;

pub use abbrev::{Abbrev, AbbrevOp};
pub use cursor::Cursor;
pub use entry::{Block, Definition, Entry, Record};
pub use names::Names;
#[cfg(feature = "text")]
pub(crate) use names::Table as NameTable;
pub(crate) use pack::Values;
#[cfg(feature = "text")]
pub(crate) use stored::{Meaning, StoredBits};
pub use totals::Totals;
pub(crate) use typed::reader_of;
pub use typed::{Abbrevs, RecordFormat, Words};
pub use wrapper::Wrapper;
pub use writer::{Choice, Writer};

/// The id of the BLOCKINFO block, which holds abbreviations and names for other blocks.
pub const BLOCKINFO: u32 = 0;

/// The abbreviation id of a record that uses no abbreviation.
pub const UNABBREVIATED: u32 = 3;

/// The deepest that blocks can nest. LLVM's IR goes three deep.
pub const MAX_DEPTH: usize = 256;

const END_BLOCK: u64 = 0;
const ENTER_SUBBLOCK: u64 = 1;
const DEFINE_ABBREV: u64 = 2;
const FIRST_ABBREV: u32 = 4;

/// The record of BLOCKINFO that says which block the next abbreviations are for.
const SET_BLOCK_ID: u64 = 1;
