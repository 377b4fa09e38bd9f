## Settings for retrylint. Everything is optional: remove the "# " before the
## lines that you need.

## Levels are error, warning, note and off. "retrylint rules" lists the rules.
# rules:
#   missing-jitter: off
#   unsafe-retry: error

## The numbers at which rules fire. These are the defaults.
# thresholds:
#   tolerance: 50ms            # forgiven on every wait
#   max-attempts: 10           # unbounded-retries
#   max-backoff: 2m            # uncapped-backoff
#   backoff-waits: 3           # waits needed to judge a schedule
#   permanent-repeats: 2       # permanent-error-retry
#   excessive-wait-factor: 10  # excessive-wait

## Other levels and thresholds for some hosts or paths. Later entries win.
## In a path, * is one segment and ** is any number.
# overrides:
#   - host: "*.internal.example.com"
#     path: /jobs/**
#     thresholds:
#       max-attempts: 30

## Findings that you accept. An ignore that matches nothing is reported.
# ignore:
#   - rule: early-retry
#     host: legacy.example.com
#     reason: This server sends Retry-After in milliseconds.

## The code behind each endpoint, so that CI annotations land on it.
# sources:
#   POST api.example.com/v1/orders: src/orders.py:42

## What plain "retrylint probe" runs, in this file's folder.
# probe:
#   command: [python3, sync.py, --all]
#   before: rm -rf out         # before each run
#   jobs: 4                    # scenarios side by side

## Your own APIs, where they depart from 429, 503 and Retry-After.
# apis:
#   - name: Billing
#     host: billing.example.com
#     throttle:                # responses that mean "wait"
#       - status: 400
#         json: error.code
#         equals: TOO_FAST
#     permanent:               # responses that mean "stop"
#       - json: error.code
#         equals: PLAN_LIMIT
#     wait:                    # where the wait is stated
#       - header: X-Wait-Ms
#         unit: milliseconds
#     scope: host              # who shares the limit: host, endpoint or resource
#     volatile: [attempt_id]   # parameters that change from attempt to attempt
#     safe-to-repeat: [/v1/quotes]  # POSTs that may be sent twice
