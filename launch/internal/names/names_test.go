package names

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"testing"
)

func TestAMadeUpAddressLeadsBackToItsName(t *testing.T) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	var book Book
	go book.Serve(socket)
	resolver := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", socket.LocalAddr().String())
	}}
	var got []string
	for _, name := range []string{"API.test.", "db.test.", "api.test.", "app.localhost."} {
		addresses, err := resolver.LookupNetIP(t.Context(), "ip", name)
		if err != nil || len(addresses) != 1 {
			t.Fatal(addresses, err)
		}
		got = append(got, addresses[0].Unmap().String(), book.Name(addresses[0].Unmap()))
	}
	if fmt.Sprint(got) != "[198.18.0.1 api.test 198.18.0.2 db.test 198.18.0.1 api.test 127.0.0.1 127.0.0.1]" {
		t.Errorf("got %v", got)
	}
}

func TestAddressesNeverLeaveTheirRange(t *testing.T) {
	book := Book{last: netip.MustParseAddr("198.19.255.255")}
	if address := book.Address("api.test"); !madeUp.Contains(address) {
		t.Errorf("got %v", address)
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add([]byte("\x12\x34\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x03api\x04test\x00\x00\x01\x00\x01"))
	f.Fuzz(func(t *testing.T, query []byte) {
		if answer, err := new(Book).answer(query); err == nil && string(answer[:2]) != string(query[:2]) {
			t.Errorf("the answer %q is to another query", answer)
		}
	})
}
