//! Writing a module.

use alloc::vec::Vec;

use opcodec::schema::Field;
use opcodec::{
    Buffer, Encoder, Error, ErrorKind, LengthAndOpcode, OperandVisitor, Scalar, Value, Words32,
};

use crate::header::{HEADER_WORDS, swap_words};
use crate::{Definitions, Header, Id, Op, Version};

/// A header's bound tells how much room to start with. It can be anything, so a larger one is ignored.
const MOST_EXPECTED_IDS: u32 = 1 << 18;
/// A little more than real modules take.
const BYTES_PER_ID: usize = 40;

/// Collects instructions into a module, from nothing or while another is read.
///
/// ```
/// use opcodec_spirv::{Module, ModuleWriter, Op};
///
/// fn without_names(bytes: &[u8]) -> Result<Vec<u8>, opcodec::Error> {
///     let module = Module::new(bytes)?;
///     let mut writer = ModuleWriter::with_header(module.header());
///     for op in module.instructions() {
///         match op? {
///             Op::Name { .. } => {}
///             op => writer.push(&op)?,
///         }
///     }
///     Ok(writer.finish())
/// }
///
/// let mut named = ModuleWriter::new(opcodec_spirv::Version::new(1, 0));
/// named.push(&Op::Name { target: opcodec_spirv::Id(1), name: "main".into() })?;
/// assert_eq!(without_names(&named.finish())?.len(), 20);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug)]
pub struct ModuleWriter {
    header: Header,
    encoder: Encoder<LengthAndOpcode<Words32, 16>, Definitions>,
    /// Whether each instruction's ids raise the bound.
    finds_bound: bool,
}

impl ModuleWriter {
    /// A new little-endian module, whose bound will lie above every id in it.
    pub fn new(version: Version) -> Self {
        Self { finds_bound: true, ..Self::with_header(Header::new(version)) }
    }

    /// A module with this header and byte order. Only [`fresh_id`](Self::fresh_id) raises its bound.
    ///
    /// # Panics
    ///
    /// If memory runs out.
    pub fn with_header(header: Header) -> Self {
        let ids = if header.bound <= MOST_EXPECTED_IDS { header.bound } else { 0 };
        let mut buffer = Buffer::with_capacity(ids as usize * BYTES_PER_ID);
        let room = buffer.append(|writer| (0..HEADER_WORDS).try_for_each(|_| writer.write(0, 32)));
        room.expect("out of memory");
        Self {
            header,
            encoder: Encoder::new(buffer, Definitions::for_ids(ids)),
            finds_bound: false,
        }
    }

    /// An id that is not in use.
    ///
    /// # Panics
    ///
    /// If the bound is already 2^32 - 1.
    pub fn fresh_id(&mut self) -> Id {
        let id = self.header.bound.max(1);
        self.header.bound = id.checked_add(1).expect("every id is in use");
        Id(id)
    }

    /// Appends an instruction.
    ///
    /// # Errors
    ///
    /// If it would not be read back as it is: it takes over 65,535 words, a literal does not match
    /// its type, or an operand follows an absent one, say. The module is then unchanged.
    #[inline]
    pub fn push(&mut self, op: &Op<'_>) -> Result<(), Error> {
        if self.finds_bound { self.push_and_raise_bound(op) } else { self.encoder.push(op) }
    }

    #[inline]
    fn push_and_raise_bound(&mut self, op: &Op<'_>) -> Result<(), Error> {
        let mut finder = BoundFinder { bound: self.header.bound, in_id: false };
        op.visit(&mut finder)
            .map_err(|kind| Error::from(kind).at::<Words32>(self.encoder.buffer().position()))?;
        self.encoder.push(op)?;
        self.header.bound = finder.bound;
        Ok(())
    }

    /// The module's bytes.
    pub fn finish(self) -> Vec<u8> {
        let mut bytes = self.encoder.into_bytes();
        for (place, word) in bytes.as_chunks_mut().0.iter_mut().zip(self.header.words()) {
            *place = word.to_le_bytes();
        }
        if self.header.big_endian {
            swap_words(&mut bytes);
        }
        bytes
    }
}

struct BoundFinder {
    bound: u32,
    /// Ids are the only fields that have a role.
    in_id: bool,
}

impl OperandVisitor for BoundFinder {
    type Error = ErrorKind;

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), ErrorKind> {
        self.in_id = field.role().is_some();
        value.visit(self)
    }

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), ErrorKind> {
        if let (true, Scalar::Unsigned(value)) = (self.in_id, scalar) {
            let reason = "is an id that no bound lies above";
            let above =
                u32::try_from(value + 1).map_err(|_| ErrorKind::InvalidValue { value, reason })?;
            self.bound = self.bound.max(above);
        }
        Ok(())
    }
}
