//! The command line of `opcodec`, for any set or kind of file. It needs the feature `command`.
//!
//! ```no_run
//! use opcodec::command::RawCode;
//! use opcodec::{Bytes, Instruction};
//!
//! #[derive(Instruction)]
//! #[op(format = Bytes)]
//! enum Op { Halt, Push(u8) }
//!
//! fn main() -> std::process::ExitCode {
//!     RawCode::<Op>::new("vm").main()
//! }
//! ```
//!
//! A derived [`File`](crate::File) has [`WholeFile`]. For any other container, implement [`FileFormat`]
//! and run a [`Tool`].

mod arguments;
mod assembly;
mod batch;
pub mod files;
mod format;
mod inputs;
mod jobs;
mod members;
mod output;
mod parallel;
mod progress;
mod protect;
mod raw_code;
mod rewritten;
mod stats;
mod terminal;
mod tool;
mod whole_file;

pub use format::{FileFormat, ListOptions};
pub use members::{Content, Input, Member, Visit};
pub use raw_code::RawCode;
pub use stats::{Stats, counted};
pub use tool::{Advice, Tool};
pub use whole_file::WholeFile;
/// The crates whose types a [`FileFormat`] names.
pub use {anyhow, clap};
