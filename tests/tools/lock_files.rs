//! The lock of a whole file, and of the ways of storing that files need.

use opcodec::reference::{LockError, Reference};
use opcodec::{
    Abs, BigEndian, Body, Bytes, Codec, Context, Counted, Error, Flagged, Instruction, KeptWidth,
    LengthAndOpcode, LittleEndian, Operand, Reader, Stream, Table, Uleb, Version, Width, WithSize,
    Words16, Writer,
};

/// The reference of a file with these keys and fields, and of the operand types after it.
macro_rules! file {
    ($(#[$($key:tt)*])? { $($fields:tt)* } $($operands:item)*) => {
        file!(b"F"; $(#[$($key)*])? { $($fields)* } $($operands)*)
    };
    ($magic:literal; $(#[$($key:tt)*])? { $($fields:tt)* } $($operands:item)*) => {{
        $(#[derive(Operand)] $operands)*
        #[derive(Operand)]
        #[op(magic = $magic, $($($key)*)?)]
        struct Whole<'a> { text: &'a str, $($fields)* }
        Reference::of_file::<Whole>()
    }};
}

/// The reference of a set of bytes with these variants, and of the operand types after it.
macro_rules! set {
    ($(#[$($key:tt)*])? { $($variants:tt)* } $($operands:item)*) => {{
        $(#[derive(Operand)] $operands)*
        #[derive(Instruction)]
        #[op(format = Bytes, no_builder, no_handler, $($($key)*)?)]
        enum Op { $($variants)* }
        Reference::of::<Op>()
    }};
}

/// The same for a set of one instruction, whose last field is `x`.
macro_rules! field {
    ($(#[$($key:tt)*])? $ty:ty) => { set!({ A { n: u8, #[op($($($key)*)?)] x: $ty } }) };
}

/// What is said of the change. The old lock agrees with itself, and so does the one that results.
#[track_caller]
pub(crate) fn account(old: &Reference, new: &Reference) -> String {
    let lock = old.lock();
    assert_eq!(old.update_lock(&lock).as_ref(), Ok(&lock));
    let (changes, updated) = match new.update_lock(&lock) {
        Ok(updated) => (Vec::new(), updated),
        Err(LockError::Broken { changes, accepted, .. }) => (changes, accepted),
        Err(error) => panic!("{error}"),
    };
    assert_eq!(new.update_lock(&updated), Ok(updated));
    changes.join("\n")
}

#[track_caller]
pub(crate) fn passes(old: &Reference, new: &Reference) {
    assert_eq!(account(old, new), "");
}

#[track_caller]
pub(crate) fn fails(old: &Reference, new: &Reference, words: &str) {
    let account = account(old, new);
    assert!(account.contains(words), "{account:?} of\n{}", old.lock());
}

/// Each has the `words` that are beside it, and a change from it to any other fails.
#[track_caller]
fn all_differ(references: &[(Reference, &str)]) {
    for (index, (old, words)) in references.iter().enumerate() {
        assert!(old.lock().contains(&format!("x: {words}\n")), "{}", old.lock());
        for (_, (new, _)) in references.iter().enumerate().filter(|(other, _)| *other != index) {
            fails(old, new, "operand `x` was");
        }
    }
}

#[derive(Instruction)]
#[op(format = Bytes, no_builder, no_handler)]
enum Code {
    Halt,
    Push(u8),
}

#[test]
fn the_magic_and_the_stream() {
    let old = file!({ x: u16 });
    assert!(old.lock().contains("file Whole: little-endian 8-bit units, magic \"F\"\n"));
    fails(&old, &file!(b"G"; { x: u16 }), "magic \"G\"");
    fails(&old, &file!(#[stream = Bytes<BigEndian>] { x: u16 }), "now \"big-endian 8-bit");
    fails(&file!(b"FF"; { x: u16 }), &file!(b"FF"; #[stream = Words16] { x: u16 }), "16-bit units");
    fails(&old, &set!({ A }), "this set stands where the file Whole did");
    passes(&old, &file!({ renamed: u16, more: Vec<u8> }));
    fails(&old, &file!({ x: u16, more: u8 }), "operand `more` is new");
    fails(&old, &file!({ x: u16, #[op(size = u8)] more: Vec<u8> }), "operand `more` is new");
}

#[test]
fn sizes_ends_and_orders() {
    all_differ(&[
        (field!(u16), "u16"),
        (
            field!(
                #[size = u8]
                u16
            ),
            "u16, after a size in 8 bits",
        ),
        (
            field!(
                #[size = Uleb]
                u16
            ),
            "u16, after a size in ULEB128",
        ),
        (
            field!(
                #[order = BigEndian]
                u16
            ),
            "u16, big-endian",
        ),
        (field!(#[size = u8] Vec<u16>), "list of u16, to the end, after a size in 8 bits"),
        (field!(#[count = u8] Vec<u16>), "list of u16, after a count in 8 bits"),
        (field!(#[end = 0] Vec<u16>), "list of u16, ended by 0x00"),
        (field!(#[end = b'\n'] Vec<u16>), "list of u16, ended by 0x0a"),
        (field!(u128), "u128"),
        (field!(i128), "i128"),
    ]);
    passes(
        &field!(u16),
        &field!(
            #[order = LittleEndian]
            u16
        ),
    );
    passes(
        &field!(
            #[size = u8]
            u16
        ),
        &set!({ A { n: u8, x: Part } } struct Part(#[op(size = u8)] u16);),
    );
    fails(
        &field!(
            #[size = u8]
            [u8; 2]
        ),
        &set!({ A { n: u8, x: [Part; 2] } } struct Part(#[op(size = u8)] u8);),
        "and now fails",
    );
    fails(
        &set!({ A(#[op(order = BigEndian)] Pair) } struct Pair(u16, u16);),
        &set!({ A(#[op(order = BigEndian)] Pair) } struct Pair(u16, #[op(order = LittleEndian)] u16);),
        "is now u16, little-endian",
    );
}

#[test]
fn codecs_around_codecs() {
    type Short = Counted<u8>;
    all_differ(&[
        (
            field!(#[whole, with = Short] Vec<u8>),
            "list of u8 as its own encoding after a count in 8 bits",
        ),
        (
            field!(#[whole, with = Short] Vec<u16>),
            "list of u16 as its own encoding after a count in 8 bits",
        ),
        (
            field!(#[whole, with = Counted<u16>] Vec<u8>),
            "list of u8 as its own encoding after a count in 16 bits",
        ),
        (
            field!(#[whole, with = Counted<u8, Uleb>] Vec<u8>),
            "list of u8 as ULEB128 after a count in 8 bits",
        ),
        (field!(#[with = WithSize<u8>] u8), "u8 as its own encoding after a size in 8 bits"),
        (field!(#[with = WithSize<Uleb>] u8), "u8 as its own encoding after a size in ULEB128"),
        (
            field!(#[whole, with = Flagged] Option<u8>),
            "optional u8 as its own encoding after a flag",
        ),
        (field!(#[whole, with = Flagged<Uleb>] Option<u8>), "optional u8 as ULEB128 after a flag"),
        (
            field!(#[with = Width, context = 8u8] u32),
            "u32 as the bits that its context gives, in the context 8u8",
        ),
        (
            field!(#[with = Width, context = 16u8] u32),
            "u32 as the bits that its context gives, in the context 16u8",
        ),
    ]);
    passes(&field!(#[whole, with = Short] Vec<u8>), &field!(#[whole, with = Counted<u8>] Vec<u8>));
    passes(
        &field!(#[with = Width, context = 8u8] u32),
        &field!(#[with = Width, context = 8u8] u64),
    );

    #[derive(Instruction)]
    #[op(format = LengthAndOpcode<Bytes, 4>)]
    enum Old {
        A,
    }
    #[derive(Instruction)]
    #[op(format = LengthAndOpcode<Bytes, 4>)]
    enum New {
        A(#[op(whole, with = Flagged)] Option<u8>),
    }
    fails(&Reference::of::<Old>(), &Reference::of::<New>(), "operand `0` is new");
}

#[test]
fn a_width_can_come_to_be_kept_but_not_cease_to() {
    let (plain, kept) = (
        field!(
            #[with = Uleb]
            u32
        ),
        field!(#[with = Uleb] KeptWidth<u32>),
    );
    passes(&plain, &kept);
    fails(&kept, &plain, "was width-keeping u32 as ULEB128, and is now u32 as ULEB128");
    fails(
        &kept,
        &field!(#[with = opcodec::Leb<32>] KeptWidth<u32>),
        "now width-keeping u32 as LEB128",
    );
    assert!(!kept.json().contains("KeptWidth") && kept.json().contains("kept_width"));
    passes(
        &set!({ A(Reg) } struct Reg(#[op(use, with = Uleb)] u32);),
        &set!({ A(KeptWidth<Reg>) } struct Reg(#[op(use, with = Uleb)] u32);),
    );
}

#[test]
fn the_versions_and_the_default_of_a_field() {
    macro_rules! versioned {
        ($($keys:tt)*) => { set!(#[context = Version] { A { #[op($($keys)*)] x: u32 } }) };
    }
    all_differ(&[
        (versioned!(), "u32"),
        (versioned!(versions = 2..), "u32, in versions 2.., else its type's default"),
        (versioned!(versions = 3..), "u32, in versions 3.., else its type's default"),
        (versioned!(versions = 2..=4), "u32, in versions 2..=4, else its type's default"),
        (versioned!(versions = 2.., default = 77_777), "u32, in versions 2.., else 77_777"),
    ]);
    let with_one = {
        const N: u32 = 70_001;
        versioned!(versions = 2.., default = N)
    };
    let with_two = {
        const N: u32 = 70_002;
        versioned!(versions = 2.., default = N)
    };
    fails(&with_one, &with_two, "was A(x: 70001), and is now A(x: 70002)");
    fails(
        &set!(#[context = Version] { A(#[op(versions = 2..)] Mode) } #[derive(Default, PartialEq)] enum Mode { #[default] X, Y }),
        &set!(#[context = Version] { A(#[op(versions = 2..)] Mode) } #[derive(Default, PartialEq)] enum Mode { X, #[default] Y }),
        "was A(X), and is now A(Y)",
    );
}

#[test]
fn tables_and_keys() {
    macro_rules! tables {
        ($($fields:tt)*) => {
            file!({ $($fields)* name: Name, kind: Kind } struct Name(u8); struct Kind(u8);)
        };
    }
    let list = tables!(#[op(count = u8)] x: Vec<u16>,);
    let table = tables!(#[op(count = u8)] x: Table<Name, u16>,);
    passes(&list, &table);
    fails(
        &table,
        &list,
        "was list of u16, after a count in 8 bits, a table indexed by Name from 0, and",
    );
    fails(&table, &tables!(#[op(count = u8)] x: Table<Name, u16, 1>,), "by Name from 1");
    fails(&table, &tables!(#[op(count = u8)] x: Table<Kind, u16>,), "by Kind from 0");
    passes(
        &table,
        &file!({ #[op(count = u8)] x: Table<Id, u16>, name: Id, kind: Kind } struct Id(u8); struct Kind(u8);),
    );

    macro_rules! with_inner {
        ($ty:ty) => {
            file!({ #[op(count = u8)] outer: Table<Name, u8>, function: Function<'a> }
                struct Name(u8);
                struct Function<'a> { #[op(count = u8)] own: $ty, name: Name, code: Body<'a, Code> })
        };
    }
    fails(&with_inner!(Vec<u8>), &with_inner!(Table<Name, u8>), "Function: operand `own` was");

    let unkeyed = file!({ x: Entry } struct Entry { a: u8, b: u8 });
    let keyed = file!({ x: Entry } struct Entry { #[op(key)] a: u8, b: u8 });
    passes(&unkeyed, &keyed);
    fails(
        &keyed,
        &file!({ x: Entry } struct Entry { a: u8, #[op(key)] b: u8 }),
        "was u8, the key, and",
    );
}

#[test]
fn side_tables() {
    macro_rules! beside {
        ($first:ident, $second:ident, $($key:tt)*) => {
            file!({
                #[op(size = u8)] $first: Body<'a, Code>,
                #[op(size = u8)] $second: Body<'a, Code>,
                #[op($($key)*)] entry: Abs<u8>,
            })
        };
    }
    let old = beside!(main, spare, within = main);
    passes(&old, &beside!(start, spare, within = start));
    fails(&old, &beside!(main, spare, within = spare), "with places in spare");
    fails(&old, &beside!(main, spare,), "with places in main, and is now");
    fails(&beside!(main, spare,), &old, "with places in main");
}

#[test]
fn the_versions_of_a_file() {
    let old = file!({ #[op(file_version = 2..=3)] version: u8 });
    passes(
        &old,
        &file!({ #[op(file_version = 1..=4)] version: u8, #[op(versions = 4..)] more: u8 }),
    );
    fails(&old, &file!({ #[op(file_version = 3..=3)] version: u8 }), "version from 3 to 3");
    fails(&old, &file!({ #[op(file_version = 2..=2)] version: u8 }), "version 3 was released");
    fails(&old, &file!({ version: u8 }), "version from 2 to 3, and is now u8");
    fails(
        &old,
        &file!({ #[op(file_version = 2..=3)] version: u8, #[op(versions = 3..)] more: u8 }),
        "`more` is new",
    );
}

#[test]
fn versions_that_are_not_those_of_the_file_are_all_held() {
    macro_rules! with_part {
        ($ty:ty) => {
            file!({ #[op(file_version = 1..=1)] version: u8, #[op(context = Version(9))] part: Part }
                #[op(context = Version)] struct Part(u8, #[op(versions = 5..)] $ty);)
        };
    }
    fails(&with_part!(u8), &with_part!(u16), "Part: operand `1` was u8");
}

#[test]
fn types_that_hold_themselves() {
    macro_rules! tree {
        ($name:ident, $($more:tt)*) => {
            set!({ A($name) } enum $name {
                Leaf, Two(Box<$name>, Box<$name>), Three([Box<$name>; 3]), Many(#[op(count = u8)] Vec<$name>), $($more)*
            })
        };
    }
    let old = tree!(Tree, Number(u8));
    assert!(old.lock().contains("0: list of @Tree, after a count in 8 bits\n"));
    assert!(["Two(", "Three(", "Many("].iter().all(|sample| old.lock().contains(sample)));
    passes(&old, &tree!(Node, Number(u8), Other(Box<u8>)));
    passes(&old, &tree!(Tree, Number(Box<u8>)));
    fails(&old, &tree!(Tree, Number(u16)), "Tree: `Number`: operand `0` was u8, and is now u16");

    macro_rules! mutual {
        ($ty:ty) => {
            set!({ A(Outer) } enum Outer { End, In(Box<Inner>) } struct Inner($ty, Outer);)
        };
    }
    fails(&mutual!(u8), &mutual!(i8), "Inner: operand `0` was u8, and is now i8");
}

#[test]
fn cycles_of_one_name_are_told_apart() {
    macro_rules! cycle {
        ($module:ident, $ty:ty) => {
            mod $module {
                #[derive(opcodec::Operand)]
                pub(super) enum Outer {
                    End($ty),
                    In(Box<Inner>),
                }
                #[derive(opcodec::Operand)]
                pub(super) struct Inner(u8, Outer);
            }
        };
    }
    cycle!(narrow, u8);
    cycle!(wide, u16);
    let lock = set!({ A(narrow::Outer, wide::Outer) }).lock();
    assert!(lock.contains("group Inner.2\n    0: u8\n    1: @Outer.2\n"), "{lock}");
}

/// Stores a byte with `N` added.
struct Biased<const N: u8>;

impl<const N: u8, S: Stream, C> Codec<'_, u8, S, C> for Biased<N> {
    fn decode(reader: &mut Reader<S>, _: &C) -> Result<u8, Error> {
        Ok((reader.read(8)? as u8).wrapping_sub(N))
    }

    fn encode(value: &u8, writer: &mut Writer<S>, _: &C) -> Result<(), Error> {
        writer.write(value.wrapping_add(N).into(), 8)
    }
}

#[test]
fn samples_reach_into_sections_and_bodies_inside_bodies() {
    macro_rules! biased {
        ($in_section:literal, $in_body:literal) => {{
            type InSection = Biased<$in_section>;
            type InBody = Biased<$in_body>;
            #[derive(Instruction)]
            #[op(format = Bytes, no_builder, no_handler)]
            enum Inner { Get(#[op(with = InBody)] u8) }
            #[derive(Instruction)]
            #[op(format = Bytes, no_builder, no_handler)]
            enum Outer<'a> { Nop, Again(#[op(size = u8)] Body<'a, Outer<'a>>), In(#[op(size = u8)] Body<'a, Inner>) }
            file!({ sections: Vec<Section<'a>> }
                enum Section<'a> { Code(#[op(size = u8)] Body<'a, Outer<'a>>), Data(#[op(size = u8)] Option<Box<Datum>>) }
                enum Datum { Plain(u8), Coded(#[op(with = InSection)] u8) })
        }};
    }
    let old = biased!(1, 1);
    assert!(!old.lock().contains("# No sample"), "{}", old.lock());
    fails(&old, &biased!(2, 1), "Whole: `46 ");
    fails(&old, &biased!(1, 2), "Inner: `Get`: `00 ");
}

#[test]
fn the_set_and_the_context_of_a_body() {
    #[derive(Instruction)]
    #[op(format = Bytes, no_builder, no_handler)]
    enum Longer {
        Halt,
        Push(u8),
        Pop,
    }
    #[derive(Instruction)]
    #[op(format = Bytes, no_builder, no_handler)]
    enum Wider {
        Halt,
        Push(u16),
    }
    let old = file!({ x: Body<'a, Code> });
    passes(&old, &file!({ x: Body<'a, Longer> }));
    fails(
        &old,
        &file!({ x: Body<'a, Wider> }),
        "Wider: `Push`: operand `0` was u8, and is now u16",
    );
    fails(&old, &file!({ x: &'a [u8] }), "was body of Code, to the end, and is now bytes");
    fails(&old, &file!({ #[op(size = u8)] x: Body<'a, Code> }), "after a size in 8 bits");

    macro_rules! in_lanes {
        ($lanes:literal $(, $more:ident)?) => {{
            #[derive(Clone, Default, PartialEq, Operand)]
            struct Shape { lanes: u8, spare: u8, $($more: u8)? }
            impl Context for Shape {}
            fn shape() -> Shape { Shape { lanes: $lanes, ..Shape::default() } }
            #[derive(Instruction)]
            #[op(format = Bytes, context = Shape, no_builder, no_handler)]
            struct Vector(#[op(len = cx.lanes)] Vec<u8>);
            file!({ #[op(context = shape())] x: Body<'a, Vector, Shape> })
        }};
    }
    fails(&in_lanes!(2), &in_lanes!(3), "in (lanes: 3, spare: 0)");
    passes(&in_lanes!(2), &in_lanes!(2, depth));
}

#[test]
fn an_element_can_grow_only_inside_its_size() {
    macro_rules! sections {
        ({ $($inside:tt)* } { $($after:tt)* }) => {
            file!({ sections: Vec<Section> }
                enum Section { Pair(#[op(size = u8)] Pair, $($after)*) }
                struct Pair(u8, u8, $($inside)*);)
        };
    }
    passes(&sections!({} {}), &sections!({ Option<u8> } {}));
    fails(&sections!({} {}), &sections!({} { #[op(size = u8)] Vec<u8> }), "operand `1` is new");
    fails(&sections!({} {}), &sections!({} { Option<u8> }), "operand `1` is new");

    macro_rules! rows {
        ({ $($keys:tt)* } $($more:ty)?) => {
            file!({ #[op($($keys)*)] rows: Vec<Row> } struct Row(u8, Pair); struct Pair(u8, u8, $($more)?);)
        };
    }
    fails(&rows!({ size = u8 }), &rows!({ size = u8 } Option<u8>), "Pair: operand `2` is new");
    passes(
        &rows!({ count = u8, with = WithSize<u8> }),
        &rows!({ count = u8, with = WithSize<u8> } Option<u8>),
    );
}

#[test]
fn a_variant_or_a_field_can_be_named_file() {
    let old = set!({ A { file: u8 }, #[op(name = "file")] B });
    assert!(old.lock().contains("    file: u8\n") && old.lock().contains("  file = 1\n"));
    fails(&old, &set!({ A { file: u8 } }), "`file` (number 1) is gone");
}
