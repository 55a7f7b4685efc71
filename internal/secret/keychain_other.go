//go:build !linux

package secret

// probeKeychain has nothing to ask where the keychain is part of the system.
func probeKeychain() error { return nil }
