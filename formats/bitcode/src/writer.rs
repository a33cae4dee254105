//! Writing typed records, as a new file or as an edit of one.

use opcodec::Str;

use crate::bitstream::{self, Abbrev, Choice, Entry, Values, Wrapper};
use crate::error::invalid;
use crate::records::{Record, StringTableRecord, StrtabRef};
use crate::{BlockKind, Context, Dialect, Error, Item, MAGIC, Reader, patch};

/// Writes typed records, and patches what depends on their positions. The [crate] has an example.
///
/// Value ids are absolute, and are stored as the dialect asks. They are not renumbered: whoever adds
/// or drops a record that defines a value must change the ids of the later ones.
#[derive(Debug, Clone)]
pub struct Writer<'a> {
    stream: bitstream::Writer,
    context: Context,
    /// The stream that is being edited.
    original: &'a [u8],
    wrapper: Option<Wrapper>,
    /// What [`add_string`](Self::add_string) has for the next string table, and where it goes.
    added_strings: Vec<u8>,
    string_table_size: usize,
}

impl<'a> Writer<'a> {
    /// A writer of a new file of LLVM's IR.
    pub fn new(dialect: Dialect) -> Self {
        let mut writer = Self::with_magic(MAGIC, 0);
        writer.set_dialect(dialect);
        writer
    }

    /// A writer for the items of `reader`, with the same magic, wrapper and trailing bytes.
    pub fn editing(reader: &Reader<'a>) -> Self {
        let cursor = reader.cursor();
        let (original, wrapper) = (cursor.stream(), cursor.wrapper());
        Self { original, wrapper, ..Self::with_magic(cursor.magic(), original.len()) }
    }

    fn with_magic(magic: [u8; 4], capacity: usize) -> Self {
        Self {
            stream: bitstream::Writer::with_capacity(magic, capacity),
            context: Context::new(magic),
            original: &[],
            wrapper: None,
            added_strings: Vec::new(),
            string_table_size: 0,
        }
    }

    /// Sets the dialect of the next module. Copying the start of a module sets it too.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.context.set_dialect(dialect);
    }

    /// Puts a wrapper around the file, or takes it away.
    pub fn set_wrapper(&mut self, wrapper: Option<Wrapper>) {
        self.wrapper = wrapper;
    }

    /// The context after what has been written.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Writes an item again. A record is encoded from its typed fields.
    ///
    /// # Errors
    ///
    /// If earlier edits have left it without a meaning: a forward reference to a value that is now
    /// defined, say.
    pub fn copy(&mut self, item: &Item<'_>) -> Result<(), Error> {
        if let Some(record) = &item.record {
            return self.write(record, Some(&item.entry), Choice::Shortest);
        }
        self.stream.copy(&item.entry).map_err(|error| error.named_by(&self.context))?;
        match item.entry {
            Entry::Enter(block) if self.context.enter(block.id) == BlockKind::Module => {
                self.set_dialect(item.context.dialect());
            }
            Entry::End(_) => self.context.leave(),
            _ => {}
        }
        Ok(())
    }

    /// Writes `record` in place of an item, with the item's abbreviation if that still fits.
    ///
    /// # Errors
    ///
    /// As [`push`](Self::push).
    pub fn replace<'r>(
        &mut self,
        item: &Item<'_>,
        record: impl Into<Record<'r>>,
    ) -> Result<(), Error> {
        self.write(&record.into(), Some(&item.entry), Choice::Shortest)
    }

    /// Writes a record, with the shortest abbreviation that fits.
    ///
    /// # Errors
    ///
    /// If it belongs in another block or dialect, or could not be read back. Nothing is written then.
    pub fn push<'r>(&mut self, record: impl Into<Record<'r>>) -> Result<(), Error> {
        self.push_with(record, Choice::Shortest)
    }

    /// As [`push`](Self::push), with a choice of abbreviation.
    ///
    /// # Errors
    ///
    /// Also if the record fits nothing that `choice` allows.
    pub fn push_with<'r>(
        &mut self,
        record: impl Into<Record<'r>>,
        choice: Choice,
    ) -> Result<(), Error> {
        self.write(&record.into(), None, choice)
    }

    /// Opens a block, whose abbreviation ids take `abbrev_width` bits.
    ///
    /// # Errors
    ///
    /// As [`bitstream::Writer::enter`].
    pub fn enter(&mut self, block: BlockKind, abbrev_width: u32) -> Result<(), Error> {
        self.stream
            .enter(block.id(), abbrev_width)
            .map_err(|error| error.named_by(&self.context))?;
        self.context.enter(block.id());
        Ok(())
    }

    /// Closes the innermost open block.
    ///
    /// # Errors
    ///
    /// As [`bitstream::Writer::end`].
    pub fn end(&mut self) -> Result<(), Error> {
        self.stream.end().map_err(|error| error.named_by(&self.context))?;
        self.context.leave();
        Ok(())
    }

    /// Defines an abbreviation, and gives its id.
    ///
    /// # Errors
    ///
    /// As [`bitstream::Writer::define`].
    pub fn define(&mut self, abbrev: &Abbrev) -> Result<u32, Error> {
        self.stream.define(abbrev).map_err(|error| error.named_by(&self.context))
    }

    /// Adds a name to the end of the next string table, which must be written as `table` has it.
    ///
    /// # Errors
    ///
    /// If the table would reach 4 GiB.
    pub fn add_string(&mut self, table: &[u8], name: &[u8]) -> Result<StrtabRef, Error> {
        let offset = table.len() + self.added_strings.len();
        if u32::try_from(offset + name.len()).is_err() {
            return Err(self.error("the string table would reach 4 GiB"));
        }
        self.string_table_size = table.len();
        self.added_strings.extend(name);
        Ok(StrtabRef { offset: offset as u32, size: name.len() as u32 })
    }

    /// The file. Each module that differs from the original gets right lengths, offsets, a right
    /// metadata index and hash, and the symtab blob is dropped. The others keep what they had.
    ///
    /// # Errors
    ///
    /// If a block is open, or an offset is for a block that is not there.
    pub fn finish(self) -> Result<Vec<u8>, Error> {
        let original = self.original;
        self.finish_with(|stream| patch::after_edit(original, stream))
    }

    /// The file with every record as it was given, and nothing patched but the lengths of blocks.
    ///
    /// # Errors
    ///
    /// If a block is open.
    pub fn finish_verbatim(self) -> Result<Vec<u8>, Error> {
        self.finish_with(Ok)
    }

    fn finish_with(
        self,
        patch: impl FnOnce(Vec<u8>) -> Result<Vec<u8>, Error>,
    ) -> Result<Vec<u8>, Error> {
        if !self.added_strings.is_empty() {
            return Err(self.error("names were added, but no string table follows"));
        }
        let mut stream = self.stream.finish().map_err(|error| error.named_by(&self.context))?;
        stream.extend(trailing_bytes(self.original, &stream)?);
        let stream = patch(stream)?;
        match self.wrapper {
            Some(wrapper) => wrapper.wrap(&stream),
            None => Ok(stream),
        }
    }

    fn error(&self, reason: &'static str) -> Error {
        self.stream.error(invalid(reason)).named_by(&self.context)
    }

    fn write(
        &mut self,
        record: &Record<'_>,
        model: Option<&Entry<'_>>,
        choice: Choice,
    ) -> Result<(), Error> {
        match record {
            Record::StringTable(StringTableRecord::Blob { text })
                if !self.added_strings.is_empty() =>
            {
                if text.as_bytes().len() != self.string_table_size {
                    return Err(self.error("this is not the string table that names were added to"));
                }
                let joined = [text.as_bytes(), &self.added_strings].concat();
                self.encode(
                    &StringTableRecord::Blob { text: Str::new(&joined) }.into(),
                    model,
                    choice,
                )?;
                self.added_strings.clear();
                Ok(())
            }
            _ => self.encode(record, model, choice),
        }
    }

    fn encode(
        &mut self,
        record: &Record<'_>,
        model: Option<&Entry<'_>>,
        choice: Choice,
    ) -> Result<(), Error> {
        let write = |stream: &mut bitstream::Writer, values: Values<'_>| match model {
            Some(Entry::Record(model)) => stream.write_like(values, model),
            _ => stream.write(values.code, values.operands, values.blob, choice).map(drop),
        };
        let written = record.encode(&mut self.stream, &mut self.context, write);
        written.map_err(|error| error.named_by(&self.context))
    }
}

/// The bytes after the last block of `original`.
fn trailing_bytes<'a>(original: &'a [u8], written: &[u8]) -> Result<&'a [u8], Error> {
    if original == written || original.is_empty() {
        return Ok(&[]);
    }
    let mut cursor = bitstream::Cursor::new(original)?;
    while cursor.next()?.is_some() {}
    Ok(cursor.rest())
}
