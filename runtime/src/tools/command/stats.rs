//! A histogram of instructions.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::format;
use std::io::{self, Write};
use std::prelude::rust_2024::*;

use serde_json::{Map, Value, json};

const BAR_COLUMNS: u64 = 30;

/// What `stats` prints.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The format's name.
    pub format: &'static str,
    /// How often each instruction occurs.
    pub by_name: BTreeMap<String, u64>,
    /// The instructions that are unknown, or hold something that is.
    pub unknown: u64,
    /// What only this format reports.
    pub extra: Map<String, Value>,
}

impl Stats {
    /// Nothing counted yet, in a file of the format with this name.
    pub fn new(format: &'static str) -> Self {
        Self { format, ..Self::default() }
    }

    /// Counts one instruction.
    pub fn count(&mut self, name: &str) {
        match self.by_name.get_mut(name) {
            Some(count) => *count += 1,
            None => drop(self.by_name.insert(name.to_owned(), 1)),
        }
    }

    pub(super) fn see(&mut self, variant: &crate::schema::Variant, is_unknown: bool) {
        self.count(variant.name);
        self.unknown += u64::from(is_unknown);
    }

    /// Adds the counts of one more file, which makes `files`.
    pub(super) fn absorb(&mut self, other: Self, files: u64) {
        self.format = other.format;
        self.unknown += other.unknown;
        self.extra = Map::from_iter([("files".into(), files.into())]);
        for (name, count) in other.by_name {
            *self.by_name.entry(name).or_default() += count;
        }
    }

    fn instructions(&self) -> u64 {
        self.by_name.values().sum()
    }

    pub(super) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut object = self.extra.clone();
        let common = [
            ("format", json!(self.format)),
            ("instructions", json!(self.instructions())),
            ("unknown", json!(self.unknown)),
            ("by_name", json!(self.by_name)),
        ];
        object.extend(common.map(|(key, value)| (key.to_owned(), value)));
        writeln!(out, "{:#}", Value::Object(object))
    }

    pub(super) fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let total = self.instructions();
        let Self { format, unknown, .. } = self;
        writeln!(out, "{format}: {}, {unknown} unknown", counted(total, "instruction"))?;
        let mut rows: Vec<_> = self.by_name.iter().collect();
        rows.sort_by_key(|(_, count)| Reverse(**count));
        let most = rows.first().map_or(1, |(_, count)| **count);
        let name_width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let count_width = most.to_string().len();
        for (name, &count) in rows {
            let share = 100.0 * count as f64 / total as f64;
            let bar = "#".repeat((count * BAR_COLUMNS).div_ceil(most) as usize);
            writeln!(out, "{name:name_width$}  {count:count_width$}  {share:5.1}%  {bar}")?;
        }
        Ok(())
    }
}

/// `1 record`, `2 records`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
