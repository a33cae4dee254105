//! Names in the string table, spelled `"main" at 4`.
//!
//! The text counts, and the offset only says where it was. So renaming needs no arithmetic.

use std::collections::HashMap;

use opcodec::text::{Cursor, Dialect, Mistake, Printer};
use opcodec::{Slot, Str};

use crate::records::StrtabRef;

/// The two fields of a [`StrtabRef`].
const SIZE: &str = "name_size";
const OFFSET: &str = "name_offset";

/// Names can overlap, so only this bounds the text that they make.
const NAME_BYTES_PER_FILE_BYTE: usize = 64;

#[derive(Debug)]
pub(super) struct NamePrinter<'a> {
    pub(super) table: &'a [u8],
    budget: usize,
    /// A name's size, and where that is in the text.
    size: (u32, usize),
}

impl<'a> NamePrinter<'a> {
    pub(super) fn new(file_bytes: usize) -> Self {
        Self {
            table: &[],
            budget: file_bytes.saturating_mul(NAME_BYTES_PER_FILE_BYTE),
            size: (0, 0),
        }
    }

    /// The name, unless it is outside the table.
    pub(super) fn look_up(&mut self, name: StrtabRef) -> Option<Str<'a>> {
        let name = name.get(self.table)?;
        self.budget = self.budget.checked_sub(name.len())?;
        Some(Str::new(name))
    }

    /// Puts the name in place of its size.
    #[inline(never)]
    fn spell(&mut self, offset: u32, text: &mut String) {
        if let Some(name) = self.look_up(StrtabRef { offset, size: self.size.0 }) {
            text.truncate(self.size.1);
            Printer::default().print(&name, &mut (), text);
            text.push_str(" at ");
        }
    }
}

impl Dialect for NamePrinter<'_> {
    #[inline]
    fn print(&mut self, slot: Slot, number: i128, text: &mut String) -> bool {
        if slot.field.name == SIZE {
            self.size = (number as u32, text.len());
        } else if slot.field.name == OFFSET {
            self.spell(number as u32, text);
        }
        false
    }
}

#[derive(Default)]
pub(super) struct NameParser {
    /// The next string table of the listing, and then the names that it lacks.
    pub(super) table: Vec<u8>,
    added: HashMap<Vec<u8>, usize>,
    name: Option<Vec<u8>>,
}

impl NameParser {
    pub(super) fn new(table: Vec<u8>) -> Self {
        Self { table, ..Self::default() }
    }

    pub(super) fn has_added(&self) -> bool {
        !self.added.is_empty()
    }

    fn offset_of(&mut self, name: Vec<u8>, stated: usize) -> usize {
        if self.table.get(stated..).is_some_and(|rest| rest.starts_with(&name)) {
            return stated;
        }
        *self.added.entry(name).or_insert_with_key(|name| {
            self.table.extend(name);
            self.table.len() - name.len()
        })
    }
}

impl Dialect for NameParser {
    fn parse(&mut self, slot: Slot, cursor: &mut Cursor<'_>) -> Result<Option<i128>, Mistake> {
        if slot.field.name == SIZE {
            self.name = cursor.rest().starts_with(b"\"").then(|| cursor.string()).transpose()?;
            return Ok(self.name.as_ref().map(|name| name.len() as i128));
        }
        let Some(name) = self.name.take_if(|_| slot.field.name == OFFSET) else { return Ok(None) };
        let stated = super::tokens::number(cursor)?;
        Ok(Some(self.offset_of(name, stated) as i128))
    }
}
