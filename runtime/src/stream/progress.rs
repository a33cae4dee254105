//! How far the lists and strings of an instruction that is still arriving have been read.
//!
//! A streaming decoder starts the instruction again after each read. So that this takes linear time,
//! it *probes*: each list and string goes on where it stopped. The record of that is thread-local,
//! because a field for it in [`Reader`] would slow all other decoding.

use alloc::vec::Vec;
use core::any::type_name;
use core::cell::RefCell;

use super::{Reader, Stream};

/// The part of a list or string that has been read.
#[derive(Clone, Copy)]
pub(crate) struct Scanned {
    /// Its position and its type, which tells a list from its own first element.
    key: (u64, &'static str),
    /// The elements of a list, or the bytes of a string.
    pub(crate) count: u64,
    /// The position after those elements.
    pub(crate) end: u64,
}

#[derive(Default)]
pub(crate) struct Progress {
    /// In the order in which they are met. None is from inside a finished element, so they are few.
    sequences: Vec<Scanned>,
    /// The position that the input must reach before another probe can come further.
    pub(crate) awaited: u64,
}

std::thread_local! {
    static CURRENT: RefCell<Progress> = RefCell::default();
}

impl Progress {
    /// Runs `probe`, whose probing readers use and add to this record.
    pub(crate) fn during<T>(&mut self, probe: impl FnOnce() -> T) -> T {
        CURRENT.with_borrow_mut(|current| core::mem::swap(current, self));
        let outcome = probe();
        CURRENT.with_borrow_mut(|current| core::mem::swap(current, self));
        outcome
    }
}

/// Records that a probe has stopped because it needs `units` more at `reader`.
#[cold]
pub(crate) fn await_units<S: Stream>(reader: Reader<'_, S>, units: u64) {
    if reader.is_probing() {
        CURRENT.with_borrow_mut(|it| it.awaited = reader.position().saturating_add(units));
    }
}

impl Scanned {
    /// The progress of the sequence of `T` that starts at `reader`.
    pub(crate) fn recall<T, S: Stream>(reader: &Reader<'_, S>) -> Self {
        let key = (reader.position(), type_name::<T>());
        CURRENT.with_borrow_mut(|Progress { sequences: all, .. }| {
            all.iter().find(|known| known.key == key).copied().unwrap_or_else(|| {
                let fresh = Self { key, count: 0, end: key.0 };
                all.push(fresh);
                fresh
            })
        })
    }

    /// Records that it has come further, and forgets what was met since.
    pub(crate) fn save(self) {
        CURRENT.with_borrow_mut(|Progress { sequences: all, .. }| {
            all.truncate(all.iter().position(|known| known.key == self.key).unwrap_or(all.len()));
            all.push(self);
        });
    }
}
