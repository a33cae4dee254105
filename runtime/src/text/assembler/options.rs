//! The assembler with all its options.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::mem::take;
use std::io;
use std::path::{Path, PathBuf};

use super::layout::Sources;
use super::output::{self, Annotation};
use super::placing::checked_address;
use super::symbols::Numbering;
use super::texts::{Loader, Texts};
use super::{Assembled, Program};
use crate::builder::bodies::make_file;
use crate::builder::pass::Pass;
use crate::reflect::spelling::conventions_of;
use crate::schema::Conventions;
use crate::set::{Context, File, InstructionSet, StreamOfSet};
use crate::stream::Stream;
use crate::text::{Cursor, Diagnostics, Dialect, Mistake, Parser};

/// A text is read again while its names, keys and entries still change their numbers, up to this many times.
const MOST_PASSES: usize = 12;

/// How a text is assembled. It reads no file unless it has a [`loader`](Self::loader).
///
/// ```
/// use opcodec::text::Assembler;
/// use opcodec::{Abs, Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Push(u8), Jump(Abs<u16>) }
///
/// let assembler = Assembler::new().base(0x100).define("COUNT", 3).loader(|_| Ok(b"Push COUNT".to_vec()));
/// let text = b"top: .include \"push.s\"\n Jump top";
/// let assembled = assembler.assemble::<Op>(text, || (), &mut ())?;
/// assert_eq!((assembled.origin, &assembled.bytes[..]), (0x100, &[0, 3, 1, 0, 1][..]));
/// assert_eq!(assembled.symbols(), "COUNT = 0x3\ntop = 0x100\n");
///
/// let assembled = assembler.intel_hex(true).annotate(true).assemble::<Op>(text, || (), &mut ())?;
/// assert_eq!(assembled.bytes, b":050100000003010001F5\n:00000001FF\n");
/// assert!(assembled.annotated.ends_with("00000102  01 00 01                 Jump top\n"));
/// # Ok::<(), opcodec::text::Diagnostics>(())
/// ```
#[derive(Clone, Default)]
pub struct Assembler {
    base: u64,
    constants: Vec<(String, i128)>,
    path: PathBuf,
    loader: Option<Loader>,
    is_intel_hex: bool,
    annotates: bool,
}

impl Assembler {
    /// One with no options.
    pub fn new() -> Self {
        Self::default()
    }

    /// The address at which code starts, until an `.org`. A file's bodies start at 0.
    #[must_use]
    pub fn base(self, base: u64) -> Self {
        Self { base, ..self }
    }

    /// Defines a constant before the first line.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: i64) -> Self {
        self.constants.push((name.into(), value.into()));
        self
    }

    /// The path of the text. The names of the files that it includes count from its folder.
    #[must_use]
    pub fn path(self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self }
    }

    /// What reads the files of `.include` and `.incbin`, such as `|path| std::fs::read(path)`. A text can
    /// name any path, so check it if the text is not yours.
    #[must_use]
    pub fn loader(
        self,
        load: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        Self { loader: Some(Arc::new(load)), ..self }
    }

    /// Whether code comes out as the text of Intel HEX, whose addresses count bytes.
    #[must_use]
    pub fn intel_hex(self, is_intel_hex: bool) -> Self {
        Self { is_intel_hex, ..self }
    }

    /// Whether code comes with [`Assembled::annotated`].
    #[must_use]
    pub fn annotate(self, annotates: bool) -> Self {
        Self { annotates, ..self }
    }

    /// As [`assemble`](super::assemble).
    ///
    /// # Errors
    ///
    /// The mistakes in the text. Those that only encoding finds come once there are no others.
    pub fn assemble<I: InstructionSet>(
        &self,
        text: &[u8],
        context: impl Fn() -> I::Start,
        dialect: &mut impl Dialect,
    ) -> Result<Assembled, Diagnostics> {
        let (version, base) =
            (context().version(), checked_address::<StreamOfSet<I>>(self.base.into()));
        let (mut parser, source) = self.read(text, I::SET.conventions, &mut |parser, cursor| {
            parser.set_version(version);
            base.inspect_err(|error| parser.program.blame(Mistake::new(0..0, error)))
                .map_or(0, |base| parser.all_code(I::SET, base, cursor, dialect))
        })?;
        let mut sources = Sources::new(&mut parser, text, dialect, Vec::from([("", source)]));
        let output = sources
            .code::<I>(source, &context)
            .map(|pass| self.output::<StreamOfSet<I>>(pass, source, &mut sources));
        let bytes = output.and_then(|bytes| bytes.map_err(|mistake| sources.blame(mistake)).ok());
        sources.finish(bytes.unwrap_or_default())
    }

    /// As [`assemble_file`](super::assemble_file).
    ///
    /// # Errors
    ///
    /// As [`assemble`](Self::assemble).
    pub fn assemble_file<F: File>(
        &self,
        text: &[u8],
        dialect: &mut impl Dialect,
    ) -> Result<Assembled, Diagnostics> {
        let (mut parser, file) =
            self.read(text, conventions_of(F::KIND), &mut |parser, cursor| {
                parser.file(F::KIND, cursor, dialect)
            })?;
        let mut sources = Sources::new(&mut parser, text, dialect, file.bodies.clone());
        let bytes = make_file::<F>(&file.recording, &mut sources).unwrap_or_else(|error| {
            let start = file.offset_of(error.path());
            sources
                .blame(file.refused_string::<F>(text).unwrap_or(Mistake::new(start..start, error)));
            Vec::new()
        });
        sources.finish(bytes)
    }

    fn output<S: Stream>(
        &self,
        mut pass: Pass,
        source: usize,
        sources: &mut Sources<'_>,
    ) -> Result<Vec<u8>, Mistake> {
        let program = &sources.parser.program;
        let Some(source) = program.sources.get(source) else { return Ok(pass.bytes) };
        if self.annotates {
            let mut annotation = Annotation {
                pass: &pass,
                source,
                texts: &program.texts,
                next_item: 0,
                next_text: 0,
                out: String::new(),
            };
            annotation.text::<S>(sources.text, 0, "");
            sources.assembled.annotated = annotation.out;
        }
        let (mut segments, is_packed) = (
            output::segments::<S>(&pass, source),
            program.conventions().packs_origins && !self.is_intel_hex,
        );
        if !is_packed {
            output::sort(&mut segments)?;
        }
        sources.assembled.origin = segments.first().map_or(self.base, |first| first.address);
        match self.is_intel_hex {
            true => output::intel_hex(&pass.bytes, &segments),
            false if is_packed => Ok(pass.bytes),
            false => output::image(&mut pass.bytes, &segments),
        }
    }

    /// Has `pass` read the text, and again until each name has its number.
    fn read<T>(
        &self,
        text: &[u8],
        conventions: &'static Conventions,
        pass: &mut dyn FnMut(&mut Parser, &mut Cursor<'_>) -> T,
    ) -> Result<(Parser, T), Diagnostics> {
        let (mut parser, mut numbering, mut passes) = (Parser::new(), None, 0);
        loop {
            passes += 1;
            let texts = Texts::new(text, self.path.clone(), self.loader.clone());
            *parser.program = Program { numbering, texts, ..Program::following(conventions) };
            parser.program.constants.values.extend(
                self.constants.iter().map(|(name, value)| (name.as_bytes().into(), *value)),
            );
            parser.choices.takes_optional = false;
            let outcome = pass(&mut parser, &mut Cursor::following(conventions, text, 0));
            let program = &mut parser.program;
            let next = (program.symbols.is_needed && !program.texts.is_exhausted)
                .then(|| Numbering::of(program));
            let mut mistakes = take(&mut program.mistakes);
            if next == program.numbering || passes == MOST_PASSES {
                if next != program.numbering {
                    mistakes.push(Mistake::new(
                        0..0,
                        "the names, keys and entries of this text depend on each other",
                    ));
                }
                return program
                    .texts
                    .report(text, mistakes)
                    .into_result(())
                    .and(Ok((parser, outcome)));
            }
            numbering = next;
        }
    }
}

impl fmt::Debug for Assembler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assembler")
            .field("base", &self.base)
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
