package analyze

import (
	"testing"

	"retrylint/provider"
)

func TestATotalCountsAFaultOutOfAllCaptures(t *testing.T) {
	var total Total
	for capture := range 3 {
		analyzer := New([]*Rule{retried("retried")}, provider.NewSet(), Settings{})
		analyzer.Exchange(exchangeAt(0, "/a", 429))
		if capture > 0 {
			analyzer.Exchange(exchangeAt(1, "/a", 200))
		}
		total.Add("capture.har", analyzer.Finish())
	}
	result := total.Result()
	if row := result.Endpoints[0]; len(result.Endpoints) != 1 || row.Calls != 3 || row.Retries != 2 || row.Findings != 2 || result.Summary.Exchanges != 5 {
		t.Fatalf("got %+v", result)
	}
	if first, second := result.Findings[0], result.Findings[1]; first.OutOf.Count != 3 || first.Caller == second.Caller {
		t.Errorf("got %+v and %+v", first, second)
	}
}
