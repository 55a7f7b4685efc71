package quarantine

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"albert/internal/home"
)

// A keeper greets with its public key. A sender may then give a size and that
// many encrypted bytes, and is told their id once they are on disk. Each reply
// is one line that starts with one of these. There is no other request.
const (
	granted = "ok "
	refused = "refused "
)

// patience bounds a whole exchange, on either side.
const patience = 30 * time.Second

// Link names the symbolic link that leads from a quarantine folder to its keeper's socket.
func Link(dir string) string { return dir + ".sock" }

// Joined reports whether evidence for this folder goes to a keeper, even one that is down.
func Joined(dir string) bool {
	_, err := os.Lstat(Link(dir))
	return err == nil
}

// Recipient asks a keeper for its public key.
func Recipient(socket string) (string, error) {
	return visit(socket, func(_ net.Conn, _ *bufio.Reader, key string) (string, error) { return key, nil })
}

// HandOver gives encrypted evidence to a keeper.
func HandOver(socket string, sealed []byte) (id string, err error) {
	return visit(socket, func(conn net.Conn, replies *bufio.Reader, _ string) (string, error) {
		// A refusal cuts the writing short, and says more than the broken pipe does.
		_, _ = fmt.Fprintf(conn, "%d\n%s", len(sealed), sealed)
		return readReply(replies)
	})
}

func visit(socket string, talk func(conn net.Conn, replies *bufio.Reader, key string) (string, error)) (string, error) {
	conn, err := home.Dial(context.Background(), socket)
	if err != nil {
		return "", fmt.Errorf("the quarantine's keeper does not answer (%w); start it, as with `sudo systemctl enable --now albert-quarantine`", err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	replies := bufio.NewReader(conn)
	answer, err := readReply(replies)
	if err == nil {
		answer, err = talk(conn, replies, answer)
	}
	if err != nil {
		return "", fmt.Errorf("the quarantine's keeper: %w", err)
	}
	return answer, nil
}

func readReply(replies *bufio.Reader) (string, error) {
	line, err := readLine(replies)
	if err != nil {
		return "", err
	}
	if answer, ok := strings.CutPrefix(line, granted); ok {
		return answer, nil
	}
	if reason, ok := strings.CutPrefix(line, refused); ok {
		return "", errors.New(reason)
	}
	return "", errors.New("something else answers on its socket")
}

// readLine takes no more than the reader's buffer holds.
func readLine(r *bufio.Reader) (string, error) {
	line, err := r.ReadSlice('\n')
	return strings.TrimSuffix(string(line), "\n"), err
}
