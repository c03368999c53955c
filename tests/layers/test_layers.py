"""The layering check, on a small tree with one fault planted at a time."""
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOUND = {
    "include/tillonce/core.h": "void step(void);",
    "sdk/core/text/text.h": "#pragma once\nvoid scan(void);",
    "sdk/core/text/text.c": '#include "text.h"\nvoid scan(void) {}',
    "sdk/core/engine/plan.h": '#pragma once\n#include "../text/text.h"\nvoid plan(void);',
    "sdk/core/engine/plan.c": '#include "plan.h"\nvoid plan(void) { scan(); }',
    "sdk/core/engine/step.c": '#include "plan.h"\n#include <tillonce/core.h>\nvoid step(void) { plan(); }',
}


class Check(unittest.TestCase):
    def check(self, planted, unbuilt=()):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        files = SOUND | planted
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text + "\n")
        commands = []
        for name in files:
            if name.endswith(".c") and name not in unbuilt:
                command = [os.environ["CC"], "-Iinclude", "-o", f"{name}.o", "-c", name]
                subprocess.run(command, cwd=root, check=True)
                commands.append({"directory": str(root), "file": name, "command": " ".join(command)})
        (root / "compile_commands.json").write_text(json.dumps(commands))
        return subprocess.run([sys.executable, Path(__file__).with_name("check.py"), "--every-file",
                               "--root", root, root], capture_output=True, text=True)

    def assert_refused(self, planted, complaint, **named):
        done = self.check(planted, **named)
        self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
        self.assertRegex(done.stderr, complaint)

    def test_a_sound_tree_passes(self):
        done = self.check({})
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_an_include_that_points_up(self):
        self.assert_refused({"sdk/core/journal/read.c": '#include "../engine/plan.h"'},
                            "journal/read.c includes sdk/core/engine/plan.h, which is above it")

    def test_a_call_that_points_up_through_a_public_header(self):
        self.assert_refused({"sdk/core/ledger/load.c": "#include <tillonce/core.h>\nvoid load(void) { step(); }"},
                            r"ledger/load.c calls sdk/core/engine/step.c, which is above it \(step\)")

    def test_a_link_may_answer_the_easy_api_and_call_nothing_else_of_it(self):
        client = {"sdk/client/calls.c": "void tillonce_call_finish(void) {}\nvoid wake(void) {}"}
        answers = "void tillonce_call_finish(void);\nvoid end(void) { tillonce_call_finish(); }\n"
        self.assertEqual(self.check(client | {"ports/curl/link.c": answers}).returncode, 0)
        meddles = answers + "void wake(void);\nvoid meddle(void) { wake(); }"
        self.assert_refused(client | {"ports/curl/link.c": meddles}, "link.c calls sdk/client/calls.c")

    def test_a_circle_of_includes(self):
        self.assert_refused({"cli/a.h": '#include "b.h"', "cli/b.h": '#include "a.h"'},
                            "circle of includes: cli/a.h > cli/b.h .* > cli/a.h")

    def test_a_circle_of_calls_through_three_files(self):
        planted = {f"cli/{own}.c": f"void {other}(void);\nvoid {own}(void) {{ {other}(); }}"
                   for own, other in ("ab", "bc", "ca")}
        self.assert_refused(planted, r"circle of calls: cli/a.c > cli/b.c \(b\) > cli/c.c \(c\) > cli/a.c")

    def test_a_folder_with_no_place_in_the_order(self):
        self.assert_refused({"sdk/extra/extra.h": ""}, "no place for: sdk/extra")

    def test_an_include_that_relies_on_the_include_path(self):
        self.assert_refused({"sdk/core/text/more.h": '#include "plan.h"'}, "more.h includes plan.h")

    def test_a_file_whose_calls_are_unseen(self):
        self.assert_refused({"cli/new.c": ""}, "cli/new.c is compiled in none", unbuilt=["cli/new.c"])
