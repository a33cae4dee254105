//! Removing globals that only metadata still mentions.

use foldhash::HashMap;

use super::uses::Values;
use crate::metadata::{SUBPROGRAM, Sort, link, word};
use crate::walk::Walk;
use crate::{
    Constant, ConstantId, Global, GlobalId, Metadata, MetadataId, MetadataItem, Module, Node, Value,
};

/// Each value of the metadata that is lost, with what a node of debug information gets for it.
type StandIns = HashMap<MetadataId, Option<MetadataId>>;

impl Module {
    /// Removes globals that no code or data uses. As in LLVM, a node that held one holds null. A
    /// debug record gets `poison`, and so does a debug node that held an expression of one.
    pub(super) fn remove_with_mentions(&mut self, globals: &[GlobalId]) {
        globals.iter().for_each(|&id| self.remove(id));
        let lost = self.made_from(globals);
        let types: Vec<_> = self.globals.iter().map(|global| global.ty).collect();
        let bodies = self.globals.iter_mut().filter_map(Global::body_mut);
        for operand in bodies.flat_map(|body| &mut body.operands) {
            let ty = match self.metadata.plain(*operand).filter(|&it| lost.has(it)) {
                Some(Value::Global(id)) => types[id.index()],
                Some(Value::Constant(id)) => self.constants.type_of(id),
                _ => continue,
            };
            *operand = self.constants.add(ty, Constant::Poison);
        }
        let mut stand_ins = StandIns::default();
        for id in self.metadata.ids() {
            let stand_in = match self.metadata.as_value(id).filter(|&it| lost.has(it)) {
                Some(Value::Constant(constant)) => {
                    let ty = self.constants.type_of(constant);
                    self.metadata.value(self.constants.add(ty, Constant::Poison))
                }
                Some(_) => None,
                None => continue,
            };
            stand_ins.insert(id, stand_in);
        }
        if !stand_ins.is_empty() {
            self.metadata = self.metadata.without(&stand_ins);
        }
    }

    /// The globals, and each constant that has one in it.
    fn made_from(&self, globals: &[GlobalId]) -> Values {
        let mut found = Values::new(self);
        globals.iter().for_each(|&id| _ = found.insert(id.into()));
        let mut walk = Walk::default();
        for root in 0..self.constants.len() {
            walk.start(root);
            while let Some(index) = walk.next(|index| self.constants.parts(index)) {
                let id = ConstantId::at(index);
                if self.constants[id].operands().iter().any(|&part| found.has(part)) {
                    found.insert(Value::Constant(id));
                }
            }
        }
        found
    }
}

impl Metadata {
    pub(super) fn ids(&self) -> impl Iterator<Item = MetadataId> + use<> {
        (0..self.len()).map(MetadataId::at)
    }

    pub(super) fn as_value(&self, id: MetadataId) -> Option<Value> {
        if let MetadataItem::Value(value) = self.get(id) { Some(value) } else { None }
    }

    /// The value that an operand is or wraps. A node or string gives `None`.
    pub(super) fn plain(&self, operand: Value) -> Option<Value> {
        if let Value::Metadata(id) = operand { self.as_value(id) } else { Some(operand) }
    }

    /// A copy with the same ids, in which no node holds one of the `lost` values.
    fn without(&self, lost: &StandIns) -> Self {
        let mut copy = Self::default();
        (copy.named, copy.kinds) = (self.named.clone(), self.kinds.clone());
        for id in self.ids() {
            match self.get(id) {
                MetadataItem::String(text) => _ = copy.string(text),
                MetadataItem::Value(value) => _ = copy.value(value),
                MetadataItem::Node(node) => copy.add_without(node, lost),
            }
        }
        copy
    }

    /// A node that gets a null becomes distinct, or it would merge with others that did.
    fn add_without(&mut self, node: Node<'_>, lost: &StandIns) {
        let new_link = |id| lost.get(&id).map_or(Some(id), |it| it.filter(|_| !node.is_tuple()));
        let gets_null = node.links().any(|id| new_link(id).is_none());
        if gets_null && node.is_tuple() {
            let links = node.packed().map(|(_, stored)| link(stored).and_then(new_link));
            self.distinct_tuple(&Vec::from_iter(links));
            return;
        }
        // LLVM takes the function out of an old subprogram as it reads.
        let mut distinct_bit = u64::from(gets_null && node.code != SUBPROGRAM);
        self.begin(node.code, node.packed().len());
        for (sort, stored) in node.packed() {
            let stored = match sort {
                Sort::Number => stored | std::mem::take(&mut distinct_bit),
                _ => word(link(stored).and_then(new_link)),
            };
            self.push_field(sort, stored);
        }
    }
}
