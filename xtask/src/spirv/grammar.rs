//! The parts of a Khronos grammar file that we use.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Grammar {
    pub(super) instructions: Vec<Instruction>,
    #[serde(default)]
    pub(super) operand_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
pub(super) struct Instruction {
    pub(super) opname: String,
    pub(super) opcode: u32,
    #[serde(default)]
    pub(super) operands: Vec<Operand>,
    #[serde(flatten)]
    pub(super) facts: Facts,
}

#[derive(Deserialize)]
pub(super) struct Operand {
    pub(super) kind: String,
    pub(super) name: Option<String>,
    pub(super) quantifier: Option<Quantifier>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
pub(super) enum Quantifier {
    #[serde(rename = "?")]
    Optional,
    #[serde(rename = "*")]
    Any,
}

#[derive(Deserialize)]
pub(super) struct Kind {
    pub(super) category: String,
    pub(super) kind: String,
    #[serde(default)]
    pub(super) enumerants: Vec<Enumerant>,
}

#[derive(Deserialize)]
pub(super) struct Enumerant {
    pub(super) enumerant: String,
    value: Number,
    #[serde(default)]
    pub(super) parameters: Vec<Operand>,
    #[serde(flatten)]
    pub(super) facts: Facts,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Number {
    Plain(u32),
    Text(String),
}

/// What instructions and enumerants both state.
#[derive(Deserialize)]
pub(super) struct Facts {
    #[serde(default)]
    pub(super) aliases: Vec<String>,
    #[serde(default)]
    capabilities: Vec<String>,
    #[serde(default)]
    extensions: Vec<String>,
    #[serde(default)]
    provisional: bool,
    version: Option<serde_json::Value>,
}

impl Grammar {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let read = || Ok(serde_json::from_slice(&fs::read(path)?)?);
        let grammar: Result<Self> = read();
        grammar.with_context(|| path.display().to_string())
    }
}

impl Enumerant {
    pub(super) fn value(&self) -> Result<u32> {
        Ok(match &self.value {
            Number::Plain(value) => *value,
            Number::Text(text) => match text.strip_prefix("0x") {
                Some(digits) => u32::from_str_radix(digits, 16)?,
                None => text.parse()?,
            },
        })
    }
}

impl Facts {
    /// The version after 1.0 without which it cannot be used at all.
    pub(super) fn needed_version(&self) -> Option<&str> {
        let has_other_way = !self.capabilities.is_empty() || !self.extensions.is_empty();
        self.version.as_ref()?.as_str().filter(|version| *version != "1.0" && !has_other_way)
    }

    /// Sentences on when it can be used, each after a space.
    pub(super) fn sentences(&self) -> String {
        let list = |label, names: &[String]| {
            (!names.is_empty()).then(|| format!(" {label}: `{}`.", names.join("` or `")))
        };
        let version = self.version.as_ref().and_then(|version| version.as_str());
        let since = version.filter(|version| !["1.0", "None"].contains(version));
        let sentences = [
            since.map(|version| format!(" Since {version}.")),
            list("Capability", &self.capabilities),
            list("Extension", &self.extensions),
            self.provisional.then(|| " Provisional.".to_owned()),
        ];
        sentences.into_iter().flatten().collect()
    }
}
