// Package keeper runs a command under a second copy of this program, on Linux.
// The keeper adopts the command's orphans, so everything that one command
// started can be found and told from what another did. It also installs the
// seccomp filter, and ends all of them when its owner does, even by SIGKILL.
//
// Any program that imports this package can be a keeper, a test binary too.
package keeper
