//! Metadata and debug information.

mod links;
mod packing;
mod record;

use opcodec::Instruction;
use opcodec_bitcode::records::MetadataRecord;

use crate::{ConstantId, GlobalId, IndexSet, MetadataId, Name, Value};
pub(crate) use links::Links;
pub(crate) use packing::Sort;
pub(crate) use record::NodeRecords;

/// The code that a variant of [`MetadataRecord`] has today.
pub(crate) const fn code_of(name: &str) -> u8 {
    let mut index = 0;
    while !MetadataRecord::SCHEMA.variants[index].name.eq_ignore_ascii_case(name) {
        index += 1;
    }
    *MetadataRecord::SCHEMA.variants[index].encodings[0].codes.start() as u8
}

pub(crate) const STRING: u8 = code_of("OldString");
pub(crate) const VALUE: u8 = code_of("Value");
pub(crate) const TUPLE: u8 = code_of("Node");
const DISTINCT_TUPLE: u8 = code_of("DistinctNode");
pub(crate) const LOCATION: u8 = code_of("Location");
pub(crate) const EXPRESSION: u8 = code_of("Expression");
pub(crate) const IMPORTED_ENTITY: u8 = code_of("ImportedEntity");
pub(crate) const LABEL: u8 = code_of("Label");
pub(crate) const LOCAL_VARIABLE: u8 = code_of("LocalVariable");
pub(crate) const SUBPROGRAM: u8 = code_of("Subprogram");

/// A string, value or node. [`Metadata`] has an example.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum MetadataItem<'m> {
    /// A string.
    String(&'m [u8]),
    /// A constant or the address of a global.
    Value(Value),
    /// A tuple, or a node of debug information.
    Node(Node<'m>),
}

/// One field of a [`Node`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// Other metadata, or null.
    Link(Option<MetadataId>),
    /// A number, as the node's record stores it.
    Number(u64),
}

/// A tuple, or a node of debug information in the layout of the release that wrote it.
#[derive(Clone, Copy)]
pub struct Node<'m> {
    pub(crate) code: u8,
    length: usize,
    /// Its packed fields, and all that was added after them.
    bytes: &'m [u8],
}

impl<'m> Node<'m> {
    /// The code of its [`MetadataRecord`], which has the same fields in the same order.
    pub fn code(&self) -> u64 {
        self.code.into()
    }

    /// Whether it is a plain list of links.
    pub fn is_tuple(&self) -> bool {
        matches!(self.code, TUPLE | DISTINCT_TUPLE)
    }

    /// Its fields.
    #[inline]
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field> {
        self.packed().map(|(sort, value)| match sort {
            Sort::Number => Field::Number(value),
            _ => Field::Link(link(value)),
        })
    }

    /// The metadata that it refers to.
    #[inline]
    pub fn links(&self) -> impl Iterator<Item = MetadataId> + use<'m> {
        let mut bytes = self.bytes;
        (0..self.length).filter_map(move |_| link(packing::take_link(&mut bytes)?))
    }

    #[inline]
    pub(crate) fn packed(&self) -> impl ExactSizeIterator<Item = (Sort, u64)> + use<'m> {
        let mut bytes = self.bytes;
        (0..self.length).map(move |_| packing::take(&mut bytes))
    }

    /// Debug information has this in the lowest bit of its first field.
    pub(crate) fn is_distinct(&self) -> bool {
        self.code == DISTINCT_TUPLE
            || matches!(self.fields().next(), Some(Field::Number(header)) if header & 1 == 1)
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Node").field(&self.code).field(&Vec::from_iter(self.fields())).finish()
    }
}

#[inline]
pub(crate) fn link(word: u64) -> Option<MetadataId> {
    (word as u32).checked_sub(1).map(|index| MetadataId::at(index as usize))
}

#[inline]
pub(crate) fn word(link: Option<MetadataId>) -> u64 {
    link.map_or(0, |id| id.index() as u64 + 1)
}

/// The number that a module has given to the name of a kind of attachment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct AttachmentKind(pub(crate) u32);

/// A node that is attached to an instruction or a global.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attachment {
    /// What it is attached as. See [`Metadata::kind`].
    pub kind: AttachmentKind,
    /// The node.
    pub node: MetadataId,
}

/// The metadata of a module and of all its functions. Only what is referred to gets written.
///
/// ```
/// use opcodec_module::{MetadataItem, Module};
///
/// let mut metadata = Module::new().metadata;
/// let text = metadata.string(b"my compiler");
/// let tuple = metadata.tuple(&[Some(text), None]);
/// metadata.named.push(("llvm.ident".into(), vec![tuple]));
///
/// let MetadataItem::Node(node) = metadata.get(tuple) else { unreachable!() };
/// assert_eq!(node.links().collect::<Vec<_>>(), [text]);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Metadata {
    /// The module's named lists of nodes.
    pub named: Vec<(Name, Vec<MetadataId>)>,
    pub(crate) kinds: IndexSet<Name>,
    /// Where each id's item starts in `bytes`.
    starts: Vec<u32>,
    /// Each item is its code and a packed number: how many bytes or fields follow, or which value
    /// it is.
    bytes: Vec<u8>,
}

impl Metadata {
    /// What an id stands for.
    #[inline(always)]
    pub fn get(&self, id: MetadataId) -> MetadataItem<'_> {
        let start = self.starts[id.index()] as usize;
        let (code, mut bytes) = (self.bytes[start], &self.bytes[start + 1..]);
        let number = packing::take(&mut bytes).1 as usize;
        match (code, number % 2) {
            (STRING, _) => MetadataItem::String(&bytes[..number]),
            (VALUE, 0) => MetadataItem::Value(Value::Global(GlobalId::at(number / 2))),
            (VALUE, _) => MetadataItem::Value(Value::Constant(ConstantId::at(number / 2))),
            _ => MetadataItem::Node(Node { code, length: number, bytes }),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }

    /// Whether 32 bits might not hold the start of another item.
    pub(crate) fn is_full(&self) -> bool {
        self.bytes.len() > i32::MAX as usize
    }

    /// The code of each item, in the order of the ids.
    pub(crate) fn codes(&self) -> impl Iterator<Item = u8> {
        self.starts.iter().map(|&start| self.bytes[start as usize])
    }

    #[inline]
    pub(crate) fn node(&self, id: MetadataId) -> Option<Node<'_>> {
        if let MetadataItem::Node(node) = self.get(id) { Some(node) } else { None }
    }

    #[inline]
    pub(crate) fn is_node(&self, id: MetadataId) -> bool {
        self.bytes[self.starts[id.index()] as usize] > VALUE
    }

    pub(crate) fn tuple_links(
        &self,
        id: MetadataId,
    ) -> Option<impl Iterator<Item = Option<MetadataId>>> {
        self.node(id).filter(Node::is_tuple).map(|node| node.packed().map(|(_, word)| link(word)))
    }

    /// Adds a string.
    #[inline]
    pub fn string(&mut self, text: &[u8]) -> MetadataId {
        let id = self.begin(STRING, text.len());
        self.bytes.extend_from_slice(text);
        id
    }

    /// Adds a constant or the address of a global. Any other value gives `None`.
    pub fn value(&mut self, value: Value) -> Option<MetadataId> {
        match value {
            Value::Global(id) => Some(self.begin(VALUE, 2 * id.index())),
            Value::Constant(id) => Some(self.begin(VALUE, 2 * id.index() + 1)),
            _ => None,
        }
    }

    /// Makes `id` stand for a constant or the address of a global.
    pub(crate) fn set_value(&mut self, id: MetadataId, value: Value) {
        if self.value(value).is_some() {
            self.starts.swap_remove(id.index());
        }
    }

    /// Adds a tuple, which LLVM merges with any equal one.
    pub fn tuple(&mut self, links: &[Option<MetadataId>]) -> MetadataId {
        let id = self.begin(TUPLE, links.len());
        links.iter().for_each(|&link| _ = self.push_wide(Sort::Link, word(link)));
        id
    }

    /// Adds a tuple with an identity of its own.
    pub fn distinct_tuple(&mut self, links: &[Option<MetadataId>]) -> MetadataId {
        let id = self.tuple(links);
        self.bytes[self.starts[id.index()] as usize] = DISTINCT_TUPLE;
        id
    }

    /// Changes the link that is a node's field at `index`, and tells whether there is one.
    pub fn set_link(&mut self, node: MetadataId, index: usize, link: Option<MetadataId>) -> bool {
        let Some(old) = self.node(node).filter(|it| index < it.length) else { return false };
        let mut rest = old.bytes;
        (0..index).for_each(|_| _ = packing::take(&mut rest));
        let before = rest.len();
        if packing::take(&mut rest).0 == Sort::Number {
            return false;
        }
        if before - rest.len() == 1 + packing::WIDE {
            self.fill_link(self.bytes.len() - rest.len(), link);
            return true;
        }
        // The node moves, once, to where each link has room for any id.
        let fields: Vec<_> = old.packed().collect();
        self.begin(old.code, fields.len());
        for (sort, value) in fields {
            match sort {
                Sort::Number => self.push_field(sort, value),
                _ => _ = self.push_wide(sort, value),
            }
        }
        self.starts.swap_remove(node.index());
        self.set_link(node, index, link)
    }

    /// The kind of attachment with this name, as `tbaa` or `llvm.loop`.
    pub fn kind(&mut self, name: impl Into<Name>) -> AttachmentKind {
        AttachmentKind(self.kinds.insert_full(name.into()).0 as u32)
    }

    /// The name of a kind of attachment.
    pub fn kind_name(&self, kind: AttachmentKind) -> &Name {
        &self.kinds[kind.0 as usize]
    }

    /// Starts an item. The fields of a node must be pushed before the next one starts.
    #[inline(always)]
    pub(crate) fn begin(&mut self, code: u8, number: usize) -> MetadataId {
        self.starts.push(self.bytes.len().try_into().expect("metadata takes less than 4 GiB"));
        self.bytes.push(code);
        self.push_field(Sort::Number, number as u64);
        MetadataId::at(self.starts.len() - 1)
    }

    #[inline(always)]
    pub(crate) fn push_field(&mut self, sort: Sort, value: u64) {
        packing::push(&mut self.bytes, sort, value);
    }

    /// Adds a link with room for any id, and gives its end for [`fill_link`](Self::fill_link).
    pub(crate) fn push_wide(&mut self, sort: Sort, word: u64) -> usize {
        packing::push_sized(&mut self.bytes, sort, word, packing::WIDE);
        self.bytes.len()
    }

    pub(crate) fn fill_link(&mut self, end: usize, link: Option<MetadataId>) {
        self.bytes[end - packing::WIDE..end].copy_from_slice(&(word(link) as u32).to_le_bytes());
    }
}
