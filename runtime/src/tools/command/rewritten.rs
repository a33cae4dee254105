//! A new file that is made of an old one, or of the one member of a container.

use std::format;
use std::path::Path;
use std::prelude::rust_2024::*;

use anyhow::{Result, bail, ensure};

use super::members::work_on_each;
use super::{FileFormat, Input, Member, files};
use crate::tools::reference::inert;

/// How many members a message names.
const NAMED_MEMBERS: usize = 3;

/// The new file with a note for the user, and the errors of damaged members. Each names its member.
pub(super) struct Rewritten(Vec<Result<(Vec<u8>, Option<String>)>>);

impl Rewritten {
    pub(super) fn of(
        format: &dyn FileFormat,
        input: &Input<'_>,
        job: impl Fn(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let (container, title) = (format.container(input.bytes), format.title());
        if container.is_some() {
            ensure_single(format, input)?;
        }
        let outcomes = work_on_each(format, input, |member| {
            let note = container.map(|what| {
                format!("note: {member}: the output is its {title} alone, and not {what}")
            });
            Ok((job(member.bytes)?, note))
        })?;
        ensure!(!outcomes.results.is_empty(), "it is empty");
        Ok(Self(outcomes.results))
    }

    /// Writes nothing if any member was damaged.
    pub(super) fn write(self, output: &Path) -> Result<()> {
        for (bytes, note) in self.0.into_iter().collect::<Result<Vec<_>>>()? {
            files::write(output, &bytes)?;
            note.iter().for_each(|note| files::report(note));
        }
        Ok(())
    }
}

/// Fails unless at most one member is in the format.
fn ensure_single(format: &dyn FileFormat, input: &Input<'_>) -> Result<()> {
    let name = |member: &Member<'_>| Ok(inert(member.names.last().map_or("", String::as_str)));
    let names = Vec::from_iter(work_on_each(format, input, name)?.results.into_iter().flatten());
    if names.len() > 1 {
        let (count, title) = (names.len(), format.title());
        let first = names.get(..NAMED_MEMBERS).unwrap_or(&names).join(", ");
        let more = if count > NAMED_MEMBERS { ", ..." } else { "" };
        let advice = format.member_advice().map(|it| format!("; {it}")).unwrap_or_default();
        bail!("{count} members hold {title} ({first}{more}), and only one can be written{advice}");
    }
    Ok(())
}
