//! Metadata and debug information.

use crate::attributes::Interned;
use crate::{ConstantId, GlobalId, MetadataId, Name, Value};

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
#[derive(Debug, Clone, Copy)]
pub struct Node<'m> {
    pub(crate) entry: Entry,
    pub(crate) words: &'m [u32],
}

impl Node<'_> {
    /// The code of its [`MetadataRecord`](opcodec_bitcode::records::MetadataRecord), which has
    /// the same fields in the same order.
    pub fn code(&self) -> u64 {
        self.entry.code.into()
    }

    /// Whether it is a plain list of links.
    pub fn is_tuple(&self) -> bool {
        matches!(self.entry.code, TUPLE | DISTINCT_TUPLE)
    }

    /// Its fields.
    #[inline]
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field> {
        let (low, high) = self.words.split_at(self.entry.length as usize);
        low.iter().enumerate().map(move |(index, &word)| {
            if self.entry.is_link(index) {
                return Field::Link(link(word));
            }
            Field::Number(u64::from(high.get(index).copied().unwrap_or(0)) << 32 | u64::from(word))
        })
    }

    /// The metadata that it refers to.
    #[inline]
    pub fn links(&self) -> impl Iterator<Item = MetadataId> {
        self.entry.link_positions().filter_map(|index| link(self.words[index]))
    }
}

#[inline]
fn link(word: u32) -> Option<MetadataId> {
    word.checked_sub(1).map(|index| MetadataId::at(index as usize))
}

fn word(link: Option<MetadataId>) -> u32 {
    link.map_or(0, |id| id.index() as u32 + 1)
}

pub(crate) const STRING: u8 = 1;
pub(crate) const VALUE: u8 = 2;
pub(crate) const TUPLE: u8 = 3;
pub(crate) const DISTINCT_TUPLE: u8 = 5;
pub(crate) const LOCATION: u8 = 7;

/// A run of the bytes or of the words. A value keeps its index in `start`, and its sort in `links`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) start: u32,
    pub(crate) length: u32,
    /// A bit for each field that is a link. The last stands for all further fields too.
    pub(crate) links: u32,
    pub(crate) code: u8,
    /// Whether the high halves of the fields follow the low ones.
    pub(crate) is_wide: bool,
}

impl Entry {
    #[inline]
    fn is_link(self, index: usize) -> bool {
        self.links >> index.min(31) & 1 != 0
    }

    #[inline]
    pub(crate) fn link_positions(self) -> impl Iterator<Item = usize> {
        let mut rest = self.links;
        let early = std::iter::from_fn(move || {
            let index = rest.trailing_zeros();
            rest &= rest.wrapping_sub(1);
            (index < self.length.min(32)).then_some(index as usize)
        });
        early.chain(32..if self.is_link(32) { self.length as usize } else { 0 })
    }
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
    pub(crate) kinds: Interned<Name>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) words: Vec<u32>,
    bytes: Vec<u8>,
}

impl Metadata {
    /// What an id stands for.
    #[inline]
    pub fn get(&self, id: MetadataId) -> MetadataItem<'_> {
        let entry = self.entries[id.index()];
        let (start, length) = (entry.start as usize, entry.length as usize);
        match entry.code {
            STRING => MetadataItem::String(&self.bytes[start..][..length]),
            VALUE if entry.links == 0 => MetadataItem::Value(Value::Global(GlobalId::at(start))),
            VALUE => MetadataItem::Value(Value::Constant(ConstantId::at(start))),
            _ => {
                let words = &self.words[start..][..length << u8::from(entry.is_wide)];
                MetadataItem::Node(Node { entry, words })
            }
        }
    }

    #[inline]
    pub(crate) fn node(&self, id: MetadataId) -> Option<Node<'_>> {
        if let MetadataItem::Node(node) = self.get(id) { Some(node) } else { None }
    }

    #[inline]
    pub(crate) fn is_node(&self, id: MetadataId) -> bool {
        self.entries[id.index()].code > VALUE
    }

    pub(crate) fn tuple_links(
        &self,
        id: MetadataId,
    ) -> Option<impl Iterator<Item = Option<MetadataId>>> {
        self.node(id).filter(Node::is_tuple).map(|node| node.words.iter().copied().map(link))
    }

    /// Adds a string.
    #[inline]
    pub fn string(&mut self, text: &[u8]) -> MetadataId {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(text);
        self.push(STRING, start, text.len(), 0, false)
    }

    /// Adds a constant or the address of a global. Any other value gives `None`.
    pub fn value(&mut self, value: Value) -> Option<MetadataId> {
        match value {
            Value::Global(id) => Some(self.push(VALUE, id.index(), 0, 0, false)),
            Value::Constant(id) => Some(self.push(VALUE, id.index(), 0, 1, false)),
            _ => None,
        }
    }

    /// Adds a tuple, which LLVM merges with any equal one.
    pub fn tuple(&mut self, links: &[Option<MetadataId>]) -> MetadataId {
        let start = self.words.len();
        self.words.extend(links.iter().copied().map(word));
        self.push(TUPLE, start, links.len(), u32::MAX, false)
    }

    /// Adds a tuple with an identity of its own.
    pub fn distinct_tuple(&mut self, links: &[Option<MetadataId>]) -> MetadataId {
        let id = self.tuple(links);
        self.entries[id.index()].code = DISTINCT_TUPLE;
        id
    }

    /// Changes the link that is a node's field at `index`, and tells whether there is one.
    pub fn set_link(&mut self, node: MetadataId, index: usize, link: Option<MetadataId>) -> bool {
        let entry = self.entries[node.index()];
        let exists = index < entry.length as usize && entry.is_link(index);
        if exists {
            self.words[entry.start as usize + index] = word(link);
        }
        exists
    }

    /// The kind of attachment with this name, as `tbaa` or `llvm.loop`.
    pub fn kind(&mut self, name: impl Into<Name>) -> AttachmentKind {
        AttachmentKind(self.kinds.add(name.into()))
    }

    /// The name of a kind of attachment.
    pub fn kind_name(&self, kind: AttachmentKind) -> &Name {
        &self.kinds.all[kind.0 as usize]
    }

    /// Adds a node with the operands of its record.
    #[inline]
    pub(crate) fn add_record(&mut self, code: u8, operands: &[u64], links: u32) -> MetadataId {
        let start = self.words.len();
        self.words.extend(operands.iter().map(|&operand| operand as u32));
        let is_wide = operands.iter().fold(0, |all, operand| all | operand) >> 32 != 0;
        if is_wide {
            self.words.extend(operands.iter().map(|&operand| (operand >> 32) as u32));
        }
        self.push(code, start, operands.len(), links, is_wide)
    }

    #[inline]
    fn push(
        &mut self,
        code: u8,
        start: usize,
        length: usize,
        links: u32,
        is_wide: bool,
    ) -> MetadataId {
        assert!(start + length <= u32::MAX as usize, "an arena holds fewer than 2^32 things");
        self.entries.push(Entry {
            start: start as u32,
            length: length as u32,
            links,
            code,
            is_wide,
        });
        MetadataId::at(self.entries.len() - 1)
    }
}
