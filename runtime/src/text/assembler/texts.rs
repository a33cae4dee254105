//! The texts that includes and macros put into the main one. Each has offsets of its own, past its end.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use std::io;
use std::path::{Path, PathBuf};

use crate::schema::Conventions;
use crate::text::diagnostics::{printable, wrong_encoding};
use crate::text::{Cursor, Diagnostic, Diagnostics, Mistake};

/// How deep includes, macros and repeats can lie inside each other.
const MOST_DEPTH: u8 = 64;
/// The bytes of all that they insert. A short text counts as [`LEAST_BYTES`].
const MOST_BYTES: usize = 256 << 20;
const LEAST_BYTES: usize = 64;

pub(super) type Loader = Arc<dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync>;

#[derive(Default)]
pub(super) struct Texts {
    main_length: usize,
    main_path: PathBuf,
    loader: Option<Loader>,
    /// In the order in which they were read, which is that of their offsets.
    pub(super) inserted: Vec<Text>,
    /// The files that were loaded.
    pub(super) files: Vec<PathBuf>,
    spent: usize,
    /// Whether a limit was passed, after which nothing more is read.
    pub(super) is_exhausted: bool,
}

pub(super) struct Text {
    pub(super) bytes: Arc<[u8]>,
    pub(super) start: usize,
    origin: Origin,
    /// The line that inserts it.
    pub(super) call: Range<usize>,
    depth: u8,
}

pub(super) enum Origin {
    /// The index of its path.
    File(usize),
    /// The lines of a macro or a repeat, which start at this offset.
    Body(usize),
    Dialect,
}

impl Texts {
    pub(super) fn new(main: &[u8], main_path: PathBuf, loader: Option<Loader>) -> Self {
        Self { main_length: main.len(), main_path, loader, ..Self::default() }
    }

    /// The inserted text that an offset lies in.
    fn text_at(&self, offset: usize) -> Option<&Text> {
        self.inserted
            .get(self.inserted.partition_point(|text| text.start <= offset).checked_sub(1)?)
    }

    /// The offset in the main text of the line that leads to `offset`.
    pub(super) fn in_main(&self, mut offset: usize) -> usize {
        while let Some(text) = self.text_at(offset) {
            offset = text.call.start;
        }
        offset
    }

    /// The text that `offset` lies in, if that is an inserted one, and where it starts.
    pub(super) fn around(&self, offset: usize) -> Option<(Arc<[u8]>, usize)> {
        self.text_at(offset).map(|text| (Arc::clone(&text.bytes), text.start))
    }

    /// The file in which the text at `offset` was written, unless that is the main one.
    fn file_of(&self, mut offset: usize) -> Option<&Path> {
        loop {
            let text = self.text_at(offset)?;
            offset = match text.origin {
                Origin::File(index) => return self.files.get(index).map(PathBuf::as_path),
                Origin::Body(start) => start,
                Origin::Dialect => text.call.start,
            };
        }
    }

    /// Requires that the limit leaves room for `bytes`.
    pub(super) fn check_room(&mut self, bytes: usize, call: &Range<usize>) -> Result<(), Mistake> {
        if bytes <= MOST_BYTES - self.spent {
            return Ok(());
        }
        self.is_exhausted = true;
        Err(Mistake::new(
            call.clone(),
            "includes, macros and repeats come to over the limit of 256 MiB",
        ))
    }

    /// The same for `count` more texts.
    pub(super) fn check_calls(&mut self, count: u64, call: &Range<usize>) -> Result<(), Mistake> {
        self.check_room(
            usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(LEAST_BYTES),
            call,
        )
    }

    pub(super) fn spend(&mut self, bytes: usize, call: &Range<usize>) -> Result<(), Mistake> {
        self.check_room(bytes, call).map(|()| self.spent += bytes)
    }

    /// Reads the file that the line at `call` names, from the folder of that line's file.
    pub(super) fn load(&mut self, name: &[u8], call: &Range<usize>) -> Result<Vec<u8>, Mistake> {
        let mistake = |message: String| Mistake::new(call.clone(), message);
        let name =
            str::from_utf8(name).map_err(|_| mistake("the name of a file must be UTF-8".into()))?;
        let folder = self.file_of(call.start).unwrap_or(&self.main_path).parent();
        let path = folder.unwrap_or(Path::new("")).join(name);
        let loader = self.loader.as_ref().ok_or_else(|| {
            mistake("no file can be read here; give the `Assembler` a loader".into())
        })?;
        let bytes = loader(&path)
            .map_err(|error| mistake(format!("cannot read {}: {error}", path.display())))?;
        self.files.push(path);
        // Opening a file costs as much as reading a page of text.
        self.spend(4096, call).and(Ok(bytes))
    }

    /// Adds a text, and gives its index.
    pub(super) fn insert(
        &mut self,
        bytes: &[u8],
        origin: Origin,
        call: Range<usize>,
    ) -> Result<usize, Mistake> {
        let depth = self.text_at(call.start).map_or(0, |outer| outer.depth) + 1;
        if depth > MOST_DEPTH {
            self.is_exhausted = true;
            return Err(Mistake::new(
                call,
                format_args!(
                    "includes and macros lie inside each other more than {MOST_DEPTH} deep"
                ),
            ));
        }
        if let Some(message) = wrong_encoding(bytes) {
            return Err(Mistake::new(call, message));
        }
        self.spend(bytes.len().max(LEAST_BYTES), &call)?;
        let start =
            self.inserted.last().map_or(self.main_length, |last| last.start + last.bytes.len()) + 1;
        self.inserted.push(Text { bytes: bytes.into(), start, origin, call, depth });
        Ok(self.inserted.len() - 1)
    }

    pub(super) fn report(&self, main: &[u8], mistakes: Vec<Mistake>) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        for mistake in mistakes {
            let mut outer = self.text_at(mistake.span.start);
            if outer.is_none() || diagnostics.is_full() {
                diagnostics.add(main, mistake);
                continue;
            }
            let mut diagnostic = self.place(main, mistake);
            while let Some(Text { call, origin, .. }) = outer {
                let message =
                    if let Origin::File(_) = origin { "included here" } else { "expanded here" };
                diagnostic.trail.push(self.place(main, Mistake::new(call.clone(), message)));
                outer = self.text_at(call.start);
            }
            diagnostics.insert(diagnostic);
        }
        diagnostics
    }

    /// Shows the line as it was expanded, with the number and the file that it was written at.
    fn place(&self, main: &[u8], Mistake { span, message }: Mistake) -> Diagnostic {
        let Some(text) = self.text_at(span.start) else {
            return Diagnostic::new(main, Mistake { span, message });
        };
        let own = span.start - text.start..span.end.saturating_sub(text.start);
        let mut diagnostic = Diagnostic::new(&text.bytes, Mistake { span: own, message });
        let line_at = |offset| self.place(main, Mistake::new(offset..offset, "")).line;
        diagnostic.line = match text.origin {
            Origin::File(_) => diagnostic.line,
            Origin::Body(start) => diagnostic.line + line_at(start) - 1,
            Origin::Dialect => line_at(text.call.start),
        };
        diagnostic.file =
            self.file_of(span.start).map(|path| printable(path.as_os_str().as_encoded_bytes()));
        diagnostic
    }
}

/// A cursor at `offset`, which lies in `text`. That starts at `start`.
pub(super) fn cursor_at<'t>(
    conventions: &'static Conventions,
    text: &'t [u8],
    start: usize,
    offset: usize,
) -> Cursor<'t> {
    Cursor::following(conventions, text.get(offset - start..).unwrap_or_default(), offset)
}
