//! A word for each id, in memory that grows with the ids that are really there.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::Id;

/// Ids below this are always kept in the array.
const DENSE_IDS: usize = 1 << 16;
/// How much further the array may reach for each id that is set.
const DENSE_IDS_PER_ENTRY: usize = 16;
/// The array's first size, which most shaders never outgrow.
const FIRST_LENGTH: usize = 512;

/// An id that was never set has the word 0.
#[derive(Debug, Clone, Default)]
pub(crate) struct IdTable {
    dense: Vec<u32>,
    /// Ids past the end of `dense` that are too far apart for an array.
    sparse: BTreeMap<u32, u32>,
    entries: usize,
}

impl IdTable {
    /// With room for the ids below `bound`.
    pub(crate) fn for_ids(bound: u32) -> Self {
        Self { dense: alloc::vec![0; bound as usize], ..Self::default() }
    }

    #[inline]
    pub(crate) fn get(&self, id: Id) -> u32 {
        match self.dense.get(id.0 as usize) {
            Some(&word) => word,
            None => self.get_far(id),
        }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, id: Id, word: u32) {
        self.entries += 1;
        match self.dense.get_mut(id.0 as usize) {
            Some(slot) => *slot = word,
            None => self.set_far(id, word),
        }
    }

    #[cold]
    fn get_far(&self, id: Id) -> u32 {
        self.sparse.get(&id.0).copied().unwrap_or(0)
    }

    #[cold]
    fn set_far(&mut self, id: Id, word: u32) {
        let reach = self.entries.saturating_mul(DENSE_IDS_PER_ENTRY).saturating_add(DENSE_IDS);
        if id.0 as usize >= reach {
            self.sparse.insert(id.0, word);
            return;
        }
        self.dense.resize((id.0 as usize + 1).next_power_of_two().max(FIRST_LENGTH), 0);
        while let Some(nearest) = self.sparse.first_entry()
            && let Some(slot) = self.dense.get_mut(*nearest.key() as usize)
        {
            *slot = nearest.remove();
        }
        self.dense[id.0 as usize] = word;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_id_takes_no_array() {
        let mut table = IdTable::default();
        table.set(Id(u32::MAX), 7);
        assert_eq!((table.get(Id(u32::MAX)), table.get(Id(5)), table.dense.len()), (7, 0, 0));
    }

    #[test]
    fn ids_that_double_do_not_double_the_array() {
        let mut table = IdTable::default();
        (0..32).for_each(|power| table.set(Id(1 << power), power));
        assert_eq!(table.dense.len(), 2 * DENSE_IDS);
        assert!((0..32).all(|power| table.get(Id(1 << power)) == power));
    }

    #[test]
    fn a_far_id_moves_into_the_array_when_that_reaches_it() {
        let mut table = IdTable::default();
        table.set(Id(100_000), 7);
        (0..70_000).for_each(|id| table.set(Id(id), 1));
        assert_eq!((table.get(Id(100_000)), table.sparse.len()), (7, 0));
    }
}
