package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestBatchOverTheLimitIsDeclared(t *testing.T) {
	for items, want := range map[int]bool{1000: false, 1001: true} {
		requests := strings.Repeat(`,{"id":"1","method":"GET","url":"/me"}`, items)[1:]
		har := fmt.Sprintf(`{"log":{"entries":[{"startedDateTime":"2026-01-01T00:00:00Z","time":5,"response":{"status":200,"content":{"text":"{}"}},
			"request":{"method":"POST","url":"https://api.test/$batch","postData":{"text":%q}}}]}}`, `{"requests":[`+requests+`]}`)
		if report, _, _ := run([]byte(har), "analyze", "--format=json", "-"); bytes.Contains(report, []byte("over-limit")) != want {
			t.Errorf("%d items: %s", items, report)
		}
	}
}
