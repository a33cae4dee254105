//! Names for values and blocks, such as `%sum`, and the keys and entries of tables.
//!
//! Each can be used before it is defined. So one pass gathers them, and the next has their numbers.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::entries::{Entries, Places};
use super::scopes::{Program, Scope};
use crate::reflect::rewrite::take;
use crate::reflect::spelling::prefix_of;
use crate::schema::{Kind, Role, Schema, TableKind, variant_at};
use crate::stream::Stored;
use crate::text::cursor::is_word_byte;
use crate::text::{Cursor, Mistake, excerpt, names};

/// The address of a type's schema.
type Type = usize;
type ScopePlace = (usize, usize);

fn type_of(schema: &'static Schema) -> Type {
    core::ptr::from_ref(schema).addr()
}

/// What one pass finds.
#[derive(Default)]
pub(super) struct Symbols {
    /// Whether the text has a name, a key, or a table that goes on after a mention.
    pub(super) is_needed: bool,
    /// Each definition of a name, with its scope.
    definitions: Vec<(usize, Type, Vec<u8>)>,
    /// Each number that is written out, with its scope.
    numbers: Vec<(usize, Type, i128)>,
}

#[derive(PartialEq)]
pub(super) struct Numbering {
    names: BTreeMap<(ScopePlace, Type), BTreeMap<Vec<u8>, i128>>,
    /// The place of the first entry with each key, by the key's recording.
    keys: BTreeMap<(ScopePlace, Type), BTreeMap<Vec<u8>, usize>>,
    /// The length and the entries of each table that goes on after a mention.
    tables: BTreeMap<(ScopePlace, Type), (usize, Places)>,
}

impl Numbering {
    pub(super) fn of(program: &Program) -> Self {
        // A form that was tried in vain leaves empty lists.
        let late = program.lists.iter().filter(|list| list.is_late && !list.recordings.is_empty());
        let tables = late.filter_map(|list| {
            Some((program.name_of(list)?, (list.recordings.len(), list.places.clone())))
        });
        Self { names: number_names(program), keys: find_keys(program), tables: tables.collect() }
    }
}

/// Each name gets the lowest free number. A scope that is just inside the outermost, such as a
/// function, has numbers of its own, but for those of the outermost.
fn number_names(program: &Program) -> BTreeMap<(ScopePlace, Type), BTreeMap<Vec<u8>, i128>> {
    let mut pools = Vec::with_capacity(program.scopes.len());
    for (index, scope) in program.scopes.iter().enumerate() {
        let inherited =
            scope.parent.filter(|_| scope.place.1 > 1).and_then(|parent| pools.get(parent));
        pools.push(inherited.copied().unwrap_or(index));
    }
    let pool_of = |scope: usize| pools.get(scope).copied().unwrap_or(0);
    let Symbols { definitions, numbers, .. } = &program.symbols;
    let mut taken: BTreeSet<_> =
        numbers.iter().map(|&(scope, of, number)| (pool_of(scope), of, number)).collect();
    let anywhere: BTreeSet<_> = numbers.iter().map(|&(_, of, number)| (of, number)).collect();
    let (outermost, inner): (Vec<_>, Vec<_>) =
        definitions.iter().partition(|(scope, ..)| *scope == 0);

    let (mut names, mut next) = (BTreeMap::<_, BTreeMap<_, _>>::new(), BTreeMap::new());
    for (scope, of, name) in outermost.into_iter().chain(inner) {
        let (pool, place) =
            (pool_of(*scope), program.scopes.get(*scope).map_or((0, 0), |it| it.place));
        names.entry((place, *of)).or_default().entry(name.clone()).or_insert_with(|| {
            let is_taken = |number| match pool {
                0 => anywhere.contains(&(*of, number)),
                _ => taken.contains(&(pool, *of, number)) || taken.contains(&(0, *of, number)),
            };
            let next = next.entry((pool, *of)).or_insert(0..);
            let number = next.find(|&number| !is_taken(number)).unwrap_or(0);
            taken.insert((pool, *of, number));
            number
        });
    }
    names
}

fn find_keys(program: &Program) -> BTreeMap<(ScopePlace, Type), BTreeMap<Vec<u8>, usize>> {
    let mut keys = BTreeMap::<_, BTreeMap<_, _>>::new();
    for list in &program.lists {
        let Some((table, name)) = list.table.zip(program.name_of(list)) else { continue };
        let entries = list.recordings.iter().enumerate();
        for (place, key) in
            entries.filter_map(|(place, entry)| Some((place, key_in(table, entry)?)))
        {
            keys.entry(name).or_default().entry(key.into()).or_insert(place);
        }
    }
    keys
}

fn key_in(table: TableKind, entry: &[u8]) -> Option<&[u8]> {
    let (Kind::Derived(schema), (index, _)) = (table.entry, table.key()?) else { return None };
    let mut stored = Stored::new(entry);
    stored.unsigned()?;
    variant_at(schema, 0)
        .fields
        .iter()
        .take(index + 1)
        .map(|it| take(it.kind, &mut stored).ok())
        .last()?
}

impl Program {
    /// What a table is known by from one pass to the next.
    fn name_of(&self, list: &Entries) -> Option<(ScopePlace, Type)> {
        Some((self.scopes.get(list.scope)?.place, type_of(list.table?.index)))
    }

    /// The length and the entries that the pass before has found for a table that comes late.
    pub(super) fn whole_table(&self, list: usize) -> Option<&(usize, Places)> {
        self.numbering.as_ref()?.tables.get(&self.name_of(self.lists.get(list)?)?)
    }

    /// Reads a name in the place of a number, for a type whose prefix ends in a sign.
    #[inline]
    pub(in crate::text) fn name(
        &mut self,
        kind: Kind,
        role: Role,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<i128>, Mistake> {
        let prefix = prefix_of(kind).as_bytes();
        let (Kind::Derived(schema), Some(scope)) = (kind, self.scope) else { return Ok(None) };
        if prefix.last().is_none_or(|&last| is_word_byte(last))
            || !cursor.rest().starts_with(prefix)
        {
            return Ok(None);
        }
        let (start, mut ahead, of) = (cursor.token_start(), *cursor, type_of(schema));
        ahead.take(prefix.len());
        if !ahead.touches(|first| is_word_byte(first) && !first.is_ascii_digit()) {
            self.symbols.numbers.extend(ahead.integer().ok().map(|number| (scope, of, number)));
            return Ok(None);
        }
        let name = ahead.word();
        (*cursor, self.symbols.is_needed) = (ahead, true);
        if role == Role::Def {
            self.symbols.definitions.push((scope, of, name.into()));
        }
        let Some(numbering) = &self.numbering else { return Ok(Some(0)) };
        let visible =
            || self.chain().filter_map(|scope: &Scope| numbering.names.get(&(scope.place, of)));
        // The outermost wins, so that a region can assign to a register of the code around it.
        let number = visible().filter_map(|names| names.get(name)).last().copied();
        number.map(Some).ok_or_else(|| {
            let known =
                visible().flat_map(BTreeMap::keys).filter_map(|name| str::from_utf8(name).ok());
            Mistake::new(start..cursor.offset(), names::unknown(schema.name, name, known))
        })
    }

    /// The place in `list` of the entry whose key has this recording and this `text`.
    pub(in crate::text) fn keyed(
        &mut self,
        list: usize,
        key: &[u8],
        text: &[u8],
    ) -> Result<usize, alloc::string::String> {
        self.symbols.is_needed = true;
        let (Some(numbering), Some(list)) = (&self.numbering, self.lists.get(list)) else {
            return Ok(0);
        };
        let Some((table, name)) = list.table.zip(self.name_of(list)) else { return Ok(0) };
        let place = numbering.keys.get(&name).and_then(|keys| keys.get(key));
        place.copied().ok_or_else(|| {
            alloc::format!("no `{}` has the key {}", table.field.name, excerpt(text))
        })
    }
}
