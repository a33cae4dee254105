//! As much of the type table as the layout of instructions and the types of their results need.

use std::collections::BTreeMap;

use opcodec::List;

use super::TypeTable;
use crate::records::{Sorts, TypeId};

/// The outline of a type. [`Types::members`] gives a struct's fields and a function's parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are those of LLVM's types")]
pub enum TypeShape<Id = TypeId> {
    Void,
    Label,
    Metadata,
    Token,
    /// Any floating-point type.
    Float,
    Integer {
        width: u32,
    },
    Pointer {
        pointee: Option<Id>,
        address_space: u32,
    },
    Array {
        length: u64,
        element: Id,
    },
    Vector {
        length: u32,
        element: Id,
        scalable: bool,
    },
    Struct,
    Function {
        returns: Id,
        variadic: bool,
    },
    /// A type with no parts that instructions could name.
    Other,
    /// A record that stayed untyped, or an id that the table does not have.
    Unknown,
}

#[derive(Debug, Clone)]
pub(super) struct Type {
    pub(super) shape: TypeShape,
    first_member: usize,
    pub(super) member_count: u32,
    /// `None` if the type's calls are long.
    pub(super) sorts: Option<Sorts>,
    /// The type that comparing two of these gives.
    pub(super) compared: Option<TypeId>,
}

/// The types of a module. [`Context`](crate::Context) has an example.
#[derive(Debug, Clone)]
pub struct Types {
    all: Vec<Type>,
    members: Vec<TypeId>,
    /// The types that an instruction can give without naming them.
    by_shape: BTreeMap<TypeShape, TypeId>,
    pairs: BTreeMap<[TypeId; 2], TypeId>,
    /// `ptr` in address space 0, which is looked up for most globals and `alloca`s.
    pointer: Option<TypeId>,
    /// The number of types that [`complete`](Self::complete) has seen.
    completed: usize,
    pub(super) has_pointer_vectors: bool,
    /// The type of constants before the first `SetType`.
    pub(super) int32: Option<TypeId>,
}

impl Types {
    pub(super) const EMPTY: Self = Self {
        all: Vec::new(),
        members: Vec::new(),
        by_shape: BTreeMap::new(),
        pairs: BTreeMap::new(),
        pointer: None,
        completed: 0,
        has_pointer_vectors: false,
        int32: None,
    };

    /// The outline of a type.
    #[inline(always)]
    pub fn shape(&self, id: TypeId) -> TypeShape {
        self.get(id).map_or(TypeShape::Unknown, |ty| ty.shape)
    }

    /// The fields of a struct, or the parameters of a function type.
    #[inline]
    pub fn members(&self, id: TypeId) -> &[TypeId] {
        self.get(id).map_or(&[], |ty| &self.members[ty.first_member..][..ty.member_count as usize])
    }

    /// The id that the next type takes.
    #[inline]
    pub fn next_id(&self) -> TypeId {
        TypeId(self.all.len() as u32)
    }

    #[inline(always)]
    pub(super) fn get(&self, id: TypeId) -> Option<&Type> {
        self.all.get(id.0 as usize)
    }

    #[inline(always)]
    pub(super) fn shape_of(&self, id: Option<TypeId>) -> TypeShape {
        id.map_or(TypeShape::Unknown, |id| self.shape(id))
    }

    /// The shape of a vector's element, or else of the type itself.
    #[inline(always)]
    pub(crate) fn scalar(&self, id: Option<TypeId>) -> TypeShape {
        match self.shape_of(id) {
            TypeShape::Vector { element, .. } => self.shape(element),
            shape => shape,
        }
    }

    pub(super) fn find(&self, shape: TypeShape) -> Option<TypeId> {
        self.by_shape.get(&shape).copied()
    }

    pub(super) fn pointer_to(&self, pointee: TypeId, address_space: u32) -> Option<TypeId> {
        let find = |pointee| self.find(TypeShape::Pointer { pointee, address_space });
        let usual = self.pointer.filter(|_| address_space == 0);
        usual.or_else(|| find(None)).or_else(|| find(Some(pointee)))
    }

    pub(super) fn pointee(&self, pointer: Option<TypeId>) -> Option<TypeId> {
        if let TypeShape::Pointer { pointee, .. } = self.shape_of(pointer) { pointee } else { None }
    }

    pub(crate) fn add(&mut self, shape: TypeShape) {
        self.add_with(shape, List::default());
    }

    pub(crate) fn add_pointer(&mut self, pointee: Option<TypeId>, address_space: u32) {
        self.add(TypeShape::Pointer { pointee, address_space });
    }

    pub(crate) fn add_function(
        &mut self,
        returns: TypeId,
        parameters: List<'_, TypeId>,
        variadic: bool,
    ) {
        self.add_with(TypeShape::Function { returns, variadic }, parameters);
    }

    pub(crate) fn add_struct(&mut self, fields: List<'_, TypeId>, is_plain_literal: bool) {
        let id = self.add_with(TypeShape::Struct, fields);
        if let (&[first, second], true) = (self.members(id), is_plain_literal) {
            self.pairs.insert([first, second], id);
        }
    }

    fn add_with(&mut self, shape: TypeShape, members: List<'_, TypeId>) -> TypeId {
        let id = self.next_id();
        let (first_member, member_count) = (self.members.len(), members.len() as u32);
        self.members.extend(members);
        self.all.push(Type { shape, first_member, member_count, sorts: None, compared: None });
        use TypeShape::{Integer, Pointer, Token, Vector};
        if matches!(shape, Token | Integer { .. } | Pointer { .. } | Vector { .. }) {
            self.by_shape.entry(shape).or_insert(id);
        }
        id
    }

    /// Works out what depends on later types, once the table has ended.
    pub(super) fn complete(&mut self) {
        self.pointer = self.find(TypeShape::Pointer { pointee: None, address_space: 0 });
        self.int32 = self.find(TypeShape::Integer { width: 32 });
        for index in std::mem::replace(&mut self.completed, self.all.len())..self.all.len() {
            let id = TypeId(index as u32);
            self.all[index].sorts = Sorts::of(self.members(id).iter().map(|&it| self.shape(it)));
            self.all[index].compared = (&*self).compared(id);
            if let TypeShape::Vector { element, .. } = self.shape(id) {
                self.has_pointer_vectors |=
                    matches!(self.shape(element), TypeShape::Pointer { .. });
            }
        }
    }
}

/// A file's table is whole before its first instruction, so it only looks types up.
impl TypeTable for &Types {
    type Id = TypeId;

    #[inline(always)]
    fn shape(&self, id: TypeId) -> TypeShape {
        Types::shape(self, id)
    }

    #[inline]
    fn members(&self, id: TypeId) -> &[TypeId] {
        Types::members(self, id)
    }

    fn find(&mut self, shape: TypeShape) -> Option<TypeId> {
        Types::find(self, shape)
    }

    fn find_pair(&mut self, fields: [TypeId; 2]) -> Option<TypeId> {
        self.pairs.get(&fields).copied()
    }
}
