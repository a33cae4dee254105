//! Damaged input gives an error with its place, or else a result that loses nothing.

use opcodec_bitcode::Reader;
use opcodec_bitcode::bitstream::{Cursor, Entry};
use opcodec_bitcode::text::{assemble, disassemble};

use crate::edits::shifted;
use crate::streams::{TALLY, assert_comes_back, count};

#[test]
fn a_file_that_is_cut_inside_a_block_is_refused() {
    let (mut cursor, mut ends) = (Cursor::new(TALLY).unwrap(), Vec::new());
    while let Some(entry) = cursor.next().unwrap() {
        let (is_end, end) = (matches!(entry, Entry::End(_)), entry.bits().end as usize / 8);
        ends.extend((is_end && cursor.depth() == 0).then_some(end));
    }
    for length in 0..TALLY.len() {
        // Less than a word after a block cannot be told from trailing bytes.
        let is_whole = ends.iter().any(|&end| (end..end + 4).contains(&length));
        if length % 7 == 0 || ends.iter().any(|end| end.abs_diff(length) < 16) {
            assert_eq!(Reader::new(&TALLY[..length]).and_then(count).is_ok(), is_whole, "{length}");
        }
    }
}

#[test]
fn a_file_with_flipped_bits_is_refused_or_comes_back() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..150 {
        let mut file = TALLY.to_vec();
        file[random.usize(..TALLY.len())] ^= 1 << random.u8(..8);
        match Reader::new(&file).and_then(count) {
            Ok(_) => {
                assert_comes_back(&file);
                if let Ok(edited) = shifted(&file).and_then(|writer| writer.finish()) {
                    count(Reader::new(&edited).unwrap()).unwrap();
                }
                accepted += 1;
            }
            Err(error) => assert_eq!(disassemble(&file), Err(error)),
        }
    }
    assert!((30..140).contains(&accepted), "{accepted}");
}

#[test]
fn a_garbled_listing_is_refused_or_gives_a_readable_file() {
    let (listing, mut random, mut accepted) =
        (disassemble(TALLY).unwrap(), fastrand::Rng::with_seed(7), 0);
    for _ in 0..150 {
        let mut text = listing.clone().into_bytes();
        let at = random.usize(..text.len() - 4);
        text.splice(at..at + random.usize(..4), random.choice(*b"0919\"{}[]@%!,\n\xff"));
        if let Ok(file) = assemble(&text) {
            count(Reader::new(&file).unwrap()).unwrap();
            accepted += 1;
        }
    }
    assert!((5..140).contains(&accepted), "{accepted}");
}
