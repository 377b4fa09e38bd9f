package proxy

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"retrylint/timeline"
)

// maxLedgerHosts bounds the hosts that each list of an Account can name.
const maxLedgerHosts = 1000

// An Account is what a proxy met beside the exchanges that it recorded.
type Account struct {
	// Distrusting are the hosts for which some client rejected our certificate.
	Distrusting []string
	// Silent are the hosts that got no request, though a client connected in TLS.
	Silent []string
	// OutOfScope are the hosts whose traffic was not looked at, whether it was
	// passed through or got a made-up answer.
	OutOfScope []string
	// Unread lists what went by unread. Its Method is not the proxy's to know.
	Unread timeline.Interception
	// Unreachable says why requests could not be forwarded, one host to a line.
	Unreachable []string
	// NotReplayed are the hosts with a request that Replay had no answer to.
	NotReplayed []string
	// Held are the requests that were left unanswered, one for each endpoint.
	Held []Held
	// FakedWrites counts the writes that FakeWrites made up a success for.
	FakedWrites int
}

// A listing is one thing that can be said of a host.
type listing uint8

const (
	distrusting listing = iota
	silent
	outOfScope
	passedThrough
	relayed
	refused
	loopback
	notReplayed
	// portInUse holds no hosts, but the ports of diverted connections.
	portInUse
	listings
)

// A ledger gathers an Account from any goroutine.
type ledger struct {
	mu          sync.Mutex
	lists       [listings]map[string]bool
	requested   map[tlsClient]bool
	failures    map[string]string
	held        []Held
	heldAt      time.Time
	fakedWrites int
}

func (l *ledger) add(list listing, host string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	setBounded(&l.lists[list], host, true)
}

// met notes a TLS client that sent a request, or that hung up at once instead.
// Node and asyncio reject a certificate in that way. But so does a pool drop a
// spare connection, so it counts only for a client that never sends one.
func (l *ledger) met(client tlsClient, requested bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	setBounded(&l.requested, client, requested || l.requested[client])
}

func (l *ledger) failed(host, cause string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	setBounded(&l.failures, host, cause)
}

func setBounded[K comparable, V any](all *map[K]V, key K, value V) {
	if *all == nil {
		*all = map[K]V{}
	}
	if _, known := (*all)[key]; known || len(*all) < maxLedgerHosts {
		(*all)[key] = value
	}
}

func (l *ledger) account() Account {
	l.mu.Lock()
	defer l.mu.Unlock()
	for client, requested := range l.requested {
		if !requested {
			setBounded(&l.lists[distrusting], client.host, true)
		}
		delete(l.lists[silent], client.host)
	}
	account := Account{
		Distrusting: l.sorted(distrusting),
		Silent:      l.sorted(silent),
		OutOfScope:  l.sorted(outOfScope, passedThrough),
		Unread: timeline.Interception{
			PassedThrough: l.sorted(passedThrough), Loopback: l.sorted(loopback),
			Relayed: slices.DeleteFunc(l.sorted(relayed), l.isRouteCheck), Refused: slices.DeleteFunc(l.sorted(refused), l.isRouteCheck),
		},
		NotReplayed: l.sorted(notReplayed), Held: l.held, FakedWrites: l.fakedWrites,
	}
	for _, host := range slices.Sorted(maps.Keys(l.failures)) {
		account.Unreachable = append(account.Unreachable, host+": "+l.failures[host])
	}
	return account
}

func (l *ledger) sorted(lists ...listing) (hosts []string) {
	for _, list := range lists {
		hosts = slices.AppendSeq(hosts, maps.Keys(l.lists[list]))
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// isRouteCheck recognises a UDP socket that sent nothing. To rank the addresses
// of a name, resolvers connect one to each: at the port that TCP is about to
// use, or at 0 or 65535.
func (l *ledger) isRouteCheck(destination string) bool {
	address, isUDP := strings.CutSuffix(destination, "/udp")
	_, port := timeline.SplitHost(address)
	return isUDP && (l.lists[portInUse][port] || port == "0" || port == "65535")
}
