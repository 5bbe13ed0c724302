//! The expected values are what go.starlark.net gives.

use indoc::indoc;

use super::{check, evaluate};

#[test]
fn while_loops_nest_break_and_continue() {
    let program = indoc! {"
        seen = []
        i = 0
        while (i <
               10): # while x: y
        # a comment in the first column

            i += 1
            if i == 2: continue
            if i == 4: break
            j = 0
            while j < i: j += 1; seen.append((i, j))
        def drain(items):
          while items[0:1] and (lambda: True)():
            if items.pop(-1) == 'while x:': return items
        while False:pass
    "};
    assert_eq!(
        evaluate(program, "seen, drain([1, 'while x:', 2])"),
        "([(1, 1), (3, 1), (3, 2), (3, 3)], [1])"
    );
}

#[test]
fn tabs_and_windows_line_ends_are_accepted() {
    let program = "n = 0\r\nwhile n < 2:\r\n\tn +=\t1\r\n\ttext = '''a\tb\r\n\tc'''\r\n";
    assert_eq!(evaluate(program, "n, text"), r#"(2, "a\tb\n\tc")"#);
}

#[test]
fn globals_are_reassigned_and_functions_recurse() {
    let program = indoc! {"
        max = max(1, 2)
        def current(): return max
        max = 5
        def assert(n): return 1 if n == 0 else n * assert(n - 1)
    "};
    assert_eq!(
        evaluate(program, "assert(current()), set([1, 1]) | set([2])"),
        "(120, set([1, 2]))"
    );
}

#[test]
fn an_index_may_be_a_tuple_without_brackets() {
    let program = "seen = {}\nseen['a', [1, 2].pop()] = [3, 4]";
    assert_eq!(evaluate(program, "seen, seen['a', 2][max(0, 1)]"), r#"({("a", 2): [3, 4]}, 4)"#);
}

#[test]
fn values_turn_into_text_without_loss() {
    check(
        "loop = []\nloop.append(loop)",
        &[
            (
                "str(1234567.5), str(1e5), str(0.00001234567)",
                r#"("1.2345675e+06", "100000.0", "1.234567e-05")"#,
            ),
            (
                "['é\\n\\a', (1,), {1: None}, float('inf'), loop]",
                r#"["é\n\a", (1,), {1: None}, +inf, [[...]]]"#,
            ),
            (
                "'%s %r %i %x %c%c %g %%' % (1234567.5, 'é', 3, 255, 65, 'b', 1e-7)",
                r#""1.2345675e+06 \"é\" 3 ff Ab 1e-07 %""#,
            ),
            ("'%(a)s-%(b)d' % {'a': 'x', 'b': 2}, -7 % 3", r#"("x-2", 2)"#),
            ("'{} {x!r}'.format(1234567.5, x='é')", r#""1.2345675e+06 \"é\"""#),
            (r#"r"a\"b\\", r'\d'"#, r#"("a\\\"b\\\\", "\\d")"#),
        ],
    );
}

#[test]
fn adapted_methods_find_their_receiver() {
    check(
        "d = {'k': [[1, 2], [3, 4]], -1: 'x'}",
        &[
            ("d['k'].pop(-1).pop(-2), d.pop(-1)", r#"(3, "x")"#),
            ("'<' + ('{}' + '{}').format(1, 2).upper()", r#""<12""#),
            ("not[0].pop(), 1 if 0 else'{}'.format(*[2]), -[5].pop()", r#"(True, "2", -5)"#),
            ("[s\n  .strip('') for s in [' a ']]", r#"["a"]"#),
            (
                "list('aé'.codepoints()), list('é'.codepoint_ords()), list('é'.elem_ords())",
                r#"(["a", "é"], [233], [195, 169])"#,
            ),
            ("len([1, b'x']), len(list(b'xy'.elems()))", "(2, 2)"),
        ],
    );
}

#[test]
fn lines_end_at_line_feeds_and_a_negative_count_replaces_all() {
    check(
        "",
        &[
            (r"'a\r\n\nb\rc\n'.splitlines()", r#"["a\r", "", "b\rc"]"#),
            (r"'a\nb'.splitlines(True)", r#"["a\n", "b"]"#),
            ("'aba'.replace('a', 'c', -1), 'aba'.replace('a', 'c', 1)", r#"("cbc", "cba")"#),
        ],
    );
}
