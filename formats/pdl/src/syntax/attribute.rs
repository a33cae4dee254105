//! Parsing attributes.

use std::borrow::Cow;

use super::scan::Parser;
use super::terms::{Attribute, Shape, Terms, Type, is_identifier_byte, push_identifier, quoted};
use crate::error::{Result, ensure};

impl Terms {
    pub(crate) fn parse_attribute(&mut self, text: &str) -> Result<Attribute> {
        Parser::new(text, self).whole(Parser::attribute)
    }

    pub(crate) fn parse_type(&mut self, text: &str) -> Result<Type> {
        Parser::new(text, self).whole(Parser::ty)
    }

    /// Parses a constant of a stored program. Version 1 of the file can hold constants that MLIR
    /// refuses. Such a program opens, and the host refuses the constant when it is run.
    pub(crate) fn parse_stored(&mut self, text: &str, is_type: bool) -> Result<Attribute> {
        let mut parse = |is_lenient| {
            let mut parser = Parser::new(text, self);
            parser.is_lenient = is_lenient;
            parser.whole(if is_type { |parser| Ok(parser.ty()?.0) } else { Parser::attribute })
        };
        parse(false).or_else(|error| parse(true).map_err(|_| error))
    }
}

impl Parser<'_, '_> {
    pub(crate) fn attribute(&mut self) -> Result<Attribute> {
        self.nested(|parser| match parser.peek() {
            Some(b'"') => parser.string_attribute(),
            Some(b'[') => parser.array(),
            Some(b'{') => parser.dictionary(),
            Some(b'@') => parser.symbol(),
            Some(b'#') => parser.alias_or_dialect(b'#'),
            Some(b'-' | b'0'..=b'9') => parser.number(),
            _ => parser.keyword_attribute(),
        })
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
        ensure!(entries.len() == count, at start, "this dictionary has a key twice");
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
            let starts_well =
                matches!(self.byte_at(0), Some(b'"' | b'_' | b'a'..=b'z' | b'A'..=b'Z'));
            self.check(starts_well, "a letter, `_` or a string must follow `@`")?;
            let name = match self.take_while(is_identifier_byte) {
                "" => self.string()?,
                word => Cow::Borrowed(word.as_bytes()),
            };
            text.push('@');
            push_identifier(&mut text, &name);
            let end = self.offset();
            if !(self.eat(":") && self.eat(":")) {
                self.rewind(end);
                return Ok(self.terms.intern(&text, None, || Shape::Symbol(name.into())));
            }
            text.push_str("::");
        }
    }

    fn keyword_attribute(&mut self) -> Result<Attribute> {
        let start = self.offset();
        let keyword = self.word();
        let parse = match keyword {
            "unit" => return Ok(Attribute::UNIT),
            "array" => return self.dense_array(),
            "affine_map" => Self::affine_map,
            "affine_set" => Self::affine_set,
            "dense" => Self::dense,
            "dense_resource" => Self::dense_resource,
            "distinct" => Self::distinct,
            "loc" => Self::location,
            "sparse" => Self::sparse,
            "strided" => Self::strided,
            _ => {
                self.rewind(start);
                let is_boolean = matches!(keyword, "true" | "false");
                return if is_boolean { self.number() } else { self.ty().map(|ty| ty.0) };
            }
        };
        if self.is_lenient { self.verbatim(keyword) } else { parse(self) }
    }

    /// Keeps the brackets after `keyword` as they are written.
    fn verbatim(&mut self, keyword: &str) -> Result<Attribute> {
        let mut text = keyword.to_owned();
        while let Some(b'(' | b'[' | b'<') = self.peek() {
            self.copy_balanced(&mut text)?;
        }
        ensure!(text != keyword, "expected brackets after `{keyword}`");
        let ty = self.type_suffix(&mut text)?;
        Ok(self.terms.intern(&text, ty, || Shape::Other))
    }

    /// An attribute that equals only those with its number.
    fn distinct(&mut self) -> Result<Attribute> {
        self.expect("[")?;
        let number: u64 = self.unsigned()?;
        self.expect("]")?;
        self.expect("<")?;
        let held = if self.peek() == Some(b'>') { Attribute::UNIT } else { self.attribute()? };
        self.expect(">")?;
        let first = *self.terms.distinct.entry(number).or_insert(held);
        ensure!(first == held, "`distinct[{number}]` holds another attribute elsewhere");
        let held = if held == Attribute::UNIT { "" } else { self.terms.text(held) };
        let text = format!("distinct[{number}]<{held}>");
        self.terms.has_file_local = true;
        Ok(self.terms.intern(&text, None, || Shape::Other))
    }
}
