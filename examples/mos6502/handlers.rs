//! Each opcode: an operation of the [`Cpu`] in an addressing mode.

use core::convert::Infallible;

use opcodec::{Flow, FromEnd, Place, Rel};

use super::cpu::{Cpu, Mode, Step, address};
use super::isa::OpHandler;
use super::modes::{
    Absolute, AbsoluteX, AbsoluteY, Entry, Immediate, Indirect, IndirectX, IndirectY, ZeroPage,
    ZeroPageX, ZeroPageY,
};

/// `$access` says whether the operation reads its operand, writes it or changes it.
macro_rules! with_operands {
    ($access:ident: $($operation:ident = $($handler:ident($mode:ty))+;)+) => {$($(
        #[inline]
        fn $handler(&mut self, _: Place, operand: $mode) -> Step {
            operand.$access(self, Self::$operation);
            Ok(Flow::Continue)
        }
    )+)+};
}

macro_rules! implied {
    ($cpu:ident: $($handler:ident($cycles:literal) => $effect:expr;)+) => {$(
        #[inline]
        fn $handler(&mut self, _: Place) -> Step {
            let $cpu = self;
            $cpu.cycles += $cycles;
            $effect;
            Ok(Flow::Continue)
        }
    )+};
}

macro_rules! branches {
    ($cpu:ident: $($handler:ident => $condition:expr;)+) => {$(
        #[inline]
        fn $handler(&mut self, at: Place, to: Rel<i8, FromEnd>) -> Step {
            let $cpu = self;
            $cpu.cycles += 2;
            if !$condition {
                return Ok(Flow::Continue);
            }
            let next = at.end() as u16;
            let target = next.wrapping_add_signed(to.number().unwrap_or(0).into());
            $cpu.cycles += 1 + u64::from(next >> 8 != target >> 8);
            Ok(Flow::Jump(target.into()))
        }
    )+};
}

impl OpHandler for Cpu {
    /// The address at which the program has called its host.
    type Output = u16;
    type Error = Infallible;

    with_operands! { read:
        lda = lda_immediate(Immediate) lda_zero_page(ZeroPage) lda_zero_page_x(ZeroPageX)
            lda_absolute(Absolute) lda_absolute_x(AbsoluteX) lda_absolute_y(AbsoluteY)
            lda_indirect_x(IndirectX) lda_indirect_y(IndirectY);
        ldx = ldx_immediate(Immediate) ldx_zero_page(ZeroPage) ldx_zero_page_y(ZeroPageY)
            ldx_absolute(Absolute) ldx_absolute_y(AbsoluteY);
        ldy = ldy_immediate(Immediate) ldy_zero_page(ZeroPage) ldy_zero_page_x(ZeroPageX)
            ldy_absolute(Absolute) ldy_absolute_x(AbsoluteX);
        ora = ora_immediate(Immediate) ora_zero_page(ZeroPage) ora_zero_page_x(ZeroPageX)
            ora_absolute(Absolute) ora_absolute_x(AbsoluteX) ora_absolute_y(AbsoluteY)
            ora_indirect_x(IndirectX) ora_indirect_y(IndirectY);
        and = and_immediate(Immediate) and_zero_page(ZeroPage) and_zero_page_x(ZeroPageX)
            and_absolute(Absolute) and_absolute_x(AbsoluteX) and_absolute_y(AbsoluteY)
            and_indirect_x(IndirectX) and_indirect_y(IndirectY);
        eor = eor_immediate(Immediate) eor_zero_page(ZeroPage) eor_zero_page_x(ZeroPageX)
            eor_absolute(Absolute) eor_absolute_x(AbsoluteX) eor_absolute_y(AbsoluteY)
            eor_indirect_x(IndirectX) eor_indirect_y(IndirectY);
        adc = adc_immediate(Immediate) adc_zero_page(ZeroPage) adc_zero_page_x(ZeroPageX)
            adc_absolute(Absolute) adc_absolute_x(AbsoluteX) adc_absolute_y(AbsoluteY)
            adc_indirect_x(IndirectX) adc_indirect_y(IndirectY);
        sbc = sbc_immediate(Immediate) sbc_zero_page(ZeroPage) sbc_zero_page_x(ZeroPageX)
            sbc_absolute(Absolute) sbc_absolute_x(AbsoluteX) sbc_absolute_y(AbsoluteY)
            sbc_indirect_x(IndirectX) sbc_indirect_y(IndirectY);
        cmp = cmp_immediate(Immediate) cmp_zero_page(ZeroPage) cmp_zero_page_x(ZeroPageX)
            cmp_absolute(Absolute) cmp_absolute_x(AbsoluteX) cmp_absolute_y(AbsoluteY)
            cmp_indirect_x(IndirectX) cmp_indirect_y(IndirectY);
        cpx = cpx_immediate(Immediate) cpx_zero_page(ZeroPage) cpx_absolute(Absolute);
        cpy = cpy_immediate(Immediate) cpy_zero_page(ZeroPage) cpy_absolute(Absolute);
        bit = bit_zero_page(ZeroPage) bit_absolute(Absolute);
    }

    with_operands! { write:
        sta = sta_zero_page(ZeroPage) sta_zero_page_x(ZeroPageX) sta_absolute(Absolute)
            sta_absolute_x(AbsoluteX) sta_absolute_y(AbsoluteY) sta_indirect_x(IndirectX)
            sta_indirect_y(IndirectY);
        stx = stx_zero_page(ZeroPage) stx_zero_page_y(ZeroPageY) stx_absolute(Absolute);
        sty = sty_zero_page(ZeroPage) sty_zero_page_x(ZeroPageX) sty_absolute(Absolute);
    }

    with_operands! { change:
        asl = asl_zero_page(ZeroPage) asl_zero_page_x(ZeroPageX) asl_absolute(Absolute)
            asl_absolute_x(AbsoluteX);
        lsr = lsr_zero_page(ZeroPage) lsr_zero_page_x(ZeroPageX) lsr_absolute(Absolute)
            lsr_absolute_x(AbsoluteX);
        rol = rol_zero_page(ZeroPage) rol_zero_page_x(ZeroPageX) rol_absolute(Absolute)
            rol_absolute_x(AbsoluteX);
        ror = ror_zero_page(ZeroPage) ror_zero_page_x(ZeroPageX) ror_absolute(Absolute)
            ror_absolute_x(AbsoluteX);
        inc = inc_zero_page(ZeroPage) inc_zero_page_x(ZeroPageX) inc_absolute(Absolute)
            inc_absolute_x(AbsoluteX);
        dec = dec_zero_page(ZeroPage) dec_zero_page_x(ZeroPageX) dec_absolute(Absolute)
            dec_absolute_x(AbsoluteX);
    }

    implied! { cpu:
        asl_a(2) => cpu.a = cpu.asl(cpu.a);
        lsr_a(2) => cpu.a = cpu.lsr(cpu.a);
        rol_a(2) => cpu.a = cpu.rol(cpu.a);
        ror_a(2) => cpu.a = cpu.ror(cpu.a);
        dex(2) => cpu.x = cpu.dec(cpu.x);
        dey(2) => cpu.y = cpu.dec(cpu.y);
        inx(2) => cpu.x = cpu.inc(cpu.x);
        iny(2) => cpu.y = cpu.inc(cpu.y);
        tax(2) => cpu.ldx(cpu.a);
        tay(2) => cpu.ldy(cpu.a);
        txa(2) => cpu.lda(cpu.x);
        tya(2) => cpu.lda(cpu.y);
        tsx(2) => cpu.ldx(cpu.stack);
        txs(2) => cpu.stack = cpu.x;
        pha(3) => cpu.push(cpu.a);
        php(3) => cpu.push(cpu.status(true));
        pla(4) => { let value = cpu.pull(); cpu.lda(value) };
        plp(4) => cpu.pull_status();
        clc(2) => cpu.carry = false;
        sec(2) => cpu.carry = true;
        cli(2) => cpu.masks_interrupts = false;
        sei(2) => cpu.masks_interrupts = true;
        clv(2) => cpu.overflow = false;
        cld(2) => cpu.is_decimal = false;
        sed(2) => cpu.is_decimal = true;
    }

    branches! { cpu:
        bpl => !cpu.is_negative();
        bmi => cpu.is_negative();
        bvc => !cpu.overflow;
        bvs => cpu.overflow;
        bcc => !cpu.carry;
        bcs => cpu.carry;
        bne => !cpu.is_zero();
        beq => cpu.is_zero();
    }

    #[inline]
    fn nop(&mut self, _: Place) -> Step {
        self.cycles += 2;
        Ok(Flow::Continue)
    }

    #[inline]
    fn jmp(&mut self, _: Place, Entry(to): Entry) -> Step {
        self.go(address(to), 3)
    }

    /// The pointer's second byte comes from the page of its first.
    #[inline]
    fn jmp_indirect(&mut self, _: Place, Indirect(pointer): Indirect) -> Step {
        let [low, page] = address(pointer).to_le_bytes();
        let target =
            [low, low.wrapping_add(1)].map(|low| self.byte(u16::from_le_bytes([low, page])));
        self.go(u16::from_le_bytes(target), 5)
    }

    #[inline]
    fn jsr(&mut self, at: Place, Entry(to): Entry) -> Step {
        self.push_address((at.end() - 1) as u16);
        self.go(address(to), 6)
    }

    #[inline]
    fn rts(&mut self, _: Place) -> Step {
        let last_byte = self.pull_address();
        self.go(last_byte.wrapping_add(1), 6)
    }

    fn rti(&mut self, _: Place) -> Step {
        self.pull_status();
        let address = self.pull_address();
        self.go(address, 6)
    }

    /// It skips the byte after it.
    fn brk(&mut self, at: Place) -> Step {
        Ok(Flow::Jump(self.interrupt((at.end() + 1) as u16, true).into()))
    }
}
