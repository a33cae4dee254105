//! The lock file: a record of the numbers, layouts and meanings that stored code relies on.

mod compare;
mod file;
mod growth;
mod numbers;
mod pattern;
mod released;
mod samples;

use std::path::Path;
use std::prelude::rust_2024::*;
use std::{env, fmt, format, fs, io};

use self::compare::{Outcome, compare};
use self::samples::Shown;
use super::layout::{self, Layout, Numbers, Row};
use super::{Reference, Type};

/// The environment variable that, set to `accept`, records a change that breaks stored code.
const ACCEPT: &str = "OPCODEC_LOCK";

#[derive(Debug, Clone, PartialEq, Eq)]
struct Lock {
    /// Version 1 has no samples, roles, ranks or marks of `then`.
    version: u32,
    /// The last version of the sets that it holds, unless it holds all.
    released: Option<u32>,
    types: Vec<LockedType>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct LockedType {
    /// `set` or `file` for one that the lock is of, or else `nested`, `enum`, `mask` or `group`.
    class: String,
    name: String,
    heading: String,
    /// A group or a file has one, with no name.
    entries: Vec<Entry>,
    /// Numbers that no entry has any more, under the names that they had.
    retired: Vec<Entry>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Entry {
    name: String,
    /// The file does not keep these.
    aliases: &'static [&'static str],
    numbers: Vec<Numbers>,
    fields: Vec<(String, Layout)>,
    notes: Vec<String>,
    has_then: bool,
    rank: i128,
    samples: Vec<Sample>,
}

/// A little stored code that ends in its entry's instruction, or a whole file, as the file spells it.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Sample {
    /// The name of the context that it starts in. That of the default is empty.
    context: String,
    units: String,
    /// What the units decode to.
    meaning: String,
}

impl Lock {
    fn roots(&self) -> impl Iterator<Item = &LockedType> {
        self.types.iter().filter(|each| each.is_root())
    }

    /// What the set or file `root` of the lock `old` has become. A lone one can change its name.
    fn successor(&self, old: &Self, root: &LockedType) -> Option<&LockedType> {
        let is_lone = old.roots().count() == 1 && self.roots().count() == 1;
        self.roots().find(|other| is_lone || other.name == root.name)
    }
}

impl LockedType {
    fn is_root(&self) -> bool {
        matches!(self.class.as_str(), "set" | "file")
    }

    fn is_set(&self) -> bool {
        matches!(self.class.as_str(), "set" | "nested")
    }

    /// Whether it is only its fields, which its one entry has.
    fn is_struct(&self) -> bool {
        matches!(self.class.as_str(), "group" | "file")
    }
}

impl Entry {
    /// The field of `new` that has the name of this one's, or if that name has changed, its place.
    fn successor_of_field(&self, index: usize, new: &Self) -> Option<usize> {
        let find = |entry: &Self, name| entry.fields.iter().position(|(each, _)| each == name);
        let is_renamed =
            || new.fields.get(index).is_some_and(|(name, _)| find(self, name).is_none());
        find(new, &self.fields.get(index)?.0).or_else(|| is_renamed().then_some(index))
    }
}

/// Why a set does not agree with a lock file. [`Reference::update_lock`] has an example.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum LockError {
    /// The text is no lock file that this release can read.
    #[non_exhaustive]
    Unreadable {
        /// The line at fault, from 1.
        line: usize,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// The set has changed in ways that break stored code.
    #[non_exhaustive]
    Broken {
        /// An account of each change.
        changes: Vec<String>,
        /// The lock file that accepts them.
        accepted: String,
    },
}

impl Reference {
    /// The text of a new lock file.
    pub fn lock(&self) -> String {
        let mut lock = self.to_lock();
        samples::complete(self, &mut lock, Shown::new());
        lock.up_to(self.last_held()).to_string()
    }

    /// The lock file `old`, with what has been added to the sets since.
    ///
    /// ```
    /// use opcodec::reference::Reference;
    /// use opcodec::{Bytes, Instruction};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Old { Halt, Push { value: u8 } }
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum New { Halt, Push { value: u16 }, Pop }
    ///
    /// let error = Reference::of::<New>().update_lock(&Reference::of::<Old>().lock()).unwrap_err();
    /// assert_eq!(error.to_string(), "New: `Push`: operand `value` was u8, and is now u16");
    /// ```
    ///
    /// # Errors
    ///
    /// If `old` cannot be read, or a change breaks stored code.
    pub fn update_lock(&self, old: &str) -> Result<String, LockError> {
        let (old, mut new) = (file::parse(old)?, self.to_lock());
        let last_held = self.last_held();
        let in_both = old.released.into_iter().chain(last_held).min();
        let (was, is) = (old.up_to(in_both), new.up_to(in_both));
        let closed = in_both.filter(|_| old.released.is_some() && self.released.is_some());
        let Outcome { mut changes, successors, mut retired } = compare(&was, &is, closed);
        let mut shown = Shown::new();
        let carrier = samples::Carrier::new(self, &old, [&was, &is], !changes.is_empty());
        changes.extend(carrier.carry_over(&successors, &mut new, &mut shown));
        samples::complete(self, &mut new, shown);
        if let Some(released) = old.released.filter(|&released| Some(released) != in_both) {
            changes.push(format!("version {released} was released, and is not any more"));
        }
        for each in &mut new.types {
            each.retired = retired.remove(&each.name).unwrap_or_default();
            if let Some(last) = in_both {
                each.retired.iter_mut().for_each(|entry| entry.end_at(last));
            }
        }
        let accepted = new.up_to(last_held).to_string();
        if changes.is_empty() { Ok(accepted) } else { Err(LockError::Broken { changes, accepted }) }
    }

    /// For a test: holds the sets to the lock file at `path`, which it makes and adds to.
    ///
    /// With `OPCODEC_LOCK=accept` in the environment it records any change. With `CI` set it writes
    /// nothing, and it is a failure if the file is missing or lacks a released version.
    ///
    /// ```
    /// # use opcodec::{Bytes, Instruction, reference::Reference};
    /// # #[derive(Instruction)]
    /// # #[op(format = Bytes)]
    /// # enum Op { Halt }
    /// # let path = std::env::temp_dir().join(format!("op-{}.lock", std::process::id()));
    /// # std::fs::write(&path, Reference::of::<Op>().lock())?;
    /// Reference::of::<Op>().assert_locked(&path);
    /// # std::fs::remove_file(path)?;
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// With an account of each change that breaks stored code, or if the file is unusable.
    #[track_caller]
    #[allow(clippy::panic, reason = "it is an assertion")]
    pub fn assert_locked(&self, path: impl AsRef<Path>) {
        let accept = env::var_os(ACCEPT).is_some_and(|value| value == "accept");
        let on_ci = env::var_os("CI").is_some_and(|value| !value.is_empty() && value != "false");
        if let Err(failure) = self.keep_lock(path.as_ref(), accept, accept || !on_ci) {
            core::panic!("{}: {failure}", path.as_ref().display());
        }
    }

    fn keep_lock(&self, path: &Path, accept: bool, may_write: bool) -> Result<(), String> {
        let old = match fs::read_to_string(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.to_string()),
            old => old.ok(),
        };
        if old.is_none() && !may_write {
            return Err("there is no lock file; run the test outside CI to make it".into());
        }
        let new = match old.as_deref().map_or_else(|| Ok(self.lock()), |old| self.update_lock(old))
        {
            Ok(new) => new,
            Err(LockError::Broken { accepted, .. }) if accept => accepted,
            Err(error @ LockError::Unreadable { .. }) => return Err(error.to_string()),
            Err(changes) => {
                return Err(format!(
                    "these changes break stored code:\n\n{changes}\n\n\
                     If they are meant, run the test once with {ACCEPT}=accept."
                ));
            }
        };
        let released = |text: &str| file::parse(text).ok().and_then(|lock| lock.released);
        if let Some(held) = old.as_deref().and_then(released)
            && !may_write
            && released(&new) != Some(held)
        {
            return Err(format!(
                "the lock file holds no version after {held}; run the test outside CI to add them"
            ));
        }
        if may_write && old.is_none_or(|old| file::parse(&old) != file::parse(&new)) {
            fs::write(path, new).map_err(|error| format!("cannot write the file: {error}"))?;
        }
        Ok(())
    }

    fn to_lock(&self) -> Lock {
        let types = self.types.iter().map(|each| self.locked_type(each)).collect();
        Lock { version: file::VERSION, released: None, types }
    }

    fn locked_type(&self, Type { name, schema, is_root }: &Type) -> LockedType {
        let class = match layout::class(schema) {
            "set" if !is_root => "nested",
            "file" if !is_root => "group",
            class => class,
        };
        let entry = |row: Row| {
            let fields = row.fields.iter().map(|it| (it.name.into(), self.layout(&row, it)));
            let fields = fields.collect();
            let Row { name, aliases, numbers, notes, has_then, rank, .. } = row;
            let unnamed = Entry { fields, notes, ..Entry::default() };
            match class {
                "group" | "file" => unnamed,
                _ => Entry { name: name.into(), aliases, numbers, has_then, rank, ..unnamed },
            }
        };
        LockedType {
            class: class.into(),
            name: name.clone(),
            heading: self.heading(schema),
            entries: layout::rows(schema).into_iter().map(entry).collect(),
            retired: Vec::new(),
        }
    }
}

impl fmt::Display for LockError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable { line, reason } => write!(f, "line {line}: {reason}"),
            Self::Broken { changes, .. } => f.write_str(&changes.join("\n")),
        }
    }
}

/// The same text as `Display`, so that `unwrap` and `main` show it well.
impl fmt::Debug for LockError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for LockError {}
