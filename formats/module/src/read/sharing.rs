//! Lets the bodies that are loaded together share their equal instructions.

use std::hash::BuildHasher;
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use foldhash::fast::FixedState;

use crate::{Access, Call, Instruction, Op};

const CACHE_SIZE: usize = 1024;

/// An instruction in a form that takes no jump to hash or compare.
type Key = (Discriminant<Op>, u64, u64, u64);

#[derive(Debug, Default)]
pub(super) struct Sharing {
    all: Vec<Instruction>,
    /// For each hash, the last instruction that had it. A miss only stores one twice.
    cache: Vec<(Key, u32)>,
}

/// Rare operations have none. The type that a cast, load or `phi` names is that of its result.
#[inline(always)]
fn key(Instruction { op, flags, ty, operand_count }: Instruction) -> Option<Key> {
    let of_access = |Access { alignment, volatile, ordering, scope }| {
        u32::from_le_bytes([alignment.0, volatile.into(), ordering as u8, scope.0])
    };
    let (details, ids) = match op {
        Op::Return | Op::Branch | Op::Unreachable | Op::Select | Op::Phi(_) | Op::FNeg => (0, 0),
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => (0, 0),
        Op::ExtractValue | Op::InsertValue => (0, 0),
        Op::Binary(opcode) => (opcode as u32, 0),
        Op::Compare(predicate) => (predicate as u32, 0),
        Op::Cast { opcode, to: _ } => (opcode as u32, 0),
        Op::Debug(kind) => (kind as u32, 0),
        Op::Load(_, access) | Op::Store(access) => (of_access(access), 0),
        Op::Gep { source, in_range } => (in_range.into(), source.index() as u64),
        Op::Call(Call { function_type, attributes, convention, kind }) => {
            let list = attributes.map_or(0, |id| id.index() as u64 + 1);
            (u32::from(convention.0) << 8 | kind as u32, list << 32 | function_type.index() as u64)
        }
        _ => return None,
    };
    let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let shape = join(operand_count, ty.index() as u32);
    Some((discriminant(&op), shape, join(flags.bits().into(), details), ids))
}

impl Sharing {
    /// The index that the instruction will have in what [`finish`](Self::finish) gives.
    #[inline(always)]
    pub(super) fn add(&mut self, instruction: Instruction) -> u32 {
        let Some(key @ (sort, first, second, third)) = key(instruction) else {
            return self.add_new(instruction, None);
        };
        let hash = FixedState::default().hash_one((sort, first ^ second << 12 ^ third << 16));
        let position = hash as usize % CACHE_SIZE;
        match self.cache.get(position) {
            Some(&(known, index)) if known == key => index,
            _ => self.add_new(instruction, Some((position, key))),
        }
    }

    #[cold]
    fn add_new(&mut self, instruction: Instruction, cached: Option<(usize, Key)>) -> u32 {
        let index = self.all.len() as u32;
        self.all.push(instruction);
        if let Some((position, key)) = cached {
            self.cache.resize(CACHE_SIZE, (key, index));
            self.cache[position] = (key, index);
        }
        index
    }

    /// All that were added. It starts afresh then.
    pub(super) fn finish(&mut self) -> Arc<[Instruction]> {
        self.cache.clear();
        self.all.drain(..).collect()
    }
}
