package mockapi

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"retrylint/provider"
	"retrylint/timeline"
)

var azureStorageResponder = Responder{
	name:     "azure-storage",
	services: []provider.Service{provider.AzureStorage},
	lacks:    lacksQuotaAndHints,
	refuse: func(_ *timeline.Request, refusal Refusal, reply *Reply) {
		code := "ServerBusy"
		switch refusal.Kind {
		case TooLarge:
			code = "RequestBodyTooLarge"
		case BadGateway:
			reply.Status, code = http.StatusInternalServerError, "InternalError"
		case Unauthorized:
			code = "InvalidAuthenticationInfo"
		default:
			reply.Status = http.StatusServiceUnavailable
		}
		reply.Header.Set("X-Ms-Error-Code", code)
		reply.setXML(xmlError(code, http.StatusText(reply.Status)))
	},
	wantsFile: func(request *timeline.Request) bool {
		query := request.Query()
		return isFetch(request) && !strings.Contains(query, "comp=") && !strings.Contains(query, "restype=") && !reads(request, "messages")
	},
	succeed: succeedAsAzureStorage,
}

// succeedAsAzureStorage minds the status, as the SDKs accept only one for each operation.
func succeedAsAzureStorage(c call) Reply {
	reply := Reply{Status: http.StatusOK, Header: http.Header{
		"Etag": {`"retrylint"`}, "Last-Modified": {c.now.UTC().Format(http.TimeFormat)},
	}}
	query, _ := url.ParseQuery(c.Query())
	switch component := query.Get("comp"); {
	case isFetch(c.Request):
		reply.setXML(`<EnumerationResults ServiceEndpoint="" ContainerName=""><Containers/><Blobs/><NextMarker/></EnumerationResults>`)
	case c.Method == http.MethodDelete, c.Header.Has("x-ms-copy-source") && component == "":
		reply.Status = http.StatusAccepted
	case !slices.Contains([]string{"metadata", "properties", "acl", "tier"}, component):
		reply.Status = http.StatusCreated
	}
	return reply
}
