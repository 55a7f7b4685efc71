package contacts

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"

	"albert/api"
	"albert/internal/home"
)

// Import adds the profiles that are new: all of them, or none. It never changes
// a contact, so a card cannot slip an address into one that is trusted.
func (b *Book) Import(batch api.ContactImport) (done api.ContactsImported, err error) {
	trust := cmp.Or(batch.Trust, api.TrustNone)
	if err := CheckTrust(trust); err != nil {
		return done, err
	}
	if len(batch.Profiles) > MaxContacts {
		return done, api.Invalid("there can be %d contacts", MaxContacts)
	}
	err = b.DB.Durably(func(tx *sql.Tx) error {
		for _, profile := range batch.Profiles {
			if err := importOne(tx, profile, trust, &done); err != nil {
				return err
			}
		}
		if err := checkSize(tx); err != nil || done.Added == 0 {
			return err
		}
		return b.record(fmt.Sprintf("imported %d", done.Added), map[string]Trust{"trust": trust})
	})
	return done, err
}

func importOne(tx *sql.Tx, given api.Profile, trust Trust, done *api.ContactsImported) error {
	profile, err := tidy(given)
	if err != nil {
		return err
	}
	card, present := digestOf(profile), false
	if err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM contacts WHERE card = ?)`, card).Scan(&present); err != nil || present {
		done.Present++
		return err
	}
	var free, remarks []string
	for _, one := range profile.Addresses {
		switch holder, err := holderOf(tx, one); {
		case err != nil:
			return err
		case holder.ID == "":
			free = append(free, one)
		case folded(holder.Profile.Name) == folded(profile.Name):
			present = true
		default:
			remarks = append(remarks, fmt.Sprintf("%q: %s stays with the contact %q.", profile.Name, one, holder.Profile.Name))
		}
	}
	done.Remarks = append(done.Remarks, remarks...)
	if present || len(remarks) > 0 && len(free)+len(profile.Phones) == 0 {
		done.Present++
		for _, one := range free {
			done.Remarks = append(done.Remarks, fmt.Sprintf("%q exists and was not changed, so %s was not added.", profile.Name, one))
		}
		return nil
	}
	done.Added++
	profile.Addresses = free
	return insert(tx, home.NewID(), profile, trust, card)
}

// digestOf is the same for a card from one export to the next.
func digestOf(p api.Profile) string {
	ways := slices.Clone(p.Addresses)
	for _, phone := range p.Phones {
		ways = append(ways, digits(phone))
	}
	slices.Sort(ways)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", folded(p.Name), ways)))
}
