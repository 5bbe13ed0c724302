//! Reads a pattern as Go does, and writes each part so that the `regex` crate means the same by it.
//!
//! Nothing is passed through unread, because much that is plain text to Go is syntax to that crate:
//! `\<`, a lone `{`, and `[`, `&&` or `--` within a class.

use std::collections::HashSet;

/// The error is the cause, in words.
type Result<T> = std::result::Result<T, String>;

const MAX_REPEATS: u32 = 1000;
const FLAGS: &str = "imsU";
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

pub fn respell(pattern: &str) -> Result<String> {
    let mut reader =
        Reader { rest: pattern, out: String::new(), open_groups: 0, names: HashSet::new() };
    let mut is_repeatable = false;
    while !reader.rest.is_empty() {
        is_repeatable = match reader.repetition()? {
            Some(operator) if is_repeatable => {
                reader.out.push_str(operator);
                false
            }
            Some(operator) => {
                return Err(format!(
                    "`{operator}` has nothing to repeat; put `\\` before it to match it as text"
                ));
            }
            None if reader.take("\\Q") => reader.quoted() || is_repeatable,
            None => reader.part()?,
        };
    }
    if reader.open_groups > 0 {
        return Err("a `(` is not closed; write `\\(` to match it as text".into());
    }
    Ok(reader.out)
}

struct Reader<'p> {
    rest: &'p str,
    out: String,
    open_groups: usize,
    names: HashSet<&'p str>,
}

impl<'p> Reader<'p> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn take_character(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    /// At most `limit` characters.
    fn take_while(&mut self, limit: usize, accepts: impl Fn(char) -> bool) -> &'p str {
        let taken = self.rest.chars().take(limit).take_while(|character| accepts(*character));
        let (taken, rest) = self.rest.split_at(taken.map(char::len_utf8).sum());
        self.rest = rest;
        taken
    }

    /// The `*`, `+?` or `{2,5}` that comes next, if one does.
    fn repetition(&mut self) -> Result<Option<&'p str>> {
        let start = self.rest;
        if !(self.take("*") || self.take("+") || self.take("?")) {
            let Some((least, most)) = self.counts() else {
                self.rest = start;
                return Ok(None);
            };
            if least > most || most > MAX_REPEATS {
                return Err(format!("the counts in `{{}}` must ascend, up to {MAX_REPEATS}"));
            }
        }
        self.take("?");
        Ok(Some(&start[..start.len() - self.rest.len()]))
    }

    fn counts(&mut self) -> Option<(u32, u32)> {
        self.take("{").then_some(())?;
        let least = self.count()?;
        let most =
            if self.take(",") && !self.rest.starts_with('}') { self.count()? } else { least };
        self.take("}").then_some((least, most))
    }

    fn count(&mut self) -> Option<u32> {
        let digits = self.take_while(usize::MAX, |character| character.is_ascii_digit());
        let is_number = digits == "0" || !(digits.is_empty() || digits.starts_with('0'));
        is_number.then(|| digits.parse().unwrap_or(u32::MAX))
    }

    /// The text up to `\E`. Returns whether there is any.
    fn quoted(&mut self) -> bool {
        let (text, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
        self.out.push_str(&regex::escape(text));
        self.rest = rest;
        !text.is_empty()
    }

    /// Anything but a repetition. Returns whether one may follow it.
    fn part(&mut self) -> Result<bool> {
        let same = [("^", "^"), ("$", "$"), (".", "."), ("\\A", "\\A"), ("\\z", "\\z")];
        let ascii_only = [("\\b", "(?-u:\\b)"), ("\\B", "(?-u:\\B)")];
        if let Some((_, ours)) = same.iter().chain(&ascii_only).find(|(go, _)| self.take(go)) {
            self.out.push_str(ours);
        } else if self.take("|") {
            self.out.push('|');
            return Ok(false);
        } else if self.take("(") {
            return self.open_group().map(|()| false);
        } else if self.take(")") {
            self.open_groups = (self.open_groups.checked_sub(1))
                .ok_or("a `)` closes nothing; write `\\)` to match it as text")?;
            self.out.push(')');
        } else if self.take("[") {
            self.class()?;
        } else if !self.escaped_class()? {
            let code = self.code_point()?;
            self.write_range(code, code);
        }
        Ok(true)
    }

    fn open_group(&mut self) -> Result<()> {
        self.open_groups += 1;
        if self.take("?P<") || self.take("?<") {
            return self.named_group();
        } else if self.take("?") {
            return self.flags();
        }
        self.out.push('(');
        Ok(())
    }

    fn named_group(&mut self) -> Result<()> {
        let name = self.take_while(usize::MAX, |c| c.is_ascii_alphanumeric() || c == '_');
        if name.is_empty() || !self.take(">") {
            return Err("`(?<` must be followed by a name and `>`; there is no lookbehind".into());
        }
        // The `regex` crate refuses these two. Such a group still has its number.
        if name.starts_with(|first: char| first.is_ascii_digit()) || !self.names.insert(name) {
            self.out.push('(');
        } else {
            self.out.extend(["(?P<", name, ">"]);
        }
        Ok(())
    }

    /// The rest of `(?i-s)` or `(?i-s:`.
    fn flags(&mut self) -> Result<()> {
        let set = self.take_while(usize::MAX, |flag| FLAGS.contains(flag));
        let cleared = self.take("-").then(|| self.take_while(usize::MAX, |f| FLAGS.contains(f)));
        let end =
            self.take_character().filter(|end| matches!(end, ':' | ')') && cleared != Some(""));
        let Some(end) = end else {
            return Err(
                "`(?` takes only `:`, a name, or the flags `i`, `m`, `s` and `U`; there is \
                        no lookahead"
                    .into(),
            );
        };
        self.open_groups -= usize::from(end == ')');
        let cleared = cleared.unwrap_or_default();
        if end == ':' || !set.is_empty() || !cleared.is_empty() {
            self.out.push_str("(?");
            self.out.extend(FLAGS.chars().filter(|f| set.contains(*f) && !cleared.contains(*f)));
            self.out.extend(cleared.chars().next().map(|_| '-'));
            self.out.extend(FLAGS.chars().filter(|flag| cleared.contains(*flag)));
            self.out.push(end);
        }
        Ok(())
    }

    /// The rest of `[a-z]`.
    fn class(&mut self) -> Result<()> {
        let opening = if self.take("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        loop {
            if !self.posix_class()? && !self.escaped_class()? {
                let first = self.code_point()?;
                let is_range = !self.rest.starts_with("-]") && self.take("-");
                let last = if is_range { self.code_point()? } else { first };
                if last < first {
                    return Err("a range in `[]` runs backwards; write `\\-` for a dash".into());
                }
                self.write_range(first, last);
            }
            if self.take("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    /// Returns whether a class such as `[:alpha:]` came next.
    fn posix_class(&mut self) -> Result<bool> {
        let named = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"));
        let Some((name, rest)) = named else { return Ok(false) };
        if !POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
            return Err(format!("there is no class `[:{name}:]`"));
        }
        self.out.extend(["[:", name, ":]"]);
        self.rest = rest;
        Ok(true)
    }

    /// Returns whether a class such as `\d` or `\p{Greek}` came next. The short ones are ASCII.
    fn escaped_class(&mut self) -> Result<bool> {
        const SHORT: [(&str, &str); 6] = [
            ("\\d", "[0-9]"),
            ("\\D", "[^0-9]"),
            ("\\s", "[ \\t\\n\\f\\r]"),
            ("\\S", "[^ \\t\\n\\f\\r]"),
            ("\\w", "[0-9A-Za-z_]"),
            ("\\W", "[^0-9A-Za-z_]"),
        ];
        if let Some((_, members)) = SHORT.iter().find(|(escape, _)| self.take(escape)) {
            self.out.push_str(members);
            return Ok(true);
        }
        let mut is_negated = self.take("\\P");
        if !is_negated && !self.take("\\p") {
            return Ok(false);
        }
        let has_braces = self.take("{");
        is_negated ^= has_braces && self.take("^");
        let limit = if has_braces { usize::MAX } else { 1 };
        let name = self.take_while(limit, |c| c.is_ascii_alphabetic() || "_- ".contains(c));
        if name.is_empty() || (has_braces && !self.take("}")) {
            return Err("`\\p` needs a category or script, as in `\\pL` or `\\p{Greek}`".into());
        }
        self.out.extend([if is_negated { "\\P{" } else { "\\p{" }, name, "}"]);
        Ok(true)
    }

    /// One character, perhaps written as an escape.
    fn code_point(&mut self) -> Result<u32> {
        let character =
            self.take_character().ok_or("a `[` is not closed; write `\\[` to match it as text")?;
        if character != '\\' {
            return Ok(character.into());
        }
        let start = self.rest;
        self.escaped_code_point().ok_or_else(|| {
            let escape = &start[..start.len() - self.rest.len()];
            format!("`\\{escape}` is no escape; write `\\\\` for a backslash")
        })
    }

    fn escaped_code_point(&mut self) -> Option<u32> {
        let octal = self.take_while(3, |digit| digit.is_digit(8));
        if !octal.is_empty() {
            // A lone digit would be a backreference.
            return u32::from_str_radix(octal, 8).ok().filter(|code| *code == 0 || octal.len() > 1);
        }
        match self.take_character()? {
            'x' => {
                let has_braces = self.take("{");
                let limit = if has_braces { usize::MAX } else { 2 };
                let digits = self.take_while(limit, |digit| digit.is_ascii_hexdigit());
                let is_whole = if has_braces { self.take("}") } else { digits.len() == 2 };
                let code = u32::from_str_radix(digits, 16).ok()?;
                (is_whole && code <= char::MAX.into()).then_some(code)
            }
            'a' => Some(0x07),
            't' => Some(0x09),
            'n' => Some(0x0a),
            'v' => Some(0x0b),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other.into()),
        }
    }

    /// Go lets a pattern name surrogates, which no text holds.
    fn write_range(&mut self, first: u32, last: u32) {
        let first = char::from_u32(first).unwrap_or('\u{e000}');
        let last = char::from_u32(last).unwrap_or('\u{d7ff}');
        let escaped = |character: char| regex::escape(character.encode_utf8(&mut [0; 4]));
        self.out.push_str(&match first.cmp(&last) {
            std::cmp::Ordering::Less => format!("{}-{}", escaped(first), escaped(last)),
            std::cmp::Ordering::Equal => escaped(first),
            std::cmp::Ordering::Greater => "[a&&b]".into(),
        });
    }
}
