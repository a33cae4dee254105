//! What must hold for any input, by format. A target is one of these functions.

pub mod bitcode;
pub mod files;
pub mod pdl;
pub mod sets;
pub mod spirv;

use std::fmt::Display;

/// The value, or nothing once the error has been shown, which must not fail either.
fn accepted<T>(outcome: Result<T, impl Display>) -> Option<T> {
    outcome.map_err(|error| assert!(!error.to_string().is_empty())).ok()
}

/// The value of a step that must succeed on what `source` shows.
#[track_caller]
fn required<T>(outcome: Result<T, impl Display>, source: &dyn Display) -> T {
    match outcome {
        Ok(value) => value,
        Err(error) => panic!("{error}\nin:\n{source}"),
    }
}
