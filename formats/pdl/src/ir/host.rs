//! The ready IR as a host.

use super::{Ir, Operation, Segments, Value};
use crate::error::{Result, bail, ensure};
use crate::host::{Host, NewOp};
use crate::syntax::{Attribute, Name, Type};

/// The most ops, values or uses that an IR can ever have held.
const MAX_ENTRIES: usize = 1 << 31;

impl Host for Ir {
    type Op = Operation;
    type Value = Value;
    type Type = Type;
    type Attribute = Attribute;
    type Name = Name;

    fn parse_name(&mut self, text: &str) -> Result<Name> {
        ensure!(!text.is_empty(), "a name cannot be empty");
        Ok(self.terms.name(text))
    }

    fn parse_type(&mut self, text: &str) -> Result<Type> {
        self.terms.parse_type(text)
    }

    fn parse_attribute(&mut self, text: &str) -> Result<Attribute> {
        self.terms.parse_attribute(text)
    }

    #[inline]
    fn index(&self, op: Operation) -> usize {
        op.index()
    }

    #[inline]
    fn contains(&self, op: Operation) -> bool {
        self.arenas[op].block.is_some()
    }

    #[inline]
    fn contains_value(&self, value: Value) -> bool {
        let value = &self.arenas[value];
        value.op.is_none_or(|op| self.contains(op))
            && value.block.is_none_or(|block| !self.arenas[block].is_erased)
    }

    #[inline]
    fn name(&self, op: Operation) -> Name {
        self.arenas[op].name
    }

    #[inline]
    fn operand_count(&self, op: Operation) -> usize {
        self.arenas[op].operands.count as usize
    }

    #[inline(always)]
    fn operand(&self, op: Operation, index: usize) -> Value {
        self.arenas.uses[self.arenas[op].operands.start as usize + index].value
    }

    #[inline]
    fn result_count(&self, op: Operation) -> usize {
        self.arenas[op].results.count as usize
    }

    #[inline]
    fn result(&self, op: Operation, index: usize) -> Value {
        Value::at(self.arenas[op].results.start as usize + index)
    }

    #[inline(always)]
    fn attribute(&self, op: Operation, key: Name) -> Option<Attribute> {
        let op = &self.arenas[op];
        self.terms.look_up(op.properties, key).or_else(|| self.terms.look_up(op.attributes, key))
    }

    #[inline]
    fn attribute_type(&self, attribute: Attribute) -> Option<Type> {
        self.terms.type_of(attribute)
    }

    #[inline]
    fn value_type(&self, value: Value) -> Type {
        self.arenas[value].ty
    }

    #[inline]
    fn defining_op(&self, value: Value) -> Option<Operation> {
        self.arenas[value].op
    }

    #[inline]
    fn users(&self, value: Value) -> impl Iterator<Item = Operation> {
        self.arenas.users(value)
    }

    #[inline]
    fn is_pure(&self, op: Operation) -> bool {
        self.traits_of(self.name(op)).is_some_and(|traits| traits.is_pure)
    }

    fn operand_segments(&self, op: Operation) -> Option<&[u32]> {
        self.segments(op, Segments::Operands)
    }

    fn result_segments(&self, op: Operation) -> Option<&[u32]> {
        self.segments(op, Segments::Results)
    }

    fn infer_types(&mut self, op: &NewOp<'_, Self>) -> Result<Vec<Type>> {
        match self.traits_of(op.name).and_then(|traits| traits.inference.clone()) {
            Some(infer) => infer(self, op),
            None => bail!("no type inference is declared for {:?}", self.name_text(op.name)),
        }
    }

    fn create(&mut self, new: &NewOp<'_, Self>, place: Operation) -> Result<Operation> {
        let arenas = &self.arenas;
        let held = arenas.ops.len().max(arenas.uses.len()).max(arenas.values.len());
        ensure!(held + new.operands.len() + new.types.len() < MAX_ENTRIES, "the IR is full");
        let block = arenas.links[place.index()].last_block;
        let Some(block) = block.filter(|&block| !arenas[block].is_erased) else {
            bail!("the block for the new op has been erased");
        };
        let mut later = std::iter::successors(Some(place), |op| arenas.links[op.index()].next);
        let next = later.find(|&op| self.contains(op));
        let dictionaries = match new.attributes {
            [] => [Attribute::EMPTY_DICTIONARY; 2],
            _ => self.properties_and_attributes(new),
        };
        let op = self.arenas.add_op(new.name, new.operands, new.types, dictionaries);
        self.arenas.insert(op, block, next);
        self.arenas.links[op.index()].byte_offset = self.arenas.links[place.index()].byte_offset;
        Ok(op)
    }

    #[inline]
    fn replace_uses(&mut self, old: Value, new: Value) {
        self.arenas.replace_uses(old, new);
    }

    #[inline]
    fn erase(&mut self, op: Operation) {
        self.arenas.erase(op);
    }

    #[inline]
    fn children(&self, parent: Option<Operation>, ops: &mut Vec<Operation>) {
        for block in self.regions(parent.unwrap_or(self.payload)).iter().flatten() {
            ops.extend(self.ops_in(*block));
        }
    }

    #[inline]
    fn parent(&self, op: Operation) -> Option<Operation> {
        let block = self.arenas[op].block.or_else(|| self.arenas.links[op.index()].last_block)?;
        self.arenas[block].parent.filter(|&parent| parent != self.payload)
    }

    #[inline]
    fn block_arguments(&self, op: Operation, values: &mut Vec<Value>) {
        for block in self.regions(op).iter().flatten() {
            values.extend(self.arguments(*block));
        }
    }

    #[inline]
    fn children_to_erase(&self, op: Operation, ops: &mut Vec<Operation>) {
        if !self.regions(op).is_empty() {
            self.arenas.children_to_erase(op, ops);
        }
    }

    fn byte_offset(&self, op: Operation) -> Option<usize> {
        Some(self.offset_of(op))
    }

    fn erase_unreachable_blocks(&mut self) -> bool {
        let has_branches = |regions: &[Vec<_>]| regions.iter().any(|blocks| blocks.len() > 1);
        self.arenas.extras.iter().any(|extra| has_branches(&extra.regions))
            && self.arenas.erase_unreachable_blocks(self.payload)
    }
}

impl Ir {
    fn properties_and_attributes(&mut self, new: &NewOp<'_, Self>) -> [Attribute; 2] {
        let traits = self.traits_of(new.name);
        let is_property =
            |key| traits.is_some_and(|traits| traits.has_property(self.name_text(key)));
        let (properties, attributes) =
            new.attributes.iter().partition(|(key, _)| is_property(*key));
        [properties, attributes].map(|mut entries| self.terms.dictionary(&mut entries))
    }
}
