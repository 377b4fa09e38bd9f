"""Prints the probe reports NAME.json as one Markdown table."""

import json
import sys


def describe(scenario):
    findings = scenario["findings"]
    reasons = sorted({f["rule"] for f in findings if f["level"] != "note"})
    if scenario["result"] == "fail" and all(f["level"] != "error" for f in findings):
        reasons.insert(0, "gave up")
    return f"`{scenario['name']}` ({', '.join(reasons)})"


print("| Client | Passed | Failed | Passed with a warning |")
print("|---|---|---|---|")
for name in sys.argv[1:]:
    with open(f"{name}.json", encoding="utf-8") as file:
        tested = [s for s in json.load(file)["scenarios"] if s["result"] != "untested"]
    failed = [s for s in tested if s["result"] == "fail"]
    warned = [s for s in tested if s["result"] == "pass" and any(f["level"] == "warning" for f in s["findings"])]
    cells = [name, f"{len(tested) - len(failed)} of {len(tested)}"]
    cells += [", ".join(map(describe, group)) for group in (failed, warned)]
    print("| " + " | ".join(cells) + " |")
