package provider

import (
	"net/http"
	"strings"

	"retrylint/timeline"
)

var graph = dialect{
	name:   "Microsoft Graph",
	source: "microsoftgraph/microsoft-graph-docs-contrib, throttling.md and json-batching.md; the scopes are from an older revision",
	hosts:  []string{"graph.microsoft.com", "graph.microsoft.us", "dod-graph.microsoft.us", "microsoftgraph.chinacloudapi.cn"},
	marks:  []string{"x-ms-ags-diagnostic", "x-ms-throttle-scope"},
	shape:  func(a *answer) bool { return a.json.at("error", "innerError").IsObject() },
	scope:  ScopeBucket,
	refine: func(a *answer, signal *Signal) {
		if a.bucket == "" || a.status != http.StatusTooManyRequests {
			signal.Scope = ScopeResource
		}
	},
}

var sharePoint = dialect{
	name:   "SharePoint",
	source: "SharePoint/sp-dev-docs 002d8f34, the page on throttling",
	hosts:  []string{".sharepoint.com"},
	// Graph passes this field on, but its limits are not those of one site.
	shape:  func(a *answer) bool { return a.has("sprequestguid") && !graph.serves(a.request.Host) },
	scope:  ScopeHost,
	resets: true,
}

// graphService names the service behind a Graph path, given without its
// version. Each service has its own limits, some of them for each user.
func graphService(method, path string) string {
	root, rest := cutSegment(path)
	owner := "me"
	switch {
	case equalsAnyFold(root, "sites", "drives", "drive", "shares"):
		if strings.Contains(rest, "/workbook") || strings.Contains(rest, "/onenote") {
			return ""
		}
		return "files"
	case equalsAnyFold(root, "users", "groups", "applications", "servicePrincipals", "devices", "directoryObjects"):
		owner, rest = cutSegment(rest)
	case !strings.EqualFold(root, "me"):
		return ""
	}
	switch part, _ := cutSegment(rest); {
	case equalsAnyFold(part, "", "members", "memberOf", "owners", "manager", "transitiveMembers", "transitiveMemberOf"):
		return intern("directory", access(method))
	case equalsAnyFold(part, "messages", "mailFolders", "sendMail", "events", "calendar", "calendars", "calendarView", "contacts", "contactFolders"):
		return intern("mailbox", owner)
	case equalsAnyFold(part, "drive", "drives", "onenote"):
		return intern(part, owner)
	}
	return ""
}

func isGraphRequest(request *timeline.Request) bool {
	return graph.serves(request.Host) || sharePoint.serves(request.Host) ||
		strings.HasPrefix(request.Header.Get("sdkversion"), "graph-") || len(BatchEntries(request)) > 0
}
