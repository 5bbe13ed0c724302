//! Respells Go's regular expressions for the `regex` crate, where the two differ.

pub fn translate(pattern: &str) -> String {
    let mut result = String::with_capacity(pattern.len());
    let mut rest = pattern;
    // Where the members of the open class start in `result`.
    let mut class = None;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        match (character, class) {
            ('\\', _) => length = escape(rest, &mut result),
            ('[', None) => {
                length += usize::from(rest.starts_with("[^"));
                result.push_str(&rest[..length]);
                class = Some(result.len());
            }
            ('[', Some(_)) if let Some(named) = named_class(rest) => {
                length = named.len();
                result.push_str(named);
            }
            (']', Some(start)) if result.len() > start => {
                class = None;
                result.push(']');
            }
            ('-', Some(_))
                if result.ends_with('-') || result.ends_with(":]") || result.ends_with(":]]") =>
            {
                result.push_str("\\-")
            }
            ('[' | ']' | '&' | '~', Some(_)) => result.extend(['\\', character]),
            ('{', None) if !starts_repetition(rest) => result.push_str("\\{"),
            _ => result.push(character),
        }
        rest = &rest[length..];
    }
    result
}

/// Writes the escape that `text` starts with, and gives its length.
fn escape(text: &str, result: &mut String) -> usize {
    let Some(letter) = text.chars().nth(1) else {
        result.push_str(text);
        return text.len();
    };
    let mut length = 1 + letter.len_utf8();
    match letter {
        'd' => result.push_str("[[:digit:]]"),
        'D' => result.push_str("[[:^digit:]]"),
        's' => result.push_str("[[:space:]]"),
        'S' => result.push_str("[[:^space:]]"),
        'w' => result.push_str("[[:word:]]"),
        'W' => result.push_str("[[:^word:]]"),
        'b' | 'B' => result.push_str(&format!("(?-u:\\{letter})")),
        '<' | '>' => result.push(letter),
        'Q' => {
            let (literal, after) =
                text[length..].split_once("\\E").unwrap_or((&text[length..], ""));
            result.push_str(&regex::escape(literal));
            length = text.len() - after.len();
        }
        _ => {
            if matches!(letter, 'p' | 'P' | 'x') && text[length..].starts_with('{') {
                length = text.find('}').map_or(length, |close| close + 1);
            }
            result.push_str(&text[..length]);
        }
    }
    length
}

/// The `[:alpha:]` that `text` starts with.
fn named_class(text: &str) -> Option<&str> {
    let name = text.strip_prefix("[:")?.split_once(":]")?.0;
    text.get(..name.len() + "[::]".len())
}

fn starts_repetition(text: &str) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    text[1..].split_once('}').is_some_and(|(counts, _)| {
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        !least.is_empty() && digits(least) && digits(most)
    })
}
