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
