//! Types, each stored once.

use std::fmt;
use std::ops::Index;

use foldhash::HashMap;
use opcodec_bitcode::{TypeShape, TypeTable};

use crate::walk::Walk;
use crate::{Name, TypeId};

/// A floating-point format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are those of LLVM's types")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl FloatKind {
    /// Its width.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// A type. [`Types`] has an example.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are those of LLVM's types")]
pub enum Type {
    Void,
    Label,
    Metadata,
    Token,
    X86Mmx,
    X86Amx,
    Integer(u32),
    Float(FloatKind),
    /// It has a `pointee` in modules from before opaque pointers.
    Pointer {
        pointee: Option<TypeId>,
        address_space: u32,
    },
    Array {
        length: u64,
        element: TypeId,
    },
    Vector {
        length: u32,
        element: TypeId,
        scalable: bool,
    },
    /// With a `name`, even an empty one, it differs from every other struct.
    Struct {
        name: Option<Name>,
        fields: Box<[TypeId]>,
        packed: bool,
    },
    /// A struct whose fields are not known.
    Opaque(Name),
    Function {
        returns: TypeId,
        parameters: Box<[TypeId]>,
        variadic: bool,
    },
    Target {
        name: Name,
        types: Box<[TypeId]>,
        integers: Box<[u32]>,
    },
}

impl Type {
    pub(crate) fn has_identity(&self) -> bool {
        matches!(self, Self::Opaque(_) | Self::Struct { name: Some(_), .. })
    }

    /// The types that it is made of.
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (one, many) = match self {
            Self::Pointer { pointee, .. } => (*pointee, &[][..]),
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(*element), &[][..]),
            Self::Struct { fields: many, .. } | Self::Target { types: many, .. } => (None, &**many),
            Self::Function { returns, parameters, .. } => (Some(*returns), &**parameters),
            _ => (None, &[][..]),
        };
        one.into_iter().chain(many.iter().copied())
    }

    /// The types that an array or struct holds.
    pub(crate) fn members(&self) -> impl Iterator<Item = TypeId> {
        self.parts().filter(move |_| matches!(self, Self::Array { .. } | Self::Struct { .. }))
    }

    pub(crate) fn map(&self, mut new: impl FnMut(TypeId) -> TypeId) -> Self {
        let mut copy = self.clone();
        let (one, many) = match &mut copy {
            Self::Pointer { pointee, .. } => (pointee.as_mut(), None),
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(element), None),
            Self::Struct { fields: many, .. } | Self::Target { types: many, .. } => {
                (None, Some(many))
            }
            Self::Function { returns, parameters, .. } => (Some(returns), Some(parameters)),
            _ => (None, None),
        };
        one.into_iter().chain(many.into_iter().flatten()).for_each(|part| *part = new(*part));
        copy
    }
}

macro_rules! common_types {
    ($($name:ident = $index:literal $text:literal $ty:expr,)*) => {
        impl TypeId {
            $(#[doc = concat!("`", $text, "`, in every module.")]
            pub const $name: Self = Self::at($index);)*
        }

        const COMMON: &[Type] = &[$($ty),*];
    };
}

common_types! {
    VOID = 0 "void" Type::Void,
    LABEL = 1 "label" Type::Label,
    METADATA = 2 "metadata" Type::Metadata,
    I1 = 3 "i1" Type::Integer(1),
    I8 = 4 "i8" Type::Integer(8),
    I32 = 5 "i32" Type::Integer(32),
    I64 = 6 "i64" Type::Integer(64),
    FLOAT = 7 "float" Type::Float(FloatKind::Float),
    DOUBLE = 8 "double" Type::Float(FloatKind::Double),
}

/// The types of a module.
///
/// ```
/// use opcodec_module::{Module, Type, TypeId};
///
/// let mut types = Module::new().types;
/// let row = types.array(4, TypeId::I32);
/// assert_eq!(types.add(Type::Array { length: 4, element: TypeId::I32 }), row);
/// assert_eq!(types.display(row).to_string(), "[4 x i32]");
/// ```
#[derive(Debug, Clone)]
pub struct Types {
    all: Vec<Type>,
    ids: HashMap<Type, TypeId>,
    pub(crate) has_typed_pointers: bool,
}

/// The parts of a function type.
#[derive(Clone, Copy)]
pub(crate) struct Signature<'t> {
    pub(crate) returns: TypeId,
    pub(crate) parameters: &'t [TypeId],
    pub(crate) variadic: bool,
}

impl Types {
    pub(crate) fn new() -> Self {
        let mut types =
            Self { all: Vec::new(), ids: HashMap::default(), has_typed_pointers: false };
        for ty in COMMON {
            types.add(ty.clone());
        }
        types
    }

    /// The id of `ty`. A struct with a name gets a new one each time.
    pub fn add(&mut self, ty: Type) -> TypeId {
        let next = TypeId::at(self.all.len());
        if !ty.has_identity() {
            if let Some(&id) = self.ids.get(&ty) {
                return id;
            }
            self.ids.insert(ty.clone(), next);
        }
        self.all.push(ty);
        next
    }

    /// Gives a struct other fields or another name.
    pub(crate) fn redefine(&mut self, id: TypeId, ty: Type) {
        let old = std::mem::replace(&mut self.all[id.index()], ty);
        self.ids.remove(&old);
    }

    /// Every type, with its id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (TypeId, &Type)> {
        self.all.iter().enumerate().map(|(index, ty)| (TypeId::at(index), ty))
    }

    /// `ptr`, or `i8*` in a module with typed pointers.
    pub fn pointer(&mut self) -> TypeId {
        self.pointer_to(TypeId::I8, 0)
    }

    /// A pointer, which keeps `pointee` only in a module with typed pointers.
    pub fn pointer_to(&mut self, pointee: TypeId, address_space: u32) -> TypeId {
        self.add(Type::Pointer {
            pointee: self.has_typed_pointers.then_some(pointee),
            address_space,
        })
    }

    /// An integer of `width` bits.
    pub fn integer(&mut self, width: u32) -> TypeId {
        self.add(Type::Integer(width))
    }

    /// `[length x element]`
    pub fn array(&mut self, length: u64, element: TypeId) -> TypeId {
        self.add(Type::Array { length, element })
    }

    /// `<length x element>`
    pub fn vector(&mut self, length: u32, element: TypeId) -> TypeId {
        self.add(Type::Vector { length, element, scalable: false })
    }

    /// A struct that has no name and is not packed.
    pub fn structure(&mut self, fields: &[TypeId]) -> TypeId {
        self.add(Type::Struct { name: None, fields: fields.into(), packed: false })
    }

    /// A function type that is not variadic.
    pub fn function(&mut self, returns: TypeId, parameters: &[TypeId]) -> TypeId {
        self.add(Type::Function { returns, parameters: parameters.into(), variadic: false })
    }

    /// The element of a vector, or else the type itself.
    #[inline]
    pub fn scalar(&self, id: TypeId) -> TypeId {
        if let Type::Vector { element, .. } = self[id] { element } else { id }
    }

    /// The type of the field or element at `index`.
    pub fn member(&self, aggregate: TypeId, index: u64) -> Option<TypeId> {
        let length =
            self.member_count(aggregate).or(self.lanes(aggregate).map(|it| it.0.into()))?;
        self.extracted(aggregate, Some(index)).filter(|_| index < length)
    }

    pub(crate) fn member_count(&self, aggregate: TypeId) -> Option<u64> {
        match self[aggregate] {
            Type::Struct { ref fields, .. } => Some(fields.len() as u64),
            Type::Array { length, .. } => Some(length),
            Type::Vector { length, scalable: false, .. } => Some(length.into()),
            _ => None,
        }
    }

    /// A vector's length, and whether it is scalable.
    #[inline]
    pub(crate) fn lanes(&self, id: TypeId) -> Option<(u32, bool)> {
        TypeTable::lanes(self, id)
    }

    /// `element`, in a vector as long as `model` if that is one.
    pub(crate) fn shaped_like(&mut self, model: TypeId, element: TypeId) -> TypeId {
        self.in_lanes_of(model, element).unwrap_or(element)
    }

    #[inline]
    pub(crate) fn signature(&self, id: TypeId) -> Option<Signature<'_>> {
        let Type::Function { returns, ref parameters, variadic } = self[id] else { return None };
        Some(Signature { returns, parameters, variadic })
    }

    #[inline]
    pub(crate) fn pointee(&self, id: TypeId) -> Option<TypeId> {
        if let Type::Pointer { pointee, .. } = self[id] { pointee } else { None }
    }

    #[inline]
    pub(crate) fn address_space(&self, id: TypeId) -> Option<u32> {
        if let Type::Pointer { address_space, .. } = self[id] { Some(address_space) } else { None }
    }

    /// The width of an integer or float, or of each in a vector.
    #[inline]
    pub(crate) fn scalar_bits(&self, id: TypeId) -> Option<u32> {
        match self[self.scalar(id)] {
            Type::Integer(width) => Some(width),
            Type::Float(kind) => Some(kind.bits()),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn float_kind(&self, id: TypeId) -> Option<FloatKind> {
        if let Type::Float(kind) = self[self.scalar(id)] { Some(kind) } else { None }
    }

    #[inline]
    pub(crate) fn holds_integers(&self, id: TypeId) -> bool {
        matches!(self[self.scalar(id)], Type::Integer(_))
    }

    /// Whether an instruction can take or give a value of this type.
    #[inline]
    pub(crate) fn is_data(&self, id: TypeId) -> bool {
        !matches!(self[id], Type::Void | Type::Label | Type::Metadata | Type::Function { .. })
    }

    /// Works out a fact for each type, from those of the types that an array or struct holds.
    pub(crate) fn bottom_up<T: Clone + Default>(
        &self,
        mut fact: impl FnMut(TypeId, &[T]) -> T,
    ) -> Vec<T> {
        let (mut facts, mut walk) = (vec![T::default(); self.all.len()], Walk::default());
        (0..facts.len()).for_each(|index| walk.start(index));
        while let Some(index) = walk.next(|index| self.all[index].members().map(TypeId::index)) {
            facts[index] = fact(TypeId::at(index), &facts);
        }
        facts
    }

    /// For each type, whether it is or holds one that `is_wanted`.
    pub(crate) fn holders(&self, is_wanted: impl Fn(TypeId) -> bool) -> Vec<bool> {
        self.bottom_up(|id, holds| is_wanted(id) || self[id].members().any(|it| holds[it.index()]))
    }

    /// The type as in LLVM's assembly, with `...` for what is nested deeply or far along a list.
    pub fn display(&self, id: TypeId) -> impl fmt::Display {
        self.shown(id, 4)
    }

    fn shown(&self, id: TypeId, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "...".into() };
        let one = |id| self.shown(id, depth);
        let list = |ids: &[TypeId], has_more: bool| {
            let more = (has_more || ids.len() > 8).then(|| "...".into());
            ids.iter().take(8).map(|&id| one(id)).chain(more).collect::<Vec<_>>().join(", ")
        };
        match self[id] {
            Type::Integer(width) => format!("i{width}"),
            Type::Float(FloatKind::X86Fp80) => "x86_fp80".into(),
            Type::Float(FloatKind::PpcFp128) => "ppc_fp128".into(),
            Type::Float(kind) => format!("{kind:?}").to_lowercase(),
            Type::Pointer { pointee, address_space } => {
                let space = (address_space != 0).then(|| format!(" addrspace({address_space})"));
                let space = space.unwrap_or_default();
                pointee.map_or(format!("ptr{space}"), |to| format!("{}{space}*", one(to)))
            }
            Type::Array { length, element } => format!("[{length} x {}]", one(element)),
            Type::Vector { length, element, scalable } => {
                format!("<{}{length} x {}>", if scalable { "vscale x " } else { "" }, one(element))
            }
            Type::Opaque(ref name) | Type::Struct { name: Some(ref name), .. } => {
                format!("%{name}")
            }
            Type::Struct { ref fields, packed: true, .. } => {
                format!("<{{ {} }}>", list(fields, false))
            }
            Type::Struct { ref fields, .. } => format!("{{ {} }}", list(fields, false)),
            Type::Function { returns, ref parameters, variadic } => {
                format!("{} ({})", one(returns), list(parameters, variadic))
            }
            Type::Target { ref name, .. } => format!("target({name:?})"),
            ref plain => format!("{plain:?}").to_lowercase().replace("x86", "x86_"),
        }
    }
}

/// A module gets each type that an instruction gives, if it lacks it.
impl TypeTable for Types {
    type Id = TypeId;

    #[inline(always)]
    fn shape(&self, id: TypeId) -> TypeShape<TypeId> {
        match self[id] {
            Type::Void => TypeShape::Void,
            Type::Label => TypeShape::Label,
            Type::Metadata => TypeShape::Metadata,
            Type::Token => TypeShape::Token,
            Type::Float(_) => TypeShape::Float,
            Type::Integer(width) => TypeShape::Integer { width },
            Type::Pointer { pointee, address_space } => {
                TypeShape::Pointer { pointee, address_space }
            }
            Type::Array { length, element } => TypeShape::Array { length, element },
            Type::Vector { length, element, scalable } => {
                TypeShape::Vector { length, element, scalable }
            }
            Type::Struct { .. } => TypeShape::Struct,
            Type::Function { returns, variadic, .. } => TypeShape::Function { returns, variadic },
            _ => TypeShape::Other,
        }
    }

    fn members(&self, id: TypeId) -> &[TypeId] {
        match &self[id] {
            Type::Struct { fields: all, .. } | Type::Function { parameters: all, .. } => all,
            _ => &[],
        }
    }

    #[inline(always)]
    fn find(&mut self, shape: TypeShape<TypeId>) -> Option<TypeId> {
        Some(self.add(match shape {
            TypeShape::Integer { width: 1 } => return Some(TypeId::I1),
            TypeShape::Integer { width } => Type::Integer(width),
            TypeShape::Pointer { pointee, address_space } => {
                Type::Pointer { pointee, address_space }
            }
            TypeShape::Vector { length, element, scalable } => {
                Type::Vector { length, element, scalable }
            }
            _ => return None,
        }))
    }

    fn find_pair(&mut self, fields: [TypeId; 2]) -> Option<TypeId> {
        Some(self.structure(&fields))
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.all[id.index()]
    }
}
