//! The dates and times that Go reads in unquoted text.

/// `text` as RFC 3339, if it is a date or time.
pub fn normal(text: &str) -> Option<String> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let (date, time) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    let [year, month, day] = numbers(date, '-', 4)?;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    let (clock, zone) = match time.split_at_checked(1) {
        None => ("0:0:0", "Z"),
        Some((" ", clock)) => (clock, "Z"),
        Some((_, rest)) => rest.split_at(rest.find(['Z', '+', '-'])?),
    };
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let [hour, minute, second] = numbers(clock, ':', 2)?;
    let zone = match zone {
        "Z" | "+00:00" | "-00:00" => "Z",
        _ if zone.len() == 6 && numbers::<2>(&zone[1..], ':', 2).is_some() => zone,
        _ => return None,
    };
    let is_valid = (1..=days).contains(&day) && hour < 24 && minute < 60 && second < 60;
    (is_valid && is_digits(fraction)).then(|| {
        let fraction = format!(".{}", &fraction[..fraction.len().min(9)]);
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}{zone}")
    })
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// All but the first have at most two digits.
fn numbers<const N: usize>(text: &str, separator: char, first_width: usize) -> Option<[u32; N]> {
    let number = |(index, part): (usize, &str)| {
        let fits = part.len() <= if index == 0 { first_width } else { 2 };
        part.parse().ok().filter(|_| fits && is_digits(part))
    };
    text.split(separator).enumerate().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}
