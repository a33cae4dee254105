//! What each subcommand does.

use std::collections::BTreeMap;
use std::format;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;

use anyhow::{Context, Result, bail, ensure};

use super::assembly::{Products, symbols_file};
use super::batch::{LISTINGS_AHEAD, SUMMARIES_AHEAD, conclude, for_each_file};
use super::inputs::{Formats, is_folder};
use super::members::{Outcomes, walk};
use super::output::{Output, write_together};
use super::progress::progress_line;
use super::rewritten::Rewritten;
use super::terminal::Escape;
use super::tool::{is_closed_pipe, missing_argument, tell};
use super::{FileFormat, Input, ListOptions, Member, Stats, files, protect};
use crate::tools::graph::Dot;
use crate::tools::reference::Reference;

pub(super) fn check(
    formats: &Formats<'_>,
    paths: &[PathBuf],
    strict: bool,
    deep: bool,
) -> Result<()> {
    let check = |file: &Path| {
        formats.with_members(file, |format, member| {
            let summary = format.check(member.bytes, strict)?;
            if deep {
                format.verify(member.bytes)?;
            }
            Ok(format!("{member}: ok, {summary}\n"))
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
    let count = |file: &Path| formats.with_members(file, |format, it| format.stats(it.bytes));
    let counted = for_each_file(inputs, activity, SUMMARIES_AHEAD, count, |stats| {
        let (total, files) = totals.entry(stats.format).or_default();
        *files += 1;
        match only_file(paths) {
            Some(_) if *files == 1 => *total = stats,
            _ => total.absorb(stats, *files),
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
    let only = only_file(paths);
    let list = |format: &dyn FileFormat, member: &Member<'_>, out: &mut dyn Write| {
        if only.is_none() || !member.names.is_empty() {
            Escape::when(to_terminal).write(out, |out| Ok(writeln!(out, "; {member}")?))?;
        }
        escape(format).write(out, |out| format.list(member.bytes, &options, out))
    };
    if let Some(file) = only {
        return output.write_unescaped(|out| list_directly(formats, file, activity, list, out));
    }
    let to_text = |file: &Path| {
        formats.with_members(file, |format, member| {
            let mut text = Vec::new();
            list(format, member, &mut text).map(|()| text)
        })
    };
    output.write_unescaped(|out| {
        let print = |text: Vec<u8>| Ok(out.write_all(&text).and_then(|()| out.flush())?);
        for_each_file(inputs, activity, LISTINGS_AHEAD, to_text, print)
    })
}

/// Lists the members of one file straight to `out`, so that no listing is held in memory.
fn list_directly(
    formats: &Formats<'_>,
    file: &Path,
    activity: Option<&'static str>,
    list: impl Fn(&dyn FileFormat, &Member<'_>, &mut dyn Write) -> Result<()>,
    out: &mut dyn Write,
) -> Result<()> {
    let (progress, mut has_failed) = (progress_line(activity, 1), false);
    let notes = formats.with_file(file, |format, input| {
        walk(format, input, |member| {
            let error = match member.map(|member| (member, list(format, member, out))) {
                Ok((_, Ok(()))) => return Ok(()),
                // The output has failed, and the later members would fail in the same way.
                Ok((_, Err(error))) if error.root_cause().is::<io::Error>() => return Err(error),
                Ok((member, Err(error))) => error.context(member.to_string()),
                Err(error) => error,
            };
            has_failed = true;
            let flushed = out.flush();
            progress.suspend(|| tell(&error));
            Ok(flushed?)
        })
    });
    drop(progress);
    let outcome = notes.and_then(|notes| {
        out.flush()?;
        notes.iter().for_each(|note| files::report(note));
        Ok(())
    });
    conclude(outcome, has_failed)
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
    let others = std::cell::RefCell::new(Vec::new());
    let is_wanted = |name: &str| {
        others.borrow_mut().extend(function.map(|_| name.to_owned()));
        function.is_none_or(|function| name == function)
    };
    let Outcomes { results, notes } = with_progress(watched(&[file]).then_some("drawing"), || {
        formats.with_members(file, |format, member| format.graphs(member.bytes, &is_wanted))
    })?;
    let graphs = results.into_iter().collect::<Result<Vec<_>>>()?;
    let graphs = Vec::from_iter(graphs.into_iter().flatten());
    notes.iter().for_each(|note| files::report(note));
    if let Some(function) = function.filter(|_| graphs.is_empty()) {
        bail!("{}: {}", files::input_name(file), no_function(function, &others.into_inner()));
    }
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
    formats.all.iter().try_for_each(|&format| protect::from_bare_file(format, output))?;
    let convert = |format: &dyn FileFormat, input: &Input<'_>| {
        Rewritten::of(format, input, |bytes| format.convert(bytes, input.flags))
    };
    let activity = watched(&[file]).then_some("converting");
    with_progress(activity, || formats.with_file(file, convert))?.write(output)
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
