// Package sandboxtest is the conformance suite that every sandbox back end
// must pass. All that it reaches for are decoys of its own making.
package sandboxtest
