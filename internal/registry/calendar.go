package registry

import (
	"errors"
	"strings"
)

// PrivateCalendar is a calendar that, by the owner's word, no one else can read.
type PrivateCalendar struct {
	Account string `json:"account"`
	// Name is "account/title", as it was when the owner said so.
	Name string `json:"name"`
	URL  string `json:"url"`
}

func checkCalendars(calendars []PrivateCalendar) error {
	for _, c := range calendars {
		if c.URL == "" || !strings.HasPrefix(c.Name, c.Account+"/") {
			return errors.New(`a private calendar needs a URL, and a name that starts with its account and "/"`)
		}
		if err := errors.Join(CheckOwner(c.Account), checkAccountURL("URL of a private calendar", c.URL)); err != nil {
			return err
		}
	}
	return nil
}
