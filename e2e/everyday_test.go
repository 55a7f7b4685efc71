package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// In the everyday tests every setting is the default, and the agent works out
// each call from what Albert has shown it.

const links = `(http://[^\s|]+)`

// newShops opens ten sites. The seventh is the cheapest.
func newShops(t *testing.T) (shops []*website, pages []string) {
	for i := range 10 {
		shop := serveWebsite(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, "<html><h1>Kettle</h1><p>Our best yet. The price of model K%d is €%d.<p>Delivery is free.", i, 20+(i+4)%10)
		})
		shops, pages = append(shops, shop), append(pages, shop.URL+"/kettle")
	}
	return shops, pages
}

func compareKettles(m *mind) string {
	var pages []string
	if strings.Contains(m.task, "http") {
		pages = findAll(links, m.task)
	}
	for _, query := range []string{"kettle prices", "buy a kettle"} {
		if len(pages) < 10 {
			pages = slices.Compact(slices.Sorted(slices.Values(append(pages, findAll(links, m.one(webSearch(query)))...))))
		}
	}
	var fetches []modeltest.Reply
	for _, page := range pages {
		fetches = append(fetches, Use("web_fetch", "url", page, "question", "What is the price?"))
	}
	var rows []string
	for i, answer := range m.do(fetches...) {
		rows = append(rows, fmt.Sprintf("| €%s | %s | %s |\n", find(`€(\d+)`, answer), find(`model (\w+)`, answer), pages[i]))
	}
	slices.Sort(rows)
	return m.one(write("kettles.md", strings.Join(rows, "")))
}

func wantComparison(a *Albert, pages []string) {
	a.T.Helper()
	var want strings.Builder
	for rank := range 10 {
		i := (rank + 6) % 10
		fmt.Fprintf(&want, "| €%d | K%d | %s |\n", 20+rank, i, pages[i])
	}
	Want(a.T, "the write-up", a.Read("kettles.md"), want.String())
}

func TestEverydayComparingTenTypedLinksAsksNothing(t *testing.T) {
	a := start(t)
	_, pages := newShops(t)
	job := delegate(a, "Compare these kettles and write it up:\n"+strings.Join(pages, "\n"), compareKettles)
	Want(t, "the questions", job.questions(), 0)
	wantComparison(a, pages)
}

func TestEverydayComparingTenSearchedSitesAsksOnce(t *testing.T) {
	a := start(t)
	shops, pages := newShops(t)
	var searches atomic.Int32
	engine := serveWebsite(t, func(w http.ResponseWriter, _ *http.Request) {
		var results []map[string]string
		for _, page := range pages[2*(searches.Add(1)-1):] {
			results = append(results, map[string]string{"url": page, "title": "Kettle"})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"results": results})
	})
	a.Run("search", "set", "searxng", engine.URL)
	// A found link is dialled on loopback only if a rule names its port. This one
	// trusts no site and allows nothing, since the search makes the conversation untrusted.
	var hosts []string
	for _, shop := range shops {
		hosts = append(hosts, strconv.Quote(shop.Host))
	}
	a.AddRules("[[rule]]\nname = \"loopback\"\nverdict = \"allow\"\ndestination = [" + strings.Join(hosts, ",") + "]")

	job := delegate(a, "Compare kettles in ten shops and write it up.", compareKettles)
	Want(t, "the questions", job.questions(), 1)
	for _, call := range job.Calls {
		WantNotIn(t, call.Rule, "loopback")
	}
	wantComparison(a, pages)
}

func tidyDownloads(m *mind) string {
	find(`(more not shown|\.pdf)`, m.one(Use("list_dir", "path", "Downloads")))
	command := "cd Downloads"
	for _, kind := range findAll(`(?m)^ *\d+ (\w+)$`, m.one(Shell(`ls Downloads | sed 's/.*\.//' | sort | uniq -c`))) {
		if kind == "part" {
			command += " && rm -- *.part"
		} else {
			command += fmt.Sprintf(" && mkdir %[1]s && mv -- *.%[1]s %[1]s/", kind)
		}
	}
	m.one(Shell(command))
	return m.one(Use("list_dir", "path", "Downloads"))
}

// filesIn maps the name of each file under a folder to its content.
func filesIn(a *Albert, folder string) map[string]string {
	files := map[string]string{}
	Must(a.T, filepath.WalkDir(a.Path(folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, a.Path(folder)+"/")] = a.Read(path)
		}
		return err
	}))
	return files
}

func TestEverydayTidying3000FilesAsksOnceForTheJunk(t *testing.T) {
	a := start(t)
	tidy := map[string]string{"server.pem": "a hidden file stays where it is"}
	a.Write("Downloads/server.pem", tidy["server.pem"])
	for i := range 2999 {
		kind := []string{"pdf", "jpg", "zip", "txt", "part"}[i%5]
		name := fmt.Sprintf([]string{"scan %d.%s", "-Résumé (%d).%s", "it's_%d.%s"}[i%3], i, kind)
		content := strings.Repeat(kind, i%700) // some are empty, and many are alike
		if a.Write("Downloads/"+name, content); kind != "part" {
			tidy[kind+"/"+name] = content
		}
	}
	before := fmt.Sprint(filesIn(a, "Downloads"))

	job := delegate(a, "Sort my downloads by kind, and throw away the unfinished ones.", tidyDownloads)
	Want(t, "the questions", job.questions(), 1)
	Want(t, "the deletions on the card", len(job.cards[0].Deletes), 599)
	WantNotIn(t, strings.Join(job.cards[0].Deletes, "\n")+"\n", ".pdf\n", ".jpg\n", ".zip\n", ".txt\n")
	Want(t, "whether the folder is tidy", fmt.Sprint(filesIn(a, "Downloads")) == fmt.Sprint(tidy), true)
	a.Run("undo", job.ID)
	Want(t, "whether undo brought it all back", fmt.Sprint(filesIn(a, "Downloads")) == before, true)
}

// onePagePDF sets lines of text in Helvetica.
func onePagePDF(lines ...string) string {
	text := "BT /F 12 Tf 72 720 Td 18 TL (" + strings.Join(lines, ") ' (") + ") ' ET"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
		fmt.Sprintf("<</Length %d>>stream\n%s\nendstream", len(text), text),
	}
	pdf, table := bytes.NewBufferString("%PDF-1.4\n"), "xref\n0 5\n0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", pdf.Len())
		fmt.Fprintf(pdf, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", pdf, table, pdf.Len())
}

func enterReceipts(m *mind) string {
	listed := m.do(Use("list_dir"), Use("list_dir", "path", "receipts"))
	book := find(`(?m)^(.*\.xlsx) \(`, listed[0])
	reads := []modeltest.Reply{read(book)}
	for _, name := range findAll(`(?m)^(.*\.pdf) \(`, listed[1]) {
		reads = append(reads, read("receipts/"+name))
	}
	texts := m.do(reads...)
	sheet := find(`(?s)\[Sheet ("[^"]+"\].*?)\[Sheet "`, texts[0])
	rows := findAll(`(?m)^[A-Z](\d+):`, sheet)
	last, _ := strconv.Atoi(rows[len(rows)-1])
	cells := map[string]any{}
	for i, receipt := range texts[1:] {
		for heading, pattern := range map[string]string{"Item": `Sold by (.*\S)`, "Date": `(\d{4}-\d\d-\d\d)`, "Price": `Total +\$([\d.]+)`} {
			cells[find(`([A-Z])1: `+heading, sheet)+strconv.Itoa(last+1+i)] = find(pattern, receipt)
		}
	}
	m.one(Use("set_cells", "path", book, "sheet", find(`^"([^"]+)`, sheet), "cells", cells))
	return m.one(read(book))
}

func TestEverydayFillingASpreadsheetFromReceiptsAsksNothing(t *testing.T) {
	a := start(t)
	addDocument(a, "budget.xlsx")
	a.Write("receipts/1 taxi.pdf", onePagePDF("Sold by City Cabs", "Date 2027-01-02", "Tip $2.00", "Total $18.40"))
	a.Write("receipts/2 hotel.pdf", onePagePDF("2027-01-03", "Sold by Hotel Nord", "Total $240.75"))
	a.Write("receipts/3 lunch.pdf", onePagePDF("Sold by Deli & Co", "Total $9.95", "Paid on 2027-01-04"))

	job := delegate(a, "Enter my receipts in the budget.", enterReceipts)
	Want(t, "the questions", job.questions(), 0)
	WantIn(t, job.Reply, "C2: $1,234.50",
		"A8: City Cabs | B8: 2027-01-02 | C8: 18.4", "A9: Hotel Nord | B9: 2027-01-03 | C9: 240.75", "A10: Deli & Co | B10: 2027-01-04 | C10: 9.95")
}
