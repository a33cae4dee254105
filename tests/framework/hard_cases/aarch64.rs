//! AArch64: one bit for the size of all registers, aliases, pages and bit masks.

use opcodec::schema::Anchor;
use opcodec::{BitField, Bytes, Conventions, Error, ErrorKind, Instruction, Operand, Origin, Rel};

/// A register where number 31 reads as zero. Bit 5 is `sf`.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub(crate) enum Reg {
    #[op(bits = "0 _0:5", text = "w{0}")] W(u8),
    #[op(bits = "1 _0:5", text = "x{0}")] X(u8),
    #[op(bits = "0 11111", rank = 1, name = "wzr")] Wzr,
    #[op(bits = "1 11111", rank = 1, name = "xzr")] Xzr,
}

/// One where it is the stack pointer.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub(crate) enum RegOrSp {
    #[op(bits = "0 _0:5", text = "w{0}")] W(u8),
    #[op(bits = "1 _0:5", text = "x{0}")] X(u8),
    #[op(bits = "0 11111", rank = 1, name = "wsp")] Wsp,
    #[op(bits = "1 11111", rank = 1, name = "sp")] Sp,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(prefix = "x", bits = "_0:5 _0!=31")]
pub(crate) struct X(u8);

impl Reg {
    fn width(self) -> u8 {
        if matches!(self, Self::X(_) | Self::Xzr) { 64 } else { 32 }
    }

    fn zero(self) -> Self {
        if self.width() == 64 { Self::Xzr } else { Self::Wzr }
    }
}

/// The page of 4 KiB that the instruction is in.
pub(crate) enum Page {}

impl Origin for Page {
    const ANCHOR: Anchor = Anchor::Start;
    const ALIGN: u32 = 4096;
    const ROUNDS_TARGET: bool = true;
}

/// A rotated run of ones, repeated over 64 bits. Its `require` leaves `BitField` to us.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(require = Mask(_0).to_bits(13).is_ok())]
pub(crate) struct Mask(#[op(hex, signless)] u64);

const NO_MASK: ErrorKind = ErrorKind::Invalid { reason: "it is no rotated run of ones" };

impl BitField for Mask {
    const MOST_BITS: u32 = 13;

    fn from_bits(bits: u64, _: u32) -> Result<Self, Error> {
        let size = 1 << (bits >> 12 << 6 | !bits & 0x3f).checked_ilog2().ok_or(NO_MASK)?;
        let (ones, turn) = ((bits as u32 & (size - 1)) + 1, (bits >> 6) as u32 & 0x3f);
        let element = (ones < size).then(|| (1u64 << ones) - 1).ok_or(NO_MASK)?;
        Ok(Self(
            (0..64)
                .step_by(size as usize)
                .fold(0u64, |all, at| all | element << at)
                .rotate_right(turn),
        ))
    }

    fn to_bits(&self, _: u32) -> Result<u64, Error> {
        let size = [2, 4, 8, 16, 32]
            .into_iter()
            .find(|&size| self.0.rotate_left(size) == self.0)
            .unwrap_or(64);
        let ones = (self.0.count_ones() * size / 64).checked_sub(1).ok_or(NO_MASK)?;
        let fields = u64::from(size == 64) << 12 | u64::from(!(2 * size - 1) & 0x3f | ones);
        let mut turns = (0..u64::from(size)).map(|turn| fields | turn << 6);
        Ok(turns.find(|&bits| Self::from_bits(bits, 13) == Ok(*self)).ok_or(NO_MASK)?)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, conventions = Conventions::new().comments(&["//"]), no_handler, no_builder)]
#[rustfmt::skip]
pub(crate) enum Op {
    #[op(name = "add", bits = "rd[5]=rn[5] 00 100010 0 imm:12 rn[4:0] rd[4:0]", text = "{rd}, {rn}, #{imm}")]
    #[op(spelling("mov {rd}, {rn}", imm = 0, require = [rd, rn].iter().any(|it| matches!(it, RegOrSp::Sp | RegOrSp::Wsp))))]
    Add { rd: RegOrSp, rn: RegOrSp, imm: u16 },

    #[op(name = "orr", bits = "rd[5]=rn[5]=rm[5] 01 01010 000 rm[4:0] shift:6 rn[4:0] rd[4:0]")]
    #[op(text = "{rd}, {rn}, {rm}{shift?, lsl #}", require = shift < rd.width())]
    #[op(spelling("mov {rd}, {rm}", rn = rd.zero(), shift = 0))]
    Orr { rd: Reg, rn: Reg, rm: Reg, #[op(default = 0)] shift: u8 },

    #[op(name = "ubfm", bits = "rd[5] 10 100110 rn[5] immr:6 imms:6 rn[4:0] rd[4:0]")]
    #[op(text = "{rd}, {rn}, #{immr}, #{imms}", require = rd.width() == rn.width() && immr.max(imms) < rd.width())]
    #[op(spelling("lsr {rd}, {rn}, #{immr}", imms = rd.width() - 1))]
    #[op(spelling("lsl {rd}, {rn}, #{shift}", shift: u8 = rd.width() - 1 - imms, require = shift < rd.width(),
        immr = (rd.width() - shift) % rd.width(), imms = rd.width() - 1 - shift))]
    Ubfm { rd: Reg, rn: Reg, immr: u8, imms: u8 },

    #[op(name = "and", bits = "1 00 100100 mask:13 rn:5 rd:5", text = "{rd}, {rn}, #{mask}")]
    And { rd: X, rn: X, mask: Mask },

    #[op(name = "adrp", bits = "1 to[1:0] 10000 to[20:2] rd:5")]
    Adrp { rd: X, #[op(address)] to: Rel<i32, Page, 4096> },
}

#[track_caller]
fn assert_line(text: &str, word: u32, listed: &str) {
    assert_eq!(Op::assemble(text).unwrap(), word.to_le_bytes());
    assert_eq!(Op::disassemble(&word.to_le_bytes()).unwrap().trim(), listed);
}

#[test]
fn one_bit_sizes_all_registers() {
    assert_line("orr w0, w1, w2, lsl #3", 0x2a02_0c20, "orr w0, w1, w2, lsl #3");
    assert_line("add sp, x1, #8", 0x9100_203f, "add sp, x1, #8");
    assert!(Op::assemble("orr x0, w1, x2").is_err() && Op::assemble("orr sp, x1, x2").is_err());
}

#[test]
fn an_alias_never_hides_its_instruction() {
    assert_line("orr x0, xzr, x1", 0xaa01_03e0, "mov x0, x1");
    assert_line("mov x0, sp", 0x9100_03e0, "mov x0, sp");
    assert_line("ubfm x0, x1, #60, #59", 0xd37c_ec20, "lsl x0, x1, #4");
    assert_line("ubfm x0, x1, #60, #58", 0xd37c_e820, "ubfm x0, x1, #60, #58");
    assert!(
        Op::assemble("lsl w0, w1, #200").unwrap_err().to_string().contains("shift < rd.width()")
    );
}

#[test]
fn a_target_counts_in_pages_and_a_mask_has_its_own_bits() {
    let code = Op::assemble(".org 0x1ffc\n adrp x0, table\n .space 0x1004\n table:").unwrap();
    assert_eq!(code[..4], 0xd000_0000u32.to_le_bytes());
    assert_line("and x0, x1, #0xff00", 0x9278_1c20, "and x0, x1, #0xff00");
    assert!(Op::assemble("and x0, x1, #5").unwrap_err().to_string().contains("no rotated run"));
}

#[test]
fn aarch64_has_the_properties_of_any_set() {
    assert!(opcodec::testing::check::<Op>().instructions > 500);
}
