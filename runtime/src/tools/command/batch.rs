//! Work on many files, which goes on after a bad one.

use std::fmt;
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;

use anyhow::Result;

use super::files;
use super::members::Outcomes;
use super::parallel::map_in_order;
use super::progress::progress_line;
use super::tool::{is_closed_pipe, tell};

/// How many finished results for each core can wait to be printed. Listings are large, so few do.
pub(super) const SUMMARIES_AHEAD: usize = 256;
pub(super) const LISTINGS_AHEAD: usize = 1;

/// A failure whose causes have been printed.
#[derive(Debug)]
pub(super) struct AlreadyTold;

impl fmt::Display for AlreadyTold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("some files are bad")
    }
}

impl core::error::Error for AlreadyTold {}

/// Gives `take` the results of `work` on each input. It goes on after a bad file or member, but an
/// error of `take` ends the run. The line of progress, if there is one, calls the work `activity`.
pub(super) fn for_each_file<R: Send>(
    inputs: Vec<Result<PathBuf>>,
    activity: Option<&'static str>,
    ahead: usize,
    work: impl Fn(&Path) -> Result<Outcomes<R>> + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let progress = progress_line(activity, inputs.len());
    let mut has_failed = false;
    let report = |outcomes: Result<Outcomes<R>>| {
        let Outcomes { results, notes } = outcomes
            .unwrap_or_else(|error| Outcomes { results: [Err(error)].into(), notes: Vec::new() });
        progress.inc(1);
        progress.suspend(|| {
            for result in results {
                has_failed |= result.is_err();
                match result {
                    Ok(done) => take(done)?,
                    Err(error) => tell(&error),
                }
            }
            notes.iter().for_each(|note| files::report(note));
            Ok(())
        })
    };
    let outcome = map_in_order(inputs, ahead, |input| work(&input?), report);
    conclude(outcome, has_failed)
}

/// The outcome of a run in which errors may have been printed. A closed pipe does not hide those.
pub(super) fn conclude(outcome: Result<()>, has_failed: bool) -> Result<()> {
    match outcome {
        Err(error) if !has_failed || !is_closed_pipe(&error) => Err(error),
        _ if has_failed => Err(AlreadyTold.into()),
        _ => Ok(()),
    }
}
