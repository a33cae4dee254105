//! The common instructions of RISC-V. The hand-written codec makes the same checks.

use std::hint::black_box;

use opcodec::{Buffer, Bytes, Encoder, Instruction};
use opcodec_benches::take_turns;

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
#[op(layout(
    R = "funct7:7 rs2:5 rs1:5 funct3:3 rd:5 0110011",
    I = "imm:12 rs1:5 funct3:3 rd:5 opcode:7",
    S = "imm[11:5] rs2:5 rs1:5 funct3:3 imm[4:0] 0100011",
    B = "imm[12|10:5] rs2:5 rs1:5 funct3:3 imm[4:1|11] 1100011",
    CI = "funct3:3 imm[5] rd:5 imm[4:0] 01",
))]
#[rustfmt::skip]
enum Op {
    #[op(bits = "imm:20 rd:5 0110111")] Lui { rd: u8, imm: u32 },
    #[op(bits = B(0))] Beq { rs1: u8, rs2: u8, imm: i16 },
    #[op(bits = B(1))] Bne { rs1: u8, rs2: u8, imm: i16 },
    #[op(bits = B(4))] Blt { rs1: u8, rs2: u8, imm: i16 },
    #[op(bits = I(2, 0x03))] Lw { rd: u8, rs1: u8, imm: i16 },
    #[op(bits = I(3, 0x03))] Ld { rd: u8, rs1: u8, imm: i16 },
    #[op(bits = I(0, 0x13))] Addi { rd: u8, rs1: u8, imm: i16 },
    #[op(bits = I(7, 0x13))] Andi { rd: u8, rs1: u8, imm: i16 },
    #[op(bits = S(2))] Sw { rs1: u8, rs2: u8, imm: i16 },
    #[op(bits = S(3))] Sd { rs1: u8, rs2: u8, imm: i16 },
    #[op(bits = R(0, 0))] Add { rd: u8, rs1: u8, rs2: u8 },
    #[op(bits = R(32, 0))] Sub { rd: u8, rs1: u8, rs2: u8 },
    #[op(bits = R(1, 0))] Mul { rd: u8, rs1: u8, rs2: u8 },
    #[op(bits = CI(0))] CAddi { rd: u8, imm: i8 },
    #[op(bits = CI(2))] CLi { rd: u8, imm: i8 },
    #[op(bits = "101 imm[11|4|9:8|10|6|7|3:1|5] 01")] CJ { imm: i16 },
}

#[inline(always)]
fn decode(code: &[u8]) -> Option<(Op, &[u8])> {
    let (half, rest) = code.split_first_chunk()?;
    let half = u16::from_le_bytes(*half);
    if half & 3 != 3 {
        return Some((decode_compressed(half)?, rest));
    }
    let (word, rest) = code.split_first_chunk()?;
    let word = u32::from_le_bytes(*word);
    let (rd, rs1, rs2) = ((word >> 7) as u8 & 31, (word >> 15) as u8 & 31, (word >> 20) as u8 & 31);
    let imm = (word as i32 >> 20) as i16;
    let stored = || imm & !31 | i16::from(rd);
    let branch = || stored() & !0x801 | i16::from(rd & 1) << 11;
    let op = match (word & 0x7f, word >> 12 & 7) {
        (0x37, _) => Op::Lui { rd, imm: word >> 12 },
        (0x63, 0) => Op::Beq { rs1, rs2, imm: branch() },
        (0x63, 1) => Op::Bne { rs1, rs2, imm: branch() },
        (0x63, 4) => Op::Blt { rs1, rs2, imm: branch() },
        (0x03, 2) => Op::Lw { rd, rs1, imm },
        (0x03, 3) => Op::Ld { rd, rs1, imm },
        (0x13, 0) => Op::Addi { rd, rs1, imm },
        (0x13, 7) => Op::Andi { rd, rs1, imm },
        (0x23, 2) => Op::Sw { rs1, rs2, imm: stored() },
        (0x23, 3) => Op::Sd { rs1, rs2, imm: stored() },
        (0x33, 0) => match word >> 25 {
            0 => Op::Add { rd, rs1, rs2 },
            32 => Op::Sub { rd, rs1, rs2 },
            1 => Op::Mul { rd, rs1, rs2 },
            _ => return None,
        },
        _ => return None,
    };
    Some((op, rest))
}

#[inline(always)]
fn decode_compressed(half: u16) -> Option<Op> {
    let (rd, sign) = ((half >> 7) as u8 & 31, (half << 3) as i16 >> 15);
    let imm = (sign << 5) as i8 | (half >> 2) as i8 & 31;
    Some(match (half & 3, half >> 13) {
        (1, 0) => Op::CAddi { rd, imm },
        (1, 2) => Op::CLi { rd, imm },
        (1, 5) => {
            let low = half >> 7 & 0x10 | half >> 1 & 0x340 | half << 2 & 0x400 | half << 1 & 0x80;
            Op::CJ { imm: sign << 11 | (low | half >> 2 & 0xe | half << 3 & 0x20) as i16 }
        }
        _ => return None,
    })
}

#[inline(always)]
fn encode(op: &Op, out: &mut Vec<u8>) -> Option<()> {
    let reg = |reg: u8, shift: u32| (reg < 32).then_some(u32::from(reg) << shift);
    let signed =
        |imm: i16, bits: u32| (imm << (16 - bits) >> (16 - bits) == imm).then_some(imm as u32);
    let r = |fixed: u32, rd, rs1, rs2| Some(fixed | reg(rd, 7)? | reg(rs1, 15)? | reg(rs2, 20)?);
    let i = |fixed: u32, rd, rs1, imm| {
        Some(fixed | reg(rd, 7)? | reg(rs1, 15)? | signed(imm, 12)? << 20)
    };
    let s = |fixed: u32, rs1, rs2, imm| {
        let imm = signed(imm, 12)?;
        r(fixed | imm >> 5 << 25 | (imm & 31) << 7, 0, rs1, rs2)
    };
    let b = |fixed: u32, rs1, rs2, imm| {
        let imm = signed(imm, 13).filter(|imm| imm & 1 == 0)?;
        r(
            fixed | imm >> 12 << 31 | (imm & 0x7e0) << 20 | (imm & 30 | imm >> 11 & 1) << 7,
            0,
            rs1,
            rs2,
        )
    };
    let ci = |fixed: u32, rd, imm: i8| {
        let imm = signed(imm.into(), 6)?;
        Some(fixed | reg(rd, 7)? | (imm & 32) << 7 | (imm & 31) << 2)
    };
    let mut short = |half: u32| {
        out.extend_from_slice(&(half as u16).to_le_bytes());
        Some(())
    };
    let word = match *op {
        Op::Lui { rd, imm } => 0x37 | reg(rd, 7)? | (imm < 1 << 20).then_some(imm << 12)?,
        Op::Beq { rs1, rs2, imm } => b(0x0063, rs1, rs2, imm)?,
        Op::Bne { rs1, rs2, imm } => b(0x1063, rs1, rs2, imm)?,
        Op::Blt { rs1, rs2, imm } => b(0x4063, rs1, rs2, imm)?,
        Op::Lw { rd, rs1, imm } => i(0x2003, rd, rs1, imm)?,
        Op::Ld { rd, rs1, imm } => i(0x3003, rd, rs1, imm)?,
        Op::Addi { rd, rs1, imm } => i(0x0013, rd, rs1, imm)?,
        Op::Andi { rd, rs1, imm } => i(0x7013, rd, rs1, imm)?,
        Op::Sw { rs1, rs2, imm } => s(0x2023, rs1, rs2, imm)?,
        Op::Sd { rs1, rs2, imm } => s(0x3023, rs1, rs2, imm)?,
        Op::Add { rd, rs1, rs2 } => r(0x33, rd, rs1, rs2)?,
        Op::Sub { rd, rs1, rs2 } => r(0x4000_0033, rd, rs1, rs2)?,
        Op::Mul { rd, rs1, rs2 } => r(0x0200_0033, rd, rs1, rs2)?,
        Op::CAddi { rd, imm } => return short(ci(0x0001, rd, imm)?),
        Op::CLi { rd, imm } => return short(ci(0x4001, rd, imm)?),
        Op::CJ { imm } => {
            let imm = signed(imm, 12).filter(|imm| imm & 1 == 0)?;
            let high = (imm & 0xb40) << 1 | (imm & 0x10) << 7 | (imm & 0x400) >> 2;
            return short(0xa001 | high | (imm & 0x80) >> 1 | (imm & 0xe) << 2 | (imm & 0x20) >> 3);
        }
    };
    out.extend_from_slice(&word.to_le_bytes());
    Some(())
}

#[inline(never)]
fn decode_by_hand(mut code: &[u8], mut each: impl FnMut(&Op)) {
    while !code.is_empty() {
        let (op, rest) = decode(code).expect("it decodes");
        each(&op);
        code = rest;
    }
}

pub(crate) fn race() {
    let real = super::decoders::compiled();
    let real: Vec<_> = real.iter().filter_map(|bytes| Op::decode(bytes).ok()).collect();
    race_on("bit patterns, shuffled", &opcodec_benches::shuffled(&real, super::INSTRUCTIONS));
    race_on("bit patterns, repeating", &real.repeat(super::INSTRUCTIONS / real.len()));
}

fn race_on(name: &str, ops: &[Op]) {
    let (code, mut expected) = (Op::encode_all(ops).expect("it encodes"), ops.iter());
    let code = black_box(&*code);
    decode_by_hand(code, |op| assert_eq!(Some(op), expected.next()));
    take_turns(
        &format!("{name}: decode"),
        &[
            ("opcodec", &|| {
                for op in Op::decode_all(code) {
                    black_box(&op.expect("it decodes"));
                }
            }),
            ("by hand", &|| decode_by_hand(code, |op| _ = black_box(op))),
        ],
    );
    take_turns(
        &format!("{name}: encode"),
        &[
            ("opcodec", &|| {
                let mut encoder = Encoder::new(Buffer::with_capacity(code.len() + 8192), ());
                ops.iter().for_each(|op| encoder.push(op).expect("it encodes"));
                assert!(encoder.into_bytes() == code);
            }),
            ("by hand", &|| {
                let mut out = Vec::with_capacity(code.len() + 8192);
                ops.iter().for_each(|op| encode(op, &mut out).expect("it encodes"));
                assert!(out == code);
            }),
        ],
    );
}
