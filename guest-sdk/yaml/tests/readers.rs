//! The scanner and granit-parser give identical trees, wherever the scanner takes a text.
#![allow(clippy::panic)]

#[allow(dead_code)]
mod generate;

use fastrand::Rng;
use indoc::indoc;
use krmwasm_yaml::Document;

const EVERYDAY: &str = indoc! {r#"
    # A licence.

    apiVersion: apps/v1 # why
    "quoted key" : 'it''s'
    metadata:
      annotations:
        url: http://host:80/a#b
        escaped: "a\tb\u00e9"
        folded: a long text, with [brackets]
          - that goes on

          and on
        wrapped: "one
          two"
      empty:
      labels: {a: b, "c":d, e: [1, 'two', {}], f: g:h,}
    spec:
    - - é
      - -1
    -
      # above
      args: [
        --flag, # beside
        .5
        ]
    - script: |
        echo # 1

          deeper
      # after
      kept: >+
        text

    -
    last:
        below
"#};

const PIECES: &[&str] = &[
    " ", "  ", "\n", "\n\n", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\", ",", "[", "]", "{",
    "}", "|", ">", "+", "?", "&", "*", "!", "%", "a", "é", "\t", "<<", "---", "...", "\u{85}", "2",
];

fn taken(text: &str) -> usize {
    Document::compare_readers(text).unwrap_or_else(|difference| panic!("{difference}"))
}

fn mutated(rng: &mut Rng, text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.u8(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let removed = [0, 0, 1, 2, 30, text.len()][rng.usize(..6)];
        let end = text.floor_char_boundary(start + removed);
        text.replace_range(start..end, if rng.u8(..4) == 0 { "" } else { piece(rng) });
    }
    text
}

fn piece(rng: &mut Rng) -> &'static str {
    PIECES[rng.usize(..PIECES.len())]
}

fn cases() -> u64 {
    std::env::var("CASES").ok().and_then(|count| count.parse().ok()).unwrap_or(3000)
}

/// Checks each seed's text, and that the scanner took at least one in `share` of them.
fn check(share: usize, text: impl Fn(&mut Rng) -> String) {
    let seeds = (0..cases()).map(Rng::with_seed);
    let count = seeds.filter(|rng| taken(&text(&mut rng.clone())) > 0).count();
    assert!(count * share >= cases() as usize, "the scanner took only {count}");
}

#[test]
fn the_scanner_takes_everyday_yaml_and_json() {
    assert_eq!(taken(EVERYDAY), 1);
    assert_eq!(taken(&format!("--- # first\n{EVERYDAY}---\n{EVERYDAY}")), 2);
    let document = Document::parse(EVERYDAY).unwrap_or_default();
    let mut item = String::new();
    document.write_item(&mut item);
    for text in [item, document.to_json(), document.root().to_value().to_string()] {
        assert!(taken(&text) > 0, "{text}");
    }
}

#[test]
fn generated_documents_are_read_alike() {
    check(10, generate::document);
}

#[test]
fn damaged_documents_are_read_alike_or_declined() {
    check(10, |rng| mutated(rng, EVERYDAY));
    check(50, |rng| {
        let text = generate::document(rng);
        mutated(rng, &text)
    });
}

#[test]
fn runs_of_indicators_are_read_alike_or_declined() {
    check(100, |rng| {
        let start = ["a: ", "- ", "a:\n  ", "[", "{a: ", "- a: |\n    b\n", "a: b"][rng.usize(..7)];
        (0..rng.u8(1..8)).fold(start.to_owned(), |text, _| text + piece(rng))
    });
}
