//! Metadata, old and new, of the module and of functions.

use opcodec::List;
use opcodec_bitcode::bitstream::{self, Entry};
use opcodec_bitcode::records::{self, MetadataRecord, Record, TypeAndValue, ValueId};
use opcodec_bitcode::{Dialect, Item, Reader};

use super::{Resolver, each_record, no_such, pick, place_of, unknown_record};
use crate::error::{Place, Result, ensure, invalid, unsupported};
use crate::metadata::{Links, Sort, TUPLE, word};
use crate::{Attachment, GlobalId, MetadataId, MetadataItem, Name, Op, TypeId};

const OLD_LOOP_HINT: &[u8] = b"llvm.vectorizer.";

/// What one of the file's metadata ids stands for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Defined {
    Shared(MetadataId),
    /// An argument or instruction, which can come later. With the type `metadata`, it is the index
    /// of an [`Op::ArgList`] in the body: a variant of its own would add a half to the size.
    Local(ValueId, TypeId),
}

#[derive(Debug)]
pub(super) struct EarlyValue {
    id: MetadataId,
    value: ValueId,
    ty: TypeId,
    place: Place,
}

/// What waits for the end of a block, as it can refer to later records.
#[derive(Default)]
struct Pending {
    /// Where each link ends in the module's metadata, with its id in the file.
    links: Vec<(usize, records::MetadataId, Place)>,
    name: Option<Name>,
    named: Vec<(Name, Vec<records::MetadataId>, Place)>,
    /// How many ids come before each named node.
    named_at: Vec<usize>,
    attachments: Vec<(GlobalId, records::Attachment, Place)>,
}

impl Resolver<'_> {
    #[inline]
    pub(super) fn shared(&self, id: records::MetadataId) -> Result<MetadataId> {
        match pick(&self.metadata, id.0, "metadata")? {
            Defined::Shared(shared) => Ok(*shared),
            _ => Err(invalid!("the metadata {} is local to a function", id.0)),
        }
    }

    #[inline(always)]
    pub(super) fn node(&self, id: records::MetadataId) -> Result<MetadataId> {
        let node = self.shared(id)?;
        ensure!(self.module.metadata.is_node(node), "the metadata {} is no node", id.0);
        Ok(node)
    }

    pub(super) fn attachment(&self, stored: records::Attachment) -> Result<Attachment> {
        let kind =
            self.kinds.get(&stored.kind).ok_or_else(|| no_such("attachment kind", stored.kind))?;
        Ok(Attachment { kind: *kind, node: self.node(stored.node)? })
    }

    /// The hints on loops got their names in 3.5. Any other attachment stays as it is.
    #[cold]
    pub(super) fn rename_loop_hints(&mut self, attachment: Attachment) -> Result<Attachment> {
        if *self.module.metadata.kind_name(attachment.kind) != "llvm.loop" {
            return Ok(attachment);
        }
        let Some(old) = self.tuple_links(attachment.node)? else { return Ok(attachment) };
        let mut hints = old.clone();
        for hint in hints.iter_mut().flatten() {
            let Some(mut links) = self.tuple_links(*hint)? else { continue };
            let metadata = &mut self.module.metadata;
            let Some(Some(key)) = links.first_mut() else { continue };
            let MetadataItem::String(name) = metadata.get(*key) else { continue };
            let name = match name.strip_prefix(OLD_LOOP_HINT) {
                Some(b"unroll") => b"llvm.loop.interleave.count".to_vec(),
                Some(rest) => [b"llvm.loop.vectorize.", rest].concat(),
                None => continue,
            };
            *key = metadata.string(&name);
            *hint = metadata.tuple(&links);
            self.spend(name.len())?;
        }
        let node = if hints == old { attachment.node } else { self.module.metadata.tuple(&hints) };
        Ok(Attachment { node, ..attachment })
    }

    fn tuple_links(&mut self, id: MetadataId) -> Result<Option<Vec<Option<MetadataId>>>> {
        let links = self.module.metadata.tuple_links(id).map(Vec::from_iter);
        self.spend(links.as_ref().map_or(0, Vec::len)).map(|()| links)
    }

    pub(super) fn metadata_block(&mut self, reader: &mut Reader<'_>) -> Result {
        let mut pending = Pending::default();
        each_record(reader, |record, item| {
            let (Record::Metadata(record), Entry::Record(raw)) = (record, &item.entry) else {
                return Err(unknown_record());
            };
            if self.module.metadata.is_full() {
                return Err(unsupported!("the metadata takes more than 2 GiB"));
            }
            self.metadata_record(record, raw, item, &mut pending)
        })?;
        self.finish_metadata(pending)
    }

    #[inline(always)]
    fn metadata_record(
        &mut self,
        record: &MetadataRecord<'_>,
        raw: &bitstream::Record<'_>,
        item: &Item<'_>,
        pending: &mut Pending,
    ) -> Result {
        use MetadataRecord as R;
        match *record {
            R::Value { value } => {
                let defined = self.value_as_metadata(value, item)?;
                self.metadata.push(defined);
            }
            R::OldString { text } => {
                let text = text.to_vec();
                self.has_old_loop_hints |= text.starts_with(OLD_LOOP_HINT);
                self.metadata.push(Defined::Shared(self.module.metadata.string(&text)));
            }
            R::OldNode { operands } => self.old_node(operands, item, pending)?,
            R::OldLocalNode { operands } => self.old_local_node(operands, item)?,
            R::ArgList { arguments } => self.argument_list(arguments, item)?,
            R::Index { .. } | R::IndexOffset { .. } => {}
            R::Kind { id, name } => self.name_kind(id, name)?,
            R::Name { text } => pending.name = Some(Name::of(text)),
            R::NamedNode { nodes } => {
                let name =
                    pending.name.take().ok_or_else(|| invalid!("no name comes before it"))?;
                pending.named_at.push(self.metadata.len());
                pending.named.push((name, nodes.iter().collect(), place_of(item)));
            }
            R::GlobalAttachment { global, attachments } => {
                let (global, place) = (self.global(global)?, place_of(item));
                pending.attachments.extend(attachments.iter().map(|it| (global, it, place)));
            }
            R::Strings { .. } => {
                for string in record.strings() {
                    let string =
                        string.map_err(|_| invalid!("its strings do not fit in its blob"))?;
                    self.metadata.push(Defined::Shared(self.module.metadata.string(string)));
                }
            }
            R::Unknown { .. } => return Err(unknown_record()),
            _ => self.new_node(record, raw, item, pending),
        }
        Ok(())
    }

    fn old_local_node(&mut self, operands: List<'_, TypeAndValue>, item: &Item<'_>) -> Result {
        let defined = match operands.get(0) {
            Some(only) if operands.len() == 1 && self.module.types.is_data(self.ty(only.ty)?) => {
                self.value_as_metadata(only, item)?
            }
            _ => {
                self.module.dropped.note("metadata node with local values");
                Defined::Shared(self.module.metadata.tuple(&[]))
            }
        };
        self.metadata.push(defined);
        Ok(())
    }

    fn argument_list(&mut self, list: List<'_, records::MetadataId>, item: &Item<'_>) -> Result {
        ensure!(self.code.function.is_some(), "a list of arguments is outside any function");
        self.code.begin();
        for id in list {
            let is_list = matches!(
                pick(&self.metadata, id.0, "metadata")?,
                Defined::Local(_, TypeId::METADATA)
            );
            ensure!(!is_list, "a list of arguments holds another");
            self.push_metadata(id)?;
        }
        self.code.note_place(item);
        let list = self.code.create_unchecked(Op::ArgList, TypeId::METADATA);
        self.metadata.push(Defined::Local(ValueId(list.index() as u32), TypeId::METADATA));
        Ok(())
    }

    /// Adds a tuple or a node of debug information, with the operands of its record.
    fn new_node(
        &mut self,
        record: &MetadataRecord<'_>,
        raw: &bitstream::Record<'_>,
        item: &Item<'_>,
        pending: &mut Pending,
    ) {
        let metadata = &mut self.module.metadata;
        let id = metadata.begin(raw.code() as u8, raw.operands().len());
        let Links { all: mut links, required, .. } = Links::of(record);
        for (position, &operand) in raw.operands().iter().enumerate() {
            let is_link = links & 1 == 1;
            links >>= 1;
            if !is_link {
                metadata.push_field(Sort::Number, operand);
                continue;
            }
            let (sort, stored) = match (required >> position.min(63) & 1, operand as u32) {
                (1, stored) => (Sort::RequiredLink, stored),
                (_, 0) => {
                    metadata.push_field(Sort::Link, 0);
                    continue;
                }
                (_, stored) => (Sort::Link, stored - 1),
            };
            if let Some(&Defined::Shared(link)) = self.metadata.get(stored as usize) {
                metadata.push_field(sort, word(Some(link)));
            } else {
                let end = metadata.push_wide(sort, 0);
                pending.links.push((end, records::MetadataId(stored), place_of(item)));
            }
        }
        self.metadata.push(Defined::Shared(id));
    }

    fn value_as_metadata(&mut self, stored: TypeAndValue, item: &Item<'_>) -> Result<Defined> {
        let (value, ty) = (stored.value, self.ty(stored.ty)?);
        self.module.require(self.module.types.is_data(ty), ty)?;
        if let Some(&(known, found)) = self.values.get(value.0 as usize) {
            self.module.expect(found, ty)?;
            let shared = self.module.metadata.value(known);
            return Ok(shared.map_or(Defined::Local(value, ty), Defined::Shared));
        }
        if self.code.function.is_some() {
            return Ok(Defined::Local(value, ty));
        }
        let id = self.module.metadata.tuple(&[]);
        self.early_values.push(EarlyValue { id, value, ty, place: place_of(item) });
        Ok(Defined::Shared(id))
    }

    pub(super) fn resolve_early_values(&mut self) -> Result {
        for EarlyValue { id, value, ty, place } in std::mem::take(&mut self.early_values) {
            let (value, found) = self.defined(value).map_err(|error| error.at(place))?;
            self.module.expect(found, ty).map_err(|error| error.at(place))?;
            self.module.metadata.set_value(id, value);
        }
        Ok(())
    }

    fn old_node(
        &mut self,
        operands: List<'_, TypeAndValue>,
        item: &Item<'_>,
        pending: &mut Pending,
    ) -> Result {
        // A value is an item of its own, so all are added before the node begins.
        let mut values = Vec::new();
        for operand in operands {
            let is_value = !matches!(self.ty(operand.ty)?, TypeId::METADATA | TypeId::VOID);
            let value = is_value.then(|| self.value_as_metadata(operand, item)).transpose()?;
            values.push(match value {
                None => None,
                Some(Defined::Shared(value)) => Some(value),
                _ => return Err(invalid!("the value {} is local to a function", operand.value.0)),
            });
        }
        let id = self.module.metadata.begin(TUPLE, values.len());
        for (operand, value) in operands.iter().zip(values) {
            let end = self.module.metadata.push_wide(Sort::Link, word(value));
            if self.ty(operand.ty)? == TypeId::METADATA {
                pending.links.push((end, records::MetadataId(operand.value.0), place_of(item)));
            }
        }
        self.metadata.push(Defined::Shared(id));
        Ok(())
    }

    /// LLVM 2.7 gives a named node an id, and Android's later writer of 2.7's codes does not. Only
    /// the highest id in use tells them apart.
    fn number_named_nodes(&mut self, pending: &Pending) {
        let metadata = &mut self.module.metadata;
        let linked = pending.links.iter().map(|(_, id, _)| id.0 as usize);
        let named = pending.named.iter().flat_map(|(_, nodes, _)| nodes).map(|id| id.0 as usize);
        let Some(&first) = pending.named_at.first() else { return };
        if linked.chain(named).max() < Some(self.metadata.len()) {
            return;
        }
        let (filler, mut rest) =
            (Defined::Shared(metadata.tuple(&[])), self.metadata.split_off(first).into_iter());
        for gap in pending.named_at.windows(2) {
            self.metadata.extend([filler].into_iter().chain(rest.by_ref().take(gap[1] - gap[0])));
        }
        self.metadata.extend([filler].into_iter().chain(rest));
    }

    fn finish_metadata(&mut self, pending: Pending) -> Result {
        if self.module.dialect == Dialect::V2_7 {
            self.number_named_nodes(&pending);
        }
        for (end, stored, place) in pending.links {
            let link = self.shared(stored).map_err(|error| error.at(place))?;
            self.module.metadata.fill_link(end, Some(link));
        }
        for (name, nodes, place) in pending.named {
            let nodes: Result<_> = nodes.into_iter().map(|node| self.node(node)).collect();
            self.module.metadata.named.push((name, nodes.map_err(|error| error.at(place))?));
        }
        for (global, stored, place) in pending.attachments {
            let attachment = self.attachment(stored).map_err(|error| error.at(place))?;
            self.module[global].attachments.push(attachment);
        }
        Ok(())
    }
}
