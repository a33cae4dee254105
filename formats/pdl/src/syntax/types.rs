//! Parsing types.

use super::float::FloatFormat;
use super::{Attribute, Parser, Scalar, Shape, Sign, Terms, Type, TypeShape};
use crate::error::{Error, Result};

const MAX_INTEGER_BITS: u32 = (1 << 24) - 1;

impl Terms {
    /// The type that is written as one word.
    #[inline]
    pub(super) fn keyword_type(&mut self, word: &str) -> Option<Type> {
        if let Some(known) = self.terms.get_index_of(word) {
            return self.as_type(Attribute(known as u32));
        }
        let integer = |prefix, sign| {
            let bits = word.strip_prefix(prefix)?.parse().ok()?;
            let scalar = Scalar::Integer { bits, sign };
            (bits <= MAX_INTEGER_BITS)
                .then(|| (format!("{prefix}{bits}"), TypeShape::Scalar(scalar)))
        };
        let (text, shape) = match (word, FloatFormat::named(word)) {
            ("none", _) => (word.into(), TypeShape::Other),
            ("index", _) => {
                (word.into(), TypeShape::Scalar(Scalar::Integer { bits: 64, sign: Sign::Signed }))
            }
            (_, Some(format)) => (word.into(), TypeShape::Scalar(Scalar::Float(format))),
            _ => integer("i", Sign::Signless)
                .or_else(|| integer("si", Sign::Signed))
                .or_else(|| integer("ui", Sign::Unsigned))?,
        };
        Some(self.intern_type(&text, shape))
    }

    fn intern_type(&mut self, text: &str, shape: TypeShape) -> Type {
        Type(self.intern(text, None, || Shape::Type(shape)))
    }

    pub(super) fn scalar(&self, ty: Type) -> Option<Scalar> {
        let Shape::Type(TypeShape::Scalar(scalar)) = self.shape(ty.0) else { return None };
        Some(*scalar)
    }

    /// Appends `(inputs) -> results`.
    pub(crate) fn push_signature(
        &self,
        text: &mut String,
        inputs: impl Iterator<Item = Type>,
        results: impl Iterator<Item = Type> + Clone,
    ) {
        text.push('(');
        self.push_types(text, inputs);
        let mut rest = results.clone();
        let is_bare = rest.next().is_some_and(|only| !self.text(only.0).starts_with('('))
            && rest.next().is_none();
        text.push_str(if is_bare { ") -> " } else { ") -> (" });
        self.push_types(text, results);
        text.push_str(if is_bare { "" } else { ")" });
    }

    fn push_types(&self, text: &mut String, types: impl Iterator<Item = Type>) {
        for (index, ty) in types.enumerate() {
            text.extend([if index == 0 { "" } else { ", " }, self.text(ty.0)]);
        }
    }
}

impl Parser<'_, '_> {
    pub(crate) fn ty(&mut self) -> Result<Type> {
        let start = self.offset();
        let word = self.word();
        if let Some(ty) = self.terms.keyword_type(word) {
            return Ok(ty);
        }
        self.enter()?;
        let ty = match (word, self.byte_at(0)) {
            ("", Some(b'(')) => self.function_type(),
            ("", Some(b'!')) => self.dialect_type(),
            ("tuple" | "complex", _) => self.list_type(word),
            ("vector" | "tensor" | "memref", _) => self.shaped_type(word),
            _ => {
                self.rewind(start);
                Err(self.expected("a type or an attribute"))
            }
        };
        let ty = ty.map_err(|error| error.at(start))?;
        self.expansion.spend(self.terms.text(ty.0).len()).map_err(|error| error.at(start))?;
        self.leave();
        Ok(ty)
    }

    /// Appends the types of `(inputs) -> results` to `types`, and gives the number of inputs.
    pub(crate) fn signature(&mut self, types: &mut Vec<Type>) -> Result<usize> {
        self.expect("(")?;
        self.types_until(")", types)?;
        let inputs = types.len();
        self.expect("->")?;
        if self.eat("(") {
            self.types_until(")", types)?;
        } else {
            types.push(self.ty()?);
        }
        Ok(inputs)
    }

    #[inline]
    fn types_until(&mut self, close: &str, types: &mut Vec<Type>) -> Result<()> {
        self.separated(close, |parser| parser.ty().map(|ty| types.push(ty)))
    }

    fn function_type(&mut self) -> Result<Type> {
        let (mut types, mut text) = (Vec::new(), String::new());
        let inputs = self.signature(&mut types)?;
        let (inputs, results) = types.split_at(inputs);
        self.terms.push_signature(&mut text, inputs.iter().copied(), results.iter().copied());
        Ok(self.terms.intern_type(&text, TypeShape::Other))
    }

    fn dialect_type(&mut self) -> Result<Type> {
        let name = self.sigil_name(b'!')?;
        if let Some(meaning) = self.alias(name)? {
            return Ok(Type(meaning));
        }
        let text = self.dialect_text(name)?;
        Ok(self.terms.intern_type(&text, TypeShape::Other))
    }

    fn list_type(&mut self, keyword: &str) -> Result<Type> {
        let (mut types, mut text) = (Vec::new(), format!("{keyword}<"));
        self.expect("<")?;
        self.types_until(">", &mut types)?;
        self.terms.push_types(&mut text, types.into_iter());
        text.push('>');
        Ok(self.terms.intern_type(&text, TypeShape::Other))
    }

    fn shaped_type(&mut self, keyword: &str) -> Result<Type> {
        let mut text = format!("{keyword}<");
        self.expect("<")?;
        let sizes = self.sizes(&mut text)?;
        let element = self.ty()?;
        text.push_str(self.terms.text(element.0));
        while self.eat(",") {
            let extra = self.attribute()?;
            let is_default_space = matches!(self.terms.shape(extra), Shape::Integer(Some(0)));
            match keyword {
                "memref" if is_default_space => {}
                "memref" => text.extend([", ", self.terms.short_text(extra)]),
                "tensor" => text.extend([", ", self.terms.text(extra)]),
                _ => return Err(Error::new("a vector has only sizes and an element type")),
            }
        }
        self.expect(">")?;
        text.push('>');
        let shape = sizes.map(|sizes| TypeShape::Static { sizes: sizes.into(), element });
        Ok(self.terms.intern_type(&text, shape.unwrap_or(TypeShape::Other)))
    }

    /// Appends `4x?x[2]x` and the like to `text`, and gives the sizes if all are known.
    fn sizes(&mut self, text: &mut String) -> Result<Option<Vec<u64>>> {
        let mut sizes = Some(Vec::new());
        loop {
            match self.peek() {
                Some(b'0'..=b'9') => {
                    let size: u64 = self.decimal()?;
                    sizes.iter_mut().for_each(|sizes| sizes.push(size));
                    text.push_str(&size.to_string());
                }
                Some(b'[') => {
                    self.expect("[")?;
                    text.push_str(&format!("[{}]", self.decimal::<u64>()?));
                    self.expect("]")?;
                    sizes = None;
                }
                _ => {
                    let unknown = ["?", "*"].into_iter().find(|mark| self.eat(mark));
                    let Some(mark) = unknown else { return Ok(sizes) };
                    text.push_str(mark);
                    sizes = None;
                }
            }
            self.expect("x")?;
            text.push('x');
        }
    }
}
