package mail

import (
	"errors"
	"net/smtp"

	"albert/internal/account"
)

// mechanism is a SASL exchange whose answers do not depend on the challenges.
type mechanism struct {
	name string
	// answers starts with the initial response, which is nil if there is none.
	answers [][]byte
	given   int
}

// xoauth2 answers the challenge that reports a failure with an empty line.
func xoauth2(login account.Login) *mechanism {
	return &mechanism{name: "XOAUTH2", answers: [][]byte{[]byte("user=" + login.Username + "\x01auth=Bearer " + login.Secret.Reveal() + "\x01\x01"), {}}}
}

func plainAuth(login account.Login) *mechanism {
	return &mechanism{name: "PLAIN", answers: [][]byte{[]byte("\x00" + login.Username + "\x00" + login.Secret.Reveal())}}
}

func loginAuth(login account.Login) *mechanism {
	return &mechanism{name: "LOGIN", answers: [][]byte{nil, []byte(login.Username), []byte(login.Secret.Reveal())}}
}

func (m *mechanism) Start() (string, []byte, error) { return m.name, m.answers[0], nil }

func (m *mechanism) Next([]byte) ([]byte, error) {
	if m.given++; m.given >= len(m.answers) {
		return nil, errors.New("the server asked for more than the login has")
	}
	return m.answers[m.given], nil
}

// secrets gives the answers that an echo could expose.
func (m *mechanism) secrets() (sent [][]byte) {
	for _, answer := range m.answers {
		if len(answer) > 0 {
			sent = append(sent, answer)
		}
	}
	return sent
}

// smtpAuth adapts a mechanism to net/smtp.
type smtpAuth struct{ mechanism *mechanism }

func (a smtpAuth) Start(*smtp.ServerInfo) (string, []byte, error) { return a.mechanism.Start() }

func (a smtpAuth) Next(challenge []byte, more bool) ([]byte, error) {
	if !more {
		return nil, nil
	}
	return a.mechanism.Next(challenge)
}
