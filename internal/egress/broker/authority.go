package broker

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// maxIssued bounds the certificates that are kept, since a page can name hosts without end.
const maxIssued = 256

// authority signs certificates for one sandbox. Its key never leaves this process.
type authority struct {
	key  *ecdsa.PrivateKey
	root *x509.Certificate

	mu     sync.Mutex
	issued map[string]*tls.Certificate // by host
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	root := newTemplate("Albert proxy for one call")
	root.IsCA, root.MaxPathLenZero, root.KeyUsage = true, true, x509.KeyUsageCertSign
	signed, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err != nil {
		return nil, err
	}
	root, err = x509.ParseCertificate(signed)
	return &authority{key: key, root: root, issued: map[string]*tls.Certificate{}}, err
}

func newTemplate(name string) *x509.Certificate {
	now := time.Now()
	// The key's life is the call's, so the dates need only not get in the way.
	return &x509.Certificate{
		Subject: pkix.Name{Organization: []string{name}}, BasicConstraintsValid: true,
		NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(0, 1, 0),
	}
}

func (a *authority) certificate(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if known := a.issued[host]; known != nil {
		return known, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	leaf := newTemplate("Albert proxy")
	leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if address := net.ParseIP(host); address != nil {
		leaf.IPAddresses = []net.IP{address}
		leaf.DNSNames = []string{"localhost"} // behind a proxy, npm checks this name in place of any address
	} else {
		leaf.DNSNames = []string{host}
	}
	signed, err := x509.CreateCertificate(rand.Reader, leaf, a.root, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	if len(a.issued) >= maxIssued {
		clear(a.issued)
	}
	a.issued[host] = &tls.Certificate{Certificate: [][]byte{signed, a.root.Raw}, PrivateKey: key}
	return a.issued[host], nil
}

func (a *authority) fingerprint() string {
	sum := sha256.Sum256(a.root.RawSubjectPublicKeyInfo)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// bundle holds the authority, if there is one, and for the hosts that are
// tunnelled, the roots that Albert itself trusts.
func (a *authority) bundle() io.Reader {
	var own []byte
	if a != nil {
		own = encodeCertificate(a.root.Raw)
	}
	return io.MultiReader(bytes.NewReader(own), bytes.NewReader(systemRoots()))
}

var systemRoots = sync.OnceValue(func() []byte {
	for _, name := range []string{
		os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if data, err := os.ReadFile(name); err == nil {
			return onlyCertificates(data)
		}
	}
	return nil
})

// onlyCertificates leaves out all else, since a PEM file may hold a key too.
func onlyCertificates(data []byte) (certificates []byte) {
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, encodeCertificate(block.Bytes)...)
		}
	}
	return certificates
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}
