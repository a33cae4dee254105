//! Reading a file as typed records.

use opcodec::ErrorKind;

use crate::bitstream::{self, Cursor, Entry};
use crate::records::Record;
use crate::{BlockKind, Context, Dialect, Error};

/// Reads a bitstream lazily, and decodes the records of LLVM's IR. The [crate] has an example.
///
/// It holds the context and one record, and allocates only when one of them grows.
#[derive(Debug, Clone)]
pub struct Reader<'a> {
    cursor: Cursor<'a>,
    context: Context,
    strict: bool,
}

/// One entry of the stream, with its meaning. It borrows from the [`Reader`] until the next.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Item<'r> {
    /// The entry as the container has it.
    pub entry: Entry<'r>,
    /// The typed record, if the entry is a record.
    pub record: Option<Record<'r>>,
    /// The context after this entry.
    pub context: &'r Context,
}

/// A function's body that a [`Reader`] can [`revisit`](Reader::revisit).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SkippedBody {
    enter_bit: u64,
    index: usize,
}

impl<'a> Reader<'a> {
    /// A reader at the start of `file`, which can have a wrapper and any magic.
    ///
    /// # Errors
    ///
    /// As [`Cursor::new`].
    pub fn new(file: &'a [u8]) -> Result<Self, Error> {
        let cursor = Cursor::new(file)?;
        Ok(Self { context: Context::new(cursor.magic()), cursor, strict: false })
    }

    /// The same reader, but refusing unknown blocks, codes, enumerants, flags and tails in the IR.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { strict: self.cursor.magic() == crate::MAGIC, ..self }
    }

    /// The container's cursor, for the magic, the wrapper and the bytes after the last block.
    pub fn cursor(&self) -> &Cursor<'a> {
        &self.cursor
    }

    /// The context after the last item.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The next item, or `None` after the last block.
    ///
    /// # Errors
    ///
    /// As [`Cursor::next`], or if a record with a known code cannot hold that record.
    #[inline(always)]
    #[allow(clippy::should_implement_trait, reason = "an `Iterator` cannot lend")]
    pub fn next(&mut self) -> Result<Option<Item<'_>>, Error> {
        self.with_next(|item| *item)
    }

    /// Lends the next item to `take`, and gives its result. An item is large, so this is much faster
    /// than [`next`](Self::next), which copies it.
    ///
    /// ```
    /// # let file = opcodec_bitcode::text::assemble(b"bitcode 1 magic \"DEMO\"\nblock 8 width 3 {\nraw 1 []\n}")?;
    /// let (mut reader, mut records) = (opcodec_bitcode::Reader::new(&file)?, 0);
    /// while let Some(is_record) = reader.with_next(|item| item.record.is_some())? {
    ///     records += u32::from(is_record);
    /// }
    /// assert_eq!(records, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`next`](Self::next).
    #[inline(always)]
    pub fn with_next<'r, T>(
        &'r mut self,
        take: impl FnOnce(&Item<'r>) -> T,
    ) -> Result<Option<T>, Error> {
        let context = &mut self.context;
        let entry = match self.cursor.next() {
            Ok(Some(entry)) => entry,
            Ok(None) => return Ok(None),
            Err(error) => return Err(error.named_by(context)),
        };
        let mut reading = Reading { strict: self.strict, failure: None };
        let mut item = Item { entry, record: None, context: &UNSET };
        reading.interpret(&item.entry, context, &mut item.record);
        item.context = context;
        match reading.failure {
            Some(error) => Err(error),
            None => Ok(Some(take(&item))),
        }
    }

    /// Leaves the innermost open block by its stated length. No item comes for its end.
    ///
    /// Instructions cannot be typed without the types and constants that come before them.
    ///
    /// # Errors
    ///
    /// As [`Cursor::skip_block`].
    pub fn skip_block(&mut self) -> Result<(), Error> {
        self.cursor.skip_block().map_err(|error| error.named_by(&self.context))?;
        self.context.skip();
        Ok(())
    }

    /// Skips the function's body that has just been entered, and tells where it is. `enter_bit`
    /// is the first of that entry's [`bits`](Entry::bits).
    ///
    /// # Errors
    ///
    /// As [`skip_block`](Self::skip_block).
    pub fn skip_body(&mut self, enter_bit: u64) -> Result<SkippedBody, Error> {
        let index = self.context.bodies_entered.saturating_sub(1);
        self.skip_block().map(|()| SkippedBody { enter_bit, index })
    }

    /// Goes to a skipped body of the open module, so that the next item enters it.
    pub fn revisit(&mut self, body: SkippedBody) {
        while self.context.block().is_some_and(|block| block != BlockKind::Module) {
            self.context.leave();
        }
        self.context.bodies_entered = body.index;
        self.cursor.seek_in_outermost(body.enter_bit);
    }

    /// The string table of the module that is open or comes next. It is empty if there is none.
    ///
    /// The table follows the module, so this looks ahead, and skips blocks by their lengths.
    ///
    /// # Errors
    ///
    /// If the rest of the stream is damaged.
    pub fn string_table(&self) -> Result<&'a [u8], Error> {
        let mut cursor = self.cursor.fork();
        while cursor.depth() > 0 {
            cursor.skip_block()?;
        }
        while let Some(entry) = cursor.next()? {
            match entry {
                Entry::Enter(block) if block.id != BlockKind::StringTable.id() => {
                    cursor.skip_block()?
                }
                Entry::Record(record) if let Some(bytes) = record.string_table_range() => {
                    return Ok(&cursor.stream()[bytes]);
                }
                _ => {}
            }
        }
        Ok(&[])
    }
}

/// What an item's context is until its record has changed the real one.
static UNSET: Context = Context::new(crate::MAGIC);

/// The meaning of one entry is found in place, as a record is too large to return cheaply.
pub(crate) struct Reading {
    pub(crate) strict: bool,
    failure: Option<Error>,
}

impl Reading {
    #[inline(always)]
    fn interpret<'r>(
        &mut self,
        entry: &Entry<'r>,
        cx: &mut Context,
        record: &mut Option<Record<'r>>,
    ) {
        match entry {
            Entry::Record(raw) => Record::decode(raw, cx, self, record),
            Entry::Enter(block) => self.enter(block.id, entry, cx),
            Entry::End(_) => cx.leave(),
            Entry::Define(_) => {}
        }
    }

    fn enter(&mut self, id: u32, entry: &Entry<'_>, cx: &mut Context) {
        match cx.enter(id) {
            BlockKind::Module => cx.set_dialect(Dialect::detect(entry.ahead())),
            BlockKind::Other(id) if self.strict => {
                let cause = ErrorKind::UnknownValue { of: "block", value: id.into() };
                self.failure = Some(entry.error(cause.into()).named_by(cx));
            }
            _ => {}
        }
    }

    /// Only a raw record can keep an unexpected blob, or an operand that LLVM would cut to size.
    #[cold]
    pub(crate) fn keep_raw(
        &mut self,
        raw: &bitstream::Record<'_>,
        cause: opcodec::Error,
        cx: &mut Context,
    ) {
        let is_too_wide = matches!(cause.kind(), ErrorKind::TooWide { .. });
        if (cause.kind().is_unknown() || is_too_wide) && !self.strict {
            cx.pass_untyped(raw.code());
        } else {
            self.failure = Some(Entry::Record(*raw).error(cause).within_record().named_by(cx));
        }
    }
}
