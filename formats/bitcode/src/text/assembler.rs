//! From a listing to its file.

use opcodec::text::{Cursor, Diagnostics, Mistake, Parser};

use super::labels::Learnt;
use super::stream::StreamAssembler;
use super::{KEYWORD, VERSION};
use crate::Patched;

/// A wrong guess at a type can hide what the later lines define, so learning can take three passes.
const MOST_PASSES: usize = 6;

/// Whether `text` starts as a listing of bitcode does.
pub fn is_listing(text: &[u8]) -> bool {
    Cursor::new(text).eat(KEYWORD)
}

/// The file that a listing describes. The [module](super) has an example.
///
/// Each reference follows the line that has its label, wherever that line now is. A module that is
/// not as it was listed is patched as by [`Writer::finish`](crate::Writer::finish).
///
/// # Errors
///
/// The mistakes in the text. After the first, only those of syntax are found.
pub fn assemble(text: &[u8]) -> Result<Vec<u8>, Diagnostics> {
    assemble_with_notes(text).map(|patched| patched.bytes)
}

/// As [`assemble`], and tells what it has dropped or renewed. [`Patched`] has an example.
///
/// # Errors
///
/// As [`assemble`].
pub fn assemble_with_notes(text: &[u8]) -> Result<Patched, Diagnostics> {
    let mut learnt = Learnt::default();
    let mut passes_left = MOST_PASSES;
    loop {
        let (mut file, mut diagnostics) = (Patched::default(), Diagnostics::default());
        if let Err(mistake) = pass(text, &mut learnt, &mut file, &mut diagnostics) {
            diagnostics.add(text, mistake);
        }
        passes_left -= 1;
        match std::mem::take(&mut learnt.has_grown) {
            true if passes_left > 0 => continue,
            true => diagnostics.add(text, Mistake::new(0..0, "the ids do not settle")),
            false => {}
        }
        return diagnostics.into_result(file);
    }
}

/// Assembles each stream of the listing.
fn pass(
    text: &[u8],
    learnt: &mut Learnt,
    file: &mut Patched,
    diagnostics: &mut Diagnostics,
) -> Result<(), Mistake> {
    let (mut cursor, mut parser) = (Cursor::new(text), Parser::new());
    let mut first_magic = None;
    loop {
        let (start, (version, magic)) = (cursor.token_start(), header(&mut cursor)?);
        if *first_magic.get_or_insert(magic) != magic {
            return Err(Mistake::new(
                start..cursor.offset(),
                "the streams of a file have one magic",
            ));
        }
        let mut stream = StreamAssembler::new(version, magic, cursor, learnt);
        while cursor.next_line() && !diagnostics.is_full() && !{ cursor }.eat(KEYWORD) {
            if let Err(mistake) = stream.line(&mut cursor, &mut parser) {
                diagnostics.add(text, mistake);
                stream.has_failed = true;
            }
        }
        for mistake in stream.finish(cursor.offset(), file) {
            diagnostics.add(text, mistake);
        }
        if cursor.is_at_end() || diagnostics.is_full() {
            return Ok(());
        }
    }
}

/// Reads the first line of a stream, and gives the version of the syntax and the magic.
fn header(cursor: &mut Cursor<'_>) -> Result<(u32, [u8; 4]), Mistake> {
    cursor.expect(KEYWORD)?;
    let (start, version) = (cursor.token_start(), cursor.integer()?);
    if !(1..=VERSION.into()).contains(&version) {
        let message =
            format_args!("the listing has version {version}, and the newest known is {VERSION}");
        return Err(Mistake::new(start..cursor.offset(), message));
    }
    cursor.expect("magic")?;
    let (start, magic) = (cursor.token_start(), cursor.string()?);
    let magic = magic
        .try_into()
        .map_err(|_| Mistake::new(start..cursor.offset(), "a magic has four bytes"))?;
    cursor.expect_line_end().and(Ok((version as u32, magic)))
}
