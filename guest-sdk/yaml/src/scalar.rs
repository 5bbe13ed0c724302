//! What unquoted text means to Kubernetes, which reads YAML 1.1.

/// A scalar's typed value.
#[derive(Clone, Copy, Debug)]
pub enum Scalar<'a> {
    /// `null`, `~` or nothing.
    Null,
    /// `true`, `no`, `on` and the like.
    Bool(bool),
    /// A whole number in any base, within the range of `i64` or `u64`.
    Int(i128),
    /// Any other number.
    Float(f64),
    /// Everything else, dates included.
    Str(&'a str),
}

impl<'a> Scalar<'a> {
    /// The meaning of `text` when it is written without quotes.
    pub fn of_plain(text: &'a str) -> Self {
        match text.as_bytes().first() {
            _ if is_null(text) => Self::Null,
            Some(b'0'..=b'9' | b'-' | b'+' | b'.') => number(text).unwrap_or(Self::Str(text)),
            _ if text.len() > 5 => Self::Str(text),
            _ => match text {
                "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On"
                | "ON" => Self::Bool(true),
                "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off"
                | "OFF" => Self::Bool(false),
                _ => Self::Str(text),
            },
        }
    }
}

/// `1` equals `1.0`, because a trip through JSON turns one into the other.
impl PartialEq for Scalar<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::Int(a), Self::Float(b)) | (Self::Float(b), Self::Int(a)) => a as f64 == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            _ => false,
        }
    }
}

#[inline]
pub(crate) fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

fn number(text: &str) -> Option<Scalar<'static>> {
    if text.contains('_') && !text.starts_with('.') {
        return number(&text.replace('_', ""));
    }
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let sign: i8 = if text.starts_with('-') { -1 } else { 1 };
    match unsigned {
        ".inf" | ".Inf" | ".INF" => return Some(Scalar::Float(f64::INFINITY * f64::from(sign))),
        ".nan" | ".NaN" | ".NAN" if unsigned == text => return Some(Scalar::Float(f64::NAN)),
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return None,
        _ => {}
    }
    let (digits, radix) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0o" | "0O", digits)) => (digits, 8),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ if unsigned.starts_with('0') => (unsigned, 8),
        _ => (unsigned, 10),
    };
    let whole = u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))
        .map(|magnitude| i128::from(magnitude) * i128::from(sign))
        .filter(|value| *value >= i64::MIN.into());
    whole.map(Scalar::Int).or_else(|| {
        let float = text.parse::<f64>().ok().filter(|value| value.is_finite());
        float.map(Scalar::Float)
    })
}

/// Whether some YAML reader would take the unquoted `text` for something other than a string.
pub(crate) fn is_ambiguous(text: &str) -> bool {
    if !matches!(Scalar::of_plain(text), Scalar::Str(_)) || matches!(text, "=" | "<<") {
        return true;
    }
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && (is_base_sixty(unsigned) || is_date(text) || is_huge_number(unsigned))
}

fn is_base_sixty(text: &str) -> bool {
    text.contains(':') && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b':' | b'_' | b'.'))
}

fn is_date(text: &str) -> bool {
    let day = text.split(['T', 't', ' ']).next().unwrap_or(text);
    let digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit()).then_some(part.len());
    let mut parts = day.split('-').map(digits);
    matches!(
        [parts.next(), parts.next(), parts.next(), parts.next()],
        [Some(Some(4)), Some(Some(1..=2)), Some(Some(1..=2)), None]
    )
}

fn is_huge_number(text: &str) -> bool {
    let hexadecimal = |digits: &str| digits.bytes().all(|b| b.is_ascii_hexdigit() || b == b'_');
    text.parse::<f64>().is_ok() || text.strip_prefix("0x").is_some_and(hexadecimal)
}

/// Whether YAML 1.2 reads the unquoted `text` as a string although YAML 1.1 does not.
pub(crate) fn differs_between_versions(text: &str) -> bool {
    match Scalar::of_plain(text) {
        Scalar::Bool(_) => !["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word)),
        Scalar::Int(_) | Scalar::Float(_) => {
            let digits = text.trim_start_matches(['-', '+']).as_bytes();
            text.contains('_') || matches!(digits, [b'0', b'0'..=b'9' | b'b', ..])
        }
        Scalar::Null | Scalar::Str(_) => false,
    }
}

/// A spelling that YAML 1.1, YAML 1.2 and JSON all read as this float.
pub(crate) fn float_text(value: f64) -> String {
    let text = format!("{value:?}");
    match text.split_once('e') {
        Some((mantissa, exponent)) => {
            let point = if mantissa.contains('.') { "" } else { ".0" };
            let sign = if exponent.starts_with('-') { "" } else { "+" };
            format!("{mantissa}{point}e{sign}{exponent}")
        }
        None => text,
    }
}
