//! Containers that are built by hand, whole and damaged.

use std::path::Path;

use opcodec_bitcode::SymbolTable;
use opcodec_bitcode::container::Members;
use opcodec_tests::archive;

const MODULE: &[u8] = include_bytes!("../../../../examples/data/tally.bc");

/// A universal file in which `count` architectures all have `content`.
fn universal(count: u32, content: &[u8]) -> Vec<u8> {
    let arch = [7, 3, 8 + 20 * count, content.len() as u32, 0];
    let words = [0xcafe_babe, count].into_iter().chain(arch.repeat(count as usize));
    words.flat_map(u32::to_be_bytes).chain(content.iter().copied()).collect()
}

fn dxil(bitcode: &[u8]) -> Vec<u8> {
    let (size, word) = (bitcode.len() as u32, |name: &[u8; 4]| u32::from_le_bytes(*name));
    let header = [word(b"DXBC"), 0, 0, 0, 0, 1, 68 + size, 1, 36];
    let part = [word(b"DXIL"), 24 + size, 0x60, 6 + size / 4, word(b"DXIL"), 0x100, 16, size];
    header
        .into_iter()
        .chain(part)
        .flat_map(u32::to_le_bytes)
        .chain(bitcode.iter().copied())
        .collect()
}

fn outline(members: Members<'_>) -> Vec<String> {
    let line = |member: opcodec_bitcode::container::Member<'_>| match member.bitcode {
        Ok(bitcode) => format!("{:?} {:?}", member.names, bitcode.map(|it| it == MODULE)),
        Err(error) => format!("{:?} {error}", member.names),
    };
    members.map(line).collect()
}

#[test]
fn containers_nest() {
    let file = universal(1, &archive(&[("a.dxil/", &dxil(MODULE)), ("b.txt/", b"b")]));
    let expected = [r#"["i386", "a.dxil"] Some(true)"#, r#"["i386", "b.txt"] None"#];
    assert_eq!(outline(Members::new(&file)), expected);
    assert_eq!(outline(Members::new(MODULE)), ["[] Some(true)"]);
}

#[test]
fn a_thin_member_is_read_only_by_the_loader() {
    let file = format!("!<thin>\n{:48}{:<10}`\n", "Cargo.toml/", 9);
    assert!(outline(Members::new(file.as_bytes()))[0].ends_with("there is no loader"));
    let loading = |content: &[u8]| {
        outline(Members::new(file.as_bytes()).with_loader(|path| {
            assert_eq!(path, Path::new("Cargo.toml"));
            Ok(content.to_vec())
        }))
    };
    assert_eq!(loading(&dxil(MODULE)), [r#"["Cargo.toml"] Some(true)"#]);
    assert!(loading(file.as_bytes())[0].ends_with("it is in another container"));
}

#[test]
fn a_small_file_cannot_stand_for_much() {
    let deep = (0..100).fold(MODULE.to_vec(), |inner, _| archive(&[("a/", &inner)]));
    let long_name = archive(&[("//", &[&[b'a'; 5000][..], b"/\n"].concat()), ("/0", MODULE)]);
    for (file, cause) in
        [(deep, "limit of 8"), (universal(40, MODULE), "overlap"), (long_name, "limit of 4096")]
    {
        let lines = outline(Members::new(&file));
        assert!(lines.len() == 1 && lines[0].contains(cause), "{lines:?}");
    }
}

#[test]
fn a_container_that_is_cut_is_an_error() {
    let second = (8 + 60 + 10 + 60 + MODULE.len() as u32).to_be_bytes();
    let index = [&[0, 0, 0, 1], &second[..], b"f\0"].concat();
    let indexed = archive(&[("/", &index), ("a.o/", MODULE), ("b.o/", MODULE)]);
    for (file, first) in [(indexed, 78), (dxil(MODULE), 4), (universal(1, MODULE), 8)] {
        assert!(Members::new(&file).all(|member| member.bitcode == Ok(Some(MODULE.into()))));
        for end in first..file.len() {
            assert!(Members::new(&file[..end]).any(|member| member.bitcode.is_err()), "{end}");
        }
    }
}

#[test]
fn a_symbol_table_is_used_only_if_it_covers_the_file() {
    assert_eq!(SymbolTable::of(MODULE).unwrap().symbols.len(), 3);
    assert_eq!(SymbolTable::of(&MODULE.repeat(2)), None);
    assert_eq!(SymbolTable::of(&[MODULE, &MODULE[4..]].concat()), None);
    for end in 0..MODULE.len() {
        assert_eq!(SymbolTable::of(&MODULE[..end]), None, "{end}");
    }
}
