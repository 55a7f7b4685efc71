package cli

import (
	"testing"

	"albert/api"
)

func TestTheListTellsCardsApart(t *testing.T) {
	const page = "https://example.com/a"
	for want, card := range map[string]api.Approval{
		page:                        {Summary: page},
		"review, 2 of 3: " + page:   {Summary: page, Item: 2, Items: 3},
		"share the answer: " + page: {Summary: page, Kind: api.ShareCard},
	} {
		if got := cardSummary(card); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAGrantIsNamedOnlyIfTheCardOffersIt(t *testing.T) {
	sites := []string{"example.com", "news.test"}
	for want, card := range map[string]api.Approval{
		"":                       {Destinations: sites},
		"example.com, news.test": {Destinations: sites, Grantable: true},
		"/letters":               {Folder: "/letters"},
	} {
		if got := grantOf(card); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
