//! The text of instructions that have been listed before. Compiled code repeats a few very often.

use alloc::boxed::Box;
use core::any::type_name;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::schema::{Coding, Schema, Tag, Variant, reachable};
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::Geometry;

/// With more lines than this all is forgotten, which keeps the table in the processor's cache.
const MOST_LINES: usize = 1 << 13;

/// An instruction of up to eight bytes: those, and its variant with its length.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u64, u32);

impl Key {
    /// That of `op`, which is the first `length` bytes of `code`.
    #[inline(always)]
    pub(super) fn of<'a>(op: &impl Instruction<'a>, code: &[u8], length: usize) -> Option<Self> {
        let spare_bytes = 8usize.checked_sub(length)?;
        let word = match code.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => code.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let own = word.checked_shl(8 * spare_bytes as u32)?;
        Some(Self(own, u32::from(op.__index()) << 8 | length as u32))
    }
}

/// The lines of one set, at one depth of indentation.
pub(super) struct KnownLines {
    set: (*const Schema, &'static str),
    indent: usize,
    /// Whether the same bytes have the same text at every position.
    pub(super) is_usable: bool,
    lines: HashMap<Key, Box<str>, RandomState>,
}

impl KnownLines {
    /// Whether the types leave the text of an instruction to its bytes. A context or a dialect `D` that
    /// has no size has no state.
    pub(super) const fn may_serve<I: InstructionSet, D>() -> bool {
        size_of::<(I::Start, D)>() == 0
            && !StreamOfSet::<I>::PACKED
            && !I::KIND.has_branch(true)
            && !I::KIND.may_hold_body()
    }

    pub(super) fn new<I: InstructionSet>(indent: usize) -> Self {
        let is_usable = !reachable(I::SET).into_iter().any(may_read_position);
        Self { set: (I::SET, type_name::<I>()), indent, is_usable, lines: HashMap::default() }
    }

    /// Sets that differ only in a constant argument can have one schema, so the name counts too.
    pub(super) fn is_for<I: InstructionSet>(&self, indent: usize) -> bool {
        self.indent == indent && self.set == (I::SET, type_name::<I>())
    }

    #[inline(always)]
    pub(super) fn get(&self, key: Key) -> Option<&str> {
        self.lines.get(&key).map(AsRef::as_ref)
    }

    pub(super) fn insert(&mut self, key: Key, line: &str) {
        if self.lines.len() >= MOST_LINES {
            self.lines.clear();
        }
        self.lines.insert(key, line.into());
    }
}

/// Alignment does, and a user's codec can.
fn may_read_position(schema: &Schema) -> bool {
    let in_variant = |variant: &Variant| {
        let mut stored = variant.fields.iter().map(|field| field.storage);
        variant.align > 1
            || stored.any(|it| it.alignment.is_some() || matches!(it.coding, Coding::Custom(_)))
    };
    matches!(schema.tag, Tag::Codec(Coding::Custom(_))) || schema.variants.iter().any(in_variant)
}
