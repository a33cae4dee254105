//! The file of a program: a magic, a version, and then [`Parts`] as its derive lays it out.

use opcodec::{Buffer, Bytes, Operand, Reader};

use super::{Parts, Program};
use crate::error::{Error, Result, ensure};

const FILE_VERSION: u64 = 1;

impl Program {
    /// The bytes that the file of a program starts with.
    pub const MAGIC: [u8; 4] = *b"\x89PDL";

    /// Loads a file, and verifies it as [`Program::new`] does.
    ///
    /// # Errors
    ///
    /// If it is no program, is of a later version, or does not verify.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.starts_with(&Self::MAGIC), "at byte 0x0: this is no compiled PDL program");
        let mut reader = Reader::new(bytes);
        let parts = read(&mut reader);
        let place = format_args!("at byte {:#x}", reader.position());
        Self::new(parts.map_err(|error| error.within(place))?)
    }

    /// The program as a file.
    ///
    /// # Errors
    ///
    /// If a text or the code is longer than 4 GiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut buffer = Buffer::<Bytes>::new();
        buffer.append(|writer| {
            writer.write_bytes(&Self::MAGIC);
            writer.write(FILE_VERSION, 16)?;
            self.parts.encode(writer, &())
        })?;
        Ok(buffer.into_bytes())
    }
}

fn read(reader: &mut Reader<'_, Bytes>) -> Result<Parts, Error> {
    reader.skip(Program::MAGIC.len() as u64)?;
    let version = reader.read(16)?;
    ensure!(
        version == FILE_VERSION,
        "the file has version {version}, and only {FILE_VERSION} is known"
    );
    let parts = Parts::decode(reader, &())?;
    ensure!(reader.is_empty(), "the file goes on after the program's end");
    Ok(parts)
}
