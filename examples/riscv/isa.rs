//! RV64IMAC, as the tables of the RISC-V manual give it.

use opcodec::{Bytes, Instruction, Rel};

use super::operands::Reg::{Ra, Sp, T1, Zero};
use super::operands::{Access, Atomic, Reg, Upper};
use super::pseudo::{compressed, far, is_near, load};
use super::syntax::GNU;

/// An instruction, without those for control registers and the privileged ones.
///
/// After `.option rvc`, a compressed instruction has the spelling of the one that it stands for.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, conventions = GNU, fill = Self::CNop { imm: None }, no_handler)]
#[op(layout(
    R = "funct7:7 rs2:5 rs1:5 funct3:3 rd:5 opcode:7",
    I = "imm:12 rs1:5 funct3:3 rd:5 opcode:7",
    Shift = "funct6:6 shamt:6 rs1:5 funct3:3 rd:5 0010011",
    S = "imm[11:5] rs2:5 rs1:5 funct3:3 imm[4:0] 0100011",
    B = "to[12|10:5] rs2:5 rs1:5 funct3:3 to[4:1|11] 1100011",
    U = "imm:20 rd:5 opcode:7",
    Amo = "funct5:5 how[2:1] rs2:5 rs1:5 01 how[0] rd:5 0101111",
    CI = "funct3:3 imm[5] rd:5 imm[4:0] op:2",
    CB = "100 imm[5] funct2:2 rd:3+8 imm[4:0] 01",
    CA = "funct6:6 rd:3+8 funct2:2 rs2:3+8 01",
    CWord = "funct3:3 imm[5:3] rs1:3+8 imm[2|6] reg:3+8 00",
    CDouble = "funct3:3 imm[5:3] rs1:3+8 imm[7:6] reg:3+8 00",
    CBranch = "funct3:3 to[8|4:3] rs1:3+8 to[7:6|2:1|5] 01",
))]
#[op(
    pseudo("li {rd}, {value}", rd: Reg, #[op(signless)] value: i64, expand = load(rd, value)),
    pseudo("li {rd}, {value}", rd: Reg, #[op(signless)] value: i64, optional,
        expand = load(rd, value).map(compressed)),
    pseudo("call {to}", to: Rel<i32>, require = is_near(to),
        expand = far(Ra, to, |imm| Op::Jalr { rd: Ra, rs1: Ra, imm })),
    pseudo("tail {to}", to: Rel<i32>, require = is_near(to),
        expand = far(T1, to, |imm| Op::Jalr { rd: Zero, rs1: T1, imm })),
    pseudo("lla {rd}, {to}", rd: Reg, to: Rel<i32>, require = is_near(to),
        expand = far(rd, to, |imm| Op::Addi { rd, rs1: rd, imm })),
    pseudo("la {rd}, {to}", rd: Reg, to: Rel<i32>, require = is_near(to),
        expand = far(rd, to, |imm| Op::Addi { rd, rs1: rd, imm })),
)]
#[rustfmt::skip]
pub enum Op {
    #[op(name = "lui", bits = U(0b0110111))]
    Lui { #[op(def)] rd: Reg, imm: u32 },
    #[op(name = "auipc", bits = U(0b0010111))]
    Auipc { #[op(def)] rd: Reg, imm: u32 },
    #[op(name = "jal", bits = "to[20|10:1|11|19:12] rd:5 1101111")]
    #[op(spelling("j {to}", rd = Zero), spelling("jal {to}", rd = Ra))]
    Jal { #[op(def)] rd: Reg, to: Rel<i32> },
    #[op(name = "jalr", bits = I(0b000, 0b1100111), text = "{rd}, {imm}({rs1})")]
    #[op(spelling("ret", rd = Zero, rs1 = Ra, imm = 0), spelling("jr {rs1}", rd = Zero, imm = 0))]
    #[op(spelling("jalr {rs1}", rd = Ra, imm = 0), spelling("jalr {rd}, {rs1}", imm = 0))]
    #[op(spelling("jr {imm}({rs1})", rd = Zero), spelling("jalr {imm}({rs1})", rd = Ra))]
    #[op(spelling("jalr {rd}, {rs1}, {imm}", when = false))]
    Jalr { #[op(def)] rd: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "beq", bits = B(0b000))]
    #[op(spelling("beqz {rs1}, {to}", rs2 = Zero))]
    Beq { rs1: Reg, rs2: Reg, to: Rel<i16> },
    #[op(name = "bne", bits = B(0b001))]
    #[op(spelling("bnez {rs1}, {to}", rs2 = Zero))]
    Bne { rs1: Reg, rs2: Reg, to: Rel<i16> },
    #[op(name = "blt", bits = B(0b100))]
    #[op(spelling("bltz {rs1}, {to}", rs2 = Zero), spelling("bgtz {rs2}, {to}", rs1 = Zero))]
    #[op(spelling("bgt {rs2}, {rs1}, {to}", when = false))]
    Blt { rs1: Reg, rs2: Reg, to: Rel<i16> },
    #[op(name = "bge", bits = B(0b101))]
    #[op(spelling("blez {rs2}, {to}", rs1 = Zero), spelling("bgez {rs1}, {to}", rs2 = Zero))]
    #[op(spelling("ble {rs2}, {rs1}, {to}", when = false))]
    Bge { rs1: Reg, rs2: Reg, to: Rel<i16> },
    #[op(name = "bltu", bits = B(0b110))]
    #[op(spelling("bgtu {rs2}, {rs1}, {to}", when = false))]
    Bltu { rs1: Reg, rs2: Reg, to: Rel<i16> },
    #[op(name = "bgeu", bits = B(0b111))]
    #[op(spelling("bleu {rs2}, {rs1}, {to}", when = false))]
    Bgeu { rs1: Reg, rs2: Reg, to: Rel<i16> },

    #[op(name = "lb", bits = I(0b000, 0b0000011), text = "{rd}, {imm}({rs1})")]
    Lb { #[op(def)] rd: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "lh", bits = I(0b001, 0b0000011), text = "{rd}, {imm}({rs1})")]
    Lh { #[op(def)] rd: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "lw", bits = I(0b010, 0b0000011), text = "{rd}, {imm}({rs1})")]
    Lw { #[op(def)] rd: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "ld", bits = I(0b011, 0b0000011), text = "{rd}, {imm}({rs1})")]
    Ld { #[op(def)] rd: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "lbu", bits = I(0b100, 0b0000011), text = "{rd}, {imm}({rs1})")]
    Lbu { #[op(def)] rd: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "lhu", bits = I(0b101, 0b0000011), text = "{rd}, {imm}({rs1})")]
    Lhu { #[op(def)] rd: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "lwu", bits = I(0b110, 0b0000011), text = "{rd}, {imm}({rs1})")]
    Lwu { #[op(def)] rd: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "sb", bits = S(0b000), text = "{rs2}, {imm}({rs1})")]
    Sb { rs2: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "sh", bits = S(0b001), text = "{rs2}, {imm}({rs1})")]
    Sh { rs2: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "sw", bits = S(0b010), text = "{rs2}, {imm}({rs1})")]
    Sw { rs2: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },
    #[op(name = "sd", bits = S(0b011), text = "{rs2}, {imm}({rs1})")]
    Sd { rs2: Reg, rs1: Reg, #[op(default = 0)] imm: i16 },

    #[op(name = "addi", bits = I(0b000, 0b0010011))]
    #[op(spelling("nop", rd = Zero, rs1 = Zero, imm = 0), spelling("li {rd}, {imm}", rs1 = Zero))]
    #[op(spelling("mv {rd}, {rs1}", imm = 0))]
    Addi { #[op(def)] rd: Reg, rs1: Reg, imm: i16 },
    #[op(name = "slti", bits = I(0b010, 0b0010011))]
    Slti { #[op(def)] rd: Reg, rs1: Reg, imm: i16 },
    #[op(name = "sltiu", bits = I(0b011, 0b0010011))]
    #[op(spelling("seqz {rd}, {rs1}", imm = 1))]
    Sltiu { #[op(def)] rd: Reg, rs1: Reg, imm: i16 },
    #[op(name = "xori", bits = I(0b100, 0b0010011))]
    #[op(spelling("not {rd}, {rs1}", imm = -1))]
    Xori { #[op(def)] rd: Reg, rs1: Reg, imm: i16 },
    #[op(name = "ori", bits = I(0b110, 0b0010011))]
    Ori { #[op(def)] rd: Reg, rs1: Reg, imm: i16 },
    #[op(name = "andi", bits = I(0b111, 0b0010011))]
    #[op(spelling("zext.b {rd}, {rs1}", imm = 255))]
    Andi { #[op(def)] rd: Reg, rs1: Reg, imm: i16 },
    #[op(name = "addiw", bits = I(0b000, 0b0011011))]
    #[op(spelling("sext.w {rd}, {rs1}", imm = 0))]
    Addiw { #[op(def)] rd: Reg, rs1: Reg, imm: i16 },
    #[op(name = "slli", bits = Shift(0b000000, 0b001))]
    Slli { #[op(def)] rd: Reg, rs1: Reg, shamt: u8 },
    #[op(name = "srli", bits = Shift(0b000000, 0b101))]
    Srli { #[op(def)] rd: Reg, rs1: Reg, shamt: u8 },
    #[op(name = "srai", bits = Shift(0b010000, 0b101))]
    Srai { #[op(def)] rd: Reg, rs1: Reg, shamt: u8 },
    #[op(name = "slliw", bits = R(rs2 = shamt, 0b0000000, 0b001, 0b0011011))]
    Slliw { #[op(def)] rd: Reg, rs1: Reg, shamt: u8 },
    #[op(name = "srliw", bits = R(rs2 = shamt, 0b0000000, 0b101, 0b0011011))]
    Srliw { #[op(def)] rd: Reg, rs1: Reg, shamt: u8 },
    #[op(name = "sraiw", bits = R(rs2 = shamt, 0b0100000, 0b101, 0b0011011))]
    Sraiw { #[op(def)] rd: Reg, rs1: Reg, shamt: u8 },

    #[op(name = "add", bits = R(0b0000000, 0b000, 0b0110011))]
    Add { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "sub", bits = R(0b0100000, 0b000, 0b0110011))]
    #[op(spelling("neg {rd}, {rs2}", rs1 = Zero))]
    Sub { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "sll", bits = R(0b0000000, 0b001, 0b0110011))]
    Sll { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "slt", bits = R(0b0000000, 0b010, 0b0110011))]
    #[op(spelling("sltz {rd}, {rs1}", rs2 = Zero), spelling("sgtz {rd}, {rs2}", rs1 = Zero))]
    #[op(spelling("sgt {rd}, {rs2}, {rs1}", when = false))]
    Slt { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "sltu", bits = R(0b0000000, 0b011, 0b0110011))]
    #[op(spelling("snez {rd}, {rs2}", rs1 = Zero))]
    #[op(spelling("sgtu {rd}, {rs2}, {rs1}", when = false))]
    Sltu { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "xor", bits = R(0b0000000, 0b100, 0b0110011))]
    Xor { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "srl", bits = R(0b0000000, 0b101, 0b0110011))]
    Srl { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "sra", bits = R(0b0100000, 0b101, 0b0110011))]
    Sra { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "or", bits = R(0b0000000, 0b110, 0b0110011))]
    Or { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "and", bits = R(0b0000000, 0b111, 0b0110011))]
    And { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "mul", bits = R(0b0000001, 0b000, 0b0110011))]
    Mul { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "mulh", bits = R(0b0000001, 0b001, 0b0110011))]
    Mulh { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "mulhsu", bits = R(0b0000001, 0b010, 0b0110011))]
    Mulhsu { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "mulhu", bits = R(0b0000001, 0b011, 0b0110011))]
    Mulhu { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "div", bits = R(0b0000001, 0b100, 0b0110011))]
    Div { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "divu", bits = R(0b0000001, 0b101, 0b0110011))]
    Divu { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "rem", bits = R(0b0000001, 0b110, 0b0110011))]
    Rem { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "remu", bits = R(0b0000001, 0b111, 0b0110011))]
    Remu { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "addw", bits = R(0b0000000, 0b000, 0b0111011))]
    Addw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "subw", bits = R(0b0100000, 0b000, 0b0111011))]
    #[op(spelling("negw {rd}, {rs2}", rs1 = Zero))]
    Subw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "sllw", bits = R(0b0000000, 0b001, 0b0111011))]
    Sllw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "srlw", bits = R(0b0000000, 0b101, 0b0111011))]
    Srlw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "sraw", bits = R(0b0100000, 0b101, 0b0111011))]
    Sraw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "mulw", bits = R(0b0000001, 0b000, 0b0111011))]
    Mulw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "divw", bits = R(0b0000001, 0b100, 0b0111011))]
    Divw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "divuw", bits = R(0b0000001, 0b101, 0b0111011))]
    Divuw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "remw", bits = R(0b0000001, 0b110, 0b0111011))]
    Remw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "remuw", bits = R(0b0000001, 0b111, 0b0111011))]
    Remuw { #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },

    #[op(name = "fence", bits = "0000 before:4 after:4 0:13 0001111")]
    #[op(spelling("fence", before = Access::Iorw, after = Access::Iorw))]
    Fence { before: Access, after: Access },
    #[op(name = "fence.tso", bits = "1000 0011 0011 0:13 0001111")]
    FenceTso,
    #[op(name = "ecall", bits = "0:12 0:13 1110011")]
    Ecall,
    #[op(name = "ebreak", bits = "1:12 0:13 1110011")]
    Ebreak,

    #[op(name = "lr.", bits = Amo(0b00010, rs2 = 0), text = "{how} {rd}, ({rs1})")]
    Lr { how: Atomic, #[op(def)] rd: Reg, rs1: Reg },
    #[op(name = "sc.", bits = Amo(0b00011), text = "{how} {rd}, {rs2}, ({rs1})")]
    Sc { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amoswap.", bits = Amo(0b00001), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amoswap { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amoadd.", bits = Amo(0b00000), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amoadd { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amoxor.", bits = Amo(0b00100), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amoxor { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amoand.", bits = Amo(0b01100), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amoand { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amoor.", bits = Amo(0b01000), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amoor { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amomin.", bits = Amo(0b10000), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amomin { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amomax.", bits = Amo(0b10100), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amomax { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amominu.", bits = Amo(0b11000), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amominu { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },
    #[op(name = "amomaxu.", bits = Amo(0b11100), text = "{how} {rd}, {rs2}, ({rs1})")]
    Amomaxu { how: Atomic, #[op(def)] rd: Reg, rs1: Reg, rs2: Reg },

    #[op(name = "c.unimp", bits = "0:16", rank = 1, terminator)]
    #[op(spelling("unimp", optional))]
    CUnimp,
    #[op(name = "c.addi4spn", bits = "000 imm[5:4|9:6|2|3] rd:3+8 00 imm!=0", text = "{rd}, sp, {imm}")]
    #[op(spelling("addi {rd}, {sp}, {imm}", optional, sp: Reg = Sp))]
    CAddi4spn { #[op(def)] rd: Reg, imm: u16 },
    #[op(name = "c.lw", bits = CWord(0b010), text = "{reg}, {imm}({rs1})")]
    #[op(spelling("lw {reg}, {imm}({rs1})", optional))]
    CLw { #[op(def)] reg: Reg, rs1: Reg, #[op(default = 0)] imm: u8 },
    #[op(name = "c.ld", bits = CDouble(0b011), text = "{reg}, {imm}({rs1})")]
    #[op(spelling("ld {reg}, {imm}({rs1})", optional))]
    CLd { #[op(def)] reg: Reg, rs1: Reg, #[op(default = 0)] imm: u8 },
    #[op(name = "c.sw", bits = CWord(0b110), text = "{reg}, {imm}({rs1})")]
    #[op(spelling("sw {reg}, {imm}({rs1})", optional))]
    CSw { reg: Reg, rs1: Reg, #[op(default = 0)] imm: u8 },
    #[op(name = "c.sd", bits = CDouble(0b111), text = "{reg}, {imm}({rs1})")]
    #[op(spelling("sd {reg}, {imm}({rs1})", optional))]
    CSd { reg: Reg, rs1: Reg, #[op(default = 0)] imm: u8 },

    #[op(name = "c.nop", bits = CI(0b000, rd = 0, 0b01), rank = 1)]
    #[op(spelling("nop", optional, imm = None))]
    #[op(spelling("addi {zero}, {zero}, 0", optional, zero: Reg = Zero, imm = None))]
    CNop { imm: Option<i8> },
    #[op(name = "c.addi", bits = CI(0b000, 0b01))]
    #[op(spelling("addi {rd}, {rd}, {imm}", optional, require = rd != Zero && imm != 0))]
    CAddi { rd: Reg, imm: i8 },
    #[op(name = "c.addiw", bits = "001 imm[5] rd:5 imm[4:0] 01 rd!=0")]
    #[op(spelling("sext.w {rd}, {rd}", optional, imm = 0))]
    #[op(spelling("addiw {rd}, {rd}, {imm}", optional))]
    CAddiw { rd: Reg, imm: i8 },
    #[op(name = "c.li", bits = CI(0b010, 0b01))]
    #[op(spelling("li {rd}, {imm}", optional, require = rd != Zero))]
    #[op(spelling("mv {rd}, {zero}", optional, zero: Reg = Zero, imm = 0, require = rd != Zero))]
    #[op(spelling("addi {rd}, {zero}, {imm}", optional, zero: Reg = Zero, require = rd != Zero))]
    #[op(spelling("sext.w {rd}, {zero}", optional, zero: Reg = Zero, imm = 0, require = rd != Zero))]
    #[op(spelling("addiw {rd}, {zero}, {imm}", optional, zero: Reg = Zero, require = rd != Zero))]
    CLi { #[op(def)] rd: Reg, imm: i8 },
    #[op(name = "c.addi16sp", bits = "011 imm[9] 00010 imm[4|6|8:7|5] 01 imm!=0", text = "sp, {imm}", rank = 1)]
    #[op(spelling("addi {sp}, {sp}, {imm}", optional, sp: Reg = Sp))]
    CAddi16sp { imm: i16 },
    #[op(name = "c.lui", bits = "011 imm[5] rd:5 imm[4:0] 01 imm!=0")]
    #[op(spelling("lui {rd}, {imm}", optional, require = rd != Zero))]
    CLui { #[op(def)] rd: Reg, imm: Upper },
    #[op(name = "c.srli", bits = CB(0b00))]
    #[op(spelling("srli {rd}, {rd}, {imm}", optional, require = imm != 0))]
    CSrli { rd: Reg, imm: u8 },
    #[op(name = "c.srai", bits = CB(0b01))]
    #[op(spelling("srai {rd}, {rd}, {imm}", optional, require = imm != 0))]
    CSrai { rd: Reg, imm: u8 },
    #[op(name = "c.andi", bits = CB(0b10))]
    #[op(spelling("andi {rd}, {rd}, {imm}", optional))]
    CAndi { rd: Reg, imm: i8 },
    #[op(name = "c.sub", bits = CA(0b100011, 0b00))]
    #[op(spelling("sub {rd}, {rd}, {rs2}", optional))]
    CSub { rd: Reg, rs2: Reg },
    #[op(name = "c.xor", bits = CA(0b100011, 0b01))]
    #[op(spelling("xor {rd}, {rd}, {rs2}", optional), spelling("xor {rd}, {rs2}, {rd}", optional))]
    CXor { rd: Reg, rs2: Reg },
    #[op(name = "c.or", bits = CA(0b100011, 0b10))]
    #[op(spelling("or {rd}, {rd}, {rs2}", optional), spelling("or {rd}, {rs2}, {rd}", optional))]
    COr { rd: Reg, rs2: Reg },
    #[op(name = "c.and", bits = CA(0b100011, 0b11))]
    #[op(spelling("and {rd}, {rd}, {rs2}", optional), spelling("and {rd}, {rs2}, {rd}", optional))]
    CAnd { rd: Reg, rs2: Reg },
    #[op(name = "c.subw", bits = CA(0b100111, 0b00))]
    #[op(spelling("subw {rd}, {rd}, {rs2}", optional))]
    CSubw { rd: Reg, rs2: Reg },
    #[op(name = "c.addw", bits = CA(0b100111, 0b01))]
    #[op(spelling("addw {rd}, {rd}, {rs2}", optional), spelling("addw {rd}, {rs2}, {rd}", optional))]
    CAddw { rd: Reg, rs2: Reg },
    #[op(name = "c.j", bits = "101 to[11|4|9:8|10|6|7|3:1|5] 01", terminator)]
    #[op(spelling("j {to}", optional), spelling("jal {zero}, {to}", optional, zero: Reg = Zero))]
    CJ { to: Rel<i16> },
    #[op(name = "c.beqz", bits = CBranch(0b110))]
    #[op(spelling("beqz {rs1}, {to}", optional))]
    #[op(spelling("beq {rs1}, {zero}, {to}", optional, zero: Reg = Zero))]
    #[op(spelling("beq {zero}, {rs1}, {to}", optional, zero: Reg = Zero))]
    CBeqz { rs1: Reg, to: Rel<i16> },
    #[op(name = "c.bnez", bits = CBranch(0b111))]
    #[op(spelling("bnez {rs1}, {to}", optional))]
    #[op(spelling("bne {rs1}, {zero}, {to}", optional, zero: Reg = Zero))]
    #[op(spelling("bne {zero}, {rs1}, {to}", optional, zero: Reg = Zero))]
    CBnez { rs1: Reg, to: Rel<i16> },

    #[op(name = "c.slli", bits = CI(0b000, 0b10))]
    #[op(spelling("slli {rd}, {rd}, {imm}", optional, require = rd != Zero && imm != 0))]
    CSlli { rd: Reg, imm: u8 },
    #[op(name = "c.lwsp", bits = "010 imm[5] rd:5 imm[4:2|7:6] 10 rd!=0", text = "{rd}, {imm}(sp)")]
    #[op(spelling("lw {rd}, {imm}({sp})", optional, sp: Reg = Sp))]
    CLwsp { #[op(def)] rd: Reg, #[op(default = 0)] imm: u8 },
    #[op(name = "c.ldsp", bits = "011 imm[5] rd:5 imm[4:3|8:6] 10 rd!=0", text = "{rd}, {imm}(sp)")]
    #[op(spelling("ld {rd}, {imm}({sp})", optional, sp: Reg = Sp))]
    CLdsp { #[op(def)] rd: Reg, #[op(default = 0)] imm: u16 },
    #[op(name = "c.jr", bits = "1000 rs1:5 00000 10 rs1!=0", rank = 1, terminator)]
    #[op(spelling("ret", optional, rs1 = Ra), spelling("jr {rs1}", optional))]
    #[op(spelling("jalr {zero}, 0({rs1})", optional, zero: Reg = Zero))]
    CJr { rs1: Reg },
    #[op(name = "c.mv", bits = "1000 rd:5 rs2:5 10")]
    #[op(spelling("mv {rd}, {rs2}", optional, require = rd != Zero))]
    #[op(spelling("addi {rd}, {rs2}, 0", optional, require = rd != Zero))]
    #[op(spelling("add {rd}, {zero}, {rs2}", optional, zero: Reg = Zero, require = rd != Zero))]
    #[op(spelling("add {rd}, {rs2}, {zero}", optional, zero: Reg = Zero, require = rd != Zero))]
    CMv { #[op(def)] rd: Reg, rs2: Reg },
    #[op(name = "c.ebreak", bits = "1001 00000 00000 10", rank = 2)]
    #[op(spelling("ebreak", optional))]
    CEbreak,
    #[op(name = "c.jalr", bits = "1001 rs1:5 00000 10", rank = 1)]
    #[op(spelling("jalr {rs1}", optional), spelling("jalr {ra}, 0({rs1})", optional, ra: Reg = Ra))]
    CJalr { rs1: Reg },
    #[op(name = "c.add", bits = "1001 rd:5 rs2:5 10")]
    #[op(spelling("add {rd}, {rd}, {rs2}", optional, require = rd != Zero))]
    #[op(spelling("add {rd}, {rs2}, {rd}", optional, require = rd != Zero))]
    CAdd { rd: Reg, rs2: Reg },
    #[op(name = "c.swsp", bits = "110 imm[5:2|7:6] rs2:5 10", text = "{rs2}, {imm}(sp)")]
    #[op(spelling("sw {rs2}, {imm}({sp})", optional, sp: Reg = Sp))]
    CSwsp { rs2: Reg, #[op(default = 0)] imm: u8 },
    #[op(name = "c.sdsp", bits = "111 imm[5:3|8:6] rs2:5 10", text = "{rs2}, {imm}(sp)")]
    #[op(spelling("sd {rs2}, {imm}({sp})", optional, sp: Reg = Sp))]
    CSdsp { rs2: Reg, #[op(default = 0)] imm: u16 },
}
