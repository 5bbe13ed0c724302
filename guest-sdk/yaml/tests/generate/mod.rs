//! Writes random YAML in the many ways that people do.

use fastrand::Rng;
use krmwasm_yaml::{Value, json};

const STRINGS: &[&str] = &[
    "plain",
    "two words",
    "",
    " padded ",
    "on",
    "null",
    "1.10",
    "0755",
    "1_000",
    "12:30",
    "a: b",
    "a #b",
    "- x",
    "it's",
    "say \"hi\"",
    "é→😀",
    "tab\there",
    "one\ntwo\n",
    "one\ntwo",
    "kept\n\n",
    " lead\nx\n",
    "\nfirst\n",
    "x\n  \n",
    "[a]",
    "a,b",
    "*star",
    "back\\slash",
    "cr\r\n",
    "\u{1b}[0m",
    "---",
    "# hash\n",
    "<<",
    "nginx:1.2",
    "2020-01-02",
];

pub fn string(rng: &mut Rng) -> &'static str {
    STRINGS[rng.usize(..STRINGS.len())]
}

pub fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 6 } else { 9 }) {
        0 => [json!(null), json!(true), json!(-7), json!(2.5), json!(1e-9)][rng.usize(..5)].clone(),
        1..=5 => string(rng).into(),
        6 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..4)).map(|i| (format!("n{i}"), value(rng, depth - 1))).collect(),
    }
}

pub fn document(rng: &mut Rng) -> String {
    if rng.u8(..8) == 0 {
        let data = json!({"a": value(rng, 3), "b": [value(rng, 2), 1], "c": {"d": value(rng, 2)}});
        return match rng.u8(..3) {
            0 => data.to_string(),
            1 => format!("{data:#}\n"),
            _ => format!("{data:#}\n").replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"),
        };
    }
    let mut writer = Writer { rng, out: String::new(), names: 0, anchors: Vec::new() };
    let opening =
        ["", "", "---\n", "# licence\n#\n\n", "--- # here\n# top\n"][writer.rng.usize(..5)];
    writer.out.push_str(opening);
    writer.mapping(0, 3);
    let mut text = writer.out;
    if rng.u8(..6) == 0 {
        text.truncate(text.trim_end().len());
    }
    if rng.u8(..6) == 0 { text.replace('\n', "\r\n") } else { text }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    out: String,
    names: u32,
    /// Each with whether it is on a mapping.
    anchors: Vec<(String, bool)>,
}

impl Writer<'_> {
    fn chance(&mut self, one_in: u8) -> bool {
        self.rng.u8(..one_in) == 0
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{:04}", self.names)
    }

    fn pad(&mut self, width: usize) {
        self.out.push_str(&" ".repeat(width));
    }

    fn end_line(&mut self) {
        let comment = if self.chance(4) { self.name("  # note") } else { String::new() };
        self.out.extend([&comment, "\n"]);
    }

    fn between_entries(&mut self, indent: usize) {
        if self.chance(6) {
            self.out.push('\n');
        }
        if self.chance(6) {
            let outdent = if self.chance(3) { self.rng.usize(..=indent) } else { 0 };
            self.pad(indent - outdent);
            let comment = self.name("# above");
            self.out.extend([&comment, "\n"]);
        }
        self.pad(indent);
    }

    fn mapping(&mut self, indent: usize, depth: u8) {
        for i in 0..self.rng.u8(1..5) {
            if i > 0 {
                self.between_entries(indent);
            }
            let merged = self.anchors.iter().rfind(|anchor| anchor.1).cloned();
            if let Some((anchor, _)) = merged.filter(|_| i == 1 && self.chance(3)) {
                self.out.push_str(&format!("<<: *{anchor}\n"));
                continue;
            }
            let key = self.name("key");
            let key = match self.rng.u8(..20) {
                0 => format!("\"{key}\":"),
                1 => format!("? {key}\n{}:", " ".repeat(indent)),
                2 if i == 0 => "name:".to_owned(),
                _ => format!("{key}:"),
            };
            self.out.push_str(&key);
            self.block_value(indent, depth, false);
        }
    }

    fn sequence(&mut self, indent: usize, depth: u8) {
        for i in 0..self.rng.u8(1..5) {
            if i > 0 {
                self.between_entries(indent);
            }
            self.out.push('-');
            self.block_value(indent, depth, true);
        }
    }

    fn block_value(&mut self, indent: usize, depth: u8, after_dash: bool) {
        if !self.anchors.is_empty() && self.chance(10) {
            let anchor = &self.anchors[self.rng.usize(..self.anchors.len())].0;
            self.out.push_str(&format!(" *{anchor}"));
            return self.end_line();
        }
        let anchor = self.chance(10).then(|| self.name("a"));
        self.out.extend(anchor.iter().map(|anchor| format!(" &{anchor}")));
        let choice = self.rng.u8(..if depth == 0 { 6 } else { 12 });
        match choice {
            0 => self.end_line(),
            1 => self.block_scalar(indent + 2),
            2..=6 => {
                self.out.push(' ');
                self.inline(indent + 2, if choice < 5 { 0 } else { 2 });
                self.end_line();
                if self.chance(10) {
                    self.pad(indent + 4);
                    self.out.push_str("# trailing\n");
                }
            }
            _ => {
                let mut inner = indent + self.rng.usize(2..5);
                if after_dash && anchor.is_none() && !self.chance(4) {
                    self.pad(inner - indent - 1);
                } else {
                    inner =
                        if choice > 9 && !after_dash && self.chance(2) { indent } else { inner };
                    self.end_line();
                    self.between_entries(inner);
                }
                if choice > 9 {
                    self.sequence(inner, depth - 1)
                } else {
                    self.mapping(inner, depth - 1)
                }
            }
        }
        self.anchors.extend(anchor.map(|anchor| (anchor, (7..=9).contains(&choice))));
    }

    fn block_scalar(&mut self, indent: usize) {
        self.out.push_str([" |", " |-", " |+", " >", " >-", " |2"][self.rng.usize(..6)]);
        self.end_line();
        for i in 0..self.rng.u8(1..4) {
            let line = ["text", "# not a comment", "  deeper: 1", "", "- x"]
                [self.rng.usize(..if i == 0 { 2 } else { 5 })];
            self.pad(if line.is_empty() { 0 } else { indent });
            self.out.extend([line, "\n"]);
        }
    }

    fn inline(&mut self, indent: usize, depth: u8) {
        let word = self.name("word");
        let text = match self.rng.u8(..if depth == 0 { 10 } else { 18 }) {
            0 => format!("'{word}'"),
            1 => format!("\"{word}\""),
            2 => json!(string(self.rng)).to_string(),
            3 => ["1", "2.50", "true", "~", "null", "0x1F", "!!str 5"][self.rng.usize(..7)]
                .to_owned(),
            4 => format!("folded\n{}line", " ".repeat(indent)),
            5..=9 => word,
            choice => return self.flow(indent, depth - 1, choice > 13),
        };
        self.out.push_str(&text);
    }

    fn flow(&mut self, indent: usize, depth: u8, is_mapping: bool) {
        let (count, spread) = (self.rng.u8(..4), self.chance(3));
        self.out.push(if is_mapping { '{' } else { '[' });
        for i in 0..count {
            if spread {
                self.end_line();
                self.pad(indent);
            } else if i > 0 {
                self.out.push(' ');
            }
            if self.chance(20) {
                let bare = self.name("bare");
                self.out.extend([bare.as_str(), if is_mapping { "" } else { ": 1" }]);
            } else {
                let key = if is_mapping { self.name("key") + ": " } else { String::new() };
                self.out.push_str(&key);
                self.inline(indent + 2, depth);
            }
            if i + 1 < count || self.chance(5) {
                self.out.push(',');
            }
        }
        if spread {
            self.end_line();
            self.pad(indent);
        }
        self.out.push(if is_mapping { '}' } else { ']' });
    }
}
