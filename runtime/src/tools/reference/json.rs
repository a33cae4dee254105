//! The reference for programs.

use std::format;
use std::prelude::rust_2024::*;

use serde_json::{Value, json};

use super::Reference;
use super::kinds::inside_kept_width;
use super::layout::{self, Key, Numbers, Row};
use super::relation::NamedLink;
use crate::schema::{Field, Kind, Schema};

/// Keys can be added within a version.
const VERSION: u32 = 1;

impl Reference {
    /// One JSON object: its `version`, the names of the `sets` and files, and all `types`.
    ///
    /// A type has a `name`, `class`, `doc`, `layout` and `variants`. A variant, or a mask's flag, has a
    /// `name`, `aliases`, `doc`, `numbers`, `notes`, `terminator` and `fields`. A field has a `name`, `doc`,
    /// `role`, `type` and `layout`.
    ///
    /// Only where they apply, a type has `magic` and `defined_once`, and a field has `versions`, `default`
    /// and `link`. The `type` of a branch target can have `align` and `rounds_target`.
    pub fn json(&self) -> String {
        let sets = self.types.iter().filter(|each| each.is_root).map(|each| each.name.as_str());
        let types = self.types.iter().map(|each| self.type_json(&each.name, each.schema));
        let (sets, types) = (Value::from_iter(sets), Value::from_iter(types));
        format!("{:#}\n", json!({ "version": VERSION, "sets": sets, "types": types }))
    }

    pub(super) fn type_json(&self, name: &str, schema: &'static Schema) -> Value {
        let always = json!({
            "name": name,
            "class": layout::class(schema),
            "doc": schema.doc,
            "layout": self.heading(schema),
            "variants": Value::from_iter(layout::rows(schema).iter().map(|row| self.row_json(row))),
        });
        let defined_once = schema.defined_once.then_some(Value::Bool(true));
        with_present(
            always,
            [("magic", schema.magic.map(Value::from)), ("defined_once", defined_once)],
        )
    }

    fn row_json(&self, row: &Row) -> Value {
        json!({
            "name": row.name,
            "aliases": row.aliases,
            "doc": row.doc,
            "numbers": Value::from_iter(row.numbers.iter().map(numbers_json)),
            "notes": row.notes,
            "terminator": row.terminator,
            "fields": Value::from_iter(row.fields.iter().map(|field| self.field_json(row, field))),
        })
    }

    fn field_json(&self, row: &Row, field: &Field) -> Value {
        let layout = self.layout(row, field);
        let always = json!({
            "name": field.name,
            "doc": field.doc,
            "role": layout::role_of(field),
            "type": self.kind_json(field.kind),
            "layout": layout.to_string(),
        });
        let versions = layout.stored_in.map(|stored_in| versions_json(stored_in.versions));
        let default = field.storage.versions.and_then(|versions| versions.default).map(Value::from);
        let link = layout.link.map(link_json);
        with_present(always, [("versions", versions), ("default", default), ("link", link)])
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
            Kind::Target(it) => with_present(
                json!({ "kind": "target", "bits": it.bits, "signed": it.signed }),
                [
                    ("align", (it.align != 1).then(|| it.align.into())),
                    ("rounds_target", it.rounds_target.then_some(Value::Bool(true))),
                ],
            ),
            Kind::Recursive(inner) => self.kind_json(inner()),
            Kind::Body(body) => {
                json!({ "kind": "body", "of": self.kind_json(Kind::Derived((body.set)())) })
            }
            Kind::Derived(_) if let Some(of) = inside_kept_width(kind) => {
                json!({ "kind": "kept_width", "of": self.kind_json(of) })
            }
            Kind::Derived(schema) => json!({ "kind": "type", "name": self.name_of(schema) }),
        }
    }
}

fn with_present<const N: usize>(mut object: Value, keys: [(&str, Option<Value>); N]) -> Value {
    if let Value::Object(object) = &mut object {
        object.extend(keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
    }
    object
}

fn link_json(link: NamedLink) -> Value {
    match link {
        NamedLink::Table { index, first } => {
            json!({ "kind": "table", "index": index, "first": first })
        }
        NamedLink::Within { body } => json!({ "kind": "within", "body": body }),
        NamedLink::Key => json!({ "kind": "key" }),
        NamedLink::FileVersion { first, last } => {
            json!({ "kind": "file_version", "first": first, "last": last })
        }
    }
}

fn versions_json([since, until]: [u32; 2]) -> Value {
    json!({ "first": since, "last": (until != u32::MAX).then_some(until) })
}

fn numbers_json(Numbers { key, versions }: &Numbers) -> Value {
    let versions = versions_json(*versions);
    match key {
        Key::Codes([first, last]) => json!({ "first": first, "last": last, "versions": versions }),
        Key::Pattern(pattern) => json!({ "pattern": pattern, "versions": versions }),
    }
}
