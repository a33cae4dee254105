//! The registers and the memory of an NMOS 6502, its operations, and the cycles of each addressing mode.

use core::convert::Infallible;
use core::ops::Range;

use opcodec::{Abs, Flow, Integer, Memory};

use super::modes::{
    Absolute, AbsoluteX, AbsoluteY, Immediate, IndirectX, IndirectY, ZeroPage, ZeroPageX, ZeroPageY,
};

/// A jump to one of these addresses stops the run, so that the host can act as the routine there.
pub const HOST_ROUTINES: Range<u16> = 0xfff4..0xfffa;
const STACK_PAGE: u16 = 0x100;
const INTERRUPT_VECTOR: u16 = 0xfffe;

pub(super) type Step = Result<Flow<u16>, Infallible>;

pub struct Cpu {
    pub a: u8,
    pub x: u8,
    pub y: u8,
    pub stack: u8,
    pub carry: bool,
    pub overflow: bool,
    pub is_decimal: bool,
    pub masks_interrupts: bool,
    /// The values that the flags N and Z come from, which is faster than to set those.
    sign_source: u8,
    zero_source: u8,
    pub cycles: u64,
    pub memory: [u8; 1 << 16],
}

impl Memory for Cpu {
    const ADDRESS_BITS: u32 = 16;
    type Window = [u8; 3];

    #[inline]
    fn fetch(&self, address: u64) -> Option<[u8; 3]> {
        let byte = |offset| self.byte((address as u16).wrapping_add(offset));
        Some([byte(0), byte(1), byte(2)])
    }
}

#[inline]
pub(super) fn address<N: Integer + Copy + Into<u16>>(operand: Abs<N>) -> u16 {
    operand.number().map_or(0, Into::into)
}

impl Cpu {
    pub fn new(memory: [u8; 1 << 16]) -> Self {
        let (a, x, y, stack, carry, overflow, is_decimal, masks_interrupts) = Default::default();
        Self {
            a,
            x,
            y,
            stack,
            carry,
            overflow,
            is_decimal,
            masks_interrupts,
            sign_source: 0,
            zero_source: 1,
            cycles: 0,
            memory,
        }
    }

    #[inline]
    pub fn byte(&self, address: u16) -> u8 {
        self.memory[usize::from(address)]
    }

    #[inline]
    pub fn word(&self, address: u16) -> u16 {
        u16::from_le_bytes([self.byte(address), self.byte(address.wrapping_add(1))])
    }

    #[inline]
    fn pointer(&self, address: u8) -> u16 {
        u16::from_le_bytes([self.byte(address.into()), self.byte(address.wrapping_add(1).into())])
    }

    #[inline]
    pub(super) fn go(&mut self, address: u16, cycles: u64) -> Step {
        self.cycles += cycles;
        Ok(if HOST_ROUTINES.contains(&address) {
            Flow::Stop(address)
        } else {
            Flow::Jump(address.into())
        })
    }

    /// Enters the handler of interrupts, whose address it gives. That will return to `resume`.
    pub fn interrupt(&mut self, resume: u16, is_break: bool) -> u16 {
        self.push_address(resume);
        self.push(self.status(is_break));
        self.masks_interrupts = true;
        self.cycles += 7;
        self.word(INTERRUPT_VECTOR)
    }

    #[inline]
    pub(super) fn push(&mut self, value: u8) {
        self.memory[usize::from(STACK_PAGE | u16::from(self.stack))] = value;
        self.stack = self.stack.wrapping_sub(1);
    }

    #[inline]
    pub(super) fn pull(&mut self) -> u8 {
        self.stack = self.stack.wrapping_add(1);
        self.byte(STACK_PAGE | u16::from(self.stack))
    }

    #[inline]
    pub(super) fn push_address(&mut self, address: u16) {
        address.to_be_bytes().into_iter().for_each(|byte| self.push(byte));
    }

    #[inline]
    pub fn pull_address(&mut self) -> u16 {
        u16::from_le_bytes([self.pull(), self.pull()])
    }

    #[inline]
    pub(super) fn is_negative(&self) -> bool {
        self.sign_source >= 0x80
    }

    #[inline]
    pub(super) fn is_zero(&self) -> bool {
        self.zero_source == 0
    }

    pub(super) fn status(&self, is_break: bool) -> u8 {
        let flags = [
            self.is_negative(),
            self.overflow,
            true,
            is_break,
            self.is_decimal,
            self.masks_interrupts,
            self.is_zero(),
            self.carry,
        ];
        flags.into_iter().fold(0, |status, flag| status << 1 | u8::from(flag))
    }

    pub(super) fn pull_status(&mut self) {
        let status = self.pull();
        (self.sign_source, self.zero_source) = (status, !status & 2);
        [self.carry, self.masks_interrupts, self.is_decimal, self.overflow] =
            [1, 4, 8, 0x40].map(|bit| status & bit != 0);
    }

    #[inline]
    fn tested(&mut self, value: u8) -> u8 {
        (self.sign_source, self.zero_source) = (value, value);
        value
    }

    #[inline]
    fn compare(&mut self, register: u8, value: u8) {
        self.carry = register >= value;
        self.tested(register.wrapping_sub(value));
    }

    #[inline]
    fn add_binary(&mut self, value: u8) {
        let sum = u16::from(self.a) + u16::from(value) + u16::from(self.carry);
        self.overflow = (self.a ^ sum as u8) & (value ^ sum as u8) >= 0x80;
        self.carry = sum > 0xff;
        self.lda(sum as u8);
    }

    /// Z comes from the binary sum, and N and V from the sum before its high digit is adjusted.
    #[cold]
    fn add_decimal(&mut self, value: u8) {
        let low = (self.a & 0xf) + (value & 0xf) + u8::from(self.carry);
        let low = if low > 9 { (low + 6) & 0xf | 0x10 } else { low };
        let sum = u16::from(self.a & 0xf0) + u16::from(value & 0xf0) + u16::from(low);
        self.zero_source = self.a.wrapping_add(value).wrapping_add(self.carry.into());
        self.sign_source = sum as u8;
        self.overflow = (self.a ^ sum as u8) & (value ^ sum as u8) >= 0x80;
        self.carry = sum >= 0xa0;
        self.a = if self.carry { sum + 0x60 } else { sum } as u8;
    }

    /// All flags come from the binary difference.
    #[cold]
    fn subtract_decimal(&mut self, value: u8) {
        let low = i16::from(self.a & 0xf) - i16::from(value & 0xf) - i16::from(!self.carry);
        let low = if low < 0 { ((low - 6) & 0xf) - 0x10 } else { low };
        let difference = i16::from(self.a & 0xf0) - i16::from(value & 0xf0) + low;
        self.add_binary(!value);
        self.a = if difference < 0 { difference - 0x60 } else { difference } as u8;
    }

    #[inline]
    fn shifted(&mut self, result: u8, bit_out: u8) -> u8 {
        self.carry = bit_out != 0;
        self.tested(result)
    }
}

macro_rules! operations {
    ($cpu:ident: $($name:ident($($value:ident)?) $(-> $result:ty)? $effect:block)+) => {
        impl Cpu {$(
            #[inline]
            pub(super) fn $name(&mut self $(, $value: u8)?) $(-> $result)? {
                let $cpu = self;
                $effect
            }
        )+}
    };
}

operations! { cpu:
    lda(value) { cpu.a = cpu.tested(value) }
    ldx(value) { cpu.x = cpu.tested(value) }
    ldy(value) { cpu.y = cpu.tested(value) }
    ora(value) { cpu.lda(cpu.a | value) }
    and(value) { cpu.lda(cpu.a & value) }
    eor(value) { cpu.lda(cpu.a ^ value) }
    adc(value) { if cpu.is_decimal { cpu.add_decimal(value) } else { cpu.add_binary(value) } }
    sbc(value) { if cpu.is_decimal { cpu.subtract_decimal(value) } else { cpu.add_binary(!value) } }
    cmp(value) { cpu.compare(cpu.a, value) }
    cpx(value) { cpu.compare(cpu.x, value) }
    cpy(value) { cpu.compare(cpu.y, value) }
    bit(value) { (cpu.sign_source, cpu.zero_source, cpu.overflow) = (value, cpu.a & value, value & 0x40 != 0) }
    sta() -> u8 { cpu.a }
    stx() -> u8 { cpu.x }
    sty() -> u8 { cpu.y }
    asl(value) -> u8 { cpu.shifted(value << 1, value & 0x80) }
    lsr(value) -> u8 { cpu.shifted(value >> 1, value & 1) }
    rol(value) -> u8 { cpu.shifted(value << 1 | u8::from(cpu.carry), value & 0x80) }
    ror(value) -> u8 { cpu.shifted(value >> 1 | u8::from(cpu.carry) << 7, value & 1) }
    inc(value) -> u8 { cpu.tested(value.wrapping_add(1)) }
    dec(value) -> u8 { cpu.tested(value.wrapping_sub(1)) }
}

/// An addressing mode that names a byte of the memory.
pub(super) trait Mode: Copy {
    /// The cycles of a write. A read takes one less where an index stays in its page.
    const CYCLES: u64;

    /// The address, and whether a read of it saves a cycle.
    fn locate(self, cpu: &Cpu) -> (u16, bool);

    #[inline]
    fn read(self, cpu: &mut Cpu, operation: impl Fn(&mut Cpu, u8)) {
        let (address, is_quick) = self.locate(cpu);
        cpu.cycles += Self::CYCLES - u64::from(is_quick);
        operation(cpu, cpu.byte(address));
    }

    #[inline]
    fn write(self, cpu: &mut Cpu, operation: impl Fn(&mut Cpu) -> u8) {
        cpu.cycles += Self::CYCLES;
        cpu.memory[usize::from(self.locate(cpu).0)] = operation(cpu);
    }

    #[inline]
    fn change(self, cpu: &mut Cpu, operation: impl Fn(&mut Cpu, u8) -> u8) {
        let (address, _) = self.locate(cpu);
        cpu.cycles += Self::CYCLES + 2;
        cpu.memory[usize::from(address)] = operation(cpu, cpu.byte(address));
    }
}

impl Immediate {
    #[inline]
    pub(super) fn read(self, cpu: &mut Cpu, operation: impl Fn(&mut Cpu, u8)) {
        cpu.cycles += 2;
        operation(cpu, self.0);
    }
}

#[inline]
fn indexed(base: u16, index: u8) -> (u16, bool) {
    (base.wrapping_add(index.into()), (base as u8).checked_add(index).is_some())
}

macro_rules! modes {
    ($cpu:ident, $base:ident: $($mode:ident($cycles:literal) => $place:expr;)+) => {$(
        impl Mode for $mode {
            const CYCLES: u64 = $cycles;

            #[inline]
            #[allow(unused_variables, reason = "only some modes have an index")]
            fn locate(self, $cpu: &Cpu) -> (u16, bool) {
                let $base = address(self.0);
                $place
            }
        }
    )+};
}

modes! { cpu, base:
    ZeroPage(3) => (base, false);
    ZeroPageX(4) => (cpu.x.wrapping_add(base as u8).into(), false);
    ZeroPageY(4) => (cpu.y.wrapping_add(base as u8).into(), false);
    Absolute(4) => (base, false);
    AbsoluteX(5) => indexed(base, cpu.x);
    AbsoluteY(5) => indexed(base, cpu.y);
    IndirectX(6) => (cpu.pointer(cpu.x.wrapping_add(base as u8)), false);
    IndirectY(6) => indexed(cpu.pointer(base as u8), cpu.y);
}
