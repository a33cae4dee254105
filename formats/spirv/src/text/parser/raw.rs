//! What the grammar has no say in: `!N` and `OpUnknown`.

use alloc::format;

use super::{Parser, Step};
use crate::text::number::Number;

impl<'t> Parser<'t> {
    /// An instruction that starts with `first`, which is `!N` or `OpUnknown`.
    pub(super) fn raw_instruction(&mut self, first: &'t [u8], result: Option<&[u8]>) -> Step {
        if let Some(result) = result {
            return Err(self.refuse(result, "a raw instruction has its result among its operands"));
        }
        if first.starts_with(b"!") {
            self.raw_operand(first)?;
            return self.raw_operands(usize::MAX);
        }
        let (opcode, count) = (self.half_word_after("(")?, self.half_word_after(",")?);
        self.expect(")")?;
        self.push(count << 16 | opcode);
        self.raw_operands(count as usize)?;
        let found = self.words.len() - self.start;
        if found == count as usize {
            return Ok(());
        }
        Err(self.refuse(first, format!("the count is {count}, but the words come to {found}")))
    }

    /// The rest of an instruction from a `!N` on. A `result` is not yet written, and comes next.
    pub(super) fn raw_rest(&mut self, result: Option<&'t [u8]>) -> Step {
        let first = self.tokens.take();
        self.raw_operand(first)?;
        result.map_or(Ok(()), |result| self.id(result))?;
        self.raw_operands(usize::MAX)
    }

    fn raw_operands(&mut self, most_words: usize) -> Step {
        while self.tokens.is_at_operand() && self.words.len() - self.start < most_words {
            let token = self.tokens.take();
            self.raw_operand(token)?;
        }
        Ok(())
    }

    fn raw_operand(&mut self, token: &'t [u8]) -> Step {
        match token {
            [b'!', digits @ ..] => self.number(Number::WORD, digits),
            [b'%', ..] => self.id(token),
            [b'"', ..] => self.string(token),
            [b'0'..=b'9' | b'+' | b'-' | b'.', ..] if token.contains(&b'.') => {
                self.number(Number::SINGLE, token)
            }
            [b'-', ..] => self.number(Number::Integer { width: 32, is_signed: true }, token),
            [b'0'..=b'9' | b'+', ..] => self.number(Number::WORD, token),
            _ => Err(self.expected("a number, a string or an id among raw words", token)),
        }
    }

    fn half_word_after(&mut self, punctuation: &str) -> Step<u32> {
        self.expect(punctuation)?;
        let token = self.any_token()?;
        let number = Number::Integer { width: 16, is_signed: false }.parse(token);
        Ok(number.map_err(|message| self.refuse(token, message))? as u32)
    }

    fn expect(&mut self, punctuation: &str) -> Step {
        match self.any_token()? {
            token if token == punctuation.as_bytes() => Ok(()),
            token => {
                Err(self.expected(&format!("`{punctuation}` in `OpUnknown(opcode, count)`"), token))
            }
        }
    }
}
