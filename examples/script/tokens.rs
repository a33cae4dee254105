//! The words of a script.

use std::collections::HashSet;

#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub(super) text: &'s str,
    pub(super) line: u32,
}

impl Token<'_> {
    pub(super) fn is_name(&self) -> bool {
        const KEYWORDS: [&str; 11] =
            ["let", "fn", "if", "else", "while", "return", "try", "catch", "throw", "print", "nil"];
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !KEYWORDS.contains(&self.text)
    }
}

/// Words, texts in quotes, `==` and single signs. A comment runs from `#` to the end of its line.
pub(super) fn split(source: &str) -> Vec<Token<'_>> {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut tokens = Vec::new();
    for (line, mut rest) in (1..).zip(source.trim_start_matches('\u{feff}').lines()) {
        while let Some(first) = rest.trim_start().chars().next().filter(|&first| first != '#') {
            rest = rest.trim_start();
            let length = match first {
                '"' => rest[1..].find('"').map_or(1, |end| end + 2),
                '=' if rest.starts_with("==") => 2,
                _ if is_in_word(first) => rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            tokens.push(Token { text: &rest[..length], line });
            rest = &rest[length..];
        }
    }
    tokens
}

/// The names inside the functions that `tokens` define, up to the end of the block that they start in.
pub(super) fn names_in_inner_functions<'s>(tokens: &[Token<'s>]) -> HashSet<&'s str> {
    // The depth of braces that the outermost open function was defined at.
    let (mut depth, mut function, mut names) = (0, None, HashSet::new());
    for token in tokens {
        match token.text {
            "fn" => _ = function.get_or_insert(depth),
            "{" => depth += 1,
            "}" if depth == 0 => break,
            "}" => {
                depth -= 1;
                function = function.filter(|&outer| outer < depth);
            }
            name if function.is_some() => _ = names.insert(name),
            _ => {}
        }
    }
    names
}
