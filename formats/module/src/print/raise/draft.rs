//! A module's metadata in a form whose nodes can gain and lose fields.

use foldhash::HashMap;

use crate::metadata::{Sort, TUPLE, link, word};
use crate::print::metadata::layout::Layout;
use crate::{Metadata, MetadataId, MetadataItem};

/// A node, with the name of each field. The elements of a list have none.
#[derive(Clone, Default)]
pub(super) struct Draft {
    pub(super) code: u8,
    pub(super) fields: Vec<(&'static str, Sort, u64)>,
}

impl Draft {
    /// A node whose fields need no names.
    pub(super) fn new(code: u8, fields: impl IntoIterator<Item = (Sort, u64)>) -> Self {
        Self { code, fields: fields.into_iter().map(|(sort, word)| ("", sort, word)).collect() }
    }

    pub(super) fn tuple(links: impl IntoIterator<Item = Option<MetadataId>>) -> Self {
        Self::new(TUPLE, links.into_iter().map(|link| (Sort::Link, word(link))))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.0 == name)
    }

    /// Zero if there is no such field.
    pub(super) fn get(&self, name: &str) -> u64 {
        self.position(name).map_or(0, |at| self.fields[at].2)
    }

    pub(super) fn link(&self, name: &str) -> Option<MetadataId> {
        link(self.get(name))
    }

    pub(super) fn set(&mut self, name: &str, value: u64) {
        self.position(name).into_iter().for_each(|at| self.fields[at].2 = value);
    }

    pub(super) fn remove(&mut self, name: &str) -> u64 {
        self.position(name).map_or(0, |at| self.fields.remove(at).2)
    }

    pub(super) fn insert_after(&mut self, other: &str, field: (&'static str, Sort, u64)) {
        self.position(other).into_iter().for_each(|at| self.fields.insert(at + 1, field));
    }
}

/// The nodes that replace or follow those of the original.
pub(super) struct Drafts<'m> {
    pub(super) original: &'m Metadata,
    changed: HashMap<MetadataId, Draft>,
    count: usize,
}

impl<'m> Drafts<'m> {
    pub(super) fn new(original: &'m Metadata) -> Self {
        Self { original, changed: HashMap::default(), count: original.len() }
    }

    /// The original's nodes of one kind.
    pub(super) fn with_code(&self, code: u8) -> impl Iterator<Item = MetadataId> + use<'m> {
        let all = self.original.codes().enumerate();
        all.filter(move |(_, it)| *it == code).map(|(index, _)| MetadataId::at(index))
    }

    /// A copy of a node as it is now. Anything else has no fields.
    pub(super) fn get(&self, id: MetadataId) -> Draft {
        if let Some(draft) = self.changed.get(&id) {
            return draft.clone();
        }
        let Some(node) = self.original.node(id) else { return Draft::default() };
        let mut draft = Draft::new(node.code, node.packed());
        if !node.is_tuple() {
            let places = Layout::of(node.code, &Vec::from_iter(node.packed())).places;
            for place in places.iter().rev() {
                draft.fields.get_mut(place.position).into_iter().for_each(|it| it.0 = place.name);
            }
        }
        draft
    }

    pub(super) fn code(&self, id: MetadataId) -> u8 {
        let original = || self.original.node(id).map_or(0, |node| node.code);
        self.changed.get(&id).map_or_else(original, |draft| draft.code)
    }

    /// The links of a tuple.
    pub(super) fn list(&self, id: Option<MetadataId>) -> Vec<Option<MetadataId>> {
        let fields = id.map_or_else(Vec::new, |id| self.get(id).fields);
        let is_tuple = fields.iter().all(|field| field.1 == Sort::Link);
        fields.iter().filter(|_| is_tuple).map(|field| link(field.2)).collect()
    }

    pub(super) fn set(&mut self, id: MetadataId, draft: Draft) {
        self.changed.insert(id, draft);
    }

    pub(super) fn set_link(&mut self, id: MetadataId, name: &str, link: Option<MetadataId>) {
        let mut draft = self.get(id);
        draft.set(name, word(link));
        self.set(id, draft);
    }

    pub(super) fn add(&mut self, draft: Draft) -> MetadataId {
        let id = MetadataId::at(self.count);
        self.count += 1;
        self.set(id, draft);
        id
    }

    /// All ids stay as they are.
    pub(super) fn finish(self) -> Metadata {
        let mut new = Metadata::default();
        new.named.clone_from(&self.original.named);
        new.kinds.clone_from(&self.original.kinds);
        for id in (0..self.count).map(MetadataId::at) {
            if let Some(Draft { code, fields }) = self.changed.get(&id) {
                new.begin(*code, fields.len());
                fields.iter().for_each(|&(_, sort, word)| new.push_field(sort, word));
                continue;
            }
            match self.original.get(id) {
                MetadataItem::String(text) => _ = new.string(text),
                MetadataItem::Value(value) => _ = new.value(value),
                MetadataItem::Node(node) => {
                    new.begin(node.code, node.packed().len());
                    node.packed().for_each(|(sort, word)| new.push_field(sort, word));
                }
            }
        }
        new
    }
}
