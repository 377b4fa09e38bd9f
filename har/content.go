package har

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"net/url"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// A content is a request's postData or a response's content.
type content struct {
	// raw is the text field as written. It is decoded only if a rule needs it.
	raw []byte
	// plain is the buffer for that.
	plain []byte
	// form is the params field as a URL-encoded form.
	form []byte
	// attachment names the file of an archive that holds the body instead.
	attachment string
	// size and wireSize are the content's size and the message's bodySize, or -1.
	size, wireSize int64

	base64, hex bool
	// partial says that the exporter left out some of the body.
	partial bool
	// tooLarge says that we did.
	tooLarge bool
}

// emptied returns a blank content that reuses the buffers.
func (c *content) emptied() content {
	return content{raw: c.raw[:0], plain: c.plain, form: c.form[:0], size: -1, wireSize: -1}
}

func (c *content) read(json *jsonscan.Scanner) {
	for key := range json.Members() {
		switch string(key) {
		case "text":
			var whole bool
			c.raw, whole = json.AppendRaw(c.raw[:0])
			c.tooLarge = c.tooLarge || !whole
		case "params":
			for range json.Elements() {
				c.readParam(json)
			}
		case "size":
			c.size = readSize(json)
		case "encoding", "_encoding":
			c.base64 = bytes.EqualFold(json.Text(), []byte("base64"))
		case "_file":
			c.attachment = string(json.Text())
		case "_sha1":
			c.attachment = attachmentFolder + string(json.Text())
		case "_isBinary":
			c.hex = readFlag(json)
		case "_truncated":
			c.partial = readFlag(json) || c.partial
		default:
			json.Skip()
		}
	}
}

func (c *content) readParam(json *jsonscan.Scanner) {
	var name, value, file string
	for key := range json.Members() {
		switch string(key) {
		case "name":
			name = url.QueryEscape(string(json.Text()))
		case "value":
			value = url.QueryEscape(string(json.Text()))
		case "fileName":
			file = url.QueryEscape(string(json.Text()))
		default:
			json.Skip()
		}
	}
	// Chrome writes "(binary)" in place of an uploaded file.
	if value == "%28binary%29" || value == "" && file != "" {
		value, c.partial = file, true
	}
	if len(c.form) > jsonscan.MaxValue {
		c.tooLarge = true
		return
	}
	if len(c.form) > 0 {
		c.form = append(c.form, '&')
	}
	c.form = append(append(append(c.form, name...), '='), value...)
}

// readSize returns -1 for an unknown size.
func readSize(json *jsonscan.Scanner) int64 {
	if size, ok := json.Number(); ok && size >= 0 && size < 1<<53 {
		return int64(size)
	}
	return -1
}

// escaped returns the text without its quotes. Where a script has stored a
// JSON body as an object instead of a string, that is the body.
func (c *content) escaped() (text []byte, isString bool) {
	if string(c.raw) == "null" {
		return nil, false
	}
	text, isString = bytes.CutPrefix(c.raw, []byte{'"'})
	if isString {
		text = bytes.TrimSuffix(text, []byte{'"'})
	}
	return text, isString
}

// decode returns the body's bytes or, if not whole, more of them than the plan keeps.
func (c *content) decode(plan timeline.BodyPlan) (data []byte, whole bool) {
	text, isString := c.escaped()
	switch {
	case len(text) == 0:
		return c.form, true
	case !isString:
		return text, true
	case c.base64:
		return decodeChunks(c.unescape(text, len(text)), appendBase64), true
	case c.hex:
		return decodeChunks(c.unescape(text, len(text)), hex.AppendDecode), true
	case plan.Digest:
		return c.unescape(text, len(text)), true
	case plan.Tail:
		// The margin takes the damage if the cut falls inside an escape.
		const margin = 16
		from := max(len(text)-(plan.Keep+margin)*jsonscan.MaxEscape, 0)
		return c.unescape(text[from:], len(text)), from == 0
	}
	data = c.unescape(text, plan.Keep+1)
	return data, len(data) <= plan.Keep
}

func (c *content) unescape(text []byte, enough int) []byte {
	c.plain = jsonscan.AppendUnescaped(c.plain[:0], text, enough)
	return c.plain
}

// decodeChunks takes one encoded text, or Polly.js's JSON list of them.
func decodeChunks(text []byte, appendDecoded func(dst, src []byte) ([]byte, error)) (data []byte) {
	for chunk := range bytes.SplitSeq(text, []byte{','}) {
		var err error
		if data, err = appendDecoded(data, bytes.Trim(chunk, "[]\" \r\n")); err != nil {
			return text // Firefox has been known to label plain text as base64.
		}
	}
	return data
}

func appendBase64(dst, src []byte) ([]byte, error) {
	return base64.RawStdEncoding.AppendDecode(dst, bytes.TrimRight(src, "="))
}
