//! Metadata: references to it, and the list of nodes at the end of the text.

mod dwarf;
pub(super) mod expression;
mod fields;
pub(super) mod layout;
mod numbering;
mod plan;
mod spelling;

use std::ops::Range;

use super::printer::{Numbered, Phrase, Printer};
use crate::metadata::{LOCATION, Sort, link};
use crate::{Attachment, Location, MetadataId, MetadataItem, Node, TypeId, Value};
use numbering::Entry;
pub(super) use numbering::Numbering;

impl Printer<'_> {
    /// A reference, which gives a node its number if it has none.
    #[inline]
    pub(super) fn metadata(&mut self, id: MetadataId) {
        match self.state.metadata.number(&self.module.metadata, id) {
            Some(number) => {
                self.out.put("!");
                self.out.number(number);
            }
            None => self.inline_metadata(id),
        }
    }

    fn inline_metadata(&mut self, id: MetadataId) {
        match self.module.metadata.get(id) {
            _ if !self.goes_on() => {}
            MetadataItem::String(text) => {
                self.out.put("!");
                self.out.quoted(text);
            }
            MetadataItem::Value(value) => self.typed(value),
            MetadataItem::Node(node) => {
                self.phrase(Phrase::Expression(id), |this| this.debug_expression(node))
            }
        }
    }

    #[inline]
    fn link(&mut self, link: Option<MetadataId>) {
        match link {
            Some(id) => self.metadata(id),
            None => self.out.put("null"),
        }
    }

    /// An operand where metadata is expected.
    pub(super) fn as_metadata(&mut self, value: Value) {
        match (value, self.body.argument_list(value)) {
            (Value::Metadata(id), _) => self.metadata(id),
            (_, Some(values)) => {
                self.out.put("!DIArgList(");
                self.list(values, |this, &value| match this.type_of(value) {
                    TypeId::METADATA => this.value(value),
                    _ => this.typed(value),
                });
                self.out.put(")");
            }
            _ => self.typed(value),
        }
    }

    /// A location with no scope is none to LLVM.
    pub(super) fn location(&mut self, location: Location) {
        if location.scope.is_some() {
            let number = self.state.metadata.number_location(&self.module.metadata, location);
            self.out.put(", !dbg !");
            self.out.number(number);
        }
    }

    #[inline]
    pub(super) fn attachment(&mut self, separator: &str, Attachment { kind, node }: Attachment) {
        self.out.put(separator);
        self.remembered(Numbered::AttachmentKind, kind.0 as usize, |this| {
            this.out.metadata_name(this.module.metadata.kind_name(kind));
            this.out.put(" ");
        });
        self.metadata(node);
    }

    pub(super) fn attachments(&mut self, separator: &str, attachments: &[Attachment]) {
        attachments.iter().for_each(|&attachment| self.attachment(separator, attachment));
    }

    pub(super) fn named_metadata(&mut self) {
        let named = &self.module.metadata.named;
        self.out.put_if(!named.is_empty(), "\n");
        for (name, nodes) in named {
            self.out.metadata_name(name);
            self.out.put(" = !{");
            self.list(nodes.iter().copied(), Self::metadata);
            self.out.put("}\n");
        }
    }

    pub(super) fn nodes(&mut self, numbers: Range<u32>) {
        let mut words = Vec::new();
        for number in numbers {
            let Some(entry) = self.state.metadata.entry(number).filter(|_| self.goes_on()) else {
                return;
            };
            self.out.put_if(number == 0, "\n");
            self.out.put("!");
            self.out.number(number);
            self.out.put(" = ");
            match entry {
                Entry::Node(id) => self
                    .module
                    .metadata
                    .node(id)
                    .into_iter()
                    .for_each(|it| self.node(it, &mut words)),
                Entry::Location(index) => self.location_node(index),
            }
            self.out.put("\n");
        }
    }

    fn node(&mut self, node: Node<'_>, words: &mut Vec<(Sort, u64)>) {
        self.out.put_if(node.is_distinct(), "distinct ");
        if node.is_tuple() {
            self.out.put("!{");
            self.list(node.packed(), |this, (_, word)| this.link(link(word)));
            return self.out.put("}");
        }
        words.clear();
        words.extend(node.packed());
        let plan = self.state.metadata.plans.of(node.code, words).clone();
        self.fields(&plan, words);
    }

    /// A location of an instruction, as the record that it would be among the metadata.
    fn location_node(&mut self, index: u32) {
        let words = self.state.metadata.location_words(index);
        let plan = self.state.metadata.plans.of(LOCATION, &words).clone();
        self.fields(&plan, &words);
    }
}
