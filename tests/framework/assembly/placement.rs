//! Data, origins, space and alignment, and the output that is made of them.

use opcodec::text::{Assembler, assemble};
use opcodec::{BigEndian, Bytes, Conventions, Instruction, Words16};

use super::{Op, code, messages, refused};

#[test]
fn data_has_the_order_and_the_units_of_the_stream() {
    #[derive(Instruction)]
    #[op(format = Words16<BigEndian>)]
    struct Wide(u16);

    assert_eq!(
        code(".byte -1, \"a;\"\n.short 1\n.long -2\n.asciz \"b\", \"c\""),
        *b"\xffa;\x01\0\xfe\xff\xff\xffb\0c\0"
    );
    assert_eq!(
        Wide::assemble(".long 0x01020304\n.byte 5, 6\nend: .units end\n.space 1, 0x708").unwrap(),
        [1, 2, 3, 4, 5, 6, 0, 3, 7, 8]
    );
    assert!(Wide::assemble(".byte 1").unwrap_err().to_string().contains("make it whole units"));
    refused(".byte 256", "1:7: 256 does not fit in 8 bits");
    refused(".byte far\n.space 255\nfar:", "1:1: 256 does not fit in 8 bits");
}

#[test]
fn an_origin_places_what_follows() {
    #[derive(Instruction)]
    #[op(format = Bytes, conventions = Conventions::new().pack_origins())]
    struct Push(u8);

    #[derive(Instruction)]
    #[op(format = Bytes, conventions = Conventions::new().here("."))]
    struct Dotted(u8);

    let assembled =
        assemble::<Op>(b".org 0x14\njump low\n.org 0x10\nlow: push *", || (), &mut ()).unwrap();
    assert_eq!((assembled.origin, assembled.bytes), (0x10, vec![1, 0x10, 0, 0, 3, 0x10, 0]));
    assert_eq!(Push::assemble(".org 9\nPush *\n.org 3\nPush *").unwrap(), [0, 9, 0, 3]);
    refused("push 1\n.org 1\nnop", "2:1: the code at 0x0 and the code at 0x1 overlap");
    assert_eq!(code("nop\n* = 3\npush *\n*=*+1\nnop"), [0, 0, 0, 1, 3, 0, 0]);
    assert_eq!(
        Dotted::assemble("Dotted 1\n. = 3\n.equ ., . + 1\nDotted .").unwrap(),
        [0, 1, 0, 0, 0, 4]
    );
    assert!(Dotted::assemble(".: Dotted 1").is_err());
    refused(".org -1", "1:1: an address is from 0");
    refused(".org later\nlater:", "1:6: this decides where later lines go");
}

#[test]
fn space_and_alignment_follow_the_code_before_them() {
    #[derive(Instruction)]
    #[op(format = Bytes, fill = Self::Nop)]
    enum Filled {
        #[op(terminator)]
        Halt,
        Nop,
    }

    assert_eq!(
        code("push end\n.space 4 - *, 9\n.align 3, 7\n.p2align 3\nend:"),
        [1, 8, 9, 9, 7, 7, 0, 0]
    );
    assert_eq!(Filled::assemble("Nop\n.align 4\nHalt\n.align 2").unwrap(), [1, 1, 1, 1, 0, 0]);
    refused("push 1\n.space 1 - *", "2:1: the space is negative");
    refused(".align 0", "1:1: an alignment is 1 or more");
    refused("nop\n.assert end < 1, \"too long\"\nend:", "2:1: too long");
}

#[test]
fn too_much_output_is_refused_at_once() {
    refused(".space 1 << 40", "1:1: the output would be over the limit of 256 MiB");
    refused("nop\n.align 1 << 62", "2:1: the output would be over the limit");
    refused("nop\n.org 1 << 31\nnop", "2:1: with zeros up to this address");
}

#[test]
fn intel_hex_has_each_part_at_its_address() {
    let hex = |text: &str| {
        Assembler::new().intel_hex(true).assemble::<Op>(text.as_bytes(), || (), &mut ())
    };
    let text = String::from_utf8(hex(".org 0x1ffff\npush 7\n.org 2\nnop").unwrap().bytes).unwrap();
    assert_eq!(
        Vec::from_iter(text.lines()),
        [
            ":0100020000FD",
            ":020000040001F9",
            ":01FFFF000100",
            ":020000040002F8",
            ":0100000007F8",
            ":00000001FF"
        ]
    );
    assert!(messages(&hex(".org 1 << 32\nnop").unwrap_err())[0].contains("addresses of 32 bits"));
}

#[test]
fn an_annotated_text_has_each_line_and_each_expansion() {
    let text = b"; head\r\n.macro twice n\r\n push n\r\n.endmacro\r\n.org 16\r\ntop: twice 3\r\n.space 9, 1";
    let assembled = Assembler::new().annotate(true).assemble::<Op>(text, || (), &mut ()).unwrap();
    let rows: Vec<_> = assembled
        .annotated
        .lines()
        .map(|row| Vec::from_iter(row.split_whitespace()).join(" "))
        .collect();
    let expected = [
        "; head",
        ".macro twice n",
        "push n",
        ".endmacro",
        ".org 16",
        "top: twice 3",
        "00000010 01 03 > push 3",
        "00000012 01 01 01 01 01 01 01 01 .space 9, 1",
        "0000001a 01",
    ];
    assert_eq!(rows, expected);
}
