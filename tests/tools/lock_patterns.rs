//! The reference and the lock of ignored bits, shared bits, extension words and aligned origins.

use opcodec::reference::Reference;
use opcodec::schema::Anchor;
use opcodec::{Bytes, Instruction, KeptWidth, Operand, Origin, Rel, Uleb};

use crate::lock_files::{fails, passes};

/// The reference of a set of bytes with these variants, and of the operand types after it.
macro_rules! set {
    ({ $($variants:tt)* } $($operands:item)*) => {{
        $(#[derive(Operand)] $operands)*
        #[derive(Instruction)]
        #[op(format = Bytes, no_builder, no_handler)]
        enum Op { $($variants)* }
        Reference::of::<Op>()
    }};
}

/// The same for one instruction with the fields `a` and `b`.
macro_rules! pair {
    ($bits:literal) => {
        set!({
            #[op(bits = $bits)]
            A { a: u8, b: u8 }
        })
    };
}

#[test]
fn each_part_is_shown_as_it_is_written() {
    let pattern = "0 a[2]=b[2] _:2 a:2 b:2, .., 00000001";
    let reference = pair!("0 a[2]=b[2] _:2 a:2 b:2, .., 1:8");
    for text in [reference.lock(), reference.json(), reference.markdown()] {
        assert!(text.contains(pattern), "{text}");
    }
}

#[test]
fn ignored_and_shared_bits_are_compared_bit_by_bit() {
    let old = pair!("0 a[2]=b[2] _:2 a:2 b:2");
    passes(&old, &pair!("0 b[2]=a[2] _:1 _:1 a:2 b:2"));
    fails(&old, &pair!("0 a[2] _:2 a:2 b:2"), "`A` was pattern");
    fails(&old, &pair!("0 a[2]=b[2] 00 a:2 b:2"), "`A` was pattern");
}

#[test]
fn extension_words_keep_their_place() {
    let old = pair!("0 a:7, .., 0 b:7");
    passes(&old, &pair!("0 a[6] a:6, .., 0 b:7"));
    fails(&old, &pair!("0 a:7, 0 b:7"), "`A` was pattern");
    let other = set!({
        #[op(bits = "0 a:7, .., 1 b:7")]
        B { a: u8, b: u8 }
    });
    fails(&old, &other, "is used again for `B`");
}

#[test]
fn only_the_first_word_of_an_operand_tells_its_variants_apart() {
    let old = set!({ A(Mode) } enum Mode { #[op(bits = "0 _0:7, 0:8")] Near(u8) });
    let new = set!({ A(Mode) } enum Mode {
        #[op(bits = "0 _0:7, 0:8")] Near(u8),
        #[op(bits = "0:8, 1:8", rank = 1)] Far,
    });
    fails(&old, &new, "the new `Far` takes pattern");
}

enum Rounded<const ALIGN: u32, const TARGET: bool> {}

impl<const ALIGN: u32, const TARGET: bool> Origin for Rounded<ALIGN, TARGET> {
    const ANCHOR: Anchor = Anchor::Start;
    const ALIGN: u32 = ALIGN;
    const ROUNDS_TARGET: bool = TARGET;
}

#[test]
fn the_rounding_of_an_origin_is_held() {
    let plain = set!({ A(Rel<i8>) });
    let aligned = set!({ A(Rel<i8, Rounded<4, false>>) });
    let paged = set!({ A(Rel<i8, Rounded<4, true>>) });
    fails(&plain, &aligned, "from the instruction's start rounded down to 4");
    fails(&aligned, &paged, "rounded down to 4 to a target that is rounded alike");
    let keys =
        |it: &Reference| ["\"align\": 4", "\"rounds_target\""].map(|key| it.json().contains(key));
    assert_eq!([&plain, &aligned, &paged].map(keys), [[false; 2], [true, false], [true; 2]]);
}

#[test]
fn a_second_kept_width_can_be_added_and_not_taken_away() {
    let one = set!({ A(#[op(size = Uleb, count = Uleb)] KeptWidth<Vec<u8>>) });
    let two = set!({ A(#[op(size = Uleb, count = Uleb)] KeptWidth<KeptWidth<Vec<u8>>>) });
    passes(&one, &two);
    fails(&two, &one, "operand `0` was");
}
