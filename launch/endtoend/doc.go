// Package endtoend tests run and proxy on real programs, as a user without root.
// The tests live in a network namespace that has only loopback, where a server
// of their own stands for the API, so traffic that escapes reaches nothing else.
package endtoend
