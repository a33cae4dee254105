//! What `#[op(magic = ...)]` implements.

use alloc::vec::Vec;

use super::FileError;
use crate::builder::bodies::{Conversion, make_file};
use crate::builder::stale::check_side_tables;
use crate::error::{Error, ErrorKind};
use crate::reflect::{Recorder, Value};
use crate::stream::{Buffer, Reader, Stored, Stream, Writer, trail};

/// A whole file. A struct with `#[derive(Operand)]` and `#[op(magic = ...)]` is one.
///
/// ```
/// use opcodec::{Body, Bytes, File, Instruction, Operand, Version};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes, context = Version)]
/// enum Op { #[op(versions = 2..)] Yield, Halt }
///
/// #[derive(Operand)]
/// #[op(magic = b"VM")]
/// struct Program<'a> {
///     #[op(file_version = 1..=2)]
///     version: u8,
///     #[op(size = u8)]
///     code: Body<'a, Op, Version>,
/// }
///
/// let mut program = Program::from_bytes(b"VM\x01\x01\x00")?;
/// program.version = 2;
/// assert_eq!(program.to_bytes()?, b"VM\x02\x01\x01");
///
/// let error = Program::from_bytes(b"VM\x03").err().unwrap();
/// assert_eq!(
///     error.to_string(),
///     "at byte 0x2: in version: the file has version 3, and the newest that is known is 2",
/// );
/// # Ok::<(), opcodec::FileError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a file",
    note = "give the struct `#[derive(Operand)]` and `#[op(magic = b\"...\")]`"
)]
pub trait File: Value {
    /// The units that it is made of: bytes, unless its `stream` says otherwise.
    type Stream: Stream;
    /// The same type, borrowing from input of the lifetime `'x`.
    type Of<'x>: File<Stream = Self::Stream>;

    /// The bytes that it starts with.
    const MAGIC: &'static [u8];

    /// Decodes all of a file but its bodies.
    ///
    /// # Errors
    ///
    /// If it has another magic or an unknown version, does not decode, or goes on after its end.
    fn from_bytes(bytes: &[u8]) -> Result<Self::Of<'_>, FileError> {
        Self::from_reader(Reader::new(bytes))
    }

    /// As [`from_bytes`](Self::from_bytes), from a reader that can be [strict](Reader::strict).
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Self::from_bytes).
    fn from_reader(mut reader: Reader<'_, Self::Stream>) -> Result<Self::Of<'_>, FileError> {
        let decoded = trail::follow(|| Self::__decode(&mut reader));
        let located = |error, path: &str| {
            FileError::new(reader.place_unplaced(error, reader.position()), path)
        };
        let file = decoded.map_err(|(error, path)| located(error, &path))?;
        if !reader.peek_bytes().is_empty() {
            return Err(located(Error::invalid("the file goes on after its end"), ""));
        }
        Ok(file)
    }

    /// Encodes the file. A body that is for another context, such as another version, is encoded anew,
    /// and its branches and side tables follow their instructions.
    ///
    /// # Errors
    ///
    /// If decoding could not give the file back: a value does not fit, say, or its version lacks it.
    /// Or if a side table has not [followed](crate::Edited::follow) the edit of its body.
    fn to_bytes(&self) -> Result<Vec<u8>, FileError> {
        check_side_tables(self)?;
        match self.__as_it_is() {
            Err(error) if error.kind() == ErrorKind::OtherContext => {
                let mut recorder = Recorder::keeping_places();
                recorder.record(self);
                make_file::<Self>(&recorder.bytes, &mut Conversion)
            }
            encoded => encoded,
        }
    }

    /// The listing of a file. A [`Listing`](crate::text::Listing) has options.
    ///
    /// # Errors
    ///
    /// As [`Listing::write_file`](crate::text::Listing::write_file).
    #[cfg(feature = "text")]
    fn disassemble(bytes: &[u8]) -> Result<alloc::string::String, FileError> {
        let mut text = alloc::string::String::new();
        crate::text::Listing::new().write_file::<Self>(bytes, &mut (), &mut text).and(Ok(text))
    }

    /// The file that a listing stands for.
    ///
    /// # Errors
    ///
    /// The mistakes in the text, each with its line and column.
    #[cfg(feature = "text")]
    fn assemble(text: impl AsRef<[u8]>) -> Result<Vec<u8>, crate::text::Diagnostics> {
        crate::text::assemble_file::<Self>(text.as_ref(), &mut ()).map(|assembled| assembled.bytes)
    }

    /// Checks every body as a [`Verifier`](crate::verify::Verifier) does, and every index into a table.
    ///
    /// # Errors
    ///
    /// What is wrong.
    #[cfg(feature = "verify")]
    fn verify(&self) -> Result<(), crate::verify::Problems> {
        crate::tools::verify::file(self)
    }

    /// Does what the process's arguments say, as the command `name`. See
    /// [`WholeFile`](crate::command::WholeFile).
    #[cfg(feature = "command")]
    fn main(name: &'static str) -> std::process::ExitCode {
        crate::command::WholeFile::<Self>::new(name).main()
    }

    /// Encodes the file with its bodies copied.
    #[doc(hidden)]
    fn __as_it_is(&self) -> Result<Vec<u8>, FileError> {
        let mut buffer = Buffer::new();
        let encoded = trail::follow(|| buffer.append(|writer| self.__encode(writer)));
        encoded.map_err(|(error, path)| FileError::new(error.without_position(), &path))?;
        Ok(buffer.into_bytes())
    }

    #[doc(hidden)]
    fn __decode<'x>(reader: &mut Reader<'x, Self::Stream>) -> Result<Self::Of<'x>, Error>;

    #[doc(hidden)]
    fn __encode(&self, writer: &mut Writer<'_, Self::Stream>) -> Result<(), Error>;

    #[doc(hidden)]
    fn __rebuild_file<'x>(stored: &mut Stored<'x>) -> Option<Self::Of<'x>>;
}
