//! Archives that a test builds itself, so that it can damage them.

/// An `ar` file of these names and contents, with no table of symbols.
pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"!<arch>\n".to_vec();
    for (name, bytes) in members {
        file.extend(format!("{name:48}{:<10}`\n", bytes.len()).bytes());
        file.extend_from_slice(bytes);
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}
