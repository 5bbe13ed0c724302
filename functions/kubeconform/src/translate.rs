//! Turns a Kubernetes OpenAPI definition into the JSON Schema that says the same.
//!
//! Only the fields that the resources use are translated. A Deployment's whole schema has over a
//! thousand, and compiling them would take longer than all the rest of a run.

use std::collections::BTreeMap;

use krmwasm_function_core_schemas::referenced_name;
use krmwasm_sdk::Schemas;
use krmwasm_sdk::prelude::*;
use serde_json::Map;

const OBJECT_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
/// Declared a string, though `cpu: 1` is valid too.
const QUANTITY: &str = "io.k8s.apimachinery.pkg.api.resource.Quantity";
const SHARED_KEYWORDS: [&str; 15] = [
    "type",
    "enum",
    "multipleOf",
    "uniqueItems",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "const",
];
/// How many schemas may stand for one another before a field or an item is reached.
const MAX_INDIRECTIONS: usize = 32;

type Schema = Map<String, Value>;

#[derive(Clone, Copy)]
pub struct Translator<'a> {
    schemas: &'a Schemas,
    strict: bool,
    at_top: bool,
    indirections: usize,
}

impl<'a> Translator<'a> {
    pub fn new(schemas: &'a Schemas, strict: bool) -> Self {
        Self { schemas, strict, at_top: false, indirections: 0 }
    }

    /// The draft 7 schema with which to check `resources`, and no others.
    pub fn kind(self, definition: &Value, resources: &[&Value]) -> Result<Value> {
        Self { at_top: true, ..self }.schema(definition, resources)
    }

    fn schema(self, source: &Value, values: &[&Value]) -> Result<Value> {
        if source.is_boolean() {
            return Ok(source.clone());
        }
        if let Some(name) = referenced_name(source) {
            return self.reference(name, values);
        }
        if let Some(reference) = source.get("$ref") {
            bail!("its reference {reference} does not start with #/definitions/");
        }
        let mut schema = scalar_rules(source)?;
        self.add_alternatives(&mut schema, source, values)?;
        self.add_fields(&mut schema, source, values)?;
        if let Some(items) = source.get("items") {
            let members = values.iter().filter_map(|value| value.as_array()).flatten();
            schema.insert("items".into(), self.optional(items, &members.collect::<Vec<_>>())?);
        }
        Ok(schema.into())
    }

    fn reference(self, name: &str, values: &[&Value]) -> Result<Value> {
        if name == QUANTITY {
            return Ok(json!({"type": ["number", "string"]}));
        }
        let Some(definition) = self.schemas.definition(name) else {
            bail!("it refers to {name}, which is not defined");
        };
        self.indirect()?.schema(&definition, values)
    }

    fn indirect(self) -> Result<Self> {
        if self.indirections == MAX_INDIRECTIONS {
            bail!("its references loop, or nest over {MAX_INDIRECTIONS} deep");
        }
        Ok(Self { indirections: self.indirections + 1, ..self })
    }

    fn child(self, source: &Value, values: &[&Value]) -> Result<Value> {
        Self { at_top: false, indirections: 0, ..self }.schema(source, values)
    }

    /// To Kubernetes, a null is the same as nothing.
    fn optional(self, source: &Value, values: &[&Value]) -> Result<Value> {
        if values.is_empty() {
            return Ok(true.into());
        }
        let schema = self.child(source, values)?;
        if source != false && values.iter().any(|value| value.is_null()) {
            return Ok(json!({"if": {"type": "null"}, "else": schema}));
        }
        Ok(schema)
    }

    /// For a schema that adds rules to another.
    fn partial(self) -> Self {
        Self { strict: false, at_top: false, ..self }
    }

    fn add_alternatives(
        self,
        schema: &mut Schema,
        source: &Value,
        values: &[&Value],
    ) -> Result<()> {
        for keyword in ["allOf", "anyOf", "oneOf"] {
            let Some(branches) = source[keyword].as_array().filter(|all| !all.is_empty()) else {
                continue;
            };
            // A branch lists only some of the fields, unless it is OpenAPI v3's wrapped `$ref`.
            let is_whole = branches.len() == 1 && source.get("properties").is_none();
            let translator = if is_whole { self } else { self.partial() };
            let branches = branches.iter().map(|branch| translator.schema(branch, values));
            schema.insert(keyword.into(), branches.collect::<Result<_>>()?);
        }
        if let Some(negated) = source.get("not") {
            schema.insert("not".into(), self.partial().schema(negated, values)?);
        }
        Ok(())
    }

    fn add_fields(self, schema: &mut Schema, source: &Value, values: &[&Value]) -> Result<()> {
        if source.get("properties").or(source.get("additionalProperties")).is_none() {
            return Ok(());
        }
        let mut used = BTreeMap::<&str, Vec<&Value>>::new();
        for (key, value) in values.iter().filter_map(|value| value.as_object()).flatten() {
            used.entry(key).or_default().push(value);
        }
        let is_resource = self.at_top || source["x-kubernetes-embedded-resource"] == true;
        let mut properties = Schema::new();
        let mut others = Vec::new();
        for (key, values) in used {
            let property = match (key, source["properties"].get(key)) {
                ("metadata", own) if is_resource => self.metadata(own, &values)?,
                (_, Some(property)) if refuses_null(source, key) => {
                    self.child(property, &values)?
                }
                (_, Some(property)) => self.optional(property, &values)?,
                ("apiVersion" | "kind", None) if is_resource => true.into(),
                (_, None) => {
                    others.extend(values);
                    continue;
                }
            };
            properties.insert(key.into(), property);
        }
        if let Some(additional) = source.get("additionalProperties") {
            schema.insert("additionalProperties".into(), self.optional(additional, &others)?);
        } else if self.strict && lists_every_field(source) {
            schema.insert("additionalProperties".into(), false.into());
        }
        schema.insert("properties".into(), properties.into());
        Ok(())
    }

    /// A CRD leaves `metadata` out, or only adds rules for the name.
    fn metadata(self, own: Option<&Value>, values: &[&Value]) -> Result<Value> {
        let standard = json!({"$ref": format!("#/definitions/{OBJECT_META}")});
        let standard = self.optional(&standard, values)?;
        let Some(own) = own.filter(|own| own.get("properties").is_some()) else {
            return Ok(standard);
        };
        Ok(json!({"allOf": [standard, self.partial().optional(own, values)?]}))
    }
}

fn lists_every_field(source: &Value) -> bool {
    let mut parts = source["allOf"].as_array().into_iter().flatten();
    source["x-kubernetes-preserve-unknown-fields"] != true
        && !parts.any(|part| part.get("$ref").is_some() || part.get("type").is_some())
}

fn refuses_null(parent: &Value, key: &str) -> bool {
    let property = &parent["properties"][key];
    let mut required = parent["required"].as_array().into_iter().flatten();
    required.any(|name| name == key) && property["nullable"] != true && !has_default(property)
}

/// OpenAPI v3 gives the required strings of built-in kinds a default of `""`, which is none.
fn has_default(property: &Value) -> bool {
    property.get("default").is_some_and(|default| default != "")
}

/// The rules that hold no further schema.
fn scalar_rules(source: &Value) -> Result<Schema> {
    let shared = |keyword: &str| Some((keyword.to_owned(), source.get(keyword)?.clone()));
    let mut schema: Schema = SHARED_KEYWORDS.into_iter().filter_map(shared).collect();
    if let Some(pattern) = source["pattern"].as_str() {
        schema.insert("pattern".into(), krmwasm_function_go_regex::translate(pattern)?.into());
    }
    if source["format"] == "int-or-string" || source["x-kubernetes-int-or-string"] == true {
        schema.insert("type".into(), json!(["integer", "string"]));
    }
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(exclusive) = source[flag].as_bool() {
            schema.remove(flag);
            if exclusive && let Some(limit) = schema.remove(bound) {
                schema.insert(flag.into(), limit);
            }
        }
    }
    if let Some(required) = source["required"].as_array() {
        let names = required.iter().filter_map(Value::as_str);
        let must_be_written = |name: &&str| !has_default(&source["properties"][name]);
        schema.insert("required".into(), names.filter(must_be_written).collect());
    }
    Ok(schema)
}
