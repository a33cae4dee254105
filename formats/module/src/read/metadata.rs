//! Metadata, old and new, of the module and of functions.

use opcodec::List;
use opcodec_bitcode::bitstream::Entry;
use opcodec_bitcode::records::{self, MetadataRecord, Record, TypeAndValue, ValueId};
use opcodec_bitcode::{Dialect, Item, Reader};

use super::{Resolver, each_record, layouts, no_such, pick, place_of, unknown_record};
use crate::error::{Place, Result, ensure, invalid};
use crate::metadata::{LOCATION, TUPLE};
use crate::{
    Attachment, Flags, GlobalId, InstructionId, MetadataId, MetadataItem, Name, Op, TypeId,
};

const OLD_LOOP_HINT: &[u8] = b"llvm.vectorizer.";

/// What one of the file's metadata ids stands for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Defined {
    Shared(MetadataId),
    /// An argument or instruction, which can come later.
    Local(ValueId, TypeId),
    List(InstructionId),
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
    /// The nodes whose links are still the file's ids, with the bit where each starts.
    nodes: Vec<(MetadataId, u64)>,
    /// The links of old nodes to values, which have no id in the file.
    values: Vec<(MetadataId, usize, MetadataId)>,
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

    #[inline]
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
            let Some(links) = layouts::links(record) else {
                return self.metadata_record(record, item, &mut pending);
            };
            let metadata = &mut self.module.metadata;
            let id = metadata.add_record(raw.code() as u8, raw.operands(), links);
            if raw.code() == u64::from(LOCATION) {
                // Its scope cannot be null, and is stored without the offset of other links.
                let scope = &mut metadata.words[metadata.entries[id.index()].start as usize + 3];
                *scope = scope.saturating_add(1);
            }
            pending.nodes.push((id, item.entry.bits().start));
            self.metadata.push(Defined::Shared(id));
            Ok(())
        })?;
        self.finish_metadata(pending)
    }

    fn metadata_record(
        &mut self,
        record: &MetadataRecord<'_>,
        item: &Item<'_>,
        pending: &mut Pending,
    ) -> Result {
        use MetadataRecord as R;
        let defined = match *record {
            R::Value { value, .. } => self.value_as_metadata(value, item)?,
            R::OldString { text } => {
                let text = text.to_vec();
                self.has_old_loop_hints |= text.starts_with(OLD_LOOP_HINT);
                Defined::Shared(self.module.metadata.string(&text))
            }
            R::OldNode { operands } => self.old_node(operands, item, pending)?,
            R::OldLocalNode { operands } => match operands.iter().next() {
                Some(only)
                    if operands.len() == 1 && self.module.types.is_data(self.ty(only.ty)?) =>
                {
                    self.value_as_metadata(only, item)?
                }
                _ => {
                    self.module.dropped.note("metadata node with local values");
                    Defined::Shared(self.module.metadata.tuple(&[]))
                }
            },
            R::ArgList { arguments } => {
                ensure!(
                    self.code.function.is_some(),
                    "a list of arguments is outside any function"
                );
                self.code.begin();
                for argument in arguments {
                    let is_list =
                        matches!(pick(&self.metadata, argument.0, "metadata")?, Defined::List(_));
                    ensure!(!is_list, "a list of arguments holds another");
                    self.push_metadata(argument)?;
                }
                let code = &mut self.code;
                code.note_place(item);
                Defined::List(code.body.create(
                    Op::ArgList,
                    Flags::NONE,
                    TypeId::METADATA,
                    code.first_operand,
                ))
            }
            _ => return self.metadata_directive(record, place_of(item), pending),
        };
        self.metadata.push(defined);
        Ok(())
    }

    /// The records that do not define exactly one id.
    fn metadata_directive(
        &mut self,
        record: &MetadataRecord<'_>,
        place: Place,
        pending: &mut Pending,
    ) -> Result {
        use MetadataRecord as R;
        match *record {
            R::Index { .. } | R::IndexOffset { .. } => {}
            R::Kind { id, name } => self.name_kind(id, name)?,
            R::Name { text } => pending.name = Some(Name::of(text)),
            R::NamedNode { nodes } => {
                let name =
                    pending.name.take().ok_or_else(|| invalid!("no name comes before it"))?;
                pending.named_at.push(self.metadata.len());
                pending.named.push((name, nodes.iter().collect(), place));
            }
            R::GlobalAttachment { global, attachments } => {
                let global = self.global(global)?;
                pending.attachments.extend(attachments.iter().map(|it| (global, it, place)));
            }
            R::Strings { .. } => {
                for string in record.strings() {
                    let string =
                        string.map_err(|_| invalid!("its strings do not fit in its blob"))?;
                    self.metadata.push(Defined::Shared(self.module.metadata.string(string)));
                }
            }
            _ => return Err(unknown_record()),
        }
        Ok(())
    }

    fn value_as_metadata(&mut self, stored: TypeAndValue, item: &Item<'_>) -> Result<Defined> {
        let (value, ty) = (stored.value, self.ty(stored.ty)?);
        self.module.require(self.module.types.is_data(ty), ty)?;
        if let Some(&(known, found)) = self.values.get(value.0 as usize) {
            self.module.expect(found, ty)?;
            return Ok(self
                .module
                .metadata
                .value(known)
                .map_or(Defined::Local(value, ty), Defined::Shared));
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
            let metadata = &mut self.module.metadata;
            if let Some(made) = metadata.value(value) {
                metadata.entries[id.index()] = metadata.entries[made.index()];
            }
        }
        Ok(())
    }

    fn old_node(
        &mut self,
        operands: List<'_, TypeAndValue>,
        item: &Item<'_>,
        pending: &mut Pending,
    ) -> Result<Defined> {
        let (mut links, mut values) = (Vec::with_capacity(operands.len()), Vec::new());
        for (index, operand) in operands.iter().enumerate() {
            let ty = self.ty(operand.ty)?;
            links.push(if ty == TypeId::METADATA {
                operand.value.0.saturating_add(1).into()
            } else {
                0
            });
            if ty != TypeId::METADATA && ty != TypeId::VOID {
                let Defined::Shared(value) = self.value_as_metadata(operand, item)? else {
                    return Err(invalid!("the value {} is local to a function", operand.value.0));
                };
                values.push((index, value));
            }
        }
        let id = self.module.metadata.add_record(TUPLE, &links, u32::MAX);
        pending.nodes.push((id, item.entry.bits().start));
        pending.values.extend(values.into_iter().map(|(index, value)| (id, index, value)));
        Ok(Defined::Shared(id))
    }

    /// LLVM 2.7 gives a named node an id, and Android's later writer of 2.7's codes does not. Only
    /// the highest id in use tells them apart.
    fn number_named_nodes(&mut self, pending: &Pending) {
        let metadata = &mut self.module.metadata;
        let links = pending.nodes.iter().filter_map(|&(id, _)| metadata.node(id));
        let linked = links.filter_map(|node| node.links().max()).map(MetadataId::index);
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
        for (id, bit) in pending.nodes {
            let entry = self.module.metadata.entries[id.index()];
            for position in entry.link_positions() {
                let position = entry.start as usize + position;
                let Some(stored) = self.module.metadata.words[position].checked_sub(1) else {
                    continue;
                };
                let link = self.shared(records::MetadataId(stored));
                let link = link
                    .map_err(|error| error.at(Place { record: layouts::name(entry.code), bit }))?;
                self.module.metadata.words[position] = link.index() as u32 + 1;
            }
        }
        for (node, index, value) in pending.values {
            self.module.metadata.set_link(node, index, Some(value));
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
