package gate

import "testing"

// Destinations come in their shortest form, so a rule in another would deny nothing.
func TestAnIPAddressIsCoveredHoweverItIsWritten(t *testing.T) {
	for _, tc := range []struct {
		pattern, site string
		want          bool
	}{
		{"[2001:DB8:0:0:0:0:0:1]", "[2001:db8::1]", true},
		{"[2001:0db8::0001]:8443", "[2001:db8::1]:8443", true},
		{"[::ffff:192.0.2.1]", "192.0.2.1", true},
		{"192.0.2.1", "[::ffff:c000:201]:443", true},
		{"[2001:db8:0::1]", "[2001:db8::1:0]", false},
		{"[2001:db8:0::1]:8443", "[2001:db8::1]:8444", false},
	} {
		pattern, err := ParseAddress(tc.pattern)
		if err != nil {
			t.Fatal(err)
		}
		to := addressOf(Destination{Kind: Site, Name: tc.site})
		if names, spans := pattern.names(to), pattern.spans(to); names != tc.want || spans != tc.want {
			t.Errorf("%s for %s: names %v, spans %v", tc.pattern, tc.site, names, spans)
		}
	}
}
