//! Running other programs.

use std::path::PathBuf;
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

/// A command that runs one of the project's examples, which is built first.
///
/// # Panics
///
/// If it does not build.
pub fn example(name: &str) -> Command {
    Command::new(built("--example", name, "dev"))
}

/// The program of an example that is built for speed.
///
/// # Panics
///
/// If it does not build.
pub fn release_example(name: &str) -> PathBuf {
    built("--example", name, "release")
}

/// The program `opcodec`, built for speed.
///
/// # Panics
///
/// If it does not build.
pub fn release_command() -> PathBuf {
    built("--bin", "opcodec", "release")
}

fn built(sort: &str, name: &str, profile: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--workspace", "--message-format=json", "--profile", profile, sort, name]);
    let messages = text(cargo.current_dir(env!("CARGO_MANIFEST_DIR")));
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        Some(message["executable"].as_str()?.to_owned())
    };
    messages.lines().find_map(executable).expect("cargo names the program").into()
}
