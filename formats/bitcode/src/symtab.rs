//! The symtab blob, in which LLVM lists a file's symbols for linkers.
//!
//! The blob is made of little-endian words. Its header has a version, and then an offset and a count
//! for each string and table. Its strings are in the file's string table.

use std::ops::{Range, RangeInclusive};

use crate::bitstream::{Cursor, Entry};
use crate::{BlockKind, MAGIC};

/// The versions whose header and symbols have the layout below.
const VERSIONS: RangeInclusive<usize> = 1..=3;
/// The words of the header that start these pairs.
const MODULES: usize = 3;
const SYMBOLS: usize = 7;
const TRIPLE: usize = 11;
const MODULE_WORDS: usize = 3;
/// A name, the name in the IR, a comdat and flags.
const SYMBOL_WORDS: usize = 6;

const UNDEFINED: u32 = 1 << 3;
const WEAK: u32 = 1 << 4;
const COMMON: u32 = 1 << 5;
const GLOBAL: u32 = 1 << 10;
const RESERVED: u32 = 1 << 11;
const EXECUTABLE: u32 = 1 << 13;

/// The module's records for a variable, a function, an alias and an ifunc.
const GLOBAL_CODES: [u64; 4] = [7, 8, 14, 15];

/// Names can overlap, so only this bounds the text that they make.
const NAME_BYTES_PER_FILE_BYTE: usize = 16;

/// The symbols that LLVM has listed in a file, those of inline assembly among them.
///
/// This is much faster than resolving the modules, since it skips their types, constants, metadata
/// and bodies. So it does not see damage there.
///
/// ```
/// let file = std::fs::read("../../examples/data/tally.bc")?;
/// let table = opcodec_bitcode::SymbolTable::of(&file).unwrap();
/// let quorum = table.symbols.iter().find(|symbol| symbol.name == b"quorum").unwrap();
/// assert_eq!((quorum.letter(), quorum.is_global()), ('D', true));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolTable<'a> {
    /// The target of the first module.
    pub triple: &'a [u8],
    /// Those of each module in turn, without private ones and those that LLVM reserves.
    pub symbols: Vec<ListedSymbol<'a>>,
}

/// An entry of a [`SymbolTable`], which has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ListedSymbol<'a> {
    /// As the object file would spell it.
    pub name: &'a [u8],
    flags: u32,
}

impl ListedSymbol<'_> {
    /// Whether other objects can see it.
    pub fn is_global(&self) -> bool {
        self.flags & GLOBAL != 0
    }

    /// Its sort, as `nm` has it: `T` for code, `D` for any data, `U` if it is undefined, and so on.
    pub fn letter(&self) -> char {
        let has = |flag| self.flags & flag != 0;
        let letter = match (has(UNDEFINED), has(WEAK)) {
            (true, true) => return 'w',
            (true, false) => return 'U',
            (false, true) => return 'W',
            _ if has(COMMON) => return 'C',
            _ if has(EXECUTABLE) => 'T',
            _ => 'D',
        };
        if self.is_global() { letter } else { letter.to_ascii_lowercase() }
    }
}

/// What a file has beside the insides of its modules.
#[derive(Default)]
struct Outside<'a> {
    modules: usize,
    globals: usize,
    blob: Option<Vec<u8>>,
    strings: Option<&'a [u8]>,
}

impl<'a> SymbolTable<'a> {
    /// The table of a file, if it has one that covers all of it.
    ///
    /// Files from before LLVM 5, and edited, joined or damaged ones, have none. Their symbols come
    /// from their modules' records.
    pub fn of(file: &'a [u8]) -> Option<Self> {
        let Outside { modules, globals, blob, strings } = Outside::of(file)?;
        let (bytes, strings) = (blob?, strings?);
        let blob = SymtabBlob(&bytes);
        let count = blob.pair(0, SYMBOLS)?.1;
        if blob.module_count()? != modules || count < globals {
            return None;
        }
        let mut allowance = file.len().saturating_mul(NAME_BYTES_PER_FILE_BYTE);
        let symbols = blob.symbols(0..count, strings, &mut allowance)?;
        Some(Self { triple: string(strings, blob.pair(0, TRIPLE)?)?, symbols })
    }
}

/// The bytes of the blob, which `opcodec-module` reads too.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct SymtabBlob<'b>(pub &'b [u8]);

impl SymtabBlob<'_> {
    /// The two words from `index` on, in the table that starts at the byte `table`.
    fn pair(self, table: usize, index: usize) -> Option<(usize, usize)> {
        let [first, second] = self.0.get(table..)?.as_chunks().0.get(index..)?.first_chunk()?;
        Some((u32::from_le_bytes(*first) as usize, u32::from_le_bytes(*second) as usize))
    }

    /// The number of modules that it describes, if its version is known.
    pub fn module_count(self) -> Option<usize> {
        self.pair(0, 0).filter(|(version, _)| VERSIONS.contains(version))?;
        Some(self.pair(0, MODULES)?.1)
    }

    /// The indices of a module's symbols: one for each global, and then those of its inline assembly.
    pub fn indices_of(self, module: usize) -> Option<Range<usize>> {
        let (start, end) = self.pair(self.pair(0, MODULES)?.0, module * MODULE_WORDS)?;
        Some(start..end)
    }

    /// Those at `indices` that LLVM does not reserve. Their names are paid from `allowance`.
    pub fn symbols<'s>(
        self,
        indices: Range<usize>,
        strings: &'s [u8],
        allowance: &mut usize,
    ) -> Option<Vec<ListedSymbol<'s>>> {
        let table = self.0.get(self.pair(0, SYMBOLS)?.0..)?.as_chunks::<{ 4 * SYMBOL_WORDS }>().0;
        let mut symbols = Vec::new();
        for entry in table.get(indices)? {
            let name = string(strings, SymtabBlob(entry).pair(0, 0)?)?;
            let flags = u32::from_le_bytes(*entry.last_chunk()?);
            *allowance = allowance.checked_sub(name.len() + 1)?;
            symbols.extend((flags & RESERVED == 0).then_some(ListedSymbol { name, flags }));
        }
        Some(symbols)
    }
}

fn string(strings: &[u8], (start, length): (usize, usize)) -> Option<&[u8]> {
    strings.get(start..)?.get(..length)
}

impl<'a> Outside<'a> {
    fn of(file: &'a [u8]) -> Option<Self> {
        let mut cursor = Cursor::new(file).ok().filter(|cursor| cursor.magic() == MAGIC)?;
        cursor.refuses_stray_bytes = true;
        let (stream, mut found) = (cursor.stream(), Self::default());
        let [module, symtab, strtab] =
            [BlockKind::Module, BlockKind::SymbolCache, BlockKind::StringTable].map(BlockKind::id);
        while let Some(entry) = cursor.next().ok()? {
            match entry {
                // LLVM writes the one string table last, so more means that files were joined.
                Entry::Enter(_) if found.strings.is_some() => return None,
                Entry::Enter(_) if entry.cursor().stream_start() > 0 => return None,
                Entry::Enter(_) if entry.cursor().depth() > 1 => cursor.skip_block().ok()?,
                Entry::Enter(block) => found.modules += usize::from(block.id == module),
                Entry::Record(record) if record.block_id() == module => {
                    found.globals += usize::from(GLOBAL_CODES.contains(&record.code()));
                }
                Entry::Record(record) if record.block_id() == symtab => {
                    found.blob = Some(record.blob()?.to_vec());
                }
                Entry::Record(record) if record.block_id() == strtab => {
                    found.strings = Some(&stream[record.string_table_range()?]);
                }
                _ => {}
            }
        }
        Some(found)
    }
}
