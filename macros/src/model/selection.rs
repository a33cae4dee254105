//! What chooses a variant. Numbers, folds and bit patterns all come down to cases.

use super::{Item, Shape, Snippet, Variant};

/// The case of a number that no variant has.
pub(crate) const NO_CASE: usize = u16::MAX as usize;

/// Where the key that chooses a variant comes from.
pub(crate) enum Selector<'a> {
    /// A number in a header or a tag.
    Stored,
    /// A number that this expression takes from the context.
    Computed(Snippet<'a>),
    /// The first bits of the instruction or operand, which also hold fields.
    Patterns,
}

/// One form of one variant. The first form's number is the variant's index, and the others follow.
#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub(crate) number: usize,
    pub(crate) variant: usize,
}

/// Cases that the same code reads: one form of some variants of one shape.
#[derive(Clone)]
pub(crate) struct Arm<'a> {
    pub(crate) shape: &'a Shape,
    pub(crate) form: usize,
    pub(crate) cases: Vec<Case>,
}

impl<'a> Item<'a> {
    /// Every case, in its arm. A catch-all with no pattern has [`NO_CASE`].
    pub(crate) fn arms(&self) -> Vec<Arm<'_>> {
        let mut later_numbers = self.variants.len()..;
        let mut arms = Vec::new();
        for shape in &self.shapes {
            let first = &self.variants[shape.0[0]];
            for form in 0..first.patterns().count().max(1) {
                let case = |&variant: &usize| {
                    let number = match form {
                        _ if first.unknown && !first.has_patterns() => NO_CASE,
                        0 => variant,
                        _ => later_numbers.next().unwrap_or(NO_CASE),
                    };
                    Case { number, variant }
                };
                arms.push(Arm { shape, form, cases: shape.0.iter().map(case).collect() });
            }
        }
        arms
    }

    /// The variant that stands for all those of the arm.
    pub(crate) fn variant_of(&self, arm: &Arm) -> &Variant<'a> {
        &self.variants[arm.shape.0[0]]
    }
}

impl Arm<'_> {
    /// The same arm with only these of its cases.
    pub(crate) fn with(&self, cases: impl Into<Vec<Case>>) -> Self {
        Self { shape: self.shape, form: self.form, cases: cases.into() }
    }
}
