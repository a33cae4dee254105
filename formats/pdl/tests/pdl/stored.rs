//! Files and listings of version 1, which every later release must read. Never write them again.

use opcodec_pdl::{Ir, Limits, Program};

use crate::kit::*;

const SAMPLES: [(&[u8], &str); 2] = [
    (include_bytes!("../stored/llvm22.pdlbc"), include_str!("../stored/llvm22.txt")),
    (include_bytes!("../stored/llvm15.pdlbc"), include_str!("../stored/llvm15.txt")),
];

#[test]
fn a_stored_file_is_written_and_listed_as_it_was() {
    for (file, listing) in SAMPLES {
        let program = Program::from_bytes(file).unwrap();
        assert_eq!(program.to_bytes().unwrap(), file);
        assert_eq!(program.to_string(), listing);
    }
}

#[test]
fn a_stored_listing_assembles_to_its_file() {
    for (file, listing) in SAMPLES {
        assert_eq!(Program::assemble(listing.as_bytes()).unwrap().to_bytes().unwrap(), file);
    }
}

#[test]
fn a_stored_file_still_rewrites() {
    let payload = r#"
        %x = "t.source"() : () -> i32
        %y = "test.op"(%x) {mode = 7 : i32} : (i32) -> i32
        "t.sink"(%y) : (i32) -> ()"#;
    for (file, _) in SAMPLES {
        let (program, mut ir) = (Program::from_bytes(file).unwrap(), Ir::parse(payload).unwrap());
        assert_eq!(run(&program, &mut ir, Limits::default()).unwrap().rewrites, 1);
        assert_eq!(names(&ir), ["t.source", "t.new", "t.sink"]);
        assert!(ir.to_string().contains(r#""t.new"(%0) {note = "test.str"} : (i32) -> i32"#));
    }
}

/// Its constants are as the first release printed them, which left many spellings as they were.
#[test]
fn a_stored_constant_matches_each_spelling_of_its_value() {
    let file = include_bytes!("../stored/spellings.pdlbc");
    let listing = include_str!("../stored/spellings.txt");
    let program = Program::from_bytes(file).unwrap();
    assert_eq!(program.to_string(), listing);
    assert_eq!(Program::assemble(listing.as_bytes()).unwrap().to_bytes().unwrap(), file);
    for (value, matches) in [
        ("1.5 : f128", 1),
        ("1.0 : f8E4M3FN", 1),
        ("dense<(1.0, 2.0)> : tensor<1xcomplex<f32>>", 1),
        ("strided<[1]>", 1),
        ("memref<4xf32>", 1),
        ("affine_map<(d0) -> (d0 + 1)>", 1),
        ("array<ui1: true>", 1),
        ("#t.a", 1),
        ("affine_map<(d0) -> (d0)>", 0),
    ] {
        let payload = format!("\"t.root\"() {{value = {value}}} : () -> ()");
        assert_eq!(match_counts(&program, &payload).unwrap(), [matches], "{value}");
    }
}

#[test]
fn a_stored_constant_that_mlir_refuses_opens_but_does_not_run() {
    let listing = include_str!("../stored/spellings.txt");
    for constant in [
        "dense<1> : tensor<2xcomplex<i32>>",
        "vector<0xf32>",
        "tensor<4xf32, 1, 2>",
        "0x1FF : f8E4M3FN",
        "affine_map<(i) -> (j)>",
    ] {
        let listing = listing.replace("strided<[1], offset: 0>", constant);
        let file = Program::assemble(listing.as_bytes()).unwrap().to_bytes().unwrap();
        let program = Program::from_bytes(&file).unwrap();
        assert_eq!(program.to_string(), listing);
        fails(match_counts(&program, ""), constant.split('<').next().unwrap());
    }
}
