//! The rules for the types that instructions give without naming them.

use super::TypeShape::{self, Array, Function, Integer, Pointer, Struct, Vector, Void};

/// A table of LLVM's types. Its provided methods work out the types of results.
///
/// A file's [`Types`](super::Types) implement it, and so do those of `opcodec-module`. A method gives
/// `None` if an operand is of the wrong sort, or if the table lacks the result and cannot grow.
///
/// ```
/// use opcodec::Instruction;
/// use opcodec_bitcode::records::{TypeId, TypeRecord};
/// use opcodec_bitcode::{Context, TypeTable};
///
/// let mut cx = Context::default();
/// TypeRecord::Integer { width: 8 }.update(&mut cx);
/// assert_eq!(cx.types().compared(TypeId(0)), None);
/// TypeRecord::Integer { width: 1 }.update(&mut cx);
/// assert_eq!(cx.types().compared(TypeId(0)), Some(TypeId(1)));
/// ```
pub trait TypeTable {
    /// What names a type.
    type Id: Copy;

    /// The outline of a type.
    fn shape(&self, id: Self::Id) -> TypeShape<Self::Id>;

    /// The fields of a struct, or the parameters of a function type.
    fn members(&self, id: Self::Id) -> &[Self::Id];

    /// The integer, pointer or vector of this shape.
    fn find(&mut self, shape: TypeShape<Self::Id>) -> Option<Self::Id>;

    /// The struct of these two fields that has no name and is not packed.
    fn find_pair(&mut self, fields: [Self::Id; 2]) -> Option<Self::Id>;

    /// A vector's length, and whether it is scalable.
    #[inline(always)]
    fn lanes(&self, id: Self::Id) -> Option<(u32, bool)> {
        let Vector { length, scalable, .. } = self.shape(id) else { return None };
        Some((length, scalable))
    }

    /// `element`, in a vector as long as `model` if that is one.
    #[inline]
    fn in_lanes_of(&mut self, model: Self::Id, element: Self::Id) -> Option<Self::Id> {
        let Some((length, scalable)) = self.lanes(model) else { return Some(element) };
        self.find(Vector { length, element, scalable })
    }

    /// What `icmp` and `fcmp` give.
    #[inline]
    fn compared(&mut self, operand: Self::Id) -> Option<Self::Id> {
        let boolean = self.find(Integer { width: 1 })?;
        self.in_lanes_of(operand, boolean)
    }

    /// What `shufflevector` gives.
    #[inline]
    fn shuffled(&mut self, vector: Self::Id, mask: Self::Id) -> Option<Self::Id> {
        if self.lanes(vector)? == self.lanes(mask)? {
            return Some(vector);
        }
        self.in_lanes_of(mask, self.extracted(vector, None)?)
    }

    /// What `cmpxchg` gives.
    fn exchanged(&mut self, value: Self::Id) -> Option<Self::Id> {
        let boolean = self.find(Integer { width: 1 })?;
        self.find_pair([value, boolean])
    }

    /// What a call gives, unless that is `void`.
    #[inline(always)]
    fn returned(&self, function: Self::Id) -> Option<Self::Id> {
        let Function { returns, .. } = self.shape(function) else { return None };
        (!matches!(self.shape(returns), Void)).then_some(returns)
    }

    /// What `extractelement` gives, or one index of `extractvalue`. Only a struct needs the `index`.
    #[inline(always)]
    fn extracted(&self, whole: Self::Id, index: Option<u64>) -> Option<Self::Id> {
        match self.shape(whole) {
            Array { element, .. } | Vector { element, .. } => Some(element),
            Struct => self.members(whole).get(usize::try_from(index?).ok()?).copied(),
            _ => None,
        }
    }

    /// What `getelementptr` gives. Only a typed pointer needs the `target` that the indices lead to.
    #[inline]
    fn addressed(
        &mut self,
        base: Self::Id,
        target: Option<Self::Id>,
        indices: impl IntoIterator<Item = Self::Id>,
    ) -> Option<Self::Id> {
        let (mut pointer, model) = match self.shape(base) {
            Vector { element, .. } => (element, Some(base)),
            _ => (base, indices.into_iter().find(|&index| self.lanes(index).is_some())),
        };
        let Pointer { pointee, address_space } = self.shape(pointer) else { return None };
        if pointee.is_some() {
            pointer = self.find(Pointer { pointee: Some(target?), address_space })?;
        }
        model.map_or(Some(pointer), |model| self.in_lanes_of(model, pointer))
    }
}
