package registry

import (
	"fmt"
	"strings"

	"albert/internal/visible"
)

// Separator joins the name of an app or server to that of its tool.
const Separator = "__"

const maxOwnerName = 20

// CheckOwner refuses a name that an app or server cannot have.
func CheckOwner(name string) error {
	if !spelled(name, maxOwnerName, "abcdefghijklmnopqrstuvwxyz0123456789-") {
		return fmt.Errorf("the name %q must be 1 to %d lower-case letters, digits or hyphens, starting with a letter", visible.Clip(name, 80), maxOwnerName)
	}
	return nil
}

// CheckName refuses a name that is not OWNER__tool.
func CheckName(name string) error {
	owner, own, _ := strings.Cut(name, Separator)
	if err := CheckOwner(owner); err != nil {
		return err
	}
	room := MaxToolName - len(owner) - len(Separator)
	if !spelled(own, room, "abcdefghijklmnopqrstuvwxyz0123456789_") || strings.Contains(own, Separator) {
		return fmt.Errorf("the name %q must be 1 to %d lower-case letters, digits or single underscores, starting with a letter", visible.Clip(own, 80), room)
	}
	return nil
}

func spelled(name string, limit int, letters string) bool {
	return name != "" && len(name) <= limit && name[0] >= 'a' && name[0] <= 'z' && strings.Trim(name, letters) == ""
}
