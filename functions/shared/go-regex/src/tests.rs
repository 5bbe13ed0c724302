use super::*;

#[test]
fn a_pattern_finds_what_it_finds_in_go() {
    for (pattern, text, expected) in [
        (r"\<a\>", "<a>", Some("<a>")),
        ("{{.*}}", "x {{ a }}", Some("{{ a }}")),
        ("a{,2}b{02}c{ 1}", "a{,2}b{02}c{ 1}", Some("a{,2}b{02}c{ 1}")),
        ("a{2,}?", "aaa", Some("aa")),
        ("(?i)öl", "ÖL", Some("ÖL")),
        ("(?ii-s)a(?)(?i-i:b)", "AB Ab", Some("Ab")),
        (r"\d|\w|\s", "٣é\u{b}\u{a0}", None),
        (r"\bé", "aé", Some("é")),
        (r"\pL\p{^Greek}\P{^Greek}", "éaβ", Some("éaβ")),
        (r"\Qa.*\E+", "a.**", Some("a.**")),
        (r"\101\0\x41\x{e9}\_", "A\0Aé_", Some("A\0Aé_")),
        ("[][a&&b~~]+", "][&~a", Some("][&~a")),
        (r"[\w-.]+", "a-b.c", Some("a-b.c")),
        ("[+--]+", "+,-", Some("+,-")),
        ("[a-c-e]+", "da-e", Some("a-e")),
        ("[[:^alpha:]-]+", "a1-", Some("1-")),
        (r"[^\x{D800}-\x{DFFF}]", "a", Some("a")),
        ("(?P<x>a)(?<x>b)(?P<1>c)", "abc", Some("abc")),
        ("a$", "a\n", None),
    ] {
        let found = compile(pattern).unwrap().find(text);
        assert_eq!(found.map(|found| found.as_str()), expected, "{pattern}");
    }
}

#[test]
fn what_go_refuses_is_refused_with_the_cause() {
    for (pattern, cause) in [
        ("*.example.test", "`*` has nothing to repeat"),
        ("a++", "`+` has nothing to repeat"),
        ("a{1001}", "up to 1000"),
        ("(a", "`(` is not closed"),
        ("a)", "`)` closes nothing"),
        ("[a", "`[` is not closed"),
        ("[z-a]", "runs backwards"),
        ("(?x)a", "the flags"),
        ("(?=a)", "no lookahead"),
        ("(?<!a)", "no lookbehind"),
        (r"(a)\1", r"`\1` is no escape"),
        (r"\u00e9", r"`\u` is no escape"),
        (r"\p{Nothing}", "not found"),
    ] {
        let message = compile(pattern).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(pattern), "{message}");
    }
}

#[test]
fn a_whole_match_covers_every_alternative() {
    let regex = compile_whole(r"a|\Qb").unwrap();
    assert_eq!(["a", "b", "ab"].map(|text| regex.is_match(text)), [true, true, false]);
}

#[test]
fn splitting_keeps_empty_pieces_but_not_for_empty_matches() {
    let split = |pattern, text, limit| split(&compile(pattern).unwrap(), text, limit);
    assert_eq!(split(",", ",a,", usize::MAX), ["", "a", ""]);
    assert_eq!(split("", "ab", usize::MAX), ["a", "b"]);
    assert_eq!(split(",", "a,b,c", 2), ["a", "b,c"]);
}
