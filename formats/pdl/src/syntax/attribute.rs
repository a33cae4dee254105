//! Parsing attributes.

use std::borrow::Cow;

use super::{Attribute, Parser, Shape, Type, is_identifier_byte, push_identifier, quoted};
use crate::error::{Error, Result};

impl Parser<'_, '_> {
    pub(crate) fn attribute(&mut self) -> Result<Attribute> {
        self.enter()?;
        let start = self.offset();
        let attribute = match self.peek() {
            Some(b'"') => self.string_attribute(),
            Some(b'[') => self.array(),
            Some(b'{') => self.dictionary(),
            Some(b'@') => self.symbol(),
            Some(b'#') => self.dialect_attribute(),
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ => self.keyword_attribute(),
        };
        let attribute = attribute.map_err(|error| error.at(start))?;
        self.expansion.spend(self.terms.text(attribute).len()).map_err(|error| error.at(start))?;
        self.leave();
        Ok(attribute)
    }

    /// `#name = attribute` or `!name = type`.
    pub(crate) fn alias_definition(&mut self, sigil: u8) -> Result<()> {
        let start = self.offset();
        let name = self.sigil_name(sigil)?;
        self.expect("=")?;
        let meaning = if sigil == b'!' { self.ty()?.0 } else { self.attribute()? };
        match self.aliases.insert(name, meaning) {
            Some(_) => Err(Error::new(format_args!("`{name}` is defined twice")).at(start)),
            None => Ok(()),
        }
    }

    pub(crate) fn dictionary(&mut self) -> Result<Attribute> {
        let (start, mut entries) = (self.offset(), Vec::new());
        self.expect("{")?;
        self.separated("}", |parser| {
            let key = match parser.word() {
                "" if parser.peek() == Some(b'"') => parser.quoted_name()?,
                "" => return Err(parser.expected("the name of an attribute")),
                word => parser.terms.name(word),
            };
            entries
                .push((key, if parser.eat("=") { parser.attribute()? } else { Attribute::UNIT }));
            Ok(())
        })?;
        let count = entries.len();
        let dictionary = self.terms.dictionary(&mut entries);
        if entries.len() < count {
            return Err(Error::new("this dictionary has a key twice").at(start));
        }
        Ok(dictionary)
    }

    fn array(&mut self) -> Result<Attribute> {
        let mut elements = Vec::new();
        self.expect("[")?;
        self.separated("]", |parser| parser.attribute().map(|element| elements.push(element)))?;
        let texts: Vec<_> =
            elements.iter().map(|&element| self.terms.short_text(element)).collect();
        let text = format!("[{}]", texts.join(", "));
        Ok(self.terms.intern(&text, None, || Shape::Array(elements.into())))
    }

    fn string_attribute(&mut self) -> Result<Attribute> {
        let bytes = self.string()?;
        let mut text = quoted(&bytes).to_string();
        let ty = self.type_suffix(&mut text)?.unwrap_or(Type::NONE);
        Ok(self.terms.intern(&text, Some(ty), || Shape::String(bytes.into())))
    }

    /// Reads `: type` if that follows, and appends it to `text`.
    pub(super) fn type_suffix(&mut self, text: &mut String) -> Result<Option<Type>> {
        if !self.eat(":") {
            return Ok(None);
        }
        let ty = self.ty()?;
        if ty != Type::NONE {
            text.extend([" : ", self.terms.text(ty.0)]);
        }
        Ok(Some(ty))
    }

    fn symbol(&mut self) -> Result<Attribute> {
        let mut text = String::new();
        loop {
            self.expect("@")?;
            let name = match self.take_while(is_identifier_byte) {
                "" => self.string()?,
                word => Cow::Borrowed(word.as_bytes()),
            };
            text.push('@');
            push_identifier(&mut text, &name);
            if !self.eat("::") {
                return Ok(self.terms.intern(&text, None, || Shape::Symbol(name.into())));
            }
            text.push_str("::");
        }
    }

    fn dialect_attribute(&mut self) -> Result<Attribute> {
        let name = self.sigil_name(b'#')?;
        if let Some(meaning) = self.alias(name)? {
            return Ok(meaning);
        }
        let mut text = self.dialect_text(name)?;
        let ty = self.type_suffix(&mut text)?;
        Ok(self.terms.intern(&text, ty, || Shape::Other))
    }

    /// What `name` stands for, unless it belongs to a dialect.
    pub(super) fn alias(&mut self, name: &str) -> Result<Option<Attribute>> {
        if name.contains('.') || self.byte_at(0) == Some(b'<') {
            return Ok(None);
        }
        let meaning = self.aliases.get(name).copied();
        meaning.map(Some).ok_or_else(|| Error::new(format_args!("`{name}` is not defined")))
    }

    /// Only its dialect knows what the brackets after a name mean, so they are kept as they are.
    pub(super) fn dialect_text(&mut self, name: &str) -> Result<String> {
        let mut text = name.to_owned();
        if self.byte_at(0) == Some(b'<') {
            self.copy_balanced(&mut text)?;
        }
        Ok(text)
    }

    fn keyword_attribute(&mut self) -> Result<Attribute> {
        let start = self.offset();
        match self.word() {
            "unit" => Ok(Attribute::UNIT),
            word @ ("true" | "false") => self.typed_number(word, Type::I1),
            "dense" => self.dense(),
            "array" => self.dense_array(),
            word @ ("affine_map" | "affine_set" | "strided" | "sparse" | "dense_resource"
            | "loc" | "distinct") => self.bracketed(word),
            _ => {
                self.rewind(start);
                self.ty().map(|ty| ty.0)
            }
        }
    }

    /// A built-in attribute that is compared token by token.
    pub(super) fn bracketed(&mut self, keyword: &str) -> Result<Attribute> {
        let mut text = keyword.to_owned();
        let brackets: &[u8] = match keyword {
            "loc" => b"(",
            "distinct" => b"[<",
            _ => b"<",
        };
        for &bracket in brackets {
            if self.peek() != Some(bracket) {
                return Err(self.expected(format_args!("`{}`", char::from(bracket))));
            }
            self.copy_balanced(&mut text)?;
        }
        let ty = self.type_suffix(&mut text)?;
        let tokens = without_spaces(&text);
        if let Some(&known) = self.terms.by_tokens.get(tokens.as_str()) {
            return Ok(known);
        }
        let attribute = self.terms.intern(&text, ty, || Shape::Other);
        self.terms.by_tokens.insert(tokens.into(), attribute);
        Ok(attribute)
    }
}

/// `text` without the white space that stands outside strings.
fn without_spaces(text: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let keep = |&c: &char| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        in_string || !c.is_ascii_whitespace()
    };
    text.chars().filter(keep).collect()
}
