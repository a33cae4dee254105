//! What a writer patches after an edit, and what it leaves.

use opcodec_bitcode::bitstream::{Cursor, Wrapper};
use opcodec_bitcode::records::{ModuleRecord, Record};
use opcodec_bitcode::text::disassemble;

use crate::edits::{SOURCE_NAME, edited, shifted};
use crate::positions::{Counts, check};
use crate::streams::{TALLY, assembled, assert_comes_back};

pub(crate) const ALL_RIGHT: Counts =
    Counts { table_offsets: 1, function_offsets: 2, indexes: 1, hashes: 1 };

fn with_wrong_hash() -> Vec<u8> {
    let writer = edited(TALLY, |item, writer| match item.record {
        Some(Record::Module(ModuleRecord::Hash { .. })) => {
            writer.replace(item, ModuleRecord::Hash { words: [1, 2, 3, 4, 5] }).map(|()| true)
        }
        _ => Ok(false),
    });
    writer.unwrap().finish_verbatim().unwrap()
}

#[test]
fn an_edit_patches_offsets_index_and_hash_and_drops_the_symtab() {
    assert_eq!(check(TALLY), Ok(ALL_RIGHT));
    assert!(check(&shifted(TALLY).unwrap().finish_verbatim().unwrap()).is_err());
    let file = shifted(TALLY).unwrap().finish().unwrap();
    assert_eq!(check(&file), Ok(ALL_RIGHT));
    let listing = disassemble(&file).unwrap();
    assert!(listing.contains(SOURCE_NAME) && !listing.contains("SymbolCache"));
}

#[test]
fn a_wrong_value_stays_until_its_module_is_edited() {
    let file = with_wrong_hash();
    assert!(check(&file).unwrap_err().starts_with("the hash is"));
    assert_comes_back(&file);
    assert_eq!(check(&shifted(&file).unwrap().finish().unwrap()), Ok(ALL_RIGHT));
}

#[test]
fn of_two_modules_only_the_edited_one_is_patched() {
    let file = [with_wrong_hash(), with_wrong_hash().split_off(4)].concat();
    assert_comes_back(&file);
    let mut triples = 0;
    let writer = edited(&file, |item, _| {
        let is_triple = matches!(item.record, Some(Record::Module(ModuleRecord::Triple { .. })));
        triples += usize::from(is_triple);
        Ok(is_triple && triples == 2)
    });
    let by_writer = writer.unwrap().finish().unwrap();
    let listing = disassemble(&file).unwrap();
    let (first, second) = listing.rsplit_once("  Triple").unwrap();
    assert_eq!(assembled(&format!("{first};{second}")), by_writer);
    let listing = disassemble(&by_writer).unwrap();
    let hashes = listing.lines().filter(|line| line.starts_with("  Hash"));
    assert_eq!(Vec::from_iter(hashes.map(|line| line.ends_with("[1, 2, 3, 4, 5]"))), [true, false]);
    let both = shifted(&file).unwrap().finish().unwrap();
    assert_eq!(check(&both).map(|counts| (counts.function_offsets, counts.hashes)), Ok((4, 2)));
}

#[test]
fn a_wrapper_gets_the_new_size() {
    let stream = shifted(TALLY).unwrap().finish().unwrap();
    for (wrapper, length) in [
        (Wrapper::darwin(7), (20 + stream.len()).next_multiple_of(16)),
        (Wrapper::android(14, 1800, 3), 44 + stream.len()),
    ] {
        let file = shifted(&wrapper.wrap(TALLY).unwrap()).unwrap().finish().unwrap();
        assert!(Cursor::new(&file).unwrap().stream() == stream && file.len() == length);
    }
}
