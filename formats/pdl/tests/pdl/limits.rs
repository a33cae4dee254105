//! Each size at its limit and just past it. `conformance/` has the ones that take seconds.

use opcodec_pdl::bytecode::Kind;
use opcodec_pdl::generate::{Match, Step};
use opcodec_pdl::{Ir, Parts, Program};

use crate::kit::*;

#[test]
fn a_benefit() {
    let with = |benefit| {
        matching(Kind::Operation, |matcher, root, end| {
            matcher.branch(Step::RecordMatch(Match::new("rewriter", benefit)), &[root], &[end]);
        })
    };
    assert_eq!(with(32_767).unwrap().parts().patterns[0].benefit, 32_767);
    fails(with(32_768), "its benefit is over the limit of 32767");
}

#[test]
fn a_list() {
    let with = |count| {
        rewriting(|rewriter, root| {
            let value = rewriter.define(Step::GetOperand(0), &[root]);
            rewriter.add(Step::create("t.wide", &[]), &vec![value; count]);
        })
    };
    assert!(with(65_534).unwrap().parts().rewriters.len() > 4 * 65_534);
    fails(with(65_535), "it has a list of 65535, and the limit is 65534");
}

#[test]
fn the_bytes_of_code() {
    let parts = Parts { matcher: vec![0; (256 << 20) + 2], ..Parts::default() };
    fails(Program::new(parts), "the code is over the limit of 256 MiB");
}

#[test]
fn the_width_of_an_integer_type() {
    let with = |bits| Ir::parse(&format!(r#"%0 = "t.a"() : () -> i{bits}"#));
    assert!(with(16_777_215).unwrap().to_string().contains("-> i16777215"));
    fails(with(16_777_216), "line 1, column 22");
}
