//! Reading a file as typed records.

use opcodec::{ErrorKind, Instruction};

use crate::bitstream::{self, BLOCKINFO, Cursor, Entry, RecordFormat, Words, reader_of};
use crate::narrow::narrow;
use crate::records::{FunctionRecord, LongCalls, RawRecord, Record, mark_sorts};
use crate::{BlockKind, Context, Dialect, Error};

/// Reads a bitstream lazily, and decodes the records of LLVM's IR. The [crate] has an example.
///
/// It holds the context and one record, and allocates only when one of them grows.
#[derive(Debug, Clone)]
pub struct Reader<'a> {
    cursor: Cursor<'a>,
    reading: Reading,
}

/// The state for turning entries into items.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reading {
    pub(crate) context: Context,
    strictness: Strictness,
    /// Room for a record whose operands are narrowed.
    narrowed: Vec<u64>,
    /// Room for a call whose arguments are marked with their sorts.
    marked: Vec<u64>,
}

/// What a reader does with what it does not know.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Strictness {
    /// It is carried through.
    #[default]
    Lenient,
    /// It is refused, unless LLVM has a default for it.
    AsLlvm,
    /// It is refused.
    Strict,
}

impl Strictness {
    pub(crate) fn reader(self, words: &[u64]) -> opcodec::Reader<'_, Words> {
        let reader = reader_of(words);
        if self == Self::Lenient { reader.leaving_tail() } else { reader.strict() }
    }
}

/// One entry of the stream, with its meaning. It borrows from the [`Reader`] until the next.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Item<'r> {
    /// The entry as the container has it.
    pub entry: Entry<'r>,
    /// The typed record, if the entry is a record.
    pub record: Option<Record<'r>>,
    /// The record's operands after its last known field, which a newer LLVM may have added.
    /// [`Writer::copy`](crate::Writer::copy) and [`replace`](crate::Writer::replace) keep them.
    pub tail: &'r [u64],
    /// The context after this entry.
    pub context: &'r Context,
    /// The code and operands that `record` was decoded from, if they are not the entry's.
    pub(crate) narrowed: Option<&'r Vec<u64>>,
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
        Cursor::new(file).map(Self::on)
    }

    /// A reader of the first stream of `file` alone.
    pub(crate) fn of_stream(file: &'a [u8]) -> Result<Self, Error> {
        Cursor::of_stream(file).map(Self::on)
    }

    fn on(cursor: Cursor<'a>) -> Self {
        let reading = Reading { context: Context::new(cursor.magic()), ..Reading::default() };
        Self { cursor, reading }
    }

    /// The same reader, but refusing unknown blocks, codes, enumerants, flags and tails in the IR,
    /// and more stray bytes after it than LLVM ignores.
    #[must_use]
    pub fn strict(self) -> Self {
        self.with_strictness(Strictness::Strict)
    }

    /// As [`strict`](Self::strict), but where LLVM has a default for an unknown enumerant or ignores
    /// an unknown flag, so does this reader.
    ///
    /// ```
    /// use opcodec_bitcode::Reader;
    /// use opcodec_bitcode::records::{Linkage, ModuleRecord, Record};
    ///
    /// let file = opcodec_bitcode::text::assemble(br#"bitcode 2 magic b"BC\xc0\xde"
    ///     block Module width 3 dialect "3.0" {
    ///       raw 7 [0, 0, 0, 99]
    ///     }"#)?;
    /// let mut reader = Reader::new(&file)?.with_llvm_defaults();
    /// reader.next()?;
    /// let Some(Record::Module(variable)) = reader.next()?.unwrap().record else { panic!() };
    /// assert!(matches!(variable, ModuleRecord::Variable { linkage: Linkage::External, .. }));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_llvm_defaults(self) -> Self {
        self.with_strictness(Strictness::AsLlvm)
    }

    fn with_strictness(mut self, strictness: Strictness) -> Self {
        if self.cursor.magic() == crate::MAGIC {
            (self.reading.strictness, self.cursor.refuses_stray_bytes) = (strictness, true);
        }
        self
    }

    /// The container's cursor, for the magic, the wrapper and the bytes after the last block.
    pub fn cursor(&self) -> &Cursor<'a> {
        &self.cursor
    }

    /// The context after the last item.
    pub fn context(&self) -> &Context {
        &self.reading.context
    }

    /// The next item, or `None` after the last block.
    ///
    /// # Errors
    ///
    /// As [`Cursor::next`], or if a record with a known code cannot hold that record.
    #[inline(never)]
    #[allow(clippy::should_implement_trait, reason = "an `Iterator` cannot lend")]
    pub fn next(&mut self) -> Result<Option<Item<'_>>, Error> {
        let Some(abbrev_id) = self.cursor.unpack_quickly() else {
            return self.next_with_all_checks();
        };
        let raw = self.cursor.usual_record(abbrev_id);
        if matches!(self.reading.context.block(), Some(BlockKind::Function)) {
            return self.reading.decode_by(FunctionRecord::decode_from, raw);
        }
        Record::decode(raw, &mut self.reading)
    }

    #[inline(never)]
    fn next_with_all_checks(&mut self) -> Result<Option<Item<'_>>, Error> {
        match self.cursor.next_with_all_checks() {
            Ok(Some(Entry::Record(raw))) => Record::decode(raw, &mut self.reading),
            Ok(Some(entry)) => self.reading.structure(entry),
            Ok(None) => Ok(None),
            Err(error) => Err(error.named_by(&self.reading.context)),
        }
    }

    /// Lends the next item to `take`, and gives its result.
    ///
    /// Matching on what [`next`](Self::next) gives is as fast. But where the item goes to another
    /// function by reference, the compiler copies it twice for `next()?`, and this spares that.
    ///
    /// ```
    /// # let file = opcodec_bitcode::text::assemble(b"bitcode 2 magic \"DEMO\"\nblock 8 width 3 {\nraw 1 []\n}")?;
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
        match self.next() {
            Ok(Some(ref item)) => Ok(Some(take(item))),
            Ok(None) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Decodes all that is left, and gives the number of records outside BLOCKINFO. It builds no
    /// items for instructions, and so is faster than a loop over [`next`](Self::next).
    ///
    /// ```
    /// # let file = opcodec_bitcode::text::assemble(b"bitcode 2 magic \"DEMO\"\nblock 8 width 3 {\nraw 1 []\n}")?;
    /// assert_eq!(opcodec_bitcode::Reader::new(&file)?.check()?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`next`](Self::next).
    pub fn check(&mut self) -> Result<u64, Error> {
        let mut records = 0;
        loop {
            let is_in_function = self.reading.context.block() == Some(BlockKind::Function);
            while let Some(abbrev_id) = self.cursor.unpack_quickly() {
                records += 1;
                let raw = self.cursor.usual_record(abbrev_id);
                let (mut words, cx) = (reader_of(raw.words()).strict(), &mut self.reading.context);
                if !is_in_function || FunctionRecord::decode_from(&mut words, cx).is_err() {
                    Record::decode(raw, &mut self.reading).map(drop)?;
                }
            }
            match self.next_with_all_checks().map(|item| item.map(|item| item.entry))? {
                Some(Entry::Record(raw)) => records += u64::from(raw.block_id() != BLOCKINFO),
                Some(_) => {}
                None => return Ok(records),
            }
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
        self.cursor.skip_block().map_err(|error| error.named_by(&self.reading.context))?;
        self.reading.context.skip();
        Ok(())
    }

    /// Skips the function's body that has just been entered, and tells where it is. `enter_bit`
    /// is the first of that entry's [`bits`](Entry::bits).
    ///
    /// # Errors
    ///
    /// As [`skip_block`](Self::skip_block).
    pub fn skip_body(&mut self, enter_bit: u64) -> Result<SkippedBody, Error> {
        let index = self.reading.context.bodies_entered.saturating_sub(1);
        self.skip_block().map(|()| SkippedBody { enter_bit, index })
    }

    /// Goes to a skipped body of the open module, so that the next item enters it.
    pub fn revisit(&mut self, body: SkippedBody) {
        while self.reading.context.block().is_some_and(|block| block != BlockKind::Module) {
            self.reading.context.leave();
        }
        self.reading.context.bodies_entered = body.index;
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
        // A module's table is in the module's own stream.
        let mut cursor =
            self.cursor.fork(self.reading.context.path().next() != Some(BlockKind::Module));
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

impl<'r> Item<'r> {
    #[inline(always)]
    fn of(entry: Entry<'r>, record: Option<Record<'r>>, context: &'r Context) -> Self {
        Self { entry, record, tail: &[], context, narrowed: None }
    }

    pub(crate) fn raw(raw: bitstream::Record<'r>, context: &'r Context) -> Self {
        let record = RawRecord { code: raw.code(), operands: raw.operands(), blob: raw.blob() };
        Self::of(Entry::Record(raw), Some(record.into()), context)
    }
}

/// An item is large, so each method gives the whole result of [`Reader::next`], which is then
/// built in place.
impl Reading {
    #[inline]
    fn structure<'r>(&'r mut self, entry: Entry<'r>) -> Result<Option<Item<'r>>, Error> {
        match entry {
            Entry::Enter(block) => match self.context.enter(block.id) {
                BlockKind::Module => {
                    self.context.set_dialect(Dialect::detect(entry.cursor().fork(false)))
                }
                BlockKind::Other(id) if self.strictness != Strictness::Lenient => {
                    let cause = ErrorKind::UnknownValue { of: "block", value: id.into() };
                    return Err(entry.error(cause.into()).named_by(&self.context));
                }
                _ => {}
            },
            Entry::End(_) => self.context.leave(),
            _ => {}
        }
        Ok(Some(Item::of(entry, None, &self.context)))
    }

    #[inline(never)]
    pub(crate) fn decode<'r, R: BlockRecord<'r>>(
        &'r mut self,
        raw: bitstream::Record<'r>,
    ) -> Result<Option<Item<'r>>, Error> {
        /// Out of line, each variant is written to memory. Inlined, all would be merged in registers.
        #[inline(never)]
        fn decode_from<'r, R: BlockRecord<'r>>(
            reader: &mut opcodec::Reader<'r, Words>,
            cx: &mut Context,
        ) -> Result<R, opcodec::Error> {
            R::decode_from(&mut reader.strict(), cx)
        }
        self.decode_by(decode_from::<R>, raw)
    }

    /// Most records hold nothing unknown. A strict reader takes those, and changes nothing for the
    /// others, which can then be decoded again.
    #[inline(always)]
    fn decode_by<'r, R: BlockRecord<'r>>(
        &'r mut self,
        decode: impl FnOnce(&mut opcodec::Reader<'r, Words>, &mut Context) -> Result<R, opcodec::Error>,
        raw: bitstream::Record<'r>,
    ) -> Result<Option<Item<'r>>, Error> {
        if raw.is_usual
            && raw.needs_no_blob::<R>()
            && let Ok(record) = decode(&mut reader_of(raw.words()).strict(), &mut self.context)
        {
            let mut item = Item::of(Entry::Record(raw), None, &self.context);
            record.put_in(&mut item.record);
            return Ok(Some(item));
        }
        self.decode_with_all_checks::<R>(raw)
    }

    /// Only a raw record can keep an unexpected blob, or an operand that is too wide for LLVM too.
    #[cold]
    #[inline(never)]
    fn decode_with_all_checks<'r, R: BlockRecord<'r>>(
        &'r mut self,
        raw: bitstream::Record<'r>,
    ) -> Result<Option<Item<'r>>, Error> {
        let Self { context, strictness, narrowed, marked } = self;
        context.long_calls = LongCalls::AsValues;
        let is_narrowed =
            raw.blob().is_none() && narrow(raw.words(), narrowed, context, *strictness);
        let narrowed = is_narrowed.then_some(&*narrowed);
        let words = narrowed.map_or(raw.words_and_blob(), Vec::as_slice);
        let is_marked = mark_sorts(words, marked, context).is_some();
        context.long_calls = if is_marked { LongCalls::Marked } else { LongCalls::Refused };
        let mut reader = strictness.reader(if is_marked { marked } else { words });
        let decoded = raw.decode_from::<R>(&mut reader, context);
        context.long_calls = LongCalls::Refused;

        let cause = match decoded {
            Ok(record) => {
                let tail = &words[words.len() - reader.remaining() as usize..];
                let (entry, record) = (Entry::Record(raw), Some(record.into()));
                return Ok(Some(Item { entry, record, tail, context, narrowed }));
            }
            Err(cause) => cause,
        };
        let is_too_wide = matches!(cause.kind(), ErrorKind::TooWide { .. });
        if *strictness != Strictness::Lenient || !(cause.kind().is_unknown() || is_too_wide) {
            return Err(Entry::Record(raw).error(cause).within_record().named_by(context));
        }
        context.pass_untyped(raw.code());
        Ok(Some(Item::raw(raw, context)))
    }
}

/// The enum of one of the IR's blocks.
pub(crate) trait BlockRecord<'r>:
    Instruction<'r, Format = RecordFormat, Context = Context> + Into<Record<'r>>
{
    /// The same as `*slot = Some(self.into())`, for which the compiler makes a second copy.
    fn put_in(self, slot: &mut Option<Record<'r>>);
}
