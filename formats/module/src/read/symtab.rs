//! The symbols of inline assembly, from the symtab blob that LLVM writes for linkers.
//!
//! The blob is made of little-endian words. For each module it lists one symbol for each global,
//! and then those that LLVM found by assembling the module's inline assembly.

use crate::Name;

/// The versions whose header, modules and symbols have the layout below.
const VERSIONS: std::ops::RangeInclusive<usize> = 1..=3;
/// Where the header has the offset and count of the modules, and of the symbols.
const MODULES: usize = 3;
const SYMBOLS: usize = 7;
const MODULE_WORDS: usize = 3;
const SYMBOL_WORDS: usize = 6;

const UNDEFINED: usize = 1 << 3;
const WEAK: usize = 1 << 4;
const GLOBAL: usize = 1 << 10;
const RESERVED: usize = 1 << 11;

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

pub(super) struct Symtab<'b>(pub(super) &'b [u8]);

impl Symtab<'_> {
    /// The word at `index` in the table that starts at the byte `table`.
    fn word(&self, table: usize, index: usize) -> Option<usize> {
        let bytes = self.0.get(table..)?.as_chunks().0.get(index)?;
        Some(u32::from_le_bytes(*bytes) as usize)
    }

    /// The number of modules that it describes, if its version is known.
    pub(super) fn module_count(&self) -> Option<usize> {
        self.word(0, 0).filter(|version| VERSIONS.contains(version))?;
        self.word(0, MODULES + 1)
    }

    /// The symbols after those of a module's `globals`, whose names are paid from `allowance`.
    pub(super) fn assembly_symbols(
        &self,
        module: usize,
        globals: usize,
        strings: &[u8],
        allowance: &mut usize,
    ) -> Option<Vec<AssemblySymbol>> {
        let (modules, table) = (self.word(0, MODULES)?, self.word(0, SYMBOLS)?);
        let first = self.word(modules, module * MODULE_WORDS)?.checked_add(globals)?;
        let end = self.word(modules, module * MODULE_WORDS + 1).filter(|&end| end >= first)?;
        let mut symbols = Vec::new();
        for index in first..end {
            let field =
                |field| self.word(table, index.checked_mul(SYMBOL_WORDS)?.checked_add(field)?);
            let (name, flags) = (strings.get(field(0)?..)?.get(..field(1)?)?, field(5)?);
            *allowance = allowance.checked_sub(name.len() + 1)?;
            let letter = match (flags & UNDEFINED != 0, flags & WEAK != 0) {
                _ if flags & RESERVED != 0 => continue,
                (true, true) => 'w',
                (true, false) => 'U',
                (false, true) => 'W',
                _ if flags & GLOBAL != 0 => 'T',
                _ => 't',
            };
            symbols.push(AssemblySymbol { name: name.into(), letter });
        }
        Some(symbols)
    }
}
