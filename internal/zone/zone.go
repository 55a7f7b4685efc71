// Package zone finds time zones by their IANA names.
package zone

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // For machines with no zoneinfo, or only part of it.
)

// Load finds a zone. It refuses the names that mean another one on each machine.
func Load(name string) (*time.Location, error) {
	// The database has these two, but whoever types one means a zone with daylight saving.
	if name == "EST" || name == "MST" {
		return nil, fmt.Errorf("%q has no daylight saving; write an IANA name such as America/New_York, America/Denver or America/Phoenix", name)
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		return nil, fmt.Errorf("%.60q is not a time zone; write an IANA name with its capitals, such as Europe/Berlin, America/New_York or UTC", name)
	}
	return zone, nil
}

// Owner gives the configured zone, or with none the machine's, under its name.
func Owner(configured string) (*time.Location, error) {
	if configured != "" {
		return Load(configured)
	}
	zone, err := Load(machineName("/etc"))
	if err != nil {
		return nil, errors.New("this machine's time zone has no IANA name; set yours with `albert config set time_zone Europe/Berlin`")
	}
	return zone, nil
}

func machineName(etc string) string {
	name, set := os.LookupEnv("TZ")
	if name = strings.TrimPrefix(name, ":"); set && name == "" {
		return "UTC"
	}
	if !set || name == etc+"/localtime" {
		var err error
		if name, err = os.Readlink(etc + "/localtime"); errors.Is(err, fs.ErrNotExist) {
			return "UTC"
		} else if err != nil {
			text, _ := os.ReadFile(etc + "/timezone") // Debian's, beside a copied file
			name = strings.TrimSpace(string(text))
		}
	}
	if _, after, found := strings.Cut(name, "zoneinfo/"); found {
		return after
	}
	return name
}
