//! The matches of all ops, as JSON.

use std::fmt::{self, Write};

use foldhash::HashMap;

use crate::error::Result;
use crate::execute::{Entity, Executor, Found};
use crate::host::Host;
use crate::ir::{Ir, Operation, Value};

impl Executor<'_, Ir> {
    /// The matches of each op of the payload, as JSON with a line for each op. The project's manual
    /// describes the fields.
    ///
    /// # Errors
    ///
    /// As [`matches`](Self::matches).
    pub fn report_matches(&mut self, ir: &mut Ir) -> Result<String> {
        let (ops, places) = (ir.walk(), Places::of(ir));
        let mut text = String::from("{\n  \"ops\": [");
        for (index, &op) in ops.iter().enumerate() {
            let matches = self.matches(ir, op)?;
            let (comma, name, registered) =
                (if index == 0 { "" } else { "," }, string(ir.op_name(op)), ir.is_declared(op));
            let matches = list(matches, |found| places.found(ir, found));
            // Writing to a string cannot fail.
            let _ = write!(
                text,
                "{comma}\n    {{\"index\": {index}, \"name\": {name}, \"registered\": {registered}, \"matches\": {matches}}}"
            );
        }
        Ok(text + if ops.is_empty() { "]\n}\n" } else { "\n  ]\n}\n" })
    }
}

/// Ops and blocks are numbered in the order of the text.
struct Places {
    ops: HashMap<Operation, usize>,
    /// The number of the op or block, and the index there.
    values: HashMap<Value, (usize, usize)>,
}

impl Places {
    fn of(ir: &Ir) -> Self {
        let ops = ir.walk();
        let results = ops.iter().map(|&op| ir.results(op).collect()).enumerate();
        let groups = results.chain(ir.arguments_by_block().into_iter().enumerate());
        let places = |(owner, values): (usize, Vec<Value>)| {
            values.into_iter().zip((0..).map(move |index| (owner, index)))
        };
        Self { values: groups.flat_map(places).collect(), ops: ops.into_iter().zip(0..).collect() }
    }

    fn found(&self, ir: &Ir, found: &Found<Ir>) -> String {
        let args = list(found.args.iter(), |arg| self.entity(ir, arg));
        format!(
            "{{\"pattern\": {}, \"benefit\": {}, \"args\": {args}}}",
            found.pattern, found.benefit
        )
    }

    /// What lies outside the payload has no number, and is shown as null.
    fn entity(&self, ir: &Ir, entity: Entity<'_, Ir>) -> String {
        let shown = match entity {
            Entity::Null => None,
            Entity::Attribute(attribute) => {
                Some(format!("\"attribute\": {}", string(ir.attribute_text(attribute))))
            }
            Entity::Op(op) => self.ops.get(&op).map(|op| format!("\"op\": {op}")),
            Entity::Type(ty) => Some(format!("\"type\": {}", string(ir.type_text(ty)))),
            Entity::Types(types) => Some(format!(
                "\"types\": {}",
                list(types, |&ty| string(ir.type_text(ty)).to_string())
            )),
            Entity::Value(value) => {
                self.values.get(&value).map(|(owner, index)| match ir.defining_op(value) {
                    Some(_) => format!("\"op\": {owner}, \"result\": {index}"),
                    None => format!("\"block\": {owner}, \"arg\": {index}"),
                })
            }
            Entity::Values(values) => Some(format!(
                "\"values\": {}",
                list(values, |&value| self.entity(ir, Entity::Value(value)))
            )),
        };
        shown.map_or_else(|| "null".into(), |fields| format!("{{{fields}}}"))
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    format!("[{}]", items.into_iter().map(show).collect::<Vec<_>>().join(", "))
}

fn string(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for c in text.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                _ if c.is_control() => write!(f, "\\u{:04x}", u32::from(c))?,
                _ => f.write_char(c)?,
            }
        }
        f.write_char('"')
    })
}
