//! Files that hold other files, as an archive does.

use std::path::Path;
use std::prelude::rust_2024::*;
use std::{fmt, format};

use anyhow::{Context, Error, Result, anyhow};
use clap::ArgMatches;

use super::{FileFormat, files};
use crate::tools::reference::inert;

/// A file that the command has read. [`FileFormat::each_member`] has an example.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Input<'i> {
    /// Its path, which is `-` for standard input.
    pub path: &'i Path,
    /// All of it.
    pub bytes: &'i [u8],
    /// The subcommand's flags.
    pub flags: &'i ArgMatches,
}

/// What a member of a container holds. [`FileFormat::each_member`] has an example.
#[derive(Debug)]
pub enum Content<'m> {
    /// A file of the format.
    Code(&'m [u8]),
    /// Something else. The command names it in a note.
    Other,
    /// It cannot be read. The command reports that, goes on, and fails in the end.
    Damaged(Error),
}

/// Takes a member's names, one for each container around it and the outermost first, and its content.
pub type Visit<'v> = dyn FnMut(&[String], Content<'_>) -> Result<()> + 'v;

/// A file of some format, alone or in a container. It shows as `a.bin` or as `lib.a(a.bin)`.
/// [`files::for_each`] has an example.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Member<'m> {
    /// The file that it is, or is in.
    pub input: &'m Input<'m>,
    /// Its name in each container, the outermost first.
    pub names: &'m [String],
    /// The member itself.
    pub bytes: &'m [u8],
}

impl fmt::Display for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&files::input_name(self.input.path))?;
        self.names.iter().try_for_each(|name| write!(f, "({})", inert(name)))
    }
}

/// What came of the members of one file.
pub(super) struct Outcomes<R> {
    pub(super) results: Vec<Result<R>>,
    pub(super) notes: Vec<String>,
}

/// Gives `take` each member, or the error that names a damaged one. It returns a note for each
/// member that holds something else.
pub(super) fn walk(
    format: &dyn FileFormat,
    input: &Input<'_>,
    mut take: impl FnMut(Result<&Member<'_>>) -> Result<()>,
) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    format.each_member(input, &mut |names, content| {
        let member = Member { input, names, bytes: &[] };
        match content {
            Content::Code(bytes) => take(Ok(&Member { bytes, ..member })),
            Content::Damaged(error) => take(Err(error.context(member.to_string()))),
            Content::Other => {
                notes.push(format!("note: {member}: skipped, as it holds no {}", format.title()));
                Ok(())
            }
        }
    })?;
    Ok(notes)
}

/// Does `work` on each member. An error names the member.
pub(super) fn work_on_each<R>(
    format: &dyn FileFormat,
    input: &Input<'_>,
    mut work: impl FnMut(&Member<'_>) -> Result<R>,
) -> Result<Outcomes<R>> {
    let mut results = Vec::new();
    let notes = walk(format, input, |member| {
        results.push(member.and_then(|member| work(member).with_context(|| member.to_string())));
        Ok(())
    })?;
    Ok(Outcomes { results, notes })
}

/// Whether any member is in the format. It stops at the first.
pub(super) fn has_code(format: &dyn FileFormat, input: &Input<'_>) -> bool {
    let mut is_found = false;
    let _ = walk(format, input, |member| {
        is_found = member.is_ok();
        if is_found { Err(anyhow!("one is enough")) } else { Ok(()) }
    });
    is_found
}
