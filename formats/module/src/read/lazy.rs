//! Opening a file, and loading bodies on demand.

use std::ops::Range;

use opcodec_bitcode::bitstream::Entry;
use opcodec_bitcode::records::{IdentificationRecord, Record, SymbolCacheRecord};
use opcodec_bitcode::{BlockKind, MAGIC, Reader, SkippedBody, SymtabBlob};

use super::symtab::{AssemblySymbol, assembly_symbols};
use super::{EXPANSION, Resolver, each_record, place_of, unknown_record};
use crate::error::{Error, ErrorKind, Result, ensure, invalid, unsupported};
use crate::{Body, GlobalId, Module};

/// A module whose function bodies stay in the file until they are asked for.
///
/// ```
/// use opcodec_module::{LazyModule, Module, Op, Target, TypeId};
///
/// let mut module = Module::new();
/// let ty = module.types.function(TypeId::VOID, &[]);
/// let function = module.add_function("nothing", ty);
/// module.build(function)?.add(Op::Return, &[])?;
/// let file = module.write(Target::Llvm22)?.bytes;
///
/// let mut lazy = LazyModule::open(&file)?;
/// let function = lazy.module().find("nothing").unwrap();
/// assert_eq!(lazy.module()[function].body().unwrap().blocks().len(), 0);
/// assert_eq!(lazy.load(function)?.instructions().count(), 1);
/// # Ok::<(), opcodec_module::Error>(())
/// ```
#[derive(Debug)]
pub struct LazyModule<'a> {
    resolver: Resolver<'a>,
    /// The reader as it stood at the first body, from which any body can be revisited.
    reader: Option<Reader<'a>>,
    /// For each of the resolver's definitions, its body until that is loaded.
    unloaded: Vec<Option<SkippedBody>>,
    /// `None` if there is inline assembly, and the file does not list its symbols.
    assembly_symbols: Option<Vec<AssemblySymbol>>,
}

impl Module {
    /// Resolves and checks a file of one module, of any dialect, with all its bodies.
    ///
    /// # Errors
    ///
    /// As [`LazyModule::open`] and [`LazyModule::finish`].
    pub fn read(file: &[u8]) -> Result<Self> {
        LazyModule::open(file)?.finish()
    }
}

impl<'a> LazyModule<'a> {
    /// Resolves all but the bodies of a file of one module.
    ///
    /// # Errors
    ///
    /// As [`open_all`](Self::open_all), or if the file has several modules.
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let [only] = Self::open_all(file)?.try_into().map_err(|all: Vec<_>| {
            unsupported!(
                "the file holds {} modules, where one is needed; `LazyModule::open_all` opens each",
                all.len()
            )
        })?;
        Ok(only)
    }

    /// Resolves all but the bodies of each module in a file, which can be several files joined.
    ///
    /// # Errors
    ///
    /// If the file is damaged, holds no module, or has records that do not fit together.
    pub fn open_all(file: &'a [u8]) -> Result<Vec<Self>> {
        let malformed = |text| Error::new(ErrorKind::Malformed, format_args!("{text}"));
        let mut reader = Reader::new(file)?.with_llvm_defaults();
        if reader.cursor().magic() != MAGIC {
            return Err(malformed("the bitstream does not hold LLVM's IR"));
        }
        let (mut modules, mut string_table) = (Vec::new(), None);
        let mut allowance = file.len().saturating_mul(EXPANSION.0).saturating_add(EXPANSION.1);
        // Where the current stream starts, and its first module that no symtab blob describes.
        let (mut stream_start, mut first_unlisted) = (0, 0);
        let mut awaits_module = false;
        while let Some(item) = reader.next()? {
            let (dialect, block) = (item.context.dialect(), item.context.block());
            if reader.cursor().stream_start() != stream_start {
                (stream_start, first_unlisted) = (reader.cursor().stream_start(), modules.len());
                string_table = None;
            }
            if awaits_module && block != Some(BlockKind::Module) {
                break;
            }
            awaits_module = block == Some(BlockKind::Identification);
            match block {
                Some(BlockKind::Module) => {
                    let table = string_table.map_or_else(|| reader.string_table(), Ok)?;
                    string_table = Some(table);
                    let mut resolver =
                        Resolver { string_table: table, allowance, ..Resolver::default() };
                    resolver.module.dialect = dialect;
                    if modules.is_empty() {
                        resolver.module.wrapper = reader.cursor().wrapper();
                    }
                    let module = Self::read(resolver, &mut reader)?;
                    allowance = module.resolver.allowance;
                    modules.push(module);
                }
                Some(BlockKind::Identification) => each_record(&mut reader, check_epoch)?,
                Some(BlockKind::BlockInfo) => each_record(&mut reader, |_, _| Ok(()))?,
                Some(BlockKind::SymbolCache) => each_record(&mut reader, |record, _| {
                    if let Record::SymbolCache(SymbolCacheRecord::Blob { bytes }) = record {
                        let first = std::mem::replace(&mut first_unlisted, modules.len());
                        Self::read_symtab(SymtabBlob(bytes), &mut modules[first..], &mut allowance);
                    }
                    Ok(())
                })?,
                block => {
                    string_table.take_if(|_| block == Some(BlockKind::StringTable));
                    reader.skip_block()?;
                }
            }
        }
        if awaits_module {
            return Err(malformed("an identification block has no module after it"));
        }
        if let Some(last) = modules.last_mut() {
            let stray = reader.cursor().stray_bytes();
            last.resolver.module.dropped.add("stray byte after the bitstream", stray);
        }
        let share = allowance
            .checked_div(modules.len())
            .ok_or_else(|| malformed("the file holds no module"))?;
        for module in &mut modules {
            module.resolver.allowance = share;
        }
        Ok(modules)
    }

    fn read_symtab(symtab: SymtabBlob<'_>, modules: &mut [Self], allowance: &mut usize) {
        if symtab.module_count() != Some(modules.len()) {
            return;
        }
        for (index, lazy) in modules.iter_mut().enumerate() {
            let (globals, strings) = (lazy.module().globals.len(), lazy.resolver.string_table);
            if lazy.assembly_symbols.is_none() {
                lazy.assembly_symbols =
                    assembly_symbols(symtab, index, globals, strings, allowance);
            }
        }
    }

    fn read(mut resolver: Resolver<'a>, reader: &mut Reader<'a>) -> Result<Self> {
        let (mut unloaded, mut first_body) = (Vec::new(), None);
        while let Some(item) = reader.next()? {
            let place = place_of(&item);
            let step = match (item.entry, &item.record, item.context.block()) {
                (_, Some(Record::Module(record)), _) => resolver.module_record(record, place),
                (Entry::Record(_), ..) => Err(unknown_record()),
                (Entry::Enter(_), _, Some(BlockKind::Function)) => {
                    if unloaded.len() == resolver.definitions.len() {
                        return Err(invalid!("this body has no declaration").at(place));
                    }
                    unloaded.push(Some(reader.skip_body(place.bit)?));
                    first_body.get_or_insert_with(|| reader.clone());
                    Ok(())
                }
                (Entry::Enter(_), _, Some(kind)) => resolver.module_block(kind, reader),
                (Entry::End(_), ..) => break,
                _ => Ok(()),
            };
            step.map_err(|error| error.at(place))?;
            let known = first_body.as_ref().map(|it| it.context().next_value().0 as usize);
            if known.is_some_and(|count| count != resolver.values.len()) {
                return Err(invalid!("the module defines a value after its first body").at(place));
            }
        }
        resolver.finish_globals()?;
        if let Some(&function) = resolver.definitions.get(unloaded.len()) {
            let place = resolver.declared[function.index()];
            let error = invalid!("its body is missing").at(place);
            return Err(error.in_global(resolver.module.label(function)));
        }
        resolver.declared = Vec::new();
        let assembly_symbols = resolver.module.inline_asm.trim_ascii().is_empty().then(Vec::new);
        Ok(Self { resolver, reader: first_body, unloaded, assembly_symbols })
    }

    /// The module so far. A body that is not loaded has no blocks.
    pub fn module(&self) -> &Module {
        &self.resolver.module
    }

    /// The symbols of the module's inline assembly, which [`Module::symbols`] does not have.
    ///
    /// ```
    /// use opcodec_module::{LazyModule, Module, Target};
    ///
    /// let mut module = Module::new();
    /// let file = module.write(Target::Llvm22)?.bytes;
    /// assert!(LazyModule::open(&file)?.assembly_symbols()?.is_empty());
    ///
    /// module.inline_asm = ".globl start".into();
    /// let file = module.write(Target::Llvm22)?.bytes;
    /// assert!(LazyModule::open(&file)?.assembly_symbols().is_err());
    /// # Ok::<(), opcodec_module::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is such assembly, and the file has no symtab blob. Only the target's assembler can
    /// find the symbols then.
    pub fn assembly_symbols(&self) -> Result<&[AssemblySymbol]> {
        self.assembly_symbols.as_deref().ok_or_else(|| {
            unsupported!(
                "the symbols of its inline assembly are missing, as the file has no symbol table; \
                 llvm-nm can assemble it"
            )
        })
    }

    /// Resolves and checks the body of one function, unless that is done already.
    ///
    /// # Errors
    ///
    /// If the global has no body, or the body is damaged or invalid. Other bodies can still be loaded.
    pub fn load(&mut self, function: GlobalId) -> Result<&Body> {
        if let Ok(index) = self.resolver.definitions.binary_search(&function) {
            self.load_together(index..index + 1)?;
        }
        let module = &self.resolver.module;
        module[function]
            .body()
            .ok_or_else(|| invalid!("it has no body").in_global(module.label(function)))
    }

    /// Loads the remaining bodies, and gives the whole module.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if a `blockaddress` names no block.
    pub fn finish(mut self) -> Result<Module> {
        self.load_together(0..self.unloaded.len())?;
        let module = self.resolver.module;
        module.check_block_addresses().map(|()| module)
    }

    fn load_together(&mut self, definitions: Range<usize>) -> Result {
        let (resolver, mut loaded) = (&mut self.resolver, Vec::new());
        for index in definitions {
            let (Some(body), Some(reader)) = (self.unloaded[index], &mut self.reader) else {
                continue;
            };
            let function = resolver.definitions[index];
            reader.revisit(body);
            let outcome = resolver.body(function, reader);
            outcome.map_err(|error| error.in_global(resolver.module.label(function)))?;
            self.unloaded[index] = None;
            loaded.push(function);
        }
        let shared = resolver.code.sharing.finish();
        for function in loaded {
            if let Some(body) = resolver.module[function].body_mut() {
                body.shared = shared.clone();
            }
        }
        Ok(())
    }
}

fn check_epoch(record: &Record<'_>, _: &opcodec_bitcode::Item<'_>) -> Result {
    if let Record::Identification(IdentificationRecord::Epoch { epoch, .. }) = record {
        ensure!(*epoch == 0, "the file is of epoch {epoch}, and only epoch 0 is known");
    }
    Ok(())
}
