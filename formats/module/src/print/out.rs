//! The buffer that text is put together in, and the spelling of names and strings.

/// Takes the next piece of text, and tells whether it wants more.
pub(super) type Sink<'s> = dyn FnMut(&[u8]) -> bool + 's;

const CAPACITY: usize = 1 << 16;

/// So many bytes are copied without a call of `memcpy`.
pub(super) const SHORT: usize = 32;

pub(super) type Buffer = Box<[u8; CAPACITY + SHORT]>;

pub(super) fn buffer() -> Buffer {
    Box::new([0; CAPACITY + SHORT])
}

pub(super) struct Out<'s> {
    buffer: Buffer,
    /// Below `CAPACITY`, which the compiler can see from its type.
    filled: u16,
    /// How many bytes came before the buffer.
    flushed: u64,
    sink: &'s mut Sink<'s>,
    /// Whether all further text is thrown away.
    pub(super) is_stopped: bool,
}

fn is_plain(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\')
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'-') | (byte == b'.') | (byte == b'_')
}

/// It does not stop early, so that it can test many bytes at once.
#[inline(always)]
fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, &byte| all & test(byte))
}

impl<'s> Out<'s> {
    pub(super) fn new(buffer: Buffer, sink: &'s mut Sink<'s>) -> Self {
        Self { buffer, filled: 0, flushed: 0, sink, is_stopped: false }
    }

    pub(super) fn finish(mut self) -> Buffer {
        self.flush(self.filled.into());
        self.buffer
    }

    /// Hands over the text so far, and no more.
    pub(super) fn stop(&mut self) {
        self.flush(self.filled.into());
        self.is_stopped = true;
    }

    /// Hands over the text so far, and then this.
    pub(super) fn pass(&mut self, text: &[u8]) {
        self.flush(self.filled.into());
        self.is_stopped = self.is_stopped || !(text.is_empty() || (self.sink)(text));
        self.flushed += text.len() as u64;
    }

    #[cold]
    fn flush(&mut self, length: usize) {
        self.is_stopped = self.is_stopped || !(length == 0 || (self.sink)(&self.buffer[..length]));
        self.flushed += length as u64;
        self.filled = 0;
    }

    #[inline]
    pub(super) fn position(&self) -> u64 {
        self.flushed + u64::from(self.filled)
    }

    /// The text from a position on, if the buffer still has it.
    pub(super) fn since(&self, position: u64) -> Option<&[u8]> {
        self.buffer.get(position.checked_sub(self.flushed)? as usize..self.filled.into())
    }

    /// Adds the first `length` of a few bytes.
    #[inline(always)]
    pub(super) fn put_short(&mut self, bytes: &[u8], length: usize) {
        let start = usize::from(self.filled);
        self.buffer[start..start + bytes.len()].copy_from_slice(bytes);
        match u16::try_from(start + length) {
            Ok(end) => self.filled = end,
            Err(_) => self.flush(start + length),
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, text: impl AsRef<[u8]>) {
        match text.as_ref() {
            bytes if bytes.len() <= SHORT => self.put_short(bytes, bytes.len()),
            bytes => self.put_long(bytes),
        }
    }

    pub(super) fn put_long(&mut self, mut bytes: &[u8]) {
        while let Some((part, rest)) = bytes.split_at_checked(CAPACITY - usize::from(self.filled)) {
            self.buffer[self.filled.into()..CAPACITY].copy_from_slice(part);
            self.flush(CAPACITY);
            bytes = rest;
        }
        self.buffer[self.filled.into()..][..bytes.len()].copy_from_slice(bytes);
        self.filled += bytes.len() as u16;
    }

    #[inline(always)]
    pub(super) fn put_if(&mut self, is_wanted: bool, text: &str) {
        if is_wanted {
            self.put(text);
        }
    }

    /// Adds a few parts, where speed does not matter.
    pub(super) fn put_all(&mut self, parts: &[&str]) {
        parts.iter().for_each(|part| self.put_long(part.as_bytes()));
    }

    fn escape(&mut self, byte: u8) {
        self.put("\\");
        self.hex(byte.into(), 2);
    }

    pub(super) fn escaped(&mut self, text: &[u8]) {
        if all(text, is_plain) {
            return self.put_long(text);
        }
        for &byte in text {
            match byte {
                b'\\' => self.put(r"\\"),
                _ if is_plain(byte) => self.put([byte]),
                _ => self.escape(byte),
            }
        }
    }

    pub(super) fn quoted(&mut self, text: &[u8]) {
        self.put("\"");
        self.escaped(text);
        self.put("\"");
    }

    /// The name of a value, type or comdat, after its sigil.
    pub(super) fn name(&mut self, name: &[u8]) {
        match name {
            [first, ..] if !first.is_ascii_digit() && all(name, is_in_word) => self.put_long(name),
            _ => self.quoted(name),
        }
    }

    /// The name of a list or kind of metadata, which cannot have quotes. It cannot be empty either.
    pub(super) fn metadata_name(&mut self, name: &[u8]) {
        self.put("!");
        self.put_if(name.is_empty(), r"\00");
        for (index, &byte) in name.iter().enumerate() {
            if (is_in_word(byte) || byte == b'$') && (index > 0 || !byte.is_ascii_digit()) {
                self.put([byte]);
            } else {
                self.escape(byte);
            }
        }
    }
}
