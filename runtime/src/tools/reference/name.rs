//! Names in a lock file, which are in quotes unless they are plain.

use std::prelude::rust_2024::*;

fn is_plain(character: char) -> bool {
    character.is_alphanumeric() || "_.-/".contains(character)
}

pub(super) fn in_quotes(name: &str) -> String {
    serde_json::Value::from(name).to_string()
}

pub(super) fn spelled(name: &str) -> String {
    if !name.is_empty() && name.chars().all(is_plain) { name.into() } else { in_quotes(name) }
}

/// The name that `text` starts with, and what follows it.
pub(super) fn split_name(text: &str) -> Option<(String, &str)> {
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter();
        return Some((strings.next()?.ok()?, text.get(strings.byte_offset()..)?));
    }
    let (name, rest) = text.split_at(text.find(|c| !is_plain(c)).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (name.into(), rest))
}
