//! The command line of `opcodec`, for any set or kind of file.

mod arguments;
pub mod files;
mod format;
mod stats;
mod tool;

pub use format::{FileFormat, Listing};
pub use stats::{Stats, counted};
pub use tool::{Tool, exit_status};
