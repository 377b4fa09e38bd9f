package proxy

import (
	"maps"
	"slices"
	"sync"
)

// maxLedgerHosts bounds the hosts that an Account can name.
const maxLedgerHosts = 1000

// An Account is what a proxy met beside the exchanges that it recorded.
type Account struct {
	// Distrusting are the hosts for which a client broke off the TLS handshake
	// and never sent a request.
	Distrusting []string
	// Silent are the hosts for which a client finished the handshake and never
	// sent a request, as Node does when it rejects a certificate, and as a
	// browser does when it connects ahead.
	Silent []string
	// OutOfScope are the hosts whose traffic was not looked at.
	OutOfScope []string
	// Unreachable says why requests could not be forwarded, one host to a line.
	Unreachable []string
	// NotReplayed are the hosts with a request that Replay had no answer to.
	NotReplayed []string
	// HeldWrites counts the requests that HoldWrites kept from their API.
	HeldWrites int
}

// A contact is how far clients got with a host. Later ones outrank earlier.
type contact uint8

const (
	shookHands contact = iota
	brokeOffHandshake
	outOfScope
	sentRequest
)

// A ledger gathers an Account from any goroutine.
type ledger struct {
	mu          sync.Mutex
	contacts    map[string]contact
	failures    map[string]string
	notReplayed map[string]bool
	heldWrites  int
}

func (l *ledger) reached(host string, stage contact) {
	l.mu.Lock()
	defer l.mu.Unlock()
	setBounded(&l.contacts, host, max(stage, l.contacts[host]))
}

func (l *ledger) failed(host, cause string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	setBounded(&l.failures, host, cause)
}

func (l *ledger) missedReplay(host string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	setBounded(&l.notReplayed, host, true)
}

func (l *ledger) heldWrite() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heldWrites++
}

func setBounded[V any](byHost *map[string]V, host string, value V) {
	if *byHost == nil {
		*byHost = map[string]V{}
	}
	if _, known := (*byHost)[host]; known || len(*byHost) < maxLedgerHosts {
		(*byHost)[host] = value
	}
}

func (l *ledger) account() Account {
	l.mu.Lock()
	defer l.mu.Unlock()
	var hosts [sentRequest + 1][]string
	for _, host := range slices.Sorted(maps.Keys(l.contacts)) {
		hosts[l.contacts[host]] = append(hosts[l.contacts[host]], host)
	}
	account := Account{
		Distrusting: hosts[brokeOffHandshake], Silent: hosts[shookHands], OutOfScope: hosts[outOfScope],
		NotReplayed: slices.Sorted(maps.Keys(l.notReplayed)), HeldWrites: l.heldWrites,
	}
	for _, host := range slices.Sorted(maps.Keys(l.failures)) {
		account.Unreachable = append(account.Unreachable, host+": "+l.failures[host])
	}
	return account
}
