//! The numbers of the ids in a text.

use alloc::format;
use alloc::string::String;

use opcodec::text::excerpt;

use super::HashMap;
use super::number::{parse_integer, plain_decimal};
use super::tokens::Tokens;
use crate::Id;
use crate::id_table::IdTable;

pub(super) struct Ids<'t> {
    text: &'t [u8],
    preserves_numbers: bool,
    /// The ids whose names are plain numbers, which need no hashing.
    numbered: IdTable,
    named: HashMap<&'t [u8], u32>,
    /// The numbers that the text preserves. They are only gathered if it has a name too.
    reserved: Option<IdTable>,
    last_given: u32,
    highest: u32,
}

impl<'t> Ids<'t> {
    pub(super) fn new(text: &'t [u8], preserves_numbers: bool) -> Self {
        let (numbered, named, reserved) = Default::default();
        Self { text, preserves_numbers, numbered, named, reserved, last_given: 0, highest: 0 }
    }

    pub(super) fn bound(&self) -> u32 {
        self.highest.max(self.last_given) + 1
    }

    /// The number of the id whose text, after the `%`, is a plain number that is not preserved.
    #[inline(always)]
    pub(super) fn renumbered(&mut self, name: &[u8]) -> Option<u32> {
        if self.preserves_numbers {
            return None;
        }
        let written = Id(plain_decimal(name)?);
        let mut number = self.numbered.get(written);
        if number == 0 {
            self.last_given += 1;
            number = self.last_given;
            self.numbered.set(written, number);
        }
        Some(number)
    }

    /// The number of any other id.
    #[inline]
    pub(super) fn number(&mut self, name: &'t [u8]) -> Result<u32, String> {
        if self.preserves_numbers
            && let Some(number) = own_number(name)
        {
            if number == u32::MAX {
                return Err(format!("no bound lies above the id {number}"));
            }
            self.highest = self.highest.max(number);
            return Ok(number);
        }
        self.named.get(name).copied().map_or_else(|| self.add(name), Ok)
    }

    fn add(&mut self, name: &'t [u8]) -> Result<u32, String> {
        if name.is_empty() || !name.iter().all(|&b| b.is_ascii_alphanumeric() || b == b'_') {
            let name = excerpt(name);
            return Err(format!(
                "`%{name}` is no id, which has letters, digits and `_` after its `%`"
            ));
        }
        self.last_given += 1;
        if self.preserves_numbers {
            let reserved = self.reserved.get_or_insert_with(|| numbers_in(self.text));
            while reserved.get(Id(self.last_given)) != 0 {
                self.last_given += 1;
            }
        }
        self.named.insert(name, self.last_given);
        Ok(self.last_given)
    }
}

#[inline]
fn own_number(name: &[u8]) -> Option<u32> {
    name.first().filter(|first| first.is_ascii_digit())?;
    plain_decimal(name).or_else(|| Some(parse_integer(name, 32, false).ok()? as u32))
}

fn numbers_in(text: &[u8]) -> IdTable {
    let (mut tokens, mut numbers) = (Tokens::new(text), IdTable::default());
    while !tokens.current.is_empty() {
        if let Some(number) = tokens.take().strip_prefix(b"%").and_then(own_number) {
            numbers.set(Id(number), 1);
        }
    }
    numbers
}
