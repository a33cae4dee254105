//! What earlier instructions say about ids, where later operands depend on it.

use opcodec::{Codec, Context, Error, ErrorKind, Operand, Reader, Str, Words32, Writer};

use crate::Id;
use crate::ext::ExtInstCode;
use crate::id_table::IdTable;
use crate::kinds::FPEncoding;
use crate::literal::{NumberClass, NumberType};

/// What an id's word in the table holds in its other bits.
const TAG: u32 = 3 << 30;
/// The id of its type.
const VALUE: u32 = 0;
/// A packed [`NumberType`], for a value whose type has an id that is too large for [`VALUE`].
const INTEGER_VALUE: u32 = 3 << 30;
/// A packed [`NumberType`].
const NUMBER_TYPE: u32 = 1 << 30;
/// The number of an [`ExtInstCode`], or `UNKNOWN_SET`.
const IMPORT: u32 = 2 << 30;

const UNKNOWN_SET: u32 = 0xffff;

/// The context of [`Op`](crate::Op): the number types, the types of values and the imports so far.
///
/// [`Module`](crate::Module) and [`ModuleWriter`](crate::ModuleWriter) keep one for you.
///
/// ```
/// use opcodec::Instruction;
/// use opcodec_spirv::{Definitions, Id, Literal, Op};
///
/// let mut definitions = Definitions::default();
/// Op::TypeInt { result: Id(1), width: 64, signedness: 0 }.update(&mut definitions);
/// let constant = Op::Constant { result_type: Id(1), result: Id(2), value: Literal::U64(9) };
/// assert_eq!(constant.encoded_size(&definitions)?, 5);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Definitions {
    ids: IdTable,
    /// Whether an unknown instruction came by, which could have defined any id.
    incomplete: bool,
}

impl Context for Definitions {}

impl Definitions {
    /// With room for the ids below `bound`.
    pub(crate) fn for_ids(bound: u32) -> Self {
        Self { ids: IdTable::for_ids(bound), incomplete: false }
    }

    #[inline(always)]
    pub(crate) fn define(&mut self, result_type: Id, result: Id) {
        let word =
            if result_type.0 & TAG == VALUE { result_type.0 } else { self.far_value(result_type) };
        self.ids.set(result, word);
    }

    #[cold]
    fn far_value(&self, result_type: Id) -> u32 {
        self.integer_type(result_type).map_or(0, |word| INTEGER_VALUE | word)
    }

    #[inline]
    fn integer_type(&self, id: Id) -> Option<u32> {
        self.tagged(id, NUMBER_TYPE).filter(|&word| NumberType::is_integer(word))
    }

    pub(crate) fn declare_integer(&mut self, result: Id, width: u32, signedness: u32) {
        let class = if signedness == 0 { NumberClass::Unsigned } else { NumberClass::Signed };
        self.ids.set(result, NUMBER_TYPE | NumberType::word(class, width));
    }

    pub(crate) fn declare_float(&mut self, result: Id, width: u32, encoding: Option<FPEncoding>) {
        let class = match encoding {
            None => NumberClass::Float,
            Some(FPEncoding::BFloat16KHR) => NumberClass::BFloat,
            Some(FPEncoding::Float8E4M3EXT) => NumberClass::E4M3,
            Some(FPEncoding::Float8E5M2EXT) => NumberClass::E5M2,
            Some(_) => NumberClass::OtherFloat,
        };
        self.ids.set(result, NUMBER_TYPE | NumberType::word(class, width));
    }

    pub(crate) fn import(&mut self, result: Id, name: Str<'_>) {
        self.ids
            .set(result, IMPORT | set_named(name).map_or(UNKNOWN_SET, |set| set.number() as u32));
    }

    pub(crate) fn lose_track(&mut self) {
        self.incomplete = true;
    }

    #[inline]
    pub(crate) fn number_type(&self, id: Id) -> NumberType {
        NumberType::new(self.tagged(id, NUMBER_TYPE), self.incomplete)
    }

    #[inline]
    pub(crate) fn type_of_integer(&self, id: Id) -> NumberType {
        let word = match self.tagged(id, VALUE) {
            Some(result_type) => self.integer_type(Id(result_type)),
            None => self.tagged(id, INTEGER_VALUE),
        };
        NumberType::new(word, self.incomplete)
    }

    #[inline]
    pub(crate) fn imported(&self, id: Id) -> Import {
        Import { id: id.0, set: self.tagged(id, IMPORT) }
    }

    #[inline]
    fn tagged(&self, id: Id, tag: u32) -> Option<u32> {
        let word = self.ids.get(id);
        (word != 0 && word & TAG == tag).then_some(word & !TAG)
    }
}

/// The context of an [`ExtInst`](crate::ext::ExtInst): what its instruction's `set` id stands for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Import {
    id: u32,
    set: Option<u32>,
}

impl Context for Import {}

impl Import {
    #[inline]
    pub(crate) fn set(self) -> Result<u32, Error> {
        let reason = "is not the id of an earlier OpExtInstImport";
        Ok(self.set.ok_or(ErrorKind::InvalidValue { value: self.id.into(), reason })?)
    }
}

/// A non-semantic set can have its version after its name.
pub(crate) fn set_named(name: Str<'_>) -> Option<ExtInstCode> {
    ExtInstCode::ALL.iter().copied().find(|set| {
        match name.as_bytes().strip_prefix(set.name().as_bytes()) {
            Some([]) => true,
            Some([b'.', ..]) => set.name().starts_with("NonSemantic."),
            _ => false,
        }
    })
}

/// A string, which strict reading requires to name a known set.
pub(crate) enum ImportName {}

impl<'a, C> Codec<'a, Str<'a>, Words32, C> for ImportName {
    fn decode(reader: &mut Reader<'a, Words32>, cx: &C) -> Result<Str<'a>, Error> {
        let name = Str::decode(reader, cx)?;
        if reader.is_strict() && set_named(name).is_none() {
            return Err(ErrorKind::Invalid { reason: "unknown extended instruction set" }.into());
        }
        Ok(name)
    }

    fn encode(name: &Str<'a>, writer: &mut Writer<'_, Words32>, cx: &C) -> Result<(), Error> {
        name.encode(writer, cx)
    }
}
