//! The text of a compile error, since a constant cannot format.

#![allow(missing_docs, reason = "none of this is public API")]
#![allow(clippy::indexing_slicing, reason = "all of this runs at compile time")]

pub struct Message {
    bytes: [u8; 512],
    length: usize,
}

impl Message {
    pub const fn new(text: &str) -> Self {
        Self { bytes: [0; _], length: 0 }.text(text)
    }

    /// For a number that needs more than the `bits` which `key` gives it.
    pub const fn too_wide(noun: &str, number: u64, bits: u32, key: &str) -> Self {
        let number = Self::new(noun).text(" ").number(number as i128);
        let problem = number.text(" does not fit in ").number(bits as i128);
        problem.text(" bits; use a lower one, or a wider `").text(key).text("`")
    }

    pub const fn text(mut self, text: &str) -> Self {
        let mut text = text.as_bytes();
        while let [byte, rest @ ..] = text {
            self = self.byte(*byte);
            text = rest;
        }
        self
    }

    pub const fn number(self, number: i128) -> Self {
        self.text(if number < 0 { "-" } else { "" }).digits(number.unsigned_abs(), 10)
    }

    pub(super) const fn digits(self, number: u128, radix: u128) -> Self {
        let higher = if number >= radix { self.digits(number / radix, radix) } else { self };
        higher.byte(b"0123456789abcdef"[(number % radix) as usize])
    }

    const fn byte(mut self, byte: u8) -> Self {
        self.bytes[self.length] = byte;
        self.length += 1;
        self
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}
