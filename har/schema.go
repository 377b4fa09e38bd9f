package har

import "github.com/go-json-experiment/json/jsontext"

// These types are the HAR that Writer writes: every field that HAR 1.2
// requires, and the extensions of Chrome and Proxyman where they have one.

type jsonEntry struct {
	Started      string         `json:"startedDateTime"`
	Time         float64        `json:"time"`
	Request      jsonRequest    `json:"request"`
	Response     jsonResponse   `json:"response"`
	Cache        struct{}       `json:"cache"`
	Timings      jsonTimings    `json:"timings"`
	Connection   uint64         `json:"connection,string,omitzero"`
	ConnectionID uint64         `json:"_connectionId,string,omitzero"`
	Client       string         `json:"_clientAddress,omitzero"`
	FromCache    string         `json:"_fromCache,omitzero"`
	Initiator    *jsonInitiator `json:"_initiator,omitzero"`
	Saved        jsontext.Value `json:"_retrylint,omitzero"`
}

type jsonRequest struct {
	Method      string        `json:"method"`
	URL         string        `json:"url"`
	HTTPVersion string        `json:"httpVersion"`
	Cookies     []jsonPair    `json:"cookies"`
	Headers     []jsonPair    `json:"headers"`
	QueryString []jsonPair    `json:"queryString"`
	PostData    *jsonPostData `json:"postData,omitzero"`
	HeadersSize int           `json:"headersSize"`
	BodySize    int64         `json:"bodySize"`
}

type jsonResponse struct {
	Status      int         `json:"status"`
	StatusText  string      `json:"statusText"`
	HTTPVersion string      `json:"httpVersion"`
	Cookies     []jsonPair  `json:"cookies"`
	Headers     []jsonPair  `json:"headers"`
	Trailers    []jsonPair  `json:"_trailers,omitzero"`
	Content     jsonContent `json:"content"`
	RedirectURL string      `json:"redirectURL"`
	HeadersSize int         `json:"headersSize"`
	BodySize    int64       `json:"bodySize"`
	Error       string      `json:"_error,omitzero"`
}

type jsonPair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type jsonPostData struct {
	MimeType  string `json:"mimeType"`
	Text      string `json:"text"`
	Encoding  string `json:"_encoding,omitzero"`
	Truncated bool   `json:"_truncated,omitzero"`
}

type jsonContent struct {
	Size      int64  `json:"size"`
	MimeType  string `json:"mimeType"`
	Text      string `json:"text,omitzero"`
	Encoding  string `json:"encoding,omitzero"`
	Truncated bool   `json:"_truncated,omitzero"`
}

type jsonTimings struct {
	Blocked float64 `json:"blocked"`
	Send    float64 `json:"send"`
	Wait    float64 `json:"wait"`
	Receive float64 `json:"receive"`
}

type jsonInitiator struct {
	Type  string    `json:"type"`
	Stack jsonStack `json:"stack"`
}

type jsonStack struct {
	CallFrames []jsonFrame `json:"callFrames"`
}

type jsonFrame struct {
	FunctionName string `json:"functionName"`
	ScriptID     string `json:"scriptId"`
	URL          string `json:"url"`
	Line         int    `json:"lineNumber"`
	Column       int    `json:"columnNumber"`
}
