// Package seccomp has Linux ask us about each connection that a command makes,
// and leads it elsewhere. It needs no privilege, and guards against accidents
// only: a program that wants to get round it can.
package seccomp
