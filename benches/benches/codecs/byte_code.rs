//! The byte code of the register machine.

use std::hint::black_box;
use std::io::Cursor;

use binrw::{BinRead, BinWrite};
use deku::prelude::*;
use opcodec::{Buffer, Encoder, Instruction};
use opcodec_benches::take_turns;
use opcodec_examples::register_vm::isa::Op;

#[derive(Debug, Clone, Copy, DekuRead, DekuWrite, BinRead, BinWrite)]
#[deku(id_type = "u8", endian = "little")]
#[brw(little)]
#[rustfmt::skip]
enum Plain {
    #[deku(id = 0)] #[brw(magic = 0u8)] Halt(u8),
    #[deku(id = 1)] #[brw(magic = 1u8)] Set(u8, i32),
    #[deku(id = 2)] #[brw(magic = 2u8)] AddConstant(u8, u8, i8),
    #[deku(id = 3)] #[brw(magic = 3u8)] ShiftRight(u8, u8, u8),
    #[deku(id = 4)] #[brw(magic = 4u8)] Add(u8, u8, u8),
    #[deku(id = 5)] #[brw(magic = 5u8)] Subtract(u8, u8, u8),
    #[deku(id = 6)] #[brw(magic = 6u8)] Multiply(u8, u8, u8),
    #[deku(id = 7)] #[brw(magic = 7u8)] And(u8, u8, u8),
    #[deku(id = 8)] #[brw(magic = 8u8)] Load(u8, u8),
    #[deku(id = 9)] #[brw(magic = 9u8)] Store(u8, u8),
    #[deku(id = 10)] #[brw(magic = 10u8)] Jump(i16),
    #[deku(id = 11)] #[brw(magic = 11u8)] JumpIfLess(u8, u8, i16),
    #[deku(id = 12)] #[brw(magic = 12u8)] JumpIfNotZero(u8, i16),
    #[deku(id = 13)] #[brw(magic = 13u8)] Call(u8, i16),
    #[deku(id = 14)] #[brw(magic = 14u8)] Return(u8),
}

#[inline(always)]
fn decode(code: &[u8]) -> Option<(Plain, &[u8])> {
    let offset = |low, high| i16::from_le_bytes([low, high]);
    Some(match *code {
        [0, a, ref rest @ ..] => (Plain::Halt(a), rest),
        [1, a, b, c, d, e, ref rest @ ..] => {
            (Plain::Set(a, i32::from_le_bytes([b, c, d, e])), rest)
        }
        [2, a, b, c, ref rest @ ..] => (Plain::AddConstant(a, b, c as i8), rest),
        [3, a, b, c, ref rest @ ..] => (Plain::ShiftRight(a, b, c), rest),
        [4, a, b, c, ref rest @ ..] => (Plain::Add(a, b, c), rest),
        [5, a, b, c, ref rest @ ..] => (Plain::Subtract(a, b, c), rest),
        [6, a, b, c, ref rest @ ..] => (Plain::Multiply(a, b, c), rest),
        [7, a, b, c, ref rest @ ..] => (Plain::And(a, b, c), rest),
        [8, a, b, ref rest @ ..] => (Plain::Load(a, b), rest),
        [9, a, b, ref rest @ ..] => (Plain::Store(a, b), rest),
        [10, a, b, ref rest @ ..] => (Plain::Jump(offset(a, b)), rest),
        [11, a, b, c, d, ref rest @ ..] => (Plain::JumpIfLess(a, b, offset(c, d)), rest),
        [12, a, b, c, ref rest @ ..] => (Plain::JumpIfNotZero(a, offset(b, c)), rest),
        [13, a, b, c, ref rest @ ..] => (Plain::Call(a, offset(b, c)), rest),
        [14, a, ref rest @ ..] => (Plain::Return(a), rest),
        _ => return None,
    })
}

#[inline(always)]
fn encode(op: &Plain, out: &mut Vec<u8>) {
    let (low, high) = (|to: i16| to as u8, |to: i16| (to >> 8) as u8);
    match *op {
        Plain::Halt(a) => out.extend_from_slice(&[0, a]),
        Plain::Set(a, value) => {
            let [b, c, d, e] = value.to_le_bytes();
            out.extend_from_slice(&[1, a, b, c, d, e]);
        }
        Plain::AddConstant(a, b, c) => out.extend_from_slice(&[2, a, b, c as u8]),
        Plain::ShiftRight(a, b, c) => out.extend_from_slice(&[3, a, b, c]),
        Plain::Add(a, b, c) => out.extend_from_slice(&[4, a, b, c]),
        Plain::Subtract(a, b, c) => out.extend_from_slice(&[5, a, b, c]),
        Plain::Multiply(a, b, c) => out.extend_from_slice(&[6, a, b, c]),
        Plain::And(a, b, c) => out.extend_from_slice(&[7, a, b, c]),
        Plain::Load(a, b) => out.extend_from_slice(&[8, a, b]),
        Plain::Store(a, b) => out.extend_from_slice(&[9, a, b]),
        Plain::Jump(to) => out.extend_from_slice(&[10, low(to), high(to)]),
        Plain::JumpIfLess(a, b, to) => out.extend_from_slice(&[11, a, b, low(to), high(to)]),
        Plain::JumpIfNotZero(a, to) => out.extend_from_slice(&[12, a, low(to), high(to)]),
        Plain::Call(a, to) => out.extend_from_slice(&[13, a, low(to), high(to)]),
        Plain::Return(a) => out.extend_from_slice(&[14, a]),
    }
}

#[inline(never)]
fn decode_by_hand(mut code: &[u8], mut each: impl FnMut(&Plain)) {
    while !code.is_empty() {
        let (op, rest) = decode(code).expect("it decodes");
        each(&op);
        code = rest;
    }
}

pub(crate) fn race() {
    let programs = [
        include_str!("../../../examples/register_vm/programs/fibonacci.s"),
        include_str!("../../../examples/register_vm/programs/sieve.s"),
        include_str!("../../../examples/register_vm/programs/collatz.s"),
        include_str!("../../../examples/register_vm/programs/sort.s"),
    ];
    let real = programs.map(|source| Op::assemble(source).expect("it assembles")).concat();
    let real: Vec<_> = Op::decode_all(&real).map(|op| op.expect("it decodes")).collect();
    race_on("byte code, shuffled", &opcodec_benches::shuffled(&real, super::INSTRUCTIONS));
    race_on("byte code, repeating", &real.repeat(super::INSTRUCTIONS / real.len()));
}

fn race_on(name: &str, ops: &[Op]) {
    let (code, mut plain) = (Op::encode_all(ops).expect("it encodes"), Vec::new());
    let code = black_box(&*code);
    decode_by_hand(code, |op| plain.push(*op));
    take_turns(
        &format!("{name}: decode"),
        &[
            ("opcodec", &|| {
                for op in Op::decode_all(code) {
                    black_box(&op.expect("it decodes"));
                }
            }),
            ("by hand", &|| decode_by_hand(code, |op| _ = black_box(op))),
            ("deku", &|| {
                let mut reader = Reader::new(Cursor::new(code));
                plain.iter().for_each(|_| {
                    _ = black_box(
                        &Plain::from_reader_with_ctx(&mut reader, ()).expect("it decodes"),
                    )
                });
            }),
            ("binrw", &|| {
                let mut reader = Cursor::new(code);
                plain
                    .iter()
                    .for_each(|_| _ = black_box(&Plain::read(&mut reader).expect("it decodes")));
            }),
        ],
    );
    let room = || Vec::with_capacity(code.len() + 8192);
    take_turns(
        &format!("{name}: encode"),
        &[
            ("opcodec", &|| {
                let mut encoder = Encoder::new(Buffer::with_capacity(code.len() + 8192), ());
                ops.iter().for_each(|op| encoder.push(op).expect("it encodes"));
                assert!(encoder.into_bytes() == code);
            }),
            ("by hand", &|| {
                let mut out = room();
                plain.iter().for_each(|op| encode(op, &mut out));
                assert!(out == code);
            }),
            ("deku", &|| {
                let mut out = Cursor::new(room());
                let mut writer = Writer::new(&mut out);
                plain.iter().for_each(|op| op.to_writer(&mut writer, ()).expect("it encodes"));
                assert!(out.into_inner() == code);
            }),
            ("binrw", &|| {
                let mut out = Cursor::new(room());
                plain.iter().for_each(|op| op.write(&mut out).expect("it encodes"));
                assert!(out.into_inner() == code);
            }),
        ],
    );
}
