//! The symbols of inline assembly, from the symtab blob that LLVM writes for linkers.

use opcodec_bitcode::{ListedSymbol, SymtabBlob};

use crate::Name;

/// A name that a module's inline assembly defines or needs.
/// [`LazyModule::assembly_symbols`](crate::LazyModule::assembly_symbols) has an example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssemblySymbol {
    /// As the object file would spell it.
    pub name: Name,
    /// Its sort, as in [`Symbol`](crate::Symbol).
    pub letter: char,
}

/// The symbols after those of a module's `globals`, whose names are paid from `allowance`.
pub(super) fn assembly_symbols(
    blob: SymtabBlob<'_>,
    module: usize,
    globals: usize,
    strings: &[u8],
    allowance: &mut usize,
) -> Option<Vec<AssemblySymbol>> {
    let all = blob.indices_of(module)?;
    let listed = blob.symbols(all.start.checked_add(globals)?..all.end, strings, allowance)?;
    let own = |it: &ListedSymbol<'_>| AssemblySymbol { name: it.name.into(), letter: it.letter() };
    Some(listed.iter().map(own).collect())
}
