//! The value that each record defines, and its type.

use opcodec::{Error, ErrorKind, List};

use super::{Context, Defined, TypeShape, TypeTable};
use crate::error::invalid_value;
use crate::records::{Called, Numbering, TypeId, TypedValue};

impl Context {
    #[inline(always)]
    fn push(&mut self, ty: Option<TypeId>, index: u32) {
        self.values.push(Defined { ty: ty.map_or(u32::MAX, |ty| ty.0), index });
        self.numbering.next = self.numbering.next.saturating_add(1);
    }

    #[inline(always)]
    pub(crate) fn define(&mut self, ty: Option<TypeId>) {
        self.push(ty, u32::MAX);
    }

    #[inline]
    pub(crate) fn define_constant(&mut self) {
        self.define(self.constant_type);
    }

    #[inline]
    pub(crate) fn define_integer(&mut self, value: u64) {
        self.push(self.constant_type, value as u32);
    }

    pub(crate) fn define_pointer(&mut self, pointee: TypeId, address_space: u32) {
        self.define(self.types.pointer_to(pointee, address_space));
    }

    pub(crate) fn declare_function(
        &mut self,
        ty: TypeId,
        address_space: Option<u32>,
        is_declaration: bool,
    ) {
        let pointee = self.types.pointee(Some(ty));
        if !is_declaration {
            self.bodies.push((self.next_value(), pointee.unwrap_or(ty)));
        }
        match pointee {
            Some(_) => self.define(Some(ty)),
            None => self.define_pointer(ty, address_space.unwrap_or(0)),
        }
    }

    #[inline(always)]
    pub(crate) fn define_like(&mut self, operand: TypedValue) {
        self.define(self.type_of_operand(operand));
    }

    #[inline(always)]
    pub(crate) fn define_comparison(&mut self, operand: TypedValue) {
        self.define(self.type_of_operand(operand).and_then(|ty| self.types.get(ty)?.compared));
    }

    #[inline]
    pub(crate) fn define_loaded(&mut self, ty: Option<TypeId>, pointer: TypedValue) {
        self.define(ty.or_else(|| self.types.pointee(self.type_of_operand(pointer))));
    }

    /// The address of a variable or `alloca`. With no address space, it is in that of the stack.
    pub(crate) fn define_storage(
        &mut self,
        ty: TypeId,
        is_explicit: bool,
        address_space: Option<u32>,
    ) {
        if is_explicit {
            self.define_pointer(ty, address_space.unwrap_or(self.stack_address_space));
        } else {
            self.define(Some(ty));
        }
    }

    pub(crate) fn define_token(&mut self) {
        self.define(self.types.find(TypeShape::Token));
    }

    #[inline(always)]
    pub(crate) fn define_element(&mut self, vector: TypedValue) {
        self.define(self.type_of_operand(vector).and_then(|ty| self.types().extracted(ty, None)));
    }

    #[inline]
    pub(crate) fn define_member(
        &mut self,
        aggregate: TypedValue,
        indices: impl IntoIterator<Item = u32>,
    ) {
        let step = |ty, index: u32| self.types().extracted(ty, Some(index.into()));
        self.define(
            self.type_of_operand(aggregate).and_then(|ty| indices.into_iter().try_fold(ty, step)),
        );
    }

    pub(crate) fn define_shuffle(&mut self, lhs: TypedValue, mask: TypedValue) {
        let types = self.type_of_operand(lhs).zip(self.type_of_operand(mask));
        self.define(types.and_then(|(lhs, mask)| self.types().shuffled(lhs, mask)));
    }

    pub(crate) fn define_exchange(&mut self, value: Option<TypeId>) {
        self.define(value.and_then(|ty| self.types().exchanged(ty)));
    }

    pub(crate) fn define_old_exchange(&mut self, pointer: TypedValue, gives_pair: bool) {
        let value = self.types.pointee(self.type_of_operand(pointer));
        if gives_pair { self.define_exchange(value) } else { self.define(value) }
    }

    /// The result of `getelementptr`.
    #[inline]
    pub(crate) fn define_address(
        &mut self,
        base: TypedValue,
        indices: List<'_, TypedValue, Numbering>,
    ) {
        let base = self.type_of_operand(base);
        let is_opaque =
            matches!(self.types.shape_of(base), TypeShape::Pointer { pointee: None, .. });
        self.define(if is_opaque && !self.types.has_pointer_vectors {
            base
        } else {
            self.address(base, indices)
        });
    }

    fn address(
        &self,
        base: Option<TypeId>,
        indices: List<'_, TypedValue, Numbering>,
    ) -> Option<TypeId> {
        let TypeShape::Pointer { pointee, .. } = self.types.scalar(base) else { return None };
        let step = |ty, index: TypedValue| {
            let constant = self.defined(index.id).ok().flatten();
            self.types().extracted(ty, constant.map(|constant| constant.index.into()))
        };
        let target = pointee.and_then(|source| indices.iter().skip(1).try_fold(source, step));
        let indices = indices.iter().filter_map(|index| self.type_of_operand(index));
        self.types().addressed(base?, target, indices)
    }

    /// The function type of a call: its own, or before 3.7 what its callee points to.
    #[inline(always)]
    pub fn called_type(&self, function_type: Option<TypeId>, callee: TypedValue) -> Option<TypeId> {
        function_type.or_else(|| self.types.pointee(self.type_of_operand(callee)))
    }

    #[inline(always)]
    pub(crate) fn define_returned(&mut self, function_type: Option<TypeId>, callee: TypedValue) {
        let called = self.called_type(function_type, callee);
        if let Some(result) = called.and_then(|ty| self.types().returned(ty)) {
            self.define(Some(result));
        }
    }

    #[inline(always)]
    pub(crate) fn called(
        &self,
        function_type: Option<TypeId>,
        callee: TypedValue,
    ) -> Result<Called<'_>, Error> {
        if let Some(ty) = self.called_type(function_type, callee)
            && let Some(called) = self.types.get(ty)
            && let TypeShape::Function { variadic, .. } = called.shape
        {
            let (parameters, sorts) = (called.member_count, called.sorts);
            return Ok(Called { cx: self, ty, parameters, variadic, sorts });
        }
        Err(self.not_callable(function_type, callee))
    }

    #[cold]
    fn not_callable(&self, function_type: Option<TypeId>, callee: TypedValue) -> Error {
        let id = callee.id.0.into();
        let called = self.called_type(function_type, callee).and_then(|ty| self.types.get(ty));
        let is_beyond_us = match called.map(|ty| ty.shape) {
            Some(TypeShape::Unknown) => true,
            _ => function_type.is_none() && self.type_of_operand(callee).is_none(),
        };
        if is_beyond_us {
            return ErrorKind::UnknownValue { of: "signature for the callee", value: id }.into();
        }
        invalid_value(id, "is the id of a callee whose type is no function type")
    }

    /// Takes the stack's address space from a data layout, where it follows an `A`.
    pub(crate) fn set_layout(&mut self, layout: &[u8]) {
        let stated = layout.split(|&byte| byte == b'-').find_map(|part| part.strip_prefix(b"A"));
        let number = stated.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
        self.stack_address_space = number.unwrap_or(0);
    }
}
