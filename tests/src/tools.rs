//! Running other programs.

use std::process::Command;

/// The standard output of a program that must succeed.
///
/// # Panics
///
/// If it is not installed, or fails.
pub fn output(command: &mut Command) -> Vec<u8> {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; see docs/testing.md"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed: {complaint}");
    output.stdout
}

/// [`output`] as text.
pub fn text(command: &mut Command) -> String {
    String::from_utf8_lossy(&output(command)).into_owned()
}
