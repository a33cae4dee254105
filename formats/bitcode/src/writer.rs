//! Writing typed records, as a new file or as an edit of one.

use std::collections::BTreeSet;

use opcodec::Str;

use crate::bitstream::{self, Abbrev, Choice, Cursor, Entry, Values, Wrapper};
use crate::error::invalid;
use crate::patch::{self, Outline};
use crate::positions::{Origins, refuse_stale};
use crate::records::{Record, StringTableRecord, StrtabRef};
use crate::{BlockKind, Context, Dialect, Error, Item, MAGIC, Note, Patched, Reader};

/// Writes typed records, and patches what depends on their positions. The [crate] has an example.
///
/// Value ids are absolute, and are stored as the dialect asks. Ids are positions, and the writer
/// does not renumber them: [`finish`](Self::finish) refuses an edit that moves what a copied or
/// replaced record still refers to by its old number.
#[derive(Debug, Clone)]
pub struct Writer<'a> {
    stream: bitstream::Writer,
    context: Context,
    /// The file that is being edited.
    file: &'a [u8],
    source: Source<'a>,
    /// The streams of a joined file that are written already.
    earlier: Vec<(bitstream::Writer, Source<'a>)>,
    /// What [`set_wrapper`](Self::set_wrapper) was given.
    wrapper: Option<Option<Wrapper>>,
    /// What [`add_string`](Self::add_string) has for the next string table, and where it goes.
    added_strings: Vec<u8>,
    string_table_size: usize,
}

/// The original of a stream that is being edited. It is empty for a new file.
#[derive(Debug, Clone, Default)]
struct Source<'a> {
    stream: &'a [u8],
    wrapper: Option<Wrapper>,
    origins: Origins,
}

impl<'a> Source<'a> {
    fn of(cursor: &Cursor<'a>) -> Self {
        Self { stream: cursor.stream(), wrapper: cursor.wrapper(), origins: Origins::default() }
    }

    /// The stream that was `written` from this one, with its trailing bytes. It is checked and
    /// patched if there is a place for `notes`.
    fn complete(
        &self,
        mut written: Vec<u8>,
        notes: Option<&mut BTreeSet<Note>>,
    ) -> Result<Vec<u8>, Error> {
        if written == self.stream {
            return Ok(written);
        }
        let has_blocks = written.len() > MAGIC.len();
        let original = (!self.stream.is_empty()).then(|| Outline::of(self.stream)).transpose()?;
        written.extend(original.as_ref().map_or(&[][..], |outline| outline.trailing));
        let Some(notes) = notes.filter(|_| has_blocks) else { return Ok(written) };
        if original.is_some() && !self.stream.starts_with(&written) {
            refuse_stale(self.stream, &written, &self.origins)?;
        }
        patch::after_edit(original.as_ref(), written, notes)
    }
}

impl<'a> Writer<'a> {
    /// A writer of a new file of LLVM's IR.
    pub fn new(dialect: Dialect) -> Self {
        let mut writer = Self::with_source(MAGIC, &[], Source::default());
        writer.set_dialect(dialect);
        writer
    }

    /// A writer for the items of `reader`, with the same magic, wrappers and trailing bytes.
    pub fn editing(reader: &Reader<'a>) -> Self {
        let cursor = reader.cursor();
        Self::with_source(cursor.magic(), cursor.file, Source::of(cursor))
    }

    fn with_source(magic: [u8; 4], file: &'a [u8], source: Source<'a>) -> Self {
        Self {
            stream: bitstream::Writer::with_capacity(magic, source.stream.len()),
            context: Context::new(magic),
            file,
            source,
            earlier: Vec::new(),
            wrapper: None,
            added_strings: Vec::new(),
            string_table_size: 0,
        }
    }

    /// Sets the dialect of the next module. Copying the start of a module sets it too.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.context.set_dialect(dialect);
    }

    /// Puts a wrapper around each stream of the file, or takes it away.
    pub fn set_wrapper(&mut self, wrapper: Option<Wrapper>) {
        self.wrapper = Some(wrapper);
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
        self.note_origin(&item.entry)?;
        if let Some(record) = &item.record {
            let written = if item.narrowed.is_some() {
                let copy = |stream: &mut bitstream::Writer, _: Values<'_>| stream.copy(&item.entry);
                let written = record.encode(item.tail, &mut self.stream, &mut self.context, copy);
                written.map_err(|error| error.named_by(&self.context))
            } else {
                self.write(record, item.tail, Some(&item.entry), Choice::Shortest)
            };
            return written.map_err(|error| self.blame_moved_values(error));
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
    /// The item's [`tail`](Item::tail) follows it, unless it is another variant.
    ///
    /// # Errors
    ///
    /// As [`push`](Self::push).
    pub fn replace<'r>(
        &mut self,
        item: &Item<'_>,
        record: impl Into<Record<'r>>,
    ) -> Result<(), Error> {
        self.note_origin(&item.entry)?;
        let record = record.into();
        let is_same_variant = |old: Record<'_>| {
            old.variant().zip(record.variant()).is_some_and(|(old, new)| old.name == new.name)
        };
        let keeps_tail = !item.tail.is_empty() && item.record.is_some_and(is_same_variant);
        self.write(
            &record,
            if keeps_tail { item.tail } else { &[] },
            Some(&item.entry),
            Choice::Shortest,
        )
    }

    /// Writes a record, with the shortest abbreviation that fits. Its ids are those of the new file.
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
        self.source.origins.note(self.stream.bit_position(), None);
        self.write(&record.into(), &[], None, choice)
    }

    /// Opens a block, whose abbreviation ids take `abbrev_width` bits.
    ///
    /// # Errors
    ///
    /// As [`bitstream::Writer::enter`].
    pub fn enter(&mut self, block: BlockKind, abbrev_width: u32) -> Result<(), Error> {
        self.source.origins.note(self.stream.bit_position(), None);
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
        self.source.origins.note(self.stream.bit_position(), None);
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
    /// metadata index and hash, and the symtab blob and a stale summary are dropped. The others keep
    /// what they had.
    ///
    /// # Errors
    ///
    /// If a block is open, an offset is for a block that is not there, or the edit has left a
    /// reference or a count stale.
    pub fn finish(self) -> Result<Vec<u8>, Error> {
        self.finish_with_notes().map(|patched| patched.bytes)
    }

    /// As [`finish`](Self::finish), and tells what it has dropped or renewed.
    ///
    /// # Errors
    ///
    /// As [`finish`](Self::finish).
    pub fn finish_with_notes(self) -> Result<Patched, Error> {
        let (mut notes, original) = (BTreeSet::new(), self.file);
        let bytes = self.join(Some(&mut notes))?;
        Ok(Patched { is_edited: bytes != original, bytes, notes })
    }

    /// The file with every record as it was given. Nothing is checked, and nothing is patched but
    /// the lengths of blocks.
    ///
    /// # Errors
    ///
    /// If a block is open.
    pub fn finish_verbatim(self) -> Result<Vec<u8>, Error> {
        self.join(None)
    }

    fn join(self, mut notes: Option<&mut BTreeSet<Note>>) -> Result<Vec<u8>, Error> {
        self.require_string_table()?;
        let mut file = Vec::new();
        for (stream, source) in self.earlier.into_iter().chain([(self.stream, self.source)]) {
            let written = stream.finish().map_err(|error| error.named_by(&self.context))?;
            let mut stream = source.complete(written, notes.as_deref_mut())?;
            if let Some(wrapper) = self.wrapper.as_ref().unwrap_or(&source.wrapper) {
                stream = wrapper.wrap(&stream)?;
            }
            if file.is_empty() { file = stream } else { file.extend(stream) }
        }
        Ok(file)
    }

    fn require_string_table(&self) -> Result<(), Error> {
        if self.added_strings.is_empty() {
            return Ok(());
        }
        Err(self.error("names were added, but no string table follows"))
    }

    /// Notes that what is written next stands for `entry`.
    #[inline]
    fn note_origin(&mut self, entry: &Entry<'_>) -> Result<(), Error> {
        let from = entry.cursor();
        let is_ours = std::ptr::eq(from.stream(), self.source.stream) || self.follow(from)?;
        self.source.origins.note(self.stream.bit_position(), is_ours.then(|| entry.bits().start));
        Ok(())
    }

    /// Starts a new stream, if the entries now come `from` another of the file's streams.
    #[cold]
    fn follow(&mut self, from: &Cursor<'_>) -> Result<bool, Error> {
        let is_in_file = self.file.as_ptr_range().contains(&from.stream().as_ptr());
        if !is_in_file || self.context.block().is_some() || from.stream_start() >= self.file.len() {
            return Ok(false);
        }
        self.require_string_table()?;
        let cursor = Cursor::starting_at(self.file, from.stream_start())?;
        let stream = std::mem::replace(&mut self.stream, bitstream::Writer::new(cursor.magic()));
        let source = std::mem::replace(&mut self.source, Source::of(&cursor));
        // A stream that has lost all its blocks goes, with its magic.
        if stream.as_bytes().len() > MAGIC.len() {
            self.earlier.push((stream, source));
        }
        Ok(true)
    }

    /// A copied instruction fails to encode only if the edit has changed the values that it uses.
    #[cold]
    fn blame_moved_values(&self, error: Error) -> Error {
        if error.cause().operand().is_none() || self.context.block() != Some(BlockKind::Function) {
            return error;
        }
        let reason = "the edit has moved or changed a value that this record refers to; replace \
                      this record too, or edit the listing, which renumbers";
        self.error(reason).in_record(error.code())
    }

    fn error(&self, reason: &'static str) -> Error {
        self.stream.error(invalid(reason)).named_by(&self.context)
    }

    fn write(
        &mut self,
        record: &Record<'_>,
        tail: &[u64],
        model: Option<&Entry<'_>>,
        choice: Choice,
    ) -> Result<(), Error> {
        if let Record::StringTable(StringTableRecord::Blob { text }) = record
            && !self.added_strings.is_empty()
        {
            if text.as_bytes().len() != self.string_table_size {
                return Err(self.error("this is not the string table that names were added to"));
            }
            let added = std::mem::take(&mut self.added_strings);
            let joined = [text.as_bytes(), &added].concat();
            let table = StringTableRecord::Blob { text: Str::new(&joined) }.into();
            return self
                .write(&table, tail, model, choice)
                .inspect_err(|_| self.added_strings = added);
        }
        let write = |stream: &mut bitstream::Writer, values: Values<'_>| match model {
            Some(Entry::Record(model)) => stream.write_like(values, model),
            _ => stream.write(values.code, values.operands, values.blob, choice).map(drop),
        };
        let written = record.encode(tail, &mut self.stream, &mut self.context, write);
        written.map_err(|error| error.named_by(&self.context))
    }
}
