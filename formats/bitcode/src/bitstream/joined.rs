//! Streams that stand one after another, as `cat` and a linker's `.llvmbc` section leave them.

use super::cursor::starts_block;
use super::wrapper;

/// LLVM ignores this many bytes after the last block, whatever they are.
pub(super) const IGNORED_BYTES: usize = 8;

/// The bytes of `rest` before the next stream or wrapper, or all of them if none follows.
///
/// `magic` is that of the stream before. Any four bytes can be one, so unless it is the IR's, it
/// starts a stream only if a block follows.
pub(super) fn gap(rest: &[u8], magic: [u8; 4]) -> &[u8] {
    let starts_stream = |at: &usize| match rest[*at..].split_first_chunk() {
        Some((&crate::MAGIC, _)) => true,
        Some((&word, after)) if word == magic => starts_block(after),
        Some((&word, _)) => u32::from_le_bytes(word) == wrapper::MAGIC,
        None => false,
    };
    &rest[..(0..rest.len()).find(starts_stream).unwrap_or(rest.len())]
}

/// The length of a gap without the zeros that pad it.
pub(super) fn stray_bytes(gap: &[u8]) -> usize {
    let is_set = |&byte: &u8| byte != 0;
    gap.iter().position(is_set).zip(gap.iter().rposition(is_set)).map_or(0, |it| it.1 - it.0 + 1)
}
