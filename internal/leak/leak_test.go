package leak

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	b64 "encoding/base64"
	"encoding/pem"
	"fmt"
	"go/build"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const (
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hexDigits = "0123456789abcdef"
	capitals  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
)

type generator struct{ *rand.Rand }

func seeded() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

func (g generator) of(alphabet string, length int) string {
	out := make([]byte, length)
	for i := range out {
		out[i] = alphabet[g.IntN(len(alphabet))]
	}
	return string(out)
}

func only(t *testing.T, text, kind, secret string) {
	t.Helper()
	found := Find(text)
	if len(found) != 1 || found[0].Kind != kind || text[found[0].Start:found[0].End] != secret {
		t.Errorf("Find(%q) = %v, want one %s: %q", text, found, kind, secret)
	}
}

func TestTokensAreFoundWhereverTheyStand(t *testing.T) {
	g := seeded()
	for range 20 {
		for _, tc := range [][2]string{
			{"AWS access key", "AKIA" + g.of(capitals, 16)},
			{"Google API key", "AIza" + g.of(letters+"-_", 35)},
			{"Anthropic API key", "sk-ant-" + "api03-" + g.of(letters+"-_", 95)},
			{"OpenAI API key", "sk-proj-" + g.of(letters+"-_", 156)},
			{"OpenAI API key", "sk-" + g.of(letters, 48)},
			{"OpenRouter API key", "sk-or-v1-" + g.of(hexDigits, 64)},
			{"GitHub token", "ghp_" + g.of(letters, 36)},
			{"GitHub token", "github_pat_" + g.of(letters, 22) + "_" + g.of(letters, 59)},
			{"GitLab token", "glpat-" + g.of(letters, 20)},
			{"npm token", "npm_" + g.of(letters, 36)},
			{"Slack token", "xoxb-" + g.of("0123456789", 12) + "-" + g.of("0123456789", 13) + "-" + g.of(letters, 24)},
			{"SendGrid key", "SG." + g.of(letters, 22) + "." + g.of(letters, 43)},
			{"Stripe key", "sk_live_" + g.of(letters, 24)},
			{"DigitalOcean token", "dop_v1_" + g.of(hexDigits, 64)},
			{"Telegram bot token", g.of("123456789", 10) + ":AA" + g.of(letters, 33)},
		} {
			for _, around := range []string{"%s", `key = "%s"`, "KEY=%s\r\n", "It is %s.", "+%s\n", `"a\n%s\n"`, "k%%3D%s&x", "é%sé"} {
				only(t, fmt.Sprintf(around, tc[1]), tc[0], tc[1])
			}
		}
	}
}

func TestNamedSecrets(t *testing.T) {
	g := seeded()
	aws, azure, password := g.of(letters+"+/", 40), g.of(letters+"+/", 86)+"==", g.of(letters, 14)
	only(t, "aws_secret_access_key = "+aws+"\n", "AWS secret key", aws)
	only(t, `{"SecretAccessKey": "`+aws+`"}`, "AWS secret key", aws)
	only(t, "AccountName=a;AccountKey="+azure+";", "Azure storage key", azure)
	only(t, "postgres://app:"+password+"@db.corp.test:5432/app", "password in a URL", password)
	only(t, "redis://:"+password+"@cache.corp.test", "password in a URL", password)
}

func TestOverlappingFindingsBecomeOne(t *testing.T) {
	token := "ghp_" + seeded().of(letters, 36)
	only(t, "https://me:"+token+"@git.corp.test/a", "password in a URL", token)
}

func TestPrivateKeys(t *testing.T) {
	_, edKey, _ := ed25519.GenerateKey(nil)
	ecKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.NewChaCha8([32]byte{}))
	rsaKey, _ := rsa.GenerateKey(rand.NewChaCha8([32]byte{}), 2048)
	for _, key := range []any{edKey, ecKey, rsaKey} {
		der, err := x509.MarshalPKCS8PrivateKey(key)
		if err != nil {
			t.Fatal(err)
		}
		block := strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
		for _, lineEnd := range []string{"\n", "\r\n", `\n`, "\n  12\t", "\ndeploy/keys/server.txt:7:"} {
			written := strings.ReplaceAll(block, "\n", lineEnd)
			only(t, "before "+written+" after", "private key", written)
		}
		cut := strings.Join(strings.Split(block, "\n")[:2], "\n")
		only(t, cut+"\n[cut]", "private key", cut)
	}
}

func TestExamplesAndLookalikesAreLeftAlone(t *testing.T) {
	g := seeded()
	begin, end := "-----BEGIN "+"PRIVATE KEY-----", "-----END "+"PRIVATE KEY-----"
	for _, text := range []string{
		"", "A", "AKIA",
		"AKIA" + "IOSFODNN7EXAMPLE",
		"aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
		"ghp_" + strings.Repeat("x", 36),
		"ghp_" + strings.Repeat("ab", 18),
		"ghp_" + g.of(letters, 20),
		"sk-ant-" + "put-the-key-that-you-got-from-the-console-in-here",
		"sk_test_" + g.of(letters, 24),
		"task-" + g.of(letters, 48),
		"AKIA" + g.of(capitals, 16) + "abc",
		"postgres://user:password@db.corp.test/app",
		"postgres://user:${DB_PASS}@db.corp.test/app",
		"postgres://user:$Db_Word1@db.corp.test/app",
		"postgres://user:" + g.of(letters, 14) + "@localhost/app",
		"https://user:" + g.of(letters, 14) + "@example.com/",
		"https://corp.test:8443/Users/A1@2x.png",
		begin + "\n...\n" + end,
		`if strings.HasPrefix(text, "` + begin + `") {`,
		"-----BEGIN CERTIFICATE-----\n" + g.of(letters, 64) + "\n-----END CERTIFICATE-----",
	} {
		if found := Find(text); len(found) > 0 {
			t.Errorf("Find(%q) = %v, want nothing", text, found)
		}
	}
}

func TestEncodedDataRaisesNoAlarm(t *testing.T) {
	data := make([]byte, 8<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	encoded := pem.EncodeToMemory(&pem.Block{Type: "DATA", Bytes: data})
	for _, text := range []string{string(data), string(encoded), b64.StdEncoding.EncodeToString(data)} {
		for _, f := range Find(text) {
			t.Errorf("%s in random data: %q", f.Kind, text[f.Start:f.End])
		}
	}
}

// goSource is ordinary code that speaks of URLs, passwords and keys.
func goSource(t testing.TB) string {
	var text strings.Builder
	for _, pattern := range []string{"net/url/*.go", "net/http/[c-r]*.go", "database/sql/*.go"} {
		names, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", pattern))
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			text.Write(data)
		}
	}
	if text.Len() == 0 {
		t.Skip("Go's own source is not installed")
	}
	return text.String()
}

func TestOrdinaryCodeRaisesNoAlarm(t *testing.T) {
	text := goSource(t)
	for _, f := range Find(text) {
		t.Errorf("%s: %q", f.Kind, text[f.Start:f.End])
	}
}

func FuzzFind(f *testing.F) {
	for _, s := range shapes() {
		f.Add("1234567890" + s.anchor + seeded().of(letters, 40) + " " + s.anchor)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, found := range Find(text) {
			if found.Start < end || found.End <= found.Start || found.End > len(text) {
				t.Fatalf("finding %v is out of order or out of bounds", found)
			}
			end = found.End
		}
	})
}

func BenchmarkCleanCode(b *testing.B) { benchmark(b, goSource(b)) }

// The rate must not fall as a text made of anchors grows.
func BenchmarkNothingButAnchors(b *testing.B) {
	for _, anchor := range []string{"sk-ant-", "://a:", "-----BEGIN PRIVATE KEY-----"} {
		for _, count := range []int{10_000, 100_000} {
			b.Run(anchor+strconv.Itoa(count), func(b *testing.B) { benchmark(b, strings.Repeat(anchor, count)) })
		}
	}
}

func benchmark(b *testing.B, text string) {
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}
