//! Enums, trait objects, unwinding and atomics.

use std::sync::atomic::{AtomicU64, Ordering};

pub static SEEN: AtomicU64 = AtomicU64::new(0);

pub enum Token<'a> {
    Number(i128),
    Word(&'a str),
}

pub fn tokens<'a>(text: &'a str, keep: &dyn Fn(&Token<'a>) -> bool) -> Vec<Token<'a>> {
    SEEN.fetch_max(text.len() as u64, Ordering::AcqRel);
    let token = |word: &'a str| word.parse().map_or(Token::Word(word), Token::Number);
    text.split(' ').map(token).filter(keep).collect()
}
