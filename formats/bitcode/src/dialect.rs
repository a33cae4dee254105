//! The dialects of the format, and how to tell them apart.

use crate::bitstream::{Cursor, Entry, Record};

/// The releases of LLVM that give the same meaning to every code.
///
/// Its number is the version that the records' schemas speak of.
///
/// ```
/// use opcodec_bitcode::Dialect;
///
/// assert!(Dialect::V3_0 < Dialect::default());
/// assert_eq!((Dialect::V3_2 as u32, Dialect::V3_2.name()), (32, "3.2-4"));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
#[non_exhaustive]
pub enum Dialect {
    /// 2.7 and older, and Android's API 11 to 13.
    V2_7 = 27,
    /// 2.8 and 2.9, and an older module with no record that says so.
    V2_9 = 29,
    /// 3.0, and Android's API 14 and 15: the new type table.
    V3_0 = 30,
    /// 3.1, and Android's API 16 and up: the new record for function types.
    V3_1 = 31,
    /// 3.2 to 4: relative value ids.
    V3_2 = 32,
    /// 5 to 22: names in a string table.
    #[default]
    V5 = 50,
}

impl Dialect {
    /// Every dialect, oldest first.
    pub const ALL: &[Self] =
        &[Self::V2_7, Self::V2_9, Self::V3_0, Self::V3_1, Self::V3_2, Self::V5];

    /// The releases, for people.
    pub const fn name(self) -> &'static str {
        match self {
            Self::V2_7 => "2.7",
            Self::V2_9 => "2.9",
            Self::V3_0 => "3.0",
            Self::V3_1 => "3.1",
            Self::V3_2 => "3.2-4",
            Self::V5 => "5-22",
        }
    }

    pub(crate) fn of_module_version(version: u64) -> Option<Self> {
        match version {
            0 => None,
            1 => Some(Self::V3_2),
            _ => Some(Self::V5),
        }
    }

    /// Reads ahead in the module that `cursor` has just entered, until a record settles it.
    ///
    /// Damage ends the search. The reader reports it when it gets there.
    pub(crate) fn detect(mut cursor: Cursor<'_>) -> Self {
        let (mut has_old_table, mut has_new_table) = (false, false);
        while cursor.depth() > 0
            && let Ok(Some(entry)) = cursor.next()
        {
            let is_old = has_old_table && !has_new_table;
            match entry {
                Entry::Record(it) if let Some(dialect) = Self::of_record(it, is_old) => {
                    return dialect;
                }
                Entry::Enter(block) if block.id == 17 => has_new_table = true,
                Entry::Enter(block) if block.id == 10 => has_old_table = true,
                _ => {}
            }
        }
        if has_old_table && !has_new_table { Self::V2_9 } else { Self::V3_0 }
    }

    fn of_record(record: Record<'_>, has_old_types: bool) -> Option<Self> {
        match (record.block_id(), record.code(), record.operands()) {
            (8, 1, &[version, ..]) => Self::of_module_version(version),
            (17, 9, _) => Some(Self::V3_0),
            (17, 21, _) => Some(Self::V3_1),
            _ if !has_old_types => None,
            (10, 17, [_, ..]) | (12, 22 | 32, _) | (15, 2 | 3 | 5, _) | (16, 7, _) => {
                Some(Self::V2_7)
            }
            (10, 17, []) | (12, 34 | 35, _) | (15, 8..=10, _) | (16, 11, _) => Some(Self::V2_9),
            _ => None,
        }
    }
}
