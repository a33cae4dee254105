//! Listings of streams whose BLOCKINFO names their blocks and records.

use opcodec_bitcode::bitstream::{BLOCKINFO, Choice, Writer};
use opcodec_bitcode::text::{assemble, disassemble};

/// Blocks 30 and 31 each have the records 1 and 2. The six are named in turn by `names`.
fn stream(magic: [u8; 4], names: [&[u8]; 6]) -> Vec<u8> {
    let mut writer = Writer::new(magic);
    writer.enter(BLOCKINFO, 2).unwrap();
    for (id, names) in [30, 31].into_iter().zip(names.chunks(3)) {
        let named = |code: &[u64], name: &[u8]| {
            Vec::from_iter(code.iter().copied().chain(name.iter().map(|&byte| byte.into())))
        };
        let records = [
            (1, vec![id]),
            (2, named(&[], names[0])),
            (3, named(&[1], names[1])),
            (3, named(&[2], names[2])),
        ];
        for (code, operands) in records {
            writer.write(code, &operands, None, Choice::Shortest).unwrap();
        }
    }
    writer.end().unwrap();
    for id in [30, 31] {
        writer.enter(id, 3).unwrap();
        for code in [1, 2] {
            writer.write(code, &[7], None, Choice::Shortest).unwrap();
        }
        writer.end().unwrap();
    }
    writer.finish().unwrap()
}

#[test]
fn a_name_stands_for_its_number_unless_another_has_it_first() {
    let file = stream(*b"DEMO", [b"FIRST", b"A", b"two words", b"Module", b"B", b"B"]);
    let listing = disassemble(&file).unwrap();
    let expected = "block FIRST width 3 {\n  raw A [7]\n  raw \"two words\" [7]\n}\n\
                    block \"Module\" width 3 {\n  raw B [7]\n  raw 2 [7]\n}\n";
    assert!(listing.ends_with(expected), "{listing}");

    let numbered = listing.replace("block FIRST", "block 30").replace("raw A ", "raw 1 ");
    assert_eq!(assemble(numbered.as_bytes()).unwrap(), file);
    let mistake = assemble(listing.replace("raw A ", "raw B ").as_bytes()).unwrap_err();
    assert!(mistake.to_string().contains("no record of this block that name"), "{mistake}");
}

#[test]
fn any_names_assemble_back() {
    let awkward: [&[u8]; 18] = [
        b"",
        b"b",
        b"A",
        b"1",
        b"31",
        b"raw",
        b"width",
        b"Blob",
        b"StringTable",
        b"BlockInfo",
        b"Module.",
        b"Module2",
        b"a;b#c@",
        b"\"\\",
        b"a\nbitcode",
        b"\r\0\xff",
        "größe".as_bytes(),
        &[b'a'; 129],
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..2000 {
        let bytes = Vec::from_iter((0..random.usize(..5)).map(|_| random.u8(..)));
        let names = [(); 6].map(|()| awkward.get(random.usize(..20)).copied().unwrap_or(&bytes));
        let file = stream(if round % 2 == 0 { *b"DEMO" } else { opcodec_bitcode::MAGIC }, names);
        let file = if round % 3 == 0 { file.repeat(2) } else { file };
        let listing = disassemble(&file).unwrap();
        assert_eq!(assemble(listing.as_bytes()).ok(), Some(file), "{listing}");
    }
}
