//! The text of a lock file. A line says one thing, and its indentation means nothing.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::prelude::rust_2024::*;
use std::str::FromStr;

use super::{Entry, Layout, Lock, LockError, LockedType, Numbers, Sample};
use crate::tools::reference::inert;
use crate::tools::reference::layout::{BODY, Key};
use crate::tools::reference::name::{self, split_name};
use crate::tools::reference::relation::{NamedLink, StoredIn};

const MAGIC: &str = "opcodec lock ";
pub(super) const VERSION: u32 = 2;
const CLASSES: [&str; 5] = ["set", "nested", "enum", "mask", "group"];
/// What starts a file's line. It came after the other classes, so a name like it is not quoted.
const FILE: &str = "file";
/// What starts the line with the last version of the sets that the lock holds.
const RELEASED: &str = "released ";
/// The last line, without which a file that was cut short would pass for that of a smaller set.
const END: &str = "end";
/// What a catch-all has for numbers.
const OTHER: &str = "other";
const ROLES: [&str; 5] = ["def", "use", "type", "target", "address"];
const THEN: &str = "changes the context";
const RANK: &str = "rank ";

impl Display for Lock {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# What stored code relies on. A test keeps this file.")?;
        writeln!(f, "{MAGIC}{VERSION}")?;
        self.released.iter().try_for_each(|last| writeln!(f, "{RELEASED}{last}"))?;
        for each @ LockedType { class, name, heading, entries, retired } in &self.types {
            writeln!(f, "\n{class} {name}{}{heading}", if heading.is_empty() { "" } else { ": " })?;
            let is_sampled = entries.iter().any(|entry| !entry.samples.is_empty());
            if (class == "set" || self.is_in_body(name)) && !is_sampled {
                writeln!(f, "  # No samples: `Reference::sampled_in` gives this set a context.")?;
            }
            for entry in entries {
                if !each.is_struct() {
                    let numbers = Numbers::list(&entry.numbers);
                    let numbers = if numbers.is_empty() { OTHER } else { &numbers };
                    writeln!(f, "  {} = {numbers}", quoted(&entry.name))?;
                }
                write_details(f, entry)?;
                if (is_sampled || class == FILE) && entry.samples.is_empty() {
                    writeln!(f, "    # No sample: the encoder took none of the operands tried.")?;
                }
            }
            for Entry { name, numbers, .. } in retired {
                writeln!(f, "  {} was {}", quoted(name), Numbers::list(numbers))?;
            }
        }
        writeln!(f, "\n{END}")
    }
}

fn write_details(f: &mut Formatter<'_>, entry: &Entry) -> fmt::Result {
    for (name, layout @ Layout { before, derived, after, role, .. }) in &entry.fields {
        let after = after.clone() + &layout.relations();
        let (mark, derived) = derived.as_deref().map_or(("", ""), |name| ("@", name));
        let (role, space) = role.map_or(("", ""), |role| (role, " "));
        writeln!(f, "    {}: {role}{space}{before}{mark}{derived}{after}", quoted(name))?;
    }
    entry.notes.iter().try_for_each(|note| writeln!(f, "    ({note})"))?;
    if entry.rank != 0 {
        writeln!(f, "    ({RANK}{})", entry.rank)?;
    }
    if entry.has_then {
        writeln!(f, "    ({THEN})")?;
    }
    for Sample { context, units, meaning } in &entry.samples {
        match context.as_str() {
            "" => writeln!(f, "    > {units} = {meaning}")?,
            _ => writeln!(f, "    > in {}: {units} = {meaning}", quoted(context))?,
        }
    }
    Ok(())
}

/// A name that would start a type's line is quoted too.
fn quoted(name: &str) -> String {
    if CLASSES.contains(&name) { name::in_quotes(name) } else { name::spelled(name) }
}

pub(super) fn parse(text: &str) -> Result<Lock, LockError> {
    let fail = |line, reason| Err(LockError::Unreadable { line, reason });
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let (mut last, first) = lines.next().unwrap_or((1, ""));
    let version = match first.strip_prefix(MAGIC).map(str::parse) {
        Some(Ok(version @ 1..=VERSION)) => version,
        Some(_) => return fail(last, "this version of the lock file needs a newer opcodec"),
        None => return fail(last, "a lock file starts with `opcodec lock 2`"),
    };
    let mut lines = lines.peekable();
    let released = lines.peek().and_then(|(_, line)| line.strip_prefix(RELEASED)?.parse().ok());
    lines.next_if(|_| released.is_some());
    let (mut lock, mut uses) = (Lock { version, released, types: Vec::new() }, Vec::new());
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
    fn is_in_body(&self, set: &str) -> bool {
        let mut fields = self.types.iter().flat_map(|it| &it.entries).flat_map(|it| &it.fields);
        fields.any(|(_, it)| it.derived.as_deref() == Some(set) && it.before.ends_with(BODY))
    }

    fn add_line(&mut self, line: &str, uses: impl FnMut(String)) -> Option<()> {
        if let Some(note) = line.strip_prefix('(') {
            let entry = self.types.last_mut()?.entries.last_mut()?;
            let note = note.strip_suffix(')')?;
            match note.strip_prefix(RANK) {
                Some(rank) => entry.rank = rank.parse().ok()?,
                None if note == THEN => entry.has_then = true,
                None => entry.notes.push(inert(note)),
            }
            return Some(());
        }
        if let Some(sample) = line.strip_prefix('>') {
            let set = self.types.last_mut().filter(|each| each.is_root() || each.is_set())?;
            set.entries.last_mut()?.samples.push(parse_sample(sample.trim_start())?);
            return Some(());
        }
        let (name, rest) = split_name(line)?;
        let has_heading =
            || split_name(rest.trim_start()).is_some_and(|(_, it)| it.starts_with(':'));
        let is_file = name == FILE && has_heading();
        if !line.starts_with('"') && (CLASSES.contains(&name.as_str()) || is_file) {
            let entries = Vec::from_iter((name == "group" || is_file).then(Entry::default));
            let (class, (name, rest)) = (name, split_name(rest.trim_start())?);
            let heading =
                inert(if rest.is_empty() { rest } else { rest.strip_prefix(':')?.trim() });
            self.types.push(LockedType { class, name, heading, entries, retired: Vec::new() });
            return Some(());
        }
        let (owner, rest) = (self.types.last_mut()?, rest.trim_start());
        if let Some(layout) = rest.strip_prefix(':') {
            let layout = parse_layout(&inert(layout.trim()))?;
            layout.derived.iter().cloned().for_each(uses);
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

fn parse_sample(text: &str) -> Option<Sample> {
    let (context, rest) = match text.strip_prefix("in ").map(split_name) {
        Some(named) => named.and_then(|(name, rest)| Some((name, rest.strip_prefix(':')?)))?,
        None => (String::new(), text),
    };
    let (units, meaning) = rest.split_once('=')?;
    let is_digits =
        units.chars().all(|it| it.is_ascii_hexdigit() || it.is_whitespace() || it == '?');
    is_digits.then(|| Sample {
        context,
        units: units.trim().into(),
        meaning: meaning.trim().into(),
    })
}

/// An `@` after the first comma is part of an expression.
fn parse_layout(text: &str) -> Option<Layout> {
    let role = ROLES.into_iter().find(|role| text.split(' ').next() == Some(role));
    let text = text.get(role.map_or(0, str::len)..)?.trim_start();
    let (text, stored_in) =
        StoredIn::split_off(text).map_or((text, None), |(text, it)| (text, Some(it)));
    let (text, link) =
        NamedLink::split_off(text).map_or((text, None), |(text, it)| (text, Some(it)));
    let untyped = Layout { link, stored_in, role, ..Layout::default() };
    let Some((before, rest)) = text.split_once('@').filter(|(before, _)| !before.contains(','))
    else {
        return Some(Layout { before: text.into(), ..untyped });
    };
    let (name, after) = split_name(rest)?;
    Some(Layout { before: before.into(), derived: Some(name), after: after.into(), ..untyped })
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
