"""Our reading of Java's regular expressions, against Java's own."""

import subprocess
from itertools import product

import pytest

from demo.local.java import QUICK_START
from kafka_lineage.sources.connect import java

PROGRAM = """
class Router {
    public static void main(String[] arguments) {
        for (var lines = new java.util.Scanner(System.in); lines.hasNextLine(); ) {
            String[] given = lines.nextLine().split("\\t");
            try {
                var matcher = java.util.regex.Pattern.compile(given[0]).matcher(given[2]);
                System.out.println(matcher.matches() ? matcher.replaceFirst(given[1]) : given[2]);
            } catch (IllegalArgumentException | IndexOutOfBoundsException error) {
                System.out.println("refused");
            }
        }
    }
}
"""
PATTERNS = r"""
    .* (.*) (.*?) (.+?)\.(.*) ([^.]+)\.([^.]+)\.([^.]+) (?<db>\w+)\.(?<rest>.*) (a|ab)(.*?) (?i)(AB)(.*) a(?i:B)(.*)
    \Qa.b\E(.*) (\Qa.b (\p{Lower}++)(.*) (\p{Alpha}+)(\p{Punct}?)(.*) (\p{javaLowerCase}+).* (\P{Digit}+)(\d*)\z
    ([a-z&&[^b]]+)(.*) ([a-c[x-z]]+)(.*) ([[:alpha:]]+)(.*) ([\w-.]+) ([+--]?)(.*) ([a|~]+)(.*) (?<x>.)\k<x>.*
    (?>a*)(.*) (?!ab)(.*) (.*)(?<!_v1) ^(.*)_v(\d{1,2})$ (.)(.)?(.)?(.)?(.)?(.)?(.)?(.)?(.)?(.)?(.)?(.*) * ( [a a{2,1}
"""
REPLACEMENTS = ["x", "$0", "$1-$2", "$12", "${db}_$1", r"\$1\\", "$", "$9"]
TOPICS = ["a", "ab", "AB.c", "aab", "a.b.c", "orders_v1", "a-b", "abcdefghijklmn"]


def route(pattern, replacement, topic):
    try:
        compiled = java.pattern(pattern)
        return compiled.replace_first(topic, replacement) if compiled.matches(topic) else topic
    except java.BadPattern:
        return "refused"


def test_a_router_gives_the_names_that_java_gives(tmp_path):
    cases = list(product(PATTERNS.split(), REPLACEMENTS, TOPICS))
    (tmp_path / "Router.java").write_text(PROGRAM)
    given = "".join("\t".join(case) + "\n" for case in cases)
    done = subprocess.run(
        ["java", *QUICK_START, tmp_path / "Router.java"], input=given, capture_output=True, text=True, check=True
    )
    assert {case: route(*case) for case in cases} == dict(zip(cases, done.stdout.splitlines(), strict=True))


@pytest.mark.parametrize(
    ("pattern", "start"),
    [
        (r"^a\.b\..*", "a.b."),
        ("ab?c", "a"),
        ("ab{0,1}", "a"),
        ("ab|c", ""),
        ("a(b|c)", "a"),
        ("(?i)ab", ""),
        ("a[(]|b", ""),
        (r"a\d", "a"),
    ],
)
def test_the_text_that_every_match_starts_with(pattern, start):
    assert java.pattern(pattern).start == start
