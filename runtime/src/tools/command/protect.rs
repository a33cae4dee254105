//! Outputs that would destroy something: an input, or the first file of a pattern after `-o`.

use std::fs::File;
use std::io;
use std::path::Path;
use std::prelude::rust_2024::*;

use anyhow::{Result, bail, ensure};
use same_file::Handle;

use super::FileFormat;
use super::files::{self, is_standard};
use super::inputs::Formats;
use super::terminal::is_text;

/// Refuses a text's `output` if it is an input, or a binary of a known format.
pub(super) fn from_text<'p>(
    formats: &Formats<'_>,
    inputs: impl IntoIterator<Item = &'p Path>,
    output: &Path,
) -> Result<()> {
    ensure_no_input(inputs, output)?;
    let Some(start) = start_of(output) else { return Ok(()) };
    let is_binary = !is_text(&start);
    // Raw code has no magic, so any file passes for it, an earlier listing too.
    let format = formats.find(|it| it.has_magic(&start) && (is_binary || !it.has_magic(&[])));
    let what = match format {
        _ if let Some((_, container)) = formats.container(&start) => container,
        Some(format) => format.title(),
        None if is_binary && (formats.advice)(output, &start).is_some() => "a binary",
        None => return Ok(()),
    };
    bail!("{}: it holds {what}, which text does not replace; {NEXT_STEP}", files::name(output))
}

/// Refuses a binary's `output` if it is the input, or another source like it.
pub(super) fn from_binary(input: &Path, output: &Path) -> Result<()> {
    ensure_no_input([input], output)?;
    let is_named_alike = input.extension().is_some() && input.extension() == output.extension();
    ensure!(
        !(is_named_alike && start_of(output).is_some_and(|start| is_text(&start))),
        "{}: it holds text like the input, which a binary does not replace; {NEXT_STEP}",
        files::name(output)
    );
    Ok(())
}

/// Refuses an `output` that is a container, since all else in it would be lost.
pub(super) fn from_bare_file(format: &dyn FileFormat, output: &Path) -> Result<()> {
    let Some(what) = start_of(output).and_then(|start| format.container(&start)) else {
        return Ok(());
    };
    let (name, title) = (files::name(output), format.title());
    bail!("{name}: it is {what}, which bare {title} does not replace; name another file after -o")
}

const NEXT_STEP: &str = "name another file after -o, or remove this one first";

pub(super) fn ensure_no_input<'p>(
    inputs: impl IntoIterator<Item = &'p Path>,
    output: &Path,
) -> Result<()> {
    let Some(written) = identity(output, Handle::stdout) else { return Ok(()) };
    for input in inputs {
        ensure!(
            identity(input, Handle::stdin).as_ref() != Some(&written),
            "{}: it is the output too, and would be lost; name another file after -o",
            files::input_name(input)
        );
    }
    Ok(())
}

/// What all names of a regular file share. A terminal or a device can be both input and output.
fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    if is_standard(path) {
        standard().ok().filter(|it| it.as_file().metadata().is_ok_and(|it| it.is_file()))
    } else if path.is_file() {
        Handle::from_path(path).ok()
    } else {
        None
    }
}

/// The first bytes of an output that has something to lose.
fn start_of(output: &Path) -> Option<Vec<u8>> {
    if is_standard(output) || !output.is_file() {
        return None;
    }
    File::open(output).and_then(files::read_start).ok().filter(|start| !start.is_empty())
}
