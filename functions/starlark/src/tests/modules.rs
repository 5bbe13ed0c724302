//! Apart from `krmfn` and binary data, the expected values are what go.starlark.net and starlib give.

use super::{check, evaluate, failure, script};

#[test]
fn krmfn() {
    check(
        "load('krmfn.star', 'krmfn')\nr = {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'metadata': {'name': 'a'}}",
        &[
            (
                "krmfn.match_gvk(r, 'apps/v1', 'Deployment'), krmfn.match_gvk(r, 'v1', 'Deployment')",
                "(True, False)",
            ),
            (
                "krmfn.match_name(r, 'a'), krmfn.match_namespace(r, 'a'), krmfn.match_namespace(r, '')",
                "(True, False, True)",
            ),
        ],
    );
}

#[test]
fn json() {
    let load = "load('encoding/json.star', 'json')";
    check(
        load,
        &[
            (
                "json.encode({'b': [1, 2.0, None, (True,)], 'a': '<', 'c': '<\\n'})",
                r#""{\"a\":\"<\",\"b\":[1,2.0,null,[true]],\"c\":\"\\u003c\\n\"}""#,
            ),
            (
                r#"json.decode('{"b": 1.0, "a": [1e3, 12345678901234567890123]}')"#,
                r#"{"b": 1.0, "a": [1000.0, 12345678901234567890123]}"#,
            ),
            ("json.decode('{', default=3)", "3"),
            (
                r#"json.indent('{"a":[],"b":[2.50,",:{"]}', indent=' ')"#,
                r#""{\n \"a\": [],\n \"b\": [\n  2.50,\n  \",:{\"\n ]\n}""#,
            ),
        ],
    );
    assert!(
        failure(script(&format!("{load}\njson.encode({{1: 2}})")))
            .contains("the key 1 is not a string")
    );
}

#[test]
fn yaml() {
    let load = "load('encoding/yaml.star', 'yaml')";
    check(
        load,
        &[
            (
                "yaml.loads('a: [on, 0755, 1.5, ~, x]'), yaml.loads('')",
                r#"({"a": [True, 493, 1.5, None, "x"]}, None)"#,
            ),
            (
                "yaml.dumps({'b': [{'x': 'on', 'z': [2.0]}], 'a10': '*', 'a2': '1\\n2', 'c': {}})",
                r#""a2: |-\n  1\n  2\na10: '*'\nb:\n- x: \"on\"\n  z:\n  - 2\nc: {}\n""#,
            ),
        ],
    );
    assert_eq!(
        evaluate(load, "yaml.dumps({'k': 'word ' * 17 + 'end'})"),
        format!(r#""k:{}\n  word end\n""#, " word".repeat(16))
    );
}

#[test]
fn yaml_reads_back_what_it_writes() {
    let program = r#"
load('encoding/yaml.star', 'yaml')
parts = ['', 'a', '1', ' ', '\n', '\t', ': ', ' #', '"', "'", '\\', '-', 'on', 'é', 'long ' * 20]
texts = [a + b + c for a in parts for b in parts for c in parts]
"#;
    assert_eq!(
        evaluate(
            program,
            "[t for t in texts if yaml.loads(yaml.dumps({t: [t], 'z': t})) != {t: [t], 'z': t}]"
        ),
        "[]"
    );
}

#[test]
fn base64_csv_and_hash() {
    check(
        "load('encoding/base64.star', 'base64')\nload('encoding/csv.star', 'csv')\nload('hash.star', 'hash')",
        &[
            (
                "base64.encode('é??>'), base64.encode('é??>', encoding='url_raw')",
                r#"("w6k/Pz4=", "w6k_Pz4")"#,
            ),
            (
                "base64.decode('aGVs\\nbG8='), base64.encode(base64.decode('/w=='))",
                r#"("hello", "/w==")"#,
            ),
            (
                "csv.read_all('#x\\na;b\\nc; d', comma=';', comment='#', trim_leading_space=True, skip=1)",
                r#"[["c", "d"]]"#,
            ),
            ("csv.write_all([['p,q', 1, True, 2.0]])", r#""\"p,q\",1,true,2\n""#),
            (
                "hash.md5('a')[:8], hash.sha1('a')[:8], hash.sha256('a')[:8]",
                r#"("0cc175b9", "86f7e437", "ca978112")"#,
            ),
        ],
    );
}

#[test]
fn math() {
    check(
        "load('math.star', 'math')",
        &[
            (
                "math.ceil(-0.2), math.floor(1e20), math.round(2.5), math.pow(2, 10)",
                "(0, 100000000000000000000, 3.0, 1024.0)",
            ),
            (
                "math.log(8, 2), math.mod(-7, 3), math.remainder(7, 2), math.gamma(5)",
                "(3.0, -1.0, -1.0, 24.0)",
            ),
        ],
    );
}

#[test]
fn re() {
    check(
        "load('re.star', 're')",
        &[
            ("re.match('(a)(b)?', 'ab a')", r#"[("ab", "a", "b"), ("a", "a", "")]"#),
            ("re.search('b', 'ab'), re.search('x', 'ab')", "([1, 2], None)"),
            (
                "re.split(',', ',a,'), re.split(',', 'a,b,c', 2), re.split('', 'ab')",
                r#"(("", "a", ""), ("a", "b,c"), ("a", "b"))"#,
            ),
            (r"re.compile(r'(\w+)@(?P<h>\w+)').sub('${h}:$1', 'me@host é@x')", r#""host:me é@x""#),
            (r"re.findall('{{.*?}}|a{2}', 'aaa {{x}}')", r#"("aa", "{{x}}")"#),
            (r"re.findall(r'[][]|[\w-.]+|\Q*+\E', '[a-b.c] *+')", r#"("[", "a-b.c", "]", "*+")"#),
        ],
    );
}

#[test]
fn time() {
    check(
        "load('time.star', 'time')\nt = time.from_timestamp(1600000000, 120000000)",
        &[
            ("t + time.hour, t - t, t.year", "(2020-09-13 13:26:40.12 +0000 UTC, 0s, 2020)"),
            (
                "t.format('Mon Jan _2 3:04PM .000 Z07:00 100%')",
                r#""Sun Sep 13 12:26PM .120 Z 900%""#,
            ),
            ("time.parse_time('2021-03-22T23:20:50+05:30')", "2021-03-22 23:20:50 +0530 +0530"),
            ("time.parse_time('26.06.2020', format='02.01.2006').unix", "1593129600"),
            ("time.time(year=2020, month=14, day=31, hour=25)", "2021-03-04 01:00:00 +0000 UTC"),
            (
                "[time.parse_duration(d) for d in ['1.5h30m', '-250ms', '1500us', '90s']]",
                "[2h0m0s, -250ms, 1.5ms, 1m30s]",
            ),
            (
                "2 * time.hour / time.minute, time.hour / 2, time.second < time.hour",
                "(120.0, 30m0s, True)",
            ),
        ],
    );
}

#[test]
fn yaml_strings_are_quoted_only_where_kpt_quotes_them() {
    let load = "load('encoding/yaml.star', 'yaml')";
    for (value, expected) in [
        ("'10.0.0.1:53'", "10.0.0.1:53"),
        ("'?a'", "?a"),
        ("':80'", ":80"),
        ("'='", "="),
        ("'1:30'", "\"1:30\""),
        ("'8080:80'", "8080:80"),
        ("'2024-02-03'", "\"2024-02-03\""),
        ("'- a'", "'- a'"),
        (r"'\x1b\t\U0001F600'", r#""\e\t\U0001F600""#),
        ("[2.0, 1e6]", "- 2\n- 1e+06"),
        ("{'1': 0, 10: 0, 9: 0}", "9: 0\n10: 0\n\"1\": 0"),
    ] {
        let same = format!("yaml.dumps({value}) == {:?}", format!("{expected}\n"));
        assert_eq!(evaluate(load, &same), "True", "{value}");
    }
}

#[test]
fn yaml_loads_takes_the_last_of_a_repeated_key_and_types_numbers() {
    check(
        "load('encoding/yaml.star', 'yaml')",
        &[
            (
                r"yaml.loads('a: {b: 1}\nc: {d: 1, d: 2}\na: {e: 3}')",
                r#"{"a": {"e": 3}, "c": {"d": 2}}"#,
            ),
            (r#"yaml.loads('{80: a, "81": b, on: c}')"#, r#"{80: "a", "81": "b", "on": "c"}"#),
        ],
    );
}

#[test]
fn older_tags_match_an_empty_part_and_encode_whole_floats_as_ints() {
    let source = indoc::indoc! {"
        load('encoding/json.star', 'json')
        load('krmfn.star', 'krmfn')
        r = {'apiVersion': 'a/v1', 'kind': 'K'}
        parts = [('', 'K'), ('a/v1', ''), ('', ''), ('', 'L')]
        fail(json.encode([2.0] + [krmfn.match_gvk(r, v, k) for v, k in parts]))
    "};
    assert!(failure(script(source).version("v0.4.3")).contains("[2,true,true,false,false]"));
    assert!(failure(script(source).version("v0.5.1")).contains("[2.0,false,false,false,false]"));
}
