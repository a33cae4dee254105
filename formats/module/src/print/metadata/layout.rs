//! Where a debug node has each field of its record. That differs from release to release.

use std::convert::Infallible;

use opcodec::schema::{Field, Kind, Schema};
use opcodec::{Instruction, OperandVisitor, Value};

use crate::Metadata;
use crate::metadata::{NodeRecords, Sort, code_of};

pub(in crate::print) const EXPRESSION: u8 = code_of("Expression");

/// One field that a node has.
#[derive(Clone, Copy)]
pub(in crate::print) struct Place {
    pub(in crate::print) name: &'static str,
    pub(super) kind: Kind,
    /// Its first operand.
    pub(in crate::print) position: usize,
    /// Its bit, if it is a flag of the header.
    pub(super) bit: Option<usize>,
}

#[derive(Default)]
pub(in crate::print) struct Layout {
    /// The name of its variant.
    pub(super) node: &'static str,
    pub(in crate::print) places: Vec<Place>,
    /// The name and position of the field that is being visited.
    next: (&'static str, usize),
}

impl Layout {
    /// Only the header and the number of operands matter. The others are not decoded, as they can
    /// be wider than their fields, and so can the header.
    pub(in crate::print) fn of(code: u8, words: &[(Sort, u64)]) -> Self {
        let (mut layout, mut records) = (Self::default(), NodeRecords::default());
        for header_bits in [7, 3, 1] {
            let mut blank = Metadata::default();
            let id = blank.begin(code, words.len());
            for (position, &(sort, word)) in words.iter().enumerate() {
                let number = if position == 0 { word & header_bits } else { 0 };
                blank.push_field(sort, if sort == Sort::Number { number } else { 1 });
            }
            if let Some(record) = blank.node(id).and_then(|node| records.decode(node)) {
                layout.node = record.variant().name;
                let Ok(()) = record.visit(&mut layout);
                break;
            }
        }
        layout
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.places.iter().find(|place| place.name == name).map(|place| place.position)
    }

    fn add(&mut self, kind: Kind) {
        let (name, position) = self.next;
        self.places.push(Place { name, kind, position, bit: None });
        self.next.1 += 1;
        if let (0, Kind::Derived(Schema { variants: [header], .. })) = (position, kind) {
            let flags =
                header.fields.iter().enumerate().filter(|(_, it)| matches!(it.kind, Kind::Bool));
            let place =
                |(bit, &Field { name, kind, .. })| Place { name, kind, position, bit: Some(bit) };
            self.places.extend(flags.map(place));
        }
    }
}

impl OperandVisitor for Layout {
    type Error = Infallible;

    /// A field with no name of its own goes by that of the field around it.
    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        if field.name.starts_with(char::is_alphabetic) {
            self.next.0 = field.name;
        }
        self.optional(Some(value))
    }

    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Infallible> {
        match (value, T::KIND) {
            (None, _) => {}
            (Some(value), Kind::Optional(_) | Kind::Derived(Schema { selected: true, .. })) => {
                value.visit(self)?
            }
            (_, kind) => self.add(kind),
        }
        Ok(())
    }
}
