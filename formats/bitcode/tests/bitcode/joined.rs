//! Files that hold several streams.

use opcodec_bitcode::bitstream::{Cursor, Totals, Wrapper};
use opcodec_bitcode::text::disassemble;
use opcodec_bitcode::{BlockKind, Reader};
use opcodec_module::{LazyModule, Module, Target, TypeId};

use crate::edits::{edited, shifted};
use crate::streams::{TALLY, assembled, assert_comes_back, block, complaint, count, record};

fn defining(name: &str, target: Target) -> Vec<u8> {
    let mut module = Module::new();
    let zero = module.integer(TypeId::I32, 0);
    module.add_variable(name, zero);
    module.write(target).unwrap().bytes
}

/// The streams of a file, each with the bytes that follow it.
fn parts() -> Vec<Vec<u8>> {
    vec![
        [defining("old", Target::Llvm3_0), vec![0; 3]].concat(),
        Wrapper::darwin(7).wrap(&defining("wrapped", Target::Llvm22)).unwrap(),
        [defining("padded", Target::Llvm22), vec![0; 40]].concat(),
        [defining("spoilt", Target::Llvm22), b"\0junk".to_vec()].concat(),
        defining("last", Target::Llvm22),
    ]
}

#[test]
fn every_module_is_read() {
    let file = parts().concat();
    let records: u64 = parts().iter().map(|part| Totals::of(part).unwrap().records).sum();
    assert_eq!(Totals::of(&file).unwrap().records, records);
    let modules = LazyModule::open_all(&file).unwrap().into_iter().map(|it| it.finish().unwrap());
    let names = Vec::from_iter(modules.map(|module| module.symbols()[0].name.to_string()));
    assert_eq!(names, ["old", "wrapped", "padded", "spoilt", "last"]);
    assert!(Module::read(&file).unwrap_err().to_string().contains("holds 5 modules"));
}

#[test]
fn the_listing_is_that_of_each_stream_and_comes_back() {
    let listings = String::from_iter(parts().iter().map(|part| disassemble(part).unwrap()));
    assert_eq!(disassemble(&parts().concat()).unwrap(), listings);
    assert_comes_back(&parts().concat());
    let foreign = block(|writer| _ = record(writer, 1, &[2])).repeat(2);
    assert_eq!(Totals::of(&foreign).unwrap().records, 2);
    assert_comes_back(&foreign);
}

#[test]
fn each_stream_is_edited_as_if_it_stood_alone() {
    let parts = [&[TALLY.to_vec()], &parts()[1..], &[TALLY.to_vec()]].concat();
    let edit = |file: &[u8]| shifted(file).unwrap().finish().unwrap();
    assert!(edit(&parts.concat()) == Vec::from_iter(parts.iter().flat_map(|part| edit(part))));
}

#[test]
fn a_stream_goes_with_its_last_block() {
    let file = [defining("old", Target::Llvm3_0), TALLY.to_vec()].concat();
    let mut is_first = true;
    let writer = edited(&file, |item, _| {
        is_first &= item.context.block() != Some(BlockKind::Identification);
        Ok(is_first)
    });
    assert!(writer.unwrap().finish().unwrap() == TALLY);
}

#[test]
fn the_next_string_table_can_be_in_a_later_stream() {
    let file = parts().concat();
    assert_eq!(Reader::new(&file).unwrap().string_table().unwrap(), b"wrapped");
}

#[test]
fn a_version_1_listing_has_the_later_streams_as_trailing_bytes() {
    let later = defining("last", Target::Llvm22);
    let bytes = String::from_iter(later.iter().map(|byte| format!("\\x{byte:02x}")));
    let listing = format!("{}trailing b\"{bytes}\"", crate::listing::VERSION_1);
    assert!(assembled(&listing) == [TALLY, &later].concat());
}

#[test]
fn a_later_stream_that_is_cut_or_of_another_kind_is_refused() {
    for length in [4, 10, 32, 36, 500] {
        let file = [TALLY, &TALLY[..length]].concat();
        assert!(LazyModule::open_all(&file).is_err(), "{length}");
    }
    let foreign = block(|writer| _ = record(writer, 1, &[2]));
    assert!(complaint(&[&foreign, TALLY].concat()).contains("another magic"));
    let shared = Wrapper::darwin(7).wrap(&TALLY.repeat(2)).unwrap();
    assert!(complaint(&shared).contains("in the same wrapper"));
}

#[test]
fn stray_bytes_are_counted_and_many_are_refused() {
    let with = |stray: &[u8]| [&defining("v", Target::Llvm22), stray].concat();
    let dropped = Module::read(&with(b"\0junk\0")).unwrap().write(Target::Llvm22).unwrap().dropped;
    assert_eq!(Vec::from_iter(dropped.iter()), [("stray byte after the bitstream", 4)]);

    let file = with(&TALLY[2..]);
    let mut cursor = Cursor::new(&file).unwrap();
    while cursor.next().unwrap().is_some() {}
    assert!(cursor.stray_bytes() > TALLY.len() - 16);
    assert!(count(Reader::new(&file).unwrap().strict()).is_err());
    assert!(Module::read(&file).unwrap_err().to_string().contains("are no bitstream"));
}
