package quarantine

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"albert/internal/home"
)

// Each user has these limits to themselves, so that none can shut another out.
const (
	maxPieceBytes  = 64 << 20
	maxUserBytes   = 1 << 30
	maxUserPieces  = 10_000
	maxConnections = 8
)

// Keeper holds a quarantine for other users. A folder that they could write to
// would not do: they would own their files, and so could erase them. It stores
// what it is given unread, under a name of its own choosing.
type Keeper struct {
	// Dir must be readable by the keeper, and closed to all others.
	Dir, Recipient string

	mu   sync.Mutex
	open map[uint32]int // connections, by user id; guarded by mu
}

// Serve takes evidence until the listener is closed.
func (k *Keeper) Serve(listener net.Listener) error {
	k.open = map[uint32]int{}
	var visits sync.WaitGroup
	defer visits.Wait()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return err
		}
		visits.Go(func() {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(patience))
			if id, err := k.receive(conn); err != nil {
				fmt.Fprintln(conn, refused+strings.ReplaceAll(err.Error(), "\n", "; "))
			} else {
				fmt.Fprintln(conn, granted+id)
			}
		})
	}
}

// receive starts the id with the sender's user id, as the kernel gives it.
func (k *Keeper) receive(conn net.Conn) (id string, err error) {
	user, err := peerUser(conn)
	if err != nil {
		return "", err
	}
	defer k.count(user, -1)
	if k.count(user, +1) > maxConnections {
		return "", errors.New("this user has too many connections open")
	}
	fmt.Fprintln(conn, granted+k.Recipient)
	request := bufio.NewReader(conn)
	size, err := readSize(request)
	if err != nil {
		return "", err
	}
	prefix := fmt.Sprintf("%d-", user)
	if err := k.checkRoom(prefix, size); err != nil {
		return "", err
	}
	id = prefix + home.NewID()
	return id, k.save(id, request, size)
}

func (k *Keeper) count(user uint32, change int) int {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.open[user] += change
	return k.open[user]
}

func readSize(request *bufio.Reader) (int64, error) {
	line, err := readLine(request)
	size, _ := strconv.ParseInt(line, 10, 64)
	if err != nil || size < 1 || size > maxPieceBytes {
		return 0, fmt.Errorf("it only adds evidence, of up to %d MiB", maxPieceBytes>>20)
	}
	return size, nil
}

// checkRoom refuses new evidence, and never drops old: a flood must not push out what came before it.
func (k *Keeper) checkRoom(prefix string, size int64) error {
	files, err := os.ReadDir(k.Dir)
	if err != nil {
		return err
	}
	pieces := 1
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), prefix) {
			continue
		}
		if info, err := file.Info(); err == nil { // else a partial file has just been renamed
			pieces, size = pieces+1, size+info.Size()
		}
	}
	if pieces > maxUserPieces || size > maxUserBytes {
		return fmt.Errorf("this user's share is full; as the keeper, move files out of %s", k.Dir)
	}
	return nil
}

func (k *Keeper) save(id string, sealed io.Reader, size int64) error {
	if err := write(filepath.Join(k.Dir, id+Extension), sealed, size); err != nil {
		return home.WriteError("the evidence", err)
	}
	return home.SyncDir(k.Dir)
}
