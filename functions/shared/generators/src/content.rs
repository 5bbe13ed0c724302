//! The generated fields, spelled and hashed exactly as kustomize does.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use krmwasm_function_common::json::go_json;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Map;
use sha2::{Digest, Sha256};

/// Hexadecimal, with `0`, `1`, `3`, `a` and `e` replaced so that a hash spells no word.
const HASH_DIGITS: &[u8; 16] = b"gh2k456789mbcdtf";
pub const HASH_LENGTH: usize = 10;
const BASE64_LINE: usize = 70;

pub struct Content {
    pub kind: &'static str,
    /// Every top-level field that the generator owns, and its value if it has one.
    pub fields: [(&'static str, Option<Value>); 2],
}

impl Content {
    pub fn config_map(entries: BTreeMap<String, Vec<u8>>) -> Self {
        let (mut text, mut binary) = (Map::new(), Map::new());
        for (key, value) in entries {
            match String::from_utf8(value) {
                Ok(value) => text.insert(key, value.into()),
                Err(other) => binary.insert(key, base64(other.as_bytes())),
            };
        }
        let given = |map: Map<_, _>| (!map.is_empty()).then(|| map.into());
        Self { kind: "ConfigMap", fields: [("data", given(text)), ("binaryData", given(binary))] }
    }

    pub fn secret(entries: BTreeMap<String, Vec<u8>>, r#type: Option<&str>) -> Self {
        let data = entries.into_iter().map(|(key, value)| (key, base64(&value))).collect();
        let r#type = r#type.filter(|name| !name.is_empty()).unwrap_or("Opaque");
        Self { kind: "Secret", fields: [("type", Some(r#type.into())), ("data", Some(data))] }
    }

    /// What `item` holds in the same fields.
    pub fn held_by(&self, item: &Resource) -> Self {
        let held = |key| (key, item.root().get(key).map(Node::to_value));
        Self { kind: self.kind, fields: self.fields.each_ref().map(|(key, _)| held(*key)) }
    }

    fn maps(&self) -> impl Iterator<Item = &Map<String, Value>> {
        self.fields.iter().filter_map(|(_, value)| value.as_ref()?.as_object())
    }

    /// Whether this could be an edit of `other`: they share a key, or neither has any.
    pub fn resembles(&self, other: &Self) -> bool {
        other.maps().flat_map(Map::keys).any(|key| self.maps().any(|own| own.contains_key(key)))
            || self.maps().chain(other.maps()).all(Map::is_empty)
    }

    /// Whether it has every key that `other` has.
    pub fn covers(&self, other: &Self) -> bool {
        other.maps().flat_map(Map::keys).all(|key| self.maps().any(|own| own.contains_key(key)))
    }

    pub fn hash(&self) -> String {
        let fields = self.fields.iter().filter_map(|(key, value)| Some((*key, value.clone()?)));
        hash_of_fields(self.kind, fields)
    }

    /// The hash of a resource as it is now.
    pub fn hash_of(item: &Resource) -> String {
        let (kept, keys): (_, &[&str]) = match item.kind() {
            "ConfigMap" => (None, &["data", "binaryData"]),
            "Secret" => (Some(item.root().text_at(["type"])), &["data", "stringData"]),
            _ => return hash(item.untracked().root().to_value()),
        };
        let map = |key: &&'static str| {
            Some((*key, item.root().get(*key).filter(|node| node.is_mapping())?.to_value()))
        };
        let r#type = kept.map(|name| ("type", name.unwrap_or_default().into()));
        hash_of_fields(item.kind(), keys.iter().filter_map(map).chain(r#type))
    }
}

fn hash_of_fields(kind: &str, fields: impl Iterator<Item = (&'static str, Value)>) -> String {
    let always = [("kind", kind), ("name", ""), ("data", "")].map(|(k, v)| (k, Value::from(v)));
    hash(always.into_iter().chain(fields).collect())
}

fn hash(value: Value) -> String {
    let json = go_json(value, false);
    let digits = Sha256::digest(json).into_iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.take(HASH_LENGTH).map(|digit| char::from(HASH_DIGITS[usize::from(digit)])).collect()
}

/// Whether `text` has the form of a [`Content::hash`].
pub fn is_hash(text: &str) -> bool {
    text.len() == HASH_LENGTH && text.bytes().all(|byte| HASH_DIGITS.contains(&byte))
}

/// The line breaks in a long value are part of what is hashed.
fn base64(bytes: &[u8]) -> Value {
    let encoded = BASE64_STANDARD.encode(bytes);
    if encoded.len() < BASE64_LINE {
        return encoded.into();
    }
    let lines = encoded.as_bytes().chunks(BASE64_LINE);
    lines
        .flat_map(|line| line.iter().chain(b"\n"))
        .map(|byte| char::from(*byte))
        .collect::<String>()
        .into()
}
