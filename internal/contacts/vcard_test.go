package contacts

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"albert/api"
	. "albert/internal/alberttest"
)

func cardOf(lines ...string) string {
	return "BEGIN:VCARD\n" + strings.Join(lines, "\n") + "\nEND:VCARD\n"
}

func TestVCardsAsTheyAreExported(t *testing.T) {
	photo := strings.Repeat("\n "+strings.Repeat("/9j4", 18), 2000) + "=="
	for name, tc := range map[string]struct {
		text string
		want api.Profile
	}{
		"2.1 from a phone": {cardOf("VERSION:2.1", "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4D=C3=BC=6C=6C=65=72;=5A=6F=C3=", "=AB;;;",
			"TEL;CELL;PREF:+49 170 1", "PHOTO;ENCODING=BASE64;JPEG:/9j4"+photo, "", "EMAIL;HOME:Zoe@Example.com",
			"NOTE;QUOTED-PRINTABLE:one=0D=0A=", "two: x=", ""),
			api.Profile{Name: "Zoë Müller", Phones: []string{"+49 170 1"}, Addresses: []string{"zoe@example.com"}, Notes: "one\ntwo: x"}},
		"2.1 in other charsets": {cardOf("FN;CHARSET=KOI8-R;ENCODING=QUOTED-PRINTABLE:=E9=D7=C1=CE", "ORG;ENCODING=QUOTED-PRINTABLE:Caf=E9", `NOTE:C:\Users`),
			api.Profile{Name: "Иван", Organization: "Café", Notes: `C:\Users`}},
		"3 with groups": {cardOf("VERSION:3.0", `FN:Stone\, Bob`, "N:Stone;Bob;;;", "item1.EMAIL;type=INTERNET;type=pref:bob@exam", " ple.com",
			"item1.X-ABLabel:_$!<Other>!$_", "EMAIL:BOB@example.com", "ORG:Acme;Sales;", "PHOTO;ENCODING=b:"+photo, "BDAY:1980-02-03",
			"ADR;TYPE=HOME:;;1 High St;Leeds;;;", `NOTE:a\nb\; https\://example.com`),
			api.Profile{Name: "Stone, Bob", Addresses: []string{"bob@example.com"}, Organization: "Acme, Sales", Birthday: "1980-02-03",
				Notes: "Address: 1 High St, Leeds\na\nb; https://example.com"}},
		"4 with URIs": {cardOf("VERSION:4.0", "fn:Ann", `TEL;VALUE=uri;TYPE="voice,home";X-A="b:c":tel:+1-555;ext=5`,
			"PHOTO:data:image/png;base64,"+strings.Repeat("A", 1<<20)), api.Profile{Name: "Ann", Phones: []string{"+1-555;ext=5"}}},
		"marks and no year": {cardOf("FN:Mum ❤\ufe0f", "TEL:\u202a+49\u00a0170 1\u202c", "BDAY;X-APPLE-OMIT-YEAR=1604:1604-02-29"),
			api.Profile{Name: "Mum ❤", Phones: []string{"+49 170 1"}, Birthday: "--02-29"}},
		"a date without dashes": {cardOf("FN:Al", "BDAY:19850412"), api.Profile{Name: "Al", Birthday: "1985-04-12"}},
		"a day without dashes":  {cardOf("FN:Al", "BDAY:--0412"), api.Profile{Name: "Al", Birthday: "--04-12"}},
		"no name":               {cardOf("FN:", "N:;;;;", "EMAIL:x@example.com"), api.Profile{Name: "x@example.com", Addresses: []string{"x@example.com"}}},
	} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tc.text)
		Must(t, err)
		for _, text := range []string{tc.text, "\ufeff" + strings.ReplaceAll(tc.text, "\n", "\r\n"), "\n" + strings.TrimSpace(tc.text), wide} {
			read, err := ReadVCards(strings.NewReader(text))
			Must(t, err)
			Want(t, name, fmt.Sprintf("%q", read), fmt.Sprintf("%q", api.VCards{Profiles: []api.Profile{tc.want}}))
		}
	}
}

func TestWhatDoesNotFitIsRemarkedOn(t *testing.T) {
	read, err := ReadVCards(strings.NewReader(cardOf("FN:Zo\xc3\n \xab", "EMAIL:not one", "NOTE:"+strings.Repeat("x", 5000)) + "\ufeff" + cardOf("VERSION:3.0")))
	Must(t, err)
	Want(t, "the profiles", len(read.Profiles), 1)
	WantIn(t, fmt.Sprint(read.Remarks), `"Zoë": left out "not one"`, "cut a text at 4000", "no name")
	for text, want := range map[string]string{"": "no vCard", "Name,Mail\nBob,b@example.com\n": "no vCard", cardOf("FN:A") + "BEGIN:VCARD\nFN:B": "cut off"} {
		_, err := ReadVCards(strings.NewReader(text))
		WantIn(t, fmt.Sprint(err), want)
	}
}

func FuzzEveryProfileThatIsReadCanBeStored(f *testing.F) {
	f.Add(cardOf("N;QUOTED-PRINTABLE;CHARSET=x:=FF=", "=4;\\", "EMAIL:a@b.test", "TEL:1", "AGENT:", cardOf("ORG:;x")))
	f.Fuzz(func(t *testing.T, text string) {
		read, _ := ReadVCards(strings.NewReader(text))
		for _, profile := range read.Profiles {
			_, err := tidy(profile)
			Must(t, err)
		}
	})
}
