//! Locations that stand as attributes.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::scan::Parser;
use super::terms::{Attribute, Shape, Terms, quoted};
use crate::error::{Result, bail};

const UNKNOWN: &str = "unknown";

impl Terms {
    /// A location as it is written inside `loc(...)`.
    fn location_text(&self, location: Attribute) -> &str {
        let text = self.text(location);
        text.strip_prefix("loc(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(text)
    }

    fn location(&mut self, text: &str, shape: impl FnOnce() -> Shape) -> Attribute {
        self.intern(&format!("loc({text})"), None, shape)
    }

    /// Drops unknown and repeated parts, and merges in the fused ones that have the same metadata.
    fn fuse(&mut self, metadata: Option<Attribute>, given: &[Attribute]) -> Attribute {
        let unknown = self.location(UNKNOWN, || Shape::Location);
        let mut parts = IndexSet::<Attribute, RandomState>::default();
        for &part in given {
            match self.shape(part) {
                Shape::Fused { metadata: its, parts: inner } if *its == metadata => {
                    parts.extend(inner);
                }
                _ if part == unknown => {}
                _ => parts.extend([part]),
            }
        }
        if parts.is_empty() {
            parts.insert(unknown);
        }
        let opening = match metadata {
            Some(metadata) => format!("fused<{}>[", self.text(metadata)),
            None if parts.len() == 1 => return parts[0],
            None => "fused[".into(),
        };
        // Beside others, a bare `unknown` would be dropped when this text is read.
        let merged_unknown = format!("{opening}{UNKNOWN}]");
        let spell = |&part: &Attribute| match self.location_text(part) {
            UNKNOWN if parts.len() > 1 => &merged_unknown,
            text => text,
        };
        let text = format!("{opening}{}]", parts.iter().map(spell).collect::<Vec<_>>().join(", "));
        self.location(&text, || Shape::Fused { metadata, parts: parts.into_iter().collect() })
    }
}

impl Parser<'_, '_> {
    /// A location in parentheses.
    pub(super) fn location(&mut self) -> Result<Attribute> {
        self.expect("(")?;
        let location = self.bare_location()?;
        self.expect(")")?;
        Ok(location)
    }

    fn bare_location(&mut self) -> Result<Attribute> {
        self.nested(|parser| {
            let start = parser.offset();
            let text = match (parser.peek(), parser.word()) {
                (Some(b'#'), _) => return parser.alias_or_dialect_location(),
                (Some(b'"'), _) => parser.name_or_position()?,
                (_, UNKNOWN) => UNKNOWN.into(),
                (_, "callsite") => parser.call_site()?,
                (_, "fused") => return parser.fused(),
                _ => {
                    parser.rewind(start);
                    return Err(parser.expected("a location"));
                }
            };
            Ok(parser.terms.location(&text, || Shape::Location))
        })
    }

    fn alias_or_dialect_location(&mut self) -> Result<Attribute> {
        let attribute = self.attribute()?;
        match self.terms.shape(attribute) {
            Shape::Dialect => {
                let text = self.terms.text(attribute).to_owned();
                Ok(self.terms.location(&text, || Shape::Location))
            }
            Shape::Location | Shape::Fused { .. } => Ok(attribute),
            _ => bail!("this is no location"),
        }
    }

    /// `"name"`, `"name"(child)`, or `"file":1:2 to 3:4` and its shorter forms. MLIR tells the forms
    /// of a position apart, even where they mean the same range.
    fn name_or_position(&mut self) -> Result<String> {
        let mut text = quoted(&self.string()?).to_string();
        if self.peek() == Some(b'(') {
            let child = self.location()?;
            match self.terms.location_text(child) {
                UNKNOWN => {}
                child => text.extend(["(", child, ")"]),
            }
        } else if self.coordinate(&mut text)? && self.coordinate(&mut text)? && self.eat_word("to")
        {
            text.push_str(" to ");
            if self.peek() != Some(b':') {
                text.push_str(&self.unsigned::<u32>()?.to_string());
            }
            if !self.coordinate(&mut text)? {
                return Err(self.expected("`:`"));
            }
        }
        Ok(text)
    }

    /// Appends `:` and a line or column to `text`, and tells whether one was there.
    fn coordinate(&mut self, text: &mut String) -> Result<bool> {
        let is_there = self.eat(":");
        if is_there {
            text.extend([":", &self.unsigned::<u32>()?.to_string()]);
        }
        Ok(is_there)
    }

    fn call_site(&mut self) -> Result<String> {
        self.expect("(")?;
        let callee = self.bare_location()?;
        if !self.eat_word("at") {
            return Err(self.expected("`at`"));
        }
        let caller = self.bare_location()?;
        self.expect(")")?;
        let [callee, caller] = [callee, caller].map(|location| self.terms.location_text(location));
        Ok(format!("callsite({callee} at {caller})"))
    }

    fn fused(&mut self) -> Result<Attribute> {
        let mut metadata = None;
        if self.eat("<") {
            metadata = Some(self.attribute()?);
            self.expect(">")?;
        }
        let mut parts = Vec::new();
        self.expect("[")?;
        self.separated("]", |parser| parser.bare_location().map(|part| parts.push(part)))?;
        Ok(self.terms.fuse(metadata, &parts))
    }
}
