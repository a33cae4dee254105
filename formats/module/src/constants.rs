//! Constants and constant expressions.

use std::ops::Index;

use foldhash::HashMap;
use opcodec_bitcode::records::AsmFlags;

use crate::{ConstantId, Flags, Module, Name, Op, Type, TypeId, Value};

/// A constant, without its type. A number of a vector type stands for each of its elements.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// All zeros. For an integer or float, [`Module::null`] gives a number instead.
    Null,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The bits of an integer, with zeros above them.
    Integer(u64),
    /// The bits of an integer that need more than one word, lowest first.
    WideInteger(Box<[u64]>),
    /// The bits of a float, lowest word first.
    Float([u64; 2]),
    /// An array or vector of numbers of 8, 16, 32 or 64 bits, each in little-endian bytes.
    Data(Box<[u8]>),
    /// The members of a struct, array or vector.
    Aggregate(Box<[Value]>),
    /// An operation on constants.
    Expression(Box<Expression>),
    /// What a call of inline assembly has as its callee.
    InlineAsm(Box<InlineAsm>),
}

/// A constant that is computed as an instruction would.
#[derive(Debug, Clone, PartialEq)]
pub struct Expression {
    /// What is done.
    pub op: Op,
    /// What it promises.
    pub flags: Flags,
    /// What it is done to, in the order that [`Op`] gives.
    pub operands: Box<[Value]>,
}

/// A piece of assembly that is called like a function.
#[derive(Debug, Clone, PartialEq)]
pub struct InlineAsm {
    /// The type that it is called with.
    pub function_type: TypeId,
    /// The assembly.
    pub text: Name,
    /// Where its results and arguments are, and what it overwrites.
    pub constraints: Name,
    /// The keywords after `asm`.
    pub flags: AsmFlags,
}

impl InlineAsm {
    /// For each argument, whether it is the address of the real operand.
    pub(crate) fn indirect_arguments(&self) -> impl Iterator<Item = bool> {
        self.constraints.split(|&byte| byte == b',').filter_map(|constraint| match constraint {
            [b'=', b'*', ..] | [b'*', ..] => Some(true),
            [] | [b'=' | b'~' | b'!', ..] => None,
            _ => Some(false),
        })
    }
}

impl Constant {
    /// The constants and globals that it is made of.
    #[inline]
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Aggregate(operands) => operands,
            Self::Expression(expression) => &expression.operands,
            _ => &[],
        }
    }

    /// Whether its record has a few operands at most.
    #[inline]
    pub(crate) fn is_small(&self) -> bool {
        matches!(self, Self::Null | Self::Undef | Self::Poison | Self::Integer(_) | Self::Float(_))
    }
}

/// The constants of a module and of all its functions. Equal small numbers have equal ids.
///
/// ```
/// use opcodec_module::{Constant, Module, TypeId, Value};
///
/// let mut module = Module::new();
/// let Value::Constant(id) = module.integer(TypeId::I8, -1) else { unreachable!() };
/// assert_eq!(module.constants[id], Constant::Integer(255));
/// assert_eq!(module.constants.type_of(id), TypeId::I8);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Constants {
    all: Vec<Constant>,
    types: Vec<TypeId>,
    small: HashMap<(u64, TypeId, u8), ConstantId>,
}

impl Constants {
    /// Adds a constant. [`Module::check`] tells whether it suits its type.
    #[inline]
    pub fn add(&mut self, ty: TypeId, constant: Constant) -> Value {
        let next = ConstantId::at(self.all.len());
        let key = match constant {
            Constant::Null => Some((0, ty, 0)),
            Constant::Undef => Some((0, ty, 1)),
            Constant::Poison => Some((0, ty, 2)),
            Constant::Integer(bits) => Some((bits, ty, 3)),
            Constant::Float([bits, 0]) => Some((bits, ty, 4)),
            _ => None,
        };
        let id = key.map_or(next, |key| *self.small.entry(key).or_insert(next));
        if id == next {
            self.all.push(constant);
            self.types.push(ty);
        }
        Value::Constant(id)
    }

    /// A constant's type.
    #[inline]
    pub fn type_of(&self, id: ConstantId) -> TypeId {
        self.types[id.index()]
    }

    /// The constant that `value` is, if it is one.
    #[inline]
    pub fn get(&self, value: Value) -> Option<&Constant> {
        if let Value::Constant(id) = value { Some(&self[id]) } else { None }
    }

    /// The bits of `value`, if it is an integer that 64 bits hold, or a vector with it everywhere.
    #[inline]
    pub fn as_integer(&self, value: Value) -> Option<u64> {
        match self.get(value)? {
            Constant::Integer(bits) => Some(*bits),
            _ => None,
        }
    }

    /// The operands of `value`, or none if it is no constant.
    pub(crate) fn operands(&self, value: Value) -> &[Value] {
        self.get(value).map_or(&[], Constant::operands)
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn operands_mut(&mut self, id: ConstantId) -> &mut [Value] {
        match &mut self.all[id.index()] {
            Constant::Aggregate(operands) => operands,
            Constant::Expression(expression) => &mut expression.operands,
            _ => &mut [],
        }
    }

    /// The indices of the constants that the one at `index` is made of.
    #[inline]
    pub(crate) fn parts(&self, index: usize) -> impl Iterator<Item = usize> {
        self.all[index].operands().iter().rev().filter_map(|operand| match operand {
            Value::Constant(id) => Some(id.index()),
            _ => None,
        })
    }
}

impl Index<ConstantId> for Constants {
    type Output = Constant;

    #[inline]
    fn index(&self, id: ConstantId) -> &Constant {
        &self.all[id.index()]
    }
}

/// The numbers of a [`Constant::Data`] whose elements have `bits` bits.
pub(crate) fn data_elements(bytes: &[u8], bits: u32) -> impl Iterator<Item = u64> {
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low));
    bytes.chunks_exact((bits as usize / 8).max(1)).map(number)
}

/// The value of an integer of 1 to 64 bits, taken as signed.
pub(crate) fn sign_extended(bits: u64, width: u32) -> i64 {
    (bits as i64) << (64 - width) >> (64 - width)
}

/// Constants that need the module's types.
impl Module {
    /// An integer, or a vector with it in each element. It is cut or sign-extended to fit `ty`.
    pub fn integer(&mut self, ty: TypeId, value: i64) -> Value {
        let width = self.types.scalar_bits(ty).unwrap_or(64);
        self.number(ty, (0..width.div_ceil(64)).map(|word| (value >> (63 * word.min(1))) as u64))
    }

    /// An integer or float with these bits, lowest word first, or a vector of it.
    pub(crate) fn number(&mut self, ty: TypeId, words: impl IntoIterator<Item = u64>) -> Value {
        let width = self.types.scalar_bits(ty).unwrap_or(64);
        let masks =
            (0..width.div_ceil(64)).map(|word| u64::MAX >> (64 - (width - word * 64).min(64)));
        let mut words: Vec<u64> =
            words.into_iter().zip(masks).map(|(bits, mask)| bits & mask).collect();
        words.truncate(words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
        let word = |index: usize| words.get(index).copied().unwrap_or(0);
        let element = self.types.scalar(ty);
        let constant = match self.types[element] {
            Type::Float(_) => Constant::Float([word(0), word(1)]),
            _ if words.len() <= 1 => Constant::Integer(word(0)),
            _ => Constant::WideInteger(words.into()),
        };
        self.constants.add(ty, constant)
    }

    /// A `double`.
    pub fn double(&mut self, value: f64) -> Value {
        self.constants.add(TypeId::DOUBLE, Constant::Float([value.to_bits(), 0]))
    }

    /// Zero, of any type.
    #[inline]
    pub fn null(&mut self, ty: TypeId) -> Value {
        let constant = match self.types[ty] {
            Type::Integer(_) => Constant::Integer(0),
            Type::Float(_) => Constant::Float([0; 2]),
            _ => Constant::Null,
        };
        self.constants.add(ty, constant)
    }

    /// `undef`
    pub fn undef(&mut self, ty: TypeId) -> Value {
        self.constants.add(ty, Constant::Undef)
    }

    /// An array of `i8`. No NUL is added.
    pub fn string(&mut self, bytes: &[u8]) -> Value {
        let ty = self.types.array(bytes.len() as u64, TypeId::I8);
        self.constants.add(ty, Constant::Data(bytes.into()))
    }

    pub(crate) fn aggregate(&mut self, ty: TypeId, members: impl Into<Box<[Value]>>) -> Value {
        self.constants.add(ty, Constant::Aggregate(members.into()))
    }

    pub(crate) fn array_of(&mut self, element: TypeId, elements: Vec<Value>) -> Value {
        let ty = self.types.array(elements.len() as u64, element);
        self.aggregate(ty, elements)
    }

    pub(crate) fn expression(&mut self, ty: TypeId, op: Op, operands: &[Value]) -> Value {
        let expression = Expression { op, flags: Flags::NONE, operands: operands.into() };
        self.constants.add(ty, Constant::Expression(Box::new(expression)))
    }

    /// The global or other constant under any bit casts and zero offsets.
    pub(crate) fn without_casts(&self, mut value: Value) -> Value {
        while let Some(Constant::Expression(expression)) = self.constants.get(value) {
            let is_zero = |&index: &Value| self.constants.as_integer(index) == Some(0);
            value = match (expression.op, &*expression.operands) {
                (Op::Cast { opcode: crate::CastOpcode::BitCast, .. }, &[inner]) => inner,
                (Op::Gep { .. }, [base, indices @ ..]) if indices.iter().all(is_zero) => *base,
                _ => break,
            };
        }
        value
    }
}
