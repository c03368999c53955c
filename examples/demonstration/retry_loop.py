"""The till that tillonce is compared with: it has no key and no store, and retries on any doubt.

Usage: retry_loop.py URL BODY, with the credential in TILL_TOKEN. Prints its outcome as JSON.
"""
import http.client
import json
import os
import signal
import sys
import time
import urllib.error
import urllib.request

TRIES = 3
TIMEOUT_SECONDS = 1.5
PAUSE_SECONDS = 0.2


def pay(url: str, body: str, token: str) -> str:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"{url}/payments", body.encode(), headers)
    for _ in range(TRIES):
        try:
            with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as answer:
                status = str(json.load(answer)["status"])
                return "review" if status == "partially_approved" else status
        except urllib.error.HTTPError as refusal:
            if refusal.code < 500:
                return "failed"
        except (OSError, http.client.HTTPException):
            pass
        time.sleep(PAUSE_SECONDS)
    return "unknown"


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        state = pay(sys.argv[1], sys.argv[2], os.environ["TILL_TOKEN"])
    except KeyboardInterrupt:
        state = "unknown"
    print(json.dumps({"state": state}))
