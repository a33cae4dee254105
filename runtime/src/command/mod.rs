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
//! For code inside a container, implement [`FileFormat`] and run a [`Tool`].

mod arguments;
pub mod files;
mod format;
mod inputs;
mod jobs;
mod parallel;
mod progress;
mod raw_code;
mod stats;
mod tool;

pub use format::{FileFormat, Listing};
pub use raw_code::RawCode;
pub use stats::{Stats, counted};
pub use tool::Tool;
/// The crates whose types a [`FileFormat`] names.
pub use {anyhow, clap};
