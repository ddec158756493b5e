"""The man pages and the tables of docs/*.md name what the program has, no more and no less."""

import re
import shlex
from collections import Counter
from pathlib import Path

import pytest

from reader import jobeff

ROOT = Path(__file__).parents[2]
OPTION = r"(?:-\w, )?--[\w-]+(?:[ =][A-Z]+(?:,\.\.\.)?)?"


def read(path):
    return (ROOT / path).read_text()


def found(pattern, text):
    matches = re.findall(pattern, text, re.MULTILINE)
    assert matches, f"nothing matches {pattern}"
    return matches


def assert_same(documented, real):
    documented, real = Counter(list(documented)), Counter(real)
    assert documented == real, (f"not documented: {list(real - documented)}; "
                                f"not in the program: {list(documented - real)}")


def macro_rows(path, macro):
    """The arguments of each X(...) in a table of the source, without their quotes."""
    body, = found(rf"^#define {macro}\(X\)((?:.*\\\n)*.*)", read(path))
    return [[word.strip('"') for word in found(r'"[^"]*"|[^,\s]+', row)]
            for row in found(r'\bX\(((?:"[^"]*"|[^")])*)\)', body)]


def macro_column(path, macro, column):
    return [row[column] for row in macro_rows(path, macro)]


def roff_parts(text, request):
    pieces = re.split(rf'^\.{request} "?(.*?)"?\n', text, flags=re.MULTILINE)
    return dict(zip(pieces[1::2], pieces[2::2]))


def section(page, title):
    return roff_parts(read(f"docs/man/{page}"), "SH")[title]


def plain(roff):
    return re.sub(r"\\f[BIR]|^\.B ", "", roff).replace(r"\-", "-").replace(r"\(aq", "'")


def tags(roff):
    return [plain(line) for line in found(r"^\.TP\n(.*)", roff)]


def names(roff):
    return [tag.split()[0] for tag in tags(roff)]


def markdown_section(page, title):
    return found(rf"^## {title}\n((?:(?!## ).*\n)*)", read(f"docs/{page}"))[0]


def table_names(markdown):
    return found(r"^\| `(\w+)=?` \|", markdown)


def commands():
    return found(r"^  ([a-z]+) ", jobeff("--help").stdout)


def fields():
    return found(r"^\w+", jobeff("list", "-e").stdout)


def notes():
    return macro_column("common/record.h", "RECORD_NOTES", 1)


def findings():
    return macro_column("reader/advice/advice.h", "FINDING_KINDS", 0)


def gpu_gaps():
    return macro_column("common/nodes/summary.h", "GPU_GAPS", 1)


def spank_defaults():
    return dict(macro_rows("plugin/spank/arguments.h", "SPANK_ARGUMENTS"))


def numeric_settings():
    """Each key's default, least and greatest value."""
    return {key: tuple(map(float, numbers))
            for _, key, *numbers in macro_rows("common/settings.h", "NUMERIC_SETTINGS")}


def setting_keys():
    texts = found(r'\{"(\w+)", offsetof\(struct settings', read("common/settings.c"))
    return texts + list(numeric_settings())


def per_node_members():
    """By the object that they are in. Only a cluster makes these, so the writer is read."""
    writer, header = read("common/nodes/per_node.c"), "common/nodes/summary.h"

    def written_by(function, pattern):
        return found(pattern, found(rf"^static void {function}\(.*\n((?:.+\n|\n)*?)\}}", writer)[0])

    quoted = r'\\"(\w+)\\":'
    return {
        "A node": macro_column(header, "NODE_FIGURES", 0) + written_by("write_node", quoted),
        "A GPU": macro_column(header, "GPU_FIGURES", 0) + written_by("write_gpu", quoted),
        "A timeline": written_by("write_node", r'write_member\(out, "(\w+)"')
        + found(r'\{"(\w+)", \d+\}', writer),
    }


def test_every_page_is_installed_and_has_no_version():
    pages = sorted((ROOT / "docs/man").glob("*.[1-8]"))
    assert_same(found(r"docs/man/(\S+)", read("docs/man/man.am")), [page.name for page in pages])
    for page in pages:
        assert plain(page.read_text()).startswith(
            f'.TH {page.stem.upper()} {page.suffix[1]} "" jobeff "jobeff manual"\n')


def test_commands_and_their_operands():
    usages = [found(r"^Usage: jobeff (.*)", jobeff(command, "--help").stdout)[0]
              for command in commands()]
    assert_same(tags(section("jobeff.1", "COMMANDS")),
                [usage.replace(" [OPTION...]", "") for usage in usages])


def test_options_of_each_command():
    groups = roff_parts(section("jobeff.1", "OPTIONS"), "SS")
    assert_same(
        [f"{command} {option}" for heading, body in groups.items()
         for command in heading.split(": ")[1].split(", ") for option in tags(body)],
        [f"{command} {option}" for command in commands()
         for option in found(rf"^ +({OPTION}) ", jobeff(command, "--help").stdout)])


def test_keys_of_a_report():
    keys = found(r"^(\w+) +a key for --by", jobeff("report", "-e").stdout)
    for listed in (found(r"--by KEY,\.\.\. +(.*)", jobeff("report", "--help").stdout),
                   found(r"value of these: (.*)\.", section("jobeff.1", "OPTIONS"))):
        assert_same(listed[0].split(", "), keys)


@pytest.mark.parametrize("program", ["recorder", "courier"])
def test_options_of_the_daemons(program):
    """From the source, since a build without MUNGE has no courier."""
    entries = found(
        r'\{"([\w-]+)", (?:0|\'(\w)\'), (\w+), G_OPTION_ARG_[^}]*?(?:"([^"]*)"|NULL)\}',
        read(f"plugin/{program}/main.c"))
    options = [f"{f'-{letter}, ' if letter else ''}--{name} {argument}".strip()
               for name, letter, flags, argument in entries if flags != "G_OPTION_FLAG_HIDDEN"]
    assert_same(tags(section(f"jobeff-{program}.8", "OPTIONS")), options + ["-h, --help"])


def test_fields():
    assert_same(names(section("jobeff-record.5", "FIELDS")), fields())
    assert_same(table_names(markdown_section("record.md", "Fields")), fields())


def test_notes():
    assert_same(names(section("jobeff-record.5", "NOTES")), notes())
    assert_same(table_names(markdown_section("record.md", "Notes")), notes())


def test_members_of_per_node():
    members = per_node_members()
    parts = roff_parts(section("jobeff-record.5", "PER_NODE"), "SS")
    assert_same(names(parts.pop("Values of unknown_because")), gpu_gaps())
    assert_same(parts, list(members))
    for title, body in parts.items():
        assert_same(names(body), members[title])
    assert_same(found(r"`(\w+)`", markdown_section("nodes.md", "per_node")),
                sum(members.values(), []))
    heading, *causes = table_names(markdown_section("nodes.md", "What is measured"))
    assert heading == "unknown_because"
    assert_same(causes, gpu_gaps())


def test_findings():
    assert_same(names(section("jobeff.1", "FINDINGS")), findings())
    assert_same(table_names(markdown_section("advice.md", "Findings")), findings())


def test_settings_with_their_defaults_and_ranges():
    entries = "\n".join(tags(section("jobeff.conf.5", "KEYS")))
    assert_same(found(r"^(\w+)=", entries), setting_keys())
    assert {key: tuple(map(float, numbers)) for key, *numbers in
            found(r"^(\w+)=(\S+) \((\S+) to (\S+)\)$", entries)} == numeric_settings()


def test_settings_in_the_example():
    example = dict(found(r"^#(\w+)=(.*)", read("etc/jobeff.conf.example")))
    assert_same(example, setting_keys())
    for key, (default, _, _) in numeric_settings().items():
        assert float(example[key]) == default, key


def test_plugstack_arguments_with_their_defaults():
    in_page = dict(tag.split("=") for tag in tags(section("spank_jobeff.8", "ARGUMENTS")))
    assert {name: "" if value.isupper() else value
            for name, value in in_page.items()} == spank_defaults()
    # A default that is not a value is described in words.
    assert dict(found(r"^\| `(\w+)=` \| (?:`?([^`\s]*[\d/][^`\s]*)`? \|)?",
                      markdown_section("nodes.md", "Set it up"))) == spank_defaults()


def assert_parses(example, directory):
    """Runs it on a store that cannot exist, so it gets past its arguments and no further."""
    words = shlex.split(re.sub(r".*\| | >\S+$| --store[ =]\S+", "", example))
    assert words[0] == "jobeff"
    (directory / "file").touch()
    result = jobeff(*words[1:], "--store", directory / "file/store", status=1, stdin=b"")
    assert "file/store" in result.stdout + result.stderr, example


def test_each_commands_help_has_examples_that_parse(tmp_path):
    for command in commands():
        for example in found(r"^  (.*)", jobeff(command, "--help").stdout.split("Examples:")[1]):
            assert f"jobeff {command}" in example
            assert_parses(example, tmp_path)


def test_the_pages_examples_parse(tmp_path):
    for example in found(r"^[^.\n].*", plain(section("jobeff.1", "EXAMPLES"))):
        assert_parses(example, tmp_path)
