package timeline_test

import (
	"testing"

	"retrylint/timeline"
)

func TestPathTemplate(t *testing.T) {
	for path, want := range map[string]string{
		"/":                  "/",
		"/v1/users/42/posts": "/v1/users/{id}/posts",
		"/orders/3f2504e0-4f89-11d3-9a0c-0305e82c3301": "/orders/{id}",
		"/commits/9fceb02":             "/commits/{id}",
		"/users/ann@example.com":       "/users/{id}",
		"/jobs/job_12":                 "/jobs/{id}",
		"/oauth2/v1beta1/token":        "/oauth2/v1beta1/token",
		"/admin/api/2024-01/shop.json": "/admin/api/2024-01/shop.json",
	} {
		if got := timeline.PathTemplate(path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
