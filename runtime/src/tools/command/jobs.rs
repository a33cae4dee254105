//! What each subcommand does.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;
use std::{fmt, format};

use anyhow::{Context, Result, ensure};

use super::assembly::{Products, symbols_file};
use super::inputs::{Formats, is_folder};
use super::output::{Output, write_together};
use super::parallel::map_in_order;
use super::progress::progress_line;
use super::terminal::Escape;
use super::tool::{is_closed_pipe, missing_argument, tell};
use super::{FileFormat, ListOptions, Stats, files, protect};
use crate::tools::graph::Dot;
use crate::tools::reference::Reference;

/// How many finished results for each core can wait to be printed. Listings are large, so few do.
const SUMMARIES_AHEAD: usize = 256;
const LISTINGS_AHEAD: usize = 1;

/// A failure whose causes have been printed.
#[derive(Debug)]
pub(super) struct AlreadyTold;

impl fmt::Display for AlreadyTold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("some files are bad")
    }
}

impl core::error::Error for AlreadyTold {}

/// Gives `take` the result of `work` on each input. It goes on after a bad file, but an error of
/// `take` ends the run. The line of progress, if there is one, calls the work `activity`.
fn for_each_file<R: Send>(
    inputs: Vec<Result<PathBuf>>,
    activity: Option<&'static str>,
    ahead: usize,
    work: impl Fn(&Path) -> Result<R> + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let progress = progress_line(activity, inputs.len());
    let mut has_failed = false;
    let report = |result| {
        progress.inc(1);
        progress.suspend(|| match result {
            Ok(done) => take(done),
            Err(error) => {
                has_failed = true;
                tell(&error);
                Ok(())
            }
        })
    };
    match map_in_order(inputs, ahead, |input| work(&input?), report) {
        Err(error) if !has_failed || !is_closed_pipe(&error) => Err(error),
        _ if has_failed => Err(AlreadyTold.into()),
        _ => Ok(()),
    }
}

pub(super) fn check(
    formats: &Formats<'_>,
    paths: &[PathBuf],
    strict: bool,
    deep: bool,
) -> Result<()> {
    let check = |file: &Path| {
        formats.with_file(file, |format, bytes| {
            let summary = format.check(bytes, strict)?;
            if deep {
                format.verify(bytes)?;
            }
            Ok(format!("{}: ok, {summary}\n", files::input_name(file)))
        })
    };
    // The exit status speaks for all the files, even if no one reads the lines any more.
    let print = |line: String| match files::print(|out| Ok(out.write_all(line.as_bytes())?)) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        printed => printed,
    };
    let (inputs, activity) = (formats.expand(paths), watched(paths).then_some("checking"));
    for_each_file(inputs, activity, SUMMARIES_AHEAD, check, print)
}

pub(super) fn stats(formats: &Formats<'_>, paths: &[PathBuf], json: bool) -> Result<()> {
    let mut totals = BTreeMap::<_, (Stats, u64)>::new();
    let (inputs, activity) = (formats.expand(paths), watched(paths).then_some("counting"));
    let count = |file: &Path| formats.with_file(file, |format, bytes| format.stats(bytes));
    let counted = for_each_file(inputs, activity, SUMMARIES_AHEAD, count, |stats| {
        let (total, files) = totals.entry(stats.format).or_default();
        *files += 1;
        match only_file(paths) {
            Some(_) => *total = stats,
            None => total.absorb(stats, *files),
        }
        Ok(())
    });
    let printed = files::print(|out| {
        let write = if json { Stats::write_json } else { Stats::write_table };
        Ok(totals.values().try_for_each(|(total, _)| write(total, out))?)
    });
    counted.and(printed)
}

pub(super) fn dis(
    formats: &Formats<'_>,
    paths: &[PathBuf],
    output: &Path,
    offsets: bool,
) -> Result<()> {
    let inputs = formats.expand(paths);
    let symbols = symbols_file(formats.flags);
    protect::from_text(
        formats,
        inputs.iter().flatten().chain(&symbols).map(PathBuf::as_path),
        output,
    )?;
    // A line of progress would run into a listing on the screen, or in a pager.
    let is_stored = !files::is_standard(output);
    let output = Output::open(output)?;
    let to_terminal = output.is_terminal;
    let activity = (watched(paths) && is_stored && !to_terminal).then_some("listing");
    let options = ListOptions { offsets, to_terminal, flags: formats.flags };
    let escape = |format: &dyn FileFormat| match to_terminal && format.lists_in_color() {
        true => Escape::AllButColors,
        false => Escape::when(to_terminal),
    };
    let list = |file: &Path, out: &mut dyn Write| {
        formats.with_file(file, |format, bytes| {
            escape(format).write(out, |out| format.list(bytes, &options, out))
        })
    };
    if let Some(file) = only_file(paths) {
        return output.write_unescaped(|out| with_progress(activity, || list(file, out)));
    }
    let with_title = |file: &Path| {
        let mut text = Vec::new();
        let title = |out: &mut dyn Write| Ok(writeln!(out, "; {}", files::input_name(file))?);
        Escape::when(to_terminal).write(&mut text, title)?;
        list(file, &mut text)?;
        Ok(text)
    };
    output.write_unescaped(|out| {
        let print = |text: Vec<u8>| Ok(out.write_all(&text).and_then(|()| out.flush())?);
        for_each_file(inputs, activity, LISTINGS_AHEAD, with_title, print)
    })
}

pub(super) fn asm(
    formats: &Formats<'_>,
    file: &Path,
    output: Option<&Path>,
    name: Option<&str>,
) -> Result<()> {
    let (format, products) = with_progress(watched(&[file]).then_some("assembling"), || {
        files::with_bytes(file, |text| {
            let format = formats.of_listing(file, text, name)?;
            Ok((format, format.__products(file, text, formats.flags)?))
        })
    })?;
    let Some(output) = output.or(format.default_output().map(Path::new)) else {
        return Err(missing_argument(&format!("-o OUT is required for {}", format.title())));
    };
    let Products { bytes, included, reports } = products;
    let sources = || [file].into_iter().chain(included.iter().map(PathBuf::as_path));
    protect::from_binary(file, output)
        .and_then(|()| protect::ensure_no_input(sources(), output))?;
    reports.iter().try_for_each(|(path, _)| protect::from_text(formats, sources(), path))?;
    let reports = reports.iter().map(|(path, text)| (path.as_path(), text.as_bytes()));
    write_together(&Vec::from_iter([(output, &bytes[..])].into_iter().chain(reports)))
}

pub(super) fn cfg(
    formats: &Formats<'_>,
    file: &Path,
    output: &Path,
    function: Option<&str>,
) -> Result<()> {
    protect::from_text(formats, [file], output)?;
    let graphs = with_progress(watched(&[file]).then_some("drawing"), || {
        formats.with_file(file, |format, bytes| {
            let Some(function) = function else { return format.graphs(bytes, &|_| true) };
            let others = std::cell::RefCell::new(Vec::new());
            let graphs = format.graphs(bytes, &|name| {
                others.borrow_mut().push(name.to_owned());
                name == function
            })?;
            ensure!(!graphs.is_empty(), no_function(function, &others.into_inner()));
            Ok(graphs)
        })
    })?;
    Output::open(output)?.write_text(|out| Ok(write!(out, "{}", Dot(&graphs))?))
}

fn no_function(function: &str, names: &[String]) -> String {
    let shown = |name: &str| crate::text::excerpt(name.as_bytes());
    let likeness = |name: &&String| (strsim::jaro(&shown(name), &shown(function)) * 1e6) as u32;
    match names.iter().max_by_key(likeness).map(|name| shown(name)) {
        Some(near) => {
            format!("there is no function `{}`; the nearest is `{near}`", shown(function))
        }
        None => "there is no function with a body".into(),
    }
}

pub(super) fn convert(formats: &Formats<'_>, file: &Path, output: &Path) -> Result<()> {
    let bytes = with_progress(watched(&[file]).then_some("converting"), || {
        formats.with_file(file, |format, bytes| format.convert(bytes, formats.flags))
    })?;
    files::write(output, &bytes)
}

pub(super) fn schema(
    formats: &Formats<'_>,
    name: Option<&str>,
    output: &Path,
    json: bool,
    lock: bool,
) -> Result<()> {
    let format = formats.named(name).context("there is no such format")?;
    ensure!(!format.sets().is_empty(), "{} has no schema", format.title());
    let write = match (json, lock) {
        (true, _) => Reference::json,
        (_, true) => Reference::lock,
        _ => Reference::markdown,
    };
    protect::from_text(formats, [], output)?;
    let text = write(&format.reference());
    Output::open(output)?.write_text(|out| Ok(out.write_all(text.as_bytes())?))
}

fn only_file(paths: &[PathBuf]) -> Option<&Path> {
    if let [only] = paths { Some(only.as_path()).filter(|only| !is_folder(only)) } else { None }
}

/// Whether to show progress. It is hidden while someone types the input at a terminal.
fn watched(paths: &[impl AsRef<Path>]) -> bool {
    !(io::stdin().is_terminal() && paths.iter().any(|path| files::is_standard(path.as_ref())))
}

fn with_progress<T>(activity: Option<&'static str>, work: impl FnOnce() -> T) -> T {
    let _progress = progress_line(activity, 1);
    work()
}
