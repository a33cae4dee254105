//! A list of a file that other operands refer to by index.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use super::composed::Sequence;
use super::{Integer, convert};
use crate::error::Error;
use crate::reflect::{OperandVisitor, Reborrow, Recorder, Value};
use crate::schema::{Kind, Link};
use crate::stream::{Reader, Stored, Stream, Writer};

/// Entries of the type `T`, which operands of the type `Id` number from `FIRST` on.
///
/// It is stored as a `Vec` is, and dereferences to a slice. A listing shows an `Id` as its entry, or as
/// the entry's `key` field. The assembler adds the entries that a text mentions, and the verifier
/// checks each `Id` against the table's length.
///
/// ```
/// use opcodec::{Operand, Table};
///
/// #[derive(Debug, Clone, Copy, PartialEq, Operand)]
/// struct Name(u8);
///
/// let mut names = Table::<Name, &str>::default();
/// let ids = [names.intern("x")?, names.intern("y")?, names.intern("x")?];
/// assert_eq!(ids, [Name(0), Name(1), Name(0)]);
/// assert_eq!((names.get(Name(1)), names.get(Name(2))), (Some(&"y"), None));
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct Table<Id, T, const FIRST: u64 = 0> {
    entries: Vec<T>,
    /// The first place of each value among the first `indexed` entries, by its recording.
    places: BTreeMap<Vec<u8>, usize>,
    indexed: usize,
    id: PhantomData<fn() -> Id>,
}

impl<Id: Integer, T, const FIRST: u64> Table<Id, T, FIRST> {
    /// The entry that `id` stands for.
    pub fn get(&self, id: Id) -> Option<&T> {
        self.entries.get(usize::try_from(id.to_i128() - i128::from(FIRST)).ok()?)
    }

    /// Appends `entry`, even if the table has one like it.
    ///
    /// # Errors
    ///
    /// If an `Id` cannot hold its number. The table is then unchanged.
    pub fn push(&mut self, entry: T) -> Result<Id, Error> {
        Self::id_at(self.entries.len()).inspect(|_| self.entries.push(entry))
    }

    /// The first entry that equals `entry`, which is appended if there is none.
    ///
    /// # Errors
    ///
    /// As [`push`](Self::push).
    pub fn intern(&mut self, entry: T) -> Result<Id, Error>
    where
        T: Value,
    {
        for (place, known) in self.entries.iter().enumerate().skip(self.indexed) {
            self.places.entry(Recorder::of(known)).or_insert(place);
        }
        self.indexed = self.entries.len();
        match self.places.get(&Recorder::of(&entry)) {
            Some(&place) => Self::id_at(place),
            None => self.push(entry),
        }
    }

    fn id_at(place: usize) -> Result<Id, Error> {
        convert(place as i128 + i128::from(FIRST))
    }
}

impl<Id: Value, T, const FIRST: u64> Table<Id, T, FIRST> {
    #[doc(hidden)]
    #[allow(clippy::panic, reason = "it runs at compile time")]
    pub const __LINK: Link = match Id::KIND {
        Kind::Derived(index) if Id::KIND.is_integer() => Link::Table { index, first: FIRST },
        _ => panic!("a table's index needs a type of its own, as in `struct Name(u32)`"),
    };
}

impl<Id, T, const FIRST: u64> From<Vec<T>> for Table<Id, T, FIRST> {
    fn from(entries: Vec<T>) -> Self {
        Self { entries, places: BTreeMap::new(), indexed: 0, id: PhantomData }
    }
}

impl<Id, T, const FIRST: u64> From<Table<Id, T, FIRST>> for Vec<T> {
    fn from(table: Table<Id, T, FIRST>) -> Self {
        table.entries
    }
}

impl<Id, T, const FIRST: u64> Default for Table<Id, T, FIRST> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<Id, T: Clone, const FIRST: u64> Clone for Table<Id, T, FIRST> {
    fn clone(&self) -> Self {
        self.entries.clone().into()
    }
}

impl<Id, T, const FIRST: u64> Deref for Table<Id, T, FIRST> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.entries
    }
}

impl<Id, T, const FIRST: u64> DerefMut for Table<Id, T, FIRST> {
    fn deref_mut(&mut self) -> &mut [T] {
        (self.places, self.indexed) = Default::default();
        &mut self.entries
    }
}

impl<Id, T: PartialEq, const FIRST: u64> PartialEq for Table<Id, T, FIRST> {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl<Id, T: Eq, const FIRST: u64> Eq for Table<Id, T, FIRST> {}

impl<Id, T: fmt::Debug, const FIRST: u64> fmt::Debug for Table<Id, T, FIRST> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.fmt(f)
    }
}

impl<Id, T: Value, const FIRST: u64> Value for Table<Id, T, FIRST> {
    const KIND: Kind = Kind::List(&T::KIND);

    fn visit<V: OperandVisitor>(&self, visitor: &mut V) -> Result<(), V::Error> {
        self.entries.visit(visitor)
    }
}

impl<Id: 'static, T: Reborrow, const FIRST: u64> Reborrow for Table<Id, T, FIRST> {
    type At<'x> = Table<Id, T::At<'x>, FIRST>;

    fn __rebuild<'x>(stored: &mut Stored<'x>) -> Option<Self::At<'x>> {
        Vec::<T>::__rebuild(stored).map(Table::from)
    }
}

impl<'a, Id, T, const FIRST: u64, E, S: Stream, X> Sequence<'a, E, S, X> for Table<Id, T, FIRST>
where
    Vec<T>: Sequence<'a, E, S, X>,
{
    fn read(reader: &mut Reader<'a, S>, count: Option<u64>, each: &X) -> Result<Self, Error> {
        Vec::read(reader, count, each).map(Self::from)
    }

    fn read_until(reader: &mut Reader<'a, S>, end: u8, each: &X) -> Result<Self, Error> {
        Vec::read_until(reader, end, each).map(Self::from)
    }

    fn write_before(&self, writer: &mut Writer<'_, S>, end: u8, each: &X) -> Result<(), Error> {
        self.entries.write_before(writer, end, each)
    }

    fn count(&self) -> u64 {
        self.entries.len() as u64
    }

    fn write(&self, writer: &mut Writer<'_, S>, each: &X) -> Result<(), Error> {
        self.entries.write(writer, each)
    }
}
