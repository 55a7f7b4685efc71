package mail

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"albert/internal/registry"
	"albert/internal/visible"
)

// ID names one message for good. When a server renumbers a folder, Validity
// changes, and the old IDs name nothing rather than other messages.
type ID struct {
	Account, Folder string
	Validity, UID   uint32
}

// ErrGone means that an ID no longer names a message.
var ErrGone = errors.New("that mail was moved or deleted, or the server has renumbered its folder; list the mail again")

// String is one word, such as "home.tq2x9c.42" in the inbox and "home.tq2x9d.7.Archive".
func (id ID) String() string {
	text := fmt.Sprintf("%s.%s.%d", id.Account, strconv.FormatUint(uint64(id.Validity), 36), id.UID)
	if id.Folder != inbox {
		text += "." + url.PathEscape(id.Folder)
	}
	return text
}

// ParseID reads what String wrote, and no other spelling of it.
func ParseID(text string) (ID, error) {
	if parts := strings.SplitN(text, ".", 4); len(parts) >= 3 && len(text) < 1000 {
		validity, _ := strconv.ParseUint(parts[1], 36, 32)
		uid, _ := strconv.ParseUint(parts[2], 10, 32)
		folder, _ := url.PathUnescape(append(parts, inbox)[3])
		id := ID{parts[0], folder, uint32(validity), uint32(uid)}
		// A UID of 0 would go on the wire as "*", the newest message.
		if id.String() == text && uid != 0 && folder != "" && registry.CheckOwner(id.Account) == nil {
			return id, nil
		}
	}
	return ID{}, fmt.Errorf("%q is not the id of a mail; copy one from list_mail", visible.Clip(text, 80))
}
