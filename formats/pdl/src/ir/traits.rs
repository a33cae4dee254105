//! What a dialect would tell MLIR about its ops.

use std::fmt;
use std::sync::Arc;

use super::{Ir, Operation};
use crate::error::Result;
use crate::host::NewOp;
use crate::syntax::{Name, Shape, Type};

type Inference = dyn Fn(&mut Ir, &NewOp<'_, Ir>) -> Result<Vec<Type>> + Send + Sync;

/// What an [`Ir`] knows about the ops of one name. Of an undeclared op it assumes nothing.
///
/// ```
/// use opcodec_pdl::{Error, Host, Ir, OpTraits};
///
/// let mut ir = Ir::parse(r#"%0 = "arith.constant"() <{value = true}> : () -> i1"#)?;
/// let constant = OpTraits::default().pure().property("value").infer_types(|ir, op| {
///     let ty = op.attributes.first().and_then(|&(_, value)| ir.attribute_type(value));
///     Ok(vec![ty.ok_or_else(|| Error::new("a constant needs a typed value"))?])
/// });
/// ir.declare("arith.constant", constant);
/// assert!(ir.is_pure(ir.walk()[0]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct OpTraits {
    pub(super) is_pure: bool,
    pub(super) properties: Vec<String>,
    pub(super) inference: Option<Arc<Inference>>,
}

pub(super) const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
pub(super) const RESULT_SEGMENTS: &str = "resultSegmentSizes";

impl OpTraits {
    /// The op has no side effects and ends no block, so the driver erases it if it is unused.
    pub fn pure(self) -> Self {
        Self { is_pure: true, ..self }
    }

    /// The attribute under `key` becomes a property when a pattern creates the op.
    pub fn property(mut self, key: &str) -> Self {
        self.properties.push(key.to_owned());
        self
    }

    /// The operands form groups, whose sizes are in `operandSegmentSizes`.
    pub fn operand_segments(self) -> Self {
        self.property(OPERAND_SEGMENTS)
    }

    /// The results form groups, whose sizes are in `resultSegmentSizes`.
    pub fn result_segments(self) -> Self {
        self.property(RESULT_SEGMENTS)
    }

    /// `infer` gives the result types when a pattern creates the op without them.
    pub fn infer_types(
        self,
        infer: impl Fn(&mut Ir, &NewOp<'_, Ir>) -> Result<Vec<Type>> + Send + Sync + 'static,
    ) -> Self {
        Self { inference: Some(Arc::new(infer)), ..self }
    }

    pub(super) fn has_property(&self, key: &str) -> bool {
        self.properties.iter().any(|property| property == key)
    }
}

impl fmt::Debug for OpTraits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("OpTraits");
        fields.field("is_pure", &self.is_pure).field("properties", &self.properties);
        fields.finish_non_exhaustive()
    }
}

impl Ir {
    /// Says what the ops called `name` are like. MLIR's two built-in ops are declared from the start.
    pub fn declare(&mut self, name: &str, traits: OpTraits) {
        let index = self.terms.name(name).0 as usize;
        self.traits.resize(self.traits.len().max(index + 1), None);
        self.traits[index] = Some(traits);
    }

    /// Whether the name of `op` is declared. MLIR calls such an op registered.
    pub(crate) fn is_declared(&self, op: Operation) -> bool {
        self.traits_of(self.arenas[op].name).is_some()
    }

    pub(super) fn declare_builtin_ops(&mut self) {
        let module = OpTraits::default().property("sym_name").property("sym_visibility");
        self.declare("builtin.module", module);
        self.declare("builtin.unrealized_conversion_cast", OpTraits::default().pure());
    }

    #[inline]
    pub(super) fn traits_of(&self, name: Name) -> Option<&OpTraits> {
        self.traits.get(name.0 as usize)?.as_ref()
    }

    /// The sizes under `key`, if `op` is declared to have them. Where they are missing it has no group.
    pub(super) fn segments(&self, op: Operation, key: &str) -> Option<&[u32]> {
        self.traits_of(self.arenas[op].name).filter(|traits| traits.has_property(key))?;
        match self.named_attribute(op, key).map(|sizes| self.terms.shape(sizes)) {
            Some(Shape::Counts { values, .. }) => Some(values),
            _ => Some(&[]),
        }
    }
}
