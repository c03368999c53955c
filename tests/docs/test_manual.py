"""The manual against the product. tests/package runs the shell samples that need a build."""
import ast
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from manual import PAGES, ROOT, prose, samples

BIN = Path(os.environ["TILLONCE_BIN"])
COMPILE = [os.environ["CC"], "-std=c11", "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror",
           "-Wno-unused", "-Wno-unused-parameter", f"-I{ROOT}/include", "-xc", "-"]


def output(*command):
    return subprocess.check_output(command, text=True)


def c_file(place, text):
    """A whole program stands alone. A fragment gets its surroundings, and a function if it has none."""
    if "int main(" in text:
        return text
    includes = "".join(re.findall(r"^#include.*\n", text, re.M))
    rest = re.sub(r"^#include.*\n", "", text, flags=re.M)
    if not re.search(r"^\w[\w *]+[ *]\w+\([^;]*\) \{$", rest, re.M):
        rest = f"void fragment(void) {{\n{rest}}}\n"
    platform = "firmware" if place.startswith("docs/firmware.md") else "linux"
    return f'#include "{Path(__file__).with_name(f"surroundings_{platform}.h")}"\n{includes}{rest}'


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


class Samples(unittest.TestCase):
    def each(self, language, check):
        found = list(samples(language))
        self.assertTrue(found)
        for place, text in found:
            with self.subTest(place):
                check(text)

    def assert_accepts(self, command, text):
        done = subprocess.run(command, input=text, text=True, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_c_compiles(self):
        self.assertTrue(found := list(samples("c")))
        for place, text in found:
            with self.subTest(place):
                self.assert_accepts(COMPILE, c_file(place, text))

    def test_json_and_python_parse(self):
        self.each("json", json.loads)
        self.each("python", ast.parse)

    def test_shell_parses_and_uses_real_verbs_and_options(self):
        def check(text):
            self.assert_accepts(["bash", "-n"], text)
            for verb, rest in re.findall(r"(?<![\w-])tillonce ([a-z-]+)(.*)", text.replace("\\\n", "")):
                known = re.findall(r"--[a-z-]+", output(BIN / "tillonce", verb, "--help"))
                self.assertLessEqual(set(re.findall(r"--[a-z-]+", rest)), set(known))

        self.each("sh", check)


class Pages(unittest.TestCase):
    def test_every_link_resolves(self):
        for page in PAGES:
            for link in links(page):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        listed = {ROOT / link.partition("#")[0] for link in links(PAGES[0])}
        self.assertEqual(set(PAGES[1:]) - listed, set())

    def test_troubleshooting_has_every_error_with_its_message(self):
        messages = output(BIN / "print_errors").splitlines()
        errors = re.findall(r"TILLONCE_ERR_(\w+) = (\d+)", (ROOT / "include/tillonce/types.h").read_text())
        rows = re.findall(r"^\| (.*) \| `(\w+)` \| \S", prose(ROOT / "docs/troubleshooting.md"), re.M)
        self.assertTrue(rows)
        self.assertCountEqual(rows, [(messages[int(number)], name) for name, number in errors])

    def test_every_reason_is_counted_described_and_known_to_java(self):
        header = (ROOT / "include/tillonce/types.h").read_text()
        numbered = re.findall(r"TILLONCE_REASON_(\w+) = (\d+)", header)
        names = [name for name, _ in numbered]
        self.assertEqual([int(number) for _, number in numbered], list(range(len(names))))
        self.assertEqual(re.findall(r"define TILLONCE_REASON_LAST TILLONCE_REASON_(\w+)", header), names[-1:])
        table = prose(ROOT / "docs/states.md").partition("| State | Reason |")[2].partition("\n\n")[0]
        described = re.findall(r"^\|[^|]*\| `(\w+)` \|", table, re.M)
        self.assertCountEqual(described, [name.lower() for name in names[1:]])
        java = (ROOT / "ports/android/tillonce/src/main/java/dev/tillonce/Reason.java").read_text()
        self.assertEqual(re.findall(r"\b[A-Z_]{2,}\b", re.sub(r"//.*", "", java.partition("{")[2])), names)

    def test_the_servers_page_has_every_option(self):
        options = set(re.findall(r"--[a-z-]+", output(BIN / "tillonce-server", "--help")))
        described = set(re.findall(r"--[a-z-]+", prose(ROOT / "docs/server.md")))
        self.assertEqual(options - described, {"--help", "--version"})
