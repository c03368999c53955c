"""`tillonce check-server` against the server. TILLONCE_COMMAND names the command."""
import json
import os
import subprocess

from merchant import ServerTest, environment


class CheckServer(ServerTest):
    def test_every_trial_passes(self):
        server = self.start()
        body = '{"amount":1250,"order":"{trial}","simulate":{"work_ms":1500}}'
        done = subprocess.run(
            [os.environ["TILLONCE_COMMAND"], "check-server", "--url", server.url, "--data", body,
             "--confirm-sandbox", "--json", "--output", self.folder / "profile.json"],
            env=environment(TILLONCE_TOKEN="demo"), capture_output=True, text=True,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        *trials, summary = map(json.loads, done.stdout.splitlines())
        self.assertEqual({trial["finding"] for trial in trials}, {"pass"}, done.stdout)
        orders = [entry["order"] for entry in server.ledger()]
        self.assertEqual((len(orders), len(set(orders))), (summary["operations"],) * 2)
