//! The text of a lock file. A line says one thing, and its indentation means nothing.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::prelude::rust_2024::*;
use std::str::FromStr;

use super::{Entry, Layout, Lock, LockError, LockedType, Numbers};
use crate::reference::inert;
use crate::reference::layout::Key;

const MAGIC: &str = "opcodec lock ";
const VERSION: &str = "1";
const CLASSES: [&str; 5] = ["set", "nested", "enum", "mask", "group"];
/// The last line, without which a file that was cut short would pass for that of a smaller set.
const END: &str = "end";
/// What a catch-all has for numbers.
const OTHER: &str = "other";

impl Display for Lock {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# The numbers and layouts that stored code relies on. A test keeps this file."
        )?;
        writeln!(f, "{MAGIC}{VERSION}")?;
        for LockedType { class, name, heading, entries, retired } in &self.types {
            writeln!(f, "\n{class} {name}{}{heading}", if heading.is_empty() { "" } else { ": " })?;
            for Entry { name, numbers, fields, notes, .. } in entries {
                match numbers.as_slice() {
                    _ if class == "group" => {}
                    [] => writeln!(f, "  {} = {OTHER}", quoted(name))?,
                    numbers => writeln!(f, "  {} = {}", quoted(name), Numbers::list(numbers))?,
                }
                for (name, Layout { before, derived, after }) in fields {
                    let (mark, derived) = derived.as_deref().map_or(("", ""), |name| ("@", name));
                    writeln!(f, "    {}: {before}{mark}{derived}{after}", quoted(name))?;
                }
                notes.iter().try_for_each(|note| writeln!(f, "    ({note})"))?;
            }
            for Entry { name, numbers, .. } in retired {
                writeln!(f, "  {} was {}", quoted(name), Numbers::list(numbers))?;
            }
        }
        writeln!(f, "\n{END}")
    }
}

fn is_plain(character: char) -> bool {
    character.is_alphanumeric() || "_.-/".contains(character)
}

fn quoted(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(is_plain) && !CLASSES.contains(&name);
    if is_plain { name.into() } else { serde_json::Value::from(name).to_string() }
}

/// The name that `text` starts with, and what follows it.
fn split_name(text: &str) -> Option<(String, &str)> {
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter();
        return Some((strings.next()?.ok()?, text.get(strings.byte_offset()..)?));
    }
    let (name, rest) = text.split_at(text.find(|c| !is_plain(c)).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (name.into(), rest))
}

pub(super) fn parse(text: &str) -> Result<Lock, LockError> {
    let fail = |line, reason| Err(LockError::Unreadable { line, reason });
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let (mut last, first) = lines.next().unwrap_or((1, ""));
    match first.strip_prefix(MAGIC) {
        Some(VERSION) => {}
        Some(_) => return fail(last, "this version of the lock file needs a newer opcodec"),
        None => return fail(last, "a lock file starts with `opcodec lock 1`"),
    }
    let (mut lock, mut uses) = (Lock { types: Vec::new() }, Vec::new());
    loop {
        let Some((number, line)) = lines.next() else {
            return fail(last, "the file stops here, without `end`");
        };
        last = number;
        if line == END {
            break;
        } else if line.starts_with("<<<<<<<") {
            return fail(number, "a merge has left a conflict here");
        } else if lock.add_line(line, |name| uses.push((number, name))).is_none() {
            return fail(number, "this is no type, variant or operand");
        }
    }
    let names: HashSet<_> = lock.types.iter().map(|each| &each.name).collect();
    if let Some((number, _)) = lines.next() {
        fail(number, "the file goes on after `end`")
    } else if let Some((number, _)) = uses.iter().find(|(_, name)| !names.contains(name)) {
        fail(*number, "the file does not describe this operand's type")
    } else {
        Ok(lock)
    }
}

impl Lock {
    fn add_line(&mut self, line: &str, mut uses: impl FnMut(String)) -> Option<()> {
        if let Some(note) = line.strip_prefix('(') {
            self.types.last_mut()?.entries.last_mut()?.notes.push(inert(note.strip_suffix(')')?));
            return Some(());
        }
        let (name, rest) = split_name(line)?;
        if !line.starts_with('"') && CLASSES.contains(&name.as_str()) {
            let entries = Vec::from_iter((name == "group").then(Entry::default));
            let (class, (name, rest)) = (name, split_name(rest.trim_start())?);
            let heading =
                inert(if rest.is_empty() { rest } else { rest.strip_prefix(':')?.trim() });
            self.types.push(LockedType { class, name, heading, entries, retired: Vec::new() });
            return Some(());
        }
        let (owner, rest) = (self.types.last_mut()?, rest.trim_start());
        if let Some(layout) = rest.strip_prefix(':') {
            let layout = parse_layout(&inert(layout.trim()))?;
            layout.derived.iter().cloned().for_each(&mut uses);
            owner.entries.last_mut()?.fields.push((name, layout));
            return Some(());
        }
        let (list, numbers) = match rest.strip_prefix('=') {
            Some(numbers) => (&mut owner.entries, numbers.trim()),
            None => (&mut owner.retired, rest.strip_prefix("was")?.trim()),
        };
        let numbers = numbers.split(';').filter(|_| numbers != OTHER).map(parse_numbers);
        list.push(Entry { name, numbers: numbers.collect::<Option<_>>()?, ..Entry::default() });
        Some(())
    }
}

/// An `@` after the first comma is part of an expression.
fn parse_layout(text: &str) -> Option<Layout> {
    let Some((before, rest)) = text.split_once('@').filter(|(before, _)| !before.contains(','))
    else {
        return Some(Layout { before: text.into(), ..Layout::default() });
    };
    let (name, after) = split_name(rest)?;
    Some(Layout { before: before.into(), derived: Some(name), after: after.into() })
}

fn parse_numbers(text: &str) -> Option<Numbers> {
    let (codes, versions) = text.trim().split_once(" in versions ").unwrap_or((text.trim(), "0.."));
    let versions = match versions.strip_suffix("..") {
        Some(since) => [since.parse().ok()?, u32::MAX],
        None => parse_range(versions)?,
    };
    let key = match codes.strip_prefix('`') {
        Some(pattern) => Key::Pattern(pattern.strip_suffix('`')?.into()),
        None => Key::Codes(parse_range(codes)?),
    };
    Some(Numbers { key, versions })
}

fn parse_range<N: FromStr + Ord>(text: &str) -> Option<[N; 2]> {
    let (first, last) = text.split_once("..=").unwrap_or((text, text));
    Some([first.parse().ok()?, last.parse().ok()?]).filter(|ends| ends.is_sorted())
}
