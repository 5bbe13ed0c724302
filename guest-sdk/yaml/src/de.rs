//! Decodes nodes into Rust types. An error names the field that caused it.

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::{Error, Node, Scalar};

impl<'a> Node<'a> {
    /// Decodes the node. Each scalar must have the type that `T` asks for; a null counts as an
    /// empty mapping or list.
    pub fn decode<T: Deserialize<'a>>(self) -> Result<T, Error> {
        Decoder { node: self, loose: false, any_case: false }.decode(std::marker::PhantomData)
    }

    /// Like [`decode`](Self::decode), but a scalar is read as the type that `T` asks for: `"3"`
    /// serves as a number, and `0755` as the string "0755". This suits a ConfigMap's `data`.
    pub fn decode_loosely<T: Deserialize<'a>>(self) -> Result<T, Error> {
        Decoder { node: self, loose: true, any_case: false }.decode(std::marker::PhantomData)
    }

    /// Like [`decode_loosely`](Self::decode_loosely), and as in Go, a struct's keys may be in any case.
    pub fn decode_in_any_case<T: Deserialize<'a>>(self) -> Result<T, Error> {
        Decoder { node: self, loose: true, any_case: true }.decode(std::marker::PhantomData)
    }

    /// Like [`get`](Self::get), with the key in any case.
    pub fn get_in_any_case(self, key: &str) -> Option<Self> {
        self.entries().find(|entry| entry.0.eq_ignore_ascii_case(key)).map(|entry| entry.1)
    }
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    node: Node<'a>,
    loose: bool,
    any_case: bool,
}

impl<'a> Decoder<'a> {
    fn decode<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self).map_err(|error| error.at(self.node))
    }

    fn entries(self, fields: &'static [&'static str]) -> impl MapAccess<'a, Error = Error> {
        Entries { pairs: self.node.pairs(), value: self, fields }
    }

    fn typed<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.text().filter(|_| self.loose) {
            Some(text) => visit(Scalar::of_plain(text.trim()), visitor),
            None => self.deserialize_any(visitor),
        }
    }
}

fn visit<'a, V: Visitor<'a>>(scalar: Scalar<'a>, visitor: V) -> Result<V::Value, Error> {
    match scalar {
        Scalar::Null => visitor.visit_unit(),
        Scalar::Bool(value) => visitor.visit_bool(value),
        Scalar::Int(value) => match i64::try_from(value) {
            Ok(value) => visitor.visit_i64(value),
            Err(_) => visitor.visit_u64(value as u64),
        },
        Scalar::Float(value) => visitor.visit_f64(value),
        Scalar::Str(text) => visitor.visit_borrowed_str(text),
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for Decoder<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.scalar() {
            Some(scalar) => visit(scalar, visitor),
            None if self.node.is_mapping() => self.deserialize_map(visitor),
            None => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match (self.node.scalar(), self.node.text()) {
            (Some(Scalar::Str(text)), _) => visitor.visit_borrowed_str(text),
            (Some(Scalar::Null), _) if self.loose => visitor.visit_borrowed_str(""),
            (_, Some(text)) if self.loose => visitor.visit_borrowed_str(text),
            _ => Err(Error::mistyped(self.node, "a string")),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if !self.node.is_sequence() && !self.node.is_null() {
            return Err(Error::mistyped(self.node, "a list"));
        }
        let mut items = Items(self.node.items().map(|node| Decoder { node, ..self }));
        let value = visitor.visit_seq(&mut items)?;
        match items.0.next() {
            Some(surplus) => Err(Error::mistyped(surplus.node, "the end of the list")),
            None => Ok(value),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if !self.node.is_mapping() && !self.node.is_null() {
            return Err(Error::mistyped(self.node, "a mapping"));
        }
        let entries = self.entries(if self.any_case { fields } else { &[] });
        visitor.visit_map(entries).map_err(|error| error.at(self.node))
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.node.text() {
            Some(text) => visitor.visit_enum(BorrowedStrDeserializer::new(text)),
            None => visitor.visit_enum(MapAccessDeserializer::new(self.entries(&[]))),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward!(typed: deserialize_bool deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    forward!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>> bytes byte_buf unit unit_struct tuple tuple_struct
    }
}

struct Items<I>(I);

impl<'a, I: Iterator<Item = Decoder<'a>>> SeqAccess<'a> for Items<I> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.0.next().map(|item| item.decode(seed)).transpose()
    }
}

struct Entries<'a, I> {
    pairs: I,
    value: Decoder<'a>,
    /// The keys that may be written in another case.
    fields: &'static [&'static str],
}

impl<'a, I: Iterator<Item = (Node<'a>, Node<'a>)>> MapAccess<'a> for Entries<'a, I> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        let Some((key, value)) = self.pairs.next() else { return Ok(None) };
        self.value.node = value;
        let written = key.text().unwrap_or_default();
        let field = self.fields.iter().find(|field| field.eq_ignore_ascii_case(written));
        let text = BorrowedStrDeserializer::<Error>::new(field.copied().unwrap_or(written));
        seed.deserialize(text).map(Some).map_err(|error| error.at(key))
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Error> {
        self.value.decode(seed)
    }
}
