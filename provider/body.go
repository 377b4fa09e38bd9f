package provider

import (
	"strconv"

	"github.com/tidwall/gjson"
)

// maxMembers is more than the objects of any error have.
const maxMembers = 1 << 10

// A jsonBody is parsed once, as far as it is asked about, since every dialect
// looks for names of its own in an error.
type jsonBody struct {
	// nodes starts with the whole body.
	nodes []jsonNode
}

type jsonNode struct {
	name  string
	value gjson.Result
	// Once it is opened, its members are the nodes in this range.
	from, to int
}

// reset starts on a body, which may be anything but JSON.
func (b *jsonBody) reset(text string) {
	b.nodes = append(b.nodes[:0], jsonNode{})
	// Left to itself, gjson would look for JSON anywhere in an HTML page.
	if text != "" && (text[0] == '{' || text[0] == '[') {
		b.nodes[0].value = gjson.Result{Type: gjson.JSON, Raw: text}
	}
}

// noValue stands for what a body lacks.
var noValue = &gjson.Result{}

// at returns the value at a path of names and indexes.
func (b *jsonBody) at(path ...string) *gjson.Result {
	node := 0
	for _, name := range path {
		if b.nodes[node].to == 0 {
			b.open(node)
		}
		end := b.nodes[node].to
		for node = b.nodes[node].from; node < end && b.nodes[node].name != name; {
			node++
		}
		if node == end {
			return noValue
		}
	}
	return &b.nodes[node].value
}

func (b *jsonBody) open(node int) {
	from := len(b.nodes)
	if container := b.nodes[node].value; container.Type == gjson.JSON {
		container.ForEach(func(key, value gjson.Result) bool {
			if key.Type == gjson.Number {
				key.Str = strconv.Itoa(int(key.Num))
			}
			b.nodes = append(b.nodes, jsonNode{name: key.Str, value: value})
			return len(b.nodes)-from < maxMembers
		})
	}
	b.nodes[node].from, b.nodes[node].to = from, len(b.nodes)
}

// query returns the value at a path in gjson's syntax.
func (b *jsonBody) query(path string) gjson.Result { return b.nodes[0].value.Get(path) }
