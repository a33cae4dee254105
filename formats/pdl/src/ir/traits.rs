//! What a dialect would tell MLIR about its ops.

use std::fmt;
use std::sync::Arc;

use super::{Ir, OpTraits, Operation, Segments};
use crate::error::Result;
use crate::host::NewOp;
use crate::syntax::{Name, Type};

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

    /// The operands form groups, whose sizes are in `operandSegmentSizes`. An op that has that
    /// property in the text needs no declaration.
    pub fn operand_segments(self) -> Self {
        self.property(Segments::Operands.keys()[0])
    }

    /// The results form groups, whose sizes are in `resultSegmentSizes`.
    pub fn result_segments(self) -> Self {
        self.property(Segments::Results.keys()[0])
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

    #[inline]
    pub(super) fn traits_of(&self, name: Name) -> Option<&OpTraits> {
        self.traits.get(name.0 as usize)?.as_ref()
    }
}
