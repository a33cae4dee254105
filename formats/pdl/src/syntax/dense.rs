//! The attributes that hold many elements: `dense`, `sparse`, `dense_resource` and `array`.

use super::elements::{Elements, Layout, length, nested};
use super::scan::Parser;
use super::terms::{Attribute, Scalar, Shape, Sign, Type, TypeShape, push_identifier};
use crate::error::{Error, Result, bail, ensure};

impl Parser<'_, '_> {
    pub(super) fn dense_array(&mut self) -> Result<Attribute> {
        self.expect("<")?;
        let element = self.ty()?;
        let scalar = self.scalar_of(element)?;
        self.check(
            element != Type::INDEX && (scalar.bits() == 1 || scalar.bits() % 8 == 0),
            "an `array` holds booleans, or integers or floats of whole bytes",
        )?;
        let mut literals = Vec::new();
        while self.eat(if literals.is_empty() { ":" } else { "," }) {
            if self.is_lenient && self.peek() == Some(b'>') {
                break;
            }
            let start = self.offset();
            literals.push(self.array_element(scalar).map_err(|error| error.at(start))?);
        }
        self.expect(">")?;
        let colon = if literals.is_empty() { "" } else { ": " };
        let text = format!("array<{}{colon}{}>", self.terms.text(element.0), literals.join(", "));
        Ok(self.terms.intern(&text, None, || {
            let counts: Option<_> = literals.iter().map(|literal| literal.parse().ok()).collect();
            let length = literals.len() as u64;
            counts.map_or(Shape::Other, |values| Shape::Counts { values, length })
        }))
    }

    fn array_element(&mut self, scalar: Scalar) -> Result<String> {
        let literal = self.literal()?;
        let written = match scalar {
            Scalar::Integer { bits: 1, .. } => {
                self.check(literal.is_boolean(), "expected `true` or `false`")?;
                scalar
            }
            // Only here does MLIR let a negative literal wrap around in an unsigned type.
            Scalar::Integer { bits, sign: Sign::Unsigned } if literal.is_negative => {
                Scalar::Integer { bits, sign: Sign::Signless }
            }
            Scalar::Float(_) if !self.is_lenient => scalar,
            _ => return self.respell(scalar, literal),
        };
        let mut bytes = Vec::new();
        self.expansion.spend(scalar.bytes())?;
        written.encode(literal, &mut bytes)?;
        scalar.decode(&bytes).ok_or_else(|| Error::new("this integer has too many bits"))
    }

    pub(super) fn dense(&mut self) -> Result<Attribute> {
        self.expect("<")?;
        let is_empty = self.peek() == Some(b'>');
        let elements = if is_empty { Elements::default() } else { self.elements()? };
        self.expect(">")?;
        let (ty, sizes, layout) = self.static_type()?;
        let (spelling, bytes) = elements.spell(layout, &sizes, &mut self.expansion)?;
        let text = format!("dense<{spelling}> : {}", self.terms.text(ty.0));
        Ok(self.terms.intern(&text, Some(ty), || match layout {
            Some(Layout { scalar: Scalar::Integer { bits: 32, .. }, parts: 1 }) => {
                let length = length(&sizes);
                let values = bytes.as_chunks().0.iter().map(|&one| u32::from_le_bytes(one));
                // A splat has its value even if the type has no elements.
                let values = values.filter(|_| length > 0).collect();
                Shape::Counts { values, length }
            }
            _ => Shape::Other,
        }))
    }

    pub(super) fn sparse(&mut self) -> Result<Attribute> {
        self.expect("<")?;
        let mut entries = None;
        if self.peek() != Some(b'>') {
            let indices = self.elements()?;
            self.expect(",")?;
            entries = Some((indices, self.elements()?));
        }
        self.expect(">")?;
        let (ty, sizes, layout) = self.static_type()?;
        let mut text = String::from("sparse<");
        if let Some((indices, values)) = entries {
            let (spelling, count) = sparse_indices(&indices, &sizes)?;
            let (values, _) = values.spell(layout, &[count], &mut self.expansion)?;
            text.extend([spelling.as_str(), ", ", if values.is_empty() { "[]" } else { &values }]);
        }
        text.extend(["> : ", self.terms.text(ty.0)]);
        Ok(self.terms.intern(&text, Some(ty), || Shape::Other))
    }

    pub(super) fn dense_resource(&mut self) -> Result<Attribute> {
        let mut text = String::from("dense_resource<");
        self.expect("<")?;
        match self.word() {
            "" => push_identifier(&mut text, &self.string()?),
            key => text.push_str(key),
        }
        self.expect(">")?;
        self.expect(":")?;
        let ty = self.ty()?;
        let is_shaped = matches!(self.terms.type_shape(ty), TypeShape::Shaped { .. });
        ensure!(is_shaped, "a `dense_resource` needs a vector, tensor or memref type");
        text.extend(["> : ", self.terms.text(ty.0)]);
        self.terms.has_file_local = true;
        Ok(self.terms.intern(&text, Some(ty), || Shape::Other))
    }

    /// Reads the `: type` after elements, and also gives its sizes and the layout of its numbers.
    fn static_type(&mut self) -> Result<(Type, Box<[u64]>, Option<Layout>)> {
        self.expect(":")?;
        let ty = self.ty()?;
        let TypeShape::Shaped { sizes: Some(sizes), element, .. } = self.terms.type_shape(ty)
        else {
            bail!("elements need a vector, tensor or memref type whose sizes are all known");
        };
        let layout = match *self.terms.type_shape(*element) {
            TypeShape::Scalar(scalar) => Some(Layout { scalar, parts: 1 }),
            TypeShape::Complex(scalar) => Some(Layout { scalar, parts: 2 }),
            _ => None,
        };
        Ok((ty, sizes.clone(), layout))
    }
}

/// Checks the indices of a sparse value with these `sizes`. Gives their spelling and their number.
fn sparse_indices(indices: &Elements<'_>, sizes: &[u64]) -> Result<(String, u64)> {
    let rank = sizes.len() as u64;
    let count = match indices.sizes[..] {
        [] => 1,
        [count] if rank == 1 => count,
        [count, length] if length == rank => count,
        _ => bail!("each sparse index needs {rank} coordinates"),
    };
    let coordinates = indices.integers()?;
    let is_inside = |(&coordinate, &size): (&i64, &u64)| (0..size as i64).contains(&coordinate);
    let pairs = coordinates.iter().cycle().zip(sizes.iter().cycle());
    let are_inside = pairs.take((count * rank) as usize).all(is_inside);
    ensure!(are_inside, "a sparse index lies outside the type");
    // A lone number reads back as one index, so it cannot stand for any other shape.
    let is_one_index = indices.sizes.is_empty() || indices.sizes == [1, rank];
    let spelling = match coordinates[..] {
        [first, ..] if is_one_index && coordinates.iter().all(|&it| it == first) => {
            first.to_string()
        }
        _ => nested(&indices.sizes, &mut coordinates.iter().map(i64::to_string)),
    };
    Ok((spelling, count))
}
