//! Vectors, tensors and memrefs, and the strided layout.

use std::fmt::Write;

use super::scan::Parser;
use super::terms::{Attribute, Container, Shape, Type, TypeShape};
use crate::error::Result;

/// What stands before the element type.
struct Sizes {
    /// Nothing for `*`.
    rank: Option<usize>,
    /// Nothing if one is not known.
    known: Option<Vec<u64>>,
}

impl Parser<'_, '_> {
    pub(super) fn shaped_type(&mut self, keyword: &str, container: Container) -> Result<Type> {
        let mut text = String::with_capacity(32);
        text.extend([keyword, "<"]);
        self.expect("<")?;
        let Sizes { rank, known } = self.sizes(container, &mut text)?;
        let start = self.offset();
        let element = self.ty()?;
        let complaint = format_args!("a {keyword} cannot hold this type");
        self.check(self.can_hold(container, element), complaint)
            .map_err(|error| error.at(start))?;
        text.push_str(self.terms.text(element.0));
        let mut extras = Vec::new();
        while container != Container::Vector && self.eat(",") {
            extras.push(self.attribute()?);
        }
        self.expect(">")?;
        if container == Container::MemRef {
            self.layout_and_space(rank, &extras, &mut text)?;
        } else if !extras.is_empty() {
            self.check(rank.is_some(), "an unranked tensor has no encoding")?;
            self.check(extras.len() == 1, "a tensor has at most one encoding")?;
            text.extend(extras.iter().flat_map(|&encoding| [", ", self.terms.text(encoding)]));
        }
        text.push('>');
        let shape = || TypeShape::Shaped { container, sizes: known.map(Vec::into), element };
        Ok(self.terms.intern_type(&text, shape))
    }

    /// Only a dialect knows where its types may stand, so they are taken everywhere.
    fn can_hold(&self, container: Container, element: Type) -> bool {
        match self.terms.type_shape(element) {
            TypeShape::Scalar(_) | TypeShape::Dialect => true,
            TypeShape::Complex(_) | TypeShape::Shaped { container: Container::Vector, .. } => {
                container != Container::Vector
            }
            TypeShape::Shaped { container: Container::MemRef, .. } => {
                container == Container::MemRef
            }
            _ => false,
        }
    }

    /// Appends `4x?x[2]x` and the like to `text`.
    fn sizes(&mut self, container: Container, text: &mut String) -> Result<Sizes> {
        let is_vector = container == Container::Vector;
        let mut sizes = Sizes { rank: Some(0), known: Some(Vec::new()) };
        while let Some(mark @ (b'0'..=b'9' | b'[' | b'?' | b'*')) = self.peek() {
            self.check(sizes.rank.is_some(), "`*` stands for all sizes")?;
            sizes.rank = sizes.rank.map(|rank| rank + 1);
            if let b'?' | b'*' = mark {
                self.check(!is_vector, "the sizes of a vector must be known")?;
                if mark == b'*' {
                    self.check(sizes.rank.take() == Some(1), "`*` stands for all sizes")?;
                }
                self.skip(1);
                text.push(mark.into());
                sizes.known = None;
            } else {
                let is_scalable = self.eat("[");
                self.check(is_vector || !is_scalable, "only a vector has scalable sizes")?;
                let size: u64 = self.decimal()?;
                self.check(i64::try_from(size).is_ok(), "a size must be less than 2^63")?;
                self.check(!is_vector || size > 0, "the sizes of a vector must be positive")?;
                if let Some(known) = &mut sizes.known {
                    known.push(size);
                }
                // Writing to a string cannot fail.
                let _ = if is_scalable { write!(text, "[{size}]") } else { write!(text, "{size}") };
                if is_scalable {
                    self.expect("]")?;
                }
            }
            self.expect("x")?;
            text.push('x');
        }
        Ok(sizes)
    }

    /// Appends a memref's layout and memory space to `text`, unless they are the defaults.
    fn layout_and_space(
        &self,
        rank: Option<usize>,
        extras: &[Attribute],
        text: &mut String,
    ) -> Result<()> {
        let is_layout =
            |&extra: &Attribute| matches!(self.terms.shape(extra), Shape::Layout { .. });
        let (layouts, space) = match extras.split_last() {
            Some((last, layouts)) if !is_layout(last) => (layouts, Some(*last)),
            _ => (extras, None),
        };
        for &layout in layouts {
            let is_valid =
                matches!(self.terms.shape(layout), Shape::Layout { .. } | Shape::Dialect);
            self.check(is_valid, "a memref has one memory space, which comes last")?;
            self.check(rank.is_some(), "an unranked memref has no layout")?;
        }
        // Of several layouts, MLIR keeps the last.
        if let Some(&layout) = layouts.last() {
            let mut is_default = false;
            if let Shape::Layout { rank: its_rank, is_identity } = *self.terms.shape(layout) {
                self.check(Some(its_rank) == rank, "the layout has another rank than the memref")?;
                is_default = is_identity && Some(its_rank) == rank;
            }
            if !is_default {
                text.extend([", ", self.terms.text(layout)]);
            }
        }
        let Some(space) = space else { return Ok(()) };
        self.check(
            matches!(
                self.terms.shape(space),
                Shape::Integer(_) | Shape::String(_) | Shape::Dictionary(_) | Shape::Dialect
            ),
            "a memory space is an integer, a string, a dictionary or an attribute of a dialect",
        )?;
        let is_zero = matches!(self.terms.shape(space), Shape::Integer(Some(0)));
        if !is_zero && self.terms.text(space) != "false" {
            text.extend([", ", self.terms.short_text(space)]);
        }
        Ok(())
    }

    pub(super) fn strided(&mut self) -> Result<Attribute> {
        let mut strides = Vec::new();
        self.expect("<")?;
        self.expect("[")?;
        self.separated("]", |parser| parser.stride().map(|stride| strides.push(stride)))?;
        let mut text = format!("strided<[{}]", strides.join(", "));
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            let offset = self.stride()?;
            if offset != "0" {
                text.extend([", offset: ", &offset]);
            }
        }
        self.expect(">")?;
        text.push('>');
        Ok(self
            .terms
            .intern(&text, None, || Shape::Layout { rank: strides.len(), is_identity: false }))
    }

    fn stride(&mut self) -> Result<String> {
        if self.eat("?") {
            return Ok("?".into());
        }
        let sign = if self.eat("-") { -1 } else { 1 };
        Ok((sign * self.unsigned::<i64>()?).to_string())
    }
}
