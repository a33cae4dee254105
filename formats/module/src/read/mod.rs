//! From records to a module.

mod attributes;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod lazy;
mod metadata;
mod sharing;
mod symtab;
mod types;

use std::sync::Arc;

use foldhash::HashMap;
use opcodec_bitcode::bitstream::Entry;
use opcodec_bitcode::records::{self, Record, Text, ValueId};
use opcodec_bitcode::{BlockKind, Item, Reader};

use crate::error::{Error, ErrorKind, Place, Result, ensure, invalid, unsupported};
use crate::{AttachmentKind, Comdat, GlobalId, Module, Name, TypeId, Value};
pub use lazy::LazyModule;
pub use symtab::AssemblySymbol;

/// Records may expand to this many bytes or elements: so many per byte of the file, plus a base.
const EXPANSION: (usize, usize) = (16, 1 << 20);

/// A module in the making, and what the file's ids stand for in it.
#[derive(Debug, Default)]
struct Resolver<'a> {
    module: Module,
    string_table: &'a [u8],
    /// What is left of the limit on expansion.
    allowance: usize,
    types: Vec<TypeId>,
    values: Vec<(Value, TypeId)>,
    metadata: Vec<metadata::Defined>,
    kinds: HashMap<u32, AttachmentKind>,
    attributes: attributes::Tables,
    sections: Vec<Arc<Name>>,
    collectors: Vec<Arc<Name>>,
    comdats: Vec<Arc<Comdat>>,
    /// The record of each global, for errors in its constants, which come later.
    declared: Vec<Place>,
    /// Globals from before comdats, which get one of their own name.
    implicit_comdats: Vec<GlobalId>,
    /// The functions that have a body, in the order of the bodies.
    definitions: Vec<GlobalId>,
    /// Metadata that stands for a value which the module defines later.
    early_values: Vec<metadata::EarlyValue>,
    /// Where an `alloca` is unless it says otherwise.
    stack_address_space: u32,
    program_address_space: u32,
    has_old_loop_hints: bool,
    code: body::Code,
}

#[cold]
fn place_of(item: &Item<'_>) -> Place {
    let record = match (&item.entry, item.record.as_ref().and_then(Record::variant)) {
        (_, Some(variant)) => variant.name,
        (Entry::End(_), _) => "the end of the block",
        (Entry::Enter(_), _) => "the start of the block",
        _ => "a record",
    };
    Place { record, bit: item.entry.bits().start }
}

#[cold]
fn unknown_record() -> Error {
    Error::new(ErrorKind::Malformed, format_args!("this record is not known here"))
}

#[cold]
fn no_such(what: &str, id: u32) -> Error {
    invalid!("there is no {what} {id}")
}

#[inline]
fn pick<'t, T>(table: &'t [T], id: u32, what: &str) -> Result<&'t T> {
    table.get(id as usize).ok_or_else(|| no_such(what, id))
}

/// Shows `take` each record of the open block, and leaves it.
#[inline(always)]
fn each_record(
    reader: &mut Reader<'_>,
    mut take: impl FnMut(&Record<'_>, &Item<'_>) -> Result,
) -> Result {
    let mut goes_on = |item: &Item<'_>| match (&item.record, &item.entry) {
        (Some(record), _) => match take(record, item) {
            Ok(()) => Ok(true),
            Err(error) => Err(error.at(place_of(item))),
        },
        (_, Entry::Enter(_)) => Err(misplaced_block(item)),
        (_, entry) => Ok(!matches!(entry, Entry::End(_))),
    };
    while reader.with_next(&mut goes_on)?.transpose()? == Some(true) {}
    Ok(())
}

#[cold]
fn misplaced_block(item: &Item<'_>) -> Error {
    let name = item.context.block().map_or("?", BlockKind::name);
    invalid!("a block of the kind {name} does not belong here").at(place_of(item))
}

impl Resolver<'_> {
    #[inline]
    fn ty(&self, id: records::TypeId) -> Result<TypeId> {
        pick(&self.types, id.0, "type").copied()
    }

    #[inline]
    fn defined(&self, id: ValueId) -> Result<(Value, TypeId)> {
        pick(&self.values, id.0, "value").copied()
    }

    fn global(&self, id: ValueId) -> Result<GlobalId> {
        let Value::Global(global) = self.defined(id)?.0 else {
            return Err(no_such("global", id.0));
        };
        Ok(global)
    }

    fn pointee(&self, pointer: TypeId) -> Result<TypeId> {
        let types = &self.module.types;
        let shown = || types.display(pointer);
        types.pointee(pointer).ok_or_else(|| invalid!("{} is no typed pointer", shown()))
    }

    /// Records from before 3.7 do not state the type that they reach through a pointer.
    #[inline(always)]
    fn stated_or_pointee(
        &self,
        stated: Option<records::TypeId>,
        pointer: TypeId,
    ) -> Result<TypeId> {
        stated.map_or_else(|| self.pointee(pointer), |ty| self.ty(ty))
    }

    /// Accounts for work that the size of a record does not bound.
    #[inline]
    fn spend(&mut self, amount: usize) -> Result {
        let (factor, extra) = EXPANSION;
        self.allowance = self.allowance.checked_sub(amount).ok_or_else(|| {
            unsupported!("the module expands past the limit of {extra} plus {factor} for each byte")
        })?;
        Ok(())
    }

    /// Reads any block but a function's body.
    fn module_block(&mut self, kind: BlockKind, reader: &mut Reader<'_>) -> Result {
        match kind {
            BlockKind::Types | BlockKind::OldTypes => return self.type_table(reader),
            BlockKind::Constants => return self.constants(reader),
            BlockKind::Metadata => return self.metadata_block(reader),
            BlockKind::UseLists => return self.skip("use-list order", reader),
            BlockKind::Summary | BlockKind::FullSummary | BlockKind::ModulePaths => {
                return self.skip("summary", reader);
            }
            BlockKind::SyncScopes => self.module.sync_scopes.clear(),
            _ => {}
        }
        each_record(reader, |record, _| self.table_record(record))
    }

    fn skip(&mut self, what: &str, reader: &mut Reader<'_>) -> Result {
        self.module.dropped.note(what);
        Ok(reader.skip_block()?)
    }

    fn table_record(&mut self, record: &Record<'_>) -> Result {
        use records::*;
        match *record {
            Record::BlockInfo(_) => {}
            Record::AttributeGroup(AttributeGroupRecord::Group { id, slot, attributes }) => {
                let group = (slot, attributes.iter().map(attributes::stored_attribute).collect());
                let old = self.attributes.groups.insert(id, group);
                ensure!(old.is_none(), "two groups have the id {id}");
            }
            Record::AttributeList(ref list) => self.attribute_list(list)?,
            Record::TypeName(TypeNameRecord::Entry { ty, name }) => self.name_type(ty, name)?,
            Record::ValueName(
                ValueNameRecord::Value { value, name }
                | ValueNameRecord::Function { value, name, .. },
            ) => {
                if !name.0.is_empty() {
                    let global = self.global(value)?;
                    self.module[global].name = Name::of(name);
                }
            }
            Record::ValueName(
                ValueNameRecord::Guid { .. } | ValueNameRecord::SummaryOffset { .. },
            ) => {}
            Record::BundleTag(BundleTagRecord::Tag { text }) => {
                self.module.bundle_tags.push(Name::of(text))
            }
            Record::SyncScope(SyncScopeRecord::Name { text }) => {
                self.module.sync_scopes.push(Name::of(text))
            }
            Record::MetadataKind(MetadataKindRecord::Kind { id, name }) => {
                self.name_kind(id, name)?
            }
            _ => return Err(unknown_record()),
        }
        Ok(())
    }

    fn name_kind(&mut self, id: u32, name: Text<'_>) -> Result {
        let kind = self.module.metadata.kind(Name::of(name));
        ensure!(self.kinds.insert(id, kind).is_none(), "the attachment kind {id} is named twice");
        Ok(())
    }
}
