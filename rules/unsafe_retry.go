package rules

import (
	"cmp"
	"net/http"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/timeline"
)

var unsafeRetry = &analyze.Rule{
	ID:      "unsafe-retry",
	Level:   analyze.Warning,
	Summary: "A write that may have taken effect is sent again with nothing to mark it as a repeat.",
	Why: "After a 500, 502, 504 or a dropped connection, the server may have done the work and lost the answer. " +
		"Sending the write again can charge a card or create a record twice. So can resending a whole batch for one throttled item.",
	Quiet: "The same idempotency key on each attempt, resending after a throttle or after looking the record up, a POST that only creates if absent, LLM inference, GraphQL queries and AWS RPC.",
	Fix:   "Make one idempotency key per call and send it on every attempt, or check what happened before resending.",
	Wrong: `for attempt in range(3):
    post(url, json=order, headers={"Idempotency-Key": str(uuid4())})`,
	Right: `key = str(uuid4())
for attempt in range(3):
    post(url, json=order, headers={"Idempotency-Key": key})`,
	Source: idempotentSpec,
	Check:  checkUnsafeRetry,
}

func checkUnsafeRetry(call *analyze.Call) *analyze.Violation {
	if call.Poll {
		return nil
	}
	return cmp.Or(checkResentWrite(call), checkResentBatch(call))
}

func checkResentWrite(call *analyze.Call) *analyze.Violation {
	resent := call.Where(func(r link.Retry) bool {
		sameKey := r.After.IdempotencyKey != 0 && r.Next.IdempotencyKey == r.After.IdempotencyKey
		return r.After.Effect == provider.Writes && mayHaveTakenEffect(r.After) && !sameKey && !r.Next.LookedUp && !lostItsBody(r)
	})
	if len(resent) == 0 {
		return nil
	}
	first, key := resent[0], "no idempotency key"
	if first.After.IdempotencyKey != 0 {
		key = "a new idempotency key"
	}
	violation := blame(resent, "A write was resent %s after %s with %s, so it may take effect twice.", times(len(resent)), failureOf(first.After), key)
	if first.After.IdempotencyKey != 0 {
		violation.Cause = "the key is made inside the retry loop."
	}
	violation.Fix = fixesFor(resent).Unsafe
	return doubtIf(first.Wait() > link.RerunPause, violation)
}

func mayHaveTakenEffect(a *attempt.Attempt) bool {
	switch a.Status {
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout:
		return a.Signal.Kind == provider.ServerError
	}
	return a.Outcome == timeline.Dropped
}

func checkResentBatch(call *analyze.Call) *analyze.Violation {
	for i, retry := range call.Retries {
		if !retry.After.IsItem || !retry.Next.IsItem {
			continue
		}
		if repeated := retry.Next.Batch.RepeatedWrites(retry.After.Batch); repeated > 0 {
			violation := blame(call.Retries[i:i+1], "The batch was resent whole, with %d of its writes that had already succeeded.", repeated)
			violation.Fix = "Resend only the items that failed."
			return violation
		}
	}
	return nil
}
