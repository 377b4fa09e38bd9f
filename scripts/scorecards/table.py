"""Prints the reports in reports/ as one Markdown table, and holds them against any in thorough/."""

import json
import sys
from pathlib import Path
from typing import TypedDict


class Finding(TypedDict):
    rule: str
    level: str


class Row(TypedDict):
    name: str
    result: str
    findings: list[Finding]


def rows_of(path: Path) -> list[Row]:
    rows: list[Row] = json.loads(path.read_text(encoding="utf-8"))["scenarios"]
    return rows


def failures(rows: list[Row]) -> str:
    """Lists the failed scenarios, with those that break the same rules together."""
    by_rules: dict[str, list[str]] = {}
    for row in rows:
        if row["result"] == "fail":
            rules = ", ".join(sorted({f["rule"] for f in row["findings"] if f["level"] == "error"}))
            by_rules.setdefault(rules, []).append(f"`{row['name']}`")
    return "; ".join(f"{', '.join(names)} ({rules})" for rules, names in by_rules.items())


def disagreements(name: str, rows: list[Row]) -> list[str]:
    path = Path("thorough", f"{name}.json")
    thorough = {row["name"]: row["result"] for row in rows_of(path)} if path.exists() else {}
    return [
        f"{name}: {row['name']} is {row['result']}, but {thorough[row['name']]} with --thorough"
        for row in rows
        if row["result"] not in ("untested", thorough.get(row["name"], row["result"]))
    ]


def main(names: list[str]) -> None:
    print("| Program | Passed | Failed | Untested |")
    print("|---|---|---|---|")
    errors = []
    for name in sorted(names):
        rows = rows_of(Path("reports", f"{name}.json"))
        results = [row["result"] for row in rows]
        passed, tested = results.count("pass"), results.count("pass") + results.count("fail")
        untested = ", ".join(f"`{row['name']}`" for row in rows if row["result"] == "untested")
        print(f"| {name} | {passed} of {tested} | {failures(rows)} | {untested} |")
        errors += disagreements(name, rows)
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
