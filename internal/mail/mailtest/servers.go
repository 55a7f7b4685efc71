// Package mailtest gives tests a mailbox on real servers: Dovecot for IMAP and
// Mailpit for SMTP. A test binary starts one of each, on loopback, and they end
// when it does.
package mailtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"albert/internal/home/hometest"
)

// The decoy credentials of every mailbox. Only Dovecot takes the access token.
const (
	Password    = "decoy-mail-password-7c41"
	AccessToken = "decoy-access-token-93be"
)

const maxMailboxes = 500

// Servers says where the servers listen, each as host:port.
type Servers struct {
	// IMAP and SMTP work in clear, and offer STARTTLS.
	IMAP, SMTP string
	// IMAPS speaks TLS from the first byte.
	IMAPS string
	// Roots holds the servers' certificate, which is for 127.0.0.1.
	Roots *x509.CertPool

	web, dir string
	// alive is never closed: the supervisor sees its end when this process exits.
	alive io.Closer
}

var shared = sync.OnceValues(start)

const supervisor = `cd "$1"
dovecot -F -c "$1/dovecot.conf" >>log 2>&1 & imap=$!
mailpit --smtp "$2" --listen "$3" --database mailpit.db --max 0 --disable-version-check --smtp-disable-rdns \
  --smtp-auth-file users --smtp-auth-allow-insecure --smtp-tls-cert cert.pem --smtp-tls-key key.pem >>log 2>&1 & smtp=$!
read -r _
kill $imap $smtp; wait; rm -rf "$1"`

func start() (_ *Servers, err error) {
	s := &Servers{}
	if s.dir, err = os.MkdirTemp("", "mailtest"); err != nil {
		return nil, err
	}
	if err := errors.Join(choosePorts(&s.IMAP, &s.IMAPS, &s.SMTP, &s.web), s.writeCertificate(), s.writeSettings()); err != nil {
		return nil, err
	}
	command := exec.Command("sh", "-c", supervisor, "mailtest", s.dir, s.SMTP, s.web)
	command.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin"}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C must not cut the clean-up short
	if s.alive, err = command.StdinPipe(); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return s, s.await()
}

func choosePorts(addresses ...*string) (err error) {
	for _, address := range addresses {
		if *address, err = hometest.ReservedAddress(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Servers) await() error {
	deadline := time.Now().Add(time.Minute)
	for _, address := range []string{s.IMAP, s.SMTP, s.web} {
		for ; ; time.Sleep(20 * time.Millisecond) {
			conn, err := net.Dial("tcp", address)
			if err == nil {
				_ = conn.Close()
				break
			}
			if time.Now().After(deadline) {
				log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
				return fmt.Errorf("the mail servers did not start: %w\n%s", err, log)
			}
		}
	}
	return nil
}

func (s *Servers) write(name string, content []byte) error {
	return os.WriteFile(filepath.Join(s.dir, name), content, 0o600)
}

func (s *Servers) writeCertificate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	template.Subject.CommonName = "mail.test"
	certificate, unsigned := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	s.Roots = x509.NewCertPool()
	s.Roots.AppendCertsFromPEM(public)
	return errors.Join(unsigned, err, s.write("cert.pem", public), s.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
}

const dovecotSettings = `base_dir = {dir}/run
state_dir = {dir}/run
log_path = {dir}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{dir}/cert.pem
ssl_key = <{dir}/key.pem
default_login_user = {login}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
auth_mechanisms = plain login xoauth2
auth_failure_delay = 0
mail_location = mdbox:~/mail
mail_fsync = never
passdb {
  driver = static
  mechanisms = plain login
  args = password={password}
}
passdb {
  driver = static
  mechanisms = xoauth2
  args = password={token}
}
userdb {
  driver = static
  args = uid={user} gid={group} home={dir}/homes/%n
}
namespace inbox {
  inbox = yes
  mailbox "Sent Items" {
    special_use = \Sent
    auto = create
  }
  mailbox Drafts {
    special_use = \Drafts
    auto = create
  }
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  service_count = 0
  inet_listener imap {
    port = {imap}
  }
  inet_listener imaps {
    port = {imaps}
  }
}
`

func (s *Servers) writeSettings() error {
	runner, err := user.Current()
	if err != nil {
		return err
	}
	login := runner.Username
	if os.Geteuid() == 0 { // Dovecot serves no one as root
		login = "dovenull"
		if runner, err = user.Lookup("dovecot"); err != nil {
			return err
		}
	}
	group, err := user.LookupGroupId(runner.Gid)
	if err != nil {
		return err
	}
	settings := strings.NewReplacer("{dir}", s.dir, "{login}", login, "{user}", runner.Username, "{group}", group.Name,
		"{password}", Password, "{token}", AccessToken,
		"{imap}", strings.TrimPrefix(s.IMAP, "127.0.0.1:"), "{imaps}", strings.TrimPrefix(s.IMAPS, "127.0.0.1:"),
	).Replace(dovecotSettings)
	var users []byte
	for n := range maxMailboxes {
		users = fmt.Appendf(users, "%s:%s\n", addressOf(n+1), Password)
	}
	homes := filepath.Join(s.dir, "homes")
	return errors.Join(s.write("dovecot.conf", []byte(settings)), s.write("users", users),
		os.Chmod(s.dir, 0o755), os.Mkdir(homes, 0o700), os.Chmod(homes, 0o777))
}

func addressOf(n int) string { return fmt.Sprintf("owner%d@example.com", n) }
