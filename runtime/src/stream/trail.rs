//! The path to an error in a file.
//!
//! An [`Error`] has no room for a path, so each part that an error leaves adds its step to a record
//! of the thread. Without `std` there is none, and paths are empty.

use core::fmt::Arguments;

use super::{Reader, Stream};
use crate::error::Error;

#[cfg(feature = "std")]
std::thread_local! {
    /// From the inside out. It is `None` while nobody asks for a path.
    static STEPS: core::cell::RefCell<Option<alloc::vec::Vec<alloc::string::String>>> =
        const { core::cell::RefCell::new(None) };
}

/// Notes that an error leaves the part that `step` leads to.
#[cold]
#[inline(never)]
pub(crate) fn leave(step: Arguments<'_>) {
    #[cfg(feature = "std")]
    STEPS
        .with_borrow_mut(|steps| steps.iter_mut().for_each(|it| it.push(alloc::fmt::format(step))));
    #[cfg(not(feature = "std"))]
    let _ = step;
}

/// Adds `step` to the path of an error.
#[inline(always)]
pub fn traced<T>(outcome: Result<T, Error>, step: &'static str) -> Result<T, Error> {
    outcome.inspect_err(|_| leave(format_args!("{step}")))
}

/// Runs `read` on the part at `start`. An error gets `step`, and that place unless it has a nearer one.
#[inline(always)]
pub fn traced_read<'a, T, S: Stream>(
    read: impl FnOnce(&mut Reader<'a, S>) -> Result<T, Error>,
    reader: &mut Reader<'a, S>,
    start: u64,
    step: &'static str,
) -> Result<T, Error> {
    traced(read(reader), step).map_err(|error| reader.place_unplaced(error, start))
}

/// The outcome of `work`, with the path to its error.
#[cfg(feature = "alloc")]
pub(crate) fn follow<T>(
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, (Error, alloc::string::String)> {
    #[cfg(feature = "std")]
    let outer = STEPS.replace(Some(alloc::vec::Vec::new()));
    let outcome = work();
    #[cfg(feature = "std")]
    let path = STEPS.replace(outer).into_iter().flatten().rev().collect();
    #[cfg(not(feature = "std"))]
    let path = alloc::string::String::new();
    outcome.map_err(|error| (error, path))
}
