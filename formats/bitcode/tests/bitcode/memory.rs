//! Streaming takes memory for the context and one record.

use opcodec_bitcode::bitstream::Totals;
use opcodec_bitcode::text::Listing;
use opcodec_bitcode::{Error, Item, Reader, records};

use crate::streams::{assembled, count};

/// A module with `length` records of each of several sorts in one body, which define no value.
fn long_body(length: usize) -> Vec<u8> {
    let records = r#"
        Call attributes: null, flags: (tail: false, convention: cc0, must_tail: false, explicit_type: true, no_tail: false, has_fast_math: false), function_type: t2, callee: %0, arguments: [%1]
        DebugLocation line: 70, column: 2, scope: !0, inlined_at: null
        block ValueNames width 3 {
          abbrev [Literal(1), Vbr(8), Array, Char6]
          Value value: %1, name: "first" @4
        }"#;
    assembled(&format!(
        r#"bitcode 1 magic b"BC\xc0\xde"
        block Module width 3 dialect "3.2-4" {{
          Version version: 1
          block Types width 3 {{
            Void
            Integer width: 8
            Function variadic: false, returns: t0, parameters: [t1]
          }}
          Function ty: t2, convention: cc0, is_declaration: false, linkage: External
          block Function width 3 {{{}
          }}
        }}"#,
        records.repeat(length),
    ))
}

#[test]
fn reading_allocates_nothing_for_a_record_or_a_block() {
    let [short, long] = [1, 1000].map(long_body).map(|file| {
        allocation_counter::measure(|| {
            Totals::of(&file).unwrap();
            count(Reader::new(&file).unwrap().strict()).unwrap();
        })
    });
    assert_eq!((long.count_total, long.bytes_total), (short.count_total, short.bytes_total));
}

#[test]
fn a_listing_is_streamed() {
    let [short, long] = [500, 2500].map(long_body).map(|file| {
        allocation_counter::measure(|| {
            let mut listing = Listing::new(&file).unwrap();
            while listing.next_part().unwrap().is_some() {}
        })
    });
    assert_eq!(long.bytes_max, short.bytes_max);
}

/// Each record is moved at least once, and an item that is much larger would be slow to copy.
#[test]
#[cfg(target_pointer_width = "64")]
fn records_and_items_are_small() {
    assert_eq!(size_of::<records::FunctionRecord<'_>>(), 96);
    assert_eq!(size_of::<records::Record<'_>>(), 200);
    assert_eq!(size_of::<Result<Option<Item<'_>>, Error>>(), 264);
}
