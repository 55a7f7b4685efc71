// Package crypt holds the two primitives that protect Albert's own files:
// authenticated encryption and a keyed hash.
package crypt

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"hash"
)

// Box encrypts with AES-256-GCM and random nonces. It is safe for concurrent use.
type Box struct{ aead cipher.AEAD }

// NewBox returns the Box for a key of 32 bytes, and panics on any other.
func NewBox(key []byte) Box {
	if len(key) != sha256.Size {
		panic("crypt: a key must have 32 bytes")
	}
	// Neither call can fail with a key of that size.
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return Box{aead}
}

// Seal encrypts plain.
func (b Box) Seal(plain []byte) []byte { return b.aead.Seal(nil, nil, plain, nil) }

// Open decrypts what Seal returned, and fails if it was changed or the key differs.
func (b Box) Open(sealed []byte) ([]byte, error) { return b.aead.Open(nil, nil, sealed, nil) }

// NewSum returns the hash that Sum uses.
func NewSum(key []byte) hash.Hash { return hmac.New(sha256.New, key) }

// Sum returns the HMAC-SHA-256 of data.
func Sum(key, data []byte) []byte {
	mac := NewSum(key)
	mac.Write(data)
	return mac.Sum(nil)
}
