//! What each instruction does.

use alloc::boxed::Box;
use alloc::vec;

use opcodec::{Flow, Place, Rel};
#[cfg(feature = "prepared")]
use opcodec::{Prepared, Reader, RunError, sequences};

#[cfg(feature = "prepared")]
use super::isa::Op;
use super::isa::{Binary, OpHandler, Reg};

const MEMORY_VALUES: usize = 1 << 20;
const OUTSIDE: &str = "the address is outside the memory";

pub struct Machine {
    registers: [i64; 256],
    memory: Box<[i64; MEMORY_VALUES]>,
}

type Step = Result<Flow<i64>, &'static str>;

/// The code with all its pairs fused, and the longer sequences that a `Profile` finds in the programs.
///
/// # Errors
///
/// If the code is damaged.
#[cfg(feature = "prepared")]
pub fn prepare(code: &[u8]) -> Result<Prepared<Op, Machine>, RunError<&'static str>> {
    let mut prepared = Prepared::new(Reader::new(code), ())?;
    prepared.fuse_pairs().fuse(sequences![Op;
        ["store", "add", "jlt"],
        ["addi", "add", "jlt"],
        ["addi", "load", "jlt"],
        ["store", "addi", "jnz"],
        ["addi", "and", "jnz"],
        ["mul", "addi", "jlt"],
        ["load", "load", "mul", "add"],
        ["store", "addi", "store", "addi"],
        ["addi", "load", "store", "addi"],
        ["addi", "addi", "load", "add"],
    ]);
    Ok(prepared)
}

impl Machine {
    /// A machine with `argument` in r0, and zeros everywhere else.
    pub fn new(argument: i64) -> Self {
        let mut registers = [0; 256];
        registers[0] = argument;
        let memory = vec![0; MEMORY_VALUES].try_into().expect("it has that length");
        Self { registers, memory }
    }

    #[inline]
    fn get(&self, Reg(index): Reg) -> i64 {
        self.registers[usize::from(index)]
    }

    #[inline]
    fn put(&mut self, Reg(index): Reg, value: i64) -> Step {
        self.registers[usize::from(index)] = value;
        Ok(Flow::Continue)
    }

    #[inline]
    fn apply(&mut self, Binary { dst, lhs, rhs }: Binary, f: fn(i64, i64) -> i64) -> Step {
        self.put(dst, f(self.get(lhs), self.get(rhs)))
    }

    #[inline]
    fn cell(&mut self, address: Reg) -> Result<&mut i64, &'static str> {
        let address = self.get(address) as usize;
        self.memory.get_mut(address).ok_or(OUTSIDE)
    }
}

// `#[inline]` lets a loop in another crate take in the handlers.
impl OpHandler for Machine {
    type Output = i64;
    type Error = &'static str;

    #[inline]
    fn halt(&mut self, _: Place, result: Reg) -> Step {
        Ok(Flow::Stop(self.get(result)))
    }

    #[inline]
    fn set(&mut self, _: Place, dst: Reg, value: i32) -> Step {
        self.put(dst, value.into())
    }

    #[inline]
    fn add_constant(&mut self, _: Place, dst: Reg, src: Reg, value: i8) -> Step {
        self.put(dst, self.get(src).wrapping_add(value.into()))
    }

    #[inline]
    fn shift_right(&mut self, _: Place, dst: Reg, src: Reg, bits: u8) -> Step {
        self.put(dst, self.get(src).wrapping_shr(bits.into()))
    }

    #[inline]
    fn add(&mut self, _: Place, operands: Binary) -> Step {
        self.apply(operands, i64::wrapping_add)
    }

    #[inline]
    fn subtract(&mut self, _: Place, operands: Binary) -> Step {
        self.apply(operands, i64::wrapping_sub)
    }

    #[inline]
    fn multiply(&mut self, _: Place, operands: Binary) -> Step {
        self.apply(operands, i64::wrapping_mul)
    }

    #[inline]
    fn and(&mut self, _: Place, operands: Binary) -> Step {
        self.apply(operands, |lhs, rhs| lhs & rhs)
    }

    #[inline]
    fn load(&mut self, _: Place, dst: Reg, address: Reg) -> Step {
        let value = *self.cell(address)?;
        self.put(dst, value)
    }

    #[inline]
    fn store(&mut self, _: Place, address: Reg, src: Reg) -> Step {
        *self.cell(address)? = self.get(src);
        Ok(Flow::Continue)
    }

    #[inline]
    fn jump(&mut self, at: Place, to: Rel<i16>) -> Step {
        Ok(at.jump(to))
    }

    #[inline]
    fn jump_if_less(&mut self, at: Place, lhs: Reg, rhs: Reg, to: Rel<i16>) -> Step {
        Ok(if self.get(lhs) < self.get(rhs) { at.jump(to) } else { Flow::Continue })
    }

    #[inline]
    fn jump_if_not_zero(&mut self, at: Place, test: Reg, to: Rel<i16>) -> Step {
        Ok(if self.get(test) != 0 { at.jump(to) } else { Flow::Continue })
    }

    #[inline]
    fn call(&mut self, at: Place, link: Reg, to: Rel<i16>) -> Step {
        self.put(link, at.end() as i64)?;
        Ok(at.jump(to))
    }

    #[inline]
    fn return_(&mut self, _: Place, link: Reg) -> Step {
        Ok(Flow::Jump(self.get(link) as u64))
    }
}
