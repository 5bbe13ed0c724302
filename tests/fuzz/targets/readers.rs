//! Wherever the scanner takes a text, granit-parser gives an identical tree.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(difference) = krmwasm::yaml::Document::compare_readers(text) {
        panic!("{difference}");
    }
});
