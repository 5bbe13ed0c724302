//! What is wrong at a line of a patch. No message holds a value, which may be a Secret's.

use std::fmt::Display;

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml;

pub type Outcome<T = ()> = std::result::Result<T, Fault>;

pub struct Fault {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl Fault {
    pub fn at(patch: Node<'_>, message: impl Display) -> Self {
        let (line, column) = patch.position().map_or((1, 1), |at| (at.line, at.column));
        Self { line, column, message: message.to_string() }
    }

    pub fn about(patch: Node<'_>) -> impl Fn(yaml::Error) -> Self {
        move |error| Self::at(patch, error)
    }

    pub fn in_file(self, file: &str) -> String {
        format!("{file}:{}: {}", self.line, self.message)
    }
}
