//! The reference for programs.

use std::format;
use std::prelude::rust_2024::*;

use serde_json::{Value, json};

use super::Reference;
use super::layout::{self, Key, Numbers, Row};
use crate::schema::{Field, Kind, Schema};

/// Keys can be added within a version.
const VERSION: u32 = 1;

impl Reference {
    /// One JSON object: its `version`, the names of the `sets`, and all `types`.
    ///
    /// A type has a `name`, `class`, `doc`, `layout` and `variants`. A variant, or a mask's flag, has a
    /// `name`, `aliases`, `doc`, `numbers`, `notes`, `terminator` and `fields`. A field has a `name`, `doc`,
    /// `role`, `type` and `layout`.
    pub fn json(&self) -> String {
        let sets = self.types.iter().filter(|each| each.is_root).map(|each| each.name.as_str());
        let types = self.types.iter().map(|each| self.type_json(&each.name, each.schema));
        let (sets, types) = (Value::from_iter(sets), Value::from_iter(types));
        format!("{:#}\n", json!({ "version": VERSION, "sets": sets, "types": types }))
    }

    pub(super) fn type_json(&self, name: &str, schema: &'static Schema) -> Value {
        json!({
            "name": name,
            "class": layout::class(schema.class),
            "doc": schema.doc,
            "layout": layout::heading(schema),
            "variants": Value::from_iter(layout::rows(schema).iter().map(|row| self.row_json(row))),
        })
    }

    fn row_json(&self, row: &Row) -> Value {
        json!({
            "name": row.name,
            "aliases": row.aliases,
            "doc": row.doc,
            "numbers": Value::from_iter(row.numbers.iter().map(numbers_json)),
            "notes": row.notes,
            "terminator": row.terminator,
            "fields": Value::from_iter(row.fields.iter().map(|field| self.field_json(field))),
        })
    }

    fn field_json(&self, field: &Field) -> Value {
        json!({
            "name": field.name,
            "doc": field.doc,
            "role": field.role().map(layout::role),
            "type": self.kind_json(field.kind),
            "layout": self.layout(field).to_string(),
        })
    }

    fn kind_json(&self, kind: Kind) -> Value {
        match kind {
            Kind::Bool => json!({ "kind": "bool" }),
            Kind::Unsigned { bits } => json!({ "kind": "unsigned", "bits": bits }),
            Kind::Signed { bits } => json!({ "kind": "signed", "bits": bits }),
            Kind::Float { bits } => json!({ "kind": "float", "bits": bits }),
            Kind::Text => json!({ "kind": "string" }),
            Kind::Bytes => json!({ "kind": "bytes" }),
            Kind::Optional(of) => json!({ "kind": "optional", "of": self.kind_json(*of) }),
            Kind::List(of) => json!({ "kind": "list", "of": self.kind_json(*of) }),
            Kind::Array { element, length } => {
                json!({ "kind": "array", "of": self.kind_json(*element), "length": length })
            }
            Kind::Target(it) => json!({ "kind": "target", "bits": it.bits, "signed": it.signed }),
            Kind::Recursive(inner) => self.kind_json(inner()),
            Kind::Body(body) => json!({ "kind": "body", "of": self.name_of((body.set)()) }),
            Kind::Derived(schema) => json!({ "kind": "type", "name": self.name_of(schema) }),
        }
    }
}

fn numbers_json(Numbers { key, versions: [since, until] }: &Numbers) -> Value {
    let versions = json!({ "first": since, "last": (*until != u32::MAX).then_some(until) });
    match key {
        Key::Codes([first, last]) => json!({ "first": first, "last": last, "versions": versions }),
        Key::Pattern(pattern) => json!({ "pattern": pattern, "versions": versions }),
    }
}
