//! The text of instructions that have been listed before. Compiled code repeats a few very often.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::type_name;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::schema::Schema;
use crate::set::{Instruction, InstructionSet};
use crate::text::assembler::is_rigid;

/// With more lines than this all is forgotten, which keeps the table in the processor's cache.
const MOST_LINES: usize = 1 << 13;
/// The same where the assembler must try each line, which costs more than a miss of that cache.
const MOST_TRIED_LINES: usize = 1 << 16;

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

/// What a listing has learnt of one set, at one depth of indentation.
pub(super) struct KnownSet {
    set: (*const Schema, &'static str),
    indent: usize,
    /// Whether the same bytes have the same text at every position.
    pub(super) is_rigid: bool,
    /// For each variant that has been met, whether its lines must be tried on the assembler.
    pub(super) doubts: Vec<Option<bool>>,
    lines: HashMap<Key, Box<str>, RandomState>,
    most_lines: usize,
}

impl KnownSet {
    /// Whether the types leave the text of an instruction with no target to its bytes. A dialect `D` that
    /// has no size has no state.
    pub(super) const fn may_keep_lines<I: InstructionSet, D>() -> bool {
        size_of::<D>() == 0 && !I::KIND.may_hold_body()
    }

    /// The index of the set `I` among those `known`, to which it is added if it is new.
    pub(super) fn place_of<I: InstructionSet>(known: &mut Vec<Self>, indent: usize) -> usize {
        // Sets that differ only in a constant argument can have one schema, so the name counts too.
        let set = (core::ptr::from_ref(I::SET), type_name::<I>());
        known.iter().position(|it| it.indent == indent && it.set == set).unwrap_or_else(|| {
            let (is_rigid, doubts) = (is_rigid::<I>(), alloc::vec![None; I::SET.variants.len()]);
            let is_tried = I::SET.spellings.is_some() || !I::SET.conventions.is_usual;
            let most_lines = if is_tried { MOST_TRIED_LINES } else { MOST_LINES };
            known.push(Self {
                set,
                indent,
                is_rigid,
                doubts,
                lines: HashMap::default(),
                most_lines,
            });
            known.len() - 1
        })
    }

    #[inline(always)]
    pub(super) fn line(&self, key: Key) -> Option<&str> {
        self.lines.get(&key).map(AsRef::as_ref)
    }

    pub(super) fn keep_line(&mut self, key: Key, line: &str) {
        if self.lines.len() >= self.most_lines {
            self.lines.clear();
        }
        self.lines.insert(key, line.into());
    }
}
