//! Parsing types.

use opcodec::text::FloatFormat;

use super::scan::Parser;
use super::terms::{Container, Scalar, Shape, Sign, Terms, Type, TypeShape};
use crate::error::Result;

const MAX_INTEGER_BITS: u32 = (1 << 24) - 1;

impl Terms {
    /// The type that is written as one word.
    #[inline]
    pub(super) fn keyword_type(&mut self, word: &str) -> Option<Type> {
        if let Some(known) = self.known(word) {
            return self.as_type(known);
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
        Some(self.intern_type(&text, || shape))
    }

    pub(super) fn intern_type(&mut self, text: &str, shape: impl FnOnce() -> TypeShape) -> Type {
        Type(self.intern(text, None, || Shape::Type(shape())))
    }

    pub(super) fn type_shape(&self, ty: Type) -> &TypeShape {
        let Shape::Type(shape) = self.shape(ty.0) else { return &TypeShape::Other };
        shape
    }

    pub(super) fn scalar(&self, ty: Type) -> Option<Scalar> {
        let TypeShape::Scalar(scalar) = self.type_shape(ty) else { return None };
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
        self.rewind(start);
        let ty = self.nested(|parser| {
            parser.skip(word.len());
            let ty = match (word, parser.byte_at(0)) {
                ("", Some(b'(')) => parser.function_type(),
                ("", Some(b'!')) => return parser.alias_or_dialect(b'!'),
                ("tuple" | "complex", _) => parser.list_type(word),
                ("vector", _) => parser.shaped_type(word, Container::Vector),
                ("tensor", _) => parser.shaped_type(word, Container::Tensor),
                ("memref", _) => parser.shaped_type(word, Container::MemRef),
                _ => {
                    parser.rewind(start);
                    Err(parser.expected("a type or an attribute"))
                }
            };
            ty.map(|ty| ty.0)
        });
        ty.map(Type)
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
        Ok(self.terms.intern_type(&text, || TypeShape::Other))
    }

    fn list_type(&mut self, keyword: &str) -> Result<Type> {
        let (mut types, mut text) = (Vec::new(), format!("{keyword}<"));
        self.expect("<")?;
        self.types_until(">", &mut types)?;
        let mut shape = TypeShape::Other;
        if keyword == "complex" {
            let part = match types[..] {
                [only] if only != Type::INDEX => self.terms.scalar(only),
                _ => None,
            };
            self.check(part.is_some(), "a `complex` holds one integer or float type")?;
            shape = part.map_or(shape, TypeShape::Complex);
        }
        self.terms.push_types(&mut text, types.into_iter());
        text.push('>');
        Ok(self.terms.intern_type(&text, || shape))
    }
}
