//! The path to a place in a file, as a visitor goes there.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use crate::schema::{Class, Field, Schema, variant_at};

/// The fields and elements that lead to a place.
#[derive(Default)]
pub(crate) struct Path(Vec<Step>);

enum Step {
    Name(&'static str),
    Index(usize),
    /// Into a value whose fields say nothing about the place.
    Wrapper,
}

impl Path {
    pub(crate) fn enter(&mut self, schema: &'static Schema, index: usize) {
        let has_choice = !matches!(schema.class, Class::Group { .. } | Class::Mask);
        let name = if has_choice { variant_at(schema, index).name } else { "" };
        self.0.push(if schema.is_kept_width() { Step::Wrapper } else { Step::Name(name) });
    }

    /// Goes into a field of the value that was last entered.
    pub(crate) fn field(&mut self, field: &'static Field) {
        let is_named = !field.name.starts_with(|c: char| c.is_ascii_digit())
            && !matches!(self.0.last(), Some(Step::Wrapper));
        self.0.push(Step::Name(if is_named { field.name } else { "" }));
    }

    pub(crate) fn element(&mut self, index: usize) {
        self.0.push(Step::Index(index));
    }

    pub(crate) fn leave(&mut self) {
        self.0.pop();
    }

    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        for step in &self.0 {
            let _ = match step {
                Step::Name("") | Step::Wrapper => Ok(()),
                Step::Name(name) => {
                    write!(text, "{}{name}", if text.is_empty() { "" } else { "." })
                }
                Step::Index(index) => write!(text, "[{index}]"),
            };
        }
        text
    }
}
